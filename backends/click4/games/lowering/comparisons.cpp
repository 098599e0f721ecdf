#include "backends/click4/games/lowering/arithmetic.h"

namespace nzc::click4::nibbles {
namespace {

NibbleSet from(unsigned lowest) { return unsigned(anyNibble) << lowest; }

bool isConstant(NumberRef number) { return llvm::all_of(number, std::mem_fn(&Value::isConstant)); }

/// The number has no sign, and the limit is constant.
void branchIfAtLeast(Builder& code, NumberRef number, NumberRef limit, Ways ways) {
  for (; !limit.empty() && limit.front().is(0); limit = limit.drop_front())
    number = number.drop_front();
  for (; number.size() > 1; number = number.drop_back(), limit = limit.drop_back()) {
    Value top = number.back();
    unsigned equal = limit.back().constant();
    NibbleSet above = from(equal + 1);
    if (!top.canBe(equal))
      return code.branchIfAmong(top, above, ways);
    if (number.size() == 2 && top.possible & above && top.possible & ~from(equal) && !top.canBe(15))
      return code.branchIfAmong(code.incIf(top, code.carry(number[0], 16 - limit[0].constant())), above, ways);
    code.continueIf(ways.no, [&](Ways goesOn) { code.branchIfAmong(top, from(equal), goesOn); });
    code.continueIf(ways.yes, [&](Ways goesOn) { code.branchIfAmong(top.within(from(equal)), ~above, goesOn); });
  }
  number.empty() ? code.jump(ways.yes) : code.branchIfAmong(number[0], from(limit[0].constant()), ways);
}

/// Decides by the top digits unless they are equal, which is cheap where one of them is a constant.
void compareTops(Builder& code, Value a, Value b, bool isSigned, Ways ways) {
  Value varying = a.isConstant() ? b : a;
  unsigned fixed = (a.isConstant() ? a : b).constant(), sign = isSigned ? 8 : 0;
  NibbleSet lower = 0;
  forEachMember(anyNibble, [&](unsigned nibble) { lower |= (nibble ^ sign) < (fixed ^ sign) ? only(nibble) : 0; });
  BlockId areEqual = code.newBlock();
  code.continueIf(areEqual, [&](Ways differ) { code.branchIfAmong(varying, ~only(fixed), differ); });
  code.branchIfAmong(varying.within(~only(fixed)), lower, a.isConstant() ? !ways : ways);
  code.begin(areEqual);
}

bool isSign(Value digit) { return digit.is(0) || digit.is(15); }

} // namespace

void branchIfNonZero(Builder& code, NumberRef number, Ways ways) {
  for (Value digit : number)
    code.continueIf(ways.yes, [&](Ways isZero) { code.branch(digit, !isZero); });
  code.jump(ways.no);
}

void branchIfEqual(Builder& code, NumberRef a, NumberRef b, Ways ways) {
  for (size_t index = 0; index < a.size(); ++index)
    code.continueIf(ways.no, [&](Ways isEqual) {
      Value left = a[index], right = b[index];
      if (left.isConstant())
        std::swap(left, right);
      if (right.isConstant())
        code.branchIfAmong(left, right.possible, isEqual);
      else
        code.branch(code.sum(code.sum(code.invert(left), right), 1), !isEqual);
    });
  code.jump(ways.yes);
}

void branchIfLess(Builder& code, Number a, Number b, int64_t lowest, Ways ways) {
  assert(a.size() == b.size());
  if (lowest < 0 && llvm::all_of(b, [](Value digit) { return digit.is(0); }))
    return code.branchIfAmong(a.back(), from(8), ways);
  for (; a.size() > 1 && (isSign(a.back()) || isSign(b.back())); lowest = 0)
    compareTops(code, a.pop_back_val(), b.pop_back_val(), lowest < 0, ways);
  // Both go up by as little as makes them natural.
  if (lowest < 0)
    for (Number* number : {&a, &b})
      number->back() = code.sum(number->back(), unsigned(-(lowest >> std::min<size_t>(4 * (a.size() - 1), 63))));
  if (isConstant(b))
    return branchIfAtLeast(code, a, b, !ways);
  if (!isConstant(a))
    return code.branch(carryOf(code, invert(code, a), b), ways);
  if (llvm::all_of(a, [](Value digit) { return digit.is(15); }))
    return code.jump(ways.no);
  branchIfAtLeast(code, b, add(code, a, constant(1, a.size())), ways);
}

} // namespace nzc::click4::nibbles
