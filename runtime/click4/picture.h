// Pictures in the console's palette, to and from PNG.
#pragma once

#include "runtime/click4/machine.h"

#include <llvm/Support/Error.h>

#include <vector>

namespace nzc::runtime::click4 {

struct Picture {
  unsigned width = side, height = side;
  std::vector<uint8_t> cells;
};

/// Takes the nearest palette colour to each pixel and ignores alpha, as the console does. Anything larger than a
/// cartridge is refused before it is unpacked.
llvm::Expected<Picture> decodePicture(llvm::StringRef png);
llvm::Expected<Nibbles> decodeCartridge(llvm::StringRef png);
/// The first 64 x 64 cells, each as a square of `scale` pixels, row by row.
std::vector<uint8_t> magnify(llvm::ArrayRef<uint8_t> cells, unsigned scale);
/// A PNG of the same.
std::string encodePicture(llvm::ArrayRef<uint8_t> cells, unsigned scale = 1);

} // namespace nzc::runtime::click4
