// Any sum of small multiples of words, in one pass from the lowest digit.
//
// In each plane `sum` arrives with the carry, takes the terms' digits, and is divided by the radix. A carry may be
// negative, so it travels with a bias. A term that is already in the target is only touched while another term or
// the carry lasts, which makes `i += 1` take constant time on average.
#include "backends/bf/words/words.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf {

struct Words::Carries {
  int bias = 0;  ///< What makes the lowest carry 0.
  int bound = 0; ///< The largest `sum` before it is divided.
};

namespace {

/// With one bit a digit, the even part of a coefficient goes straight to the next plane.
int passedOn(const Term& term, int radix) {
  return !term.word.isSigned && term.coefficient > 0 ? term.coefficient / radix : 0;
}

} // namespace

void Words::loadTerm(const Term& term, bool marksCarry, Code ifPresent) {
  if (term.isScaled) {
    loadDigit(term.word, Share(at(fifth)), ifPresent);
    declareZero(at(spare));
    declareZero(at(sixth));
    when(at(fifth), [&] { copy(at(factor), Share(at(sixth)), at(spare)); });
    return drain(at(sixth), Share(at(sum), term.coefficient));
  }
  int high = passedOn(term, radix());
  llvm::SmallVector<Share> targets{{at(sum), term.coefficient - high * radix()}, {at(sum, 1), high}};
  if (marksCarry && high)
    targets.push_back(at(go, 1));
  loadDigit(term.word, targets, ifPresent);
}

/// No term has a digit here. Sets `flag` unless the carry is 0, or is the -1 that ends a negative number.
void Words::continueIfCarrying(const Carries& carries, Word target, bool isInPlace) {
  std::vector<int> goesOn(carries.bias + 2, 1);
  goesOn[carries.bias] = 0;
  if (target.isSigned && carries.bias)
    goesOn[carries.bias - 1] = 0;
  if (!target.isSigned || !isInPlace || !carries.bias)
    return lookUp(at(sum), goesOn, at(flag));
  // While the target has digits, -1 is a borrow like any other: the ladder leaves 1 for it, and 2 to go on anyway.
  for (int& entry : goesOn)
    entry *= 2;
  goesOn[carries.bias - 1] = 1;
  lookUp(at(sum), goesOn, at(go));
  when(at(go), [&] {
    drain(at(go), at(flag));
    ifNonZero(at(target.lane), [&] { add(at(flag), 1); });
  });
}

void Words::addUp(Word target, Sum total, Safety safety) {
  int low = 0, high = 0, direct = 0;
  bool needsTrim = total.constant < 0 || safety == Safety::Wrapping, hasFactor = false;
  for (const Term& term : total.terms) {
    int passed = passedOn(term, radix()),
        coefficient = (term.coefficient - passed * radix()) * (term.isScaled ? radix() - 1 : 1);
    auto [least, most] = std::minmax({term.word.isSigned ? -coefficient : 0, (radix() - 1) * coefficient});
    low += least;
    high += most;
    direct += passed * (radix() - 1);
    needsTrim |= term.word.isSigned || term.coefficient <= 0 || term.isScaled;
    hasFactor |= term.isScaled;
  }
  int lowestCarry = std::min(total.constant, 0), highestCarry = std::max(total.constant + total.resultBound, 0);
  while (ir::floorDivide(low + lowestCarry, radix()) < lowestCarry)
    --lowestCarry;
  while ((high + highestCarry) / radix() + direct > highestCarry)
    ++highestCarry;
  const Carries carries{-lowestCarry, high + highestCarry - radix() * lowestCarry};
  target.isSigned = (target.isSigned && carries.bias) || safety == Safety::Wrapping;

  const auto* kept = llvm::find_if(total.terms, [&](const Term& term) {
    return term.word.lane == target.lane && term.coefficient == 1 && !term.isScaled;
  });
  std::optional<Term> inPlace;
  if (kept != total.terms.end()) {
    inPlace = *kept;
    total.terms.erase(kept);
  }
  // Without a bias, a carry can simply raise the next plane's `go`.
  bool isSimple = !carries.bias && total.terms.size() + inPlace.has_value() <= 1 && !hasFactor,
       marksCarry = !carries.bias && !isSimple;
  auto writeDigit = [&] {
    if (inPlace)
      loadTerm(*inPlace, false, {});
    if (hasFactor)
      drain(at(factor), at(factor, 1));
    addLarge(at(sum), (radix() - 1) * carries.bias, at(spare));
    add(at(target.lane), digitBias);
    llvm::SmallVector<Share> carried{at(sum, 1), {at(go, 1), marksCarry}};
    divideSum(carries.bound, radix(), carried, Share(at(target.lane)));
    up();
  };

  if (hasFactor)
    drain(result(), at(factor, 1));
  if (total.resultBound)
    drain(result(), {at(sum, 1), {at(go, 1), marksCarry}});
  up();
  add(at(sum), total.constant + carries.bias);
  if (isSimple) {
    for (const Term& term : total.terms)
      loop(at(term.word.lane), [&] {
        loadTerm(term, false, {});
        writeDigit();
      });
    loop(at(sum), writeDigit);
  } else {
    add(at(go), 1 + (marksCarry && total.constant));
    loop(at(go), [&] {
      if (marksCarry) {
        add(at(go), -1);
        drain(at(go), at(flag));
      }
      for (const Term& term : total.terms)
        loadTerm(term, marksCarry, [&] {
          add(at(flag), 1);
          if (!marksCarry)
            clear(at(go));
        });
      if (!marksCarry)
        when(at(go), [&] { continueIfCarrying(carries, target, inPlace.has_value()); });
      loop(at(flag), [&] {
        clear(at(flag));
        writeDigit();
        add(at(go), 1);
        // The loop on `flag` ends here, in the next plane, where it is 0.
      });
    });
  }
  if (hasFactor)
    clear(at(factor));
  add(at(sum), target.isSigned - carries.bias);
  if (total.isCheckedLoosely)
    return returnOrOverflow();
  if (!inPlace || !needsTrim)
    return finishWord(target, needsTrim, safety);

  // The pass may have stopped inside the target, or at its sign digit.
  Cell digit = at(target.lane);
  bool meetsSign = inPlace->word.isSigned && target.isSigned;
  add(at(go), 1);
  when(digit, [&] {
    add(at(sum), -meetsSign);
    loop(digit, [&] {
      add(at(sum), meetsSign - target.isSigned);
      add(at(go), -1);
      add(at(spare), 1);
      drain(digit, at(spare));
    });
  });
  drain(at(spare), digit);
  when(at(go), [&] { finishDigits(target, safety); });
  returnChecking(target, safety);
}

} // namespace nzc::bf
