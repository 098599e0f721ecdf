// Any sum of small multiples of words, in one pass from the lowest digit.
//
// In each plane `sum` arrives with the carry, takes the terms' digits, and is divided by the radix. A carry may be
// negative, so it travels with a bias. A term that is already in the target is only touched while another term or
// the carry lasts, which makes `i += 1` take constant time on average.
#include "backends/bf/bits/words.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf::bits {

/// What is settled about a sum before any code is written.
struct Words::Addition {
  Word target;
  Sum total;                   ///< Without the term that is in place.
  std::optional<Term> inPlace; ///< The term that is in the target already.
  int bias = 0;                ///< What makes the lowest carry 0.
  int bound = 0;               ///< The largest `sum` before it is divided.
  bool needsTrim = false;      ///< The top digits may come out as fillers.

  /// The pass can loop on the term itself, and then on the carry.
  bool isSingle() const { return !bias && total.terms.size() + inPlace.has_value() <= 1; }
  /// Without a bias, a carry can simply raise the next plane's `go`.
  bool marksCarry() const { return !bias && !isSingle(); }
};

namespace {

/// The even part of a coefficient goes straight to the next plane.
int passedOn(const Term& term) { return !term.word.isSigned && term.coefficient > 0 ? term.coefficient / radix : 0; }

} // namespace

Words::Addition Words::planAddition(Word target, Sum total, Safety safety) const {
  Addition addition{.needsTrim = total.constant < 0 || safety == Safety::Wrapping};
  // The least and the most that the terms add to a plane, and the most that they pass on to the next.
  int least = 0, most = 0, mostPassed = 0, largestDigit = radix - 1;
  for (const Term& term : total.terms) {
    int passed = passedOn(term);
    int coefficient = term.coefficient - passed * radix;
    int ofLowestDigit = term.word.isSigned ? -coefficient : 0, ofLargestDigit = largestDigit * coefficient;
    least += std::min(ofLowestDigit, ofLargestDigit);
    most += std::max(ofLowestDigit, ofLargestDigit);
    mostPassed += passed * largestDigit;
    addition.needsTrim |= term.word.isSigned || term.coefficient <= 0;
  }
  // The constant is the first carry. Widen the range of carries until no plane can leave it.
  int lowestCarry = std::min(total.constant, 0), highestCarry = std::max(total.constant + total.resultBound, 0);
  while (ir::floorDivide(least + lowestCarry, radix) < lowestCarry)
    --lowestCarry;
  while ((most + highestCarry) / radix + mostPassed > highestCarry)
    ++highestCarry;
  addition.bias = -lowestCarry;
  addition.bound = most + highestCarry + radix * addition.bias;
  addition.target = target;
  addition.target.isSigned = (target.isSigned && addition.bias) || safety == Safety::Wrapping;

  const auto* kept = llvm::find_if(
      total.terms, [&](const Term& term) { return term.word.lane == target.lane && term.coefficient == 1; });
  if (kept != total.terms.end()) {
    addition.inPlace = *kept;
    total.terms.erase(kept);
  }
  addition.total = std::move(total);
  return addition;
}

/// Adds the term's share of this plane to `sum`, here and in the next plane. Otherwise as `loadDigit`.
void Words::loadTerm(const Term& term, bool marksCarry, Code ifPresent) {
  int passed = passedOn(term);
  llvm::SmallVector<Share> targets{{at(sum), term.coefficient - passed * radix}, {at(sum, 1), passed}};
  if (marksCarry && passed)
    targets.push_back(at(go, 1));
  loadDigit(term.word, targets, ifPresent);
}

/// Before: `sum` holds the biased carry, and the digits of all terms but the one in place.
/// After: the target has its digit, and the origin is one plane up, with the biased carry in `sum`.
void Words::writeDigit(const Addition& addition) {
  if (addition.inPlace)
    loadTerm(*addition.inPlace, /*marksCarry=*/false, {});
  // With the one that it has, `sum` gets `radix` biases, of which the division leaves one.
  addLarge(at(sum), (radix - 1) * addition.bias, at(spare));
  Cell digit = at(addition.target.lane);
  add(digit, digitBias);
  divideSum(addition.bound, radix, {at(sum, 1), {at(go, 1), addition.marksCarry()}}, Share(digit));
  up();
}

// The two passes.
// Before: the origin is in plane 1, with the biased constant in `sum`.
// After: it is in the first plane that got no digit, with the last biased carry in `sum`.

void Words::addSingleTerm(const Addition& addition) {
  for (const Term& term : addition.total.terms)
    loop(at(term.word.lane), [&] { // While the term lasts.
      loadTerm(term, /*marksCarry=*/false, {});
      writeDigit(addition);
    });
  loop(at(sum), [&] { writeDigit(addition); }); // While the carry lasts.
}

void Words::addSeveralTerms(const Addition& addition) {
  bool marksCarry = addition.marksCarry();
  // `go` is 1 in a plane that is to be looked at, and more if a carry has marked it.
  Cell needsDigit = at(flag);
  add(at(go), 1 + (marksCarry && addition.total.constant));
  loop(at(go), [&] {
    if (marksCarry) {
      add(at(go), -1);
      drain(at(go), needsDigit);
    }
    for (const Term& term : addition.total.terms)
      loadTerm(term, marksCarry, [&] {
        add(needsDigit, 1);
        if (!marksCarry)
          clear(at(go));
      });
    if (!marksCarry)
      when(at(go), [&] { continueIfCarrying(addition); });
    whenAny(needsDigit, [&] {
      writeDigit(addition);
      add(at(go), 1);
    });
  });
}

/// Before: no term has a digit in this plane, but for the one in place. `sum` holds the biased carry.
/// After: `flag` is set unless the carry is 0, or is the -1 that ends a negative number. The origin and `sum` stay.
void Words::continueIfCarrying(const Addition& addition) {
  int noCarry = addition.bias, borrow = addition.bias - 1;
  bool mayEndNegative = addition.target.isSigned && addition.bias;
  // By biased carry. The last entry stands for all that are above 0.
  std::vector<int> goesOn(noCarry + 2, 1);
  goesOn[noCarry] = 0;
  if (mayEndNegative)
    goesOn[borrow] = 0;
  if (!mayEndNegative || !addition.inPlace)
    return lookUp(at(sum), goesOn, at(flag));
  // While the target has digits, -1 is a borrow like any other.
  constexpr int ifTargetLasts = 1, always = 2;
  for (int& entry : goesOn)
    entry *= always;
  goesOn[borrow] = ifTargetLasts;
  lookUp(at(sum), goesOn, at(go));
  when(at(go), [&] {
    drain(at(go), at(flag));
    ifNonZero(at(addition.target.lane), [&] { add(at(flag), 1); });
  });
}

/// Before: as past the digits, except that the target's old cells may go on from this plane.
/// After: at rest, or stranded.
void Words::finishInPlace(const Addition& addition, Safety safety) {
  Word target = addition.target;
  Cell cell = at(target.lane), isAtEnd = at(go);
  bool meetsSign = addition.inPlace->word.isSigned && target.isSigned;
  add(isAtEnd, 1);
  when(cell, [&] {
    // If that emptied the cell, it was the sign digit, which moves to `sum`.
    add(at(sum), -meetsSign);
    once(cell, [&] {
      // It was a digit, so the top of the word is as it was, and needs no finishing.
      add(at(sum), meetsSign - target.isSigned);
      add(isAtEnd, -1);
      add(at(spare), 1);
      drain(cell, at(spare));
    });
  });
  drain(at(spare), cell);
  when(isAtEnd, [&] { finishDigits(target, safety); });
  returnChecking(target, safety);
}

void Words::addUp(Word target, Sum total, Safety safety) {
  const Addition addition = planAddition(target, std::move(total), safety);
  if (addition.total.resultBound)
    drain(result(), {at(sum, 1), {at(go, 1), addition.marksCarry()}});
  up();
  add(at(sum), addition.total.constant + addition.bias);
  addition.isSingle() ? addSingleTerm(addition) : addSeveralTerms(addition);
  // The last carry is 0, or -1 for a negative word. That makes `sum` what finishing.cpp expects.
  add(at(sum), addition.target.isSigned - addition.bias);
  if (addition.total.isCheckedLoosely)
    returnOrOverflow();
  else if (addition.inPlace && addition.needsTrim)
    finishInPlace(addition, safety);
  else
    finishWord(addition.target, addition.needsTrim, safety);
}

void Words::complement(Lane lane, bool isNegative) {
  Word word{.lane = lane, .isSigned = isNegative, .isOwned = true};
  addUp({.lane = lane, .isSigned = !isNegative}, {.terms = {{word, -1}}, .constant = -1}, Safety::Proven);
}

void Words::negate(Word word, bool resultIsSigned) {
  word.isOwned = true;
  addUp({word.lane, resultIsSigned}, {.terms = {{word, -1}}}, Safety::Proven);
}

} // namespace nzc::bf::bits
