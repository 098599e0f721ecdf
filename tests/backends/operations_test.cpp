// Every operation of the IR on every back end, at the edges, against exact arithmetic done here.
#include "ir/builder.h"
#include "ir/text.h"
#include "tests/support/testing.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/StringExtras.h>

using namespace nzc;
using namespace nzc::testing;
using ir::Op;
using ir::Safety;

namespace {

struct Machine {
  const backends::Backend* backend; // Null for the IR interpreter.
  unsigned bits;
  bool isForContest;
  bool givesOrders = false;
};

std::vector<Machine> allMachines() {
  std::vector<Machine> machines{{nullptr, 32, false}, {nullptr, 64, false}};
  for (const backends::Backend* backend : backends::allBackends())
    for (Machine machine : {Machine{backend, 32, false}, {backend, 64, true}, {backend, 16, false}})
      machines.push_back(machine);
  const backends::Backend* brainfuck = backends::findBackend("bf");
  machines.insert(machines.end(), {{brainfuck, 32, true}, {brainfuck, 16, true}, {brainfuck, 64, true, true}});
  return machines;
}

std::string expectedLine(Op op, Safety safety, unsigned bits, int64_t left, int64_t right) {
  llvm::APInt a(256, left, true), b(256, right, true), exact(256, 0);
  if ((op == Op::Div || op == Op::Mod) && !right)
    return "ZeroDivisionError\n";
  if ((op == Op::Shl || op == Op::Shr) && right < 0)
    return "ValueError\n";
  if (op == Op::Index && (left >= right || left < -right))
    return "IndexError\n";
  auto quotient = [&] { return llvm::APIntOps::RoundingSDiv(a, b, llvm::APInt::Rounding::DOWN); };
  switch (op) {
  case Op::Add: exact = a + b; break;
  case Op::Sub: exact = a - b; break;
  case Op::Mul: exact = a * b; break;
  case Op::Div: exact = quotient(); break;
  case Op::Mod: exact = a - quotient() * b; break;
  case Op::Shl: exact = a.shl(std::min<int64_t>(right, 100)); break;
  case Op::Shr: exact = a.ashr(std::min<int64_t>(right, 100)); break;
  case Op::Index: exact = left < 0 ? a + b : a; break;
  case Op::And: exact = a & b; break;
  case Op::Or: exact = a | b; break;
  case Op::Xor: exact = a ^ b; break;
  case Op::Eq: exact = left == right; break;
  case Op::Lt: exact = left < right; break;
  case Op::Within: exact = a.sge(-b) && a.slt(b); break;
  case Op::MulOrMax: exact = (a * b).isSignedIntN(bits) ? a * b : llvm::APInt(256, llvm::maxIntN(bits)); break;
  default: exact = !left;
  }
  if (!exact.isSignedIntN(bits) && safety == Safety::Checked)
    return "OverflowError\n";
  return std::to_string(exact.trunc(bits).getSExtValue()) + "\n";
}

/// What the compiler may assume, which decides the code that it picks.
struct Shape {
  bool isNatural = false, keepsOperands = false;
  std::optional<int64_t> constant = {};
  bool constantIsLeft = false;
  std::optional<int64_t> largest = {}; ///< Of natural operands.
  bool isInLoop = true;                ///< Otherwise the code is cold, and a run has one pair of operands.
};

ir::Module buildProgram(Op op, Safety safety, unsigned bits, Shape shape) {
  ir::Module module{.wordBits = bits};
  ir::Builder code(module, module.functions[module.addFunction("main", 0, 0)]);
  code.loop([&](ir::Label) {
    std::vector<ir::Expr> operands;
    for (bool isLeft : {true, false}) {
      auto read = code.perform(Op::ReadInt);
      code.when(!read[1], [&] { code.returnValues({}); });
      if (shape.isNatural || (op == Op::Index && !isLeft))
        code.trapIf(less(read[0], 0), "negative");
      if (shape.largest)
        code.trapIf(less(*shape.largest, read[0]), "too large");
      operands.push_back(shape.constant && shape.constantIsLeft == isLeft ? ir::Expr(*shape.constant) : read[0]);
    }
    code.perform(Op::WriteInt, 0, {op == Op::Not ? !operands[0] : ir::apply(op, operands[0], operands[1], safety)});
    code.writeText("\n");
    for (const ir::Expr& operand : shape.keepsOperands ? operands : std::vector<ir::Expr>())
      code.perform(Op::WriteInt, 0, {operand});
    if (!shape.isInLoop)
      code.returnValues({});
  });
  return module;
}

std::vector<int64_t> edges(unsigned bits, bool isNatural, std::mt19937_64& random) {
  int64_t largest = llvm::maxIntN(bits), root = int64_t(1) << bits / 2;
  std::vector<int64_t> values{0, 1, 2, 15, 16, root - 1, root / 2, largest / 2 + 1, largest};
  for (int count = 0; count < 2; ++count)
    values.push_back(int64_t(random() & largest) >> random() % bits);
  for (size_t index = 0, count = isNatural ? 0 : values.size(); index < count; ++index)
    values.push_back(~values[index]);
  return values;
}

void checkOperation(Op op, Safety safety, Machine machine, Shape shape) {
  std::mt19937_64 random(unsigned(op) + machine.bits);
  ir::Module module = buildProgram(op, safety, machine.bits, shape);
  std::string bytes;
  runtime::Settings settings{{"console", "port"}};
  if (machine.givesOrders)
    settings["orders"];
  if (machine.backend)
    bytes = take(machine.backend->emit(module, {.maxSize = machine.backend->description().defaultMaxSize,
                                                .isForContest = machine.isForContest,
                                                .settings = settings}))
                .bytes;
  auto check = [&](const std::string& input, const std::string& expected) {
    BOOST_TEST_CONTEXT(machine.bits << " bits, " << ir::printInstruction(module, op, safety, 0) << ", natural "
                                    << shape.isNatural << ", kept " << shape.keepsOperands << ", constant "
                                    << (shape.constant ? std::to_string(*shape.constant) : "none")) {
      Transcript got = machine.backend ? run(*machine.backend, bytes, input) : run(module, input);
      auto [want, have] = std::ranges::mismatch(expected, got.output);
      size_t line = std::count(expected.begin(), want, '\n');
      BOOST_CHECK_MESSAGE(got.output == expected,
                          (machine.backend ? machine.backend->description().name.str() : "ir")
                              << " on " << (*std::next(llvm::split(input, '\n').begin(), line)).str() << " gives "
                              << got.output.substr(got.output.rfind('\n', have - got.output.begin() - 1) + 1, 24));
    }
  };
  std::vector<int64_t> lefts = edges(machine.bits, shape.isNatural, random),
                       rights = edges(machine.bits, shape.isNatural || op == Op::Index, random);
  if (op == Op::Shl || op == Op::Shr) {
    lefts.resize(4, 0);
    lefts.insert(lefts.end(), {llvm::maxIntN(machine.bits), shape.isNatural ? 5 : -1,
                               shape.isNatural ? 77 : llvm::minIntN(machine.bits)});
    rights = {shape.isNatural ? 1000 : -1};
    for (unsigned count = 0; count <= machine.bits + 1; ++count)
      rights.push_back(count);
  }
  for (int64_t& value : llvm::concat<int64_t>(lefts, rights))
    value &= shape.largest.value_or(-1);
  if (shape.constant)
    (shape.constantIsLeft ? lefts : rights) = {*shape.constant};
  // All cases that succeed share one run; of those that stop the program, a seeded sample runs.
  std::string input, expected;
  for (int64_t left : lefts)
    for (int64_t right : rights) {
      std::string line = expectedLine(op, safety, machine.bits, left, right);
      bool isIgnored = shape.constant && shape.isNatural && *shape.constant < 0;
      std::string pair = std::to_string(isIgnored && shape.constantIsLeft ? 0 : left) + " " +
                         std::to_string(isIgnored && !shape.constantIsLeft ? 0 : right) + "\n";
      // A console takes a million ticks for a wide product, so it gets a sample.
      if (machine.backend && machine.backend->description().hasFixedSize && random() % (machine.bits / 8))
        continue;
      if (!llvm::isAlpha(line[0])) {
        input += pair;
        expected += line + (shape.keepsOperands ? std::to_string(left) + std::to_string(right) : "");
        if (!shape.isInLoop)
          check(std::exchange(input, {}), std::exchange(expected, {}));
      } else if (shape.constant || random() % 8 == 0) {
        check(pair, line);
      }
    }
  check(input, expected);
}

constexpr Op arithmetic[] = {Op::Add,   Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::Shl, Op::Shr,
                             Op::Index, Op::And, Op::Or,  Op::Xor, Op::Eq,  Op::Lt,  Op::Not};

std::vector<Safety> safetiesOf(Op op) {
  return ir::isFallible(op) && op != Op::Index ? std::vector{Safety::Checked, Safety::Wrapping}
                                               : std::vector{Safety::Checked};
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_operations)

BOOST_AUTO_TEST_CASE(on_variables) {
  for (Machine machine : allMachines())
    for (Op op : arithmetic)
      for (Safety safety : safetiesOf(op))
        for (bool isNatural : {false, true})
          checkOperation(op, safety, machine,
                         {isNatural, isNatural == (safety == Safety::Wrapping || machine.bits == 16)});
}

BOOST_AUTO_TEST_CASE(bytes_are_masked_moved_and_divided_in_their_lanes) {
  for (Machine machine : allMachines()) {
    if (!machine.isForContest || machine.backend != backends::findBackend("bf"))
      continue;
    for (std::optional<int64_t> largest : {std::optional<int64_t>(), {llvm::maxUIntN(machine.bits / 2)}}) {
      for (int64_t bits : {9, 16, 21, 24, 32, 35, 56, 61}) {
        if (bits >= machine.bits)
          break;
        // The operand that the constant replaces is read too, and must be within `largest`.
        if (auto mask = int64_t(llvm::maxUIntN(bits)); mask <= largest.value_or(mask))
          checkOperation(Op::And, Safety::Checked, machine, {bool(largest), true, mask, false, largest});
        checkOperation(Op::Shr, Safety::Checked, machine, {true, true, bits, false, largest});
      }
      for (int64_t divisor : {3, 10, 15})
        for (Op op : {Op::Div, Op::Mod})
          checkOperation(op, Safety::Checked, machine, {true, op == Op::Div, divisor, false, largest});
    }
  }
}

BOOST_AUTO_TEST_CASE(with_constants) {
  std::mt19937 random(1);
  for (Machine machine : allMachines())
    for (Op op : llvm::ArrayRef(arithmetic).drop_back())
      for (int64_t constant : {-17, -3, -1, 0, 1, 2, 3, 7, 10, 15, 16, 31, 40, 255, 1000}) {
        if ((op == Op::Index && constant < 0) ||
            (machine.backend && machine.backend->description().hasFixedSize && random() % 4))
          continue;
        std::vector<Safety> safeties = safetiesOf(op);
        checkOperation(op, safeties[random() % safeties.size()], machine,
                       {random() % 2 == 0, random() % 2 == 0, constant, random() % 5 == 0});
      }
}

BOOST_AUTO_TEST_CASE(on_the_bytes_that_short_values_have) {
  Machine machine{backends::findBackend("bf"), 64, true};
  for (Op op : arithmetic)
    for (int64_t largest : std::array<int64_t, 4>{0xFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF})
      checkOperation(op, Safety::Checked, machine,
                     {.isNatural = true, .keepsOperands = largest % 7 == 0, .largest = largest});
}

BOOST_AUTO_TEST_CASE(that_tell_short_integers_from_long_ones) {
  for (Machine machine : allMachines()) {
    if (machine.bits < 64 || (machine.backend && machine.backend->description().hasFixedSize))
      continue;
    for (Op op : {Op::Within, Op::MulOrMax})
      checkOperation(op, Safety::Proven, machine, {.keepsOperands = true});
    for (int64_t topByte : {1, 63, 64, 65, 126})
      checkOperation(Op::Within, Safety::Proven, machine, {.constant = topByte << 56});
  }
}

BOOST_AUTO_TEST_CASE(on_bytes_in_cold_code) {
  Machine machine{backends::findBackend("bf"), 64, true};
  for (Op op : {Op::Add, Op::Sub, Op::Eq, Op::Lt, Op::Not})
    checkOperation(op, Safety::Checked, machine, {.isNatural = true, .largest = 0xFFFFFF, .isInLoop = false});
}

BOOST_AUTO_TEST_CASE(on_whitespace_at_the_edge_of_every_product) {
  const backends::Backend& whitespace = *backends::findBackend("whitespace");
  for (Safety safety : {Safety::Checked, Safety::Wrapping}) {
    std::string bytes = take(whitespace.emit(buildProgram(Op::Mul, safety, 64, {}), {})).bytes;
    for (int64_t right :
         std::array<int64_t, 10>{-INT64_MAX, INT32_MIN, -7, -2, 3, 4, 7, 3037000500, UINT32_MAX, INT64_MAX})
      for (int64_t edge : {INT64_MIN, INT64_MAX})
        for (int64_t left : {edge / right - 1, edge / right, edge / right + 1})
          BOOST_CHECK_EQUAL(run(whitespace, bytes, std::to_string(left) + " " + std::to_string(right)).output,
                            expectedLine(Op::Mul, safety, 64, left, right));
  }
}

BOOST_AUTO_TEST_SUITE_END()
