#include "tools/driver/game_reports.h"

#include <llvm/Support/FormatVariadic.h>

namespace nzc::driver {
namespace {

std::vector<LineCost> dearestFirst(const Job& job, const std::map<ir::Place, uint64_t>& costs) {
  SourceLines sources(job);
  std::vector<LineCost> lines;
  for (auto [place, cost] : costs)
    if (place.line && cost)
      lines.push_back({sources.at(place), cost});
  llvm::stable_sort(lines, [](const LineCost& a, const LineCost& b) { return a.cost > b.cost; });
  return lines;
}

std::string formatTable(const Job& job, llvm::StringRef unit, llvm::ArrayRef<LineCost> lines) {
  if (lines.empty())
    return "";
  std::string text = llvm::formatv("{0,10}  line\n", unit);
  for (const LineCost& line : lines)
    text += llvm::formatv("{0,10}  {1,4}  {2}{3}\n", line.cost, line.number, llvm::StringRef(line.source).ltrim(),
                          line.file == job.source.name ? "" : "  (" + line.file + ")");
  return text;
}

} // namespace

std::vector<LineCost> costsOfLines(const Job& job, const backends::Artifact& artifact) {
  std::map<ir::Place, uint64_t> sizes;
  for (const backends::Artifact::Mark& mark : artifact.marks)
    if (!mark.owner.empty())
      sizes[{mark.place.file, mark.place.line}] += artifact.endOf(mark) - mark.address;
  return dearestFirst(job, sizes);
}

std::vector<LineCost> costsOfLateLines(const Job& job, const runtime::GameReport& report) {
  std::map<ir::Place, uint64_t> averages = report.lateTicks;
  for (uint64_t& ticks : llvm::make_second_range(averages))
    ticks /= report.lateUpdates;
  return dearestFirst(job, averages);
}

std::string formatCosts(const Job& job, const backends::Artifact& artifact, size_t mostLines) {
  std::vector<LineCost> lines = costsOfLines(job, artifact);
  std::string text = formatTable(job, job.backend->description().unit, llvm::ArrayRef(lines).take_front(mostLines));
  SourceLines sources(job);
  for (const auto& [place, note] : artifact.notes) {
    std::string where = place.line ? sources.at(place).file + ":" + std::to_string(place.line) : job.source.name;
    text += llvm::formatv("{0}: note: {1}\n", where, note);
  }
  return text;
}

std::string formatLateness(const Job& job, const runtime::GameReport& report) {
  constexpr size_t linesShown = 8;
  std::string text = llvm::formatv("late updates: {0} of {1}\nlongest update: {2} ticks\n", report.lateUpdates,
                                   report.updates, report.longestUpdate);
  std::vector<LineCost> lines = costsOfLateLines(job, report);
  if (!lines.empty())
    text += "in an average late update:\n" + formatTable(job, "ticks", llvm::ArrayRef(lines).take_front(linesShown));
  return text;
}

} // namespace nzc::driver
