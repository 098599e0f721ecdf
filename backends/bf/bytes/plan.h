// Fits a module to the machine of bytes.
#pragma once

#include "backends/bf/bytes/orders.h"
#include "backends/bf/control/machine.h"

namespace nzc::bf::bytes {

/// Takes an address, a value and whether to store it. Gives the word that a load finds.
inline constexpr llvm::StringLiteral accessDevice = "access";

/// Whether a division of naturals needs no trip to the workshop.
inline bool isSmallDivision(llvm::ArrayRef<ir::Expr> operands) { return isConstantIn(operands[1], {1, nibbleValues}); }

/// The module must have been optimised.
Plan makePlan(ir::Module module, ir::Goal goal);

/// The same with orders for the statements that are likely to run at most so often.
Plan withOrders(Plan plan, double mostRuns);

/// Replaces the shifts that the machine lacks by those that it has.
void expandShifts(ir::Module& module, ir::Goal goal);
/// Turns the loads and stores into calls of one function, which also checks the index of an item. The ranges must be
/// final, as the calls leave arguments out.
void callForMemory(ir::Module& module);

std::unique_ptr<Machine> buildMachine(const Blueprint& blueprint, llvm::ArrayRef<Order> orders);

} // namespace nzc::bf::bytes
