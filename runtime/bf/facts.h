// What is known at a point of a compiled loop. Each store still goes to the tape, so a fact may be dropped at any time.
#pragma once

#include "runtime/bf/optimizer.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::runtime::bf {

struct Facts {
  /// A register has the value of a cell. To read it back from the tape would take many cycles just after a store.
  struct Copy {
    unsigned reg;
    int32_t offset;

    bool operator==(const Copy&) const = default;
  };

  static constexpr int32_t nothingKnown = 1 << 30;

  llvm::SmallVector<Copy, 10> copies; ///< The oldest first.
  llvm::SmallVector<int32_t, 8> zeros;
  int32_t lowest = nothingKnown, highest = -nothingKnown; ///< These are on the tape.

  bool isZero(int32_t offset) const { return llvm::is_contained(zeros, offset); }
  /// Whether it does nothing here.
  bool passes(const Node& node) const;
  std::optional<unsigned> registerOf(int32_t offset) const;

  void noteZero(int32_t offset);
  void forgetCell(int32_t offset);
  void forgetRegister(unsigned reg);
  /// The pointer moves.
  void shift(int32_t stride);
  /// Keeps what is also true on another way to the same point.
  void meet(const Facts& other);
};

} // namespace nzc::runtime::bf
