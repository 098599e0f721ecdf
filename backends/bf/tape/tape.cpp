#include "backends/bf/tape/tape.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace nzc::bf {

void Tape::emit(char command, int count) {
  char opposite = command == '+' ? '-' : command == '-' ? '+' : command == '<' ? '>' : command == '>' ? '<' : 0;
  for (; count && !text.empty() && text.back() == opposite; --count)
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
    isStopping = false;
    drain(guard.running, guard.parking);
    emit(']', count);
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
  amount = int8_t(amount);
  if (!amount)
    return;
  openGuard();
  moveTo(cell);
  emit(amount < 0 ? '-' : '+', std::abs(amount));
}

void Tape::addLarge(Cell cell, int amount, Cell spare) {
  amount = int8_t(amount);
  int overhead = 3 + 4 * std::abs(cell.offset - spare.offset), bestRounds = 0, bestFactor = 0,
      bestSize = std::abs(amount);
  for (int rounds = 2; rounds < 12; ++rounds)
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
  loop(cell, [&] {
    add(cell, -1);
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

void Tape::when(Cell flag, Code body) {
  loop(flag, [&] {
    add(flag, -1);
    body();
  });
}

void Tape::when(Cell flag, Cell spare, Code then, Code otherwise) {
  add(spare, 1);
  when(flag, [&] {
    add(spare, -1);
    then();
  });
  // A branch that stopped leaves `spare` at 0, so the other needs no guard.
  bool firstMayStop = std::exchange(isStopping, false);
  when(spare, otherwise);
  isStopping |= firstMayStop;
}

void Tape::shift(int distance) {
  openGuard();
  head -= distance;
}

void Tape::scan(Cell cell, int stride) {
  loop(cell, [&] { shift(stride); });
}

} // namespace nzc::bf
