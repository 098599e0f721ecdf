#include "runtime/bf/engine.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::runtime::bf {
namespace {

template <class Cell> class Walker {
public:
  Walker(const Algebra& algebra, Environment& environment)
      : algebra(algebra), environment(environment), pointer(reinterpret_cast<Cell*>(environment.head)) {}

  std::optional<uint32_t> run(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
      switch (node.sort) {
      case Node::Sort::Check:
        if (passes(node))
          break;
        environment.head = reinterpret_cast<uint8_t*>(pointer + node.offset);
        return node.command;
      case Node::Sort::Assign: assign(node); break;
      case Node::Sort::Read: pointer[node.offset] = environment.read(pointer[node.offset]); break;
      case Node::Sort::Write: environment.streams->write(uint8_t(pointer[node.offset])); break;
      case Node::Sort::Probe: environment.meter->enter(node.amount, environment.work); break;
      case Node::Sort::Count: environment.work += node.amount; break;
      case Node::Sort::Poll:
        if (environment.mustStop->load(std::memory_order_relaxed))
          return Environment::stopped;
        break;
      case Node::Sort::Loop:
        for (; pointer[node.offset]; pointer += node.stride)
          if (std::optional<uint32_t> command = run(node.body))
            return command;
      }
    }
    return {};
  }

private:
  bool passes(const Node& check) const {
    return (check.lowest || check.highest) &&
           (!check.lowest || reinterpret_cast<Cell*>(environment.first) - pointer <= *check.lowest) &&
           (!check.highest || reinterpret_cast<Cell*>(environment.last) - pointer >= *check.highest);
  }

  void assign(const Node& node) {
    llvm::SmallVector<Cell, 32> values;
    computed.clear();
    for (const auto& cell : node.cells)
      values.push_back(evaluate(cell.second));
    for (size_t index = 0; index < values.size(); ++index)
      pointer[node.cells[index].first] = values[index];
  }

  Cell evaluate(const Formula& formula) {
    uint32_t total = formula.constant;
    for (Formula::Term term : formula.terms)
      total += term.factor * evaluate(term.atom);
    return total;
  }

  uint32_t evaluate(AtomId id) {
    const Atom& atom = algebra[id];
    if (atom.sort == Atom::Sort::Cell)
      return pointer[atom.offset];
    if (auto known = computed.find(id); known != computed.end())
      return known->second;
    uint32_t left = evaluate(atom.left), right = evaluate(atom.right);
    return computed[id] = atom.sort == Atom::Sort::Table       ? (*atom.table)[left]
                          : atom.sort == Atom::Sort::Product   ? left * right
                          : atom.sort == Atom::Sort::IfNonZero ? (left ? right : 0)
                          : atom.sort == Atom::Sort::Less      ? left < right
                                                               : (right ? left / right : 0);
  }

  const Algebra& algebra;
  Environment& environment;
  Cell* pointer;
  llvm::SmallDenseMap<AtomId, uint32_t, 8> computed;
};

} // namespace

CompiledLoop walkPortably(std::unique_ptr<OptimizedLoop> owned, unsigned cellBytes) {
  return [loop = std::shared_ptr(std::move(owned)), cellBytes](Environment& environment) {
    return *(cellBytes == 1   ? Walker<uint8_t>(loop->algebra, environment).run(loop->nodes)
             : cellBytes == 2 ? Walker<uint16_t>(loop->algebra, environment).run(loop->nodes)
                              : Walker<uint32_t>(loop->algebra, environment).run(loop->nodes));
  };
}

} // namespace nzc::runtime::bf
