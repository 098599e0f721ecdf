// Making, moving and finishing words.
#include "backends/bf/words/words.h"

namespace nzc::bf {

std::vector<int> Words::cellsOf(int64_t value) const {
  std::vector<int> cells;
  for (; value != 0 && value != -1; value >>= digitBits)
    cells.push_back(int(value & (radix() - 1)) + digitBias);
  if (value)
    cells.push_back(signDigit);
  return cells;
}

void Words::setConstant(Lane lane, int64_t value) {
  std::vector<int> cells = cellsOf(value);
  for (int cell : cells) {
    up();
    add(at(lane), cell);
  }
  cells.size() > 2 ? returnAlong(lane) : down(int(cells.size()));
}

void Words::erase(Lane lane) {
  up();
  loop(at(lane), [&] {
    clear(at(lane));
    up();
  });
  returnAlong(rail);
}

void Words::assign(Lane target, Word source) {
  if (target == source.lane)
    return;
  up();
  loop(at(source.lane), [&] {
    source.isOwned ? drain(at(source.lane), at(target)) : copyCell(at(source.lane), Share(at(target)));
    up();
  });
  returnAlong(rail);
}

// Every cell of a word holds at least `floor`. Only what is above that is moved, which takes far fewer steps, and the
// floor is then laid at one end and taken up at the other.

void Words::addToPlanes(Lane lane, int first, int count, int amount) {
  for (int plane = first; plane < first + count; ++plane)
    add(at(lane, plane), amount);
}

void Words::moveAboveFloor(Word word, int planes) {
  add(at(word.lane), -floorOf(word));
  drain(at(word.lane), at(word.lane, planes));
  add(at(word.lane), floorOf(word));
}

void Words::raise(Word word, int planes, int filler) {
  goPastEnd(word.lane);
  addToPlanes(word.lane, 0, planes, floorOf(word));
  down();
  loop(at(word.lane), [&] {
    moveAboveFloor(word, planes);
    down();
  });
  addToPlanes(word.lane, 1, planes, filler - floorOf(word));
}

void Words::lower(Word word, int planes) {
  addToPlanes(word.lane, 1, planes, floorOf(word));
  up(planes + 1);
  loop(at(word.lane), [&] {
    moveAboveFloor(word, -planes);
    up();
  });
  for (int plane = 0; plane < planes; ++plane) {
    down();
    add(at(word.lane), -floorOf(word));
  }
  down();
  returnAlong(word.lane);
}

void Words::loadDigit(Word word, llvm::ArrayRef<Share> targets, Code ifPresent) {
  // The sign digit counts as -1, so a signed digit is taken one too high and corrected.
  int taken = floorOf(word);
  llvm::SmallVector<Share, 4> all(targets.begin(), targets.end());
  if (!word.isOwned) {
    all.push_back(at(spare));
    declareZero(at(spare));
  }
  loop(at(word.lane), [&] {
    add(at(word.lane), -taken);
    drain(at(word.lane), all);
    for (Share target : targets)
      add(target.cell, (taken - digitBias) * target.factor);
    if (!word.isOwned)
      add(at(spare), taken);
    if (ifPresent)
      ifPresent();
  });
  if (!word.isOwned)
    drain(at(spare), at(word.lane));
}

void Words::fromResult(Lane target, int bound) {
  if (bound < radix())
    return loop(result(), [&] {
      add(at(target, 1), digitBias);
      drain(result(), at(target, 1));
    });
  drain(result(), at(sum, 1));
  up();
  loop(at(sum), [&] {
    add(at(target), digitBias);
    divideSum(bound, radix(), Share(at(sum, 1)), Share(at(target)));
    up();
  });
  returnAlong(rail);
}

void Words::toResult(Word word) {
  goPastEnd(word.lane);
  down();
  loop(at(word.lane), [&] {
    drain(at(sum), Share(at(sum, -1), radix()));
    loadDigit({word.lane, false, word.isOwned}, Share(at(sum, -1)));
    down();
  });
}

void Words::popNibble(Lane lane) {
  int planes = int(4 / digitBits);
  auto from = [&](auto& self, int plane) -> void {
    loop(at(lane, plane), [&] {
      add(at(lane, plane), -digitBias);
      if (plane < planes)
        self(self, plane + 1);
      drain(at(lane, plane), plane == 1 ? Share(result()) : Share(at(lane, plane - 1), radix()));
    });
  };
  from(from, 1);
  lower({lane}, planes);
}

void Words::pushNibble(Lane lane) {
  int planes = int(4 / digitBits);
  raise({lane}, planes, digitBias);
  drain(result(), planes == 1 ? at(lane, 1) : at(sum, 1));
  for (int plane = 1, bound = 15; plane < planes; ++plane, bound /= radix())
    divideSum(bound, radix(), Share(at(plane + 1 < planes ? sum : lane, plane + 1)), Share(at(lane, plane)), plane);
}

void Words::trim(Lane lane, int filler) {
  Cell digit = at(lane);
  add(at(go), 1);
  when(at(go), [&] {
    down();
    loop(digit, [&] {
      add(at(go), 1);
      if (filler == digitBias) {
        add(digit, -digitBias);
        loop(digit, [&] {
          add(at(go), -1);
          add(at(spare), digitBias);
          drain(digit, at(spare));
        });
        return;
      }
      add(at(flag), filler);
      drain(digit, Share(at(flag), -1));
      loop(at(flag), [&] {
        add(at(go), -1);
        add(at(spare), filler);
        drain(at(flag), Share(at(spare), -1));
      });
    });
    drain(at(spare), digit);
  });
  up();
}

/// Drops the digits beyond the word's width, and takes the sign from the top bit if it is full.
void Words::wrapAround(Lane lane) {
  auto testPastRail = [&](int plane) {
    add(at(go), 1);
    copyCell(at(rail, plane), Share(at(go), -1));
  };
  testPastRail(railSlack());
  when(at(go), [&] {
    clear(at(sum));
    testPastRail(railSlack() - 1);
    when(at(go), [&] {
      down();
      clear(at(lane));
      testPastRail(railSlack() - 1);
    });
    copyCell(at(lane, -1), Share(at(sum)));
    add(at(sum), -digitBias);
    add(at(go, 1), 1);
    divideSum(radix() - 1, radix() / 2, Share(at(go, 1), -1), {});
    drain(at(go, 1), at(sum));
  });
}

void Words::finishDigits(Word word, Safety safety) {
  if (safety == Safety::Wrapping)
    wrapAround(word.lane);
  if (!word.isSigned)
    return trim(word.lane, digitBias);
  when(
      at(sum), at(flag), [&] { trim(word.lane, digitBias); },
      [&] {
        trim(word.lane, radix() - 1 + digitBias);
        add(at(word.lane), signDigit);
      });
}

void Words::returnChecking(Word word, Safety safety) {
  if (safety != Safety::Checked) {
    down();
    return returnAlong(word.lane);
  }
  up(railSlack());
  if (!usesIdioms())
    return returnOrOverflow();
  // A wide top digit has room for one bit too many: that bit must match the sign.
  add(at(flag), 1);
  loop(at(rail), [&] {
    add(at(flag), -1);
    returnAlong(rail);
  });
  when(at(flag), [&] {
    copyCell(at(word.lane, -3), Share(at(sum)));
    add(at(sum), -digitBias);
    divideSum(radix() - 1, radix() / 2, Share(at(factor)), {});
    if (word.isSigned)
      copyCell(at(word.lane, -2), Share(at(factor), -1));
    add(at(go), 1);
    loop(at(factor), [&] {
      clear(at(factor));
      add(at(go), -1);
    });
    when(at(go), [&] {
      down();
      returnOrOverflow();
    });
  });
}

void Words::finishWord(Word word, bool needsTrim, Safety safety) {
  if (needsTrim)
    finishDigits(word, safety);
  returnChecking(word, safety);
}

void Words::checkLength(Lane lane) {
  goPastEnd(lane);
  returnChecking({lane}, Safety::Checked);
}

void Words::normalise(Word word, Safety safety) {
  goPastEnd(word.lane);
  if (word.isSigned) {
    lookUp(at(word.lane, -1), {0, 1, 0}, at(go, -1), -1);
    when(at(go, -1), [&] {
      add(at(word.lane, -1), -signDigit);
      down();
      add(at(sum), -1);
    });
  }
  word.isSigned |= safety == Safety::Wrapping;
  add(at(sum), word.isSigned);
  finishWord(word, true, safety);
}

} // namespace nzc::bf
