// docs/assembly.md lists the registers that each of these changes.
#include "backends/click4/assembly/assembly.h"
#include "backends/click4/tables.h"

namespace nzc::click4 {
namespace {

constexpr unsigned stackPage = tablePage + 1;

void emitLogic(Assembler& code, llvm::StringRef name) {
  if (name != "not")
    code.combine(name == "and" ? ir::Op::And : name == "xor" ? ir::Op::Xor : ir::Op::Or, R0, R0, R1, R2);
  if (name == "not" || name == "nor")
    code.invert(R0, R0);
}

/// r0 + ~r1 carries if r0 is greater, and is 15 if they are equal.
void emitComparison(Assembler& code, unsigned page) {
  code.copy(R2, R0);
  code.invert(R4, R1);
  code.set(R3, page);
  code.set(R1, Carries);
  code.load();
  code.set(R15, 0U);
  code.ifZero(R0, [&] {
    code.set(R1, Sums);
    code.load();
    code.inc(R0);
    code.set(R15, 2U);
    code.emit(Opcode::Crsz, {R0});
    code.emit(Opcode::Dec, {R15});
  });
  code.copy(R0, R2);
  code.invert(R1, R4);
}

void emitNibbleSum(Assembler& code, unsigned page, bool isSubtraction) {
  isSubtraction ? code.invert(R2, R0) : code.copy(R2, R0);
  code.copy(R4, R1);
  code.set(R1, Sums);
  code.set(R3, page);
  code.load();
  if (isSubtraction)
    code.invert(R0, R0);
  code.copy(R1, R4);
}

void emitByteSum(Assembler& code, unsigned page, bool isSubtraction) {
  auto take = [&](Register target, Register source) {
    isSubtraction ? code.invert(target, source) : code.copy(target, source);
  };
  take(R13, R0);
  code.copy(R14, R2);
  take(R2, R1);
  code.copy(R4, R3);
  lookUpSum(code, R13, page);
  code.copy(R2, R13);
  code.copy(R4, R14);
  code.copy(R14, R0);
  code.load();
  take(R0, R0);
  take(R1, R14);
}

/// Works in memory, to leave the program its registers.
void emitProductOrQuotient(Assembler& code, unsigned page, bool isDivision, size_t width) {
  DigitArithmetic digits(code, page, R13, R14);
  unsigned next = 0;
  auto cells = [&](size_t count) {
    Digits taken;
    while (taken.size() < count)
      taken.push_back(Digit::cell(next++));
    return taken;
  };
  Digits left = cells(width), right = cells(width), work = cells(width + isDivision);
  digits.move(DigitsRef({R12, R13, R14}).take_front(2 * width - 1), {R1, R2, R3});
  digits.move(left.back(), R0);
  width == 1 ? digits.move(right[0], R12) : digits.move({left[0], right[1], right[0]}, {R12, R13, R14});
  isDivision ? digits.divide(left, work, right, {R12}) : digits.multiply(work, left, right, {R12});
  DigitsRef result = isDivision ? left : work;
  if (width == 2)
    digits.move(R12, result[0]);
  digits.move(R0, result[width - 1]);
  if (width == 2)
    code.copy(R1, R12);
}

void pointAtStackPointer(Assembler& code) { code.point({1U, 0U, stackPage, 0U}); }

/// Steps the pointer, and points at the cell that it named before a step down or names after a step up.
void stepStack(Assembler& code, bool isUp) {
  pointAtStackPointer(code);
  code.load(R13);
  isUp ? code.inc(R0) : code.dec(R0);
  code.save();
  if (isUp)
    code.inc(R13);
  code.inc(R2);
  code.load();
  code.ifZero(R13, [&] {
    isUp ? code.inc(R0) : code.dec(R0);
    code.save();
    code.inc(R0, !isUp);
  });
  code.copy(R4, R0);
  code.copy(R2, R13);
  code.set(R1, 0U);
}

} // namespace

bool emitArithmetic(Assembler& code, llvm::StringRef name, unsigned page) {
  if (llvm::is_contained(std::array{"not", "and", "or", "nor", "xor"}, name))
    return emitLogic(code, name), true;
  if (name == "cmp")
    return emitComparison(code, page), true;
  bool isByte = name.consume_back("8");
  if (name == "add" || name == "sub")
    return (isByte ? emitByteSum : emitNibbleSum)(code, page, name == "sub"), true;
  if (name == "mul" || name == "div")
    return emitProductOrQuotient(code, page, name == "div", 1 + isByte), true;
  return false;
}

void emitPush(Assembler& code) {
  stepStack(code, true);
  code.save(R14);
}

void emitPop(Assembler& code) {
  stepStack(code, false);
  code.load(R14);
}

void emitEmptyStack(Assembler& code) {
  pointAtStackPointer(code);
  code.set(R0, 0U);
  code.save();
  code.inc(R2);
  code.save();
}

void emitReturn(DigitArithmetic& digits, DigitsRef site, llvm::ArrayRef<Label> returns) {
  Assembler& code = digits.code;
  if (returns.size() <= 1)
    return returns.empty() ? void() : code.jump(returns[0]);
  size_t group = size_t(1) << 4 * (site.size() - 1);
  std::vector<Label> targets;
  for (size_t first = 0; first < returns.size(); first += group)
    targets.push_back(group == 1 ? returns[first] : code.newLabel());
  digits.move(R0, site.back());
  for (Label target : llvm::ArrayRef(targets).drop_back()) {
    code.jumpIfZero(R0, target);
    code.dec(R0);
  }
  code.jump(targets.back());
  for (size_t index = 0; group > 1 && index < targets.size(); ++index) {
    code.bind(targets[index]);
    emitReturn(digits, site.drop_back(), returns.drop_front(index * group).take_front(group));
  }
}

} // namespace nzc::click4
