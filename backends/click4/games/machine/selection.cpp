#include "backends/click4/games/machine/machine_code.h"

#include "backends/click4/tables.h"

namespace nzc::click4::nibbles {
namespace {

constexpr std::array<Var, 5> coordinatesAndValue{R1, R2, R3, R4, R0};
constexpr std::array<Var, 6> drawOperands{R0, R1, R2, R3, R4, R5};

Value valueOf(Var var) { return Value::of(var); }

Number valuesOf(llvm::ArrayRef<Var> registers) { return llvm::to_vector<4>(llvm::map_range(registers, valueOf)); }

class Selector {
public:
  Selector(Program& program, RegisterSet available, unsigned page)
      : program(program), available(available), page(page), firstSpareCell(program.vars) {}

  void run() {
    const Program before = program;
    Flow flow(before);
    Liveness liveness(before, flow);
    for (BlockId id : flow.blocks) {
      const Block& block = before.blocks[id];
      std::vector<VarSet> after = liveness.afterEach(id);
      lastResult = noVar;
      lastLookUp.clear();
      for (size_t index = 0; index < block.code.size(); ++index) {
        needed = std::move(after[index] |= liveness.keptForCallers(block.routine));
        select(block.code[index]);
      }
      selectExit(program.blocks[id].exit);
      program.blocks[id].code = std::exchange(out, {});
    }
  }

private:
  void emit(Action action, Var result, Number operands) {
    out.push_back({action, result, std::move(operands), 0, 0, origin});
  }

  void move(Var target, Value source) {
    if (target == source.var)
      return;
    if (target != R0 && source.var != R0 && (isCell(target) || isCell(source.var))) {
      move(R0, source);
      return move(target, valueOf(R0));
    }
    out.push_back(copy(target, source.isConstant() ? source : valueOf(source.var), origin));
  }

  /// A register that this instruction may use for a while. If none is idle, one is put aside until it is done.
  Var borrow(NumberRef sources, RegisterSet& taken) {
    std::vector<Var> candidates;
    forEachMember(available & ~taken, [&](Var var) { candidates.push_back(var); });
    std::erase_if(candidates, [&](Var var) { return reads(sources, var); });
    auto idle = llvm::find_if(candidates, [&](Var var) { return !needed[var] || var == result; });
    Var chosen = idle == candidates.end() ? candidates.back() : *idle;
    taken |= only(chosen);
    if (idle == candidates.end()) {
      Var cell = firstSpareCell + putAside.size();
      program.vars = std::max(program.vars, cell + 1);
      putAside.emplace_back(chosen, cell);
      move(cell, valueOf(chosen));
    }
    return chosen;
  }

  /// Sets some of R0 to R5. To read a cell takes R0 to R4, so all but the last must wait elsewhere.
  void arrange(llvm::ArrayRef<Var> targets, Number sources) {
    std::vector<Var> cells;
    for (Value source : NumberRef(sources).take_front(targets.size()))
      if (isCell(source.var) && !llvm::is_contained(cells, source.var))
        cells.insert(source.var == lastResult ? cells.begin() : cells.end(), source.var);
    size_t waiter = llvm::find(targets, waitingRegister) - targets.begin();
    Var forWaiter = waiter < targets.size() && isCell(sources[waiter].var) ? sources[waiter].var : noVar;
    std::stable_partition(cells.begin(), cells.end(), [&](Var cell) { return cell == forWaiter; });
    RegisterSet taken = 0;
    for (size_t index = 0; index < cells.size(); ++index) {
      bool isLast = index + 1 == cells.size();
      Var place = isLast && cells[index] != forWaiter ? R0
                  : index == 0                        ? waitingRegister
                                                      : Register(borrow(sources, taken));
      move(place, valueOf(cells[index]));
      std::ranges::replace(sources, valueOf(cells[index]), valueOf(place));
    }
    auto turnOf = [](Value source) { return source.var == R0 ? 0 : source.var == waitingRegister ? 1 : 2; };
    for (int turn = 0; turn < 3; ++turn)
      for (auto [target, source] : llvm::zip(targets, sources))
        if (turnOf(source) == turn)
          move(target, source);
  }

  static bool isInRegister(Value value) { return value.var < registerCount; }

  /// The register that the value is in, which is `spare` unless it was in one.
  Value fetch(Value value, Var spare) {
    if (!isInRegister(value))
      move(spare, value);
    return valueOf(isInRegister(value) ? value.var : spare);
  }

  /// Takes the coordinates of a cell and any value to store there. Gives the registers that then have them.
  Number aim(const Number& operands) {
    llvm::ArrayRef<Var> registers = llvm::ArrayRef<Var>(coordinatesAndValue).take_front(operands.size());
    arrange(registers, operands);
    return valuesOf(registers);
  }

  void step(Var target, Value constant) {
    for (unsigned steps = stepsFor(constant); steps--;)
      emit(Action::Sum, target, {valueOf(target), constant.constant() < 8 ? 1u : 15u});
  }

  void lookUp(Square table, NumberRef operands) {
    bool isSwapped = !lastLookUp.empty() && (operands[1] == lastLookUp[0] || operands[0] == lastLookUp[1]);
    Number registers = aim({operands.size() > 2 ? operands[2] : 0, operands[isSwapped], page, operands[!isSwapped]});
    step(R1, unsigned(table));
    emit(Action::Load, R0, registers);
    lastLookUp = {operands[isSwapped], operands[!isSwapped]};
  }

  void selectSum(Value a, Value b) {
    if (a.isConstant())
      std::swap(a, b);
    // After the carry of the same sum, the table is but one step away.
    bool isAimed = lastLookUp == Number{a, b} || lastLookUp == Number{b, a};
    if (stepsFor(b) > (isAimed ? mostStepsBesideCarry : mostSteps))
      return lookUp(Sums, {a, b});
    move(R0, a);
    step(R0, b);
  }

  void selectNand(Value a, Value b) {
    if (a.is(15) || b.is(15))
      a = b = a.is(15) ? b : a;
    if (a.isConstant() || (isCell(b.var) && b.var == lastResult))
      std::swap(a, b);
    Value first = fetch(a, a == b || !isCell(b.var) ? R0 : waitingRegister);
    emit(Action::Nand, R0, {first, a == b ? first : fetch(b, first.var == R0 ? waitingRegister : R0)});
  }

  void selectStep(Action action, Value value, Value condition) {
    Var work = isCell(value.var) ? R0 : waitingRegister;
    Value tested = fetch(condition, work == R0 ? waitingRegister : R0);
    move(work, value);
    emit(action, work, {valueOf(work), tested});
    move(R0, valueOf(work));
  }

  /// Leaves any result in R0.
  void perform(const Instruction& instruction) {
    const Number& operands = instruction.operands;
    Instruction plain = instruction;
    switch (instruction.action) {
    case Action::Nand: return selectNand(operands[0], operands[1]);
    case Action::Sum: return selectSum(operands[0], operands[1]);
    case Action::SumWith: return lookUp(Sums, operands);
    case Action::Carry:
    case Action::CarryWith: return lookUp(Carries, operands);
    case Action::LoadBeside:
      for (auto [coordinate, offset] : llvm::zip(coordinatesAndValue, operands))
        step(coordinate, offset);
      return emit(Action::Load, R0, valuesOf(llvm::ArrayRef<Var>(coordinatesAndValue).drop_back()));
    case Action::IncIf:
    case Action::DecIf: return selectStep(instruction.action, operands[0], operands[1]);
    case Action::Load:
    case Action::Peek:
    case Action::Store:
      plain.operands = aim(operands);
      lastLookUp.clear();
      break;
    case Action::Draw:
      arrange(drawOperands, operands);
      llvm::copy(valuesOf(drawOperands), plain.operands.begin());
      break;
    case Action::Sound: plain.operands = {fetch(operands[0], R0)}; break;
    default: assert(operands.empty() && "planes have been placed");
    }
    plain.aimsNext = false;
    plain.result = result == noVar ? noVar : Var(R0);
    out.push_back(std::move(plain));
  }

  void select(const Instruction& instruction) {
    origin = instruction.origin;
    result = instruction.result;
    if (instruction.action == Action::Copy) {
      move(result, instruction.operands[0]);
    } else {
      perform(instruction);
      if (instruction.aimsNext && isCell(result))
        putAside.insert(putAside.begin(), {result, waitingRegister});
      if (result != noVar)
        move(instruction.aimsNext && isCell(result) ? Var(waitingRegister) : result, valueOf(R0));
    }
    if (instruction.aimsNext)
      return;
    for (auto [home, place] : std::exchange(putAside, {}))
      move(home, valueOf(place));
    lastResult = result;
  }

  void selectExit(Exit& exit) {
    origin = exit.origin;
    for (size_t index = exit.operands.size(); index--;)
      exit.operands[index] = fetch(exit.operands[index], index ? waitingRegister : R0);
  }

  Program& program;
  RegisterSet available;
  unsigned page;
  Var firstSpareCell;
  std::vector<Instruction> out;
  // Of the instruction in hand.
  Origin origin;
  Var result = noVar;
  VarSet needed;
  std::vector<std::pair<Var, Var>> putAside; ///< Homes, with where their values wait.
  // Of those before it.
  Var lastResult = noVar;
  Number lastLookUp;
};

} // namespace

void selectInstructions(Program& program, RegisterSet available, unsigned page) {
  Selector(program, available, page).run();
}

} // namespace nzc::click4::nibbles
