#include "backends/bf/bytes/queue.h"

namespace nzc::bf::bytes {
namespace {

constexpr unsigned radix = 1 << argumentBits / 2;
// The notes that hold an order while it is obeyed. An operation may use the first only after its argument is read.
constexpr unsigned highNote = 0, lowNote = 1, actionNote = 2;
constexpr unsigned valueLane = 0, savedLane = 1, firstFreeLane = 2;

} // namespace

void Queue::add(const ir::Stmt& stmt) {
  auto variable = [&](const ir::Expr& expr) {
    std::optional<Home> home = values.homeOf(expr);
    return home ? home->index : ir::indexOfSlot(expr.immediate);
  };
  auto temporary = [&](unsigned depth) {
    values.needTemporaries(firstFreeLane + depth + 1);
    return firstFreeLane + depth;
  };
  values.needTemporaries(firstFreeLane);
  for (Command command : commandsFor(
           stmt.operands, {variable, temporary, [&](const ir::Expr& expr) { return values.constantOf(expr); }})) {
    verbs.emplace(command.verb, command.argument);
    actions.insert(command.action);
    for (unsigned digit :
         {unsigned(command.verb), command.argument / radix, command.argument % radix, unsigned(command.action)})
      bf.add(cell(length++), int(digit) + 1);
  }
  assert(length <= int(cellsPerOrder * queueLength) && "the plan ends a piece before its orders overflow");
}

/// Moves the first order to `result()` and the notes, and the others forward.
void Queue::takeOrder() {
  int index = 0, step = cell(1).offset - cell(0).offset;
  for (Cell target : {bf.result(), bf.note(highNote), bf.note(lowNote), bf.note(actionNote)}) {
    bf.add(cell(index), -1);
    bf.drain(cell(index++), target);
  }
  bf.loop(cell(cellsPerOrder), [&] {
    bf.drain(cell(cellsPerOrder), cell(0));
    bf.shift(step);
  });
  bf.scan(cell(-1), -step);
}

void Queue::switchOnArgument(unsigned cases, llvm::function_ref<void(unsigned)> body) {
  bf.drain(bf.note(highNote), bf.result());
  bf.switchOnResult(llvm::divideCeil(cases, radix), [&](unsigned high) {
    bf.drain(bf.note(lowNote), bf.result());
    bf.switchOnResult(std::min(radix, cases - high * radix), [&](unsigned low) { body(high * radix + low); });
  });
}

void Queue::moveArgument(Cell target) {
  bf.drain(bf.note(highNote), Share(bf.note(lowNote), radix));
  bf.drain(bf.note(lowNote), target);
}

/// The high digit of the count is in whole bytes.
void Queue::shiftValue(bool isLeft) {
  static_assert(radix == byteBits);
  for (auto [note, bits] : {std::pair(highNote, byteBits), std::pair(lowNote, 1)})
    bf.repeat(bf.note(note), [&, count = bits] {
      Lane value = places.temporary(valueLane);
      isLeft ? bf.shiftLeft(value, count, bf.allPlanes()) : bf.shiftRight(value, count, bf.allPlanes());
    });
}

void Queue::doVerb(Verb verb) {
  Lane value = places.temporary(valueLane);
  auto end = verbs.lower_bound({Verb(unsigned(verb) + 1), 0});
  if (end == verbs.lower_bound({verb, 0}))
    return;
  auto forArgument = [&](llvm::function_ref<void(unsigned)> body) {
    switchOnArgument(std::prev(end)->second + 1, [&](unsigned argument) {
      if (verbs.contains({verb, argument}))
        body(argument);
    });
  };
  auto flag = [&](unsigned index) { return *places.flag(ir::slotOf(ir::SlotKind::Flag, index)); };
  switch (verb) {
  case Verb::Fetch:
    return forArgument([&](unsigned lane) { bf.assign(value, {places.home(lane).lane}, bf.allPlanes()); });
  case Verb::Store:
    return forArgument([&](unsigned lane) {
      bf.assign(places.home(lane).lane, {value, true}, places.home(lane).planes);
    });
  case Verb::Number: bf.setConstant(value, 0, bf.allPlanes()); return moveArgument(bf.at(value));
  case Verb::Append: bf.shiftLeft(value, argumentBits, bf.allPlanes()); return moveArgument(bf.at(value));
  case Verb::FetchFlag:
    bf.setConstant(value, 0, bf.allPlanes());
    return forArgument([&](unsigned index) { bf.addTo(bf.at(value), flag(index), bf.at(bf.spare)); });
  case Verb::StoreFlag:
    return forArgument([&](unsigned index) {
      bf.clear(flag(index));
      bf.drain(bf.at(value), flag(index));
    });
  case Verb::ShiftLeft:
  case Verb::ShiftRight: return shiftValue(verb == Verb::ShiftLeft);
  }
}

void Queue::doAction(Action action) {
  Lane value = places.temporary(valueLane);
  Word left{places.temporary(savedLane), true}, right{value, true};
  int planes = bf.allPlanes();
  auto giveOpposite = [&] {
    bf.invertResult();
    bf.fromResult(value, planes);
  };
  switch (actions.contains(action) ? action : Action::None) {
  case Action::None: return;
  case Action::Save: return bf.assign(left.lane, right, planes);
  case Action::Add:
  case Action::AddChecked: return bf.addWords(value, left, right, planes, action == Action::AddChecked);
  case Action::Subtract:
  case Action::SubtractChecked: return bf.subtractWords(value, left, right, planes, action == Action::SubtractChecked);
  case Action::Less: bf.testLess(left, right, planes); return bf.fromResult(value, planes);
  case Action::Equal: bf.testDiffers(left, right, planes); return giveOpposite();
  case Action::Not: bf.testDiffers(right, {bf.zero}, planes); return giveOpposite();
  case Action::And: return bf.combineBits(ir::Op::And, value, left, right, planes);
  case Action::Or: return bf.combineBits(ir::Op::Or, value, left, right, planes);
  case Action::Xor: return bf.combineBits(ir::Op::Xor, value, left, right, planes);
  }
}

void Queue::obey() {
  if (verbs.empty())
    return;
  bf.unrolls = false;
  // An overflow must end the loop, so it does not test the queue itself.
  Cell again = bf.at(bf.go);
  auto goOnIfAny = [&] { bf.unlessZero(cell(0), cell(-1), [&] { bf.add(again, 1); }); };
  goOnIfAny();
  bf.repeat(again, [&] {
    takeOrder();
    bf.switchOnResult(unsigned(verbs.rbegin()->first) + 1, [&](unsigned verb) { doVerb(Verb(verb)); });
    bf.drain(bf.note(actionNote), bf.result());
    bf.switchOnResult(unsigned(*actions.rbegin()) + 1, [&](unsigned action) { doAction(Action(action)); });
    goOnIfAny();
  });
}

} // namespace nzc::bf::bytes
