// What a name in a file is sure to mean, going by the file's text alone.
#pragma once

#include "frontend/scope.h"

namespace nzc::frontend {

class StandardNames {
public:
  /// `isPythons` tells whether a module is the standard one, and must outlive this.
  StandardNames(const Node& file, llvm::function_ref<bool(llvm::StringRef)> isPythons);

  /// Whether the expression is that member of that module, by an import and nothing else.
  bool means(const Node& expression, llvm::StringRef module, llvm::StringRef member) const;
  bool isBuiltin(const Node& expression) const;
  /// In all the scopes of the file together.
  bool isBoundOnce(llvm::StringRef name) const { return meanings.lookup(name).size() == 1; }

private:
  void visit(const Node& node);

  llvm::function_ref<bool(llvm::StringRef)> isPythons;
  /// For each time that a name is bound: the dotted name that it imports, or nothing.
  llvm::StringMap<std::vector<std::string>> meanings;
  std::vector<std::string> starImports;
};

} // namespace nzc::frontend
