#pragma once

#include "ir/module.h"
#include "ir/source/diagnostics.h"

namespace nzc::frontend {

/// Nazuki assembly, in `.nzasm` files.
ir::Module lowerNazukiAssembly(const Source& source, Diagnostics& diagnostics);

} // namespace nzc::frontend
