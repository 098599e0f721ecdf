// From the trees of a program to IR. walk/lowering.h says how.
#pragma once

#include "frontend/program.h"

namespace nzc::frontend {

/// Errors go to the program's diagnostics, and the module then means nothing.
ir::Module lower(Program& program);

} // namespace nzc::frontend
