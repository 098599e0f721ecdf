// The grammar of an integer in the input: its sign, its underscores and what ends it. A machine adds up the digits.
//
// The end of the input may read as 0, as 255, or leave the cell alone, so a byte is read into a zero cell and both
// values mean the end. The origin is at the base between the steps, and the notes hold the state.
#pragma once

#include "backends/bf/tape/planes.h"

namespace nzc::bf {

/// Header cells that are 0 before, and that reading may set to 1.
struct ReadFlags {
  Cell found, lineEnded, inputEnded;
};

class IntegerReader {
public:
  IntegerReader(Planes& bf, ReadFlags flags)
      : bf(bf), flags(flags), sign(bf.note(0)), wrong(bf.note(1)), goesOn(bf.note(2)) {}

  Cell byte() const { return bf.at(bf.spare); }

  /// `readByte` puts the next byte in `byte()`, and `takeDigit` uses up the value of a digit that is there. Without
  /// `takeDigit`, `readByte` must itself take any digits that come first, and set `found` if one does.
  /// Before: at rest.
  void readWith(Code readByte, Code takeDigit = {});
  /// `reject` runs if the text is no number, and must stop the program.
  /// After: at rest but for `result()`, which says whether the number is negative.
  void finish(Code reject);

private:
  enum Sort : uint8_t { Digit, Blank, LineEnd, InputEnd, Plus, Minus, Underscore, Other };
  /// What `sign` holds once it is not 0. A digit then has to come.
  static constexpr int positive = 1, negative = 2;

  void sortByte(bool mayBeDigit);
  void take(Sort sort, Code takeDigit);
  void goOnUnless(Cell cell);
  void takeUnderscore();
  void takeSign(int which);

  Planes& bf;
  ReadFlags flags;
  Cell sign, wrong, goesOn;
};

} // namespace nzc::bf
