#include "runtime/bf/metering.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::runtime::bf {
namespace {

/// A step of at least this many cells is likely to miss the cache, and counts as so much more work.
constexpr int32_t farStride = 4096;
constexpr uint32_t workOfFarStride = 8;

uint32_t workOf(const Node& node) {
  return node.sort == Node::Sort::Assign ? node.cells.size() : node.sort != Node::Sort::Check;
}

/// The work between two probes is counted at once, right after the first.
void addCountsFrom(std::vector<Node>& nodes, uint32_t workOfRound) {
  std::vector<Node> counted{{.sort = Node::Sort::Count, .amount = workOfRound}};
  size_t count = 0;
  for (Node& node : nodes) {
    if (node.sort == Node::Sort::Loop)
      addCountsFrom(node.body, !node.runsOnce + (std::abs(node.stride) >= farStride ? workOfFarStride : 0));
    bool isProbe = node.sort == Node::Sort::Probe;
    counted[count].amount += isProbe ? 0 : workOf(node);
    counted.push_back(std::move(node));
    if (isProbe) {
      count = counted.size();
      counted.push_back({Node::Sort::Count});
    }
  }
  llvm::erase_if(counted, [](const Node& node) { return node.sort == Node::Sort::Count && !node.amount; });
  nodes = std::move(counted);
}

} // namespace

/// A zone is entered where it starts, and by going round a loop that ends in another.
void placeProbes(Program& program, const Meter& meter) {
  program.probes.assign(program.commands.size(), noProbe);
  std::vector<uint32_t> open{0};
  uint32_t previous = noProbe;
  for (size_t index = 0; index < program.commands.size(); ++index) {
    const Command& command = program.commands[index];
    uint32_t zone = meter.zoneAt(command.position);
    const Loop& around = program.loops[open.back()];
    bool startsRound =
        open.back() && index == around.open + 1 && meter.zoneAt(program.commands[around.close].position) != zone;
    if ((std::exchange(previous, zone) != zone || startsRound) && command.kind != Kind::Close &&
        meter.zones()[zone].sort != Meter::Zone::Sort::Machinery) {
      program.probes[index] = zone;
      for (uint32_t loop : open)
        program.loops[loop].isPure = program.loops[loop].isMultiplication = false;
    }
    if (command.kind == Kind::Open)
      open.push_back(command.amount);
    else if (command.kind == Kind::Close)
      open.pop_back();
  }
}

void addCounts(std::vector<Node>& nodes) { addCountsFrom(nodes, 0); }

void addPolls(std::vector<Node>& nodes) {
  auto isLoop = [](const Node& node) { return node.sort == Node::Sort::Loop; };
  for (Node& loop : llvm::make_filter_range(nodes, isLoop)) {
    addPolls(loop.body);
    // One that only ever moves the same way ends with the tape.
    if (!loop.runsOnce && (!loop.stride || llvm::any_of(loop.body, isLoop)))
      loop.body.insert(loop.body.begin(), {Node::Sort::Poll});
  }
}

} // namespace nzc::runtime::bf
