// The last step for the operations on integers of any length; see ir/long_integers.h.
#include "ir/builder.h"
#include "ir/long_integers.h"
#include "ir/passes/passes.h"
#include "ir/run_counts.h"

#include <llvm/ADT/DenseSet.h>

namespace nzc::ir {
namespace {

/// The least count of `topByteUnit`s that the range lies within.
int64_t unitsOf(Range range) { return std::max(range.high, ~range.low) / topByteUnit + 1; }

constexpr int64_t shortUnits = shortLimit / topByteUnit;

/// Writes what one operation does for short operands. It falls through for any others.
class ShortPath {
public:
  ShortPath(Builder& code, const Expr& a, const Expr& b, llvm::function_ref<void(Expr)> give)
      : code(code), a(a), b(b), give(give) {}

  void write(Op op) {
    switch (op) {
    case Op::Add:
    case Op::Sub: return writeSum(op);
    case Op::Mul: return writeProduct(a, b);
    // The least short integer has no positive twin.
    case Op::Div:
    case Op::Mod: return ifBothWithin(shortUnits - 1, shortUnits, [&] { give(apply(op, a, b, Safety::Checked)); });
    case Op::Shl: return writeLeftShift();
    case Op::Shr: return ifWithin(a, shortUnits, [&] { give(apply(op, a, b, Safety::Checked)); });
    default: {
      constexpr int64_t closedUnits = 64; // No bit above these is ever set.
      ifBothWithin(closedUnits, closedUnits, [&] { give(apply(op, a, b)); });
    }
    }
  }

  /// Slower than `write`, but takes large operands too, such as a 2^62 that stands for infinity.
  void writeAnyShortSum(Op op) {
    Variable sum = code.let(apply(op, a, b, Safety::Wrapping));
    Expr isBelow = less(sum, a), shouldBeBelow = op == Op::Add ? less(b, 0) : less(0, b);
    code.block([&](Label hasWrapped) {
      code.when(
          isBelow, [&] { code.leaveIf(!shouldBeBelow, hasWrapped); }, [&] { code.leaveIf(shouldBeBelow, hasWrapped); });
      ifBothWithin(shortUnits, shortUnits, [&] { ifWithin(sum, shortUnits, [&] { give(sum); }); });
    });
  }

private:
  void ifWithin(const Expr& value, int64_t units, Builder::Code then) {
    code.when(apply(Op::Within, value, Expr(units * topByteUnit)), then);
  }

  void ifBothWithin(int64_t unitsOfA, int64_t unitsOfB, Builder::Code then) {
    ifWithin(a, unitsOfA, [&] { ifWithin(b, unitsOfB, then); });
  }

  /// What one operand is known not to need, the other may have.
  void writeSum(Op op) {
    int64_t half = shortUnits / 2, ofA = std::min(unitsOf(a.range), half), ofB = std::min(unitsOf(b.range), half);
    ifBothWithin(ofA < half ? ofA : shortUnits - ofB, ofA < half ? shortUnits - ofA : ofB,
                 [&] { give(apply(op, a, b)); });
  }

  void writeProduct(const Expr& x, const Expr& y) {
    constexpr Range smallFactors{1, 16};
    for (auto [value, factor] : {std::pair(&x, &y), std::pair(&y, &x)})
      if (factor->isConstant() && smallFactors.contains(factor->immediate))
        return ifWithin(*value, shortUnits / factor->immediate, [&, product = *value * *factor] { give(product); });
    // A handle times anything but 0 is not short.
    Variable product = code.let(apply(Op::MulOrMax, x, y));
    ifWithin(product, shortUnits, [&] { give(product); });
  }

  void writeLeftShift() {
    constexpr int64_t shortBits = 62;
    if (b.isConstant() && Range{0, shortBits}.contains(b.immediate))
      return writeProduct(a, int64_t(1) << b.immediate);
    int64_t spare = shortBits - a.range.width();
    bool isNarrow = spare > shortBits / 2;
    code.when(less(b, isNarrow ? spare + 1 : shortBits), [&] {
      if (isNarrow)
        return give(apply(Op::Shl, a, b, Safety::Checked));
      writeProduct(a, code.let(apply(Op::Shl, 1, b, Safety::Checked)));
    });
  }

  Builder& code;
  const Expr &a, &b;
  llvm::function_ref<void(Expr)> give;
};

class Expander {
public:
  explicit Expander(Module& module) : module(module) {}

  /// `calls` is how often the function is likely to run.
  void expand(Function& function, double calls) {
    // The function's own test serves the rest, and its call is smaller than another test.
    constexpr double fewRuns = 30;
    frequent.clear();
    forEachStmtWithRuns(
        function.body, calls,
        [&](const Stmt& stmt, double runs) {
          if (operationOf(stmt) && runs > fewRuns)
            frequent.insert(&stmt);
        },
        roundsOnLargeInput);
    expand(function, function.body);
  }

  /// Gives the function that stands for an operation the test for short operands.
  void addOwnTest(Function& function) {
    const Expr a = Variable{0}, b = Variable{1};
    prepend(module, function, [&](Builder& code) {
      auto give = [&](Expr result) { code.returnValues({std::move(result)}); };
      ShortPath path(code, a, b, give);
      if (Op op = *function.standsFor; op == Op::Add || op == Op::Sub)
        path.writeAnyShortSum(op);
      else if (op != Op::Lt)
        path.write(op);
    });
  }

private:
  std::optional<Op> operationOf(const Stmt& stmt) const {
    return stmt.op == Op::Call ? module.functions[stmt.immediate].standsFor : std::nullopt;
  }

  void expand(Function& function, Body& body) {
    Body out;
    for (Stmt& stmt : body) {
      expand(function, stmt.body);
      expand(function, stmt.otherwise);
      Builder code(module, function, out, stmt.place);
      if (frequent.contains(&stmt) && operationOf(stmt))
        expandCall(code, stmt, findTwin({&stmt, body.data() + body.size()}));
      else
        out.push_back(std::move(stmt));
    }
    body = std::move(out);
  }

  /// The `a % b` that soon follows an `a // b`, or the reverse. One division then serves both.
  Stmt* findTwin(llvm::MutableArrayRef<Stmt> statements) const {
    constexpr size_t furthest = 8;
    auto divides = [&](const Stmt& stmt) { return operationOf(stmt) == Op::Div || operationOf(stmt) == Op::Mod; };
    const Stmt& first = statements.front();
    auto isFixed = [](const Expr& operand) { return operand.isConstant() || operand.isLocal(); };
    if (!divides(first) || !llvm::all_of(first.operands, isFixed))
      return nullptr;
    for (Stmt& stmt : statements.take_front(furthest)) {
      if (&stmt != &first && divides(stmt) && std::ranges::equal(stmt.operands, first.operands, &Expr::sameAs))
        return &stmt;
      auto isWritten = [&](const Expr& operand) {
        return operand.isLocal() && llvm::is_contained(stmt.results, operand.immediate);
      };
      if ((stmt.op != Op::SetLocal && !operationOf(stmt)) || llvm::any_of(first.operands, isWritten))
        break;
    }
    return nullptr;
  }

  void expandCall(Builder& code, Stmt& call, Stmt* twin) {
    Op op = *operationOf(call);
    for (Expr& operand : call.operands)
      operand = code.share(std::move(operand));
    const Expr a = call.operands[0], b = call.operands[1];
    Variable result{call.results[0]}, ofTwin = code.fresh();
    call.isSeldom = true;
    code.block([&](Label done) {
      if (op == Op::Lt) {
        auto isLong = [](const Expr& word) { return !apply(Op::Within, word, Expr(shortLimit)); };
        code.when(isLong(a), [&] {
          code.when(isLong(b), [&] {
            code.emit(std::move(call));
            code.leave(done);
          });
        });
        return code.set(result, less(a, b));
      }
      ShortPath(code, a, b, [&](Expr value) {
        if (twin)
          code.set(ofTwin, apply(*operationOf(*twin), a, b, Safety::Checked));
        code.set(result, std::move(value));
        code.leave(done);
      }).write(op);
      if (twin)
        code.emit(Stmt{.op = Op::Call,
                       .immediate = twin->immediate,
                       .operands = {a, b},
                       .results = {ofTwin.id},
                       .place = call.place,
                       .isSeldom = true});
      code.emit(std::move(call));
    });
    if (twin)
      *twin = {Op::SetLocal, 0, {ofTwin}, twin->results, twin->place};
  }

  Module& module;
  llvm::DenseSet<const Stmt*> frequent;
};

} // namespace

void addShortPaths(Module& module, Goal goal) {
  std::vector<double> calls = estimateCalls(module, roundsOnLargeInput);
  Expander expander(module);
  for (auto [function, runs] : llvm::zip(module.functions, calls))
    if (goal == Goal::Speed)
      expander.expand(function, runs);
  for (Function& function : module.functions) {
    if (function.standsFor)
      expander.addOwnTest(function);
    // What else calls a cold function has found a long integer.
    forEachStmt(function.body, [&](Stmt& stmt) {
      const Function* callee = stmt.op == Op::Call ? &module.functions[stmt.immediate] : nullptr;
      stmt.isSeldom |= callee && callee->isCold && !callee->standsFor && !function.isCold;
    });
  }
  for (Function& function : module.functions)
    function.standsFor.reset();
}

} // namespace nzc::ir
