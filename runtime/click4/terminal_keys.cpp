#include "runtime/click4/terminal_keys.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime::click4 {
namespace {

constexpr char escape = '\33', controlC = '\3';
constexpr llvm::StringLiteral arrows = "ACBD", letters = "wdsa"; // In the order of the keys' bits.

/// With no releases, a key counts as held for this long after it is typed or repeated.
constexpr uint64_t typedTicks = ticksPerSecond / 8;
/// A game looks at the keys once an update, and must see even the shortest tap.
constexpr uint64_t tapTicks = ticksPerUpdate * 3 / 2;
/// An Escape that nothing follows within this time is the key itself.
constexpr uint64_t escapeTicks = ticksPerSecond / 20;

unsigned numberOr(llvm::StringRef digits, unsigned otherwise) {
  unsigned number = 0;
  return llvm::to_integer(digits, number, 10) ? number : otherwise;
}

} // namespace

void TerminalKeys::read(llvm::StringRef typed, uint64_t now) {
  if (!typed.empty())
    lastInput = now;
  std::string all = unfinished + typed.str();
  llvm::StringRef rest = all;
  while (!rest.empty() && rest != llvm::StringRef(&escape, 1)) {
    if (!rest.startswith("\33[") && !rest.startswith("\33O")) {
      onCharacter(uint8_t(rest[0]), Event::Press, now);
      rest = rest.drop_front();
      continue;
    }
    size_t end = rest.find_if([](char each) { return each >= '@'; }, 2);
    if (end == llvm::StringRef::npos)
      break;
    onSequence(rest.slice(2, end), rest[end], now);
    rest = rest.drop_front(end + 1);
  }
  unfinished = rest.str();
  wantsToLeave |= unfinished.size() == 1 && now - lastInput >= escapeTicks;
}

/// A key's parameters are `code;modifiers:event`, of which any may be left out.
void TerminalKeys::onSequence(llvm::StringRef parameters, char ending, uint64_t now) {
  constexpr unsigned releasesFlag = 2, controlModifier = 4;
  if (parameters.consume_front("?")) {
    reportsReleases |= ending == 'u' && (numberOr(parameters, 0) & releasesFlag);
    return;
  }
  auto [codes, details] = parameters.split(';');
  auto [modifiers, eventNumber] = details.split(';').first.split(':');
  auto event = Event(std::clamp(numberOr(eventNumber, 1), unsigned(Event::Press), unsigned(Event::Release)));
  unsigned code = numberOr(codes.split(':').first, 0);
  bool hasControl = (numberOr(modifiers, 1) - 1) & controlModifier;
  if (ending == 'u')
    onCharacter(hasControl && code == 'c' ? controlC : code, event, now);
  else if (ending == 'O') // The focus has gone, and the releases with it.
    keys = {};
  else
    onKey(arrows.find(ending), event, now);
}

void TerminalKeys::onCharacter(unsigned code, Event event, uint64_t now) {
  if (code == 'q' || code == controlC || code == escape)
    wantsToLeave |= event != Event::Release;
  else if (code < 128)
    onKey(letters.find(char(code)), event, now);
}

void TerminalKeys::onKey(size_t bit, Event event, uint64_t now) {
  if (bit >= keys.size())
    return;
  if (!reportsReleases) {
    keys = {};
    keys[bit].heldUntil = now + typedTicks;
    return;
  }
  keys[bit].isDown = event != Event::Release;
  if (event == Event::Press)
    keys[bit].heldUntil = now + tapTicks;
}

uint8_t TerminalKeys::held(uint64_t now) const {
  unsigned bits = 0;
  for (size_t bit = 0; bit < keys.size(); ++bit)
    bits |= unsigned(keys[bit].isDown || now < keys[bit].heldUntil) << bit;
  return bits;
}

} // namespace nzc::runtime::click4
