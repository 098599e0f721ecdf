// The memory of the machine of bytes, with each length of page, against a map.
#include "backends/bf/bytes/plan.h"
#include "backends/bf/program/generator.h"
#include "ir/builder.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;
using ir::Op;

namespace {

/// Reads pairs of an address and a value. It prints the word at each address, and then stores the value there.
ir::Module buildExchanges(std::vector<int64_t> data) {
  ir::Module module{.wordBits = 64, .data = std::move(data)};
  ir::Builder code(module, module.functions[module.addFunction("main", 0, 0)]);
  code.perform(Op::WriteInt, 0, {ir::Expr(Op::HeapEnd, 0)});
  code.loop([&](ir::Label) {
    auto address = code.perform(Op::ReadInt);
    code.when(!address[1], [&] { code.returnValues({}); });
    code.writeText(" ");
    code.perform(Op::WriteInt, 0, {ir::load(address[0], ir::textRegion)});
    code.store(address[0], code.perform(Op::ReadInt)[0], ir::textRegion);
  });
  return module;
}

/// Of any length, with bytes that are 0 or full more often than by chance.
int64_t randomWord(std::mt19937_64& random) {
  uint64_t word = 0;
  for (unsigned bytes = random() % 9; bytes; --bytes)
    word = word << 8 | (random() % 4 ? random() % 256 : random() % 2 * 255);
  return int64_t(word);
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_courier)

BOOST_AUTO_TEST_CASE(finds_every_word) {
  std::mt19937_64 random(1);
  std::vector<int64_t> data(100);
  std::ranges::generate(data, [&] { return randomWord(random); });
  const backends::Backend& brainfuck = *backends::findBackend("bf");
  bf::Plan plan = bf::bytes::makePlan(backends::optimized(buildExchanges(data), ir::Goal::Speed), ir::Goal::Speed);
  for (int length : plan.hopLengths)
    BOOST_TEST_CONTEXT("with pages of " << length) {
      std::string bytes = bf::Writer(plan).write({length}).bytes, expected = run(brainfuck, bytes).output, input;
      int64_t words = std::stoll(expected);
      BOOST_CHECK_GE(words, std::min(2048 * length, 1 << 23));
      // Two addresses that met on the tape would show, as those that differ in one bit or by a page are all there.
      std::vector<int64_t> addresses{words - 1, 0, 99, 50};
      for (int64_t bit = 1; bit < words; bit *= 2)
        for (int64_t address : {bit, bit - 1, (bit + length) % words, int64_t(random() % bit)})
          addresses.push_back(address);
      std::map<int64_t, int64_t> memory;
      for (const auto& word : llvm::enumerate(data))
        memory[int64_t(word.index())] = word.value();
      for (int round = 0; round < 2; ++round)
        for (int64_t address : addresses) {
          expected += " " + std::to_string(std::exchange(memory[address], randomWord(random)));
          input += std::to_string(address) + " " + std::to_string(memory[address]) + "\n";
        }
      BOOST_CHECK_EQUAL(run(brainfuck, bytes, input).output, expected);
    }
}

BOOST_AUTO_TEST_SUITE_END()
