#include "runtime/click4/console.h"

namespace nzc::runtime::click4 {
namespace {

constexpr unsigned firstPortCell = 255 * side + unsigned(Port::Exit);

constexpr std::array<uint8_t, 16> lengths = [] {
  std::array<uint8_t, 16> all{};
  for (size_t code = 0; code < all.size(); ++code)
    all[code] = 1 + operations[code].operands.size();
  return all;
}();

constexpr unsigned cellAt(unsigned xHigh, unsigned xLow, unsigned yHigh, unsigned yLow) {
  return (16 * yHigh + yLow) * side + 16 * xHigh + xLow;
}

} // namespace

Console::Console(const Nibbles& cartridge, Streams* host) : host(host) {
  assert(std::ranges::max(cartridge) < operations.size() && "a cell is a nibble");
  std::ranges::copy(cartridge, memory.begin());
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
  unsigned from = cellAt(r[0], r[1], r[2], r[3]), to = cellAt(r[6], r[7], r[8], r[9]);
  for (size_t row = 0; row <= r[5]; ++row)
    std::copy_n(&memory[from + row * side], r[4] + 1, &screen[to + row * side]);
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
  for (size_t address = 0; address < cartridgeSize; ++address) {
    zones.push_back(meter->zoneAt(address));
    isWatched.push_back(meter->zones()[zones.back()].sort == Meter::Zone::Sort::Own ||
                        (meter->tokenFetch && address == meter->tokenFetch->address));
  }
}

void Console::runUntil(uint64_t lastTick) {
  assert(pc < cartridgeSize && "code runs only within the cartridge");
  meter ? execute<true>(lastTick) : execute<false>(lastTick);
}

template <bool isMetered> void Console::execute(uint64_t lastTick) {
  // Locals, as the compiler must assume that a store to memory can change any member.
  unsigned next = pc;
  uint64_t now = ticks;
  uint8_t* r = registers.data();
  std::array<uint8_t, 5> wrapped{};
  for (lastTick = exitStatus ? 0 : lastTick; now + lengths[memory[next]] <= lastTick; next %= cartridgeSize) {
    const uint8_t* code = &memory[next];
    if (next + wrapped.size() > cartridgeSize) [[unlikely]] {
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
    using enum Opcode;
    switch (Opcode(code[0])) {
    case Set: take(Set), r[code[1]] = code[2]; break;
    case Copy: take(Copy), r[code[1]] = r[code[2]]; break;
    case Inc: take(Inc), r[code[1]] = (r[code[1]] + 1) & 15; break;
    case Dec: take(Dec), r[code[1]] = (r[code[1]] - 1) & 15; break;
    case Nand: take(Nand), r[code[1]] = ~(r[code[2]] & r[code[3]]) & 15; break;
    case Crsz: take(Crsz), next += r[code[1]] ? 0 : 2; break;
    case Jmp: take(Jmp), next = cellAt(code[1], code[2], code[3], code[4]); break;
    case Rjmp: take(Rjmp), next += code[1] + 1; break;
    case Input: take(Input), r[code[1]] = keys; break;
    case Draw: take(Draw), draw(); break;
    case Qsnd: take(Qsnd), sounds.push_back({now, r[code[1]]}); break;
    case Load:
    case Save: {
      take(Load);
      unsigned cell = cellAt(r[1], r[2], r[3], r[4]);
      if (cell < firstPortCell || !host) [[likely]] {
        Opcode(code[0]) == Load ? r[0] = memory[cell] : memory[cell] = r[0];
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
  }
  pc = next;
  ticks = now;
}

} // namespace nzc::runtime::click4
