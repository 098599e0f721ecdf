// Integers of any length, in words of 64 bits.
//
// A *short* integer is its own word. A *long* one is a handle that the library gives out: a word beyond all short ones,
// on the side of its sign, and the same for equal integers. So a test for equality needs nothing new, and nor does a
// comparison with an integer that is known to be short.
//
// The library has a function that `standsFor` each other operation. Range analysis replaces the calls that it proves
// short by the operation itself, and `addShortPaths` lets those that are left try it first.
#pragma once

#include "ir/range.h"

namespace nzc::ir {

/// Limits that are multiples of this need a look at the top byte only.
inline constexpr int64_t topByteUnit = int64_t(1) << 56, shortLimit = 126 * topByteUnit;
inline constexpr Range shortIntegers{-shortLimit, shortLimit - 1};

constexpr bool hasLongForm(Op op) {
  return (isFallible(op) && op != Op::Index) || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Lt;
}

/// Whether the checked operation on words gives the right word for all integers whose words are in `a` and `b`.
bool isRightOnWords(Op op, Range a, Range b);
/// The words of its results for those.
Range evaluateLong(Op op, Range a, Range b);

} // namespace nzc::ir
