#include "runtime/click4/console.h"
#include "runtime/click4/picture.h"
#include "tests/support/testing.h"

#include <lodepng.h>

using namespace nzc::testing;
using namespace nzc::runtime::click4;

namespace {

Nibbles cartridge(const std::string& name) {
  return take(decodeCartridge(readSource("tests/runtime/cartridges/" + name + ".png")));
}

std::string saveAs(const Nibbles& cells, LodePNGColorType type, unsigned depth, bool isInterlaced,
                   unsigned height = side) {
  std::vector<uint8_t> pixels, file;
  for (uint8_t cell : cells)
    llvm::append_range(pixels, palette[cell]);
  lodepng::State state;
  state.info_raw.colortype = LCT_RGB;
  state.encoder.auto_convert = 0;
  state.info_png.color.colortype = type;
  state.info_png.color.bitdepth = depth;
  state.info_png.interlace_method = isInterlaced;
  for (auto [red, green, blue] : llvm::reverse(palette))
    lodepng_palette_add(&state.info_png.color, red, green, blue, 255);
  BOOST_REQUIRE_EQUAL(lodepng::encode(file, pixels, side, height, state), 0U);
  return {file.begin(), file.end()};
}

} // namespace

BOOST_AUTO_TEST_SUITE(runtime_click4)

// The sums were recorded by running these cartridges, with the same keys, under the console's own Lua source.
BOOST_AUTO_TEST_CASE(agrees_with_the_real_console) {
  for (auto [name, expected] : {std::pair("raining_cats", 552619069U),
                                {"snake", 170997660U},
                                {"breakout", 214960049U},
                                {"primes", 491982469U}}) {
    Console console(cartridge(name));
    uint64_t sum = 0;
    auto mix = [&](uint64_t value) { sum = (sum * 31 + value) % 1'000'000'007; };
    for (uint64_t update = 0; update < 600; ++update) {
      console.keys = update / 7 * 5 % 16;
      console.runUntil((update + 1) * 4096);
      llvm::for_each(console.registers, mix);
      std::for_each_n(console.screen.begin(), cartridgeSize, mix);
      mix(console.sounds.size());
    }
    for (Console::Sound sound : console.sounds)
      mix(sound.note);
    BOOST_CHECK_EQUAL(sum, expected);
  }
}

BOOST_AUTO_TEST_CASE(a_cartridge_may_be_saved_again_in_any_form) {
  Nibbles cells = cartridge("snake");
  for (auto [type, depth] :
       {std::pair(LCT_PALETTE, 4U), {LCT_PALETTE, 8U}, {LCT_RGB, 8U}, {LCT_RGBA, 8U}, {LCT_RGB, 16U}, {LCT_RGBA, 16U}})
    for (bool isInterlaced : {false, true})
      BOOST_CHECK(take(decodeCartridge(saveAs(cells, type, depth, isInterlaced))) == cells);
}

BOOST_AUTO_TEST_CASE(a_wrong_picture_is_refused) {
  std::string small = saveAs(cartridge("snake"), LCT_RGB, 8, false, 32);
  BOOST_CHECK(mentions(errorOf(decodeCartridge(small)), "32"));
  BOOST_CHECK(mentions(errorOf(decodeCartridge(small.substr(0, 100))), "PNG"));
}

BOOST_AUTO_TEST_SUITE_END()
