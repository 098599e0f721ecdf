#pragma once

#include "backends/backend.h"

namespace nzc::driver {

struct Cost {
  uint64_t steps = 0, size = 0;
};

struct Profile {
  std::map<unsigned, Cost> lines;     ///< Of the main file.
  std::map<std::string, Cost> others; ///< Shared routines, the library's functions and the machine itself.
  Cost total;
};

/// `steps` has an entry for each address, or none.
Profile attribute(const backends::Artifact& artifact, llvm::ArrayRef<uint64_t> steps);
std::string formatProfile(const Profile& profile, llvm::StringRef source);

} // namespace nzc::driver
