// Which integers may be long, and the calls that work on those; see ir/long_integers.h.
//
// Where `int` is unbounded, a value of the *plain* type is still a short word. Those of the user's start within 2^60 of
// 0: a literal, a length, a remainder. They stay plain through steps of up to 2^12, of which it would take 2^48 to get
// as far again. Any other arithmetic gives the *unbounded* type. The library's plain words may be anything, until
// `_fit`.
#pragma once

#include "frontend/constants.h"
#include "frontend/lower/library.h"

namespace nzc::frontend {

class LongIntegers : Part {
public:
  LongIntegers(Shared& shared, Library& library, unsigned& globals)
      : Part(shared), library(library), globals(globals) {}

  /// Whether an operand or the result may be long. `areUsers` says that plain operands are the user's, or as good.
  bool mayBeLong(ir::Op op, const Value& left, const Value& right, bool areUsers) const;
  Value operate(ir::Op op, const Value& left, const Value& right, bool areUsers);
  /// The integer that a plain word is.
  Value fromWord(const Value& value);
  Value isHandle(const ir::Expr& word) const;
  /// Gives a short word the unbounded type.
  Value asUnbounded(const Value& value) const;

  Value constant(const llvm::APInt& value);
  /// Whether the constant expression takes less code than its value would.
  bool isBetterComputed(const Constant& constant, const Node& node) const;

private:
  Value build(const llvm::APInt& value);

  Library& library;
  unsigned& globals;
  /// The global that keeps each long constant once it is made, by its digits.
  llvm::StringMap<unsigned> constants;
};

} // namespace nzc::frontend
