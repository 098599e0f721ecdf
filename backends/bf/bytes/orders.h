// Code that seldom runs, in a quarter of the bytes.
//
// An operation written in place has loops across the planes, and takes hundreds of bytes. So a statement that seldom
// runs only leaves an *order* in the header and ends its piece, and one routine obeys that. It takes about four times
// as long. An order fetches one or two operands, acts on them, and may store the *value* that comes out.
#pragma once

#include "ir/lowering/slots.h"

#include <variant>

namespace nzc::bf::bytes {

/// Those from `Add` to `TestDiffers` take two operands. A test gives no value but the *verdict*, which the next piece
/// branches on.
enum class Action : uint8_t {
  None,
  Increment,
  Decrement,
  ShiftLeft,
  ShiftRight,
  Add,
  Subtract,
  AddChecked,
  SubtractChecked,
  And,
  Or,
  Xor,
  TestLess,
  TestDiffers,
  TestShort,
};

/// What the last order gave.
struct LastValue {};
/// A lane that holds a value while so many others are held.
struct Held {
  unsigned depth;
};
/// An expression is a variable that has a lane, or a natural constant of up to `numberBytes`.
using Operand = std::variant<LastValue, Held, ir::Expr>;
inline constexpr int numberBytes = 4;

struct Order {
  Operand first;
  std::optional<Operand> second = {};
  Action action = Action::None;
  unsigned shift = 0;
  std::optional<Operand> target = {};
};

/// In the module, an order is a `Device` of this name, whose operand is its index.
inline constexpr llvm::StringLiteral orderDevice = "order";

struct Orders {
  std::vector<Order> all;
  double runs = 0; ///< A guess at how many are obeyed.
};

/// Turns the statements that are likely to run at most so often into orders. The module must have its slots, and
/// `verdict` is the flag that stands for that.
Orders giveOrders(ir::Module& module, const ir::Expr& verdict, double mostRuns);

} // namespace nzc::bf::bytes
