// Code that seldom runs, in a quarter of the bytes.
//
// An operation written in place has loops across the planes, and takes hundreds of bytes. So a statement that seldom
// runs only leaves *orders* in a queue, a few cells each, and one piece of code obeys them when the piece has ended.
// That takes several times as long. Orders work on two words, the *value* and the *saved* one.
#pragma once

#include "ir/lowering/slots.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace nzc::bf::bytes {

/// What an order does first, with its argument.
enum class Verb : uint8_t {
  Fetch,     ///< value = a lane
  Store,     ///< a lane = value
  Number,    ///< value = the argument
  Append,    ///< The argument becomes the value's lowest `argumentBits`.
  FetchFlag, ///< value = a flag
  StoreFlag, ///< a flag = value, which is 0 or 1
  ShiftLeft, ///< By the argument.
  ShiftRight,
};

/// What it does next. Most are value = saved `op` value.
enum class Action : uint8_t { None, Save, Add, Less, Equal, Not, Subtract, AddChecked, SubtractChecked, And, Or, Xor };

inline constexpr unsigned argumentBits = 6;
inline constexpr size_t queueLength = 24;

struct Command {
  Verb verb;
  unsigned argument;
  Action action = Action::None;
};

/// How the machine numbers what an order names.
struct Numbering {
  /// Of the lane or the flag that a `Local` or a `Global` reads.
  llvm::function_ref<unsigned(const ir::Expr& variable)> variable;
  /// Of a lane that holds a value while so many others are held.
  llvm::function_ref<unsigned(unsigned depth)> temporary;
  llvm::function_ref<std::optional<int64_t>(const ir::Expr&)> constant;
};

/// A statement that became orders is a `Device` of this name. Its operands are a value, and the variable that it is
/// for. A condition goes to a flag that is kept for that.
inline constexpr llvm::StringLiteral orderDevice = "order";

std::vector<Command> commandsFor(llvm::ArrayRef<ir::Expr> operands, const Numbering& numbering);

/// Turns the statements that are likely to run least often into orders, until those are `share` of all that can be.
/// The module must have its slots.
void giveOrders(ir::Module& module, ir::Slots& slots, double share);

} // namespace nzc::bf::bytes
