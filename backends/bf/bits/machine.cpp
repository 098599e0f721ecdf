// Puts the parts of the machine of bits together.
#include "backends/bf/bits/frames.h"
#include "backends/bf/bits/plan.h"
#include "backends/bf/bits/start.h"
#include "backends/bf/bits/statements.h"

namespace nzc::bf::bits {
namespace {

std::optional<Memory> memoryFor(const Blueprint& blueprint) {
  if (blueprint.plan.storedValues.isEmpty())
    return {};
  return Memory(blueprint.plan.storedValues, blueprint.plan.module.wordBits, llvm::Log2_32(blueprint.hopLength));
}

class BitMachine final : public Machine {
public:
  BitMachine(const Blueprint& blueprint, llvm::ArrayRef<Track> tracks)
      : plan(blueprint.plan), module(plan.module), tracks(tracks),
        memory(memoryFor(blueprint)), places{.temporaries = blueprint.temporaries,
                                             .slots = plan.slots.words,
                                             .globals = module.globals,
                                             .firstFlag = blueprint.firstFlag,
                                             .heapEnd = memory ? memory->words() : module.addresses().high},
        bf({.wordBits = module.wordBits,
            .fixedLanes = Cells::lanesOfItsOwn,
            .firstPlane = 1,
            .wordLanes = places.temporaries + places.slots + places.globals,
            .headerCells = blueprint.headerCells,
            .planesRunLeft = memory.has_value(),
            .memoryLanes = tracks.empty() ? 0 : tracks.back().endLane()}) {
    if (memory && plan.mostCells)
      places.heapEnd =
          std::min(memory->wordsWithin(int64_t(*plan.mostCells) - cellsOfMachine(bf)), module.addresses().high);
  }

  bool fitsTape() const override {
    if (!plan.mostCells || !memory)
      return !plan.mostCells || size_t(cellsOfMachine(bf)) <= *plan.mostCells;
    // The passes count on more than a tiny heap, unless the addresses reach no further.
    return places.heapEnd > std::max(module.heapStart(), module.addresses().high > tinyHeap ? tinyHeap : 0);
  }

  Planes& planes() override { return bf; }
  Exits& exits() override { return ways; }
  void goToBase() override { bits::goToBase(bf, plan.wantsSmallest); }
  void writeData() override { memory ? memory->writeData(bf, module.data) : tracks.front().writeData(bf, module.data); }
  void layRails() override { layRail(bf, plan.wantsSmallest); }

  void write(const ir::Stmt& stmt) override {
    statements.write(stmt);
    assert(!values.hasBusyTemporary() && "no temporary outlives its statement");
  }

  bool testOrOpposite(const ir::Expr& condition) override { return values.testOrOpposite(condition); }

  bool loadResult(const ir::Expr& value) override {
    Word word = values.evaluate(value);
    bf.toResult(word);
    values.used(word);
    return true;
  }

  void enterFrame(const ir::Function& callee, llvm::ArrayRef<ir::Range> arguments) override {
    std::vector<Lane> staying;
    for (unsigned slot = std::max(callee.parameters, callee.results); slot < places.slots; ++slot)
      staying.push_back(values.slot(slot));
    bits::enterFrame(bf, travelling(arguments), staying);
  }

  void leaveFrame(const ir::Function&, llvm::ArrayRef<ir::Range> results) override {
    bits::leaveFrame(bf, travelling(results));
  }

  size_t bytesOfHops() const override { return memory->bytesOfHops(); }
  unsigned temporariesUsed() const override { return values.mostTemporaries(); }

private:
  /// The first slots, which hold `passed`, and the globals.
  std::vector<Word> travelling(llvm::ArrayRef<ir::Range> passed) const {
    std::vector<Word> words;
    for (ir::Range range : passed)
      words.push_back({.lane = values.slot(words.size()), .isSigned = !range.isNatural()});
    for (unsigned global = 0; global < module.globals; ++global)
      words.push_back({.lane = values.global(global), .isSigned = true});
    return words;
  }

  const Plan& plan;
  const ir::Module& module;
  llvm::ArrayRef<Track> tracks;
  const std::optional<Memory> memory;
  Places places;
  Words bf;
  Expressions values{bf, places};
  Exits ways{bf, {module.errorLine(ir::error::overflow), Exits::failed}};
  Statements statements{module, bf, values, ways, memory, tracks};
};

} // namespace

std::unique_ptr<Machine> buildMachine(const Blueprint& blueprint, llvm::ArrayRef<Track> tracks) {
  return std::make_unique<BitMachine>(blueprint, tracks);
}

} // namespace nzc::bf::bits
