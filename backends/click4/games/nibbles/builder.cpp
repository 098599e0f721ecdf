#include "backends/click4/games/nibbles/builder.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::click4::nibbles {
namespace {

/// The constants, from those that the fewest `INC` or `DEC` add.
constexpr std::array<unsigned, 16> nearestZeroFirst{0, 1, 15, 2, 14, 3, 13, 4, 12, 5, 11, 6, 10, 7, 9, 8};

template <class Predicate> bool holdsForAll(NibbleSet set, Predicate predicate) {
  bool holds = true;
  forEachMember(set, [&](unsigned member) { holds &= predicate(member); });
  return holds;
}

} // namespace

Number Builder::freshNumber(size_t digits) {
  Number variables;
  while (variables.size() < digits)
    variables.push_back(Value::of(fresh()));
  return variables;
}

BlockId Builder::newBlock() {
  program.blocks.emplace_back();
  return program.blocks.size() - 1;
}

void Builder::begin(BlockId block) {
  if (current)
    jump(block);
  current = block;
  program.blocks[block] = {.routine = routine, .position = blocksBegun++, .depth = depth};
}

Block& Builder::openBlock() {
  if (!current)
    begin(newBlock());
  return program.blocks[*current];
}

void Builder::end(Exit exit) {
  exit.origin = origin;
  openBlock().exit = std::move(exit);
  current.reset();
}

void Builder::branch(Value value, Ways ways) {
  if (value.is(0) || !value.canBe(0))
    return jump(value.is(0) ? ways.no : ways.yes);
  end({Exit::Kind::Branch, {ways.yes, ways.no}, {value}});
}

void Builder::branchIfAmong(Value value, NibbleSet wanted, Ways ways) {
  if (!(value.possible & wanted) || !(value.possible & ~wanted))
    return jump(value.possible & wanted ? ways.yes : ways.no);
  // Tries a test with each constant in turn, which may come out as 0 for either way.
  auto tryTest = [&](llvm::ArrayRef<unsigned> constants, auto isNonZero, auto emitTest) {
    for (unsigned constant : constants)
      for (bool isWanted : {true, false})
        if (holdsForAll(value.possible, [&](unsigned nibble) {
              return (isNonZero(nibble, constant) == isWanted) == bool(wanted & only(nibble));
            })) {
          branch(emitTest(constant), isWanted ? ways : !ways);
          return true;
        }
    return false;
  };
  auto trySum = [&](llvm::ArrayRef<unsigned> constants) {
    return tryTest(
        constants, [](unsigned a, unsigned b) { return (a + b) % 16 != 0; }, [&](unsigned b) { return sum(value, b); });
  };
  constexpr size_t cheapSums = 7;
  bool isDone = trySum(llvm::ArrayRef<unsigned>(nearestZeroFirst).take_front(cheapSums)) ||
                tryTest(
                    nearestZeroFirst, [](unsigned a, unsigned b) { return (a & b) != 0; },
                    [&](unsigned b) { return sum(nand(value, b), 1); }) ||
                trySum(nearestZeroFirst) ||
                tryTest(
                    nearestZeroFirst, [](unsigned a, unsigned b) { return a + b > 15; },
                    [&](unsigned b) { return carry(value, b); });
  if (!isDone)
    branch(map(value, [&](unsigned nibble) { return wanted >> nibble & 1; }), ways);
}

void Builder::loop(Loop facts, llvm::function_ref<void(BlockId done)> body) {
  BlockId start = newBlock(), done = newBlock();
  depth += !facts.hasFrame;
  begin(start);
  program.blocks[start].loop = facts;
  body(done);
  jump(start);
  depth -= !facts.hasFrame;
  begin(done);
}

void Builder::continueIf(BlockId otherwise, llvm::function_ref<void(Ways)> test) {
  BlockId next = newBlock();
  test({next, otherwise});
  begin(next);
}

void Builder::emit(Instruction instruction) {
  instruction.origin = origin;
  openBlock().code.push_back(std::move(instruction));
}

Value Builder::compute(Action action, Number operands, unsigned detail) {
  Instruction instruction{action, noVar, std::move(operands), detail};
  Outcome outcome = foresee(program, instruction);
  if (outcome.sameAs)
    return *outcome.sameAs;
  Var result = instruction.result = fresh();
  emit(std::move(instruction));
  return Value::of(result, outcome.possible);
}

void Builder::write(Action action, NumberRef address, Value value, unsigned plane) {
  Number operands(address.begin(), address.end());
  operands.push_back(value);
  emit({action, noVar, std::move(operands), plane});
}

Value Builder::map(Value value, llvm::function_ref<unsigned(unsigned)> function) {
  auto agrees = [&](auto candidate) {
    return holdsForAll(value.possible,
                       [&](unsigned nibble) { return (candidate(nibble) - function(nibble)) % 16 == 0; });
  };
  for (unsigned b : nearestZeroFirst) {
    if (agrees([b](unsigned) { return b; }))
      return b;
    if (agrees([b](unsigned a) { return a + b; }))
      return sum(value, b);
    if (agrees([b](unsigned a) { return ~a + b; }))
      return sum(invert(value), b);
    if (agrees([b](unsigned a) { return (a + b) / 16; }))
      return incIf(0, carry(value, b));
    if (agrees([b](unsigned a) { return a & b; }))
      return invert(nand(value, b));
    if (agrees([b](unsigned a) { return a | b; }))
      return nand(invert(value), ~b);
    if (agrees([b](unsigned a) { return 2 * a + b; }))
      return sum(sum(value, value), b);
  }
  Plane table;
  for (unsigned nibble = 0; nibble < 16; ++nibble)
    table.contents.emplace_back(function(nibble) & 15);
  return compute(Action::Read, {value}, addPlane(std::move(table)));
}

unsigned Builder::addPlane(Plane plane) {
  auto index =
      unsigned((plane.isWritten ? program.planes.end() : llvm::find(program.planes, plane)) - program.planes.begin());
  if (index == program.planes.size())
    program.planes.push_back(std::move(plane));
  return index;
}

void Builder::call(RoutineId callee) {
  BlockId back = newBlock();
  end({.kind = Exit::Kind::Call, .targets = {back}, .detail = callee});
  begin(back);
}

Builder::SharedRoutine Builder::addRoutine(size_t digitsOfA, size_t digitsOfB,
                                           llvm::function_ref<Number(NumberRef, NumberRef)> body) {
  SharedRoutine shared{RoutineId(program.routines.size()), freshNumber(digitsOfA), freshNumber(digitsOfB)};
  llvm::SaveAndRestore caller(routine, shared.id);
  llvm::SaveAndRestore<std::optional<BlockId>> callingBlock(current, {});
  llvm::SaveAndRestore callingLine(origin.place, ir::Place());
  program.routines.push_back({newBlock()});
  begin(program.routines.back().entry);
  shared.result = let(body(shared.a, shared.b));
  end({Exit::Kind::Return});
  return shared;
}

Number Builder::share(llvm::StringRef name, NumberRef a, NumberRef b,
                      llvm::function_ref<Number(NumberRef, NumberRef)> body) {
  Formula formula(name, a.size(), b.size());
  ++sharing.uses[formula];
  if (!shares(formula))
    return body(a, b);
  if (!sharedRoutines.contains(formula))
    sharedRoutines.emplace(formula, addRoutine(a.size(), b.size(), body));
  const SharedRoutine& shared = sharedRoutines.at(formula);
  assign(shared.a, a);
  assign(shared.b, b);
  call(shared.id);
  return let(shared.result);
}

Number Builder::let(NumberRef number) {
  Number variables = freshNumber(number.size());
  assign(variables, number);
  return variables;
}

void Builder::assign(NumberRef variables, NumberRef number) {
  assert(number.size() >= variables.size());
  Number sources(number.begin(), number.begin() + variables.size());
  for (size_t index = 0; index < sources.size(); ++index)
    if (llvm::is_contained(variables.take_front(index), sources[index]))
      sources[index] = let(sources[index])[0];
  for (auto [variable, source] : llvm::zip(variables, sources))
    emit({Action::Copy, variable.var, {source}});
}

} // namespace nzc::click4::nibbles
