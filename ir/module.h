// A program for the stack machine.
//
// The stack is empty between statements, so the instructions that feed a statement are kept as trees: reading a tree
// in post-order gives the stack code. Expressions change nothing; all they can do besides giving a value is trap.
#pragma once

#include "ir/range.h"
#include "ir/source/place.h"
#include "ir/target_traits.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nzc::ir {

using Local = unsigned;
using Label = unsigned;
using FunctionId = unsigned;

/// Memory is one array of words. Loads and stores name a region, and those of different regions never meet.
using Region = unsigned;
inline constexpr Region anyRegion = 0;  ///< For the collector, which reads words of every region.
inline constexpr Region textRegion = 1; ///< The bytes of strings, `Module::data` among them.
/// In a module with tracks, the text region has one from each multiple of this.
inline constexpr int64_t wordsInTextTrack = 1 << 24;

/// The words that a region starts with, from address 0. Nothing reads a gap before it is written.
using Table = std::vector<std::optional<int64_t>>;

struct Expr {
  Op op = Op::Const;
  Safety safety = Safety::Proven;
  bool isLastUse = false; ///< Of a local; set by `markLastUses`.
  int64_t immediate = 0;
  Range range;
  std::vector<Expr> operands;

  Expr(int64_t value = 0) : immediate(value), range(Range::exactly(value)) {}
  Expr(Op op, int64_t immediate, Range range = {}) : op(op), immediate(immediate), range(range) {}

  bool isConstant() const { return op == Op::Const; }
  bool is(int64_t value) const { return isConstant() && immediate == value; }
  bool isLocal() const { return op == Op::Local; }
  bool canTrapItself() const;
  bool canTrap() const;
  /// The same computation, whatever is known about its value.
  bool sameAs(const Expr& other) const;
  bool operator==(const Expr&) const = default;
};

struct Stmt;
using Body = std::vector<Stmt>;

struct Stmt {
  Op op;
  int64_t immediate = 0;
  std::vector<Expr> operands = {};
  llvm::SmallVector<Local, 2> results = {}; ///< The locals that receive what it pushes; `SetLocal` has one.
  Place place = {};
  Body body = {}, otherwise = {};
  /// A call that takes a count of words and whether they will hold addresses, and does nothing but find room for them.
  /// Only until the module is optimised.
  bool isAllocation = false;
  /// It hardly ever runs, and so does whatever must lead to it or follows it in its body. Only a hint.
  bool isSeldom = false;

  bool operator==(const Stmt&) const = default;
};

struct Function {
  std::string name;
  unsigned parameters = 0; ///< The first locals.
  unsigned results = 0, locals = 0, labels = 0;
  bool isLarge = false;     ///< Larger on the target than its IR shows, so never copied.
  Body body = {};           ///< Ends in a terminator or an endless loop.
  bool isForDevice = false; ///< Copied to each call unless it loops, so that the device sees the constant arguments.
  bool isNative = false;    ///< Where the rest of the program is tokens. No pass mixes the two kinds.
  /// It is this operation on integers of any length; see long_integers.h. Only until the module is optimised.
  std::optional<Op> standsFor = {};
  /// Only long integers lead here, so it is taken to run hardly ever.
  bool isCold = false;

  bool operator==(const Function&) const = default;
};

struct Module {
  unsigned wordBits = 32;
  unsigned addressBits = 26; ///< The target has no more memory than this reaches, which proves most sums of addresses.
  unsigned globals = 0;      ///< All start at 0.
  unsigned regions = textRegion + 1;
  unsigned recursionLimit = 0;   ///< Calls nested deeper raise RecursionError; 0 for no limit.
  bool mayLeaveLineOpen = false; ///< An error must then start a line of its own.
  /// Each region has addresses of its own, and each array is a *track*: a region for each word of its items, from 0 on.
  bool hasTracks = false;
  /// Each region has addresses of its own, and each object is a number in the *pool* of its site. See pools/pools.h.
  bool hasPools = false;
  std::map<Region, unsigned> poolOfRegion;
  std::map<Region, Table> tables;
  std::deque<Function> functions; ///< The first is the entry.
  std::vector<std::string> texts; ///< For `WriteText`, `Trap` and `Device`.
  std::vector<int64_t> data;      ///< Memory from address 0 when the program starts.
  /// Words of the data that need no first value: those of objects, which the code fills in, and strings that are not
  /// read.
  llvm::BitVector unsetData;
  unsigned reservedWords = 0; ///< Memory between the data and the heap, for variables that live there.
  std::pair<int64_t, unsigned> variablesInData;  ///< The address and count of any such words that lie within the data.
  std::vector<std::string> files;                ///< What `Place::file` counts.
  std::vector<std::string> sources;              ///< The texts of the files, for errors to quote. May be empty.
  std::vector<DeviceOperation> deviceOperations; ///< Those that a `Device` may name.
  /// Takes a count of words and gives the address of a block that the collector scans. Passes may add calls to it.
  std::optional<FunctionId> allocator;

  /// Where the program first asks for all that is left of its input, whose end some interpreters cannot report.
  std::optional<Place> readsToEnd;
  /// It has integers of any length, but it reads much and nothing in it suggests that any will be long.
  bool mayDoWithWords = false;
  /// The program is right, but its author would want to know these.
  std::vector<std::pair<Place, std::string>> warnings;

  bool verifiesEachPass = false; ///< For tests; see pass_runner.h.

  Range word() const { return Range::word(wordBits); }
  Range addresses() const { return {0, int64_t(1) << std::min(wordBits - 2, addressBits)}; }
  int64_t heapStart() const { return int64_t(data.size()) + reservedWords; }
  /// What the program prints when it traps.
  std::string errorLine(llvm::StringRef message) const { return (mayLeaveLineOpen ? "\n" : "") + message.str() + '\n'; }
  unsigned internText(llvm::StringRef text);
  FunctionId addFunction(std::string name, unsigned parameters, unsigned results);
  /// Null if none has that name.
  const DeviceOperation* findDeviceOperation(llvm::StringRef name) const;
  const DeviceOperation& operationOf(const Stmt& device) const;
  bool isUnset(size_t address) const { return address < unsetData.size() && unsetData[address]; }
  bool operator==(const Module&) const = default;
};

/// Whether control can reach the end of `body`, as far as its last statement shows.
bool fallsThrough(const Body& body);

/// Visits each statement before those inside it.
template <class BodyType, class Visit> void forEachStmt(BodyType& body, Visit&& visit) {
  for (auto& stmt : body) {
    visit(stmt);
    forEachStmt(stmt.body, visit);
    forEachStmt(stmt.otherwise, visit);
  }
}

/// Visits the nodes of a tree in the order that the machine runs them.
template <class ExprType, class Visit> void forEachNode(ExprType& expr, Visit&& visit) {
  for (auto& operand : expr.operands)
    forEachNode(operand, visit);
  visit(expr);
}

/// Visits the nodes of one statement's operands.
template <class StmtType, class Visit> void forEachOperandNode(StmtType& stmt, Visit&& visit) {
  for (auto& operand : stmt.operands)
    forEachNode(operand, visit);
}

template <class BodyType, class Visit> void forEachExpr(BodyType& body, Visit&& visit) {
  forEachStmt(body, [&](auto& stmt) { forEachOperandNode(stmt, visit); });
}

/// Rebuilds every body from the inside out: `rewrite(stmt, out)` appends what takes each statement's place.
template <class Rewrite> void rewriteStmts(Body& body, Rewrite&& rewrite) {
  if (body.empty())
    return;
  Body out;
  out.reserve(body.size());
  for (Stmt& stmt : body) {
    rewriteStmts(stmt.body, rewrite);
    rewriteStmts(stmt.otherwise, rewrite);
    rewrite(stmt, out);
  }
  body = std::move(out);
}

inline bool isFromUser(const Function& function) {
  return llvm::any_of(function.body, [](const Stmt& stmt) { return stmt.place.line; });
}

/// Instructions in `body`.
size_t countInstructions(const Body& body);
size_t countInstructions(const Module& module);
/// Of one result, over all the `Return` statements in `body`.
Range rangeReturned(const Body& body, unsigned index);
/// Of the words at these addresses.
Range rangeOf(const Table& table, Range addresses = {});
bool contains(llvm::ArrayRef<Stmt> body, Op op);
bool contains(const Module& module, Op op);
bool contains(const Expr& expr, Op op);
inline bool usesMemory(const Module& module) { return contains(module, Op::Load) || contains(module, Op::Store); }
void renameLocals(Body& body, llvm::function_ref<Local(Local)> rename);
inline void append(Body& body, Body&& more) {
  body.insert(body.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

} // namespace nzc::ir
