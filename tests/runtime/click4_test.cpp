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

// The sums were recorded by running these cartridges, with the same keys, under the console's own Lua source. They
// cover the registers and the sounds after every tick, and the screen after every `DRAW`.
BOOST_AUTO_TEST_CASE(agrees_with_the_real_console) {
  for (auto [name, expected] : {std::pair("raining_cats", 367179582U),
                                {"snake", 391178280U},
                                {"breakout", 940158412U},
                                {"primes", 48874789U},
                                {"mixed_game", 717065397U}}) {
    Console console(cartridge(name));
    uint64_t sum = 0;
    auto mix = [&](uint64_t value) { sum = (sum * 31 + value) % 1'000'000'007; };
    for (uint64_t tick = 0; tick < uint64_t(300) * ticksPerUpdate; ++tick) {
      console.keys = tick / ticksPerUpdate / 7 * 5 % 16;
      bool draws = Opcode(console.memory[console.pc]) == Opcode::Draw;
      console.runUntil(tick + 1);
      uint64_t state = console.sounds.size();
      for (uint8_t value : console.registers)
        state = (state * 17 + value) % 1'000'003;
      mix(state);
      std::for_each_n(console.screen.begin(), draws ? cartridgeSize : 0, mix);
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
