#include "tests/support/project.h"
#include "tools/driver/comparison.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

struct Problem : Project {
  Problem() {
    shell("mkdir test");
    addSample("sample-2", "14\n", "42\n");
    addSample("sample-10", "\xEF\xBB\xBF-1\r\n", "\xEF\xBB\xBF-3 \r\n\r\n");
    addSample("sample-3", "5", "15");
  }

  void addSample(const std::string& name, llvm::StringRef input, llvm::StringRef answer) const {
    write("test/" + name + ".in", input);
    write("test/" + name + ".out", answer);
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(tools_samples, Problem)

BOOST_AUTO_TEST_CASE(pass_on_every_target) {
  for (const char* options :
       {"", "test --target=bf", "--target=ws", "--target=click4", "--target=bf --interpreter=beef"})
    check(std::string("nzc test p.nz ") + options, 0, "\n3 of 3 accepted\n");
  check("nzc test p.nz | cut -c1-19", 0, "sample-2   accepted\nsample-3   accepted\nsample-10  accepted\n");
  check("nzc p.nz --target=bf", 0, "");
  check("nzc test p.bf", 0, "size: " + std::to_string(read("p.bf").size()) + " of 524288 bytes\n");
}

BOOST_AUTO_TEST_CASE(a_wrong_answer_shows_its_first_difference) {
  addSample("wrong", "4\n", "13\n");
  check("nzc test p.nz", 1, "  differs at line 1, column 2\n    expected   13\n    printed    12\n3 of 4 accepted\n");
  addSample("wrong", "4\n", "12\n7\n");
  check("nzc test p.nz", 1, "line 2, column 1\n    expected   7\n    printed    (no more output)\n");
}

BOOST_AUTO_TEST_CASE(an_error_shows_its_traceback) {
  addSample("bad", "x\n", "0\n");
  for (const char* options : {"", "--target=bf", "--target=bf --interpreter=beef"})
    check(std::string("nzc test p.nz ") + options, 1, "  ValueError: invalid literal for int() with base 10: 'x'\n");
  write("leaves.nz", "print(int(input()) * 3)\nexit(3)");
  check("nzc test leaves.nz", 1, "it exits with status 3");
}

BOOST_AUTO_TEST_CASE(a_program_that_never_ends_is_stopped) {
  shell("rm test/sample-[13]*");
  write("spins.nz", "n = int(input())\nwhile n:\n  n ^= 1\n");
  for (const char* options : {"", "--target=bf", "--target=bf --engine=portable", "--target=ws", "--target=click4",
                              "--target=bf --interpreter='nzc run'"})
    check(std::string("nzc test spins.nz --time-limit=0.05 ") + options, 1, "too slow");
  write("babbles.nz", "while True:\n  print('and so on and so forth')\n");
  for (const char* options : {"", "--target=bf --interpreter='nzc run'"})
    check(std::string("nzc test babbles.nz --time-limit=600 ") + options, 1, "wrong answer");
}

BOOST_AUTO_TEST_CASE(what_is_missing_is_named) {
  check("nzc test p.nz nowhere", 1, "nowhere: error: cannot read the samples");
  check("mkdir empty && nzc test p.nz empty", 1, "empty: error: there are no samples");
  check("nzc test p.nz --target=bf --interpreter=./absent", 1, "cannot run `./absent`");
  check("nzc test p.nz --target=bf --max-size=100", 1, "--max-size holds 100");
  check("nzc test p.nz --tolerance=-1", 2, "needs a positive number");
  check("rm test/sample-3.out && nzc test p.nz", 1, "test/sample-3.out: error: cannot read it");
}

BOOST_AUTO_TEST_CASE(a_tolerance_is_absolute_or_relative) {
  auto agree = [](const char* expected, const char* actual) { return !driver::compareAsJudge(expected, actual, 1e-6); };
  BOOST_CHECK(agree("0.5 Yes\n", "0.5000009  Yes"));
  BOOST_CHECK(agree("1000000\n", "1.0000009e6\n"));
  BOOST_CHECK(!agree("0.5\n", "0.500002\n"));
  BOOST_CHECK(!agree("1000000\n", "1000002\n"));
  BOOST_CHECK(!agree("1\n", "nan\n"));
  BOOST_CHECK(!agree("1 2\n", "1\n"));
  BOOST_CHECK(!agree("1 2\n", "1\n2\n"));
  addSample("close", "1\n", "3.0000001\n");
  check("nzc test p.nz", 1, "3 of 4 accepted");
  check("nzc test p.nz --tolerance 1e-6", 0, "4 of 4 accepted");
}

BOOST_AUTO_TEST_SUITE_END()
