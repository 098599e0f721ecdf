// Nazuki assembly whose stack has another depth each time a label is reached.
#include "tests/support/testing.h"

using namespace nzc::testing;

namespace {

void check(const std::string& source, const std::string& input, const std::string& expected) {
  for (const char* target : {"", "bf", "whitespace"})
    BOOST_CHECK_EQUAL(run(jobFor(source, target, "a.nzasm"), input).output, expected);
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_nazuki_stack)

BOOST_AUTO_TEST_CASE(a_label_may_be_reached_with_less_than_it_first_had) {
  check("const 0 const 4 const 5 const 6\nnext: dup print jnz next", "", "6540");
  // Folds the numbers into the one above the 0, and ends with a stack of two.
  check("const 0 scan scan scan scan\nfold: get -2 jz done mul jump fold\ndone: print", "2 3 5 7\n", "210");
  check("const 1 const 2 const 3 scan jz late drop drop drop\nlate: write \"end\"", "1\n", "end");
}

BOOST_AUTO_TEST_CASE(it_stops_only_where_it_reaches_outside) {
  check("const 4 const 5\nnext: write \"<\" print jump next", "", "<5<4<\nIndexError\n");
}

BOOST_AUTO_TEST_SUITE_END()
