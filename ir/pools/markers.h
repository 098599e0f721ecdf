// What the front end says of objects in a module with pools. These are operations of a device, so that the optimiser
// leaves them alone until `layOutPools` replaces them.
#pragma once

#include "ir/module.h"

namespace nzc::ir::marker {

/// (pool) gives the slot of a new object, which is also the address of its fields.
inline constexpr llvm::StringLiteral make = "pool.make";
/// (pool, length) says that an array of the pool is to hold that many items.
inline constexpr llvm::StringLiteral room = "pool.room";
/// (pool, slot, index) gives the address of an item.
inline constexpr llvm::StringLiteral item = "pool.item";
/// The code needs the address of an object on a heap, so the program cannot have pools if it may run.
inline constexpr llvm::StringLiteral heap = "pool.heap";

inline std::vector<DeviceOperation> operations() {
  using enum DeviceOperand;
  return {{make.str(), {Word}, 1, DeviceEffect::Reads},
          {room.str(), {Word, Word}, 0, DeviceEffect::Writes},
          {item.str(), {Word, Word, Word}, 1, DeviceEffect::Reads},
          {heap.str(), {}, 0, DeviceEffect::Writes}};
}

inline bool is(const Module& module, const Stmt& stmt, llvm::StringRef name) {
  return stmt.op == Op::Device && module.texts[stmt.immediate] == name;
}

inline bool namesPool(const Module& module, const Stmt& stmt) {
  return is(module, stmt, make) || is(module, stmt, room) || is(module, stmt, item);
}

/// Whether the module uses a device that is not a marker.
inline bool usesOtherDevice(const Module& module) {
  std::vector<DeviceOperation> markers = operations();
  bool uses = false;
  for (const Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) {
      uses |= stmt.op == Op::Device && !llvm::is_contained(markers, module.operationOf(stmt));
    });
  return uses;
}

inline unsigned poolOf(const Stmt& marker) {
  assert(marker.operands[0].isConstant());
  return marker.operands[0].immediate;
}

} // namespace nzc::ir::marker
