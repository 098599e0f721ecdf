// Puts the parts of the machine of bytes together, and writes its statements.
#include "backends/bf/bytes/clerk.h"
#include "backends/bf/bytes/memory.h"
#include "backends/bf/bytes/plan.h"
#include "ir/errors.h"

namespace nzc::bf::bytes {
namespace {

using ir::Op;
using ir::Stmt;

class ByteMachine final : public Machine {
public:
  ByteMachine(const Blueprint& blueprint, llvm::ArrayRef<Order> orders)
      : module(blueprint.plan.module), firstFlag(blueprint.firstFlag), flags(blueprint.plan.slots.flags),
        places(blueprint), bf(places.layout),
        memory(blueprint.plan.storedValues.isEmpty() ? std::nullopt : std::optional(Memory(bf, blueprint.hopLength))),
        values(bf, places, memory ? memory->words() : module.addresses().high), clerk(bf, places, values, orders) {}

  Planes& planes() override { return bf; }
  Exits& exits() override { return ways; }
  void goToBase() override {
    memory ? memory->goToBase() : bf.shift(bf.lanesOnLeft() + bf.headerPlanes() * bf.width());
  }
  void writeData() override { memory->writeData(module.data); }
  void layRails() override { bf.layRails(); }

  void setHot(bool isHot) override { bf.unrolls = isHot; }

  void write(const Stmt& stmt) override {
    if (deferCopy(stmt))
      return;
    finishCopies();
    values.startStatement(stmt.operands);
    switch (stmt.op) {
    case Op::SetLocal: return writeSetLocal(stmt.results[0], stmt.operands[0]);
    case Op::SetGlobal: return writeSet(places.global(stmt.immediate), stmt.operands[0]);
    case Op::DivMod: return writeDivision(stmt);
    case Op::Device:
      return module.texts[stmt.immediate] == orderDevice ? clerk.give(stmt.operands[0].immediate) : writeAccess(stmt);
    case Op::ReadByte: return writeReadByte(places.slot(stmt.results[0]));
    case Op::ReadInt:
    case Op::ReadHead: return writeReadInt(stmt);
    case Op::WriteByte: return bf.write(bf.at(values.evaluate(stmt.operands[0], bf.shortPlanes()).lane));
    case Op::WriteInt: return Workshop(bf).writeInteger(values.evaluateFactor(stmt.operands[0]));
    case Op::WriteText: return bf.writeText(module.texts[stmt.immediate]);
    default: llvm_unreachable("the plan leaves no other statement");
    }
  }

  /// Copies that follow each other share one pass over the planes.
  void finishCopies() override {
    bf.assignAll(copies);
    copies.clear();
  }

  void finishRound() override { clerk.obey(); }

  bool testOrOpposite(const ir::Expr& condition) override {
    values.startStatement(condition);
    return values.testOrOpposite(condition);
  }

  void enterFrame(const ir::Function& callee, llvm::ArrayRef<ir::Range>) override { moveMachine(callee, 1); }

  void leaveFrame(const ir::Function& callee, llvm::ArrayRef<ir::Range>) override {
    for (unsigned flag = 0; flag < flags; ++flag)
      bf.clear(bf.header(firstFlag + flag));
    moveMachine(callee, -1);
  }

  size_t bytesOfHops() const override { return memory->bytesOfHops(); }
  unsigned temporariesUsed() const override { return values.mostTemporaries(); }

private:
  bool deferCopy(const Stmt& stmt) {
    if (stmt.op != Op::SetLocal && stmt.op != Op::SetGlobal)
      return false;
    const ir::Expr& value = stmt.operands[0];
    if (stmt.op == Op::SetLocal && places.flag(stmt.results[0]))
      return value.isConstant() && (writeSetLocal(stmt.results[0], value), true);
    Home target = stmt.op == Op::SetLocal ? places.slot(stmt.results[0]) : places.global(stmt.immediate);
    std::optional<Home> source = value.is(0) ? Home{bf.zero, 0} : values.homeOf(value);
    if (!source || (bf.unrolls && target.planes < bf.allPlanes()))
      return false;
    bool isOwned = value.isLocal() && value.isLastUse && source->planes == bf.allPlanes();
    // A short lane can take all the planes of another short one.
    int most = source->planes == bf.allPlanes() ? target.planes : bf.allPlanes();
    if (source->lane != target.lane)
      copies.push_back({target.lane, {source->lane, isOwned}, target.planes, most});
    return true;
  }

  void writeSet(Home target, const ir::Expr& value) { values.evaluateInto(value, target.lane, target.planes); }

  void writeSetLocal(ir::Local local, const ir::Expr& value) {
    std::optional<Cell> flag = places.flag(local);
    if (!flag)
      return writeSet(places.slot(local), value);
    if (value.isConstant())
      return bf.set(*flag, int(value.immediate));
    if (value.isLocal() && value.immediate == local)
      return;
    if (isFlagSlot(value)) {
      bf.clear(*flag);
      return bf.addTo(*flag, *places.flag(value.immediate), bf.note(0));
    }
    values.test(value);
    bf.clear(*flag);
    bf.drain(bf.result(), *flag);
  }

  void writeSmallDivision(const Stmt& stmt) {
    Lane quotient = places.slot(stmt.results[0]).lane, remainder = places.slot(stmt.results[1]).lane;
    int planes = values.planesFor(stmt.operands[0].range);
    values.evaluateInto(stmt.operands[0], quotient, planes);
    bf.extend(quotient, planes, bf.allPlanes());
    bf.divideBySmall(quotient, int(stmt.operands[1].immediate), planes);
    bf.fromResult(remainder, bf.allPlanes());
  }

  void writeDivision(const Stmt& stmt) {
    if (isSmallDivision(stmt.operands))
      return writeSmallDivision(stmt);
    auto evaluate = [&](const ir::Expr& operand) {
      return Factor{values.evaluate(operand, bf.allPlanes()), values.planesFor(operand.range)};
    };
    Factor a = evaluate(stmt.operands[0]), b = evaluate(stmt.operands[1]);
    Lane quotient = places.slot(stmt.results[0]).lane, remainder = places.slot(stmt.results[1]).lane;
    if (stmt.operands[1].range.high <= largestCell)
      return Workshop(bf).divide(quotient, remainder, a, b);
    // A sum of two remainders is less than twice the divisor, and then a subtraction is enough.
    int planes = bf.allPlanes();
    Word dividend{a.word.lane}, divisor{b.word.lane}, rest{values.temporary()};
    auto answer = [&](int64_t whole, Word left) {
      bf.assign(remainder, left, planes);
      bf.setConstant(quotient, whole, planes);
    };
    auto ifLess = [&](Word left, Code then, Code otherwise) {
      bf.testLess(left, divisor, planes);
      bf.when(bf.result(), bf.at(bf.flag), then, otherwise);
    };
    ifLess(
        dividend, [&] { answer(0, dividend); },
        [&] {
          bf.subtractWords(rest.lane, dividend, divisor, planes, /*isChecked=*/false);
          ifLess(
              rest, [&] { answer(1, rest); }, [&] { Workshop(bf).divide(quotient, remainder, a, b); });
        });
  }

  void writeAccess(const Stmt& stmt) {
    assert(memory && module.texts[stmt.immediate] == accessDevice && "the machine has no other device");
    Word address = values.evaluate(stmt.operands[0], bf.allPlanes()),
         value = values.evaluate(stmt.operands[1], bf.allPlanes());
    values.test(stmt.operands[2]);
    memory->access(places.slot(stmt.results[0]).lane, address, value);
  }

  /// The end of the input may read as 0, as 255, or leave the cell alone.
  void writeReadByte(Home target) {
    bf.setConstant(target.lane, 0, target.planes);
    bf.read(bf.result());
    bf.add(bf.result(), 1);
    bf.when(bf.result(), [&] { bf.drain(bf.result(), bf.at(target.lane)); });
  }

  void writeReadInt(const Stmt& stmt) {
    auto flag = [&](size_t result) {
      std::optional<Cell> cell = places.flag(stmt.results[result]);
      assert(cell && "these results are flags");
      bf.clear(*cell);
      return *cell;
    };
    auto digitLeft = stmt.op == Op::ReadHead ? std::optional(places.slot(stmt.results.back()).lane) : std::nullopt;
    bf.readInteger(places.slot(stmt.results[0]).lane, values.temporary(), {flag(1), flag(2), flag(3)}, digitLeft, [&] {
      ways.halt({module.errorLine(ir::error::value), Exits::failed});
    });
  }

  /// A recursive function's frame lies just above its caller's, where the workshop was. So it is left all zeros.
  void moveMachine(const ir::Function& callee, int direction) {
    int distance = direction * (bf.allPlanes() + 1 + bf.headerPlanes());
    std::vector<Lane> travelling{bf.shortRail, bf.wayBack, bf.zero, bf.rail};
    for (ir::Local slot = 0; slot < std::max(callee.parameters, callee.results); ++slot)
      travelling.push_back(places.slot(slot).lane);
    for (unsigned global = 0; global < module.globals; ++global)
      travelling.push_back(places.global(global).lane);
    bf.forEachPlane(bf.allPlanes(), [&] {
      for (int offset = -bf.lanesOnLeft(); offset < bf.width() - bf.lanesOnLeft(); ++offset)
        if (Lane lane{offset}; llvm::is_contained(travelling, lane))
          bf.drain(bf.at(lane), bf.at(lane, distance));
        else if (direction < 0)
          bf.clear(bf.at(lane));
    });
    bf.drain(bf.at(bf.wayBack), bf.at(bf.wayBack, distance));
    bf.up(distance);
    bf.returnToBase();
  }

  const ir::Module& module;
  unsigned firstFlag, flags;
  const Places places;
  Words bf;
  const std::optional<Memory> memory;
  Expressions values;
  Clerk clerk;
  std::vector<Copy> copies; ///< That are still to be written.
  Exits ways{bf, {module.errorLine(ir::error::overflow), Exits::failed}};
};

} // namespace

std::unique_ptr<Machine> buildMachine(const Blueprint& blueprint, llvm::ArrayRef<Order> orders) {
  return std::make_unique<ByteMachine>(blueprint, orders);
}

} // namespace nzc::bf::bytes
