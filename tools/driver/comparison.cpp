#include "tools/driver/comparison.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace nzc::driver {
namespace {

/// Gives how far into the actual line the two first differ.
using LineComparer = llvm::function_ref<std::optional<size_t>(llvm::StringRef expected, llvm::StringRef actual)>;

std::optional<size_t> compareBytes(llvm::StringRef expected, llvm::StringRef actual) {
  if (expected == actual)
    return {};
  return std::ranges::mismatch(expected, actual).in2 - actual.begin();
}

bool isClose(llvm::StringRef expected, llvm::StringRef actual, double tolerance) {
  auto parse = [](llvm::StringRef word, double& number) {
    return word.find_first_not_of("0123456789+-.eE") == llvm::StringRef::npos && !word.empty() &&
           llvm::to_float(word, number) && std::isfinite(number);
  };
  double wanted = 0, found = 0;
  return parse(expected, wanted) && parse(actual, found) &&
         std::abs(wanted - found) <= tolerance * std::max(1.0, std::abs(wanted));
}

std::optional<size_t> compareWords(llvm::StringRef expected, llvm::StringRef actual, double tolerance) {
  for (size_t length = actual.size(); !expected.empty() || !actual.empty();) {
    size_t offset = length - actual.ltrim().size();
    llvm::StringRef wanted, found;
    std::tie(wanted, expected) = llvm::getToken(expected);
    std::tie(found, actual) = llvm::getToken(actual);
    if (wanted != found && !isClose(wanted, found, tolerance))
      return offset;
  }
  return {};
}

/// Each line keeps its newline.
std::optional<Difference> compareLines(llvm::StringRef expected, llvm::StringRef actual, LineComparer compare) {
  auto takeLine = [](llvm::StringRef& text) {
    llvm::StringRef line = text.take_front(std::min(text.find('\n'), text.size() - 1) + 1);
    text = text.drop_front(line.size());
    return line;
  };
  auto shown = [](llvm::StringRef line) { return line.empty() ? std::nullopt : std::optional(line.rtrim('\n').str()); };
  for (size_t number = 1; !expected.empty() || !actual.empty(); ++number) {
    llvm::StringRef wanted = takeLine(expected), found = takeLine(actual);
    if (std::optional<size_t> offset = compare(wanted, found))
      return Difference{number, *offset + 1, shown(wanted), shown(found)};
  }
  return {};
}

} // namespace

std::optional<Difference> compareExactly(llvm::StringRef expected, llvm::StringRef actual) {
  return compareLines(expected, actual, compareBytes);
}

std::optional<Difference> compareAsJudge(llvm::StringRef expected, llvm::StringRef actual,
                                         std::optional<double> tolerance) {
  return compareLines(expected, actual, [&](llvm::StringRef wanted, llvm::StringRef found) {
    return tolerance ? compareWords(wanted.rtrim(), found.rtrim(), *tolerance)
                     : compareBytes(wanted.rtrim(), found.rtrim());
  });
}

std::string formatDifference(const Difference& difference, llvm::StringRef expectedLabel, llvm::StringRef actualLabel) {
  constexpr size_t widest = 80;
  size_t start = difference.column > widest ? difference.column - widest / 2 : 0;
  auto excerpt = [&](const std::optional<std::string>& line) -> std::string {
    if (!line || line->empty())
      return line ? "(an empty line)" : "(no more output)";
    return (start ? "..." : "") + llvm::StringRef(*line).substr(start, widest).str() +
           (line->size() > start + widest ? "..." : "");
  };
  return llvm::formatv("differs at line {0}, column {1}\n  {2,-10} {3}\n  {4,-10} {5}", difference.line,
                       difference.column, expectedLabel, excerpt(difference.expected), actualLabel,
                       excerpt(difference.actual));
}

} // namespace nzc::driver
