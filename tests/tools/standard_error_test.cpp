// The expected texts are what CPython 3.11 writes, without the carets.
#include "tests/support/project.h"
#include "tools/driver/traceback.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

struct Program : Project {
  std::string errorsOf(const std::string& source, const std::string& input, const std::string& options = "") const {
    write("e.py", source);
    return shell("nzc run e.py " + options + " 2>&1 >printed", input).output;
  }
};

constexpr const char* targets[] = {"", "--target=bf", "--target=bf --contest", "--target=ws", "--target=click4"};

} // namespace

BOOST_FIXTURE_TEST_SUITE(tools_standard_error, Program)

BOOST_AUTO_TEST_CASE(a_traceback_has_each_call) {
  write("table.py", "def pick(i):\r\n    return [1, 2][i]\r\n");
  for (const char* target : targets)
    BOOST_CHECK_EQUAL(errorsOf("from table import pick\nclass A:\n  def f(self, i): return pick(i) + 1\n"
                               "print(A().f(int(input())))",
                               "5\n", target),
                      "Traceback (most recent call last):\n"
                      "  File \"e.py\", line 4, in <module>\n    print(A().f(int(input())))\n"
                      "  File \"e.py\", line 3, in f\n    def f(self, i): return pick(i) + 1\n"
                      "  File \"table.py\", line 2, in pick\n    return [1, 2][i]\n"
                      "IndexError: list index out of range\n");
}

BOOST_AUTO_TEST_CASE(it_ends_with_the_message) {
  for (auto [source, message] :
       {std::pair("print({1: 2}[int(input())])", "KeyError: 0"),
        {"a, b = map(int, input().split())", "ValueError: not enough values to unpack (expected 2, got 1)"},
        {"input()\ninput()", "EOFError: EOF when reading a line"},
        {"n = int(input())\nassert n, f'bad {n}'", "AssertionError: bad 0"},
        {"class E(Exception): pass\nn = int(input())\nraise E(n, 2)", "E: (0, 2)"},
        {"[3, int(input())].sort(key=lambda x: 5 // x)", "ZeroDivisionError: integer division or modulo by zero"},
        {"def f(n): return f(n) + 1\nf(int(input()))",
         "more times]\nRecursionError: maximum recursion depth exceeded"}}) {
    std::string errors = errorsOf(source, "0\n");
    BOOST_CHECK_MESSAGE(errors.ends_with(message + std::string("\n")), errors);
  }
  BOOST_CHECK(errorsOf("print(int(input()) ** 2)", "99999\n")
                  .ends_with("OverflowError\nnote: integers have 32 bits; try --int-bits=64\n"));
  BOOST_CHECK_EQUAL(errorsOf("print('ValueError')\nexit(1)", ""), "");
}

BOOST_AUTO_TEST_CASE(an_overflow_has_its_line_if_the_build_bounded_the_integers) {
  driver::Job job = jobFor("n = int(input())\nprint(n * n)", "bf");
  job.emit.isForContest = true;
  BOOST_REQUIRE(!driver::chooseIntegers(job, "") && !driver::lowerOnce(job));
  std::optional<driver::Traceback> traceback = driver::traceBack(job, "9999999999\n", "OverflowError\n");
  BOOST_REQUIRE(traceback && traceback->frames.size() == 1);
  BOOST_CHECK_EQUAL(traceback->frames[0].line, 2U);
}

BOOST_AUTO_TEST_CASE(prints_appear_there) {
  for (const char* target : targets) {
    BOOST_CHECK_EQUAL(errorsOf("import sys\nn = int(input())\nprint(f'{n=}', [n, 1], sep='; ', file=sys.stderr)\n"
                               "print(n)\nsys.stderr.write(str(n) + '!')",
                               "4\n", target),
                      "n=4; [4, 1]\n4!");
    BOOST_CHECK_EQUAL(read("printed"), "4\n");
  }
}

BOOST_AUTO_TEST_CASE(they_take_no_room_in_a_file) {
  auto compiled = [](const std::string& statement) {
    return take(driver::buildArtifact(
                    jobFor("import sys\na, b = map(int, input().split())\n" + statement + "\nprint(a + b)", "bf")))
        .bytes;
  };
  for (const char* statement : {"print(f'{a=} {b:3d}', [a, b], file=sys.stderr)", "sys.stderr.write(f'{a}\\n')",
                                "print('a=' + str(a), repr(b), file=sys.stderr)"})
    BOOST_CHECK_MESSAGE(compiled(statement) == compiled("pass"), statement);
}

BOOST_AUTO_TEST_CASE(their_effects_and_errors_stay) {
  std::string prelude = "import sys\nclass A:\n  def __repr__(self):\n    print('seen')\n    return ''\n"
                        "n = int(input())\n";
  for (auto [statement, output] : {std::pair("print(f'{A()!r}', 'x' + str(A()), file=sys.stderr)", "seen\nseen\n"),
                                   {"sys.stderr.write(f'{print(n)}')", "0\n"},
                                   {"print(1 / n, file=sys.stderr)", "ZeroDivisionError\n"},
                                   {"print(f'{[1][n + 1]:3d}', file=sys.stderr)", "IndexError\n"}})
    BOOST_CHECK_EQUAL(run(jobFor(prelude + statement, "whitespace"), "0\n").output, output);
}

BOOST_AUTO_TEST_SUITE_END()
