// The code that a debugger needs; see ir/debugging.h. In any other build, and in the library, nothing is written.
//
// Lines come as `sys.settrace` has them in CPython 3.11: whenever the code moves to another line, even within a
// statement, and whenever a loop jumps back. A build for debugging takes no shortcuts, so no generator of the user's is
// inlined, and each has a function of its own.
#pragma once

#include "frontend/lower/part.h"

namespace nzc::frontend {

class Tracer : Part {
public:
  Tracer(Shared& shared, unsigned& globals) : Part(shared), globals(globals) {}

  void startPass();
  /// Once the types have settled.
  void finish();

  /// Both take the frame that the walk is in.
  void enterFrame();
  void leaveFrame();
  /// Those that only the debugger reads, which a generator must keep all the same.
  std::vector<ir::Local> localsOf(ir::FunctionId function) const;

  void beginStatement(const Node& statement);
  /// For `except`, `case`, and the way out of a `with`.
  void beginClause(const Node& clause);
  /// The line that the frame is on at this moment of the run, for `returnTo`.
  ir::Expr saveLine();
  /// An exception that a `with` passes on is back on the line that raised it.
  void returnTo(const ir::Expr& savedLine);
  /// The loop has finished a round.
  void repeat(const Node& loop);
  /// The statement goes on at this part of it, which may be on another line.
  void reach(const Node& part);
  /// The statement or expression has code of its own here, between two of its parts.
  void reachWhole();
  /// The code is about to branch on this part of a condition, which is neither `and` nor `or`.
  void branchOn(const Node& test);
  /// Runs the code for an expression, between the lines that come before and after its operands.
  Value within(const Node& expression, Producer lower);
  /// Runs the code for an expression that CPython has evaluated elsewhere, such as a default.
  Value silently(Producer lower);
  /// A `def` or a `class` has its decorators, and is about to make its function or run its body.
  void reachName(const Node& statement);
  /// A `def` or a `class` is about to assign its name.
  void finishDefinition(const Node& statement);

  /// `owner` is the context of the variable's scope. For a variable in a box, the value is the box.
  void noteAssigned(const Context& owner, llvm::StringRef name, const Value& value);
  void noteDeleted(const Context& owner, llvm::StringRef name);

private:
  using TypeId = ir::DebugInfo::TypeId;

  /// A frame that the debugger sees.
  struct Traced {
    unsigned number;
    const Node* definition; ///< A `Def`, a `Lambda`, a `Class` or the file.
    llvm::StringMap<unsigned> copies = {};
    /// Of the statement that is being lowered: 0 once that has left the line, and none if CPython has no code for it.
    std::optional<unsigned> firstLine = {};
    bool isSilent = false;
    /// The innermost statement or expression that is being lowered, or the last comparison that it has branched on.
    const Node* whole = nullptr;
  };

  /// Null unless the debugger sees the frame that the walk is in.
  Traced* current();
  bool isGenerated(const Node& definition) const;
  void declareVariables(Traced& own);
  unsigned sharedCopy(const Context& owner, llvm::StringRef name);
  void writeCopy(const Context& owner, llvm::StringRef name, TypeId type, llvm::ArrayRef<ir::Expr> words);
  unsigned lineOf(const Node& node) const;
  void announce(Traced& own, unsigned line, bool hasJumpedBack = false);

  unsigned& globals;

  // Renewed in every pass:
  std::map<const Frame*, Traced> traced;
  std::set<const Context*> generatedContexts;
  std::map<std::pair<const Context*, std::string>, unsigned> sharedCopies;
  llvm::SetVector<TypeRef> typesAssigned; ///< Each has the `TypeId` after its index.
};

} // namespace nzc::frontend
