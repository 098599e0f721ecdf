// The text form of the IR: declarations, then functions, whose instructions come in the order that the machine runs
// them. It keeps all of a module, so parsing what was printed gives an equal one.
#pragma once

#include "ir/module.h"

#include <llvm/Support/Error.h>

namespace nzc::ir {

/// One instruction, without a line end.
std::string printInstruction(const Module& module, Op op, Safety safety, int64_t immediate);
std::string print(const Module& module, const Body& body);
std::string print(const Module& module);
/// Reads what `print` writes, and verifies it. An error starts with `line:column:`.
llvm::Expected<Module> parse(llvm::StringRef text);

} // namespace nzc::ir
