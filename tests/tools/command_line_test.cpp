#include "tests/support/testing.h"

using namespace nzc::testing;

namespace {

struct Project : Folder {
  Project() { write("p.nz", "print(int(input()) * 3)\n"); }

  void check(const std::string& command, int status, llvm::StringRef part, const std::string& input = "14\n") const {
    Transcript transcript = shell(command, input);
    BOOST_CHECK_MESSAGE(transcript.status == status && mentions(transcript.output, part),
                        command << " exits with " << transcript.status << " and prints " << transcript.output);
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(tools_command_line, Project)

BOOST_AUTO_TEST_CASE(compiles_and_runs) {
  check("nzc p.nz --target=bf && nzc run p.bf", 0, "42\n");
  check("nzc p.nz --target click4 && nzc run p.png", 0, "42\n");
  check("nzc run p.nz", 0, "42\n");
  check("nzc check p.nz -o printed", 0, "optimised: the same\nbf: the same\nclick4: the same");
  BOOST_CHECK_EQUAL(read("printed"), "42\n");
  BOOST_CHECK_EQUAL(read("p.bf").find_first_not_of("+-<>[].,"), std::string::npos);
}

BOOST_AUTO_TEST_CASE(its_brainfuck_is_right_however_the_input_ends) {
  for (const char* interpreter : {"nzc run --eof=0", "nzc run --eof=255", "nzc run --eof=keep", "beef"})
    check(std::string("nzc p.nz --target=bf && ") + interpreter + " p.bf", 0, "-21\n", "-7");
}

BOOST_AUTO_TEST_CASE(shows_its_stages_and_figures) {
  check("nzc p.nz --emit=ast", 0, "Operator *");
  check("nzc p.nz --emit=ir", 0, "mul.checked");
  check("nzc p.nz --target=bf --emit=isa", 0, "instruction 0");
  check("nzc p.nz --target=click4 --emit=isa", 0, "local.get #");
  check("nzc p.nz --target=bf --emit=asm -o listed.bf && nzc run listed.bf", 0, "42\n");
  check("nzc run p.nz --target=bf --stats", 0, "\nsteps: ");
  check("nzc run p.nz --target=bf --profile", 0, "1  print(int");
  check("nzc --version && nzc targets && nzc --help", 0, "--max-size=N");
}

BOOST_AUTO_TEST_CASE(a_wrong_command_line_exits_with_2) {
  check("nzc", 2, "no file is named");
  check("nzc p.nz", 2, "--target");
  check("nzc p.nz --targt=bf", 2, "did you mean --target?");
  check("nzc p.nz --target=z80", 2, "no target `z80`");
  check("nzc p.nz --target=bf --int-bits=7", 2, "16|32|64");
  check("nzc p.nz --target=bf -o p.nz", 2, "would replace p.nz");
}

BOOST_AUTO_TEST_CASE(bad_files_get_a_clear_error) {
  write("open.bf", "+\n+[[-]");
  check("nzc run open.bf", 1, "open.bf:2:2: error: this `[` has no `]`");
  check("nzc run missing.nz", 1, "missing.nz: error: cannot read it");
  check("nzc p.nz --target=click4 && head -c 200 p.png > cut.png && nzc run cut.png", 1,
        "cut.png: error: this is not a sound PNG");
  check("nzc p.nz --target=bf -o nowhere/p.bf", 1, "cannot write it");
  check("nzc run p.nz --target=bf", 1, "ValueError", "x\n");
}

BOOST_AUTO_TEST_CASE(a_failed_build_leaves_the_old_output) {
  write("p.bf", "old");
  check("nzc p.nz --target=bf --max-size=100", 1, "the largest parts are");
  check("nzc p.nz --target=click4 --max-size=100 -o p.bf", 1, "nibbles");
  BOOST_CHECK_EQUAL(read("p.bf"), "old");
}

BOOST_AUTO_TEST_CASE(an_output_keeps_its_link_and_its_permissions) {
  check("touch real.bf && chmod 600 real.bf && ln -s real.bf p.bf && nzc p.nz --target=bf && nzc run real.bf", 0,
        "42\n");
  check("stat -c %a%F real.bf p.bf", 0, "600regular file\n777symbolic link");
}

BOOST_AUTO_TEST_SUITE_END()
