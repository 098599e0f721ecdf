#include "backends/bf/tape/tape.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

namespace nzc::bf {
namespace {

constexpr unsigned cellBits = 8;

/// The amount with the same effect on a cell that is nearest to 0.
int wrapped(int amount) { return llvm::SignExtend32<cellBits>(amount); }

char oppositeOf(char command) {
  switch (command) {
  case '+': return '-';
  case '-': return '+';
  case '<': return '>';
  case '>': return '<';
  default: return 0;
  }
}

} // namespace

void Tape::emit(char command, int count) {
  for (; count && !text.empty() && text.back() == oppositeOf(command); --count)
    text.pop_back();
  text.append(count, command);
}

void Tape::moveTo(Cell cell) {
  int distance = cell.offset - std::exchange(head, cell.offset);
  emit(distance < 0 ? '<' : '>', std::abs(distance));
}

void Tape::openGuard() {
  if (!std::exchange(isStopping, false))
    return;
  moveTo(guard.running);
  emit('[');
  ++openGuards;
}

void Tape::scoped(Code body) {
  unsigned outer = std::exchange(openGuards, 0);
  body();
  if (unsigned count = std::exchange(openGuards, outer)) {
    // The guards end on `running`, which must be 0 for that moment so that they do not go round again.
    isStopping = false;
    drain(guard.running, guard.parking);
    emit(']', int(count));
    drain(guard.parking, guard.running);
    isStopping = true;
  }
}

void Tape::recover(Code body, llvm::function_ref<bool()> handler) {
  openGuard();
  scoped(body);
  isStopping = false;
  isStopping = handler();
}

void Tape::add(Cell cell, int amount) {
  amount = wrapped(amount);
  if (!amount)
    return;
  openGuard();
  moveTo(cell);
  emit(amount < 0 ? '-' : '+', std::abs(amount));
}

void Tape::addLarge(Cell cell, int amount, Cell spare) {
  assert(cell != spare && "the loop counts in a cell of its own");
  // Looks for the shortest `rounds * factor + rest`. The loop takes `[-]` and four trips between the two cells.
  constexpr int loopLength = 3, trips = 4;
  constexpr int mostRounds = 11; // The square root of the largest amount.
  amount = wrapped(amount);
  int overhead = loopLength + trips * std::abs(cell.offset - spare.offset);
  int bestRounds = 0, bestFactor = 0, bestSize = std::abs(amount);
  for (int rounds = 2; rounds <= mostRounds; ++rounds)
    for (int factor = amount / rounds - 1; factor <= amount / rounds + 1; ++factor)
      if (int size = overhead + rounds + std::abs(factor) + std::abs(amount - rounds * factor); size < bestSize)
        std::tie(bestRounds, bestFactor, bestSize) = std::tie(rounds, factor, size);
  if (bestRounds) {
    add(spare, bestRounds);
    drain(spare, Share(cell, bestFactor));
  }
  add(cell, amount - bestRounds * bestFactor);
}

void Tape::clear(Cell cell) { command(cell, "[-]"); }

void Tape::command(Cell cell, llvm::StringRef commands) {
  openGuard();
  moveTo(cell);
  text += commands;
}

void Tape::drain(Cell cell, llvm::ArrayRef<Share> targets) {
  llvm::SmallVector<Share, 4> inOrder(targets.begin(), targets.end());
  llvm::stable_sort(inOrder, [](Share a, Share b) { return a.cell.offset < b.cell.offset; });
  repeat(cell, [&] {
    for (Share target : inOrder)
      add(target.cell, target.factor);
  });
}

void Tape::copy(Cell cell, llvm::ArrayRef<Share> targets, Cell spare) {
  llvm::SmallVector<Share, 4> all(targets.begin(), targets.end());
  all.push_back(spare);
  drain(cell, all);
  drain(spare, cell);
}

void Tape::loop(Cell cell, Code body) {
  command(cell, "[");
  scoped(body);
  moveTo(cell);
  emit(']');
}

void Tape::repeat(Cell counter, Code body) {
  loop(counter, [&] {
    add(counter, -1);
    body();
  });
}

void Tape::when(Cell cell, Cell spare, Code then, Code otherwise) {
  assert(cell != spare && "the second branch needs a flag of its own");
  add(spare, 1);
  when(cell, [&] {
    add(spare, -1);
    then();
  });
  // A branch that stopped leaves `spare` at 0, so the other needs no guard.
  bool firstMayStop = std::exchange(isStopping, false);
  when(spare, otherwise);
  isStopping |= firstMayStop;
}

void Tape::whenAny(Cell cell, Code body) {
  once(cell, [&] {
    clear(cell);
    body();
  });
}

void Tape::switchOn(Cell cell, Cell spare, unsigned cases, llvm::function_ref<void(unsigned)> body) {
  assert(cases > 0 && "one of the cases always runs");
  auto from = [&](auto& self, unsigned index) -> void {
    if (index + 1 == cases)
      return body(index);
    when(
        cell, spare, [&] { self(self, index + 1); }, [&] { body(index); });
  };
  from(from, 0);
}

void Tape::doWhile(Cell again, Code body) {
  add(again, 1);
  repeat(again, body);
}

void Tape::shift(int distance) {
  openGuard();
  head -= distance;
}

void Tape::scan(Cell cell, int stride) {
  assert(stride && "the scan would never end");
  loop(cell, [&] { shift(stride); });
}

std::string Tape::finish(Cell last) {
  assert(!openGuards && "code that may stop must lie within `recover`");
  moveTo(last);
  return std::move(text);
}

} // namespace nzc::bf
