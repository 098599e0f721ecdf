#include "backends/click4/games/lowering/arithmetic.h"

namespace nzc::click4::nibbles {
namespace {

Number shiftedIn(NumberRef number, Value lowest) {
  Number result{lowest};
  llvm::append_range(result, number.drop_back());
  return result;
}

/// The body is written once, and can put a digit in the place of the one that it takes. Gives those.
Number replaceEachFromTheTop(Builder& code, NumberRef number, llvm::function_ref<Value(Value)> body) {
  if (number.size() == 1)
    return {body(number[0])};
  Number rest = code.let(number), left = code.let(Value(number.size()));
  code.loop({int64_t(number.size()) - 1, true}, [&](BlockId done) {
    code.assign(rest, shiftedIn(rest, body(rest.back())));
    code.assign(left, code.sum(left[0], 15));
    code.continueIf(done, [&](Ways goesOn) { code.branch(left[0], goesOn); });
  });
  return rest;
}

Number padded(NumberRef number, size_t count) {
  Number result(number.begin(), number.end());
  result.resize(count);
  return result;
}

Number multiplyByAdding(Builder& code, NumberRef number, NumberRef factor) {
  Number product = code.let(Number(number.size()));
  replaceEachFromTheTop(code, factor, [&](Value digit) {
    Number times = code.let(digit);
    code.assign(product, shiftedIn(product, 0));
    code.loop({digit.highest()}, [&](BlockId done) {
      code.continueIf(done, [&](Ways goesOn) { code.branch(times[0], goesOn); });
      code.assign(times, code.sum(times[0], 15));
      code.assign(product, add(code, product, number));
    });
    return Value();
  });
  return product;
}

/// Each digit of the quotient counts how often the divisor can be taken away.
Division divideBySubtracting(Builder& code, NumberRef number, ir::Range range, NumberRef divisor, ir::Range divisors) {
  int64_t mostQuotient = range.high / divisors.low;
  size_t steps = digitsFor({0, mostQuotient});
  ir::Range partial{0, int64_t(std::min(ir::Wide(range.high), ir::Wide(divisors.high) * 16 - 1))};
  size_t width = std::max(digitsFor(partial), divisor.size());
  Number rest = code.let(padded(number.drop_front(steps), width)), wideDivisor = padded(divisor, width);
  Number quotient = replaceEachFromTheTop(code, number.take_front(steps), [&](Value digit) {
    code.assign(rest, shiftedIn(rest, digit));
    Number times = code.let(Value(0));
    code.loop({std::min<int64_t>(mostQuotient, 15)}, [&](BlockId done) {
      Number now = resized(code, rest, partial, width);
      code.continueIf(done, [&](Ways goesOn) { branchIfLess(code, now, wideDivisor, 0, !goesOn); });
      code.assign(rest, subtract(code, now, wideDivisor));
      code.assign(times, code.sum(times[0], 1));
    });
    return times[0];
  });
  return {quotient, rest};
}

} // namespace

Number multiply(Builder& code, NumberRef number, uint64_t factor) {
  if (factor == 2)
    return add(code, number, number);
  Number product(number.size());
  for (size_t index = 0; index < number.size(); ++index) {
    Number part(index);
    for (unsigned shift = 0; part.size() < number.size(); shift += 4)
      part.push_back(code.map(number[index], [&](unsigned nibble) { return nibble * factor >> shift; }));
    product = add(code, product, part);
  }
  return product;
}

Number multiply(Builder& code, NumberRef number, NumberRef factor) {
  return code.share("multiply", number, factor, [&](NumberRef a, NumberRef b) { return multiplyByAdding(code, a, b); });
}

Division divide(Builder& code, NumberRef number, ir::Range range, NumberRef divisor, ir::Range divisors) {
  assert(range.isNatural() && divisors.low > 0);
  if (number.size() == 1 && divisors.isConstant())
    return {{code.map(number[0], [&](unsigned nibble) { return nibble / divisors.low; })},
            {code.map(number[0], [&](unsigned nibble) { return nibble % divisors.low; })}};
  // A routine must take any operands of these lengths. It has less to do if the divisor needs all of its digits.
  auto withDigits = [](size_t count) { return int64_t(llvm::maxUIntN(std::min<size_t>(4 * count, 63))); };
  int64_t leastLong = divisor.size() > 1 ? withDigits(divisor.size() - 1) + 1 : 1;
  llvm::StringRef name = divisors.low >= leastLong ? "divide by long" : "divide";
  if (code.shares({name, number.size(), divisor.size()})) {
    range = {0, withDigits(number.size())};
    divisors = {divisors.low >= leastLong ? leastLong : 1, withDigits(divisor.size())};
  }
  Number both = code.share(name, number, divisor, [&](NumberRef a, NumberRef b) {
    auto [quotient, remainder] = divideBySubtracting(code, a, range, b, divisors);
    quotient.resize(a.size());
    llvm::append_range(quotient, remainder);
    return quotient;
  });
  return {{both.begin(), both.begin() + number.size()}, {both.begin() + number.size(), both.end()}};
}

Division divideByTables(Builder& code, NumberRef number, unsigned divisor) {
  Plane remainders{.divisor = divisor}, quotients{.divisor = divisor, .holdsQuotients = true};
  for (unsigned byte = 0; byte < 16 * divisor; ++byte) {
    remainders.contents.emplace_back(byte % divisor);
    quotients.contents.emplace_back(byte / divisor);
  }
  unsigned remainderPlane = code.addPlane(remainders), quotientPlane = code.addPlane(quotients);
  Number quotient(number.size());
  Value rest;
  for (size_t index = number.size(); index--;) {
    Number address{number[index], rest};
    rest = code.compute(Action::Read, address, remainderPlane);
    quotient[index] = code.compute(Action::Read, address, quotientPlane);
  }
  return {quotient, {rest}};
}

} // namespace nzc::click4::nibbles
