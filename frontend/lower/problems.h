// The errors of one pass. Only those of the last pass are reported, since the others may come of missing facts.
#pragma once

#include "ir/source/diagnostics.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {

class Problems {
public:
  void add(Diagnostic error) { errors.push_back(std::move(error)); }
  /// False unless errors of type are being deferred.
  bool defer(const Diagnostic& error) {
    if (deferred)
      *deferred = error;
    return deferred;
  }

  /// While the result lives, an error of type goes to `destination` and is left for the run to raise, as in Python.
  /// With null, errors are errors again.
  llvm::SaveAndRestore<std::optional<Diagnostic>*> deferInto(std::optional<Diagnostic>* destination) {
    return {deferred, destination};
  }
  std::optional<Diagnostic>* destination() const { return deferred; }

  llvm::ArrayRef<Diagnostic> all() const { return errors; }
  void clear() { errors.clear(); }

private:
  std::vector<Diagnostic> errors;
  std::optional<Diagnostic>* deferred = nullptr;
};

} // namespace nzc::frontend
