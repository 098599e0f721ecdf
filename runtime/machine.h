// What every interpreter takes and gives.
#pragma once

#include "ir/errors.h"
#include "runtime/game.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace nzc::runtime {

/// A program's input and output, buffered. Output is flushed before input is awaited.
class Streams {
public:
  using Source = std::function<std::string()>; ///< Gives more input, or nothing at its end.
  using Sink = std::function<void(llvm::StringRef)>;
  static constexpr int endOfInput = -1;

  Streams(Source source, Sink sink, bool flushesLines = false)
      : source(std::move(source)), sink(std::move(sink)), flushesLines(flushesLines) {}
  /// Reads `input`, and appends to `output`.
  Streams(std::string input, std::string& output);
  ~Streams() { flush(); }

  int peek();
  int read() { return next < input.size() || peek() != endOfInput ? uint8_t(input[next++]) : endOfInput; }
  void write(uint8_t byte) {
    output += char(byte);
    if (output.size() >= bufferSize || (flushesLines && byte == '\n'))
      flush();
  }
  void write(llvm::StringRef text);
  void flush();

private:
  static constexpr size_t bufferSize = 1 << 16;

  Source source;
  Sink sink;
  bool flushesLines = false;
  std::string input, output;
  size_t next = 0;
};

/// Options that belong to one target, by name, as the command line gave them.
using Settings = llvm::StringMap<std::string>;

/// Contents by path, for the caller to write.
using Files = std::map<std::string, std::string>;

struct RunOptions {
  Settings settings = {};
  bool countsSteps = false;
  std::optional<uint64_t> maxSteps = {};
  /// The program was made by nzc, and so has an exit status even on a machine without one.
  bool isOurs = false;
  Meter* meter = nullptr;
  /// Another thread or a signal handler may set it, and the run then soon fails.
  const std::atomic<bool>* mustStop = nullptr;
  /// For a module that has a standard error.
  Streams::Sink errorStream = {};
  /// For a game that was compiled here. Its memory runs in place of the file.
  const GameMap* game = nullptr;

  bool isStopped() const { return mustStop && mustStop->load(std::memory_order_relaxed); }
};

inline llvm::Error stoppedRun() { return failure("the run was stopped"); }

struct Outcome {
  int status = 0;
  std::optional<uint64_t> steps = {};
  Files files = {};
  std::optional<uint64_t> tapeCells = {}; ///< The most that were in use, if the steps were counted.
  std::optional<GameReport> game = {};
};

} // namespace nzc::runtime
