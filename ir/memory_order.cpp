// Runs the program once on symbols, calls included. A loop's body runs once too, with a new symbol for each variable
// that it changes, and what it adds to those shows how its addresses move.
#include "ir/memory_order.h"

#include "ir/call_graph.h"
#include "ir/passes/effects.h"

namespace nzc::ir {
namespace {

constexpr Range smallStep{-4, 4}, shortWay{-32, 32};
constexpr int mostTextTracks = 4;
constexpr size_t mostStatements = 5000;

using Symbol = unsigned;

/// A sum of multiples of symbols, and of a number within `offset`.
struct Linear {
  Range offset = Range::exactly(0);
  std::map<Symbol, int> terms = {};
  /// A text of one byte has that in the place of its address. Such a byte is never used as one, so where both may come,
  /// the address stands for either.
  bool isByte = false, mayBeByte = false;

  bool isNumber() const { return terms.empty() && !mayBeByte; }

  void add(const Linear& other, int times) {
    auto wrapping = [](Op op, Range a, Range b) { return evaluate(op, Safety::Wrapping, 64, a, b).range; };
    offset = wrapping(Op::Add, offset, wrapping(Op::Mul, other.offset, Range::exactly(times)));
    isByte = false;
    mayBeByte |= other.mayBeByte;
    for (auto [symbol, factor] : other.terms)
      if (!(terms[symbol] += times * factor))
        terms.erase(symbol);
  }
};

/// Of the locals in all open calls, and of the globals. Empty where control cannot come.
using Values = std::optional<std::map<size_t, Linear>>;

struct Access {
  Linear address;
  bool isText, isStore;
};

class Walker {
public:
  explicit Walker(const Module& module) : module(module), effects(module) {
    for (unsigned global = 0; global < module.globals; ++global)
      (*values)[global] = {};
    Frame entry{module.functions[0], module.globals};
    run(entry.function.body, entry);
  }

  bool isInOrder = true;
  int textTracks = 1;

private:
  struct Frame {
    const Function& function;
    size_t firstLocal;
    std::map<int64_t, Values> atLabel = {};
    Values atReturn = {};
  };

  Linear unknown(Range range = {}) {
    return !range.isEmpty() && range.within(smallStep) ? Linear{range} : Linear{.terms = {{symbols++, 1}}};
  }

  Linear valueOf(const Expr& expr, const Frame& frame) {
    std::vector<Linear> operands;
    operands.reserve(expr.operands.size());
    for (const Expr& operand : expr.operands)
      operands.push_back(valueOf(operand, frame));
    switch (expr.op) {
    case Op::Const: return {Range::exactly(expr.immediate)};
    case Op::HeapStart: return {Range::exactly(module.heapStart())};
    case Op::Local:
    case Op::Global: {
      auto [entry, isNew] = values->try_emplace(expr.immediate + (expr.isLocal() ? frame.firstLocal : 0));
      return isNew ? entry->second = unknown() : entry->second;
    }
    case Op::Add:
    case Op::Sub: operands[0].add(operands[1], expr.op == Op::Add ? 1 : -1); return operands[0];
    case Op::Index:
      // An index that may be on either side of 0 is taken to pass it only once.
      if (expr.operands[0].range.high < 0)
        operands[0].add(operands[1], 1);
      return expr.operands[0].range.low >= smallStep.low || expr.operands[0].range.high < 0 ? operands[0] : unknown();
    case Op::Lt:
      // A text is taken to fit its track.
      if (expr.operands[1].is(wordsInTextTrack) && !operands[0].isNumber())
        return {Range::exactly(1)};
      [[fallthrough]];
    case Op::Not:
    case Op::Eq:
      if (expr.op != Op::Not)
        operands[0].add(operands[1], -1);
      if (!operands[0].isNumber())
        return unknown(expr.range);
      return {evaluate(expr.op == Op::Lt ? Op::Lt : Op::Eq, Safety::Proven, 64, operands[0].offset, Range::exactly(0))
                  .range};
    case Op::Load:
      note(operands[0], expr.immediate, /*isStore=*/false);
      return {.terms = {{symbols++, 1}}, .isByte = expr.immediate == textRegion};
    default: return unknown(expr.range);
    }
  }

  void note(Linear address, Region region, bool isStore) {
    if (!depth && region == textRegion)
      leaveOutTrack(address, isStore);
    accesses.push_back({std::move(address), region == textRegion, isStore});
  }

  void merge(Linear& into, const Linear& other) {
    Range both = join(into.offset, other.offset);
    bool mayBeByte = into.isByte || other.isByte || into.mayBeByte || other.mayBeByte;
    if (into.isByte || other.isByte)
      into = into.isByte ? other : into;
    else if (into.terms == other.terms &&
             (!depth || both == into.offset || Wide(both.high) - both.low <= smallStep.high))
      into.offset = both;
    else
      into = unknown();
    into.mayBeByte = mayBeByte;
  }

  void merge(Values& into, Values other) {
    if (!other)
      return;
    if (!into) {
      into = std::move(other);
      return;
    }
    for (auto& [variable, value] : *other)
      if (auto [mine, isNew] = into->try_emplace(variable, value); !isNew)
        merge(mine->second, value);
  }

  void run(const Body& body, Frame& frame) {
    for (const Stmt& stmt : body) {
      isInOrder &= ++statements < mostStatements;
      if (values && isInOrder)
        run(stmt, frame);
    }
  }

  void run(const Stmt& stmt, Frame& frame) {
    std::vector<Linear> operands;
    operands.reserve(stmt.operands.size());
    for (const Expr& operand : stmt.operands)
      operands.push_back(valueOf(operand, frame));
    switch (stmt.op) {
    case Op::SetLocal: (*values)[frame.firstLocal + stmt.results[0]] = operands[0]; return;
    case Op::SetGlobal: (*values)[stmt.immediate] = operands[0]; return;
    case Op::Store: return note(operands[0], stmt.immediate, /*isStore=*/true);
    case Op::Call: return call(stmt, operands, frame);
    case Op::If: {
      if (operands[0].isNumber() && operands[0].offset.isConstant())
        return run(operands[0].offset.low ? stmt.body : stmt.otherwise, frame);
      Values other = values;
      run(stmt.body, frame);
      std::swap(values, other);
      run(stmt.otherwise, frame);
      return merge(values, std::move(other));
    }
    case Op::Block:
    case Op::Loop:
      stmt.op == Op::Loop ? loop(stmt, frame) : run(stmt.body, frame);
      return merge(values, std::exchange(frame.atLabel[stmt.immediate], {}));
    case Op::Break: return merge(frame.atLabel[stmt.immediate], std::exchange(values, {}));
    case Op::Return:
      for (size_t index = 0; index < operands.size(); ++index)
        (*values)[frame.firstLocal + index] = operands[index];
      return merge(frame.atReturn, std::exchange(values, {}));
    case Op::Trap:
    case Op::Exit: return values.reset();
    default:
      for (Local result : stmt.results)
        (*values)[frame.firstLocal + result] = unknown();
    }
  }

  /// The arguments and the results pass in the callee's first locals.
  void call(const Stmt& stmt, llvm::ArrayRef<Linear> arguments, const Frame& caller) {
    Frame frame{module.functions[stmt.immediate],
                caller.firstLocal + std::max(caller.function.locals, caller.function.results)};
    for (size_t index = 0; index < arguments.size(); ++index)
      (*values)[frame.firstLocal + index] = arguments[index];
    run(frame.function.body, frame);
    if (!(values = std::move(frame.atReturn)))
      return;
    for (size_t index = 0; index < stmt.results.size(); ++index)
      (*values)[caller.firstLocal + stmt.results[index]] = (*values)[frame.firstLocal + index];
    values->erase(values->lower_bound(frame.firstLocal), values->end());
  }

  /// What a loop does to a variable, which has a symbol of its own within it.
  struct Change {
    size_t variable;
    Linear first;
    std::optional<Range> step = {};
  };

  std::map<Symbol, Change> startRound(const Stmt& loop, const Frame& frame) {
    std::map<size_t, size_t> variables; // By their places.
    for (unsigned global = 0; global < module.globals; ++global)
      variables[*effects.placeRead({Op::Global, global})] = global;
    for (Local local = 0; local < frame.function.locals; ++local)
      variables[effects.placeOfLocal(local)] = frame.firstLocal + local;
    std::map<Symbol, Change> changes;
    forEachStmt(loop.body, [&](const Stmt& stmt) {
      effects.forEachPlaceWritten(stmt, [&](size_t place) {
        if (auto found = variables.extract(place)) {
          auto [entry, isNew] = values->try_emplace(found.mapped());
          Linear first = isNew ? unknown() : entry->second;
          changes.emplace(symbols, Change{found.mapped(), std::move(first)});
          entry->second = unknown();
        }
      });
    });
    return changes;
  }

  void loop(const Stmt& stmt, Frame& frame) {
    std::map<Symbol, Change> changes = startRound(stmt, frame);
    size_t earlier = accesses.size();
    Symbol firstOfRound = symbols;
    ++depth;
    run(stmt.body, frame);
    --depth;
    for (auto& [symbol, change] : changes)
      if (values && (*values)[change.variable].terms == std::map<Symbol, int>{{symbol, 1}})
        change.step = (*values)[change.variable].offset;
    values.reset();
    if (accesses.size() > earlier)
      isInOrder &= !depth && keepTogether(llvm::ArrayRef(accesses).drop_front(earlier), changes, firstOfRound);
  }

  /// Where an address starts, and how far it moves in each round.
  struct Course {
    Linear start;
    Linear step = {};
  };

  static std::optional<Course> courseOf(const Linear& address, const std::map<Symbol, Change>& changes,
                                        Symbol firstOfRound) {
    Course course{{address.offset}};
    for (auto [symbol, factor] : address.terms) {
      auto change = changes.find(symbol);
      if (symbol >= firstOfRound || (change != changes.end() && !change->second.step))
        return {};
      course.start.add(change == changes.end() ? Linear{.terms = {{symbol, 1}}} : change->second.first, factor);
      if (change != changes.end())
        course.step.add({*change->second.step}, factor);
    }
    return course;
  }

  bool keepTogether(llvm::ArrayRef<Access> together, const std::map<Symbol, Change>& changes, Symbol firstOfRound) {
    std::optional<Course> leader;
    for (const auto& [address, isText, isStore] : together) {
      std::optional<Course> course = courseOf(address, changes, firstOfRound);
      if (!course || !course->step.offset.within(smallStep))
        return false;
      if (isText)
        leaveOutTrack(course->start, isStore);
      if (!leader)
        leader = course;
      bool movesAlike = address.terms == together.front().address.terms ||
                        (course->step.offset.isConstant() && course->step.offset == leader->step.offset);
      course->start.add(leader->start, -1);
      if (together.size() > 1 && !(movesAlike && course->start.terms.empty() && course->start.offset.within(shortWay)))
        return false;
    }
    return true;
  }

  /// A text that is written at an unknown place may be in any track.
  void leaveOutTrack(Linear& address, bool isWritten) {
    int64_t track = std::clamp<int64_t>(address.offset.high / wordsInTextTrack, 0, mostTextTracks - 1);
    textTracks = std::max(textTracks, isWritten && !address.terms.empty() ? mostTextTracks : int(track) + 1);
    address.add({Range::exactly(track * wordsInTextTrack)}, -1);
  }

  const Module& module;
  const Effects effects;
  Values values{std::in_place};
  std::vector<Access> accesses;
  Symbol symbols = 0;
  unsigned depth = 0; ///< Of loops.
  size_t statements = 0;
};

} // namespace

std::optional<int> textTracksIfInOrder(const Module& module) {
  if (CallGraph(module).hasRecursion())
    return {};
  Walker walker(module);
  return walker.isInOrder ? std::optional(walker.textTracks) : std::nullopt;
}

} // namespace nzc::ir
