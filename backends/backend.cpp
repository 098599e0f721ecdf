#include "backends/backend.h"

namespace nzc::backends {

void Artifact::mark(size_t address, std::string owner, ir::Place place) {
  while (!marks.empty() && marks.back().address >= address)
    marks.pop_back();
  if (marks.empty() || marks.back().owner != owner || !marks.back().place.isOnLineOf(place))
    marks.push_back({address, std::move(owner), place});
}

std::vector<std::pair<std::string, size_t>> Artifact::shares() const {
  std::map<std::string, size_t> sizes;
  for (const Mark& mark : marks)
    if (!mark.owner.empty() && endOf(mark) > mark.address)
      sizes[mark.owner] += endOf(mark) - mark.address;
  std::vector<std::pair<std::string, size_t>> sorted(sizes.begin(), sizes.end());
  llvm::stable_sort(sorted, [](const auto& a, const auto& b) { return a.second > b.second; });
  return sorted;
}

ir::Module optimized(ir::Module module, ir::Goal goal, ir::OptionalPasses optional) {
  ir::releaseAllocator(module);
  ir::optimize(module, goal, optional);
  return module;
}

llvm::Expected<Artifact> Backend::assemble(const Source&, const EmitOptions&) const {
  return failure("this target has no assembly language");
}

llvm::Expected<std::unique_ptr<runtime::Stepper>> Backend::load(llvm::StringRef, llvm::StringRef,
                                                                runtime::Streams&) const {
  return failure("this target cannot be run in steps");
}

llvm::Expected<std::string> Backend::disassemble(llvm::StringRef) const { return assemble({}, {}).takeError(); }

} // namespace nzc::backends
