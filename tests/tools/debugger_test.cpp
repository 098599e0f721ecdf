// The debugger does the console's operations itself, so a game must look and sound there as its cartridge does.
// tests/debugger compares its lines and values with CPython's.
#include "runtime/click4/game_monitor.h"
#include "tests/support/testing.h"
#include "tools/ide/debugger/source_debugger.h"

#include <boost/test/data/test_case.hpp>

#include <random>

using namespace nzc;
using namespace nzc::testing;
using namespace nzc::runtime::click4;
using Phase = ide::SourceDebugger::Phase;

namespace {

std::vector<std::string> allGames() {
  std::vector<std::string> paths = filesUnder({"examples", "tests/games"});
  llvm::erase_if(paths, [](const std::string& path) {
    return !llvm::StringRef(path).endswith(".nz") || !mentions(readSource(path), "frame()");
  });
  return paths;
}

std::vector<uint8_t> notesOf(const Console& console) {
  std::vector<uint8_t> notes;
  notes.reserve(console.sounds.size());
  for (Console::Sound sound : console.sounds)
    notes.push_back(sound.note);
  return notes;
}

} // namespace

BOOST_AUTO_TEST_SUITE(tools_debugger)

BOOST_DATA_TEST_CASE(plays_a_game_as_its_cartridge_does, boost::unit_test::data::make(allGames()), path) {
  constexpr int updates = 600, updatesOfPress = 7;
  constexpr uint64_t longestUpdate = uint64_t(1) << 26;
  driver::Job job = jobFor(readSource(path), "click4", path);
  job.emit.runsHere = true;
  backends::Artifact cartridge = take(driver::buildExecutable(job)).artifact;
  std::string output;
  runtime::Streams streams("", output);
  Console console(cartridge.game->memory, &streams);
  GameMonitor game(console, cartridge.game.get());
  std::unique_ptr<ide::SourceDebugger> debugger = take(ide::SourceDebugger::load(job, streams));
  Console& debugged = debugger->devices.console;

  std::mt19937 random(1);
  for (int update = 0; update < updates; ++update) {
    if (update % updatesOfPress == 0)
      console.keys = debugged.keys = random() % 16;
    bool goesOn = game.runUpdate(console.ticks + longestUpdate);
    BOOST_REQUIRE_EQUAL(take(debugger->run(ide::Until::Breakpoint, {}, longestUpdate)) == Phase::AwaitsUpdate, goesOn);
    BOOST_REQUIRE(notesOf(debugged) == notesOf(console));
    // After an error, only the cartridge draws noise.
    if (!goesOn)
      break;
    BOOST_REQUIRE_MESSAGE(std::equal(console.screen.begin(), &console.screen[cartridgeSize], debugged.screen.begin()),
                          "the screens differ in update " << update);
  }
}

BOOST_AUTO_TEST_SUITE_END()
