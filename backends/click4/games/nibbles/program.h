// A game as operations on single nibbles. Nothing native recurs, so each variable has one place for the whole run.
//
// The same form holds machine code, once each variable is a register or a cell and each instruction is the console's.
#pragma once

#include "backends/click4/assembler.h"

#include <llvm/ADT/SmallVector.h>

#include <bit>

namespace nzc::click4::nibbles {

/// The first 16 are the registers.
using Var = unsigned;
using BlockId = unsigned;
using RoutineId = unsigned;
inline constexpr Var registerCount = 16, noVar = ~0U;

/// One bit for each value that a nibble may have.
using NibbleSet = uint16_t;
inline constexpr NibbleSet anyNibble = 0xFFFF;
constexpr NibbleSet only(unsigned nibble) { return 1U << (nibble & 15); }

template <class Visit> void forEachMember(NibbleSet set, Visit&& visit) {
  for (unsigned rest = set; rest; rest &= rest - 1)
    visit(unsigned(std::countr_zero(rest)));
}

/// A constant, or a variable with what it can hold where it is used.
struct Value {
  Value(unsigned constant = 0) : possible(only(constant)) {}
  static Value of(Var var, NibbleSet possible = anyNibble) { return {var, possible}; }

  bool isConstant() const { return var == noVar; }
  unsigned constant() const { return std::countr_zero(possible); }
  unsigned highest() const { return std::bit_width(possible) - 1; }
  bool canBe(unsigned nibble) const { return possible & only(nibble); }
  bool is(unsigned nibble) const { return isConstant() && canBe(nibble); }
  /// With more knowledge. If nothing is left the code never runs, and any value will do.
  Value within(NibbleSet known) const {
    NibbleSet left = possible & known;
    return std::popcount(left) > 1 ? Value(var, left) : Value(std::countr_zero(left));
  }
  bool operator==(const Value& other) const { return var == other.var && (var != noVar || possible == other.possible); }

  Var var = noVar;
  NibbleSet possible;

private:
  Value(Var var, NibbleSet possible) : var(var), possible(possible) {}
};

/// From the lowest.
using Number = llvm::SmallVector<Value, 4>;
using NumberRef = llvm::ArrayRef<Value>;

enum class Action : uint8_t {
  // These only give a value.
  Copy,
  Nand,
  Sum,   ///< Modulo 16. In machine code the second operand is 1 or 15.
  Carry, ///< Of that sum: 0, or `Program::carried`.
  // The same with a carry as the third operand, if the program `hasCarryIn`.
  SumWith,
  CarryWith,
  IncIf, ///< The first operand, plus one unless the second is 0.
  DecIf,
  Read,       ///< The digits of an address in the plane `detail`.
  Load,       ///< The four coordinates of a cell.
  LoadBeside, ///< The operands are added to the coordinates of the lookup just before it.
  Keys,
  // These are never left out.
  Write, ///< An address as for `Read`, and the value.
  Store, ///< The coordinates, and the value.
  Peek,  ///< A `Load` that may take from the port.
  Draw,
  Sound,
  Frame,      ///< `detail` is the clock's.
  Charge,     ///< Takes `detail` units from what is left of this update.
  Assembly,   ///< `detail` is its text in the module.
  CallTokens, ///< `detail` is the function.
};

/// What code is put down to in `--stats`.
struct Origin {
  ir::FunctionId function = 0;
  ir::Place place = {};

  bool operator==(const Origin&) const = default;
};

using RegisterSet = uint16_t;
inline constexpr RegisterSet allRegisters = 0xFFFF, addressRegisters = 0b11110;

struct Instruction {
  Action action;
  Var result = noVar;
  Number operands = {};
  unsigned detail = 0;
  RegisterSet clobbers = 0; ///< They hold nothing of use afterwards.
  Origin origin = {};
  bool aimsNext = false; ///< A `LoadBeside` follows, which needs its operands even if nothing needs its result.

  bool hasEffect() const { return action > Action::Keys || aimsNext; }
  bool doesTheSameAs(const Instruction& other) const {
    return action == other.action && detail == other.detail && operands == other.operands;
  }
};

/// How a block ends.
struct Exit {
  enum class Kind : uint8_t {
    Jump,
    Branch,   ///< To the first target if the operand is not 0, and else to the second.
    Call,     ///< Of the routine `detail`, which returns to the target.
    Return,   ///< The operands are the digits of the call's `site`.
    Fail,     ///< `detail` is the message in the module.
    Halt,     ///< Stays where it is.
    ToTokens, ///< Returns to them from the function `detail`.
  };

  Kind kind = Kind::Halt;
  llvm::SmallVector<BlockId, 2> targets = {};
  Number operands = {};
  unsigned detail = 0, site = 0;
  Origin origin = {};
};

/// What the clock knows of a loop.
struct Loop {
  std::optional<int64_t> mostRepeats = {}; ///< Of going back to its start.
  bool isExact = false;                    ///< It always repeats that often.
  bool hasFrame = false;
  /// If not 0, the loop's own code charges a unit each time that it has made this many rounds.
  unsigned roundsPerUnit = 0;
};

struct Block {
  std::vector<Instruction> code;
  Exit exit;
  RoutineId routine = 0;
  unsigned position = 0;    ///< In the order of the source.
  unsigned depth = 0;       ///< Of the loops around it that run within one update.
  std::optional<Loop> loop; ///< That starts here.
};

struct Routine {
  BlockId entry;
  /// The start of the game, or what tokens call in place of this function.
  bool isRoot = false;
  std::optional<ir::FunctionId> calledByTokensAs = {};
};

/// One digit of each word of a region, or a table that arithmetic uses.
struct Plane {
  std::vector<std::optional<uint8_t>> contents = {}; ///< At the start.
  bool isWritten = false;
  /// If not 0, the game starts by working out the contents: the quotients or the remainders of all bytes.
  unsigned divisor = 0;
  bool holdsQuotients = false;

  bool operator==(const Plane&) const = default;
};

struct Program {
  std::vector<Block> blocks;
  std::vector<Routine> routines;
  std::vector<Plane> planes;
  Var vars = registerCount;
  /// A carry is then 4. As the high digit of an x, that spills into the next row of the tables, and so adds one.
  bool hasCarryIn = false;
  unsigned carried() const { return hasCarryIn ? 4 : 1; }
  /// Of those beside the tables. The earlier ones are reached by `Load` and `Store`.
  unsigned firstFreeCell = 0;
  std::map<unsigned, int64_t> ticksOfAssembly; ///< For each text.
};

/// Visits each variable that an instruction changes.
template <class Visit> void forEachChanged(const Instruction& instruction, Visit&& visit) {
  forEachMember(instruction.clobbers, visit);
  if (instruction.result != noVar)
    visit(instruction.result);
}

inline bool reads(NumberRef operands, Var var) { return llvm::is_contained(operands, Value::of(var)); }
inline bool changes(const Instruction& instruction, Var var) {
  return instruction.result == var || (var < registerCount && instruction.clobbers >> var & 1);
}

/// Whether the result depends on the operands alone.
bool isFunction(const Program& program, const Instruction& instruction);

struct Outcome {
  NibbleSet possible = anyNibble;
  std::optional<Value> sameAs = {}; ///< A constant or an operand that the result always equals.
};
Outcome foresee(const Program& program, const Instruction& instruction);

std::string print(const Program& program);

} // namespace nzc::click4::nibbles
