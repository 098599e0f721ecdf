#include "backends/bf/bits/plan.h"

#include "backends/bf/bits/expressions.h"
#include "backends/bf/bits/memory_calls.h"
#include "ir/memory_order.h"

namespace nzc::bf::bits {
namespace {

constexpr unsigned shortestHopBits = 4, longestHopBits = 12;
/// A hop is of use only on a tape with so many cells for each of its slots.
constexpr size_t leastCellsForHop = 64;

Plan finishPlan(ir::Module module, ir::Recursion recursion, ir::Range storedValues, std::vector<Track> tracks) {
  Plan plan{.walksMemory = !tracks.empty(), .storedValues = storedValues};
  plan.buildMachine = [all = std::move(tracks)](const Blueprint& blueprint) { return buildMachine(blueprint, all); };
  for (unsigned bits = std::min(longestHopBits, module.wordBits - 6); bits >= shortestHopBits; --bits)
    plan.hopLengths.push_back(1 << bits);
  plan.module = std::move(module);
  plan.assignSlots(std::move(recursion), {.forgets = true});
  plan.cut();
  return plan;
}

} // namespace

std::optional<Plan> makePlanWithTracks(const ir::Module& optimized, ir::Goal goal) {
  std::optional<int> textTracks = ir::textTracksIfInOrder(optimized);
  if (!textTracks)
    return {};
  ir::Module module = optimized;
  ir::MachineModel machine = machineModel(capabilitiesFor(goal), goal);
  machine.mergesAcrossRegions = false;
  ir::Recursion recursion = ir::fitToMachine(module, machine, goal);
  std::optional<std::vector<Track>> tracks =
      ir::usesMemory(module) ? walkForMemory(module, *textTracks) : std::vector<Track>();
  if (!tracks)
    return {};
  return finishPlan(std::move(module), std::move(recursion), ir::Range::none(), std::move(*tracks));
}

Plan makePlan(ir::Module module, ir::Goal goal, std::optional<size_t> mostCells) {
  assert(module.deviceOperations.empty() && !module.hasTracks && "the module was made for another machine");
  ir::MachineModel machine = machineModel(capabilitiesFor(goal), goal);
  machine.mayShiftFrames = !mostCells;
  ir::Recursion recursion = ir::fitToMachine(module, machine, goal);
  ir::Range stored = findStoredValues(module);
  if (!stored.isEmpty())
    sendCourierForMemory(module);
  Plan plan = finishPlan(std::move(module), std::move(recursion), stored, {});
  plan.mostCells = mostCells;
  while (mostCells && plan.hopLengths.size() > 1 && plan.hopLengths.front() * leastCellsForHop > *mostCells)
    plan.hopLengths.erase(plan.hopLengths.begin());
  return plan;
}

} // namespace nzc::bf::bits
