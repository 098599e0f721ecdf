// Writes Brainfuck in terms of cells. The head is tracked, and moves only when a command needs it elsewhere.
//
// So no routine cares where the head is. What it must know is the *origin*, the place on the tape from which cells are
// counted. Only `shift` moves the origin. If the body of a loop shifts it, the loop goes on with the same cell counted
// from the new origin, and so walks along the tape.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace nzc::bf {

/// A cell, by its distance from the origin.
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
  // Single cells. The origin stays.

  void add(Cell cell, int amount);
  /// The same in fewer bytes. `spare` is 0 before and after.
  void addLarge(Cell cell, int amount, Cell spare);
  void clear(Cell cell);
  /// Adds the cell's multiples to the targets, and leaves it 0.
  void drain(Cell cell, llvm::ArrayRef<Share> targets);
  void drain(Cell cell, Cell target) { drain(cell, Share(target)); }
  /// Like `drain`, but keeps the cell. `spare` is 0 before and after.
  void copy(Cell cell, llvm::ArrayRef<Share> targets, Cell spare);
  void read(Cell cell) { command(cell, ","); }
  void write(Cell cell) { command(cell, "."); }
  /// Literal commands that start and end on `cell`.
  void command(Cell cell, llvm::StringRef commands);

  // Brainfuck's one loop, under a name for each of its uses. Afterwards the cell is 0, counted from wherever the body
  // has left the origin.

  /// Runs `body` while the cell is not 0.
  void loop(Cell cell, Code body);
  /// Runs `body` if the cell is not 0. The body must leave it 0.
  void once(Cell cell, Code body) { loop(cell, body); }
  /// Runs `body` for each unit of the counter, which it takes off first.
  void repeat(Cell counter, Code body);
  /// If the cell is not 0, takes 1 off and runs `body`, which must use up the rest. A flag of 0 or 1 has no rest.
  void when(Cell cell, Code body) { repeat(cell, body); }
  /// The same with a second branch. `spare` is 0 before, within both branches, and after.
  void when(Cell cell, Cell spare, Code then, Code otherwise);
  /// If the cell is not 0, clears it and runs `body`.
  void whenAny(Cell cell, Code body);
  /// Runs the case that the cell names, which must be one of them. Within it, the cell and `spare` are 0.
  void switchOn(Cell cell, Cell spare, unsigned cases, llvm::function_ref<void(unsigned)> body);
  /// Runs `body`, and once more each time that it sets `again`, which is 0 before.
  void doWhile(Cell again, Code body);

  // Moving the origin.

  void shift(int distance);
  /// Shifts by `stride` until `cell` is 0.
  void scan(Cell cell, int stride);

  // Stopping early. A *guard* is a test of `running` around the rest of a body.

  /// Code that follows `mayStop` runs only while `running` is not 0. `parking` is a zero cell beside it.
  void guardWith(Cell running, Cell parking) { guard = {running, parking}; }
  /// Says that the code just written may have cleared `running`.
  void mayStop() { isStopping = true; }
  /// Writes `body`, then a `handler` that runs even if the body has stopped. The handler returns whether the stop may
  /// go on beyond it.
  void recover(Code body, llvm::function_ref<bool()> handler);

  // The text.

  size_t size() const { return text.size(); }
  /// Leaves the head on `last`.
  std::string finish(Cell last);

private:
  void moveTo(Cell cell);
  /// A command cancels its opposite at the end of the text.
  void emit(char command, int count = 1);
  void openGuard();
  /// Runs `body`, then closes the guards that it opened.
  void scoped(Code body);

  std::string text;
  int head = 0; ///< From the origin.
  struct {
    Cell running, parking;
  } guard = {};
  unsigned openGuards = 0;
  bool isStopping = false;
};

} // namespace nzc::bf
