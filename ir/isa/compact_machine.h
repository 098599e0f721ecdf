// The least code that can run a large program on a target that runs only native code. All of the program becomes
// tokens, and all its variables words of memory. It is several times slower than the machine of token_machine.h.
#pragma once

#include "ir/isa/token_machine.h"

namespace nzc::ir {

/// The result has been optimised.
std::optional<Interpreted> interpretCompactly(Module& module);

} // namespace nzc::ir
