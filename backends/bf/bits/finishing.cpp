// How an operation that has written its digits makes them a normal word, and returns to the base.
//
// It arrives *past the digits*: the origin is in the plane after the last one, and there is no sign digit yet. For a
// signed word, `sum` there is 1 unless the word is negative. The other scratch cells are 0.
#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

/// Removes the top cells that hold `filler`.
/// Before and after: the origin is in the plane after the last digit, and the scratch cells are 0.
void Words::trim(Lane lane, int filler) {
  Cell digit = at(lane), again = at(go), kept = at(spare), difference = at(flag);
  // Both empty the digit's cell. Unless it held the filler, they clear `again` and leave the digit in `kept`.
  auto keepUnlessZero = [&] {
    add(digit, -digitBias);
    once(digit, [&] {
      add(again, -1);
      add(kept, digitBias);
      drain(digit, kept);
    });
  };
  auto keepUnlessFiller = [&] {
    add(difference, filler);
    drain(digit, Share(difference, -1));
    once(difference, [&] {
      add(again, -1);
      add(kept, filler);
      drain(difference, Share(kept, -1));
    });
  };
  doWhile(again, [&] {
    down();
    once(digit, [&] {
      add(again, 1);
      filler == digitBias ? keepUnlessZero() : keepUnlessFiller();
    });
    drain(kept, digit);
  });
  up();
}

/// Drops the digits beyond a word's width, and takes the sign from the top bit if the word is full.
/// Before and after: past the digits of a signed word.
void Words::wrapAround(Lane lane) {
  // Sets `go` if there are at least `extra` digits more than a word has, which shows in where the rail ends.
  auto testLength = [&](int extra) {
    add(at(go), 1);
    copyCell(at(rail, 1 - extra), Share(at(go), -1));
  };
  testLength(0);
  when(at(go), [&] {
    clear(at(sum));
    testLength(1);
    repeat(at(go), [&] {
      down();
      clear(at(lane));
      testLength(1);
    });
    // sum = 1 - the top bit
    add(at(sum), 1 + digitBias);
    copyCell(at(lane, -1), Share(at(sum), -1));
  });
}

/// Before: past the digits.
/// After: the word is normal and `sum` is 0. The origin is in the plane after the last digit, with the sign digit if
/// any.
void Words::finishDigits(Word word, Safety safety) {
  assert((word.isSigned || safety != Safety::Wrapping) && "a word that wraps may turn negative");
  if (safety == Safety::Wrapping)
    wrapAround(word.lane);
  if (!word.isSigned)
    return trim(word.lane, digitBias);
  when(
      at(sum), at(flag), [&] { trim(word.lane, digitBias); },
      [&] {
        trim(word.lane, radix - 1 + digitBias);
        add(at(word.lane), signDigit);
      });
}

/// Before: as `finishDigits` leaves it, or lower in a word whose top is known to be good.
/// After: at rest, or stranded if the word is checked and too long.
void Words::returnChecking(Word word, Safety safety) {
  if (safety != Safety::Checked) {
    down();
    return returnAlong(word.lane);
  }
  // This is on the rail unless the word has all its digits, or more, which leaves no room for the sign.
  up();
  returnOrOverflow();
}

/// Before: past the digits. Without `needsTrim`, they must be a normal natural word already.
/// After: at rest, or stranded.
void Words::finishWord(Word word, bool needsTrim, Safety safety) {
  assert((needsTrim || !word.isSigned) && "a signed word has yet to get its sign digit");
  if (needsTrim)
    finishDigits(word, safety);
  returnChecking(word, safety);
}

void Words::checkLength(Lane lane) {
  goPastEnd(lane);
  returnChecking({lane}, Safety::Checked);
}

void Words::normalise(Word word, Safety safety) {
  goPastEnd(word.lane);
  if (word.isSigned) {
    // To be past the digits, step back on to a sign digit and move it to `sum`.
    lookUp(at(word.lane, -1), isSignDigit, at(go, -1), -1);
    when(at(go, -1), [&] {
      add(at(word.lane, -1), -signDigit);
      down();
      add(at(sum), -1);
    });
  }
  word.isSigned |= safety == Safety::Wrapping;
  add(at(sum), word.isSigned);
  finishWord(word, /*needsTrim=*/true, safety);
}

} // namespace nzc::bf::bits
