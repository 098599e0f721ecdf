#include "tools/driver/profile.h"

#include <llvm/Support/FormatVariadic.h>

#include <numeric>

namespace nzc::driver {

Profile attribute(const backends::Artifact& artifact, llvm::ArrayRef<uint64_t> steps) {
  Profile profile;
  for (const backends::Artifact::Mark& mark : artifact.marks) {
    size_t end = artifact.endOf(mark);
    if (mark.owner.empty())
      continue;
    llvm::ArrayRef<uint64_t> own = steps.take_front(end).drop_front(std::min(mark.address, steps.size()));
    for (Cost* cost : {&profile.total, mark.place.line && !mark.place.file ? &profile.lines[mark.place.line]
                                                                           : &profile.others[mark.owner]}) {
      cost->steps += std::accumulate(own.begin(), own.end(), uint64_t(0));
      cost->size += end - mark.address;
    }
  }
  return profile;
}

std::string formatProfile(const Profile& profile, llvm::StringRef source) {
  auto shares = [&](Cost cost) {
    auto percent = [](uint64_t part, uint64_t whole) { return whole ? 100.0 * double(part) / double(whole) : 0; };
    return llvm::formatv("{0,5:f1}% {1,5:f1}%", percent(cost.steps, profile.total.steps),
                         percent(cost.size, profile.total.size))
        .str();
  };
  llvm::SmallVector<llvm::StringRef> lines;
  source.split(lines, '\n');
  std::string text = " steps   size  line\n";
  for (auto [number, cost] : profile.lines)
    text += llvm::formatv("{0} {1,5}  {2}\n", shares(cost), number,
                          number <= lines.size() ? lines[number - 1].rtrim() : "");
  for (const auto& [owner, cost] : profile.others)
    text += llvm::formatv("{0}        ({1})\n", shares(cost), owner);
  return text;
}

} // namespace nzc::driver
