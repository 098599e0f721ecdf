#include "tools/driver/profile.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

namespace nzc::driver {
namespace {

using Zone = runtime::Meter::Zone;

/// The work before the first line runs is left out.
enum Account : uint8_t { Start, Tokens, FirstLine };

using LineKey = std::pair<unsigned, unsigned>;

/// Gives each line that has code its index in the profile.
std::map<LineKey, unsigned> listLines(const Job& job, const backends::Artifact& artifact, Profile& profile) {
  std::map<LineKey, unsigned> indices;
  for (const backends::Artifact::Mark& mark : artifact.marks)
    if (mark.place.line)
      indices.try_emplace({mark.place.file, mark.place.line});
  SourceLines sources(job);
  for (auto& [key, index] : indices) {
    index = profile.lines.size();
    profile.lines.push_back({sources.at({key.first, key.second})});
  }
  return indices;
}

} // namespace

Profiler::Profiler(const Job& job, const backends::Artifact& artifact)
    : blank{.size = artifact.size}, meter(findZones(job, artifact)) {
  meter.tokenFetch = artifact.tokenFetch;
}

std::vector<Zone> Profiler::findZones(const Job& job, const backends::Artifact& artifact) {
  std::map<LineKey, unsigned> lines = listLines(job, artifact, blank);
  llvm::StringSet<> usersFunctions;
  if (job.lowered)
    for (const ir::Function& function : llvm::make_filter_range(job.lowered->functions, ir::isFromUser))
      usersFunctions.insert(function.name);
  llvm::StringMap<unsigned> functions;
  std::vector<Zone> zones;
  if (artifact.marks.empty() || artifact.marks.front().address)
    zones.push_back({0, Zone::Sort::Machinery});
  for (const backends::Artifact::Mark& mark : artifact.marks) {
    unsigned function = functions.try_emplace(mark.owner, functions.size()).first->second;
    if (mark.place.line) {
      unsigned index = lines[{mark.place.file, mark.place.line}];
      blank.lines[index].size += artifact.endOf(mark) - mark.address;
      zones.push_back({mark.address, Zone::Sort::Own, function, FirstLine + index});
    } else if (llvm::is_contained(artifact.interpreters, mark.owner)) {
      zones.push_back({mark.address, Zone::Sort::Own, function, Tokens});
    } else if (mark.owner.empty() || llvm::is_contained(artifact.machinery, mark.owner)) {
      zones.push_back({mark.address, Zone::Sort::Machinery});
    } else {
      zones.push_back(
          {mark.address, usersFunctions.contains(mark.owner) ? Zone::Sort::Between : Zone::Sort::Library, function});
    }
  }
  return zones;
}

Profile Profiler::profile() const {
  Profile profile = blank;
  for (size_t account = Tokens; account < meter.work.size(); ++account)
    (account == Tokens ? profile.workOfTokens : profile.lines[account - FirstLine].work) = meter.work[account];
  return profile;
}

std::string formatProfile(const Profile& profile) {
  uint64_t allWork = profile.workOfTokens;
  size_t sharedSize = profile.size;
  for (const Profile::Line& line : profile.lines) {
    allWork += line.work;
    sharedSize -= std::min(sharedSize, line.size);
  }
  auto percent = [](uint64_t part, uint64_t whole) {
    return llvm::formatv("{0,5:f1}%", whole ? 100.0 * double(part) / double(whole) : 0).str();
  };
  std::string text = "  time   size  line\n";
  bool hasOneFile = llvm::all_of(profile.lines, [&](const auto& line) { return line.file == profile.lines[0].file; });
  llvm::StringRef file;
  for (const Profile::Line& line : profile.lines) {
    if (std::exchange(file, line.file) != line.file && !hasOneFile)
      text += line.file + ":\n";
    text += llvm::formatv("{0} {1} {2,5}  {3}\n", percent(line.work, allWork), percent(line.size, profile.size),
                          line.number, line.source);
  }
  if (profile.workOfTokens)
    text += percent(profile.workOfTokens, allWork) + "               (lines that are interpreted, to fit the size)\n";
  return text + "       " + percent(sharedSize, profile.size) + "        (code that the lines share)\n";
}

} // namespace nzc::driver
