// What the form of a loop says about how range analysis should go through it.
#pragma once

#include "ir/liveness.h"

namespace nzc::ir {

struct LoopFacts {
  /// The loop goes on while `low` is less than `high`, or at most equal to it.
  struct Test {
    Expr low, high;
    bool hasCounter = false; ///< One of them moves once in each round.
  };

  LiveSet liveAtHead;
  std::optional<Test> test = {};
  /// It builds up something besides its counter, which only its number of rounds may bound.
  bool accumulates = false;
  bool hasLoopThatAccumulates = false;
  /// It is short, and divides a number, as one that counts digits does.
  bool divides = false;
};

std::map<Label, LoopFacts> findLoopFacts(const Module& module, Function function);

} // namespace nzc::ir
