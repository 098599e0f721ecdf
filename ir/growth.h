#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// A guess at whether the program makes long integers from an input of short ones: whether some value is a product of
/// three or more from the input, is a sum of products that is divided, or doubles round after round. The module must
/// not have been optimised.
bool makesLongIntegers(const Module& module);

} // namespace nzc::ir
