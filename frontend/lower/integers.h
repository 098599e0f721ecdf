// Arithmetic on `int`, `bool` and the sized types: which type a result has, and whether it wraps or is checked.
#pragma once

#include "frontend/lower/long_integers.h"

namespace nzc::frontend {

class Integers : Part {
public:
  Integers(Shared& shared, Library& library, unsigned& globals)
      : Part(shared), library(library), longIntegers(shared, library, globals) {}

  /// `inPlace` is for `x += y` and its kind.
  Value operate(ir::Op op, const Value& left, const Value& right, bool inPlace = false);
  Value invert(const Value& operand);
  /// `op` is `Eq` or `Lt`.
  Value compare(ir::Op op, const Value& left, const Value& right);

  /// Floats and `u32` need words of 64 bits. This keeps the user's integers to their own limits inside those.
  Value fitInt(const Value& value);
  /// `u8(value)`
  Value narrow(const Value& value, IntFormat format);
  Value bounded(ir::Expr word, ir::Range range) { return {types.make(TypeKind::Int, range), {std::move(word)}}; }
  /// Gives the value the annotation's type, if that is a sized one. Others mean nothing.
  Value conform(const Value& value, const Node* annotation);
  /// Whether the arithmetic where the walk is, is the user's or stands for it.
  bool isUsersArithmetic() { return !inLibrary() || isMarked(Mark::FollowsIntOptions); }

private:
  ir::Expr fitWord(ir::Expr word);
  ir::Expr wrap(ir::Expr word, IntFormat format);
  Value sized(ir::Expr word, IntFormat format);
  TypeRef typeOfResult(ir::Op op, const Value& left, const Value& right, bool inPlace);
  bool isMarked(Mark mark);

  Library& library;

public:
  LongIntegers longIntegers;
};

} // namespace nzc::frontend
