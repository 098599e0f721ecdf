// The operations of backends/click4/games/device.def, done at once on a console that runs no cartridge.
#pragma once

#include "ir/source/source.h"
#include "runtime/click4/console.h"
#include "runtime/click4/picture.h"
#include "runtime/ir/stack_machine.h"

namespace nzc::ide {

class GameDevices {
public:
  GameDevices(runtime::Streams& streams, FileReader readBeside)
      : console(runtime::click4::Nibbles(), &streams), readBeside(std::move(readBeside)) {}

  /// As `StackMachine::Device`. The machine has the strings that are not literals.
  llvm::Error perform(const ir::DeviceOperation& operation, int64_t* words, const ir::Module& module,
                      const runtime::StackMachine& machine);

  runtime::click4::Console console;

private:
  using Picture = runtime::click4::Picture;

  /// Puts the picture on the sheet. Gives its left and top there, and its last column and row.
  std::array<int64_t, 4> place(const Picture& picture);
  llvm::Error placeSprite(const std::string& text, int64_t* results);
  void draw(const int64_t* operands);
  void show(const Picture& picture, uint8_t x, uint8_t y);
  void fill(uint8_t x, uint8_t y, uint8_t width, uint8_t height, int64_t colour);
  void showNumber(uint8_t x, uint8_t y, uint16_t value);
  /// Runs a `LOAD` or a `SAVE`, so that the host port works too.
  uint8_t access(runtime::click4::Opcode opcode, uint8_t x, uint8_t y, int64_t nibble);
  llvm::Error runAssembly(const std::string& text);

  FileReader readBeside;
  Picture sheet{.height = 0}; ///< The pictures, one below another.
  llvm::StringMap<std::array<int64_t, 4>> sprites;
  std::map<std::pair<uint8_t, uint8_t>, uint8_t> digitsOfNumbers;
  uint8_t background = 0;
};

} // namespace nzc::ide
