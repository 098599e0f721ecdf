#include "backends/bf/bits/statements.h"

#include "backends/bf/bits/input.h"
#include "backends/bf/bits/memory_calls.h"
#include "backends/bf/bits/output.h"
#include "ir/errors.h"

namespace nzc::bf::bits {

using ir::Op;
using ir::Stmt;

void Statements::write(const Stmt& stmt) {
  switch (stmt.op) {
  case Op::SetLocal: return writeSetLocal(stmt.results[0], stmt.operands[0]);
  case Op::SetGlobal: return writeSetGlobal(stmt.immediate, stmt.operands[0]);
  case Op::Forget: return writeForget(stmt.immediate);
  case Op::DivMod: return writeDivision(stmt);
  case Op::Device: return writeDevice(stmt);
  case Op::ReadByte: return readByte(bf, values.slot(stmt.results[0]));
  case Op::ReadInt: return writeReadInt(stmt);
  case Op::WriteByte: return writeWriteByte(stmt.operands[0]);
  case Op::WriteInt: return writeWriteInt(stmt.operands[0]);
  case Op::WriteText: return bf.writeText(module.texts[stmt.immediate]);
  default: llvm_unreachable("the plan leaves no other statement");
  }
}

void Statements::writeSetLocal(ir::Local local, const ir::Expr& value) {
  std::optional<Cell> flag = values.flagSlot(local);
  if (!flag)
    return values.evaluateInto(value, values.slot(local));
  if (value.isConstant())
    return bf.add(*flag, int(value.immediate));
  values.test(value);
  bf.drain(bf.result(), *flag);
}

/// A global is always live, so the old value dies here: in its only read, or else by being erased.
void Statements::writeSetGlobal(unsigned index, ir::Expr value) {
  std::vector<ir::Expr*> reads;
  ir::forEachNode(value, [&](ir::Expr& node) {
    if (node.op == Op::Global && node.immediate == index)
      reads.push_back(&node);
  });
  Lane lane = values.global(index);
  if (reads.size() > 1) {
    Word fresh = values.evaluate(value);
    bf.erase(lane);
    bf.assign(lane, fresh);
    return values.used(fresh);
  }
  if (reads.empty())
    bf.erase(lane);
  else
    reads[0]->isLastUse = true;
  values.evaluateInto(value, lane);
}

void Statements::writeForget(ir::Local local) {
  std::optional<Cell> flag = values.flagSlot(local);
  flag ? bf.clear(*flag) : bf.erase(values.slot(local));
}

void Statements::writeDivision(const Stmt& stmt) {
  Word a = values.own(values.evaluate(stmt.operands[0])), b = values.evaluate(stmt.operands[1]);
  // An answer goes straight to its lane, unless an operand is still there.
  auto wordFor = [&](ir::Local result) {
    Lane lane = values.slot(result);
    return ownedNatural(lane == a.lane || lane == b.lane ? values.temporary() : lane);
  };
  auto deliver = [&](ir::Local result, Word answer) {
    bf.assign(values.slot(result), answer);
    values.used(answer);
  };
  Word quotient = wordFor(stmt.results[0]), remainder = wordFor(stmt.results[1]);
  bf.divide(quotient.lane, remainder.lane, a.lane, b);
  values.used(a);
  values.used(b);
  deliver(stmt.results[0], quotient);
  deliver(stmt.results[1], remainder);
}

void Statements::writeDevice(const Stmt& stmt) {
  llvm::StringRef name = module.texts[stmt.immediate];
  if (name == device::access) {
    assert(memory && "the plan sends a courier only if it has stored values");
    // It is the whole of a function, whose arguments and result lie in the first slots.
    return memory->access(bf, values.slot(0), values.slot(1), values.slot(2));
  }
  if (name == device::stepUp)
    return stepMachineUp(bf);
  if (name == device::stepDown)
    return stepMachineDown(bf);
  const Track& track = tracks[stmt.operands[0].immediate];
  if (name == device::take)
    return track.take(bf, values.slot(stmt.results[0]));
  assert(name == device::put && "not an operation of this target");
  Word word = values.own(values.evaluate(stmt.operands[1]));
  track.put(bf, word.lane);
  values.used(word);
}

void Statements::writeReadInt(const Stmt& stmt) {
  auto flag = [&](size_t result) {
    std::optional<Cell> cell = values.flagSlot(stmt.results[result]);
    assert(cell && "all results but the number are flags");
    return *cell;
  };
  ReadFlags flags{.found = flag(1), .lineEnded = flag(2), .inputEnded = flag(3)};
  readInteger(bf, values.slot(stmt.results[0]), flags, [&] {
    exits.halt({module.errorLine(ir::error::value), Exits::failed});
  });
}

void Statements::writeWriteByte(const ir::Expr& value) {
  Word byte = values.evaluate(value);
  bf.toResult(byte);
  values.used(byte);
  bf.write(bf.result());
  bf.clear(bf.result());
}

void Statements::writeWriteInt(const ir::Expr& value) {
  Word number = values.own(values.evaluate(value)), digits = ownedNatural(values.temporary());
  writeInteger(bf, number, digits.lane);
  values.used(number);
  values.used(digits);
}

} // namespace nzc::bf::bits
