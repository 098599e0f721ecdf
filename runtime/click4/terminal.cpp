// Each character shows two pixels: an upper half block in one colour on a background of another.
#include "runtime/click4/terminal.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

#include <termios.h>
#include <thread>
#include <unistd.h>

namespace nzc::runtime::click4 {
namespace {

constexpr unsigned framesPerSecond = 60;
/// A terminal reports no releases, so a key counts as held for this long after it is typed or repeated.
constexpr uint64_t holdTicks = ticksPerSecond / 8;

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

/// False if the player wants to stop.
bool readKeys(Console& console, uint64_t& heldUntil) {
  constexpr llvm::StringLiteral arrows = "ACBD", letters = "wdsa"; // In the order of the keys' bits.
  std::array<char, 64> buffer{};
  llvm::StringRef typed(buffer.data(), std::max<ssize_t>(read(STDIN_FILENO, buffer.data(), buffer.size()), 0));
  if (console.ticks >= heldUntil)
    console.keys = 0;
  for (; !typed.empty(); typed = typed.substr(1)) {
    bool isArrow = typed.size() > 2 && (typed.consume_front("\33[") || typed.consume_front("\33O"));
    if (llvm::StringRef("q\3\33").contains(typed[0]))
      return false;
    if (size_t bit = (isArrow ? arrows : letters).find(typed[0]); bit != llvm::StringRef::npos) {
      console.keys = 1 << bit;
      heldUntil = console.ticks + holdTicks;
    }
  }
  return true;
}

} // namespace

bool isOnTerminal() {
  return llvm::sys::Process::StandardInIsUserInput() && llvm::sys::Process::StandardOutIsDisplayed();
}

void playInTerminal(Console& console) {
  termios before{};
  tcgetattr(STDIN_FILENO, &before);
  termios raw = before;
  cfmakeraw(&raw);
  raw.c_cc[VMIN] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  llvm::raw_ostream& out = llvm::outs();
  out << "\33[?1049h\33[?25l\33[2J\33[33;1Harrows or w a s d to play, q to leave";
  auto restore = llvm::make_scope_exit([&] {
    (out << "\33[0m\33[?25h\33[?1049l").flush();
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &before);
  });
  std::optional<Nibbles> shown;
  uint64_t heldUntil = 0, lastTick = console.ticks;
  for (auto due = std::chrono::steady_clock::now(); readKeys(console, heldUntil);) {
    console.runUntil(lastTick += ticksPerSecond / framesPerSecond);
    out << changedRows(console, shown);
    if (!console.sounds.empty())
      out << "\33[0m\33[33;50H\33[K♪ " << soundNames[console.sounds.back().note];
    console.sounds.clear();
    out.flush();
    std::this_thread::sleep_until(due += std::chrono::nanoseconds(std::chrono::seconds(1)) / framesPerSecond);
  }
}

} // namespace nzc::runtime::click4
