#include "ir/text.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

size_t occurrences(const std::string& source, llvm::StringRef instruction) {
  return llvm::StringRef(ir::print(take(driver::buildModule(jobFor(source))))).count(instruction);
}

} // namespace

BOOST_AUTO_TEST_SUITE(ir_passes)

BOOST_AUTO_TEST_CASE(constants_fold_through_calls) {
  BOOST_CHECK_EQUAL(occurrences("def f(x): return x * 6\nprint(f(7))", "write.text \"42\""), 1U);
}

BOOST_AUTO_TEST_CASE(ranges_drop_checks_that_cannot_fail) {
  BOOST_CHECK_EQUAL(occurrences("for i in range(int(input())): print(i % 100 * 7 + 1)", ".checked"), 0U);
}

BOOST_AUTO_TEST_CASE(summing_a_line_builds_no_list) {
  BOOST_CHECK_EQUAL(occurrences("print(sum(map(int, input().split())))", "store"), 0U);
}

BOOST_AUTO_TEST_CASE(a_value_that_is_never_used_can_still_fail) {
  BOOST_CHECK_EQUAL(run(jobFor("x = 1 // int(input())\nprint(2)"), "0\n").output, "ZeroDivisionError\n");
}

BOOST_AUTO_TEST_CASE(a_cached_load_fails_only_if_it_is_reached) {
  std::string source = "a = [1]\nn = int(input())\nfor i in range(3):\n  print(i)\n  if i == n: print(a[n])";
  BOOST_CHECK_EQUAL(run(jobFor(source), "5\n").output, "0\n1\n2\n");
  BOOST_CHECK_EQUAL(run(jobFor(source), "1\n").output, "0\n1\nIndexError\n");
}

BOOST_AUTO_TEST_CASE(quotient_and_remainder_are_one_division) {
  std::string listing =
      take(driver::buildArtifact(jobFor("a = int(input())\nb = int(input())\nprint(a // b, a % b)", "bf")))
          .instructionSet;
  BOOST_CHECK_EQUAL(llvm::StringRef(listing).count("divmod"), 1U);
}

BOOST_AUTO_TEST_CASE(a_constant_global_costs_no_more_than_its_literal) {
  auto sizeWith = [](const std::string& modulus, llvm::StringRef target) {
    std::string source =
        "M = 10007\ndef f(n):\n  return (f(n - 1) * 3) % " + modulus + " if n else 1\nprint(f(int(input())))";
    return take(driver::buildArtifact(jobFor(source, target))).size;
  };
  for (const char* target : {"bf", "whitespace", "click4"})
    BOOST_CHECK_LE(sizeWith("M", target), sizeWith("10007", target));
}

BOOST_AUTO_TEST_SUITE_END()
