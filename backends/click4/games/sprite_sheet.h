// The pictures of a game, packed into the last rows of the part of the cartridge that it may use.
#pragma once

#include "backends/click4/assembler.h"
#include "runtime/click4/picture.h"

namespace nzc::click4 {

inline constexpr unsigned largestDraw = 16;

/// Rows of hexadecimal digits, where `.` is 0.
llvm::Expected<Picture> parseSprite(llvm::StringRef text);
/// The same, or the name of a PNG, of a size that `DRAW` takes.
llvm::Expected<Picture> readSprite(llvm::StringRef text, const FileReader& readBeside);
/// Four pixels for each character.
Picture renderText(llvm::StringRef text, uint8_t colour);

class SpriteSheet {
public:
  explicit SpriteSheet(unsigned endRow) : firstRow(endRow), endRow(endRow), cells(size_t(endRow) * side) {}

  /// The x and y of a copy, if there is room. A picture that is there already is used again.
  std::optional<std::pair<unsigned, unsigned>> place(const Picture& picture);
  void emit(Assembler& code) const;

  unsigned firstRow;

private:
  unsigned endRow;
  std::vector<std::optional<uint8_t>> cells;
};

} // namespace nzc::click4
