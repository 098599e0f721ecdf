#include "runtime/click4/trace.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime::click4 {
namespace {

constexpr uint64_t longestUpdate = uint64_t(300) * ticksPerSecond;

void writeSounds(llvm::raw_ostream& out, llvm::ArrayRef<Console::Sound> sounds) {
  for (Console::Sound sound : sounds)
    out << "play " << unsigned(sound.note) << '\n';
}

void writeChangedRows(llvm::raw_ostream& out, const Console& console, Nibbles& shown) {
  for (size_t y = 0; y < side; ++y) {
    llvm::ArrayRef row(&console.screen[y * side], side);
    if (row.equals({&shown[y * side], side}))
      continue;
    llvm::copy(row, &shown[y * side]);
    out << "row " << y << ' ';
    for (uint8_t colour : row)
      out << llvm::hexdigit(colour & 15, /*LowerCase=*/true);
    out << '\n';
  }
}

} // namespace

std::string traceGame(GameMonitor& game, llvm::ArrayRef<KeyStep> script, uint64_t lastTick, const RunOptions& options) {
  assert(game.map && "only the compiler knows where the frames are");
  Console& console = game.console;
  std::string trace;
  llvm::raw_string_ostream out(trace);
  Nibbles shown{};
  size_t soundsWritten = 0;
  for (KeyStep step : script)
    for (uint64_t update = 0; update < step.updates && !options.isStopped(); ++update) {
      console.keys = step.keys;
      bool isAtFrame = game.runUpdate(std::min(lastTick, console.ticks + longestUpdate));
      writeSounds(out, llvm::ArrayRef(console.sounds).drop_front(std::exchange(soundsWritten, console.sounds.size())));
      // After an error the screen has noise on it.
      if (const std::optional<GameReport::Failure>& failure = game.report()->failure)
        return trace + "error " + failure->message + '\n';
      writeChangedRows(out, console, shown);
      if (!isAtFrame)
        return trace + (console.exitStatus ? "end\n" : "stuck\n");
      out << "frame\n";
    }
  return trace;
}

} // namespace nzc::runtime::click4
