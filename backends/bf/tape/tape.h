// Writes Brainfuck in terms of cells. The head is tracked, and moves only when a command needs it elsewhere.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace nzc::bf {

/// A cell, by its distance from the origin. A loop that shifts the origin walks along the tape.
struct Cell {
  int offset;

  Cell operator+(int distance) const { return {offset + distance}; }
  bool operator==(const Cell&) const = default;
};

/// A cell that receives `factor` for each unit.
struct Share {
  Share(Cell cell, int factor = 1) : cell(cell), factor(factor) {}

  Cell cell;
  int factor;
};

using Code = llvm::function_ref<void()>;

class Tape {
public:
  /// Code that follows `mayStop` runs only while `running` is not 0. `parking` is a zero cell beside it.
  void guardWith(Cell running, Cell parking) { guard = {running, parking}; }

  void add(Cell cell, int amount);
  /// The same in fewer bytes, with the help of a zero cell.
  void addLarge(Cell cell, int amount, Cell spare);
  void clear(Cell cell);
  /// Adds the cell's multiples to the targets, and leaves it 0.
  void drain(Cell cell, llvm::ArrayRef<Share> targets);
  void drain(Cell cell, Cell target) { drain(cell, Share(target)); }
  /// Like `drain`, but the cell is restored through the zero cell `spare`.
  void copy(Cell cell, llvm::ArrayRef<Share> targets, Cell spare);
  void read(Cell cell) { command(cell, ","); }
  void write(Cell cell) { command(cell, "."); }
  /// Literal commands that start and end on `cell`.
  void command(Cell cell, llvm::StringRef commands);

  void loop(Cell cell, Code body);
  /// Runs `body` if the flag, which is 0 or 1, is set, and clears it first.
  void when(Cell flag, Code body);
  /// `spare` is a zero cell, and is zero again within both branches.
  void when(Cell flag, Cell spare, Code then, Code otherwise);
  /// Moves the origin.
  void shift(int distance);
  /// Shifts the origin by `stride` until `cell` is 0.
  void scan(Cell cell, int stride);

  /// Says that the code just written may have cleared `running`.
  void mayStop() { isStopping = true; }
  /// Writes code that runs even if `body` has stopped. It returns whether the stop may go on beyond it.
  void recover(Code body, llvm::function_ref<bool()> handler);

  /// Starts a line, where a debugger can stop. Gives where the head then is.
  Cell breakLine() { return text += '\n', Cell{head}; }

  size_t size() const { return text.size(); }
  std::string finish(Cell last) { return moveTo(last), std::move(text); }

private:
  void moveTo(Cell cell);
  void emit(char command, int count = 1);
  void openGuard();
  /// Runs `body`, then closes the guards that it opened.
  void scoped(Code body);

  std::string text;
  int head = 0;
  struct {
    Cell running, parking;
  } guard = {};
  unsigned openGuards = 0;
  bool isStopping = false;
};

} // namespace nzc::bf
