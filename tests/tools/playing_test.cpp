// What `nzc run` does for a game that its cartridge could not.
#include "backends/click4/assembler.h"
#include "runtime/click4/game_monitor.h"
#include "tests/support/cartridges.h"
#include "tests/support/project.h"

#include <llvm/Support/FormatVariadic.h>

using namespace nzc;
using namespace nzc::testing;

namespace {

const std::string prelude = "from click4 import *\n";

/// No compiler can shorten assembly. It takes that many nibbles, and as many ticks.
std::string idling(unsigned nibbles) {
  std::string source = "asm('";
  for (unsigned index = 0; index < nibbles; ++index)
    source += "nop\\n";
  return source + "')";
}

const std::string tooLarge = prelude + "play(1)\n" + idling(5000) + "\nprint('done')\n";

driver::Executable buildToRun(const std::string& source) {
  driver::Job job = jobFor(source, "click4");
  job.emit.runsHere = true;
  return take(driver::buildExecutable(job));
}

/// Counts in a cell that lies among its own code, and writes the count into its own next instruction.
click4::Image countingLoop(bool isInAnnex) {
  using namespace click4;
  Assembler code;
  Label start = code.newLabel(), count = code.newLabel(), changed = code.newLabel();
  code.emit(Opcode::Jmp, coordinates(start));
  if (isInAnnex)
    code.beginAnnex();
  code.bind(start);
  code.point(coordinates(count));
  code.load();
  code.inc(R0);
  code.save();
  code.point(coordinates(changed, 2));
  code.save();
  code.bind(changed);
  code.emit(Opcode::Set, {R5, 0U});
  code.emit(Opcode::Qsnd, {R5});
  code.jump(start);
  code.bind(count);
  code.data(0U);
  Image image = code.finish();
  image.nibbles.resize(std::max<size_t>(image.nibbles.size(), cartridgeSize));
  return image;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(tools_playing, Project)

BOOST_AUTO_TEST_CASE(code_in_the_annex_takes_the_same_time) {
  Console cartridge(countingLoop(false).nibbles), annex(countingLoop(true).nibbles);
  cartridge.runUntil(1000);
  annex.runUntil(1000);
  BOOST_CHECK_GE(annex.pc, annexStart);
  BOOST_REQUIRE_GT(annex.sounds.size(), 16U);
  BOOST_REQUIRE_EQUAL(annex.sounds.size(), cartridge.sounds.size());
  for (size_t index = 0; index < annex.sounds.size(); ++index) {
    BOOST_CHECK_EQUAL(annex.sounds[index].note, (index + 1) % 16);
    BOOST_CHECK_EQUAL(annex.sounds[index].tick, cartridge.sounds[index].tick);
  }
}

BOOST_AUTO_TEST_CASE(a_game_that_is_too_large_runs_but_is_never_written) {
  write("big.nz", tooLarge);
  write("big.png", "old");
  check("nzc run big.nz --target=click4", 0, "done\nbig.nz: warning: the program takes 5");
  check("nzc big.nz --target=click4", 1, "   nibbles  line\n      500");
  check("nzc big.nz --target=click4", 1, "     3  asm('nop");
  check("nzc big.nz --emit=html", 1, "error: the program takes");
  BOOST_CHECK_EQUAL(read("big.png"), "old");
  BOOST_CHECK_EQUAL(buildToRun(tooLarge).artifact.bytes, "");
}

BOOST_AUTO_TEST_CASE(stats_and_a_map_give_the_size_of_each_line) {
  write("game.nz", prelude + idling(7) + "\n" + idling(30) + "\n");
  for (const char* options : {"--stats", "--map=map.png"}) {
    std::string output = shell(std::string("nzc game.nz --target=click4 ") + options).output;
    BOOST_CHECK_MESSAGE(mentions(output, "        30     3  asm(") && mentions(output, "         7     2  asm("),
                        output);
  }
}

BOOST_AUTO_TEST_CASE(late_updates_are_counted_and_explained) {
  write("game.nz",
        prelude + "while True:\n  if keys():\n    for _ in range(9):\n      " + idling(1000) + "\n  frame()\n");
  const std::string command = "nzc run game.nz --target=click4 --stats --trace=trace --keys=";
  check(command + "none:21", 0, "late updates: 0 of 20\n");
  check(command + "none:9,up:3,none:9", 0, "late updates: 3 of 20\n");
  check(command + "none:9,up:3,none:9", 0, "     ticks  line\n      92");
}

BOOST_AUTO_TEST_CASE(an_error_gives_its_line) {
  write("helper.nz", "def pick(i):\n  return [4, 5, 6][i]\n");
  write("game.nz", prelude + "from helper import pick\nwhile True:\n  play(pick(keys()))\n  frame()\n");
  check("nzc run game.nz --target=click4 --keys=up:9,left:9", 1,
        "Traceback (most recent call last):\n  File \"helper.nz\", line 2, in pick\n    return [4, 5, "
        "6][i]\nIndexError\n");
  write("game.nz", prelude + "n = keys() + 1\nwhile True:\n  n += n\n  play(n >> 9)\n");
  check("nzc run game.nz --target=click4", 1, "line 4, in <module>\n    n += n\nOverflowError");
  write("game.nz", prelude + "def f():\n  play(keys())\n  f()\n  play(0)\nf()\n");
  check("nzc run game.nz --target=click4 --ticks=100000000", 1, "in f\n");
}

BOOST_AUTO_TEST_CASE(what_runs_here_is_the_cartridge) {
  const std::string source = prelude + "while True:\n  play([4, 5, 6][keys()])\n  frame()\n";
  BOOST_CHECK(llvm::equal(buildToRun(source).artifact.game->memory, take(decodeCartridge(build(source).bytes))));
}

BOOST_AUTO_TEST_CASE(a_print_takes_no_room_and_makes_no_update_late) {
  auto withLine = [](const std::string& line) {
    return prelude + "while True:\n  n = random()\n  " + line + "\n  play(n)\n  frame()\n";
  };
  driver::Executable loud = buildToRun(withLine("print(f'{n:4}',\n    n * 1000, hex(n))"));
  BOOST_CHECK_EQUAL(loud.judged().size, build(withLine("pass")).size);
  BOOST_CHECK_EQUAL(loud.judged().warning, "");

  std::string output;
  runtime::Streams streams("", output);
  Console console(loud.artifact.game->memory, &streams);
  GameMonitor game(console, loud.artifact.game.get());
  for (int update = 0; update < 4; ++update)
    BOOST_REQUIRE(game.runUpdate(ticksPerSecond));
  streams.flush();
  // As CPython prints it with click4.py.
  BOOST_CHECK_EQUAL(output, "   1 1000 0x1\n  19 19000 0x13\n  72 72000 0x48\n 228 228000 0xe4\n");
  BOOST_CHECK_EQUAL(game.report()->lateUpdates, 0U);
}

BOOST_AUTO_TEST_CASE(a_game_that_only_prints_still_reaches_its_limit) {
  write("game.nz", prelude + "play(0)\nwhile True:\n  print(end='')\n");
  check("nzc run game.nz --target=click4 --ticks=1000", 0, "");
}

BOOST_AUTO_TEST_CASE(what_a_game_does_not_use_costs_nothing) {
  const std::string loop = "while True:\n  play(keys())\n  frame()\n";
  std::string listing = build("from click4 import frame, keys, play\n" + loop).assembly;
  BOOST_CHECK_EQUAL(llvm::StringRef(listing).count("input"), 1U);
  BOOST_CHECK_EQUAL(llvm::StringRef(listing).count("qsnd"), 1U);
  const std::string unused = "def unused():\n  tune([1])\n  fill_clipped(pressed(), 0, 1, 1, 1)\n  TileMap([], 1, 1)\n";
  BOOST_CHECK_EQUAL(build(prelude + unused + loop).assembly, listing);
}

BOOST_AUTO_TEST_CASE(a_computed_text_is_refused) {
  for (const char* text : {"str(keys())", "'HELLO'[:keys()]", "'HELLO'[keys() & 1:]", "chr(65 + keys())"})
    BOOST_CHECK(mentions(errorOf(driver::buildArtifact(jobFor(prelude + "text(0, 0, " + text + ")", "click4"))),
                         "test.nz:2:1: error: this needs one of the strings that are written out"));
}

BOOST_AUTO_TEST_CASE(options_that_cannot_work_are_refused) {
  write("game.nz", prelude + "play(0)\n");
  check("nzc game.nz --target=click4 && nzc run game.png --trace=t", 1, "--trace needs the source of a game");
  check("nzc run game.nz --target=click4 --trace=t --gif=g", 1, "cannot go with");
  check("nzc game.nz --target=click4 --trace=t", 2, "--trace has no effect here");
  check("nzc p.nz --target=bf --emit=html", 2, "--emit=html is for --target=click4");
  check("nzc game.png --emit=html --stats", 2, "--stats has no effect here");
  check("nzc module game.nz", 2, "one file too many");
}

BOOST_AUTO_TEST_SUITE_END()
