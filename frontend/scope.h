// Which names a module, class or function binds, and which it takes from outside.
#pragma once

#include "frontend/syntax/views.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <map>

namespace nzc::frontend {

using Names = llvm::SetVector<llvm::StringRef>;

struct Scope {
  enum class Sort : uint8_t { Module, Class, Function };

  Sort sort = Sort::Module;
  Scope* parent = nullptr;
  std::vector<llvm::StringRef> locals;
  llvm::StringMap<unsigned> localIndex;
  llvm::StringSet<> globals, nonlocals;
  /// Names that this scope, or one inside it, reads or writes without binding them.
  Names freeNames;
  /// Locals that inner functions share by reference. Lambdas and comprehensions take a copy instead, until lowering
  /// finds that one outlives its statement.
  llvm::StringSet<> cells;
  llvm::StringSet<> cellsWrittenInside;
  llvm::StringMap<const Node*> annotations;
  bool isGenerator = false;
  /// Found by lowering: it may run more than once, so each run needs cells of its own, on the heap.
  bool repeats = false;

  bool binds(llvm::StringRef name) const { return localIndex.count(name); }
  /// Whether the variable is a cell that each run has its own of.
  bool boxes(llvm::StringRef name) const {
    return sort == Sort::Function && (repeats || isGenerator) && cells.contains(name);
  }
  void bind(llvm::StringRef name);
  /// The scope whose variable `name` means here, or null for a built-in.
  Scope* ownerOf(llvm::StringRef name);
  /// The same for a function within this scope, which does not see the variables of a class.
  Scope* ownerFromWithin(llvm::StringRef name);
};

/// The scopes of one file, by the `Suite`, `Def`, `Lambda` or `Class` that opens each.
using Scopes = std::map<const Node*, Scope>;
Scopes findScopes(const Node& file);

/// The names that running `node` may assign in its own scope.
Names namesAssignedIn(const Node& node);
/// The same without those that its children assign.
Names namesAssignedBy(const Node& node);

} // namespace nzc::frontend
