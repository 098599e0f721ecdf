#include "runtime/click4/game_monitor.h"

namespace nzc::runtime::click4 {
namespace {

/// In one update. Time must pass in the end, or a loop that only prints would reach no limit.
constexpr uint64_t mostFreeTicks = uint64_t(256) * ticksPerUpdate;

} // namespace

GameMonitor::GameMonitor(Console& console, const GameMap* map) : console(console), map(map) {
  if (!map)
    return;
  std::map<ir::Place, uint32_t> numbers{{ir::Place(), 0}};
  uint32_t last = 0;
  for (auto [address, place] : map->stretches) {
    cells.resize(address, {last});
    ir::Place whole{place.line ? place.file : 0, place.line};
    auto [entry, isNew] = numbers.try_emplace(whole, lines.size());
    if (isNew)
      lines.push_back({whole, llvm::is_contained(map->freeLines, whole)});
    last = entry->second;
  }
  cells.resize(map->memory.size(), {last});
  for (size_t address : llvm::make_first_range(map->failures))
    cells[address].isFailure = true;
  for (size_t address : map->frameEnds)
    cells[address].isFrameEnd = true;
}

void GameMonitor::runUntil(uint64_t lastTick) {
  if (!map)
    return console.runUntil(lastTick);
  while (canStep(lastTick))
    step();
}

bool GameMonitor::runUpdate(uint64_t lastTick) {
  uint64_t before = frames;
  while (frames == before && canStep(lastTick))
    step();
  return frames != before;
}

void GameMonitor::step() {
  if (!map)
    return console.step();
  Cell cell = cellAt(console.pc);
  if (map->tokenFetch && console.pc == map->tokenFetch->address)
    cell.line = cellAt(map->tokenFetch->tokenAddress(console.registers)).line;
  if (cell.line)
    line = cell.line;
  if (cell.isFailure && !findings.failure)
    findings.failure = {lines[line].place, map->failures.at(console.pc)};
  if (cell.isFrameEnd)
    endUpdate();
  uint64_t before = console.ticks;
  console.step();
  if (lines[line].isFree && freeTicks < mostFreeTicks)
    freeTicks += std::exchange(console.ticks, before) - before;
  else
    ticksOfLines[line] += console.ticks - before;
}

void GameMonitor::endUpdate() {
  uint64_t taken = console.ticks - startTick;
  // The game has waited less for what it printed, so that time counts as far as the update has room for it.
  if (taken < ticksPerUpdate)
    taken = std::min<uint64_t>(taken + freeTicks, ticksPerUpdate);
  console.ticks = startTick + taken;
  // What comes before the first frame is the start, and no update.
  if (frames++) {
    ++findings.updates;
    findings.longestUpdate = std::max(findings.longestUpdate, taken);
    if (taken > ticksPerUpdate) {
      ++findings.lateUpdates;
      for (auto [number, ticks] : ticksOfLines)
        findings.lateTicks[lines[number].place] += ticks;
    }
  }
  startTick = console.ticks;
  freeTicks = 0;
  ticksOfLines.clear();
}

} // namespace nzc::runtime::click4
