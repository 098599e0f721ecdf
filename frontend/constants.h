#pragma once

#include "frontend/syntax/tree.h"

#include <llvm/ADT/APInt.h>

#include <map>
#include <optional>

namespace nzc::frontend {

/// Constant expressions are exact up to this many bits.
inline constexpr unsigned constantBits = 4096;

struct Constant {
  llvm::APInt value;
  bool isTooLarge = false;
};

/// The exact value of integer literals joined by operators, if Python would give an integer for it.
std::optional<Constant> foldInteger(const Node& node);
std::optional<double> floatLiteral(const Node& node);

/// The number before the `j`.
std::optional<double> imaginaryLiteral(const Node& node);
/// Whether CPython works out its value while it compiles: a literal, or arithmetic on or a tuple of such.
bool isLiteral(const Node& node);
/// For each set of three literals or more, the first in the file with the same items. CPython makes one constant of
/// them all, and the order in which that one is written decides theirs.
std::map<const Node*, const Node*> findConstantSets(const Node& file);

} // namespace nzc::frontend
