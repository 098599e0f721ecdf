#include "tools/player/page.h"

#include "ir/errors.h"
#include "runtime/click4/picture.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace nzc::player {
namespace {

using namespace runtime::click4;

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> files[] = {
#include "player.inc"
};

llvm::StringRef fileNamed(llvm::StringRef wanted) {
  for (auto [name, text] : files)
    if (name == wanted)
      return text;
  return "";
}

/// `Cartridge` in src/main.ts.
nlohmann::json describe(const Nibbles& cartridge) {
  std::string cells;
  for (uint8_t cell : cartridge)
    cells += llvm::hexdigit(cell);
  return {{"cells", cells}, {"palette", palette}};
}

} // namespace

llvm::Expected<std::string> makePage(llvm::StringRef title, llvm::StringRef cartridge) {
  llvm::StringRef script = fileNamed("player.js");
  if (script.empty())
    return failure("this nzc was built without npm, and so cannot write a page");
  llvm::Expected<Nibbles> cells = decodeCartridge(cartridge);
  if (!cells)
    return cells.takeError();
  std::string page;
  llvm::raw_string_ostream out(page);
  // The template has a name between each two `@@`. What is put there is not looked at again.
  for (llvm::StringRef part : llvm::split(fileNamed("page.html"), "@@"))
    if (part == "title")
      llvm::printHTMLEscaped(title, out);
    else if (part == "cartridge")
      out << describe(*cells).dump();
    else
      out << (part == "script" ? script : part);
  return page;
}

} // namespace nzc::player
