#include "tests/support/testing.h"

using namespace nzc::testing;

namespace {

void check(const std::string& name, const std::string& source, const std::string& input, const std::string& expected) {
  for (const char* target : {"", "bf", "whitespace"})
    BOOST_CHECK_EQUAL(run(jobFor(source, target, name), input).output, expected);
}

} // namespace

BOOST_AUTO_TEST_SUITE(frontend_nazuki)

BOOST_AUTO_TEST_CASE(assembly_wraps_and_knows_signedness) {
  std::string source;
  for (const char* name :
       {"add", "sub", "mul", "and", "or", "xor", "shl", "shr_s", "shr_u", "lt_s", "lt_u", "ge_u", "ne"})
    source += "get 0 get 1 " + std::string(name) + " print write \" \"\n";
  check("a.nzasm", "scan scan\n" + source, "-2147483647 33\n",
        "-2147483614 2147483616 -2147483615 1 -2147483615 -2147483616 2 -1073741824 1073741824 1 0 1 1 ");
}

BOOST_AUTO_TEST_CASE(the_stack_may_grow_in_a_loop) {
  check("a.nzasm",
        "const 0\nread: getc dup const 10 jeq done ; one more each round\nget 0 inc set 0 jump read\n"
        "done: drop const 7 get 0 store\nback: putc const 7 load const 1 sub dup const 7 get -2 store drop jnz "
        "back\nprint write \"\\n\"",
        "abc\n", "cba3\n");
  check("a.nzasm", "drop", "", "\nIndexError\n");
}

BOOST_AUTO_TEST_CASE(assembly_errors_have_their_place) {
  BOOST_CHECK(mentions(errorOf(nzc::driver::buildModule(jobFor("dup\n jz away", "", "a.nzasm"))),
                       "a.nzasm:2:5: error: there is no label `away`"));
}

BOOST_AUTO_TEST_CASE(the_script_has_its_own_prelude) {
  check("a.nazuki", "a = scan()\nq, r = divmod(a, 10)\nprint(q, \" \", r, \" \", a * 2147483647 - 2)\nputc('A' + 1)",
        "-1\n", "429496729 5 2147483647B");
}

BOOST_AUTO_TEST_SUITE_END()
