#include "backends/click4/games/device.h"

namespace nzc::click4 {

const ir::Device& device() {
  using enum ir::DeviceOperand;
  static const ir::Device console{.module = "click4",
                                  .addressBits = 10,
                                  .hasRoomForCollector = false,
                                  .namesAreLiterals = true,
                                  .operations = {
#define DEVICE_OPERATION(name, text, results, effect, ...) {text, {__VA_ARGS__}, results, ir::DeviceEffect::effect},
#include "backends/click4/games/device.def"
                                  }};
  return console;
}

std::optional<DeviceOp> deviceOpOf(const ir::Module& module, const ir::Stmt& stmt) {
  if (stmt.op != ir::Op::Device)
    return {};
  assert(module.deviceOperations.front() == device().operations.front() && "the module was made for another device");
  size_t index = &module.operationOf(stmt) - module.deviceOperations.data();
  return index < device().operations.size() ? std::optional(DeviceOp(index)) : std::nullopt;
}

llvm::SmallVector<ir::Variable, 4> useDevice(ir::Builder& code, DeviceOp op, std::vector<ir::Expr> operands) {
  return code.useDevice(device().operations[size_t(op)].name, std::move(operands));
}

} // namespace nzc::click4
