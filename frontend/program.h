// The parsed files of a program: the user's, and those of the library that it has needed so far.
#pragma once

#include "frontend/frontend.h"
#include "frontend/scope.h"

#include <memory>
#include <set>

namespace nzc::frontend {

struct SourceModule {
  std::string name, fileName;
  bool isLibrary = false;
  unsigned fileIndex = 0; ///< Among the user's files.
  Node tree;
  Scopes scopes;
  /// The library modules of its `import *` statements, by each name that is looked up there only when it is read.
  llvm::StringMap<SourceModule*> starImports = {};
  std::map<const Node*, const Node*> constantSets = {}; ///< From `findConstantSets`.
  std::set<const Node*> lastingStatements = {};         ///< From `findLastingStatements`.
  std::set<const Node*> lastUsesOfLists = {};           ///< From `findLastUsesOfLists`.
  bool evaluatesAnnotations = true;
  bool isPackage = false;
  SourceModule* package = nullptr; ///< That it is in.

  Scope& scope() { return scopes.at(&tree); }
};

class Program {
public:
  Program(const Source& main, const Options& options, Diagnostics& diagnostics);

  /// What `import name` means in the user's code, or null.
  SourceModule* findModule(llvm::StringRef name);
  /// Null unless the first is a package with such a module.
  SourceModule* findModuleIn(const SourceModule& package, llvm::StringRef name);
  SourceModule* findLibrary(llvm::StringRef name);
  bool mayDefineClasses() const;

  Options options;
  Diagnostics& diagnostics;
  SourceModule* main = nullptr;
  /// The library modules whose names the program sees without an import, the nearest first.
  std::vector<SourceModule*> preludes;
  std::vector<std::string> userFiles;
  size_t userBytes = 0;
  bool isNazukiScript;
  /// Found by lowering: the target's device, if the program imports its module.
  const ir::Device* device = nullptr;

  /// Found by lowering: a word of the input is used for more than `int` of it, so the words cannot be numerals.
  bool needsWordsAsText = false;

  /// Found by lowering: the fields that the program deletes, which no object is then sure to have.
  llvm::StringSet<> deletedFields;

  /// A starred call, the user's code that led to it, and a number of arguments.
  using StarredCount = std::tuple<const Node*, const Node*, size_t>;
  /// Found by lowering: with so many arguments, the call's types do not work out.
  std::set<StarredCount> impossibleCounts;

  /// Written by lowering, in a build for debugging.
  ir::DebugInfo debugInfo;

private:
  void resolveStarImports(SourceModule& module);
  Names namesExportedBy(const SourceModule& module);
  SourceModule* load(llvm::StringRef name, const Source& source, bool isLibrary, bool isPackage = false);
  SourceModule* findPackageAround(llvm::StringRef name);

  llvm::StringMap<std::unique_ptr<SourceModule>> userModules, libraryModules;
};

} // namespace nzc::frontend
