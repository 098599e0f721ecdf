// What straight-line Brainfuck computes, as formulas over the cells' earlier values, modulo the cell's width.
//
// A formula is a constant plus multiples of atoms. With 8-bit cells, any function of one value is one `Table` atom,
// which is how a nest of tests on one cell, or a division by a constant, becomes a single look-up.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <array>
#include <map>
#include <set>

namespace nzc::runtime::bf {

using AtomId = uint32_t;
using Table = std::array<uint8_t, 256>;

struct Formula {
  struct Term {
    AtomId atom;
    uint32_t factor;

    auto operator<=>(const Term&) const = default;
  };

  uint32_t constant = 0;
  llvm::SmallVector<Term, 3> terms = {}; ///< In the order of their atoms, none with factor 0.

  bool isConstant() const { return terms.empty(); }
  bool is(uint32_t value) const { return isConstant() && constant == value; }
  bool operator==(const Formula&) const = default;
  bool operator<(const Formula& other) const {
    return std::tie(constant, terms) < std::tie(other.constant, other.terms);
  }
};

struct Atom {
  enum class Sort : uint8_t {
    Cell,   ///< At `offset`, when the block starts.
    Symbol, ///< A cell at the start of some round of a loop that is being studied.
    Table,  ///< `table[left]`
    Product,
    IfNonZero, ///< `right` if `left` is not 0, else 0.
    Less,
    Quotient, ///< A divisor of 0 counts as 256.
  };

  Sort sort;
  int32_t offset = 0;
  Formula left = {}, right = {};
  const Table* table = nullptr;
  bool hasSymbol = false;

  bool operator<(const Atom& other) const {
    return std::tie(sort, offset, table, left, right) <
           std::tie(other.sort, other.offset, other.table, other.left, other.right);
  }
};

class Algebra {
public:
  explicit Algebra(unsigned cellBits) : mask(llvm::maskTrailingOnes<uint32_t>(cellBits)) {}

  const Atom& operator[](AtomId id) const { return *atoms[id]; }
  bool hasTables() const { return mask == 255; }
  bool hasSymbol(const Formula& formula) const;

  Formula constant(int64_t value) const { return {uint32_t(value) & mask}; }
  Formula cell(int32_t offset);
  Formula freshSymbol() { return make({.sort = Atom::Sort::Symbol, .offset = symbols++, .hasSymbol = true}); }
  /// a + b * factor
  Formula add(const Formula& a, const Formula& b, int64_t factor = 1) const;
  Formula multiply(const Formula& a, const Formula& b);
  Formula ifNonZero(const Formula& condition, const Formula& value);
  /// These three need `hasTables`.
  Formula apply(const Formula& argument, const Table& function);
  Formula less(const Formula& a, const Formula& b);
  Formula quotient(const Formula& a, const Formula& b);
  /// Joins the tables in `formula` that have the same argument.
  Formula joinTables(const Formula& formula);
  /// Takes out of `formula` what depends only on `argument`, which has no constant, and gives that as a table.
  Table extractFunctionOf(const Formula& argument, Formula& formula) const;

  const uint32_t mask;

private:
  Formula make(Atom atom);
  /// `base` has no constant.
  Formula lookUp(const Formula& base, const Table& table);

  std::map<Atom, AtomId> ids;
  std::vector<const Atom*> atoms;
  llvm::DenseMap<int32_t, AtomId> cells;
  std::set<Table> tables;
  int32_t symbols = 0;
  /// One condition guards many cells in a row.
  Formula lastCondition, lastTest;
};

} // namespace nzc::runtime::bf
