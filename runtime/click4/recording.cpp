#include "runtime/click4/recording.h"

#include "runtime/click4/picture.h"

#include <llvm/Support/EndianStream.h>

#include <cmath>
#include <gif_lib.h>

namespace nzc::runtime::click4 {
namespace {

/// giflib's encoder, writing to a string. Each step returns whether it worked.
class GifWriter {
public:
  GifWriter(std::string& file, unsigned scale) : scale(scale), gif(EGifOpen(&file, append, nullptr)) {}

  bool writeHeader() {
    constexpr int bitsPerPixel = 4;
    std::array<GifColorType, palette.size()> colours{};
    for (size_t index = 0; index < palette.size(); ++index)
      colours[index] = {palette[index][0], palette[index][1], palette[index][2]};
    ColorMapObject map{.ColorCount = colours.size(), .BitsPerPixel = bitsPerPixel, .Colors = colours.data()};
    if (!gif)
      return false;
    EGifSetGifVersion(gif.get(), /*gif89=*/true);
    return EGifPutScreenDesc(gif.get(), size(), size(), bitsPerPixel, /*GifBackGround=*/0, &map) && writeLooping();
  }

  bool writeFrame(const Nibbles& screen, int hundredths) {
    GraphicsControlBlock control{.DelayTime = hundredths, .TransparentColor = NO_TRANSPARENT_COLOR};
    std::array<GifByteType, 4> packed{};
    auto length = int(EGifGCBToExtension(&control, packed.data()));
    std::vector<GifPixelType> pixels = magnify(screen, scale);
    return EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, length, packed.data()) &&
           EGifPutImageDesc(gif.get(), 0, 0, size(), size(), /*GifInterlace=*/false, nullptr) &&
           EGifPutLine(gif.get(), pixels.data(), int(pixels.size()));
  }

  bool finish() { return EGifCloseFile(gif.release(), nullptr); }

private:
  struct Closer {
    void operator()(GifFileType* unfinished) const { EGifCloseFile(unfinished, nullptr); }
  };

  static int append(GifFileType* gif, const GifByteType* bytes, int count) {
    static_cast<std::string*>(gif->UserData)->append(bytes, bytes + count);
    return count;
  }

  int size() const { return int(side * scale); }

  bool writeLooping() {
    constexpr llvm::StringLiteral application = "NETSCAPE2.0";
    constexpr std::array<GifByteType, 3> forEver{1, 0, 0};
    return EGifPutExtensionLeader(gif.get(), APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(gif.get(), application.size(), application.data()) &&
           EGifPutExtensionBlock(gif.get(), forEver.size(), forEver.data()) && EGifPutExtensionTrailer(gif.get());
  }

  unsigned scale;
  std::unique_ptr<GifFileType, Closer> gif;
};

double pitch(uint8_t note, double seconds) {
  if (note <= 12)
    return 440 * std::exp2((note - 1) / 12.0);
  return note == 13   ? 900 - 6000 * std::pow(seconds - 0.18, 2)
         : note == 14 ? 300 + 2400 * seconds
                      : 700 - 1200 * seconds;
}

} // namespace

llvm::Expected<std::string> encodeGif(llvm::ArrayRef<Nibbles> frames, unsigned scale) {
  assert(!frames.empty() && "a GIF has at least one picture");
  // Equal frames are written once and shown for longer, well within what a delay's 16 bits can say.
  constexpr size_t longestStill = 1000;
  constexpr size_t hundredthsPerFrame = 100 / gifFramesPerSecond;
  std::string file;
  GifWriter writer(file, scale);
  bool isGood = writer.writeHeader();
  while (isGood && !frames.empty()) {
    llvm::ArrayRef<Nibbles> still =
        frames.take_front(longestStill).take_while([&](const Nibbles& frame) { return frame == frames.front(); });
    isGood = writer.writeFrame(frames.front(), int(still.size() * hundredthsPerFrame));
    frames = frames.drop_front(still.size());
  }
  if (!isGood || !writer.finish())
    return failure("cannot encode the GIF");
  return file;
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
