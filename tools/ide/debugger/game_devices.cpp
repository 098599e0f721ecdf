#include "tools/ide/debugger/game_devices.h"

#include "backends/click4/assembly/assembly.h"
#include "backends/click4/font.h"
#include "backends/click4/games/device.h"
#include "backends/click4/games/sprite_sheet.h"

namespace nzc::ide {
namespace {

using click4::DeviceOp;
using runtime::click4::Opcode;
using runtime::click4::side;

constexpr unsigned glyphPitch = click4::glyphWidth + 1;
constexpr uint8_t white = 15;

/// A literal has the complement of its number among the texts for an address, and a string of one byte that byte.
std::string stringAt(const int64_t* words, const ir::Module& module, const runtime::StackMachine& machine) {
  int64_t address = words[0], size = words[1];
  if (address < 0)
    return module.texts[~address];
  std::string text;
  for (int64_t index = 0; index < size; ++index)
    text += char(size == 1 ? address : machine.peek(address + index));
  return text;
}

} // namespace

llvm::Error GameDevices::perform(const ir::DeviceOperation& operation, int64_t* words, const ir::Module& module,
                                 const runtime::StackMachine& machine) {
  // The module has the console's operations first, in the order of their table.
  switch (DeviceOp(&operation - module.deviceOperations.data())) {
  case DeviceOp::Sprite: return placeSprite(stringAt(words, module, machine), words);
  case DeviceOp::Text:
    show(click4::renderText(stringAt(words, module, machine), words[4] & 15), words[2], words[3]);
    break;
  case DeviceOp::Fill: fill(words[0], words[1], words[2], words[3], words[4]); break;
  case DeviceOp::Clear: fill(0, 0, side, side, background = words[0]); break;
  case DeviceOp::Number: showNumber(words[0], words[1], words[2]); break;
  case DeviceOp::Asm: return runAssembly(stringAt(words, module, machine));
  case DeviceOp::Draw: draw(words); break;
  case DeviceOp::Frame: break;
  case DeviceOp::Keys: words[0] = console.keys; break;
  case DeviceOp::Play: console.sounds.push_back({0, uint8_t(words[0] & 15)}); break;
  case DeviceOp::Peek: words[0] = access(Opcode::Load, words[0], words[1], 0); break;
  case DeviceOp::Poke: access(Opcode::Save, words[0], words[1], words[2]); break;
  default: return failure("the debugger lacks the console's operation `" + operation.name + "`");
  }
  return llvm::Error::success();
}

std::array<int64_t, 4> GameDevices::place(const Picture& picture) {
  assert(picture.width <= sheet.width);
  unsigned top = std::exchange(sheet.height, sheet.height + picture.height);
  sheet.cells.resize(size_t(sheet.height) * sheet.width);
  for (size_t row = 0; row < picture.height; ++row)
    std::copy_n(&picture.cells[row * picture.width], picture.width, &sheet.cells[(top + row) * sheet.width]);
  return {0, top, picture.width - 1, picture.height - 1};
}

llvm::Error GameDevices::placeSprite(const std::string& text, int64_t* results) {
  if (!sprites.count(text)) {
    llvm::Expected<Picture> picture = click4::readSprite(text, readBeside);
    if (!picture)
      return picture.takeError();
    sprites[text] = place(*picture);
  }
  llvm::copy(sprites[text], results);
  return llvm::Error::success();
}

/// The operands are the left and top on the sheet, the last column and row, and the screen's x and y.
void GameDevices::draw(const int64_t* operands) {
  Picture part{unsigned(operands[2] & 15) + 1, unsigned(operands[3] & 15) + 1, {}};
  for (unsigned row = 0; row < part.height; ++row)
    for (unsigned column = 0; column < part.width; ++column) {
      uint64_t cell = (uint64_t(operands[1]) + row) * sheet.width + uint8_t(operands[0]) + column;
      part.cells.push_back(cell < sheet.cells.size() ? sheet.cells[cell] : 0);
    }
  show(part, operands[4], operands[5]);
}

/// As on the console, what is past the right edge spills into the next row. What is wider or taller than one `DRAW`
/// takes several, whose places wrap at 256.
void GameDevices::show(const Picture& picture, uint8_t x, uint8_t y) {
  using click4::largestDraw;
  auto along = [](uint8_t start, unsigned offset) {
    return uint8_t(start + offset / largestDraw * largestDraw) + offset % largestDraw;
  };
  for (unsigned row = 0; row < picture.height; ++row)
    for (unsigned column = 0; column < picture.width; ++column)
      console.screen[along(y, row) * side + along(x, column)] = picture.cells[row * picture.width + column];
}

void GameDevices::fill(uint8_t x, uint8_t y, uint8_t width, uint8_t height, int64_t colour) {
  show({width, height, std::vector<uint8_t>(size_t(width) * height, colour & 15)}, x, y);
}

/// See backends/click4/games/numbers.h.
void GameDevices::showNumber(uint8_t x, uint8_t y, uint16_t value) {
  std::string digits = std::to_string(value);
  fill(x, y, glyphPitch * std::exchange(digitsOfNumbers[{x, y}], digits.size()), click4::glyphHeight, background);
  for (char digit : digits)
    show(click4::renderText({&digit, 1}, white), std::exchange(x, x + glyphPitch), y);
}

uint8_t GameDevices::access(Opcode opcode, uint8_t x, uint8_t y, int64_t nibble) {
  console.registers = {uint8_t(nibble & 15), uint8_t(x >> 4), uint8_t(x & 15), uint8_t(y >> 4), uint8_t(y & 15)};
  console.memory[console.pc = 0] = uint8_t(opcode);
  console.step();
  return console.registers[0];
}

/// The lines become a cartridge of their own, which ends by jumping to where it is.
llvm::Error GameDevices::runAssembly(const std::string& text) {
  constexpr uint64_t mostTicks = uint64_t(60) * runtime::click4::ticksPerSecond;
  llvm::Expected<click4::Image> image =
      click4::assembleExtended({"asm", text + "\n@end_of_asm\njmp @end_of_asm\n"}, /*isStrict=*/false);
  if (!image)
    return image.takeError();
  llvm::copy(llvm::ArrayRef(image->nibbles).take_front(runtime::click4::cartridgeSize), console.memory.begin());
  console.pc = console.ticks = 0;
  for (std::optional<unsigned> before; std::exchange(before, console.pc) != console.pc; console.step())
    if (console.ticks > mostTicks)
      return failure("this `asm` does not end, so the debugger cannot run it");
  return llvm::Error::success();
}

} // namespace nzc::ide
