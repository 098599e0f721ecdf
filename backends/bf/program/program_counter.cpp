#include "backends/bf/program/program_counter.h"

#include <cmath>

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

} // namespace

ProgramCounter::ProgramCounter(const Plan& plan, const ir::CallGraph& graph)
    : pieces(plan.pieces.all.size()), flags(plan.slots.flags), heights(heightsOf(plan.module, graph)) {
  assert(pieces > 0 && "the program starts with the first piece");
  digits = unsigned(std::ceil(std::log(double(pieces)) / std::log(largestRadix)));
  while (weight(digits) < pieces)
    ++radix;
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

void ProgramCounter::dispatch(Cells& bf, llvm::function_ref<void(size_t)> writePiece) const {
  if (!digits)
    return writePiece(0);
  bf.loop(bf.running(), [&] { choose(bf, digits, 0, writePiece); });
}

/// Uses up the lowest `digitsLeft` digits, from the highest, to choose among the pieces from `first` on.
void ProgramCounter::choose(Cells& bf, unsigned digitsLeft, size_t first,
                            llvm::function_ref<void(size_t)> writePiece) const {
  if (!digitsLeft)
    return writePiece(first);
  unsigned digit = digitsLeft - 1;
  bf.drain(bf.header(firstCounterCell + digit), bf.result());
  bf.switchOnResult(std::min<size_t>(radix, llvm::divideCeil(pieces - first, weight(digit))),
                    [&](unsigned value) { choose(bf, digit, first + value * weight(digit), writePiece); });
}

void ProgramCounter::writeNumber(Cells& bf, unsigned firstCell, size_t piece) const {
  assert(piece < pieces && "there is no such piece");
  for (unsigned digit = 0; digit < digits; ++digit)
    bf.add(bf.header(firstCell + digit), int(piece / weight(digit) % radix));
}

void ProgramCounter::set(Cells& bf, size_t piece) const { writeNumber(bf, firstCounterCell, piece); }

void ProgramCounter::setReturnAddress(Cells& bf, ir::FunctionId callee, size_t piece) const {
  writeNumber(bf, returnAddressOf(callee), piece);
}

void ProgramCounter::returnFrom(Cells& bf, ir::FunctionId function) const {
  for (unsigned digit = 0; digit < digits; ++digit)
    bf.drain(bf.header(returnAddressOf(function) + digit), bf.header(firstCounterCell + digit));
}

} // namespace nzc::bf
