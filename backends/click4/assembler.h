// Lays out Click4 code with labels. Generated code and hand-written assembly both come through here.
#pragma once

#include "backends/backend.h"
#include "runtime/click4/console.h"

namespace nzc::click4 {

using namespace runtime::click4;

enum Register : uint8_t { R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13, R14, R15 };

struct Label {
  unsigned id;
};

/// A number, or one that is computed from a label's address once that is known.
struct Nibble {
  using Part = unsigned (*)(unsigned address);

  Nibble(unsigned value) : value(int(value)) {}
  Nibble(Label label, Part part, int offset = 0) : value(offset), label(label), part(part) {}

  int value;
  std::optional<Label> label;
  Part part = nullptr;
};

/// The four operands that address a cell, in the order that `JMP` and `LOAD` take them.
std::array<Nibble, 4> coordinates(Label label, int offset = 0);
std::array<Nibble, 4> coordinates(unsigned address);

struct Image {
  std::vector<uint8_t> nibbles; ///< Longer than a cartridge if the program does not fit.
  std::vector<bool> isUsed;
  std::vector<backends::Artifact::Mark> marks;
  std::vector<unsigned> addresses; ///< Of the labels.
  size_t used = 0;
  /// The first code that ran into something placed at a fixed address.
  std::optional<backends::Artifact::Mark> collision;
  /// As in `Artifact`.
  std::optional<runtime::TokenFetch> tokenFetch;
  /// The code lies in the annex, and the cartridge only jumps there.
  bool hasAnnex = false;
  /// As in `runtime::GameMap`.
  std::map<size_t, std::string> failures;
  std::vector<size_t> frameEnds;
};

class Assembler {
public:
  Label newLabel() { return {labels++}; }
  Label here();
  void bind(Label label);
  /// What follows goes to this address, or as soon after as it can.
  void placeAt(unsigned address);
  /// The next cells lie within one run of 16, so that one register can step through them.
  void keepTogether(unsigned cells);
  void mark(std::string owner, ir::Place place = {});
  /// What follows goes to the annex, where the high digit of the y of a label is above 15.
  void beginAnnex();
  /// To take the jump that has just been added is an error with this message.
  void noteFailure(std::string message);
  /// The next instruction runs once each time that `frame()` stops waiting, and at no other time.
  void noteFrameEnd() { items.push_back({Item::Sort::FrameEnd}); }

  void emit(Opcode opcode, llvm::ArrayRef<Nibble> operands = {});
  void data(Nibble nibble);

  /// Left out if the register is known to hold the value.
  void set(Register target, Nibble value);
  void copy(Register target, Register source);
  void inc(Register target, unsigned times = 1);
  void dec(Register target, unsigned times = 1);
  void nand(Register target, Register a, Register b) { emit(Opcode::Nand, {target, a, b}); }
  void invert(Register target, Register source) { nand(target, source, source); }
  /// `And`, `Or` or `Xor`. The target may be an operand; `spare` may not.
  void combine(ir::Op op, Register target, Register a, Register b, Register spare);
  /// `spare` may be the target, unless that is also the source.
  void mask(Register target, Register source, unsigned bits, Register spare);
  void point(llvm::ArrayRef<Nibble> cell);
  void load(Register target = R0);
  void save(Register source = R0);
  void incIfNonZero(Register target, Register condition);

  // Each takes the shortest form that reaches.
  void jump(Label target);
  void jumpIfZero(Register condition, Label target);
  void jumpIfNonZero(Register condition, Label target);
  void ifZero(Register condition, llvm::function_ref<void()> body);
  void ifNonZero(Register condition, llvm::function_ref<void()> body);

  /// What each register is known to hold: a number, or from `firstCellTag` on a copy of some cell. Binding a label
  /// forgets it all, and a `SAVE` the copies.
  using Knowledge = std::array<std::optional<unsigned>, 16>;
  static constexpr unsigned firstCellTag = 16;
  Knowledge known;
  /// What is still known where this code meets another way, on which `other` is known.
  Knowledge knownAlsoIn(Knowledge other) const;
  /// Nibbles so far, with jumps at their longest.
  size_t estimate = 0;
  /// The longest that the code so far takes, if each instruction runs once and no conditional jump is taken.
  int64_t ticks = 0;
  /// The most that taking a conditional jump adds.
  static constexpr int64_t ticksOfTaking = 5;

  Image finish() const;

private:
  struct Item {
    enum class Sort : uint8_t {
      Nibble,
      Label,
      Jump,
      JumpIfZero,
      JumpIfNonZero,
      Place,
      Together,
      Mark,
      Failure,
      FrameEnd
    };

    Sort sort;
    Nibble nibble = 0U; ///< Or the register, address, count or number of the mark or the failure.
    Label label = {};
  };

  bool isConstant(Register source) const { return known[source].value_or(firstCellTag) < firstCellTag; }
  void addJump(Item::Sort sort, Register condition, Label target);
  void skipOver(llvm::function_ref<void(Label)> jumpPast, llvm::function_ref<void()> body);
  /// False if a short jump turned out not to reach.
  bool layOut(Image& image, std::vector<bool>& isLong) const;

  std::vector<Item> items;
  std::vector<backends::Artifact::Mark> marks;
  std::vector<std::string> failures;
  unsigned labels = 0;
  bool hasAnnex = false;
};

} // namespace nzc::click4
