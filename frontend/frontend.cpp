#include "frontend/frontend.h"

#include "frontend/assembly/nazuki_assembly.h"
#include "frontend/lower/lower.h"
#include "frontend/syntax/parse.h"

namespace nzc::frontend {

llvm::Expected<ir::Module> compile(const Source& source, const Options& options) {
  Diagnostics diagnostics;
  ir::Module module;
  if (llvm::StringRef(source.name).endswith_insensitive(".nzasm"))
    module = lowerNazukiAssembly(source, diagnostics);
  else if (Program program(source, options, diagnostics); !diagnostics.hasErrors())
    module = lower(program);
  if (llvm::Error errors = diagnostics.takeErrors())
    return errors;
  return module;
}

llvm::Expected<ir::DebugBuild> compileForDebugger(const Source& source, Options options) {
  options.forDebugging = options.mayCollectGarbage = true;
  options.takesShortcuts = options.hasLoneObjects = options.spendsRoom = options.hasTracks = options.hasPools = false;
  Diagnostics diagnostics;
  Program program(source, options, diagnostics);
  ir::Module module = diagnostics.hasErrors() ? ir::Module() : lower(program);
  if (llvm::Error errors = diagnostics.takeErrors())
    return errors;
  return ir::DebugBuild{std::move(module), std::move(program.debugInfo)};
}

llvm::Expected<std::string> printSyntaxTree(const Source& source) {
  Diagnostics diagnostics;
  Node tree = parsePython(diagnostics.addSource(source.name, source.text), diagnostics);
  if (llvm::Error errors = diagnostics.takeErrors())
    return errors;
  return print(tree);
}

} // namespace nzc::frontend
