// What the page is told. page/src/api.ts has the same shapes as types.
#pragma once

#include "tools/ide/runs/run.h"

#include <nlohmann/json.hpp>

namespace nzc::ide {

using Json = nlohmann::json;

std::string encodeBytes(llvm::StringRef bytes);

/// `file` is the name of the text in the editor. A problem that is elsewhere says where.
Json describeProblems(llvm::Error error, llvm::StringRef file);
Json describeWarnings(const Program& program);
Json describeBuild(const Program& program);
Json describeTarget(const backends::Backend& backend);
Json describeRun(const Program& program, const RunState& state);
Json describeVerdict(const driver::Verdict& verdict);

} // namespace nzc::ide
