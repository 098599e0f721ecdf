// x86-64 for the System V calling convention. Within an assignment each atom is computed once and waits in a register;
// the bits above a cell's width are junk unless a value is marked clean.
//
// Facts are carried from node to node. A jump goes straight past all the tests that they decide, which is what makes a
// nest of tests on one cell quick to leave.
#include "runtime/bf/engine.h"
#include "runtime/bf/facts.h"

#include <asmjit/x86.h>
#include <llvm/ADT/STLExtras.h>

namespace nzc::runtime::bf {
namespace {

namespace x86 = asmjit::x86;
using x86::Gp;

constexpr Gp pointer = x86::rbx, firstCell = x86::r12, lastCell = x86::r13, tableBase = x86::r14,
             environment = x86::r15;
constexpr std::array savedRegisters{pointer, firstCell, lastCell, tableBase, environment, Gp(x86::rbp)};

// The static analyzer takes what asmjit's own `gpd()`, `r8()` and their kind give to be uninitialised.
Gp withId(Gp reg, unsigned id) {
  reg.setId(id);
  return reg;
}
Gp numbered(unsigned id) { return withId(x86::eax, id); }
Gp asByte(const Gp& reg) { return withId(x86::al, reg.id()); }
Gp asWord(const Gp& reg) { return withId(x86::ax, reg.id()); }
Gp asQuad(const Gp& reg) { return withId(x86::rax, reg.id()); }

/// `eax` is kept for division and for values on their way somewhere.
constexpr std::array<Gp, 9> valueRegisters{x86::ecx, x86::edx, x86::esi,  x86::edi, x86::ebp,
                                           x86::r8d, x86::r9d, x86::r10d, x86::r11d};
/// Holds no value in a run that counts its work.
constexpr Gp work = x86::rbp;
constexpr int spillSlots = 256;

uint32_t readCell(Environment* running, uint32_t old) { return running->read(old); }
void writeCell(Environment* running, uint32_t value) { running->streams->write(uint8_t(value)); }
void enterZone(Environment* running, uint32_t zone, uint64_t clock) { running->meter->enter(zone, clock); }

class Compiler {
public:
  Compiler(asmjit::CodeHolder& holder, const Algebra& algebra, unsigned cellBytes, bool countsWork)
      : as(&holder), algebra(algebra), cellBytes(int(cellBytes)), countsWork(countsWork) {}

  /// False if an assignment had more values waiting than there are places for.
  bool compile(const std::vector<Node>& nodes) {
    asmjit::Label tableStart = as.newLabel(), done = as.newLabel();
    constexpr int frameSize = 4 * spillSlots + 8;
    for (const Gp& saved : savedRegisters)
      as.push(saved);
    as.sub(x86::rsp, frameSize);
    as.mov(environment, x86::rdi);
    as.mov(pointer, field(offsetof(Environment, head)));
    as.mov(firstCell, field(offsetof(Environment, first)));
    as.mov(lastCell, field(offsetof(Environment, last)));
    as.lea(tableBase, x86::ptr(tableStart));
    if (countsWork)
      as.mov(work, field(offsetof(Environment, work)));
    emit(nodes, nullptr);
    as.bind(stop);
    as.mov(x86::eax, Environment::stopped);
    as.jmp(done);
    for (auto [label, check] : exits) {
      as.bind(label);
      as.mov(x86::eax, check->command);
      as.add(pointer, check->offset * cellBytes);
      as.jmp(done);
    }
    as.bind(done);
    if (countsWork)
      as.mov(field(offsetof(Environment, work)), work);
    as.mov(field(offsetof(Environment, head)), pointer);
    as.add(x86::rsp, frameSize);
    for (const Gp& saved : llvm::reverse(savedRegisters))
      as.pop(saved);
    as.ret();
    as.align(asmjit::AlignMode::kData, 64);
    as.bind(tableStart);
    // Mostly the first entries are read, so tables are spaced to spread those over the cache's sets.
    for (const Table* table : tables) {
      as.embed(table->data(), table->size());
      as.embedUInt8(0, tableSpacing - table->size());
    }
    return fits;
  }

private:
  static constexpr size_t tableSpacing = 320;

  /// An atom that will be needed again, or a value that is being worked on.
  struct Value {
    int uses = 0;
    std::optional<Gp> reg = {};
    std::optional<int> slot = {};
    bool isClean = false;
  };

  /// Before the node with this index, which may be the end of the body.
  using Point = std::pair<const std::vector<Node>*, size_t>;

  /// A body that is being written.
  struct Level {
    const Node* loop;
    Point current;
  };

  /// Of the jumps to a point that is still to come.
  struct Arrival {
    asmjit::Label label;
    Facts facts;
  };

  static x86::Mem field(size_t offset) { return x86::qword_ptr(environment, int32_t(offset)); }
  x86::Mem cell(int32_t offset) const { return x86::ptr(pointer, offset * cellBytes, cellBytes); }
  Gp narrow(const Gp& reg) const { return cellBytes == 1 ? asByte(reg) : cellBytes == 2 ? asWord(reg) : reg; }
  int32_t immediate(uint32_t value) const { return int32_t(llvm::SignExtend32(value, 8 * cellBytes)); }
  void loadCell(const Gp& target, int32_t offset) {
    cellBytes == 4 ? as.mov(target, cell(offset)) : as.movzx(target, cell(offset));
  }

  void emit(const std::vector<Node>& nodes, const Node* loop) {
    levels.push_back({loop, {&nodes, 0}});
    for (const Node& node : nodes) {
      arrive(levels.back().current);
      if (isReached && !facts.passes(node))
        emitNode(node);
      ++levels.back().current.second;
    }
    arrive(levels.back().current);
    levels.pop_back();
  }

  void emitNode(const Node& node) {
    switch (node.sort) {
    case Node::Sort::Check: return emitCheck(node);
    case Node::Sort::Assign: return emitAssignment(node);
    case Node::Sort::Loop: return emitLoop(node);
    case Node::Sort::Count: as.add(work, node.amount); return;
    case Node::Sort::Poll:
      as.mov(x86::rax, field(offsetof(Environment, mustStop)));
      as.cmp(x86::byte_ptr(x86::rax), 0);
      as.jne(stop);
      return;
    case Node::Sort::Probe:
      as.mov(x86::esi, node.amount);
      as.mov(x86::rdx, work);
      return emitCall(asmjit::imm(enterZone));
    case Node::Sort::Write: loadCell(x86::esi, node.offset); return emitCall(asmjit::imm(writeCell));
    case Node::Sort::Read:
      loadCell(x86::esi, node.offset);
      emitCall(asmjit::imm(readCell));
      as.mov(cell(node.offset), narrow(x86::eax));
      facts.forgetCell(node.offset);
    }
  }

  void emitCall(const asmjit::Imm& function) {
    as.mov(x86::rdi, environment);
    as.call(function);
    facts.copies.clear();
  }

  asmjit::Label exitOf(const Node& check) { return exits.emplace_back(as.newLabel(), &check).first; }
  static bool alwaysExits(const Node& node) { return node.sort == Node::Sort::Check && !node.lowest && !node.highest; }

  void emitCheck(const Node& check) {
    asmjit::Label exit = exitOf(check);
    if (check.lowest.value_or(facts.lowest) < facts.lowest) {
      as.lea(x86::rax, cell(facts.lowest = *check.lowest));
      as.cmp(x86::rax, firstCell);
      as.jb(exit);
    }
    if (check.highest.value_or(facts.highest) > facts.highest) {
      as.lea(x86::rax, cell(facts.highest = *check.highest));
      as.cmp(x86::rax, lastCell);
      as.ja(exit);
    }
    if (alwaysExits(check)) {
      as.jmp(exit);
      isReached = false;
    }
  }

  /// The first point after the current node at which there is something to do.
  Point nextPoint(Facts& known) const {
    for (const Level& level : llvm::reverse(levels)) {
      auto [body, index] = level.current;
      for (++index; index < body->size() && known.passes((*body)[index]);)
        ++index;
      const Node* loop = level.loop;
      if (index < body->size() || !loop || loop->stride || !(loop->runsOnce || known.isZero(loop->offset)))
        return {body, index};
      known.noteZero(loop->offset);
    }
    llvm_unreachable("the outermost level has no loop");
  }

  asmjit::Label labelOf(Point point, const Facts& known) {
    auto [entry, isNew] = arrivals.try_emplace(point);
    isNew ? void(entry->second = {as.newLabel(), known}) : entry->second.facts.meet(known);
    return entry->second.label;
  }

  /// For a jump from the current loop when its cell is 0.
  asmjit::Label labelAfter(const Node& loop) {
    Facts known = facts;
    known.noteZero(loop.offset);
    Point point = nextPoint(known);
    return labelOf(point, known);
  }

  void arrive(Point point) {
    auto arrival = arrivals.extract(point);
    if (!arrival)
      return;
    // The code that falls through may know enough to go further than those that jump here.
    Facts known = facts;
    if (isReached && point.second) {
      --levels.back().current.second;
      if (Point further = nextPoint(known); further != point) {
        as.jmp(labelOf(further, known));
        isReached = false;
      }
      ++levels.back().current.second;
    }
    as.bind(arrival.mapped().label);
    std::exchange(isReached, true) ? facts.meet(arrival.mapped().facts) : void(facts = arrival.mapped().facts);
  }

  void testCell(int32_t offset) {
    std::optional<unsigned> copy = facts.registerOf(offset);
    copy ? as.test(narrow(numbered(*copy)), narrow(numbered(*copy))) : as.cmp(cell(offset), 0);
  }

  void loadAndTest(const Gp& reg, int32_t offset) {
    std::optional<unsigned> copy = facts.registerOf(offset);
    if (copy != reg.id()) {
      copy ? void(as.mov(reg, numbered(*copy))) : loadCell(reg, offset);
      facts.forgetRegister(reg.id());
      facts.forgetCell(offset);
      facts.copies.push_back({reg.id(), offset});
    }
    testCell(offset);
  }

  void movePointer(int32_t stride) {
    if (stride)
      as.add(pointer, stride * cellBytes);
    facts.shift(stride);
  }

  void emitScan(const Node& loop) {
    // A taken branch is slower than one that is not, so a scan takes several steps in a round.
    constexpr int stepsPerRound = 4;
    asmjit::Label top = as.newLabel(), end = as.newLabel();
    if (!loop.isEntered) {
      testCell(loop.offset);
      as.je(end);
    }
    facts = {};
    as.bind(top);
    for (int step = 1; step <= stepsPerRound; ++step) {
      movePointer(loop.stride);
      testCell(loop.offset);
      step < stepsPerRound ? as.je(end) : as.jne(top);
    }
    as.bind(end);
    facts.noteZero(loop.offset);
  }

  /// Each round starts with the loop's cell in a register.
  void emitLoop(const Node& loop) {
    if (loop.body.empty() && !loop.runsOnce)
      return emitScan(loop);
    if (!loop.body.empty() && alwaysExits(loop.body.front())) {
      testCell(loop.offset);
      as.jne(exitOf(loop.body.front()));
      return facts.noteZero(loop.offset);
    }
    busy.clear();
    std::optional<unsigned> copy = facts.registerOf(loop.offset);
    Gp tested = copy ? numbered(*copy) : freeRegister();
    if (!loop.isEntered || !loop.runsOnce)
      loadAndTest(tested, loop.offset);
    if (!loop.isEntered)
      as.je(labelAfter(loop));
    asmjit::Label top = as.newLabel();
    as.bind(top);
    if (!loop.runsOnce)
      facts = {.copies = {{tested.id(), loop.offset}}};
    emit(loop.body, &loop);
    if (!isReached)
      return;
    movePointer(loop.stride);
    if (!loop.runsOnce && !facts.isZero(loop.offset)) {
      loadAndTest(tested, loop.offset);
      as.jne(top);
    }
    facts.noteZero(loop.offset);
  }

  void countUses(const Formula& formula) {
    for (Formula::Term term : formula.terms)
      if (!values[term.atom].uses++) {
        countUses(algebra[term.atom].left);
        countUses(algebra[term.atom].right);
      }
  }

  /// Takes one that has no copy of a cell, or else the oldest copy.
  Gp freeRegister() {
    auto isFree = [&](const Gp& reg) {
      return !llvm::is_contained(busy, reg) && !(countsWork && reg.id() == work.id());
    };
    for (const Gp& reg : valueRegisters)
      if (isFree(reg) && std::ranges::find(facts.copies, reg.id(), &Facts::Copy::reg) == facts.copies.end())
        return busy.emplace_back(reg);
    for (Facts::Copy copy : facts.copies)
      if (isFree(numbered(copy.reg))) {
        facts.forgetRegister(copy.reg);
        return busy.emplace_back(numbered(copy.reg));
      }
    for (Value& value : llvm::make_second_range(values))
      if (value.reg) {
        if (!value.slot)
          as.mov(x86::dword_ptr(x86::rsp, 4 * *(value.slot = usedSlots++)), *value.reg);
        fits &= usedSlots <= spillSlots;
        facts.forgetRegister(value.reg->id());
        return *std::exchange(value.reg, {});
      }
    fits = false;
    return valueRegisters[0];
  }

  void release(const Gp& reg) { llvm::erase_value(busy, reg); }

  /// A result in a register: one to release and free to change, or one that an atom holds, good until the next request.
  struct Operand {
    Gp reg;
    bool isOwned, isClean;
  };

  Operand take(AtomId id) {
    if (!values[id].reg)
      materialise(id);
    Value& value = values[id];
    assert(value.reg && value.uses > 0 && "an atom is taken as often as its uses were counted");
    bool isLast = !--value.uses;
    if (isLast)
      facts.forgetRegister(value.reg->id());
    return {isLast ? *std::exchange(value.reg, {}) : *value.reg, isLast, value.isClean};
  }

  Gp own(const Operand& operand, bool mustBeClean = false) {
    Gp reg = operand.isOwned ? operand.reg : freeRegister();
    if (mustBeClean && !operand.isClean && cellBytes < 4)
      as.movzx(reg, narrow(operand.reg));
    else if (reg != operand.reg)
      as.mov(reg, operand.reg);
    return reg;
  }

  void finishWith(const Operand& operand) { operand.isOwned ? release(operand.reg) : void(); }

  void materialise(AtomId id) {
    const Atom& atom = algebra[id];
    Gp reg;
    if (std::optional<int> slot = values[id].slot) {
      as.mov(reg = freeRegister(), x86::dword_ptr(x86::rsp, 4 * *slot));
      values[id].reg = reg;
      return;
    }
    if (atom.sort == Atom::Sort::Cell) {
      loadCell(reg = freeRegister(), atom.offset);
    } else if (atom.sort == Atom::Sort::Table) {
      Operand index = evaluate(atom.left);
      Gp wideIndex = x86::rax;
      if (index.isClean)
        wideIndex = asQuad(index.reg);
      else
        as.movzx(x86::eax, asByte(index.reg));
      reg = index.isOwned ? index.reg : freeRegister();
      auto [entry, isNew] = tableOffsets.try_emplace(atom.table, tables.size() * tableSpacing);
      if (isNew)
        tables.push_back(atom.table);
      as.movzx(reg, x86::byte_ptr(tableBase, wideIndex, 0, entry->second));
    } else {
      reg = combine(atom);
    }
    values[id].reg = reg;
    values[id].isClean = atom.sort != Atom::Sort::Product && atom.sort != Atom::Sort::IfNonZero;
  }

  Gp combine(const Atom& atom) {
    prepare(atom.left);
    prepare(atom.right);
    Gp left = own(evaluate(atom.left), atom.sort == Atom::Sort::Quotient);
    Operand right = evaluate(atom.right);
    if (atom.sort == Atom::Sort::Product) {
      as.imul(left, right.reg);
    } else if (atom.sort == Atom::Sort::IfNonZero) {
      as.test(narrow(left), narrow(left));
      as.cmovne(left, right.reg);
    } else if (atom.sort == Atom::Sort::Less) {
      as.cmp(asByte(left), asByte(right.reg));
      as.setb(asByte(left));
      as.movzx(left, asByte(left));
    } else {
      assert(atom.sort == Atom::Sort::Quotient && "no symbol outlives the study of its loop");
      asmjit::Label done = as.newLabel();
      as.mov(x86::eax, left);
      as.movzx(left, asByte(right.reg));
      as.test(left, left);
      as.je(done);
      as.div(x86::ax, asByte(left));
      as.movzx(left, x86::al);
      as.bind(done);
    }
    finishWith(right);
    return left;
  }

  /// Computes the atoms that are made of others, so that no partial result waits in a register meanwhile.
  void prepare(const Formula& formula) {
    for (Formula::Term term : formula.terms)
      if (algebra[term.atom].sort != Atom::Sort::Cell && !values[term.atom].reg && !values[term.atom].slot)
        materialise(term.atom);
  }

  Operand evaluate(const Formula& formula) {
    if (formula.terms.size() == 1 && formula.terms[0].factor == 1 && !formula.constant)
      return take(formula.terms[0].atom);
    prepare(formula);
    std::optional<Gp> total;
    int32_t constant = immediate(formula.constant);
    // A sum starts most cheaply with a term that needs no product.
    auto terms = formula.terms;
    if (auto* plain = std::ranges::find(terms, 1U, &Formula::Term::factor); plain != terms.end())
      std::rotate(terms.begin(), plain, plain + 1);
    for (Formula::Term term : terms) {
      int32_t factor = immediate(term.factor);
      Operand operand = take(term.atom);
      if (!total) {
        total = operand.isOwned ? operand.reg : freeRegister();
        if (factor == -1 && operand.isOwned)
          as.neg(*total);
        else if (factor != 1)
          as.imul(*total, operand.reg, factor);
        else if (constant || !operand.isOwned)
          as.lea(*total, x86::ptr(asQuad(operand.reg), std::exchange(constant, 0)));
        continue;
      }
      if (factor == 1 || factor == -1) {
        factor == 1 ? as.add(*total, operand.reg) : as.sub(*total, operand.reg);
      } else if (factor == 2 || factor == 4 || factor == 8) {
        as.lea(*total, x86::ptr(asQuad(*total), asQuad(operand.reg), llvm::Log2_32(factor)));
      } else {
        as.imul(x86::eax, operand.reg, factor);
        as.add(*total, x86::eax);
      }
      finishWith(operand);
    }
    if (!total)
      as.mov(*(total = freeRegister()), constant);
    else if (constant)
      as.add(*total, constant);
    return {*total, true, false};
  }

  void emitAssignment(const Node& node) {
    busy.clear();
    usedSlots = 0;
    std::vector<const std::pair<int32_t, Formula>*> order;
    for (const auto& assigned : node.cells) {
      countUses(assigned.second);
      order.push_back(&assigned);
    }
    for (auto& [id, value] : values)
      if (auto copy = algebra[id].sort == Atom::Sort::Cell ? facts.registerOf(algebra[id].offset) : std::nullopt)
        value.reg = busy.emplace_back(numbered(*copy));
    // Constants go late, as they need no register and their cells' old values are used up by then.
    std::stable_partition(order.begin(), order.end(),
                          [](const auto* assigned) { return !assigned->second.isConstant(); });
    for (const auto* assigned : order) {
      const auto& [offset, formula] = *assigned;
      std::optional<Gp> result;
      if (!formula.isConstant())
        result = own(evaluate(formula));
      for (auto& [id, value] : values)
        if (value.uses && !value.reg && !value.slot && algebra[id].sort == Atom::Sort::Cell &&
            algebra[id].offset == offset)
          materialise(id);
      result ? as.mov(cell(offset), narrow(*result)) : as.mov(cell(offset), immediate(formula.constant));
      formula.is(0) ? facts.noteZero(offset) : facts.forgetCell(offset);
      if (result) {
        release(*result);
        facts.copies.push_back({result->id(), offset});
      }
    }
    values.clear();
    busy.clear();
  }

  x86::Assembler as;
  const Algebra& algebra;
  int cellBytes;
  bool countsWork;
  asmjit::Label stop = as.newLabel();
  std::vector<std::pair<asmjit::Label, const Node*>> exits;
  std::vector<const Table*> tables;
  std::map<const Table*, int32_t> tableOffsets;
  std::map<AtomId, Value> values;
  llvm::SmallVector<Gp, valueRegisters.size()> busy;
  int usedSlots = 0;
  Facts facts;
  bool isReached = true;
  llvm::SmallVector<Level> levels;
  std::map<Point, Arrival> arrivals;
  bool fits = true;
};

} // namespace

CompiledLoop compileNatively(std::unique_ptr<OptimizedLoop>& loop, unsigned cellBytes, bool countsWork) {
  static asmjit::JitRuntime runtime;
  if (runtime.arch() != asmjit::Arch::kX64)
    return {};
  asmjit::CodeHolder holder;
  holder.init(runtime.environment());
  uint32_t (*function)(Environment*) = nullptr;
  if (!Compiler(holder, loop->algebra, cellBytes, countsWork).compile(loop->nodes) || runtime.add(&function, &holder))
    return {};
  std::shared_ptr<void> memory(reinterpret_cast<void*>(function), [](void* code) { runtime.release(code); });
  return [function, memory](Environment& running) { return function(&running); };
}

} // namespace nzc::runtime::bf
