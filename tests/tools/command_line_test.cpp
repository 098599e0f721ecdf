#include "tests/support/project.h"

using namespace nzc::testing;

BOOST_FIXTURE_TEST_SUITE(tools_command_line, Project)

BOOST_AUTO_TEST_CASE(compiles_and_runs) {
  check("nzc p.nz --target=bf && nzc run p.bf", 0, "42\n");
  check("nzc p.nz --target click4 && nzc run p.png", 0, "42\n");
  check("nzc run p.nz", 0, "42\n");
  check("nzc check p.nz -o printed", 0, "optimised: the same\nbf: the same\nclick4: the same");
  BOOST_CHECK_EQUAL(read("printed"), "42\n");
  BOOST_CHECK_EQUAL(read("p.bf").find_first_not_of("+-<>[].,"), std::string::npos);
}

BOOST_AUTO_TEST_CASE(imports_from_the_folders_that_it_is_given) {
  check("mkdir -p a/lib b && echo 'X = 4' > a/lib/one.py && echo 'Y = 5' > b/two.py && "
        "echo 'from lib.one import X; from two import Y; print(X * Y)' > q.py && nzc run q.py -I a -I b",
        0, "20\n");
  check("nzc run p.nz -I nowhere", 1, "nowhere: error: there is no such folder");
}

BOOST_AUTO_TEST_CASE(its_brainfuck_is_right_however_the_input_ends) {
  for (const char* interpreter : {"nzc run --eof=0", "nzc run --eof=255", "nzc run --eof=keep", "beef"})
    check(std::string("nzc p.nz --target=bf && ") + interpreter + " p.bf", 0, "-21\n", "-7");
}

BOOST_AUTO_TEST_CASE(a_contest_has_unbounded_integers_unless_they_only_cost) {
  const char* twenty = "100000000000000000000";
  for (const char* options : {"--contest", "--contest --target=bf", "--contest --target=ws", "--int-bits=unbounded"})
    check(std::string("nzc run p.nz ") + options, 0, "300000000000000000000\n", twenty);
  check("nzc run p.nz --contest --target=bf --max-size=60000", 1, "OverflowError", twenty);
  check("nzc p.nz --target=click4 --int-bits=unbounded", 2, "no room for unbounded");

  check("echo 'print(*sorted(set(map(int, input().split()))))' > q.py && nzc q.py --contest --target=bf", 0,
        "warning: integers have 64 bits");
  check("nzc run q.py --contest --target=bf --int-bits=unbounded", 0, twenty, twenty);
  check("echo 'print(3 ** int(input()))' >> q.py && nzc run q.py --contest --target=bf", 0,
        "\n717897987691852588770249\n", "1\n50\n");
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

BOOST_AUTO_TEST_CASE(an_option_without_effect_is_refused) {
  check("nzc p.nz --target=ws && nzc run p.ws --target=whitespace", 0, "42\n");
  for (auto [command, reason] :
       {std::pair("p.nz --target=bf --eof=0", "--eof has no effect here: this command runs nothing"),
        {"p.nz --target=bf --profile", "it is for `run`"},
        {"p.nz --target=ws --max-tape=30000", "it is for --target=bf"},
        {"p.nz --target=bf --orders", "it needs --contest"},
        {"p.nz --target=bf --no-passes", "it is for --emit=ir"},
        {"p.nz --target=bf --emit=ir --smallest", "--emit=ir stops before that"},
        {"run p.nz --max-size=100", "there is no --target"},
        {"run p.nz -o printed", "this command writes no file"},
        {"run p.ws --unchecked", "p.ws is compiled already"},
        {"run p.ws --target=bf", "p.ws is compiled already"},
        {"run p.nz --tolerance=1e-6", "it is for `test`"},
        {"check p.nz --gif=run.gif", "this command writes no such file"},
        {"test p.nz --target=bf --interpreter=beef --eof=0", "--interpreter runs the program"},
        {"targets --contest", "this command compiles nothing"}})
    check(std::string("nzc ") + command, 2, reason);
}

BOOST_AUTO_TEST_CASE(check_fails_if_every_target_does) {
  check("nzc check p.nz", 1, "whitespace: the same\nevery target stops with an error\nTraceback", "x\n");
  write("leaves.nz", "exit(3)");
  check("nzc check leaves.nz", 1, "every target exits with status 3");
}

BOOST_AUTO_TEST_CASE(a_flush_for_the_judge_gets_a_warning) {
  write("asks.nz", "import sys\nprint(1, flush=True)\nsys.stdout.flush()\n");
  for (const char* place : {"asks.nz:2:1: warning: the judge's", "asks.nz:3:1: warning: the judge's"})
    check("nzc asks.nz --target=bf --contest", 0, place);
  BOOST_CHECK_EQUAL(shell("nzc asks.nz --target=bf").output, "");
  write("logs.nz", "import sys\nprint(1, flush=False)\nprint(2, file=sys.stderr, flush=True)\n");
  BOOST_CHECK_EQUAL(shell("nzc logs.nz --target=bf --contest").output, "");
}

BOOST_AUTO_TEST_CASE(bad_files_get_a_clear_error) {
  write("open.bf", "+\n+[[-]");
  check("nzc run open.bf", 1, "open.bf:2:2: error: this `[` has no `]`");
  check("nzc run missing.nz", 1, "missing.nz: error: cannot read it");
  check("nzc p.nz --target=click4 && head -c 200 p.png > cut.png && nzc run cut.png", 1,
        "cut.png: error: this is not a sound PNG");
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

BOOST_AUTO_TEST_CASE(an_output_may_have_any_name) {
  check("mkdir 100% && nzc p.nz --target=bf -o 100%/%.bf && nzc p.nz --target=bf -o 100%/%.bf && ls -A 100%", 0,
        "%.bf");
  check("nzc p.nz --target=bf -o " + std::string(255, 'x'), 0, "");
}

BOOST_AUTO_TEST_CASE(an_output_that_cannot_be_written_says_why) {
  check("nzc p.nz --target=bf -o .", 1, ".: error: cannot write it: Is a directory");
  check("nzc p.nz --target=bf -o nowhere/p.bf", 1, "cannot write it: No such file or directory");
  check("nzc p.nz --target=bf -o /dev/full", 1, "cannot write it: No space left on device");
  check("ulimit -f 1 && nzc p.nz --target=bf", 1, "cannot write it: File too large");
  BOOST_CHECK(!mentions(shell("ls -A").output, ".nzc-"));
}

BOOST_AUTO_TEST_CASE(a_standard_stream_that_fails_says_why) {
  for (std::string command : {"nzc --help", "nzc targets", "nzc run p.nz", "nzc run p.nz --target=bf", "nzc check p.nz",
                              "nzc p.nz --emit=ir", "nzc p.nz --target=bf -o -"}) {
    check(command + " >/dev/full", 1, "cannot write to standard output: No space left on device");
    check(command + " >&-", 1, "cannot write to standard output: Bad file descriptor");
  }
  check("nzc run p.nz <.", 1, "cannot read standard input: Is a directory");
  check("nzc run p.nz --stats 2>/dev/full", 0, "42\n");
  check("nzc p.nz --target=bf <&- >&- 2>&- && nzc run p.bf", 0, "42\n");
  write("endless.nz", "while True:\n  print(1)\n");
  check("(nzc run endless.nz; echo status $? >&2) | head -n 1", 0, "Broken pipe\nstatus 1");
}

BOOST_AUTO_TEST_CASE(a_warning_shows_its_statement) {
  nzc::driver::Job job = jobFor("x = u8(int(input()))\nif x: print(x < 0)");
  BOOST_REQUIRE(!nzc::driver::lowerOnce(job));
  std::vector<nzc::Report> warnings = nzc::driver::warningsOf(job);
  BOOST_REQUIRE_EQUAL(warnings.size(), 1U);
  BOOST_CHECK(warnings[0].rendered.starts_with("test.nz:2:7: warning: "));
  BOOST_CHECK(warnings[0].rendered.ends_with("\n    2 | if x: print(x < 0)\n      |       ^~~~~~~~~~~~"));
}

BOOST_AUTO_TEST_CASE(whitespace_for_a_judge_must_not_read_to_the_end) {
  nzc::ir::Module module = take(nzc::driver::buildModule(jobFor("print(input())")));
  module.readsToEnd = {0, 1};
  const nzc::backends::Backend& whitespace = *nzc::backends::findBackend("whitespace");
  BOOST_CHECK(mentions(errorOf(whitespace.emit(module, {.isForContest = true})), "test.nz:1: error: this reads to"));
  take(whitespace.emit(module, {}));
}

BOOST_AUTO_TEST_SUITE_END()

// Apart from the rest, since the sanitizers cannot run under such a limit.
BOOST_FIXTURE_TEST_SUITE(tools_memory_limit, Project)

BOOST_AUTO_TEST_CASE(a_small_program_needs_little) {
  for (std::string limit : {"ulimit -v 1000000", "ulimit -v 400000", "ulimit -d 400000"})
    check(limit + " && nzc --version && nzc check p.nz", 0, "bf: the same");
}

BOOST_AUTO_TEST_CASE(running_out_is_a_plain_error) {
  write("large.nz", "a = [1] * int(input()) * 4000000\na[0] = 2\nprint(sum(a))\n");
  check("ulimit -v 400000 && nzc run large.nz", 1, "nzc: error: out of memory");
  std::string deep = "def f0(x): return x\n";
  for (int level = 1; level < 150; ++level)
    deep += "def f" + std::to_string(level) + "(x): return f" + std::to_string(level - 1) + "(x)" +
            llvm::join(std::vector<std::string>(900, "+x"), "") + "\n";
  write("deep.nz", deep + "print(f149(1))\n");
  check("ulimit -v 400000 && nzc run deep.nz", 1, "nzc: error: out of memory");
  write("pushes.ws", "\n   \n   \t\n\n \n \n");
  check("ulimit -v 1000000 && nzc run pushes.ws", 1, "the stack is too deep");
}

BOOST_AUTO_TEST_SUITE_END()
