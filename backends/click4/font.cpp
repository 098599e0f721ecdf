#include "backends/click4/font.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::click4 {
namespace {

/// One octal digit for each row, from the top.
constexpr std::array<unsigned, glyphCount> glyphs{
    000000, 022202, 055000, 057575, 036236, 051245, 025253, 022000, //   ! " # $ % & '
    012221, 042224, 052500, 002720, 000024, 000700, 000002, 011244, // ( ) * + , - . /
    075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122, // 0 to 7
    075757, 075717, 002020, 002024, 012421, 007070, 042124, 071202, // 8 9 : ; < = > ?
    025743, 025755, 065656, 034443, 065556, 074647, 074644, 034553, // @ A to G
    055755, 072227, 011152, 055655, 044447, 057755, 065555, 025552, // H to O
    065644, 025563, 065655, 034216, 072222, 055557, 055552, 055775, // P to W
    055255, 055222, 071247, 064446, 044211, 031113, 025000, 000007, // X Y Z [ \ ] ^ _
};

} // namespace

unsigned glyphRow(uint8_t code, unsigned row) {
  unsigned index = uint8_t(llvm::toUpper(char(code))) - firstGlyph;
  return glyphs[index < glyphCount ? index : '?' - firstGlyph] >> glyphWidth * (glyphHeight - 1 - row) & 7;
}

unsigned offsetInStrip(unsigned pixels) {
  unsigned offset = 0;
  while (unsigned(pixelStrip[offset] << 2 | pixelStrip[offset + 1] << 1 | pixelStrip[offset + 2]) != pixels)
    ++offset;
  return offset;
}

} // namespace nzc::click4
