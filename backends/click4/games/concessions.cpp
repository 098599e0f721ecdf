#include "backends/click4/games/concessions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace nzc::click4 {
namespace {

/// The IR has no names, so this is what the line assigns to.
std::string nameAt(const ir::Module& module, ir::Place place) {
  static const llvm::Regex assignment(
      R"(^[[:space:]]*([^=(:#]*[^-+*/<=!>(:#[:space:]])[[:space:]]*([-+*]|<<|//)?=[^=])");
  llvm::SmallVector<llvm::StringRef> lines, parts;
  if (place.file < module.sources.size())
    llvm::StringRef(module.sources[place.file]).split(lines, '\n');
  bool isNamed = place.line && place.line <= lines.size() && assignment.match(lines[place.line - 1], &parts);
  return isNamed ? "`" + parts[1].str() + "`" : llvm::formatv("a value in line {0}", place.line).str();
}

} // namespace

void explain(Compiled& compiled, const Game& game, Bounds bounds) {
  unsigned bits = bounds.boundsGrowth ? 16 : game.module.wordBits;
  std::vector<std::string> names, concessions;
  for (ir::Place place : game.endlessGrowth) {
    std::string name = nameAt(game.module, place);
    if (llvm::is_contained(names, name))
      continue;
    compiled.notes.push_back(
        {place,
         llvm::formatv(
             "{0} takes {1} bits and a check, as nothing bounds it here; a test, `%` or a type such as `u8` would",
             name, bits)});
    names.push_back(std::move(name));
  }
  if (bits < game.module.wordBits && !names.empty())
    concessions.push_back(
        llvm::formatv("OverflowError is raised beyond {0} bits in {1}", bits, llvm::join(names, ", ")));
  if (bounds.boundsCoordinates)
    concessions.emplace_back("those that say where to draw have only 8 bits");
  if (bounds.mostItems < Bounds().mostItems)
    concessions.push_back(
        llvm::formatv("MemoryError is raised beyond {0} items in a list without a bound", bounds.mostItems));
  if (!concessions.empty())
    compiled.warning = "to save room, " + llvm::join(concessions, "; ");
}

} // namespace nzc::click4
