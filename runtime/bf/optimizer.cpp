// Gathers commands, and the loops that have a closed form, into parallel assignments, and carries constants and the
// known extent of the tape from one to the next.
#include "runtime/bf/optimizer.h"

#include "runtime/bf/closed_forms.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::runtime::bf {
namespace {

constexpr int32_t nothingKnown = 1 << 30;
/// The end of the tape is far, so a check there asks for this much more, and few are needed.
constexpr int32_t checkedAhead = 4096;
constexpr size_t largestAssignment = 24, longestFormula = 8, mostConstants = 16, longestCompiledUnseen = 150;
/// A loop of more commands than this that has never gone round again is taken for a branch.
constexpr size_t longestDoubtedBranch = 150;

class Optimizer {
public:
  Optimizer(const Program& program, Algebra& algebra, RoundsSeen roundsSeen)
      : program(program), algebra(algebra), roundsSeen(roundsSeen), forms(program, algebra) {}

  void optimize(const Loop& loop, std::vector<Node>& out) {
    State state;
    walk(loop.open, loop.close + 1, state, out);
    out.push_back({.sort = Node::Sort::Check, .offset = state.head, .command = loop.close + 1});
  }

private:
  struct State {
    int32_t head = 0;
    Cells cells;                        ///< What each cell will hold, which may not be stored yet.
    std::map<int32_t, uint32_t> stored; ///< The constants that are on the tape.
    int32_t lowest = 0, highest = 0;    ///< These are on the tape.
  };

  /// The commands since the last assignment.
  struct Run {
    uint32_t command;
    int32_t head, lowest, highest;
  };

  static void check(State& state, const Run& run, std::vector<Node>& out) {
    Node node{.sort = Node::Sort::Check, .offset = run.head, .command = run.command};
    if (run.lowest < state.lowest)
      node.lowest = state.lowest = run.lowest;
    if (run.highest > state.highest)
      node.highest = state.highest = run.highest + checkedAhead;
    if (node.lowest || node.highest)
      out.push_back(std::move(node));
  }

  void flush(State& state, const Run& run, std::vector<Node>& out) {
    check(state, run, out);
    Node assignment{Node::Sort::Assign};
    for (auto& [offset, value] : state.cells) {
      auto known = state.stored.find(offset);
      if (known != state.stored.end() ? !value.is(known->second) : value != algebra.cell(offset))
        assignment.cells.emplace_back(offset, algebra.joinTables(value));
    }
    if (!assignment.cells.empty())
      out.push_back(std::move(assignment));
    keepConstants(state, [&](int32_t offset, const Formula& value) {
      return value.isConstant() &&
             (state.cells.size() < mostConstants || std::abs(offset - state.head) < int32_t(mostConstants / 4));
    });
  }

  static void keepConstants(State& state, llvm::function_ref<bool(int32_t, const Formula&)> isKept) {
    Cells kept;
    state.stored.clear();
    for (auto& [offset, value] : state.cells)
      if (isKept(offset, value)) {
        state.stored[offset] = value.constant;
        kept.emplace(offset, value);
      }
    state.cells = std::move(kept);
  }

  static bool isCrowded(const State& state) {
    return state.cells.size() > state.stored.size() + largestAssignment ||
           llvm::any_of(state.cells, [](const auto& cell) { return cell.second.terms.size() > longestFormula; });
  }

  void walk(uint32_t first, uint32_t end, State& state, std::vector<Node>& out) {
    Run run{};
    auto startRun = [&](uint32_t command) { run = {command, state.head, state.head, state.head}; };
    auto reach = [&](int32_t lowest, int32_t highest) {
      run.lowest = std::min(run.lowest, state.head + lowest);
      run.highest = std::max(run.highest, state.head + highest);
    };
    startRun(first);
    for (uint32_t index = first; index < end; ++index) {
      const Command& command = program.commands[index];
      if (!program.probes.empty() && program.probes[index] != noProbe) {
        flush(state, run, out);
        out.push_back({.sort = Node::Sort::Probe, .amount = program.probes[index]});
        startRun(index);
      }
      if (command.kind == Kind::Move) {
        state.head += command.amount;
        reach(0, 0);
        continue;
      }
      if (command.kind == Kind::Add) {
        state.cells[state.head] = algebra.add(forms.get(state.cells, state.head), algebra.constant(command.amount));
      } else if (command.kind != Kind::Open) {
        flush(state, run, out);
        out.push_back({command.kind == Kind::Read ? Node::Sort::Read : Node::Sort::Write, state.head});
        keepConstants(
            state, [&](int32_t offset, const Formula&) { return command.kind == Kind::Write || offset != state.head; });
        startRun(index + 1);
      } else {
        const Loop& loop = program.loops[command.amount];
        index = loop.close;
        if (forms.get(state.cells, state.head).is(0))
          continue;
        if (loop.close - loop.open > longestCompiledUnseen && roundsSeen(command.amount) == Rounds::None) {
          flush(state, run, out);
          out.push_back(handOverUnlessZero(loop.open, state));
          startRun(index + 1);
          continue;
        }
        bool isClosed = forms.apply(loop, state.head, state.cells);
        if (isClosed && loop.drift != Drift::None)
          reach(0, divisionCells - 1);
        else if (isClosed || (loop.isSteady && !(loop.drift == Drift::None && loop.height > 4)))
          reach(loop.drift == Drift::Left ? 0 : loop.lowest, loop.drift == Drift::Right ? 0 : loop.highest);
        if (!isClosed) {
          flush(state, run, out);
          out.push_back(openLoop(loop, state));
          startRun(index + 1);
        }
      }
      if (isCrowded(state)) {
        flush(state, run, out);
        startRun(index + 1);
      }
    }
    flush(state, run, out);
  }

  /// Whether the body ends with a loop on the same cell, and adds nothing to it afterwards.
  bool endsOnZero(const Loop& loop) const {
    int32_t offset = 0;
    for (uint32_t index = loop.close - 1; index > loop.open; --index) {
      const Command& command = program.commands[index];
      if (command.kind == Kind::Move) {
        offset -= command.amount;
      } else if (command.kind == Kind::Close) {
        const Loop& inner = program.loops[command.amount];
        if (!offset || inner.drift != Drift::None || !inner.isMultiplication)
          return !offset;
        std::set<int32_t> written;
        forms.addWritten(inner, offset, written);
        if (written.contains(0))
          return false;
        index = inner.open;
      } else if (!offset && command.kind != Kind::Write) {
        return false;
      }
    }
    return false;
  }

  static void forgetExtent(State& state, Drift drift) {
    if (drift == Drift::Left || drift == Drift::Either)
      state.lowest = nothingKnown;
    if (drift == Drift::Right || drift == Drift::Either)
      state.highest = -nothingKnown;
  }

  /// Code that has never run is left to the plain interpreter, which also keeps it from spoiling what is known.
  static Node handOverUnlessZero(uint32_t command, State& state) {
    state.cells[state.head] = {};
    state.stored[state.head] = 0;
    return {.sort = Node::Sort::Loop,
            .offset = state.head,
            .body = {{.sort = Node::Sort::Check, .offset = state.head, .command = command}},
            .runsOnce = true};
  }

  Node openLoop(const Loop& loop, State& state) {
    Node node{.sort = Node::Sort::Loop,
              .offset = state.head,
              .isEntered = state.stored.contains(state.head),
              .runsOnce = endsOnZero(loop)};
    bool isTakenForBranch =
        loop.close - loop.open > longestDoubtedBranch && roundsSeen(&loop - program.loops.data()) == Rounds::One;
    node.runsOnce |= isTakenForBranch;
    if (!node.runsOnce) {
      std::set<int32_t> written;
      if (loop.drift == Drift::None && !state.cells.empty())
        forms.addWritten(loop, state.head, written);
      keepConstants(state, [&](int32_t offset, const Formula&) {
        return loop.drift == Drift::None && !written.contains(offset);
      });
      forgetExtent(state, loop.drift);
    }
    // A scan needs no check: it stops in the zeros beyond the tape, and the check after it notices.
    if (loop.close == loop.open + 2 && program.commands[loop.open + 1].kind == Kind::Move) {
      node.stride = program.commands[loop.open + 1].amount;
    } else {
      State inside = state;
      walk(loop.open + 1, loop.close, inside, node.body);
      if (isTakenForBranch && !forms.get(inside.cells, inside.head).is(0))
        node.body.push_back(handOverUnlessZero(loop.close, inside));
      node.stride = inside.head - state.head;
      node.runsOnce |= forms.get(inside.cells, inside.head).is(0);
      keepConstants(state, [&](int32_t offset, const Formula& value) {
        return forms.get(inside.cells, offset + node.stride) == value;
      });
      state.lowest = std::max(state.lowest, inside.lowest - node.stride);
      state.highest = std::min(state.highest, inside.highest - node.stride);
    }
    state.cells[state.head] = {};
    state.stored[state.head] = 0;
    return node;
  }

  static constexpr int32_t divisionCells = 6;

  const Program& program;
  Algebra& algebra;
  RoundsSeen roundsSeen;
  ClosedForms forms;
};

} // namespace

std::unique_ptr<OptimizedLoop> optimize(const Program& program, const Loop& loop, unsigned cellBits,
                                        RoundsSeen roundsSeen) {
  assert(loop.height <= tallestOptimized && "the optimiser recurses into inner loops");
  auto optimized = std::make_unique<OptimizedLoop>(OptimizedLoop{Algebra(cellBits)});
  Optimizer(program, optimized->algebra, roundsSeen).optimize(loop, optimized->nodes);
  return optimized;
}

} // namespace nzc::runtime::bf
