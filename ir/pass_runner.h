#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Runs passes on a module. If the module asks for it, verifies it after each, and stops the compiler at the pass that
/// broke it.
class PassRunner {
public:
  explicit PassRunner(Module& module) : module(module) {}

  /// Calls `pass(module, arguments...)`.
  template <class Pass, class... Arguments> void run(llvm::StringRef name, Pass&& pass, Arguments&&... arguments) {
    pass(module, std::forward<Arguments>(arguments)...);
    verifyAfter(name);
  }

  void runOnEach(llvm::StringRef name, llvm::function_ref<void(Function&)> pass) {
    llvm::for_each(module.functions, pass);
    verifyAfter(name);
  }

protected:
  Module& module;

private:
  void verifyAfter(llvm::StringRef name) const;
};

/// The first two arguments of `run` and `runOnEach`.
#define NZC_PASS(pass) #pass, pass

} // namespace nzc::ir
