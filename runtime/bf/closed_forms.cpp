#include "runtime/bf/closed_forms.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace nzc::runtime::bf {
namespace {

constexpr uint32_t longestStudied = 400;
/// Beyond this many values that need a mask, a branch is quicker.
constexpr unsigned mostMasks = 2;

uint32_t inverseOfOdd(uint32_t odd) {
  assert(odd % 2 && "an even number has no inverse");
  // Newton's method: three bits are right at first, and each round doubles them.
  uint32_t inverse = odd;
  for (int round = 0; round < 4; ++round)
    inverse *= 2 - odd * inverse;
  return inverse;
}

} // namespace

Formula ClosedForms::get(const Cells& cells, int32_t offset) {
  auto found = cells.find(offset);
  return found == cells.end() ? algebra.cell(offset) : found->second;
}

void ClosedForms::addWritten(const Loop& loop, int32_t head, std::set<int32_t>& written) const {
  assert(loop.drift == Drift::None && "a loop that drifts may change any cell");
  for (const Command& command : llvm::ArrayRef(program.commands).slice(loop.open, loop.close - loop.open)) {
    if (command.kind == Kind::Move)
      head += command.amount;
    else if (command.kind == Kind::Add || command.kind == Kind::Read)
      written.insert(head);
  }
}

bool ClosedForms::apply(const Loop& loop, int32_t head, Cells& cells) {
  fuel = 4 * longestStudied;
  if (loop.isMultiplication || loop.drift != Drift::None || !loop.isPure || loop.close - loop.open > longestStudied)
    return applyWithFuel(loop, head, cells);
  // Studying a loop copies the cells many times, so it gets only those that it touches.
  Cells touched;
  int32_t offset = head;
  for (const Command& command : llvm::ArrayRef(program.commands).slice(loop.open, loop.close - loop.open))
    command.kind == Kind::Move ? void(offset += command.amount) : void(touched[offset] = get(cells, offset));
  if (!applyWithFuel(loop, head, touched))
    return false;
  for (auto& [place, value] : touched)
    cells[place] = std::move(value);
  return true;
}

bool ClosedForms::applyWithFuel(const Loop& loop, int32_t head, Cells& cells) {
  if (get(cells, head).is(0))
    return true;
  if (loop.isMultiplication)
    return applyMultiplication(loop, head, cells), true;
  if (loop.drift != Drift::None)
    return applyDivision(loop, head, cells);
  if (!loop.isPure || loop.close - loop.open > longestStudied)
    return false;
  Cells after = cells;
  if (!runBody(loop, head, after))
    return false;
  return get(after, head).is(0) ? applyOnce(head, cells, after) : applyCounted(loop, head, cells);
}

bool ClosedForms::runBody(const Loop& loop, int32_t head, Cells& cells) {
  assert(loop.isPure && "input and output have no formula");
  for (uint32_t index = loop.open + 1; index < loop.close && --fuel > 0; ++index) {
    const Command& command = program.commands[index];
    if (command.kind == Kind::Move) {
      head += command.amount;
    } else if (command.kind == Kind::Add) {
      cells[head] = algebra.add(get(cells, head), algebra.constant(command.amount));
    } else {
      if (!applyWithFuel(program.loops[command.amount], head, cells))
        return false;
      index = program.loops[command.amount].close;
    }
  }
  return fuel > 0;
}

void ClosedForms::applyMultiplication(const Loop& loop, int32_t head, Cells& cells) {
  llvm::SmallVector<std::pair<int32_t, int32_t>> additions;
  int32_t offset = head, step = 0;
  for (const Command& command : llvm::ArrayRef(program.commands).slice(loop.open + 1, loop.close - loop.open - 1)) {
    if (command.kind == Kind::Move)
      offset += command.amount;
    else
      offset == head ? void(step += command.amount) : void(additions.emplace_back(offset, command.amount));
  }
  assert(std::abs(step) == 1 && "the counter is the number of rounds, or its negative");
  Formula counter = get(cells, head);
  for (auto [target, amount] : additions)
    cells[target] = algebra.add(get(cells, target), counter, -int64_t(step) * amount);
  cells[head] = {};
}

/// The well-known loop that turns n d 1 0 0 0 into 0, d - n % d, n % d + 1, n / d.
bool ClosedForms::applyDivision(const Loop& loop, int32_t head, Cells& cells) {
  if (!algebra.hasTables() ||
      !program.text.substr(program.commands[loop.open].position).startswith("[->-[>+>>]>[[-<+>]+>+>>]<<<<<]") ||
      !get(cells, head + 2).is(1) || !get(cells, head + 4).is(0) || !get(cells, head + 5).is(0))
    return false;
  Formula dividend = get(cells, head), divisor = get(cells, head + 1), quotient = algebra.quotient(dividend, divisor);
  Formula remainder = algebra.add(dividend, algebra.multiply(quotient, divisor), -1);
  cells[head + 3] = algebra.add(get(cells, head + 3), quotient);
  cells[head + 2] = algebra.add(remainder, {1});
  cells[head + 1] = algebra.add(divisor, remainder, -1);
  cells[head] = {};
  return true;
}

/// `after` is what one round makes of the cells.
bool ClosedForms::applyOnce(int32_t head, Cells& cells, Cells& after) {
  Formula condition = get(cells, head);
  unsigned masks = 0;
  for (auto& [offset, value] : after) {
    Formula before = get(cells, offset);
    if (offset == head || value == before)
      continue;
    Formula change = algebra.ifNonZero(condition, algebra.add(value, before, -1));
    masks += llvm::count_if(change.terms,
                            [&](Formula::Term term) { return algebra[term.atom].sort == Atom::Sort::IfNonZero; });
    value = algebra.add(before, change);
  }
  if (masks > mostMasks)
    return false;
  cells = std::move(after);
  return true;
}

bool ClosedForms::applyCounted(const Loop& loop, int32_t head, Cells& cells) {
  // Each cell that a round changes gets a symbol. Constants are taken to be unchanged until a round shows otherwise.
  std::set<int32_t> changing;
  addWritten(loop, head, changing);
  std::erase_if(changing, [&](int32_t offset) { return offset != head && get(cells, offset).isConstant(); });
  Cells start, end;
  for (bool isSettled = false; !isSettled;) {
    start = cells;
    for (int32_t offset : changing)
      start[offset] = algebra.freshSymbol();
    if (!runBody(loop, head, end = start))
      return false;
    std::set<int32_t> changed;
    for (const auto& [offset, value] : end)
      if (value != get(start, offset))
        changed.insert(offset);
    isSettled = changed == changing;
    // A cell may only lose its symbol while no other gains one, or the search could go round in circles.
    if (std::ranges::includes(changing, changed))
      changing = changed;
    else
      changing.merge(changed);
  }
  auto changeOf = [&](int32_t offset) { return algebra.add(get(end, offset), get(start, offset), -1); };
  if (!changing.contains(head) || !changeOf(head).isConstant() || changeOf(head).constant % 2 == 0)
    return false;
  Formula rounds = algebra.add({}, get(cells, head), -int64_t(inverseOfOdd(changeOf(head).constant)));

  Cells result = cells;
  for (int32_t offset : changing) {
    Formula before = get(cells, offset), change = changeOf(offset);
    if (!algebra.hasSymbol(end[offset])) {
      result[offset] = algebra.add(before, algebra.ifNonZero(rounds, algebra.add(end[offset], before, -1)));
      continue;
    }
    // A function of a cell that counts down is summed from its running totals, with one full turn if the cell wraps.
    for (int32_t other : changing) {
      if (!algebra.hasTables() || !algebra.hasSymbol(change) || !changeOf(other).is(algebra.mask))
        continue;
      Table totals = algebra.extractFunctionOf(start[other], change);
      std::partial_sum(totals.begin(), totals.end(), totals.begin());
      auto totalTo = [&](const Formula& top) { return algebra.apply(top, totals); };
      Formula first = get(cells, other);
      before = algebra.add(algebra.add(before, totalTo(first)), totalTo(algebra.add(first, rounds, -1)), -1);
      before = algebra.add(before, algebra.less(first, rounds), totals.back());
    }
    if (algebra.hasSymbol(change))
      return false;
    result[offset] = algebra.add(before, algebra.multiply(rounds, change));
  }
  result[head] = {};
  cells = std::move(result);
  return true;
}

} // namespace nzc::runtime::bf
