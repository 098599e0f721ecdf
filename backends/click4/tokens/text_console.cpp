// The screen has 8 lines of 16 characters. It cannot be read, so it does not scroll: after the last line comes the
// first.
#include "backends/click4/tokens/text_console.h"

#include "backends/click4/font.h"
#include "backends/click4/tables.h"

namespace nzc::click4 {
namespace {

constexpr std::array cursor{R6, R7, R8, R9}; // As `DRAW` takes it.

/// A line is 8 pixels, and its glyphs fill the last 5; the font's rows are the last 5 of the cartridge. So the low
/// nibble of y, with its top bit set, is the font's row.
constexpr unsigned lineHeight = 8, fontAddress = cartridgeSize - glyphHeight * side, ink = 15;

} // namespace

unsigned fontStart() { return fontAddress; }

void TextConsole::pointAtPort(Assembler& code, Port port) { code.point({15U, unsigned(port) % 16, 15U, 15U}); }

unsigned TextConsole::addContinuation(Label label) {
  continuations.push_back(label);
  return continuations.size() - 1;
}

void TextConsole::emitRead(Label onByte) {
  Label keyboard = code.newLabel();
  code.mark("input");
  code.bind(read);
  pointAtPort(code, Port::Status);
  code.load(R5);
  code.set(lowNibble, 0U);
  code.set(highNibble, 0U);
  if (hasScreen)
    code.jumpIfZero(R5, keyboard);
  code.dec(R5);
  code.jumpIfNonZero(R5, onByte);
  pointAtPort(code, Port::Input);
  code.load(highNibble);
  code.load(lowNibble);
  code.jump(onByte);
  if (!hasScreen)
    return;
  code.bind(keyboard);
  emitKeyboard(onByte);
}

/// Up and down choose a character, right types it, and left ends the line. R5 holds the keys, 0 at first.
void TextConsole::emitKeyboard(Label onByte) {
  constexpr Register keys = R5;
  constexpr unsigned up = 1, right = 2, down = 4, left = 8, typed = 15;
  Label wait = code.newLabel(), afterTyping = code.newLabel(), afterErasing = code.newLabel(),
        afterEnding = code.newLabel(), highNibbles = code.newLabel();
  code.mark("keyboard");
  Label handle = code.here();
  unsigned subtracted = 0;
  auto onKey = [&](unsigned key, llvm::function_ref<void()> body) {
    unsigned difference = (key - std::exchange(subtracted, key)) & 15;
    difference < 8 ? code.dec(keys, difference) : code.inc(keys, 16 - difference);
    code.ifZero(keys, body);
  };
  pointAtState(code, CandidateLow);
  code.load(lowNibble);
  code.set(R2, CandidateHigh);
  code.load();
  onKey(up, [&] {
    code.inc(lowNibble);
    code.ifZero(lowNibble, [&] { code.inc(R0); });
  });
  onKey(down, [&] {
    code.ifZero(lowNibble, [&] { code.dec(R0); });
    code.dec(lowNibble);
  });
  code.save();
  code.mask(highNibble, R0, 3, highNibble);
  code.set(R2, CandidateLow);
  code.save(lowNibble);
  std::array table = coordinates(highNibbles);
  code.set(R1, table[0]);
  code.copy(R2, highNibble);
  code.set(R3, table[2]);
  code.set(R4, table[3]);
  code.load(highNibble);

  previewing = addContinuation(wait);
  code.set(afterWriting, *previewing);
  auto chooseLineEnd = [&] {
    code.set(highNibble, 0U);
    code.set(lowNibble, unsigned('\n'));
  };
  onKey(left, [&] {
    code.set(highNibble, 2U);
    code.set(lowNibble, 0U);
    code.set(afterWriting, addContinuation(afterErasing));
  });
  onKey(right, [&] { code.set(afterWriting, addContinuation(afterTyping)); });
  onKey(typed, [&] { code.jump(onByte); });
  code.jump(draw);

  code.bind(afterErasing);
  chooseLineEnd();
  code.set(afterWriting, addContinuation(afterEnding));
  code.jump(draw);
  code.bind(afterEnding);
  chooseLineEnd();
  code.jump(onByte);
  code.bind(afterTyping);
  code.set(keys, typed);
  code.jump(handle);
  code.bind(wait);
  code.emit(Opcode::Input, {keys});
  code.jumpIfNonZero(keys, wait);
  Label press = code.here();
  code.emit(Opcode::Input, {keys});
  code.jumpIfZero(keys, press);
  code.jump(handle);
  // The choice starts at `0`: upwards come the digits and then the small letters, downwards the signs and the space.
  code.keepTogether(16);
  code.bind(highNibbles);
  for (unsigned high : {3, 6, 7, 2})
    code.data(high);
}

void TextConsole::emitWrite() {
  code.mark("output");
  code.bind(write);
  pointAtPort(code, Port::Output);
  code.save(highNibble);
  code.save(lowNibble);
  Label done = code.newLabel();
  if (hasScreen) {
    emitGlyph();
    if (previewing) {
      code.copy(R0, afterWriting);
      code.dec(R0, *previewing);
      code.jumpIfZero(R0, done);
    }
    emitAdvance(done);
  }
  code.bind(done);
  for (Label continuation : llvm::ArrayRef(continuations).drop_back()) {
    code.jumpIfZero(afterWriting, continuation);
    code.dec(afterWriting);
  }
  code.jump(continuations.back());
  if (hasScreen)
    emitStrip();
}

/// Leaves the cursor in its registers, with y already that of the next line but for the carry.
void TextConsole::emitGlyph() {
  Label row = code.newLabel();
  code.mark("screen");
  code.bind(draw);
  // A control character ends the line, by being a space in its last column.
  code.copy(R5, highNibble);
  code.ifZero(R5, [&] {
    code.set(highNibble, 2U);
    code.set(lowNibble, 0U);
  });
  code.inc(highNibble, 2);
  code.mask(R0, highNibble, 8, R0);
  code.ifNonZero(R0, [&] { code.dec(highNibble, 2); });
  code.dec(highNibble, 4);
  // No register is left for the character, so it goes into the two `SET`s that point at its glyph.
  code.point(coordinates(row, 2));
  code.save(highNibble);
  code.point(coordinates(row, 5));
  code.save(lowNibble);
  pointAtState(code, CursorStart);
  for (unsigned cell = 0; cell < cursor.size(); ++cell) {
    code.set(R2, cell);
    code.load(cursor[cell]);
  }
  code.ifZero(R5, [&] {
    code.set(R6, 3U);
    code.set(R7, 12U);
  });
  code.inc(R9, lineHeight - glyphHeight);

  code.bind(row);
  code.emit(Opcode::Set, {R1, 0U});
  code.emit(Opcode::Set, {R2, 0U});
  code.set(R3, fontAddress / side / 16);
  code.set(R5, 7U);
  code.invert(R4, R9);
  code.nand(R4, R4, R5);
  code.load(R1);
  std::array source = coordinates(strip);
  code.set(R0, source[0]);
  code.set(R2, source[2]);
  code.set(R3, source[3]);
  code.set(R4, glyphWidth - 1);
  code.set(R5, 0U);
  code.emit(Opcode::Draw);
  code.inc(R9);
  code.set(R0, 7U);
  code.nand(R0, R0, R9);
  code.inc(R0);
  code.jumpIfNonZero(R0, row);
}

void TextConsole::emitAdvance(Label done) {
  auto saveCursor = [&](unsigned cells) {
    pointAtState(code, CursorStart);
    for (unsigned cell = 0; cell < cells; ++cell) {
      code.set(R2, cell);
      code.save(cursor[cell]);
    }
  };
  Label newLine = code.newLabel();
  code.inc(R7, glyphWidth + 1);
  code.ifZero(R7, [&] { code.inc(R6); });
  code.set(R0, 4U);
  code.nand(R0, R0, R6);
  code.inc(R0);
  code.jumpIfNonZero(R0, newLine);
  saveCursor(2);
  code.jump(done);

  code.bind(newLine);
  code.ifZero(R9, [&] { code.inc(R8); });
  code.mask(R8, R8, 3, R0);
  for (auto [target, value] :
       {std::pair(R0, +Zeros), {R1, 0}, {R2, tablePage}, {R3, 0}, {R4, 15}, {R5, lineHeight - 1}})
    code.set(target, unsigned(value));
  for (unsigned quarter = 0; quarter < 4; ++quarter) {
    code.dec(R6);
    code.emit(Opcode::Draw);
  }
  saveCursor(4);
}

void TextConsole::emitFont() {
  code.mark("font");
  code.placeAt(fontAddress);
  for (unsigned row = 0; row < glyphHeight; ++row)
    for (unsigned glyph = 0; glyph < glyphCount; ++glyph)
      code.data(offsetInStrip(glyphRow(firstGlyph + glyph, row)));
}

void TextConsole::emitStrip() {
  code.keepTogether(16);
  code.bind(strip);
  for (unsigned pixel : pixelStrip)
    code.data(pixel * ink);
}

} // namespace nzc::click4
