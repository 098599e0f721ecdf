#include "runtime/click4/picture.h"

#include "ir/errors.h"

#include <llvm/ADT/StringExtras.h>

#include <lodepng.h>

namespace nzc::runtime::click4 {
namespace {

using Buffer = std::unique_ptr<unsigned char, decltype(&std::free)>;

uint8_t nearestColour(const unsigned char* pixel) {
  auto distance = [&](const std::array<uint8_t, 3>& colour) {
    int total = 0;
    for (size_t channel = 0; channel < colour.size(); ++channel)
      total += (pixel[channel] - colour[channel]) * (pixel[channel] - colour[channel]);
    return total;
  };
  return std::ranges::min_element(palette, {}, distance) - palette.begin();
}

llvm::Error wrongSize(unsigned width, unsigned height) {
  return llvm::createStringError(std::errc::invalid_argument,
                                 "the picture is %u x %u pixels, and a cartridge is 64 x 64", width, height);
}

} // namespace

llvm::Expected<Picture> decodePicture(llvm::StringRef png) {
  lodepng::State state;
  state.decoder.read_text_chunks = 0;
  state.decoder.zlibsettings.max_output_size = 1 << 20;
  Picture picture;
  unsigned problem = lodepng_inspect(&picture.width, &picture.height, &state, png.bytes_begin(), png.size());
  if (!problem && (picture.width > side || picture.height > side))
    return wrongSize(picture.width, picture.height);
  unsigned char* pixels = nullptr;
  if (!problem)
    problem = lodepng_decode(&pixels, &picture.width, &picture.height, &state, png.bytes_begin(), png.size());
  Buffer owner(pixels, std::free);
  if (problem)
    return llvm::createStringError(std::errc::invalid_argument, "this is not a sound PNG file: %s",
                                   lodepng_error_text(problem));
  for (size_t index = 0; index < size_t(picture.width) * picture.height; ++index)
    picture.cells.push_back(nearestColour(pixels + 4 * index));
  return picture;
}

llvm::Expected<Nibbles> decodeCartridge(llvm::StringRef png) {
  llvm::Expected<Picture> picture = decodePicture(png);
  if (!picture)
    return picture.takeError();
  if (picture->cells.size() != cartridgeSize)
    return wrongSize(picture->width, picture->height);
  Nibbles nibbles;
  std::ranges::copy(picture->cells, nibbles.begin());
  return nibbles;
}

std::vector<uint8_t> magnify(llvm::ArrayRef<uint8_t> cells, unsigned scale) {
  assert(cells.size() >= cartridgeSize && scale > 0 && "a picture shows the whole screen");
  std::vector<uint8_t> pixels;
  pixels.reserve(size_t(cartridgeSize) * scale * scale);
  for (unsigned y = 0; y < side * scale; ++y)
    for (uint8_t cell : cells.slice(size_t(y / scale) * side, side))
      pixels.insert(pixels.end(), scale, cell);
  return pixels;
}

std::string encodePicture(llvm::ArrayRef<uint8_t> cells, unsigned scale) {
  unsigned pixelsPerSide = side * scale;
  std::vector<unsigned char> pixels;
  for (uint8_t colour : magnify(cells, scale))
    llvm::append_range(pixels, palette[colour]);
  unsigned char* bytes = nullptr;
  size_t size = 0;
  lodepng_encode24(&bytes, &size, pixels.data(), pixelsPerSide, pixelsPerSide);
  Buffer owner(bytes, std::free);
  return llvm::toStringRef(llvm::ArrayRef(bytes, size)).str();
}

} // namespace nzc::runtime::click4
