#include "backends/bf/control/program_counter.h"

#include <cmath>
#include <numeric>

namespace nzc::bf {
namespace {

constexpr double largestRadix = 7;

/// The functions of a cycle have one height, above all that any of them calls outside it.
std::vector<unsigned> heightsOf(const ir::Module& module, const ir::CallGraph& graph) {
  std::vector<unsigned> heights(module.functions.size());
  for (ir::FunctionId id : graph.calleesFirst())
    for (ir::FunctionId member : graph.isRecursive(id) ? graph.calleesFirst() : llvm::ArrayRef(id))
      for (ir::FunctionId callee : graph.inOneCycle(id, member) ? graph.callees(member) : llvm::None)
        if (!graph.inOneCycle(id, callee))
          heights[id] = std::max(heights[id], heights[callee] + 1);
  return heights;
}

std::vector<ir::FunctionId> findLeaves(const Plan& plan, const ir::CallGraph& graph) {
  constexpr size_t mostLeaves = 12;
  std::vector<ir::FunctionId> leaves;
  for (ir::FunctionId id : graph.calleesFirst().drop_back())
    if (graph.callees(id).empty() && !contains(plan.module.functions[id].body, ir::Op::Yield))
      leaves.push_back(id);
  std::vector<double> calls = ir::estimateCalls(plan.module, plan.rounds());
  llvm::stable_sort(leaves, [&](ir::FunctionId a, ir::FunctionId b) { return calls[a] > calls[b]; });
  leaves.resize(std::min(leaves.size(), mostLeaves));
  // Each round then asks whether a leaf was called, which pays only if many were.
  constexpr double leastShare = 0.25;
  double rounds = 0, saved = 0;
  for (const ir::Piece& piece : plan.pieces.all)
    (llvm::is_contained(leaves, piece.function) ? saved : rounds) += piece.runs;
  return plan.pieces.all.size() > mostLeaves && saved > leastShare * rounds ? leaves : std::vector<ir::FunctionId>();
}

} // namespace

ProgramCounter::ProgramCounter(const Plan& plan, const ir::CallGraph& graph)
    : pieces(plan.pieces), leaves(findLeaves(plan, graph)), flags(plan.slots.flags),
      ladderCell(Planes::notes + plan.orderCells), hasOwnLadder(plan.isForBytes),
      heights(heightsOf(plan.module, graph)) {
  for (size_t piece = 0; piece < pieces.all.size(); ++piece)
    if (!isLeaf(pieces.all[piece].function))
      numbered.push_back(piece);
  assert(!numbered.empty() && numbered.front() == 0 && "the program starts with the first piece");
  digits = unsigned(std::ceil(std::log(double(numbered.size())) / std::log(largestRadix)));
  while (weight(digits) < numbered.size())
    ++radix;
  numberPieces();
}

/// The ladders take a step for each unit of each digit, so the busiest pieces get the numbers with the lowest sums.
void ProgramCounter::numberPieces() {
  auto steps = [&](size_t number) {
    size_t sum = 0;
    for (; number; number /= radix)
      sum += number % radix;
    return sum;
  };
  std::vector<size_t> busiest = numbered, quickest(numbered.size());
  std::iota(quickest.begin(), quickest.end(), 0);
  llvm::stable_sort(quickest, [&](size_t a, size_t b) { return steps(a) < steps(b); });
  std::stable_sort(busiest.begin() + 1, busiest.end(),
                   [&](size_t a, size_t b) { return pieces.all[a].runs > pieces.all[b].runs; });
  numbers.resize(pieces.all.size());
  for (auto [piece, number] : llvm::zip(busiest, quickest)) {
    numbered[number] = piece;
    numbers[piece] = number;
  }
}

unsigned ProgramCounter::headerCells() const {
  // The entry is the highest function, and does not return.
  unsigned higherAddresses = std::max(heights.front(), 1U) - 1;
  return firstFlag() + flags + higherAddresses * digits;
}

unsigned ProgramCounter::returnAddressOf(ir::FunctionId function) const {
  unsigned height = heights[function];
  return height ? firstFlag() + flags + (height - 1) * digits : firstReturnCell();
}

std::optional<std::pair<Cell, Cell>> ProgramCounter::ownLadder(const Planes& bf) const {
  return hasOwnLadder ? std::optional(std::pair(bf.header(ladderCell), bf.header(ladderCell + 1))) : std::nullopt;
}

void ProgramCounter::dispatch(Planes& bf, llvm::function_ref<void(size_t)> writePiece, Code afterPiece) const {
  if (pieces.all.size() == 1)
    return writePiece(0);
  bf.loop(bf.running(), [&] {
    choose(bf, digits, 0, writePiece);
    afterPiece();
    if (leaves.empty())
      return;
    switchOn(bf, leafCell(), leaves.size() + 1, [&](unsigned number) {
      if (number)
        writePiece(pieces.entries[leaves[number - 1]]);
    });
  });
}

/// Uses up a cell of the header, and runs the case that it names.
void ProgramCounter::switchOn(Planes& bf, unsigned cell, size_t cases, llvm::function_ref<void(unsigned)> body) const {
  auto [index, spare] = ownLadder(bf).value_or(std::pair(bf.result(), bf.at(bf.flag)));
  bf.drain(bf.header(cell), index);
  bf.switchOn(index, spare, cases, body);
}

/// Uses up the lowest `digitsLeft` digits, from the highest, to choose among the pieces from `first` on.
void ProgramCounter::choose(Planes& bf, unsigned digitsLeft, size_t first,
                            llvm::function_ref<void(size_t)> writePiece) const {
  if (!digitsLeft)
    return writePiece(numbered[first]);
  unsigned digit = digitsLeft - 1;
  switchOn(bf, firstCounterCell() + digit,
           std::min<size_t>(radix, llvm::divideCeil(numbered.size() - first, weight(digit))),
           [&](unsigned value) { choose(bf, digit, first + value * weight(digit), writePiece); });
}

void ProgramCounter::writeNumber(Planes& bf, unsigned firstCell, size_t piece) const {
  size_t number = numbers[piece];
  assert(numbered[number] == piece && "a leaf has no number");
  for (unsigned digit = 0; digit < digits; ++digit)
    bf.add(bf.header(firstCell + digit), int(number / weight(digit) % radix));
}

void ProgramCounter::set(Planes& bf, size_t piece) const { writeNumber(bf, firstCounterCell(), piece); }

void ProgramCounter::callLeaf(Planes& bf, ir::FunctionId leaf, size_t nextPiece) const {
  bf.add(bf.header(leafCell()), int(llvm::find(leaves, leaf) - leaves.begin()) + 1);
  set(bf, nextPiece);
}

void ProgramCounter::setReturnAddress(Planes& bf, ir::FunctionId callee, size_t piece) const {
  writeNumber(bf, returnAddressOf(callee), piece);
}

void ProgramCounter::returnFrom(Planes& bf, ir::FunctionId function) const {
  for (unsigned digit = 0; digit < digits; ++digit)
    bf.drain(bf.header(returnAddressOf(function) + digit), bf.header(firstCounterCell() + digit));
}

} // namespace nzc::bf
