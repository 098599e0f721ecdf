#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>

namespace nzc::ir {

enum class Op : uint8_t {
#define OPERATION(name, ...) name,
#include "ir/opcodes.def"
};

enum class Immediate : uint8_t { None, Number, Text, Function };

enum class OpKind : uint8_t {
  Leaf,       ///< A value that needs no operand.
  Reader,     ///< A value that depends on memory.
  Fallible,   ///< Arithmetic that has a `Safety`.
  Total,      ///< Arithmetic that cannot fail.
  Statement,  ///< Runs on an empty stack and leaves it empty once its results are stored.
  Structure,  ///< Holds other statements.
  Terminator, ///< Control does not go on to the next statement.
  Linear,     ///< What structures become in stack code.
};

/// What a fallible operation does about a result that does not fit or an index out of range.
/// A zero divisor and a negative shift count trap unless the operation is proven.
enum class Safety : uint8_t { Proven, Checked, Wrapping };

struct OpInfo {
  llvm::StringLiteral mnemonic;
  int pops, pushes;
  Immediate immediate;
  OpKind kind;
};

inline constexpr std::array operations{
#define OPERATION(name, mnemonic, pops, pushes, immediate, kind)                                                       \
  OpInfo{mnemonic, pops, pushes, Immediate::immediate, OpKind::kind},
#include "ir/opcodes.def"
};

constexpr const OpInfo& info(Op op) { return operations[size_t(op)]; }
constexpr bool isValue(Op op) { return info(op).kind < OpKind::Statement; }
constexpr bool isFallible(Op op) { return info(op).kind == OpKind::Fallible; }
constexpr bool isArithmetic(Op op) { return isFallible(op) || info(op).kind == OpKind::Total; }
/// Whether that result of the statement is always 0 or 1.
constexpr bool givesFlag(Op op, size_t result) {
  return (op == Op::ReadInt || op == Op::ReadHead) && result >= 1 && result <= 3;
}

/// The errors that operations raise by themselves, as Python names them.
namespace error {
inline constexpr llvm::StringLiteral overflow = "OverflowError", zeroDivision = "ZeroDivisionError",
                                     index = "IndexError", value = "ValueError", recursion = "RecursionError";
} // namespace error

} // namespace nzc::ir
