// What every part of the lowering starts from: the means to make values, take unions apart and report errors.
#pragma once

#include "frontend/lower/position.h"
#include "frontend/lower/problems.h"
#include "frontend/python_names.h"

namespace nzc::frontend {

/// All that the parts share. Anything else belongs to one of them.
struct Shared {
  Program& program;
  Types types = {};
  ir::Module module = {}; ///< Made anew in every pass.
  Position at = {};
  Problems problems = {};
};

class Part {
protected:
  using Action = llvm::function_ref<Value(const Value&)>;

  explicit Part(Shared& shared)
      : program(shared.program), types(shared.types), module(shared.module), at(shared.at), problems(shared.problems) {}

  ir::Builder& code() const { return at.active->code; }
  TypeFlow& flow() const { return at.active->flow; }
  Frame& frame() const { return *at.active->frame; }
  bool inLibrary() const { return at.isInLibrary(); }
  /// The library relies on its shortcuts, so only the user's can be turned off.
  bool takesShortcuts() const { return program.options.takesShortcuts || inLibrary(); }

  Value unknown() const { return {types.unknown}; }
  Value none() const { return {types.none}; }
  Value integer(ir::Expr word) const { return {types.integer, {code().share(std::move(word))}}; }
  Value boolean(ir::Expr word) const { return {types.boolean, {code().share(std::move(word))}}; }
  Value classValue(const Class& named) const { return {types.make(TypeKind::Class, &named)}; }
  Value compound(TypeKind kind, Type::Identity identity, llvm::ArrayRef<Value> parts);
  Value tuple(llvm::ArrayRef<Value> elements) { return compound(TypeKind::Tuple, {}, elements); }
  Value record(const Class& made, llvm::ArrayRef<Value> fields) { return compound(TypeKind::Record, &made, fields); }
  /// One operation on words, folded if they are constants.
  ir::Expr compute(ir::Op op, ir::Expr left, ir::Expr right, ir::Safety safety = ir::Safety::Proven) const;

  Value choose(const ir::Expr& condition, Producer then, Producer otherwise) const;
  /// Runs `action` on whichever alternative the value holds. An alternative that it cannot take is an error at run
  /// time, as in Python, unless it can take none.
  Value dispatch(const Value& value, Action action);
  Value dispatchBoth(const Value& left, const Value& right,
                     llvm::function_ref<Value(const Value&, const Value&)> action);
  std::optional<ir::Expr> asInteger(const Value& value);

  // Each reports at the user's code that led here, and gives an unknown value.
  Value error(const llvm::Twine& message, const llvm::Twine& advice = "");
  /// One that CPython would raise too, and that may wait for the run.
  Value typeError(const llvm::Twine& message, const llvm::Twine& advice = "");
  Value refuse(llvm::StringRef name) { return error("nz cannot compile `" + name + "`", adviceFor(name)); }
  void warn(const llvm::Twine& message);

  Program& program;
  Types& types;
  ir::Module& module;
  Position& at;
  Problems& problems;
};

} // namespace nzc::frontend
