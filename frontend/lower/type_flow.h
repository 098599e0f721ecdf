// Branches and loops in one IR function, and what they do to the types of its variables.
//
// A variable may have another type on each path. Where paths meet it becomes a `Conflict`, which costs nothing; only
// once something reads it there does it get a type that holds them all, and code to convert it on each path.
#pragma once

#include "frontend/lower/facts.h"
#include "frontend/lower/value.h"

namespace nzc::frontend {

class TypeFlow {
  /// What is known at one point of the code.
  struct State {
    std::vector<Binding> bindings;
    bool isReachable = true;
  };

public:
  /// A point where paths meet.
  class Join {
    friend TypeFlow;
    Join(std::map<unsigned, Binding>& changes, size_t variables) : changes(changes), variables(variables) {}

    std::map<unsigned, Binding>& changes; ///< The variables that change type here, from the last pass.
    size_t variables;
    ir::Label label = 0;
    State state = {{}, false};
  };

  /// Gives the value as one of a type that holds it.
  using Converter = std::function<Value(const Value&, TypeRef)>;
  using Body = llvm::function_ref<void(Join&)>;

  /// `spot` is where the walk is at each moment. The facts of a join are kept there.
  TypeFlow(Types& types, ir::Builder& code, Spot& spot, Converter convert)
      : types(types), code(code), spot(spot), convert(std::move(convert)) {}

  // Variables are numbered in the order that they are declared, and go out of scope in the reverse.
  /// Gives the number of the first.
  size_t declare(llvm::MutableArrayRef<VariableFacts> facts);
  void forgetFrom(size_t first);
  Binding bindingOf(size_t variable) const { return state.bindings[variable]; }
  /// Unknown while its type is a conflict, which this read makes a union in the next pass.
  Value read(size_t variable);
  /// Whether it is assigned, in a run. That takes a flag from the next pass on.
  ir::Expr isBound(size_t variable);
  void write(size_t variable, const Value& value);
  void unbind(size_t variable);

  bool isReachable() const { return state.isReachable; }
  bool isInLoop() const { return loopDepth; }
  /// Says that control does not go on from here.
  void stop() { state.isReachable = false; }
  void trap(llvm::StringRef message);

  /// Runs `body`, which may jump to its end. `variant` tells the joins of one node apart.
  void withJoin(const void* variant, Body body);
  /// Repeats `body` until it jumps to the join after the loop.
  void loopForever(Body body);
  void jump(Join& target);
  void jumpIf(ir::Expr condition, Join& target);
  /// Lowers the arm of the first condition that holds, or the arm after the last, and joins their values.
  Value select(llvm::ArrayRef<ir::Expr> conditions, llvm::function_ref<Value(size_t)> arm);

private:
  struct Storage {
    VariableFacts* facts;
    Row row;
    ir::Variable boundFlag;
  };

  Join newJoin(const void* variant);
  TypeRef meetTypes(size_t variable, TypeRef a, TypeRef b);
  void convertVariable(size_t variable, TypeRef type);
  void arrive(Join& join);
  void continueFrom(Join& join);

  Types& types;
  ir::Builder& code;
  Spot& spot;
  Converter convert;
  State state;
  std::vector<Storage> storage;
  unsigned loopDepth = 0;
};

} // namespace nzc::frontend
