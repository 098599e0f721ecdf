#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace nzc::runtime::click4 {

/// These keys are held for so many updates.
struct KeyStep {
  uint8_t keys;
  uint64_t updates;
};

/// Reads `right:30 none:5 up+left`: keys, and the updates (thirtieths of a second) to hold them, 1 if not given.
llvm::Expected<std::vector<KeyStep>> parseKeyScript(llvm::StringRef script);

} // namespace nzc::runtime::click4
