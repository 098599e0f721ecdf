#include "ir/growth.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

bool grows(const std::string& body) {
  driver::Job job = jobFor("xs = list(map(int, input().split()))\na = b = 1\nfor x in xs:\n    " + body + "\nprint(a)");
  job.language.intBits = 64;
  job.language.isUnbounded = true;
  return ir::makesLongIntegers(take(frontend::compile(job.source, job.language)));
}

} // namespace

BOOST_AUTO_TEST_SUITE(ir_growth)

BOOST_AUTO_TEST_CASE(is_expected_of_what_multiplies_or_doubles) {
  for (const char* body : {"a *= x", "a = a * 10 + 1", "a, b = b, a + b", "a = x * x * x", "a = 1 << x", "a = 2 ** x",
                           "b += x; a = b * x % 7"})
    BOOST_CHECK_MESSAGE(grows(body), body);
}

BOOST_AUTO_TEST_CASE(is_not_expected_of_totals_and_residues) {
  for (const char* body : {"a += x", "a += x * x", "a = max(a, x - b)", "a *= x; a %= 1000000007"})
    BOOST_CHECK_MESSAGE(!grows(body), body);
}

BOOST_AUTO_TEST_SUITE_END()
