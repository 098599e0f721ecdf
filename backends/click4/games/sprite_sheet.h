// The pictures and the tables of a game, packed into the last rows of the part of the cartridge that it may use.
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
  explicit SpriteSheet(unsigned endRow) : endRow(endRow), firstCell(endRow * side), cells(firstCell) {}

  /// The x and y of a copy, if there is room. A picture that is there already is used again.
  std::optional<std::pair<unsigned, unsigned>> place(const Picture& picture);
  /// The address of a copy, which is a multiple of 16 with an x of at most `mostX`. Others may use its gaps, and the
  /// same cells too unless it is written.
  std::optional<unsigned> placeTable(llvm::ArrayRef<std::optional<uint8_t>> table, bool isWritten = false,
                                     unsigned mostX = side);
  void emit(Assembler& code) const;

  unsigned firstRow() const { return firstCell / side; }

private:
  /// In a cell that a game changes, it keeps the cell from matching any other.
  static constexpr uint8_t writtenMark = 16;

  unsigned endRow, firstCell;
  std::vector<std::optional<uint8_t>> cells;
};

} // namespace nzc::click4
