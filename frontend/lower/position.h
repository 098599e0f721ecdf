// Where the walk is. The walk moves it, and the other parts of the lowering read it.
#pragma once

#include "frontend/lower/type_flow.h"

#include <llvm/Support/SaveAndRestore.h>
#include <map>
#include <tuple>

namespace nzc::frontend {

/// One running function, module or class body. An inlined generator has a frame inside its consumer's function.
struct Frame {
  Context* home;
  SourceModule* module;
  const Definition* definition = nullptr;
  Frame* caller = nullptr; ///< Within the same IR function.
  size_t firstVariable = 0;
  llvm::StringMap<Value> captured = {};
  TypeFlow::Join *onBreak = nullptr, *onContinue = nullptr, *onReturn = nullptr;
  Consumer onYield = {};
  Consumer onResult = {};            ///< Takes what a generator returns, if something wants that.
  std::optional<Value> members = {}; ///< Of the body of a class that repeats.
  Consumer onEarlyReturn = {};       ///< Takes the result instead, where something must be cleaned up first.
  const Value* handled = nullptr;    ///< What a bare `raise` raises.
  Cell* inbox = nullptr;             ///< Of the stored generator that its `yield` suspends, if there is one.

  Scope& scope() const { return *home->scope; }
  /// The number that `TypeFlow` knows a local by.
  size_t variable(llvm::StringRef name) const {
    assert(scope().binds(name));
    return firstVariable + scope().localIndex.lookup(name);
  }
};

/// Code that an exception cannot simply leave: the body of a `try` or a `with`, or that of a generator.
struct Guard {
  Guard* outer;
  TypeFlow::Join* handler = nullptr; ///< Null for a generator.
  Classes awaited = {}, arriving = {};
};

/// The IR function that is being written.
struct Activation {
  Instance& instance;
  ir::Builder& code;
  TypeFlow& flow;
  Activation* caller;
  Frame* frame = nullptr;
  Guard* guard = nullptr;
  /// By the user's code, the loop and the generator: how many more copies of the loop's body there are than of the
  /// loop.
  std::map<std::tuple<const Node*, const Node*, const Definition*>, int> extraBodies = {};

  /// Whether the code that is being written can run more than once.
  bool repeats() const { return flow.isInLoop() || instance.repeats; }
};

struct Position {
  Activation* active = nullptr;
  Spot spot;
  const Node* userNode = nullptr; ///< The user's code that led here.
  ir::Place userPlace;            ///< Of its statement.

  bool isInLibrary() const { return active->frame->module->isLibrary; }
};

/// Moves to a node for as long as it lives.
class LookingAt {
public:
  LookingAt(Position& at, const Node& node)
      : keepNode(at.spot.node, &node), keepUserNode(at.userNode, at.isInLibrary() ? at.userNode : &node) {}

private:
  llvm::SaveAndRestore<const Node*> keepNode, keepUserNode;
};

} // namespace nzc::frontend
