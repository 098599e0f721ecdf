// What inference remembers from one pass over the program to the next. All of it only grows.
#pragma once

#include "frontend/program.h"
#include "frontend/types.h"

#include <set>

namespace nzc::frontend {

/// What a variable is at one point of the code.
struct Binding {
  TypeRef type = nullptr; ///< Null if it is certainly unbound.
  bool mayBeUnbound = false;

  bool isCertain() const { return type && !mayBeUnbound; }
};

struct VariableFacts {
  bool needsUnion = false; ///< It is read where paths with different types have met.
  bool needsFlag = false;  ///< It is read where it may be unbound.
};

/// A variable that several functions share, kept in globals.
struct Cell {
  Context* owner = nullptr;
  llvm::StringRef name;
  TypeRef type = nullptr;
  std::vector<unsigned> globals;
  std::optional<unsigned> boundFlag; ///< Present if it can be read before it is assigned.
  bool mayStayUnbound = false;       ///< Its function can return without having assigned it.
};

/// Whether a `def` or a `class` can run more than once.
struct Repetition {
  unsigned lastPass = 0; ///< That came by it.
  bool repeats = false;
};

/// A function as it was defined in one context.
struct Definition {
  ast::Function syntax;
  SourceModule* module;
  Context* owner;
  const Class* methodOf = nullptr;
  Role role = {};
  /// The variables that a closure carries: a copy of the value, or for a cell its box.
  std::vector<llvm::StringRef> captures = {};
  Repetition repetition = {};

  Scope& scope() const { return module->scopes.at(&syntax.node()); }
  /// Defaults that are literals are evaluated at each call; any other is kept in the closure.
  bool keepsDefault(ast::Parameter parameter) const;
  std::string name() const;
};

/// Of a function or a class as a value; otherwise empty.
Role roleOf(TypeRef type);

/// The facts of one copy of some code. A function has one for each set of argument types, and code that is inlined
/// or unrolled has one for each copy.
struct Context {
  using Key = std::pair<const Node*, const void*>;

  Scope* scope = nullptr;
  Context* outer = nullptr; ///< Where the function was defined.
  Repetition repetition;    ///< Of a class's body.
  std::vector<VariableFacts> variables;
  std::map<llvm::StringRef, Cell> cells;
  std::map<Key, std::map<unsigned, Binding>> joins; ///< The variables that change type where paths meet.
  std::map<Key, TypeRef> types;
  std::map<const Node*, Definition> definitions;
  std::map<const Node*, Class> classes;
  std::map<Key, std::unique_ptr<Context>> children;

  Context& child(const Node* node, const void* variant);
  Cell& cell(llvm::StringRef name);
};

/// A node in one copy of the code. Its facts are kept under a `variant`, any address that tells them from its others.
struct Spot {
  Context* context = nullptr;
  const Node* node = nullptr;

  Context& child(const void* variant) const { return context->child(node, variant); }
  TypeRef& type(const void* variant) const { return context->types[{node, variant}]; }
};

using Classes = llvm::SetVector<const Class*>;

/// A function for one set of argument types, or the code of a module.
struct Instance {
  const Definition* definition = nullptr;
  std::vector<TypeRef> parameters; ///< The closure, then the arguments.
  TypeRef result = nullptr;        ///< Of a generator, what it yields.
  unsigned frameWords = 0;         ///< Of a generator.
  unsigned hasRunFlag = 0;         ///< Of a module: the global that keeps it from running twice.
  bool repeats = false;            ///< It may run more than once.
  std::optional<Cell> returned;    ///< Of a stored generator, if a `yield from` wants what it returns.
  std::optional<Cell> inbox;  ///< Of a stored generator: what `send` or `throw` has left for it, if either is used.
  bool isDelegatedTo = false; ///< Of a stored generator: a `yield from` locks it while it waits.
  Context context;
  llvm::SetVector<Cell*> cellsRead; ///< Those of other functions, by this one or its callees.
  Classes awaited;                  ///< The exceptions that a handler around some call of it waits for.
  Classes raised;                   ///< Those that it may return with.

  // Renewed in every pass:
  unsigned pass = 0;
  ir::FunctionId function = 0;
};

} // namespace nzc::frontend
