#include "runtime/click4/picture.h"
#include "runtime/click4/recording.h"
#include "runtime/click4/session.h"
#include "tests/support/testing.h"

#include <llvm/ADT/ScopeExit.h>

#include <gif_lib.h>

using namespace nzc::testing;
using namespace nzc::runtime::click4;

namespace {

using Colour = std::array<uint8_t, 3>;

struct Frame {
  std::vector<Colour> pixels;
  int hundredths = 0;
};

struct Animation {
  std::vector<Frame> frames;
  bool loops = false;
};

Animation decodeGif(llvm::StringRef file) {
  auto read = [](GifFileType* gif, GifByteType* bytes, int count) {
    auto& rest = *static_cast<llvm::StringRef*>(gif->UserData);
    llvm::StringRef taken = rest.take_front(count);
    llvm::copy(taken, bytes);
    rest = rest.drop_front(taken.size());
    return int(taken.size());
  };
  Animation animation{.loops = file.contains(llvm::StringLiteral::withInnerNUL("NETSCAPE2.0\3\1\0\0"))};
  BOOST_REQUIRE(file.startswith("GIF89a"));
  GifFileType* gif = DGifOpen(&file, read, nullptr);
  BOOST_REQUIRE(gif);
  auto close = llvm::make_scope_exit([&] { DGifCloseFile(gif, nullptr); });
  BOOST_REQUIRE_EQUAL(DGifSlurp(gif), GIF_OK);
  for (int index = 0; index < gif->ImageCount; ++index) {
    const SavedImage& image = gif->SavedImages[index];
    BOOST_REQUIRE(image.ImageDesc.Width == gif->SWidth && image.ImageDesc.Height == gif->SHeight);
    GraphicsControlBlock control{};
    BOOST_REQUIRE_EQUAL(DGifSavedExtensionToGCB(gif, index, &control), GIF_OK);
    BOOST_CHECK_EQUAL(control.TransparentColor, NO_TRANSPARENT_COLOR);
    Frame frame{.hundredths = control.DelayTime};
    for (GifByteType pixel : llvm::ArrayRef(image.RasterBits, size_t(gif->SWidth) * gif->SHeight)) {
      GifColorType colour = gif->SColorMap->Colors[pixel];
      frame.pixels.push_back({colour.Red, colour.Green, colour.Blue});
    }
    animation.frames.push_back(std::move(frame));
  }
  return animation;
}

std::vector<Colour> pixelsOf(llvm::ArrayRef<uint8_t> screen, unsigned scale) {
  std::vector<Colour> pixels;
  for (unsigned y = 0; y < side * scale; ++y)
    for (unsigned x = 0; x < side * scale; ++x)
      pixels.push_back(palette[screen[y / scale * side + x / scale]]);
  return pixels;
}

} // namespace

BOOST_AUTO_TEST_SUITE(runtime_recording)

BOOST_AUTO_TEST_CASE(a_gif_shows_the_screen_at_each_moment) {
  constexpr unsigned seconds = 2, scale = 4, hundredthsPerFrame = 4;
  Nibbles cartridge = take(decodeCartridge(readSource("tests/runtime/cartridges/raining_cats.png")));
  std::string output;
  nzc::runtime::Streams streams("", output);
  nzc::runtime::RunOptions options{{{"gif", "run.gif"}, {"ticks", std::to_string(seconds * ticksPerSecond)}}};
  Animation animation = decodeGif(take(runSession(cartridge, streams, options)).files["run.gif"]);
  BOOST_CHECK(animation.loops);
  BOOST_CHECK_GT(animation.frames.size(), 10U);

  Console console(cartridge);
  uint64_t hundredths = 0;
  for (const Frame& frame : animation.frames)
    for (uint64_t end = hundredths + frame.hundredths; hundredths < end;) {
      hundredths += hundredthsPerFrame;
      console.runUntil(hundredths / hundredthsPerFrame * (ticksPerSecond * hundredthsPerFrame / 100));
      BOOST_CHECK(frame.pixels == pixelsOf(console.screen, scale));
    }
  BOOST_CHECK_EQUAL(hundredths, 100 * seconds);
}

BOOST_AUTO_TEST_CASE(equal_frames_are_one_picture_shown_for_longer) {
  // Noise has every colour, and fills the compressor's table.
  Nibbles noise{}, blank{};
  std::minstd_rand random(1);
  std::ranges::generate(noise, [&] { return random() % palette.size(); });
  std::vector<Nibbles> frames{noise, noise, noise};
  frames.insert(frames.end(), 1001, blank);
  frames.push_back(noise);

  std::vector<Frame> decoded = decodeGif(take(encodeGif(frames, 3))).frames;
  std::vector<std::pair<Nibbles, int>> expected{{noise, 12}, {blank, 4000}, {blank, 4}, {noise, 4}};
  BOOST_REQUIRE_EQUAL(decoded.size(), expected.size());
  for (size_t index = 0; index < expected.size(); ++index) {
    BOOST_CHECK(decoded[index].pixels == pixelsOf(expected[index].first, 3));
    BOOST_CHECK_EQUAL(decoded[index].hundredths, expected[index].second);
  }
}

BOOST_AUTO_TEST_SUITE_END()
