#include "ir/run_counts.h"
#include "ir/text.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

/// The runs of each `write.byte` on a large input, in their order.
std::vector<double> runsOfWrites(const std::string& body) {
  ir::Module module = take(ir::parse("function \"main\" 0 0\n" + body + "\nreturn\nend\n"));
  std::vector<double> runs;
  auto note = [&](const ir::Stmt& stmt, double count) {
    if (stmt.op == ir::Op::WriteByte)
      runs.push_back(count);
  };
  ir::forEachStmtWithRuns(module.functions[0].body, 1, note, ir::roundsOnLargeInput);
  return runs;
}

const std::string writeByte = " const 1 write.byte ", leaveAtEnd = " read.byte local.set 0 local.get 0 if else break ";

} // namespace

BOOST_AUTO_TEST_SUITE(ir_run_counts)

BOOST_AUTO_TEST_CASE(only_the_outermost_loop_goes_over_the_input) {
  std::vector<double> runs = runsOfWrites(writeByte + "loop 0" + leaveAtEnd + "0 end" + writeByte + "loop 1" +
                                          leaveAtEnd + "1 end" + writeByte + "end end");
  BOOST_CHECK((runs == std::vector<double>{1, ir::runsForEachItem, ir::runsForEachItem * ir::roundsPerLoop}));
}

BOOST_AUTO_TEST_CASE(a_bounded_counter_limits_its_loop) {
  std::string count = " local.get 1 [0 25] const 1 add local.set 1 ";
  BOOST_CHECK_EQUAL(runsOfWrites("loop 0" + leaveAtEnd + "0 end" + writeByte + count + "end").at(0), 26);
}

BOOST_AUTO_TEST_CASE(what_must_lead_to_a_seldom_statement_is_seldom) {
  std::vector<double> runs =
      runsOfWrites("block 0" + writeByte + leaveAtEnd + "0 end" + writeByte + "seldom" + writeByte + "end" + writeByte);
  BOOST_REQUIRE_EQUAL(runs.size(), 4U);
  BOOST_CHECK(runs[0] == 1 && runs[1] < 0.001 && runs[2] == runs[1] && runs[3] == 1);
}

BOOST_AUTO_TEST_SUITE_END()
