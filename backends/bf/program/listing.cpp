#include "backends/bf/program/listing.h"

#include <llvm/Support/FormatVariadic.h>

namespace nzc::bf {

std::string listingOf(const backends::Artifact& artifact, const TapeLayout& layout, const Blueprint& blueprint) {
  std::string text = llvm::formatv(
      "planes of {0} cells: {1} scratch / {2} temporaries / {3} variables / {4} globals\nheader of {5} cells\n",
      layout.width(), layout.fixedLanes, blueprint.temporaries,
      blueprint.plan.slots.words + blueprint.plan.slots.shorts, blueprint.plan.module.globals, layout.headerCells);
  for (const backends::Artifact::Mark& mark : artifact.marks) {
    std::string owner = mark.owner;
    llvm::erase_if(owner, [](char letter) { return llvm::StringRef("<>.").contains(letter); });
    text += "\n" + owner + (mark.place.line ? " line " + std::to_string(mark.place.line) : "") + "\n";
    text += llvm::StringRef(artifact.bytes).slice(mark.address, artifact.endOf(mark));
  }
  return text + '\n';
}

} // namespace nzc::bf
