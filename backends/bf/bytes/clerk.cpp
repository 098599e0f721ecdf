#include "backends/bf/bytes/clerk.h"

#include "ir/long_integers.h"

namespace nzc::bf::bytes {
namespace {

constexpr unsigned valueLane = 0, keptLane = 1, firstHeldLane = 2;

template <class Item> std::vector<Item> commonestFirst(const std::map<Item, int>& counts) {
  auto keys = llvm::make_first_range(counts);
  std::vector<Item> items(keys.begin(), keys.end());
  llvm::stable_sort(items, [&](Item a, Item b) { return counts.at(a) > counts.at(b); });
  return items;
}

template <class Item> int rankOf(Item item, const std::vector<Item>& items) {
  return int(llvm::find(items, item) - items.begin());
}

} // namespace

Clerk::Clerk(Words& bf, const Places& places, Expressions& values, llvm::ArrayRef<Order> orders)
    : bf(bf), places(places), values(values), orders(orders) {
  std::map<Source, int> fetched, stored;
  std::map<Action, int> done;
  for (const Order& order : orders) {
    values.needTemporaries(firstHeldLane);
    ++fetched[sourceOf(order.first)];
    if (order.second)
      ++fetched[sourceOf(*order.second)];
    ++done[order.action];
    if (order.target)
      ++stored[sourceOf(*order.target)];
  }
  sources = commonestFirst(fetched);
  targets = commonestFirst(stored);
  actions = commonestFirst(done);
}

Clerk::Source Clerk::sourceOf(const Operand& operand) {
  if (const auto* expr = std::get_if<ir::Expr>(&operand)) {
    std::optional<Home> home = values.homeOf(*expr);
    return home ? Source(home->index) : number;
  }
  const auto* held = std::get_if<Held>(&operand);
  if (!held)
    return lastValue;
  values.needTemporaries(firstHeldLane + held->depth + 1);
  return Source(firstHeldLane + held->depth);
}

void Clerk::give(size_t index) {
  const Order& order = orders[index];
  // Each field is written while the one before it is still 0, and can be borrowed.
  auto write = [&](int field, int64_t value) { bf.addLarge(cell(field), int(value), cell(field - 1)); };
  write(First, 1 + rankOf(sourceOf(order.first), sources));
  write(Deed, rankOf(order.action, actions));
  write(Target, order.target ? 1 + rankOf(sourceOf(*order.target), targets) : 0);
  write(Second, order.second ? 1 + rankOf(sourceOf(*order.second), sources) : 0);
  // The count of a shift is in whole bytes, and then bits.
  int64_t constant = order.shift / byteBits << byteBits | order.shift % byteBits;
  for (const Operand& operand : {order.first, order.second.value_or(LastValue{})})
    if (sourceOf(operand) == number)
      constant = *values.constantOf(std::get<ir::Expr>(operand));
  for (int byte = 0; byte < numberBytes; ++byte)
    write(Second - 1 - byte, constant >> byte * byteBits & largestCell);
}

void Clerk::choose(Field field, size_t cases, llvm::function_ref<void(unsigned)> body) {
  bf.drain(cell(field), bf.result());
  bf.switchOnResult(cases, body);
}

void Clerk::fetch(Source source) {
  Lane value = places.temporary(valueLane);
  if (source >= 0)
    bf.assign(value, {places.home(source).lane}, bf.allPlanes());
  if (source != number)
    return;
  bf.setConstant(value, 0, bf.allPlanes());
  for (int byte = 0; byte < std::min(numberBytes, bf.allPlanes()); ++byte)
    bf.drain(cell(Second - 1 - byte), bf.at(value, byte));
}

void Clerk::act(Action action) {
  Lane value = places.temporary(valueLane);
  Word left{places.temporary(keptLane), true}, right{value, true};
  int planes = bf.allPlanes();
  auto shift = [&](auto by) {
    bf.repeat(cell(Second - 2), [&] { (bf.*by)(value, byteBits, planes); });
    bf.repeat(cell(Second - 1), [&] { (bf.*by)(value, 1, planes); });
  };
  switch (action) {
  case Action::None: return;
  case Action::Increment: return bf.addSmall(value, 1, planes, /*isChecked=*/false);
  case Action::Decrement: return bf.addSmall(value, -1, planes, /*isChecked=*/false);
  case Action::ShiftLeft: return shift(&Words::shiftLeft);
  case Action::ShiftRight: return shift(&Words::shiftRight);
  case Action::Add:
  case Action::AddChecked: return bf.addWords(value, left, right, planes, action == Action::AddChecked);
  case Action::Subtract:
  case Action::SubtractChecked: return bf.subtractWords(value, left, right, planes, action == Action::SubtractChecked);
  case Action::And: return bf.combineBits(ir::Op::And, value, left, right, planes);
  case Action::Or: return bf.combineBits(ir::Op::Or, value, left, right, planes);
  case Action::Xor: return bf.combineBits(ir::Op::Xor, value, left, right, planes);
  case Action::TestLess: bf.testLess(left, right, planes); return bf.drain(bf.result(), cell(Verdict));
  case Action::TestShort:
    bf.testTopByteWithin(value, int(ir::shortLimit / ir::topByteUnit));
    return bf.drain(bf.result(), cell(Verdict));
  case Action::TestDiffers: bf.testDiffers(left, right, planes); return bf.drain(bf.result(), cell(Verdict));
  }
}

void Clerk::obey() {
  if (orders.empty())
    return;
  bf.unrolls = false;
  Word value{places.temporary(valueLane), true};
  bf.once(cell(First), [&] {
    bf.repeat(cell(First), [&] {
      choose(First, sources.size(), [&](unsigned rank) { fetch(sources[rank]); });
      bf.once(cell(Second), [&] {
        bf.drain(cell(Second), cell(First));
        bf.assign(places.temporary(keptLane), value, bf.allPlanes());
      });
    });
    choose(Deed, actions.size(), [&](unsigned rank) { act(actions[rank]); });
    if (!targets.empty())
      bf.when(cell(Target), [&] {
        choose(Target, targets.size(), [&](unsigned rank) {
          Home home = places.home(targets[rank]);
          bf.assign(home.lane, value, home.planes);
        });
      });
  });
}

} // namespace nzc::bf::bytes
