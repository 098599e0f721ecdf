// Each character shows two pixels: an upper half block in one colour on a background of another.
#include "runtime/click4/terminal.h"

#include "runtime/click4/raw_terminal.h"
#include "runtime/click4/terminal_keys.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

#include <thread>

namespace nzc::runtime::click4 {
namespace {

constexpr unsigned framesPerSecond = 60;
constexpr unsigned helpRow = side / 2 + 1, captionRow = helpRow + 1, soundColumn = 50;

std::string changedRows(const Console& console, std::optional<Nibbles>& shown) {
  std::string text;
  for (size_t y = 0; y < side; y += 2) {
    const uint8_t* row = &console.screen[y * side];
    if (shown && std::equal(row, row + size_t(2) * side, &(*shown)[y * side]))
      continue;
    text += llvm::formatv("\33[{0};1H", y / 2 + 1);
    for (size_t x = 0; x < side; ++x) {
      auto [top, bottom] = std::pair(palette[row[x]], palette[row[x + side]]);
      if (!x || row[x] != row[x - 1] || row[x + side] != row[x + side - 1])
        text += llvm::formatv("\33[38;2;{0};{1};{2};48;2;{3};{4};{5}m", +top[0], +top[1], +top[2], +bottom[0],
                              +bottom[1], +bottom[2]);
      text += "▀";
    }
  }
  std::copy_n(console.screen.begin(), cartridgeSize, shown.emplace().begin());
  return text;
}

/// It takes the place of the rest of the row.
std::string label(unsigned row, unsigned column, llvm::StringRef text) {
  return llvm::formatv("\33[0m\33[{0};{1}H\33[K{2}", row, column, text);
}

/// As much of it as fits under the screen, with nothing that would move the cursor.
std::string lastLineOf(llvm::StringRef printed) {
  printed = printed.rtrim('\n');
  std::string line = printed.substr(printed.rfind('\n') + 1, side).str();
  std::ranges::replace_if(line, std::not_fn(llvm::isPrint), '?');
  return line;
}

/// `printed` is where the console's host writes.
void play(GameMonitor& game, const RunOptions& options, const std::string& printed) {
  Console& console = game.console;
  std::string caption = game.map ? game.map->caption : "";
  RawTerminal terminal;
  terminal.write(label(helpRow, 1, "arrows or w a s d to play, q to leave") +
                 (caption.empty() ? "" : label(captionRow, 1, caption)));
  TerminalKeys keys;
  std::optional<Nibbles> shown;
  size_t printedBefore = 0;
  uint64_t now = console.ticks;
  auto hasFailed = [&] { return game.report() && game.report()->failure && console.exitStatus; };
  for (auto due = std::chrono::steady_clock::now(); !options.isStopped() && !hasFailed();) {
    std::optional<std::string> typed = terminal.read();
    keys.read(typed.value_or(""), now);
    if (!typed || keys.wantsToLeave)
      return;
    console.keys = keys.held(now);
    game.runUntil(now += ticksPerSecond / framesPerSecond);
    console.host->flush();
    std::string changes = changedRows(console, shown);
    if (!console.sounds.empty())
      changes += label(helpRow, soundColumn, "♪ " + soundNames[console.sounds.back().note].str());
    console.sounds.clear();
    if (std::exchange(printedBefore, printed.size()) != printed.size())
      changes += label(captionRow + !caption.empty(), 1, lastLineOf(printed));
    terminal.write(changes);
    // After a pause of the process, the game goes on from where it was.
    due = std::max(due + std::chrono::nanoseconds(std::chrono::seconds(1)) / framesPerSecond,
                   std::chrono::steady_clock::now() - std::chrono::milliseconds(100));
    std::this_thread::sleep_until(due);
  }
}

} // namespace

bool isOnTerminal() {
  return llvm::sys::Process::StandardInIsUserInput() && llvm::sys::Process::StandardOutIsDisplayed();
}

void playInTerminal(GameMonitor& game, const RunOptions& options) {
  std::string printed;
  Streams kept("", printed);
  Streams* host = std::exchange(game.console.host, &kept);
  game.console.hostHasInput = false;
  play(game, options, printed);
  game.console.host = host;
  host->write(printed);
}

} // namespace nzc::runtime::click4
