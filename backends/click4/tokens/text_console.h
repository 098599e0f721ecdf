// Bytes in and out for the token machine: through the host port, and on the screen and keys of the real console.
#pragma once

#include "backends/click4/assembler.h"

namespace nzc::click4 {

/// A byte is in these two.
inline constexpr Register lowNibble = R7, highNibble = R8;
/// Tells `write` where to go on: an index into its list.
inline constexpr Register afterWriting = R10;

/// The first cell of the font, which runs to the end of the cartridge.
unsigned fontStart();

class TextConsole {
public:
  TextConsole(Assembler& code, bool hasScreen) : code(code), hasScreen(hasScreen) {}

  static void pointAtPort(Assembler& code, Port port);

  /// Both leave R11 to R15 alone. `onByte` is where a read goes on, with 0 at the end of the input.
  void emitRead(Label onByte);
  /// Must come after `emitRead`, which adds continuations of its own.
  void emitWrite();
  void emitFont();

  unsigned addContinuation(Label label);

  Assembler& code;
  const bool hasScreen;
  const Label read = code.newLabel(), write = code.newLabel();

private:
  void emitKeyboard(Label onByte);
  void emitGlyph();
  void emitStrip();
  void emitAdvance(Label done);

  const Label draw = code.newLabel(), strip = code.newLabel();
  std::vector<Label> continuations;
  std::optional<unsigned> previewing;
};

} // namespace nzc::click4
