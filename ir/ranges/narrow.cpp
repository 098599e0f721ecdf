#include "ir/pass_runner.h"
#include "ir/passes/passes.h"
#include "ir/ranges/ranges.h"
#include "ir/tables/tables.h"

namespace nzc::ir {

void narrow(Module& module) {
  constexpr unsigned mostRounds = 5, firstRoundWithTables = 1;
  PassRunner passes(module);
  optimize(module, Goal::Size);
  for (unsigned round = 0; round < mostRounds; ++round) {
    size_t before = countInstructions(module);
    passes.runOnEach(NZC_PASS(splitLocals));
    passes.run(NZC_PASS(wrapCounters));
    passes.run(NZC_PASS(refineRanges));
    passes.run(NZC_PASS(foldExpressions));
    passes.run(NZC_PASS(trimTables));
    passes.run(NZC_PASS(replaceWordsByGlobals));
    passes.run(NZC_PASS(numberSymbols));
    if (round >= firstRoundWithTables)
      passes.run(NZC_PASS(tabulate));
    optimize(module, Goal::Size);
    if (round >= firstRoundWithTables && countInstructions(module) == before)
      break;
  }
  passes.runOnEach(NZC_PASS(splitLocals));
  passes.run(NZC_PASS(removeUnusedFunctions));
  std::vector<RegionUse> uses = findRegionUses(module);
  std::erase_if(module.tables, [&](const auto& entry) { return !uses[entry.first].loads; });
}

} // namespace nzc::ir
