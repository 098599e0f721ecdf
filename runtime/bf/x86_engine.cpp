// x86-64 for the System V calling convention. Within an assignment each atom is computed once and waits in a register;
// the bits above a cell's width are junk unless a value is marked clean.
#include "runtime/bf/engine.h"

#include <asmjit/x86.h>
#include <llvm/ADT/STLExtras.h>

namespace nzc::runtime::bf {
namespace {

namespace x86 = asmjit::x86;
using x86::Gp;

constexpr Gp pointer = x86::rbx, firstCell = x86::r12, lastCell = x86::r13, tableBase = x86::r14,
             environment = x86::r15;
constexpr std::array savedRegisters{pointer, firstCell, lastCell, tableBase, environment, Gp(x86::rbp)};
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
    emit(nodes);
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

  static x86::Mem field(size_t offset) { return x86::qword_ptr(environment, int32_t(offset)); }
  x86::Mem cell(int32_t offset) const { return x86::ptr(pointer, offset * cellBytes, cellBytes); }
  Gp narrow(const Gp& reg) const { return cellBytes == 1 ? Gp(reg.r8()) : cellBytes == 2 ? Gp(reg.r16()) : reg; }
  int32_t immediate(uint32_t value) const { return int32_t(llvm::SignExtend32(value, 8 * cellBytes)); }
  void loadCell(const Gp& target, int32_t offset) {
    cellBytes == 4 ? as.mov(target, cell(offset)) : as.movzx(target, cell(offset));
  }

  void emit(const std::vector<Node>& nodes, std::optional<int32_t> testedAfter = {}) {
    for (const Node& node : nodes) {
      const Node* next = &node == &nodes.back() ? nullptr : &node + 1;
      switch (node.sort) {
      case Node::Sort::Check: emitCheck(node); break;
      case Node::Sort::Assign:
        emitAssignment(node, !next                            ? testedAfter
                             : next->sort == Node::Sort::Loop ? std::optional(next->offset)
                                                              : std::nullopt);
        break;
      case Node::Sort::Loop: emitLoop(node); break;
      case Node::Sort::Probe:
        as.mov(x86::rdi, environment);
        as.mov(x86::esi, node.amount);
        as.mov(x86::rdx, work);
        as.call(asmjit::imm(enterZone));
        break;
      case Node::Sort::Count: as.add(work, node.amount); break;
      case Node::Sort::Poll:
        as.mov(x86::rax, field(offsetof(Environment, mustStop)));
        as.cmp(x86::byte_ptr(x86::rax), 0);
        as.jne(stop);
        break;
      default:
        as.mov(x86::rdi, environment);
        loadCell(x86::esi, node.offset);
        as.call(node.sort == Node::Sort::Read ? asmjit::imm(readCell) : asmjit::imm(writeCell));
        if (node.sort == Node::Sort::Read)
          as.mov(cell(node.offset), narrow(x86::eax));
      }
    }
  }

  void emitCheck(const Node& check) {
    asmjit::Label exit = exits.emplace_back(as.newLabel(), &check).first;
    if (check.lowest) {
      as.lea(x86::rax, cell(*check.lowest));
      as.cmp(x86::rax, firstCell);
      as.jb(exit);
    }
    if (check.highest) {
      as.lea(x86::rax, cell(*check.highest));
      as.cmp(x86::rax, lastCell);
      as.ja(exit);
    }
    if (!check.lowest && !check.highest)
      as.jmp(exit);
  }

  void testCell(int32_t offset) {
    std::optional<Gp> held = std::exchange(testedValue, {});
    held ? as.test(narrow(*held), narrow(*held)) : as.cmp(cell(offset), 0);
  }

  void emitLoop(const Node& loop) {
    asmjit::Label top = as.newLabel(), end = as.newLabel();
    if (!loop.isEntered) {
      testCell(loop.offset);
      as.je(end);
    }
    testedValue.reset();
    as.bind(top);
    // A taken branch is slower than one that is not, so a scan takes several steps in a round.
    for (int copies = loop.body.empty() ? 3 : 0; copies; --copies) {
      as.add(pointer, loop.stride * cellBytes);
      testCell(loop.offset);
      as.je(end);
    }
    emit(loop.body, loop.runsOnce ? std::nullopt : std::optional(loop.offset + loop.stride));
    if (loop.stride)
      as.add(pointer, loop.stride * cellBytes);
    if (!loop.runsOnce) {
      testCell(loop.offset);
      as.jne(top);
    }
    as.bind(end);
  }

  void countUses(const Formula& formula) {
    for (Formula::Term term : formula.terms)
      if (!values[term.atom].uses++) {
        countUses(algebra[term.atom].left);
        countUses(algebra[term.atom].right);
      }
  }

  Gp freeRegister() {
    for (const Gp& reg : valueRegisters)
      if (!llvm::is_contained(busy, reg) && !(countsWork && reg.id() == work.id()))
        return busy.emplace_back(reg);
    for (Value& value : llvm::make_second_range(values))
      if (value.reg) {
        if (!value.slot)
          as.mov(x86::dword_ptr(x86::rsp, 4 * *(value.slot = usedSlots++)), *value.reg);
        fits &= usedSlots <= spillSlots;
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
    } else if (atom.sort == Atom::Sort::Cell) {
      loadCell(reg = freeRegister(), atom.offset);
    } else if (atom.sort == Atom::Sort::Table) {
      Operand index = evaluate(atom.left);
      // Not `r64()`, whose result the static analyzer takes to be uninitialised.
      Gp wideIndex = x86::rax;
      if (index.isClean)
        wideIndex.setId(index.reg.id());
      else
        as.movzx(x86::eax, index.reg.r8());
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
      as.cmp(left.r8(), right.reg.r8());
      as.setb(left.r8());
      as.movzx(left, left.r8());
    } else {
      assert(atom.sort == Atom::Sort::Quotient && "no symbol outlives the study of its loop");
      asmjit::Label done = as.newLabel();
      as.mov(x86::eax, left);
      as.movzx(left, right.reg.r8());
      as.test(left, left);
      as.je(done);
      as.div(x86::ax, left.r8());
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
    for (Formula::Term term : formula.terms) {
      int32_t factor = immediate(term.factor);
      Operand operand = take(term.atom);
      if (!total) {
        total = operand.isOwned ? operand.reg : freeRegister();
        factor == 1 ? as.lea(*total, x86::ptr(operand.reg.r64(), std::exchange(constant, 0)))
                    : as.imul(*total, operand.reg, factor);
        continue;
      }
      if (factor == 1 || factor == -1) {
        factor == 1 ? as.add(*total, operand.reg) : as.sub(*total, operand.reg);
      } else if (factor == 2 || factor == 4 || factor == 8) {
        as.lea(*total, x86::ptr(total->r64(), operand.reg.r64(), llvm::Log2_32(factor)));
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

  void emitAssignment(const Node& node, std::optional<int32_t> tested) {
    values.clear();
    busy.clear();
    usedSlots = 0;
    std::vector<const std::pair<int32_t, Formula>*> order;
    for (const auto& assigned : node.cells) {
      countUses(assigned.second);
      order.push_back(&assigned);
    }
    // Constants go late, as they need no register and their cells' old values are used up by then.
    llvm::stable_sort(order, [&](auto* a, auto* b) {
      return std::pair(a->first == tested, a->second.isConstant()) <
             std::pair(b->first == tested, b->second.isConstant());
    });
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
      if (result)
        release(*result);
      testedValue = offset == tested ? result : std::nullopt;
    }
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
  /// The register that still holds the cell that is tested next.
  std::optional<Gp> testedValue;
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
