// Where ways meet, their states are joined. Two kinds of ways are kept apart:
// - If a test of a *flag* comes next, those on which it is 0. That is how a caller learns what a function has tested
//   before it returned True.
// - Those on which a *direction* has another sign. Only so is a ball seen to stay between the walls that it
//   bounces off.
#pragma once

#include "ir/ranges/range_state.h"

namespace nzc::ir {

class Junction {
public:
  /// The list must outlast it. It may have slots that a state lacks.
  explicit Junction(const std::vector<Slot>& directions, std::optional<Slot> flag = {})
      : directions(&directions), flag(flag) {}

  void add(RangeState state);
  void add(Junction&& other);
  bool isReachable() const { return !states.empty(); }

  /// All the states side by side in one, so that they can be widened together. It must have no flag.
  RangeState packed() const;
  /// Adds each state of one that was packed from states with this many slots.
  void addPacked(const RangeState& packed, size_t slots);

  llvm::SmallVector<RangeState, 1> states;

private:
  unsigned keyOf(const RangeState& state) const;

  const std::vector<Slot>* directions;
  std::optional<Slot> flag;
};

} // namespace nzc::ir
