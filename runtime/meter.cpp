#include "runtime/meter.h"

namespace nzc::runtime {

Meter::Meter(std::vector<Zone> zones) : allZones(std::move(zones)) {
  assert(!allZones.empty() && !allZones.front().address && "every address is in a zone");
  work.resize(std::ranges::max(allZones, {}, &Zone::account).account + 1);
  depths.resize(std::ranges::max(allZones, {}, &Zone::function).function + 1);
}

uint32_t Meter::zoneAt(size_t address) const {
  return std::ranges::upper_bound(allZones, address, {}, &Zone::address) - allZones.begin() - 1;
}

void Meter::cross(uint32_t zone, uint64_t clock) {
  const Zone& entered = allZones[currentZone = zone];
  if (entered.sort == Zone::Sort::Machinery)
    return;
  settle(clock);
  size_t& depth = depths[entered.function];
  if (depth < stack.size() && stack[depth].function == entered.function) {
    stack.resize(depth + 1);
  } else {
    depth = stack.size();
    stack.push_back({entered.function, account, account});
  }
  Frame& frame = stack.back();
  if (entered.sort != Zone::Sort::Between)
    frame.lastAccount = entered.sort == Zone::Sort::Own ? entered.account : frame.callersAccount;
  account = frame.lastAccount;
}

} // namespace nzc::runtime
