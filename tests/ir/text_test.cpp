#include "ir/text.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

std::string errorInBody(const std::string& body) {
  return errorOf(ir::parse("function \"main\" 0 0\n" + body + "\nend\n"));
}

} // namespace

BOOST_AUTO_TEST_SUITE(ir_text)

BOOST_AUTO_TEST_CASE(runs_what_was_written_by_hand) {
  ir::Module module = take(ir::parse(R"(function "main" 0 0
    const -7 ; a comment
    const 2
    divmod
    local.set 1
    local.set 0
    local.get 0
    write.int
    write.text "\20"
    local.get 1
    write.int
    return
  end)"));
  BOOST_CHECK_EQUAL(run(module).output, "-4 1");
}

BOOST_AUTO_TEST_CASE(parses_back_what_it_prints) {
  ir::Module module = take(driver::buildModule(jobFor(readSource("tests/programs/classes/union_find.nz"))));
  std::string text = ir::print(module);
  ir::Module parsed = take(ir::parse(text));
  BOOST_CHECK_EQUAL(ir::print(parsed), text);
  BOOST_CHECK_EQUAL(run(parsed).output, "True 2 1\n");
}

BOOST_AUTO_TEST_CASE(keeps_what_games_add) {
  driver::Job job = jobFor(readSource("tests/backends/mixed_game.nz") + "\n", "click4");
  ir::Module module = take(driver::buildModule(job));
  BOOST_REQUIRE(!module.deviceOperations.empty());
  module.readsToEnd = {0, 1, 2, 3};
  module.warnings = {{{0, 4}, "a \"warning\""}};
  module.variablesInData = {5, 6};
  module.functions[0].isNative = module.functions[0].isLarge = module.functions[0].isForDevice = true;
  BOOST_CHECK(take(ir::parse(ir::print(module))) == module);
}

BOOST_AUTO_TEST_CASE(refuses_a_device_operation_that_is_not_as_declared) {
  auto errorIn = [](const std::string& body) {
    return errorOf(ir::parse("device \"say\" writes 0 text word\nfunction \"main\" 0 0\n" + body + " return end"));
  };
  BOOST_CHECK(mentions(errorIn(R"(device "sing")"), "not declared"));
  BOOST_CHECK(mentions(errorIn(R"(const 0 device "say")"), "wrong number of operands"));
  BOOST_CHECK(mentions(errorIn(R"(const 9 const 0 device "say")"), "needs the number of a text"));
  BOOST_CHECK(mentions(errorIn(R"(heap.start const 0 device "say")"), "needs the number of a text"));
}

BOOST_AUTO_TEST_CASE(refuses_code_that_is_not_well_formed) {
  BOOST_CHECK_EQUAL(errorInBody("  add"), "2:3: error: too few values on the stack");
  BOOST_CHECK(mentions(errorInBody("const 1"), "left on the stack"));
  BOOST_CHECK(mentions(errorInBody("break 3"), "outside its block"));
  BOOST_CHECK(mentions(errorInBody("const 1\nreturn"), "wrong number of operands"));
  BOOST_CHECK(mentions(errorInBody("global.get 0\nwrite.int\nreturn"), "names nothing"));
  BOOST_CHECK(mentions(errorInBody("const 4294967296\nwrite.int\nreturn"), "does not fit"));
  BOOST_CHECK(mentions(errorInBody("write.text \"x\""), "missing at the end"));
}

BOOST_AUTO_TEST_SUITE_END()
