// The facts of the Click4 console, for the assembler, the disassembler and the interpreter alike.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>

namespace nzc::runtime::click4 {

inline constexpr unsigned side = 64, cartridgeSize = side * side;
/// Coordinates go up to 255 and are not masked, and `DRAW` reads up to 15 cells beyond them.
inline constexpr unsigned memorySize = (255 + 15) * (side + 1) + 1;
inline constexpr unsigned ticksPerSecond = 122880, ticksPerUpdate = ticksPerSecond / 30;

/// The annex is our own invention: more memory, in which code runs, for a game that is too large for a cartridge. The
/// high digit of the y of its cells is above 15, so no cartridge can reach it, and code takes the same time there.
inline constexpr unsigned annexStart = 272 * side, annexEnd = 256 * 16 * side;

using Nibbles = std::array<uint8_t, cartridgeSize>;

enum class Opcode : uint8_t { Nop, Set, Copy, Inc, Dec, Nand, Crsz, Jmp, Rjmp, Load, Save, Input, Draw, Qsnd };

struct Operation {
  llvm::StringLiteral name;
  llvm::StringLiteral operands; ///< `r` for a register, `v` for a number.
};

inline constexpr std::array<Operation, 16> operations{{{"nop", ""},
                                                       {"set", "rv"},
                                                       {"copy", "rr"},
                                                       {"inc", "r"},
                                                       {"dec", "r"},
                                                       {"nand", "rrr"},
                                                       {"crsz", "r"},
                                                       {"jmp", "vvvv"},
                                                       {"rjmp", "v"},
                                                       {"load", ""},
                                                       {"save", ""},
                                                       {"input", "r"},
                                                       {"draw", ""},
                                                       {"qsnd", "r"},
                                                       {"", ""},
                                                       {"", ""}}};

inline constexpr std::array<std::array<uint8_t, 3>, 16> palette{{{31, 31, 31},
                                                                 {255, 0, 0},
                                                                 {255, 109, 0},
                                                                 {255, 218, 0},
                                                                 {182, 255, 0},
                                                                 {72, 255, 0},
                                                                 {0, 255, 36},
                                                                 {0, 255, 145},
                                                                 {0, 255, 255},
                                                                 {0, 145, 255},
                                                                 {0, 36, 255},
                                                                 {72, 0, 255},
                                                                 {182, 0, 255},
                                                                 {255, 0, 218},
                                                                 {255, 0, 109},
                                                                 {223, 223, 223}}};

inline constexpr std::array<llvm::StringLiteral, 16> soundNames{"rest", "a", "a#", "b", "c",  "c#",   "d",    "d#",
                                                                "e",    "f", "f#", "g", "g#", "meow", "alt2", "alt3"};
/// By bit, from the lowest.
inline constexpr std::array<llvm::StringLiteral, 4> keyNames{"up", "right", "down", "left"};

/// The host port is our own convention: the cells at x = 252 to 255 of y = 255. The real console has plain memory
/// there.
enum class Port : uint8_t { Exit = 252, Input, Status, Output };
enum class InputStatus : uint8_t { NoHost, Waiting, Ended };

} // namespace nzc::runtime::click4
