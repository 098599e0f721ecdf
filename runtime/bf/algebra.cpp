#include "runtime/bf/algebra.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::runtime::bf {
namespace {

using Sort = Atom::Sort;

Formula withoutConstant(Formula formula) {
  formula.constant = 0;
  return formula;
}

template <class Function> Table tabulate(Function function) {
  Table table;
  for (unsigned value = 0; value < table.size(); ++value)
    table[value] = function(uint8_t(value));
  return table;
}

} // namespace

Formula Algebra::make(Atom atom) {
  atom.hasSymbol |= hasSymbol(atom.left) || hasSymbol(atom.right);
  auto [entry, isNew] = ids.try_emplace(std::move(atom), atoms.size());
  if (isNew)
    atoms.push_back(&entry->first);
  return {0, {{entry->second, 1}}};
}

Formula Algebra::cell(int32_t offset) {
  if (!cells.count(offset))
    cells[offset] = make({Sort::Cell, offset}).terms[0].atom;
  return {0, {{cells[offset], 1}}};
}

bool Algebra::hasSymbol(const Formula& formula) const {
  return llvm::any_of(formula.terms, [&](Formula::Term term) { return atoms[term.atom]->hasSymbol; });
}

Formula Algebra::add(const Formula& a, const Formula& b, int64_t factor) const {
  Formula sum{(a.constant + b.constant * uint32_t(factor)) & mask, a.terms};
  for (Formula::Term term : b.terms) {
    auto* place = llvm::lower_bound(sum.terms, Formula::Term{term.atom, 0});
    if (place == sum.terms.end() || place->atom != term.atom)
      place = sum.terms.insert(place, {term.atom, 0});
    if (!(place->factor = (place->factor + term.factor * uint32_t(factor)) & mask))
      sum.terms.erase(place);
  }
  return sum;
}

Formula Algebra::multiply(const Formula& a, const Formula& b) {
  if (a.isConstant() || b.isConstant())
    return a.isConstant() ? add({}, b, a.constant) : add({}, a, b.constant);
  return make({Sort::Product, 0, a, b});
}

Table Algebra::extractFunctionOf(const Formula& argument, Formula& formula) const {
  assert(!argument.isConstant() && !argument.constant && "the argument is only terms");
  uint32_t slope = 0;
  for (Formula::Term term : formula.terms)
    if (term.atom == argument.terms[0].atom && (argument.terms[0].factor == 1 || argument.terms[0].factor == mask))
      slope = term.factor * argument.terms[0].factor;
  Formula rest = add(formula, argument, -int64_t(slope));
  if (rest.terms.size() + argument.terms.size() == formula.terms.size())
    formula = rest;
  else
    slope = 0;
  Table table = tabulate(
      [first = uint8_t(formula.constant), step = uint8_t(slope)](uint8_t value) { return first + step * value; });
  formula.constant = 0;
  llvm::erase_if(formula.terms, [&](Formula::Term term) {
    const Atom& atom = *atoms[term.atom];
    if (atom.sort != Sort::Table || atom.left != argument)
      return false;
    table = tabulate([&, added = *atom.table, factor = uint8_t(term.factor)](uint8_t value) {
      return table[value] + factor * added[value];
    });
    return true;
  });
  return table;
}

Formula Algebra::apply(const Formula& argument, const Table& function) {
  assert(hasTables() && "a table covers only cells of 8 bits");
  if (argument.isConstant())
    return constant(function[argument.constant]);
  // A function of functions of one value is a function of that value.
  Formula base = withoutConstant(argument), rest;
  for (Formula::Term term : argument.terms)
    if (const Atom& atom = *atoms[term.atom];
        atom.sort == Sort::Table && (extractFunctionOf(atom.left, rest = argument), rest.isConstant()))
      base = atom.left;
  Table table = extractFunctionOf(base, rest = argument);
  if (!rest.isConstant())
    table = tabulate([&](uint8_t value) { return value + argument.constant; });
  for (uint8_t& entry : table)
    entry = function[entry];
  return lookUp(base, table);
}

Formula Algebra::lookUp(const Formula& base, const Table& table) {
  assert(!base.constant && "a constant belongs in the table");
  uint8_t slope = table[1] - table[0];
  if (std::ranges::adjacent_find(table, [slope](uint8_t a, uint8_t b) { return uint8_t(b - a) != slope; }) ==
      table.end())
    return add({table[0]}, base, slope);
  return make({.sort = Sort::Table, .left = base, .table = &*tables.insert(table).first});
}

Formula Algebra::ifNonZero(const Formula& condition, const Formula& value) {
  if (condition.isConstant() || value.is(0))
    return condition.is(0) ? Formula() : value;
  Formula rest = value, part;
  if (hasTables()) {
    static const Table isNonZero = tabulate([](uint8_t cell) { return cell != 0; });
    if (condition != lastCondition)
      lastTest = apply(lastCondition = condition, isNonZero);
    if (lastTest.terms.size() == 1 && atoms[lastTest.terms[0].atom]->sort == Sort::Table) {
      const Atom& passes = *atoms[lastTest.terms[0].atom];
      Table table = extractFunctionOf(passes.left, rest);
      part = lookUp(passes.left, tabulate([&](uint8_t cell) { return (*passes.table)[cell] * table[cell]; }));
    }
  }
  return rest.is(0) ? part : add(part, make({Sort::IfNonZero, 0, condition, rest}));
}

Formula Algebra::less(const Formula& a, const Formula& b) {
  if (b.isConstant())
    return apply(a, tabulate([&](uint8_t value) { return value < b.constant; }));
  if (a.isConstant())
    return apply(b, tabulate([&](uint8_t value) { return a.constant < value; }));
  return make({Sort::Less, 0, a, b});
}

Formula Algebra::quotient(const Formula& a, const Formula& b) {
  if (b.isConstant())
    return apply(a, tabulate([&](uint8_t value) { return b.constant ? value / b.constant : 0; }));
  return make({Sort::Quotient, 0, a, b});
}

Formula Algebra::joinTables(const Formula& formula) {
  Formula result = formula;
  for (Formula::Term term : formula.terms) {
    const Atom& atom = *atoms[term.atom];
    if (atom.sort != Sort::Table)
      continue;
    Formula rest = result;
    Table table = extractFunctionOf(atom.left, rest);
    if (rest.terms.size() + 1 < result.terms.size() ||
        (rest.terms.size() < result.terms.size() && (term.factor != 1 || result.constant)))
      result = add(rest, lookUp(atom.left, table));
  }
  return result;
}

} // namespace nzc::runtime::bf
