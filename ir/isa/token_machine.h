// Trades speed for size on a target that runs only native code: cold functions become tokens in the data, and a new
// entry function interprets them.
#pragma once

#include "ir/isa/tokens.h"

namespace nzc::ir {

struct Interpreted {
  std::string listing;
  /// The nibbles that each function has become.
  std::map<std::string, size_t> nibbles;
};

Interpreted describeTokens(const Module& module, const TokenProgram& program);

/// Keeps the hottest loops and functions native, up to about `nativeInstructions` in all.
std::optional<Interpreted> interpretColdCode(Module& module, size_t nativeInstructions);

} // namespace nzc::ir
