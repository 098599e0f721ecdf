// Capitals, digits and signs of 3 by 5 pixels, for the codes 32 to 95.
#pragma once

#include <array>
#include <cstdint>

namespace nzc::click4 {

inline constexpr unsigned glyphWidth = 3, glyphHeight = 5, firstGlyph = 32, glyphCount = 64;

/// Every row of three pixels is somewhere in this strip, so a row is drawn by one `DRAW` from it.
inline constexpr std::array<uint8_t, 10> pixelStrip{0, 0, 0, 1, 0, 1, 1, 1, 0, 0};

/// Three bits, the leftmost pixel highest. A small letter looks like its capital, and an unknown code like `?`.
unsigned glyphRow(uint8_t code, unsigned row);
unsigned offsetInStrip(unsigned pixels);

} // namespace nzc::click4
