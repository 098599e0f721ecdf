// Writes operations on nibbles, and leaves out each whose result is known.
#pragma once

#include "backends/click4/games/nibbles/program.h"

#include <set>

namespace nzc::click4::nibbles {

/// Where to go on a condition.
struct Ways {
  BlockId yes, no;

  Ways operator!() const { return {no, yes}; }
};

/// A dear piece of arithmetic, with the digits of its two operands.
using Formula = std::tuple<llvm::StringRef, size_t, size_t>;

/// Which formulas are written once, as routines.
struct Sharing {
  std::set<Formula> wanted;
  std::map<Formula, unsigned> uses; ///< Of all, so far.
};

class Builder {
public:
  explicit Builder(Program& program) : program(program) {}

  Var fresh() { return program.vars++; }
  Number freshNumber(size_t digits);
  BlockId newBlock();
  /// The code so far goes on there, unless it has ended.
  void begin(BlockId block);
  void end(Exit exit);
  void jump(BlockId target) { end({Exit::Kind::Jump, {target}}); }
  /// `yes` is for a value that is not 0.
  void branch(Value value, Ways ways);
  void branchIfAmong(Value value, NibbleSet wanted, Ways ways);
  /// Repeats the body until it jumps to the block that it is given.
  void loop(Loop facts, llvm::function_ref<void(BlockId done)> body);
  /// The code that follows runs only if `test` goes the way `yes`.
  void continueIf(BlockId otherwise, llvm::function_ref<void(Ways)> test);

  void emit(Instruction instruction);
  Value compute(Action action, Number operands, unsigned detail = 0);
  /// A `Write` or a `Store`.
  void write(Action action, NumberRef address, Value value, unsigned plane = 0);
  Value nand(Value a, Value b) { return compute(Action::Nand, {a, b}); }
  Value invert(Value value) { return nand(value, value); }
  Value sum(Value a, Value b) { return compute(Action::Sum, {a, b}); }
  Value carry(Value a, Value b) { return compute(Action::Carry, {a, b}); }
  Value incIf(Value value, Value condition) { return compute(Action::IncIf, {value, condition}); }
  Value decIf(Value value, Value condition) { return compute(Action::DecIf, {value, condition}); }
  /// Any function of one nibble, from a table if no instruction has it.
  Value map(Value value, llvm::function_ref<unsigned(unsigned)> function);
  unsigned addPlane(Plane plane);

  void call(RoutineId callee);
  /// Writes `body` here, or calls the one copy of it if that is wanted. It must depend on its two operands alone.
  Number share(llvm::StringRef name, NumberRef a, NumberRef b, llvm::function_ref<Number(NumberRef, NumberRef)> body);
  bool shares(const Formula& formula) const { return sharing.wanted.contains(formula); }

  /// New variables that start as the number.
  Number let(NumberRef number);
  /// All at once, so the number may be made of the variables.
  void assign(NumberRef variables, NumberRef number);

  Program& program;
  Origin origin;
  RoutineId routine = 0;
  unsigned depth = 0;
  Sharing sharing;

private:
  struct SharedRoutine {
    RoutineId id;
    Number a, b, result;
  };

  SharedRoutine addRoutine(size_t digitsOfA, size_t digitsOfB, llvm::function_ref<Number(NumberRef, NumberRef)> body);
  Block& openBlock();

  std::optional<BlockId> current;
  unsigned blocksBegun = 0;
  std::map<Formula, SharedRoutine> sharedRoutines;
};

} // namespace nzc::click4::nibbles
