// Whether an output is the expected one, as a judge sees it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace nzc::driver {

struct Difference {
  size_t line, column;
  /// That line of each, or nothing if it has ended.
  std::optional<std::string> expected, actual;
};

std::optional<Difference> compareExactly(llvm::StringRef expected, llvm::StringRef actual);
/// Ignores blanks at the end of a line, and empty lines at the end. With a tolerance, a line is compared word by word,
/// and a number may be off by so much, absolutely or relatively.
std::optional<Difference> compareAsJudge(llvm::StringRef expected, llvm::StringRef actual,
                                         std::optional<double> tolerance = {});
/// Both lines under their labels. Of a long line, only the part around the difference.
std::string formatDifference(const Difference& difference, llvm::StringRef expectedLabel, llvm::StringRef actualLabel);

} // namespace nzc::driver
