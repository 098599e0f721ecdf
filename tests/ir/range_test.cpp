#include "ir/range.h"
#include "tests/support/testing.h"

using namespace nzc::ir;

namespace {

constexpr unsigned tinyWord = 5;

Range randomRange(std::mt19937& random) {
  auto [low, high] = std::minmax({int(random() % 32) - 16, int(random() % 32) - 16});
  return {low, random() % 4 ? high : low};
}

} // namespace

BOOST_AUTO_TEST_SUITE(ir_range)

BOOST_AUTO_TEST_CASE(covers_every_result_and_failure) {
  std::mt19937 random(1);
  for (int round = 0; round < 6000; ++round) {
    auto op = Op(unsigned(Op::Add) + random() % (unsigned(Op::Not) - unsigned(Op::Add) + 1));
    Safety safety = random() % 2 || op == Op::Index ? Safety::Checked : Safety::Wrapping;
    Range a = randomRange(random), b = meet(randomRange(random), op == Op::Index ? Range{0, 15} : Range());
    RangeOutcome outcome = evaluate(op, safety, tinyWord, a, b);
    bool holds = true;
    for (int64_t x = a.low; x <= a.high; ++x)
      for (int64_t y = b.low; y <= b.high; ++y) {
        Evaluation exact = evaluate(op, safety, tinyWord, x, y);
        holds &= exact.error || outcome.range.contains(exact.value);
        holds &= outcome.canFail || !evaluate(op, Safety::Checked, tinyWord, x, y).error;
      }
    BOOST_CHECK_MESSAGE(holds, info(op).mnemonic.str()
                                   << " " << a.low << ".." << a.high << " " << b.low << ".." << b.high);
  }
}

BOOST_AUTO_TEST_CASE(assumptions_keep_every_pair_that_agrees) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    const Range a = randomRange(random), b = randomRange(random);
    Range left = a, right = b;
    bool isEquality = round % 2, outcome = round / 2 % 2, holds = true;
    assumeComparison(isEquality ? Op::Eq : Op::Lt, outcome, left, right);
    for (int64_t x = a.low; x <= a.high; ++x)
      for (int64_t y = b.low; y <= b.high; ++y)
        holds &= (isEquality ? x == y : x < y) != outcome || (left.contains(x) && right.contains(y));
    BOOST_CHECK(holds);
  }
}

BOOST_AUTO_TEST_CASE(width_counts_a_sign_only_if_needed) {
  BOOST_CHECK_EQUAL((Range{0, 255}).width(), 8U);
  BOOST_CHECK_EQUAL((Range{-128, 127}).width(), 8U);
  BOOST_CHECK_EQUAL((Range{-1, 128}).width(), 9U);
}

BOOST_AUTO_TEST_SUITE_END()
