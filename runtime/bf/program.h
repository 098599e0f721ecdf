// Brainfuck as a flat list of commands, with runs joined and brackets matched.
#pragma once

#include <llvm/Support/Error.h>

#include <vector>

namespace nzc::runtime::bf {

enum class Kind : uint8_t { Add, Move, Read, Write, Open, Close, End };

struct Command {
  Kind kind;
  int32_t amount;    ///< Of a run, signed. For a bracket, the number of its loop.
  uint32_t position; ///< Of its first character.
};

/// Which way a loop can leave the head, compared with where it found it.
enum class Drift : uint8_t { None, Right, Left, Either };

struct Loop {
  uint32_t open = 0, close = 0; ///< Commands.
  uint32_t parent = 0;
  uint32_t ownCommands = 0; ///< Those that are not in an inner loop.
  uint32_t height = 1;      ///< Of the nest that it is the top of.
  /// The cells that its first round can reach, if nothing inside it drifts.
  int32_t lowest = 0, highest = 0;
  Drift drift = Drift::None;
  bool isSteady = true; ///< No loop inside it drifts.
  bool isPure = true;   ///< It neither reads nor writes, and has no probe.
  /// It only adds constants, and 1 or -1 to its own cell, so a round always takes `roundSteps`.
  bool isMultiplication = false;
  uint32_t roundSteps = 0;
};

inline constexpr uint32_t noProbe = UINT32_MAX;

struct Program {
  llvm::StringRef name, text;
  std::vector<Command> commands; ///< The last is `End`.
  std::vector<Loop> loops;
  /// For a meter: the zone that each command enters, or `noProbe`. Otherwise empty.
  std::vector<uint32_t> probes = {};

  /// An error with the line and column of a position in the text.
  llvm::Error errorAt(size_t position, const llvm::Twine& message) const;
};

inline constexpr size_t largestProgram = 1 << 28;

llvm::Expected<Program> parse(llvm::StringRef name, llvm::StringRef text);

} // namespace nzc::runtime::bf
