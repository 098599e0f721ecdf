// A *symbol* is a constant that is only copied and tested for equality, as the characters of a level are.
#include "ir/ranges/value_flow.h"
#include "ir/shrinking/shrinking.h"
#include "ir/tables/costs.h"

#include <set>

namespace nzc::ir {
namespace {

/// The values of one class of copies.
struct Alphabet {
  bool isSymbolic = true, isComparedWithItself = false;
  std::vector<int64_t*> given = {}, compared = {};
  std::vector<Expr*> nodes = {};
};

class SymbolNumbering {
public:
  explicit SymbolNumbering(Module& module) : flow(module) {
    for (function = 0; function < module.functions.size(); ++function)
      forEachExpr(module.functions[function].body, [&](const Expr& node) {
        if (node.op == Op::Eq && isRead(node.operands[0]) && isRead(node.operands[1]))
          flow.mergeClasses(*flow.readBy(function, node.operands[0]), *flow.readBy(function, node.operands[1]));
      });
    for (function = 0; function < module.functions.size(); ++function)
      forEachStmt(module.functions[function].body, [&](Stmt& stmt) { inspect(stmt); });
    for (auto& [region, table] : module.tables)
      for (std::optional<int64_t>& word : table)
        if (word)
          alphabetOf(flow.ofRegion(region)).given.push_back(&*word);
  }

  void run() {
    for (Alphabet& alphabet : llvm::make_second_range(alphabets))
      if (alphabet.isSymbolic)
        renumber(alphabet);
  }

private:
  bool isRead(const Expr& expr) const { return flow.readBy(function, expr).has_value(); }
  Alphabet& alphabetOf(ValueFlow::Node node) { return alphabets[flow.classOf(node)]; }

  void inspect(Stmt& stmt) {
    for (Expr& operand : stmt.operands) {
      std::optional<ValueFlow::Node> target = flow.targetOf(function, stmt, operand);
      if (target && operand.isConstant()) {
        alphabetOf(*target).given.push_back(&operand.immediate);
        alphabetOf(*target).nodes.push_back(&operand);
      } else if (target && !isRead(operand)) {
        alphabetOf(*target).isSymbolic = false;
      }
      inspect(operand, target || stmt.op == Op::If);
    }
    for (Local result : stmt.results)
      alphabetOf(flow.ofLocal(function, result)).isSymbolic &= stmt.op == Op::SetLocal || stmt.op == Op::Call;
  }

  void inspect(Expr& expr, bool maybeSymbol) {
    if (std::optional<ValueFlow::Node> read = flow.readBy(function, expr)) {
      alphabetOf(*read).isSymbolic &= maybeSymbol;
      alphabetOf(*read).nodes.push_back(&expr);
    }
    bool isTest =
        expr.op == Op::Eq && isRead(expr.operands[0]) && (isRead(expr.operands[1]) || expr.operands[1].isConstant());
    if (isTest) {
      Alphabet& alphabet = alphabetOf(*flow.readBy(function, expr.operands[0]));
      alphabet.isComparedWithItself |= isRead(expr.operands[1]);
      if (expr.operands[1].isConstant()) {
        alphabet.compared.push_back(&expr.operands[1].immediate);
        alphabet.nodes.push_back(&expr.operands[1]);
      }
    }
    for (Expr& operand : expr.operands)
      inspect(operand, isTest || expr.op == Op::Not);
  }

  /// Zero stays what it is, for tests of truth and for variables that start with it.
  static void renumber(const Alphabet& alphabet) {
    std::set<int64_t> distinct;
    Range old = Range::none();
    for (const int64_t* value : alphabet.compared)
      distinct.insert(*value);
    for (const int64_t* value : alphabet.given) {
      old = join(old, Range::exactly(*value));
      if (alphabet.isComparedWithItself)
        distinct.insert(*value);
    }
    distinct.erase(0);
    Range codes{0, int64_t(distinct.size()) + !alphabet.isComparedWithItself};
    if (old.isEmpty() || digitsOf(codes) >= digitsOf(old))
      return;
    for (int64_t* value : llvm::concat<int64_t* const>(alphabet.given, alphabet.compared))
      *value = *value ? std::distance(distinct.begin(), distinct.find(*value)) + 1 : 0;
    for (Expr* node : alphabet.nodes)
      node->range = node->isConstant() ? Range::exactly(node->immediate) : codes;
  }

  ValueFlow flow;
  FunctionId function = 0;
  std::map<ValueFlow::Node, Alphabet> alphabets;
};

} // namespace

void numberSymbols(Module& module) { SymbolNumbering(module).run(); }

} // namespace nzc::ir
