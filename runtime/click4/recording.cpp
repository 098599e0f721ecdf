#include "runtime/click4/recording.h"

#include <llvm/Support/EndianStream.h>

#include <cmath>

namespace nzc::runtime::click4 {
namespace {

/// GIF's variant of LZW, for pixels of four bits.
std::string compress(llvm::ArrayRef<uint8_t> pixels) {
  constexpr unsigned clearCode = 16, endCode = 17, mostCodes = 4096;
  std::vector<std::array<uint16_t, 16>> longer(endCode + 1);
  std::string bytes;
  uint32_t waiting = 0, waitingBits = 0;
  auto put = [&](unsigned code) {
    waiting |= code << waitingBits;
    for (waitingBits += llvm::Log2_32_Ceil(longer.size()); waitingBits >= 8; waitingBits -= 8, waiting >>= 8)
      bytes += char(waiting);
  };
  put(clearCode);
  unsigned prefix = pixels[0];
  for (uint8_t pixel : pixels.drop_front()) {
    if (longer[prefix][pixel]) {
      prefix = longer[prefix][pixel];
      continue;
    }
    put(prefix);
    longer[std::exchange(prefix, pixel)][pixel] = longer.size();
    longer.emplace_back();
    if (longer.size() == mostCodes) {
      put(clearCode);
      longer.assign(endCode + 1, {});
    }
  }
  put(prefix);
  longer.emplace_back();
  put(endCode);
  return bytes + char(waiting);
}

double pitch(uint8_t note, double seconds) {
  if (note <= 12)
    return 440 * std::exp2((note - 1) / 12.0);
  return note == 13   ? 900 - 6000 * std::pow(seconds - 0.18, 2)
         : note == 14 ? 300 + 2400 * seconds
                      : 700 - 1200 * seconds;
}

} // namespace

std::string encodeGif(llvm::ArrayRef<Nibbles> frames, unsigned scale) {
  constexpr size_t longestBlock = 255;
  std::string file;
  llvm::raw_string_ostream out(file);
  llvm::support::endian::Writer numbers(out, llvm::support::little);
  auto bytes = [&](llvm::ArrayRef<uint8_t> values) { numbers.write(values); };
  auto size = uint16_t(side * scale);
  out << "GIF89a";
  numbers.write<uint16_t>({size, size});
  bytes({0xB3, 0, 0}); // A palette of 16 follows.
  for (const auto& colour : palette)
    bytes(colour);
  out << "\x21\xFF\x0BNETSCAPE2.0";
  bytes({3, 1, 0, 0, 0}); // Repeats for ever.
  for (size_t index = 0, shown = 1; index < frames.size(); index += shown) {
    for (shown = 1; index + shown < frames.size() && shown < 1000 && frames[index + shown] == frames[index];)
      ++shown;
    bytes({0x21, 0xF9, 4, 0});
    numbers.write<uint16_t>({uint16_t(shown * 100 / gifFramesPerSecond), 0});
    out << ',';
    numbers.write<uint16_t>({0, 0, size, size});
    bytes({0, 4});
    std::vector<uint8_t> pixels;
    for (unsigned y = 0; y < size; ++y)
      for (unsigned x = 0; x < size; ++x)
        pixels.push_back(frames[index][y / scale * side + x / scale]);
    std::string packed = compress(pixels);
    for (size_t start = 0; start < packed.size(); start += longestBlock)
      out << char(std::min(longestBlock, packed.size() - start)) << packed.substr(start, longestBlock);
    out << '\0';
  }
  return file + ';';
}

std::string encodeWav(llvm::ArrayRef<Console::Sound> sounds, uint64_t ticks) {
  constexpr uint32_t rate = 22050, soundLength = rate / 2;
  std::vector<int16_t> samples(ticks * rate / ticksPerSecond);
  size_t free = 0;
  for (Console::Sound sound : sounds) {
    size_t start = std::max<size_t>(free, sound.tick * rate / ticksPerSecond);
    if (start > samples.size())
      break;
    samples.resize(std::max(samples.size(), free = start + soundLength));
    double phase = 0;
    for (size_t index = 0; sound.note && index < soundLength; ++index) {
      phase += pitch(sound.note, double(index) / rate) / rate;
      samples[start + index] =
          int16_t(12000 * (1 - double(index) / soundLength) * (4 * std::abs(phase - std::round(phase)) - 1));
    }
  }
  std::string file;
  llvm::raw_string_ostream out(file);
  llvm::support::endian::Writer numbers(out, llvm::support::little);
  auto dataSize = uint32_t(2 * samples.size());
  out << "RIFF";
  numbers.write<uint32_t>(36 + dataSize);
  out << "WAVEfmt ";
  numbers.write<uint32_t>(16);
  numbers.write<uint16_t>({1, 1}); // Plain samples, one channel.
  numbers.write<uint32_t>({rate, 2 * rate});
  numbers.write<uint16_t>({2, 16});
  out << "data";
  numbers.write<uint32_t>(dataSize);
  numbers.write<int16_t>(samples);
  return file;
}

} // namespace nzc::runtime::click4
