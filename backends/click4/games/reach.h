// Finds the code that does a certain thing, itself or through its calls.
#pragma once

#include "backends/click4/games/device.h"
#include "ir/call_graph.h"

#include <functional>

namespace nzc::click4 {

class Reach {
public:
  Reach(const ir::Module& module, std::function<bool(const ir::Stmt&)> doesIt)
      : doesIt(std::move(doesIt)), functions(module.functions.size()) {
    ir::CallGraph graph(module);
    for (bool grew = true; std::exchange(grew, false);)
      for (ir::FunctionId id : graph.calleesFirst())
        if (!functions[id] && isIn(module.functions[id].body))
          grew = functions[id] = true;
  }

  static Reach ofDevices(const ir::Module& module, std::vector<DeviceOp> ops) {
    return {module, [&module, ops = std::move(ops)](const ir::Stmt& stmt) {
              return llvm::is_contained(ops, deviceOpOf(module, stmt));
            }};
  }

  static Reach ofEffect(const ir::Module& module, ir::DeviceEffect effect) {
    return {module, [&module, effect](const ir::Stmt& stmt) {
              return stmt.op == ir::Op::Device && module.operationOf(stmt).effect == effect;
            }};
  }

  bool isIn(llvm::ArrayRef<ir::Stmt> body) const {
    return llvm::any_of(body, [&](const ir::Stmt& stmt) {
      return doesIt(stmt) || (stmt.op == ir::Op::Call && isInFunction(stmt.immediate)) || isIn(stmt.body) ||
             isIn(stmt.otherwise);
    });
  }
  /// False for a function that was added later.
  bool isInFunction(ir::FunctionId id) const { return id < functions.size() && functions[id]; }
  bool isAnywhere() const { return functions[0]; }

private:
  std::function<bool(const ir::Stmt&)> doesIt;
  std::vector<bool> functions;
};

} // namespace nzc::click4
