// Writes IR in C++ that reads like the code it makes. The operators build proven arithmetic: whoever uses them
// vouches that the result fits.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

Expr apply(Op op, Expr operand, int64_t immediate = 0);
Expr apply(Op op, Expr left, Expr right, Safety safety = Safety::Proven);
inline Expr load(Expr address, Region region) { return apply(Op::Load, std::move(address), region); }

inline Expr operator+(Expr a, Expr b) { return apply(Op::Add, std::move(a), std::move(b)); }
inline Expr operator-(Expr a, Expr b) { return apply(Op::Sub, std::move(a), std::move(b)); }
inline Expr operator*(Expr a, Expr b) { return apply(Op::Mul, std::move(a), std::move(b)); }
inline Expr operator/(Expr a, Expr b) { return apply(Op::Div, std::move(a), std::move(b)); }
inline Expr operator%(Expr a, Expr b) { return apply(Op::Mod, std::move(a), std::move(b)); }
inline Expr operator<<(Expr a, Expr b) { return apply(Op::Shl, std::move(a), std::move(b)); }
inline Expr operator>>(Expr a, Expr b) { return apply(Op::Shr, std::move(a), std::move(b)); }
inline Expr operator&(Expr a, Expr b) { return apply(Op::And, std::move(a), std::move(b)); }
inline Expr operator|(Expr a, Expr b) { return apply(Op::Or, std::move(a), std::move(b)); }
inline Expr operator^(Expr a, Expr b) { return apply(Op::Xor, std::move(a), std::move(b)); }
inline Expr operator~(Expr a) { return -1 - std::move(a); }
inline Expr operator!(Expr a) { return apply(Op::Not, std::move(a)); }
inline Expr equal(Expr a, Expr b) { return apply(Op::Eq, std::move(a), std::move(b)); }
inline Expr less(Expr a, Expr b) { return apply(Op::Lt, std::move(a), std::move(b)); }

/// A local that can stand in an expression.
struct Variable {
  Local id;
  operator Expr() const { return {Op::Local, id}; }
};

class Builder {
public:
  using Code = llvm::function_ref<void()>;
  using LabelledCode = llvm::function_ref<void(Label)>;

  Builder(Module& module, Function& function, Body& body, Place place = {})
      : module(module), function(function), place(place), body(&body) {}
  Builder(Module& module, Function& function) : Builder(module, function, function.body) {}

  Variable fresh() { return {function.locals++}; }
  Label freshLabel() { return function.labels++; }
  /// A new local that starts as `value`.
  Variable let(Expr value);
  /// `value` as a leaf that can be used twice.
  Expr share(Expr value);
  void set(Variable variable, Expr value);
  void setGlobal(unsigned global, Expr value) { perform(Op::SetGlobal, global, {std::move(value)}); }
  void store(Expr address, Expr value, Region region);

  /// Emits a statement and returns the new locals that hold its results.
  llvm::SmallVector<Variable, 4> perform(Op op, int64_t immediate = 0, std::vector<Expr> operands = {},
                                         unsigned results = 0);
  llvm::SmallVector<Variable, 4> call(FunctionId callee, std::vector<Expr> arguments);
  llvm::SmallVector<Variable, 4> useDevice(llvm::StringRef operation, std::vector<Expr> operands = {});
  void emit(Stmt stmt);
  void emit(Body&& statements) { append(*body, std::move(statements)); }
  /// The statements that `code` emits, kept apart.
  Body capture(Code code);

  void when(Expr condition, Code then, Code otherwise = {});
  void branch(Expr condition, Body then, Body otherwise);
  void block(LabelledCode code);
  void loop(LabelledCode code);
  void loopWhile(Expr condition, Code code);
  void leave(Label label) { perform(Op::Break, label); }
  void leaveIf(Expr condition, Label label);
  void returnValues(std::vector<Expr> values) { perform(Op::Return, 0, std::move(values)); }
  void trap(llvm::StringRef message) { perform(Op::Trap, module.internText(message)); }
  void trapIf(Expr condition, llvm::StringRef message);
  void writeText(llvm::StringRef text) { perform(Op::WriteText, module.internText(text)); }

  Module& module;
  Function& function;
  Place place;

private:
  void structure(Op op, LabelledCode code);

  Body* body;
};

/// Replaces each node that `wanted` picks by what `replace` gives; the statements that `replace` emits go before the
/// node's statement. Operands that ran earlier and can trap move too, so errors keep their order.
void hoistNodes(Module& module, Function& function, llvm::function_ref<bool(const Expr&)> wanted,
                llvm::function_ref<Expr(Builder&, Expr)> replace);

/// Puts what `write` emits at the start of the function.
void prepend(Module& module, Function& function, llvm::function_ref<void(Builder&)> write);

/// Wraps `body` in a block that each `Return` leaves, after putting its values in `results`.
Stmt returnsAsBreaks(Body body, Label label, llvm::ArrayRef<Local> results);

} // namespace nzc::ir
