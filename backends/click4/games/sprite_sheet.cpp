#include "backends/click4/games/sprite_sheet.h"

#include "backends/click4/font.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

namespace nzc::click4 {

llvm::Expected<Picture> parseSprite(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> rows;
  llvm::SplitString(text, rows);
  Picture picture{rows.empty() ? 0 : unsigned(rows[0].size()), unsigned(rows.size()), {}};
  for (llvm::StringRef row : rows) {
    if (row.size() != picture.width)
      return failure("the rows of a sprite must all be as long as the first");
    for (char pixel : row) {
      if (pixel != '.' && !llvm::isHexDigit(pixel))
        return failure("a sprite is made of hexadecimal digits and `.`");
      picture.cells.push_back(pixel == '.' ? 0 : llvm::hexDigitValue(pixel));
    }
  }
  return picture;
}

llvm::Expected<Picture> readSprite(llvm::StringRef text, const FileReader& readBeside) {
  bool isFile = text.endswith_insensitive(".png");
  std::optional<Source> file = isFile && readBeside ? readBeside(text) : std::nullopt;
  if (isFile && !file)
    return failure("cannot read " + text);
  llvm::Expected<Picture> picture = file ? decodePicture(file->text) : parseSprite(text);
  if (picture && (picture->cells.empty() || std::max(picture->width, picture->height) > largestDraw))
    return failure("a sprite has 1 to 16 rows and columns");
  return picture;
}

Picture renderText(llvm::StringRef text, uint8_t colour) {
  constexpr unsigned pitch = glyphWidth + 1;
  Picture picture{unsigned(text.size()) * pitch, glyphHeight, {}};
  for (unsigned row = 0; row < glyphHeight; ++row)
    for (unsigned x = 0; x < picture.width; ++x)
      picture.cells.push_back(glyphRow(text[x / pitch], row) << 1 >> (glyphWidth - x % pitch) & 1 ? colour : 0);
  return picture;
}

std::optional<std::pair<unsigned, unsigned>> SpriteSheet::place(const Picture& picture) {
  assert(picture.cells.size() == size_t(picture.width) * picture.height);
  auto indices = llvm::seq<size_t>(0, picture.cells.size());
  std::optional<std::pair<unsigned, unsigned>> best;
  size_t fewestNew = SIZE_MAX;
  auto cellAt = [&](unsigned x, unsigned y, size_t index) -> auto& {
    return cells[(y + index / picture.width) * side + x + index % picture.width];
  };
  for (int y = int(endRow - picture.height); y >= 0 && (!best || y >= int(firstRow())); --y)
    for (int x = int(side - picture.width); x >= 0; --x) {
      if (llvm::any_of(indices, [&](size_t index) {
            return cellAt(x, y, index).value_or(picture.cells[index]) != picture.cells[index];
          }))
        continue;
      if (size_t fresh = llvm::count_if(indices, [&](size_t index) { return !cellAt(x, y, index); });
          !best || (!fresh && fewestNew)) {
        fewestNew = fresh;
        best = {x, y};
      }
    }
  if (!best)
    return {};
  firstCell = std::min(firstCell, best->second * side + best->first);
  for (size_t index : indices)
    cellAt(best->first, best->second, index) = picture.cells[index];
  return best;
}

std::optional<unsigned> SpriteSheet::placeTable(llvm::ArrayRef<std::optional<uint8_t>> table, bool isWritten,
                                                unsigned mostX) {
  std::vector<std::pair<unsigned, uint8_t>> entries;
  for (const auto& entry : llvm::enumerate(table))
    if (entry.value())
      entries.emplace_back(entry.index(), *entry.value());
  for (unsigned end = cells.size(); end > 0; end -= 16) {
    unsigned start = end - 16;
    auto fits = [&](std::pair<unsigned, uint8_t> entry) {
      size_t cell = start + entry.first;
      return cell < cells.size() && (!cells[cell] || (!isWritten && cells[cell] == entry.second));
    };
    if (start % side > mostX || !llvm::all_of(entries, fits))
      continue;
    for (auto [offset, nibble] : entries) {
      cells[start + offset] = nibble | (isWritten ? writtenMark : 0);
      firstCell = std::min(firstCell, start + offset);
    }
    return start;
  }
  return {};
}

void SpriteSheet::emit(Assembler& code) const {
  code.placeAt(firstCell);
  code.mark("sprites and tables");
  for (std::optional<uint8_t> cell : llvm::ArrayRef(cells).drop_front(firstCell))
    code.data(cell.value_or(0) & 15);
}

} // namespace nzc::click4
