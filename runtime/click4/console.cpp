#include "runtime/click4/console.h"

namespace nzc::runtime::click4 {
namespace {

constexpr unsigned firstPortCell = 255 * side + unsigned(Port::Exit), portCells = 4;

/// With an annex a cell can hold any byte, and a game that has gone astray may run it.
constexpr std::array<uint8_t, 256> lengths = [] {
  std::array<uint8_t, 256> all{};
  for (size_t code = 0; code < all.size(); ++code)
    all[code] = 1 + operations[code & 15].operands.size();
  return all;
}();

constexpr unsigned cellAt(unsigned xHigh, unsigned xLow, unsigned yHigh, unsigned yLow) {
  return (16 * yHigh + yLow) * side + 16 * xHigh + xLow;
}

constexpr unsigned memorySizeWithAnnex = cellAt(255, 255, 255, 255) + 16 * (side + 1);

constexpr bool isInAnnex(unsigned address) { return address >= annexStart && address < annexEnd; }

} // namespace

Console::Console(llvm::ArrayRef<uint8_t> image, Streams* host) : memory(image.vec()), host(host) {
  bool hasAnnex = image.size() > annexStart;
  assert((hasAnnex ? image.size() <= annexEnd : image.size() == cartridgeSize) && "it is neither kind of image");
  assert((hasAnnex || std::ranges::max(image) < operations.size()) && "a cell is a nibble");
  memory.resize(hasAnnex ? memorySizeWithAnnex : memorySize);
}

void Console::restart() {
  registers = {};
  screen = {};
  pc = ticks = 0;
  sounds.clear();
  exitStatus.reset();
  highOutput = lowInput = std::nullopt;
}

void Console::draw() {
  const auto& r = registers;
  unsigned from = cellAt(r[0], r[1], r[2], r[3]), to = cellAt(r[6] & 15, r[7] & 15, r[8] & 15, r[9] & 15);
  for (size_t row = 0; row <= (r[5] & 15); ++row)
    for (size_t column = 0; column <= (r[4] & 15); ++column)
      screen[to + row * side + column] = memory[from + row * side + column] & 15;
}

uint8_t Console::readPort(Port port) {
  hasUsedPort = true;
  if (port == Port::Status)
    return uint8_t(!hostHasInput                                     ? InputStatus::NoHost
                   : lowInput || host->peek() != Streams::endOfInput ? InputStatus::Waiting
                                                                     : InputStatus::Ended);
  if (port != Port::Input)
    return 0;
  if (lowInput)
    return *std::exchange(lowInput, {});
  int byte = std::max(host->read(), 0);
  lowInput = byte & 15;
  return byte >> 4;
}

void Console::writePort(Port port, uint8_t nibble) {
  hasUsedPort = true;
  if (port == Port::Exit)
    exitStatus = nibble;
  else if (port == Port::Output && highOutput)
    host->write(uint8_t(*std::exchange(highOutput, {}) << 4 | nibble));
  else if (port == Port::Output)
    highOutput = nibble;
}

void Console::attach(Meter& attached) {
  meter = &attached;
  for (size_t address = 0; address < (memory.size() > memorySize ? annexEnd : cartridgeSize); ++address) {
    zones.push_back(meter->zoneAt(address));
    isWatched.push_back(meter->zones()[zones.back()].sort == Meter::Zone::Sort::Own ||
                        (meter->tokenFetch && address == meter->tokenFetch->address));
  }
}

void Console::runUntil(uint64_t lastTick) {
  assert((pc < cartridgeSize || isInAnnex(pc)) && "code runs nowhere else");
  meter ? execute<true>(lastTick) : execute<false>(lastTick);
}

template <bool isMetered> void Console::execute(uint64_t lastTick) {
  // Locals, as the compiler must assume that a store to memory can change any member.
  unsigned next = pc;
  uint64_t now = ticks;
  uint8_t *const cells = memory.data(), *const r = registers.data();
  std::array<uint8_t, 5> wrapped{};
  for (lastTick = exitStatus ? 0 : lastTick; now + lengths[cells[next]] <= lastTick;) {
    const uint8_t* code = &cells[next];
    if (next + wrapped.size() > cartridgeSize && next < cartridgeSize) [[unlikely]] {
      // An operand is read from just after a counter that wraps, so the first beyond the end comes from cell 4096.
      for (unsigned index = 0; index < wrapped.size(); ++index)
        wrapped[index] = memory[index ? (next + index - 1) % cartridgeSize + 1 : next];
      code = wrapped.data();
    }
    if (isMetered && isWatched[next]) {
      bool isFetch = meter->tokenFetch && next == meter->tokenFetch->address;
      meter->enter(zones[isFetch ? meter->tokenFetch->tokenAddress(registers) % cartridgeSize : next], now);
    }
    // The length is spelled out in each case so that the next instruction need not wait for a table.
    auto take = [&](Opcode opcode) {
      now += lengths[size_t(opcode)];
      next += lengths[size_t(opcode)];
    };
    auto operand = [&](size_t index) -> uint8_t& { return r[code[index] & 15]; };
    using enum Opcode;
    switch (Opcode(code[0])) {
    case Set: take(Set), operand(1) = code[2]; break;
    case Copy: take(Copy), operand(1) = operand(2); break;
    // The high digit of an address in the annex goes on counting.
    case Inc: take(Inc), operand(1) = operand(1) == 15 ? 0 : operand(1) + 1; break;
    case Dec: take(Dec), operand(1) = operand(1) == 0 ? 15 : operand(1) - 1; break;
    case Nand: take(Nand), operand(1) = ~(operand(2) & operand(3)) & 15; break;
    case Crsz:
      take(Crsz);
      // The hint keeps this a branch, which is predicted. As arithmetic, the next instruction would wait for it.
      if (!operand(1)) [[unlikely]]
        next += 2;
      break;
    case Jmp: take(Jmp), next = cellAt(code[1], code[2], code[3], code[4]); break;
    case Rjmp: take(Rjmp), next += code[1] + 1; break;
    case Input: take(Input), operand(1) = keys; break;
    case Draw: take(Draw), draw(); break;
    case Qsnd: take(Qsnd), sounds.push_back({now, uint8_t(operand(1) & 15)}); break;
    case Load:
    case Save: {
      take(Load);
      unsigned cell = cellAt(r[1], r[2], r[3], r[4]);
      if (cell - firstPortCell >= portCells || !host) [[likely]] {
        Opcode(code[0]) == Load ? r[0] = cells[cell] : cells[cell] = r[0];
      } else if (Opcode(code[0]) == Load) {
        r[0] = readPort(Port(16 * r[1] + r[2]));
      } else {
        writePort(Port(16 * r[1] + r[2]), r[0]);
        lastTick = exitStatus ? 0 : lastTick;
      }
      break;
    }
    default: take(Nop);
    }
    if (next >= cartridgeSize && !isInAnnex(next))
      next %= cartridgeSize;
  }
  pc = next;
  ticks = now;
}

} // namespace nzc::runtime::click4
