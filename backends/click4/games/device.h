// The console as the IR sees it.
#pragma once

#include "ir/builder.h"

namespace nzc::click4 {

enum class DeviceOp : uint8_t {
#define DEVICE_OPERATION(name, ...) name,
#include "backends/click4/games/device.def"
};

const ir::Device& device();
/// Empty for a statement that is none of the console's operations, such as a marker of a pool.
std::optional<DeviceOp> deviceOpOf(const ir::Module& module, const ir::Stmt& stmt);
llvm::SmallVector<ir::Variable, 4> useDevice(ir::Builder& code, DeviceOp op, std::vector<ir::Expr> operands);

} // namespace nzc::click4
