// Input that a file of whole programs cannot hold. The expected outputs are CPython's.
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

void check(const std::string& source, const std::string& input, llvm::StringRef start) {
  for (const char* target : {"", "bf", "whitespace"})
    for (bool takesShortcuts : {true, false}) {
      driver::Job job = jobFor(source, target);
      job.language.takesShortcuts = takesShortcuts;
      std::string output = run(job, input).output;
      BOOST_CHECK_MESSAGE(llvm::StringRef(output).startswith(start), source << " on " << target << ": " << output);
    }
}

} // namespace

BOOST_AUTO_TEST_SUITE(frontend_input)

BOOST_AUTO_TEST_CASE(only_an_opened_input_takes_any_line_end) {
  check("print(*[len(line) for line in open(0)])", "abc\r\nd\r\r\ne", "4 2 1 1\n");
  check("import sys\nprint(*[len(line) for line in sys.stdin])", "abc\r\nd\r\r\ne", "5 4 1\n");
  check("read = open(0).readline\nprint(sum(map(int, read().split())), int(read()))", "1 2\r30\r", "3 30\n");
  check("print(sum(map(int, open(0).read().split())))", "1 2\r\n3\r\n ", "6\n");
}

BOOST_AUTO_TEST_CASE(blanks_are_a_line_even_at_the_end) {
  check("print(int(input()), sum(map(int, input().split())))", "\f7\v\r\n \t", "7 0\n");
  check("print(int(input()), sum(map(int, input().split())))", "7\n", "EOFError");
}

BOOST_AUTO_TEST_CASE(streams_that_buffer_apart_do_not_mix) {
  check("input()\nprint(len(open(0).read()))", "1\n2\n", "OSError");
  check("open(0).readline()\nprint(len(open(0).read()))", "1\n2\n", "OSError");
  check("import sys\nprint(1)\nsys.stdout.buffer.write(b'2')", "", "1\n\nOSError");
  check("import sys\nprint(1, flush=True)\nsys.stdout.buffer.write(b'2')", "", "1\n2");
}

BOOST_AUTO_TEST_SUITE_END()
