// What the other parts of the lowering may ask of the walk over the tree. Each writes code where the walk is.
#pragma once

#include "frontend/lower/facts.h"
#include "frontend/lower/value.h"

namespace nzc::frontend {

class Walk {
public:
  virtual Value evaluate(const Node& expression) = 0;
  /// Evaluates an expression at the top level of a library module.
  virtual Value evaluateIn(SourceModule& module, const Node& expression) = 0;
  /// Evaluates it only for whether it is true.
  virtual ir::Expr condition(const Node& expression) = 0;
  /// Evaluates the elements of a display. If one is starred and only the run knows its length, all are in `spread`.
  virtual Arguments lowerElements(ast::Nodes elements) = 0;
  /// Tells the debugger that the expression has code of its own here, between two of its parts.
  virtual void reachWhole() = 0;
  /// The type of a name or dotted name, found without running anything. Unknown for any other expression.
  virtual TypeRef peekType(const Node& expression) = 0;
  virtual Value readCell(Cell& cell) = 0;
  /// Reads it without asking whether it is assigned.
  virtual Value loadCell(Cell& cell) = 0;
  virtual void writeCell(Cell& cell, const Value& value) = 0;
  /// For where the current frame is left.
  virtual void noteCellsLeftUnbound() = 0;

  virtual Value call(const Value& callee, Arguments arguments) = 0;
  virtual Value callMethod(const Value& receiver, llvm::StringRef name, std::vector<Value> arguments) = 0;
  virtual bool hasMember(const Value& receiver, llvm::StringRef name) = 0;
  /// Whether CPython is sure to find no such method on the value.
  virtual bool surelyLacks(const Value& value, llvm::StringRef name) = 0;
  virtual Value binary(llvm::StringRef symbol, const Value& left, const Value& right) = 0;
  /// `container[start:stop:step]`
  virtual Value slice(const Value& container, llvm::ArrayRef<Value> bounds) = 0;
  virtual Value length(const Value& value) = 0;
  virtual Value isInstance(const Value& value, const Value& classes) = 0;
  virtual Value isSubclass(const Value& derived, const Value& classes) = 0;
  virtual Value typeOf(const Value& value) = 0;
  /// What `str` gives for a class, and `None` for any other value.
  virtual Value textOfClass(const Value& value) = 0;
  /// Whether a container takes the two for equal.
  virtual Value sameItem(const Value& stored, const Value& wanted) = 0;

  virtual void iterate(const Value& iterable, Consumer body) = 0;
  /// Does now what CPython's `iter` does at once, for a loop that may start later.
  virtual Value beginIteration(const Value& iterable) = 0;
  /// Gives whether the stored generator had another item, and the item.
  virtual Value resume(const Value& iterator) = 0;
  /// The same after a message for `_receive`, unless that is `None`. Also gives what the generator returned, and
  /// whether it had ended without reading the message.
  virtual Value resumeWith(const Value& iterator, const Value& message) = 0;
  virtual std::vector<Value> unpack(const Value& iterable, size_t count) = 0;

  /// Makes a value fit to keep: generators get a frame, so that they run once, and closures see later assignments.
  virtual Value settle(const Value& value) = 0;
  /// The value as one of a type that holds it.
  virtual Value coerce(const Value& value, TypeRef type) = 0;

protected:
  ~Walk() = default;
};

} // namespace nzc::frontend
