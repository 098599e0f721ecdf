// Variables that several functions share.
//
// A cell needs a flag if a read of it can happen before it is assigned. A read is passed up from callee to caller until
// it reaches the cell's owner, whose flow knows.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {

Value Lowering::boxOf(llvm::StringRef name, const Scope& owner) {
  assert(owner.boxes(name));
  if (frame().captured.count(name))
    return frame().captured[name];
  Frame* holder = activeFrameOf(&contextOf(owner));
  assert(holder && "a box from another IR function is always captured");
  return flow().isReachable() ? flow().read(holder->variable(name)) : unknown();
}

ir::Expr Lowering::isBound(const Cell& cell) {
  return cell.boundFlag ? ir::Expr(code().let({ir::Op::Global, *cell.boundFlag})) : 1;
}

Value Lowering::readCell(Cell& cell) {
  noteCellRead(cell);
  if (!cell.boundFlag)
    return loadCell(cell);
  return readOrBuiltin(cell.name, *cell.owner->scope, cell.type, isBound(cell), [&] { return loadCell(cell); });
}

Value Lowering::loadCell(Cell& cell) {
  Value value{cell.type ? cell.type : types.unknown};
  while (cell.globals.size() < value.type->words)
    cell.globals.push_back(globals++);
  for (unsigned global : llvm::ArrayRef(cell.globals).take_front(value.type->words))
    value.words.push_back(code().let({ir::Op::Global, global}));
  return value;
}

void Lowering::writeCell(Cell& cell, const Value& value) {
  Value stored = coerce(value, types.widen(cell.type, value.type));
  while (cell.globals.size() < stored.words.size())
    cell.globals.push_back(globals++);
  for (auto [global, word] : llvm::zip(cell.globals, stored.words))
    code().setGlobal(global, word);
  if (cell.boundFlag)
    code().setGlobal(*cell.boundFlag, 1);
}

void Lowering::unbindCell(Cell& cell) {
  if (!cell.boundFlag) {
    cell.boundFlag = globals++;
    types.changed = true;
  }
  code().setGlobal(*cell.boundFlag, 0);
}

void Lowering::noteCellRead(Cell& cell) {
  Frame* owner = activeFrameOf(cell.owner);
  if (!owner) {
    types.changed |= at.active->instance.cellsRead.insert(&cell);
  } else if (flow().isReachable() && !flow().bindingOf(owner->variable(cell.name)).isCertain() && !cell.boundFlag) {
    cell.boundFlag = globals++;
    types.changed = true;
  }
}

void Lowering::noteCellsRead(const Instance& callee) {
  if (&callee != &at.active->instance)
    for (Cell* cell : callee.cellsRead)
      noteCellRead(*cell);
}

/// For where a function returns or the body of a class ends.
void Lowering::noteCellsLeftUnbound() {
  for (llvm::StringRef name : frame().scope().locals)
    if (flow().isReachable() && frame().scope().cells.contains(name) &&
        !flow().bindingOf(frame().variable(name)).isCertain())
      frame().home->cell(name).mayStayUnbound = true;
}

/// The reads that no running owner has answered for reach the main module.
void Lowering::flagCellsThatOutliveTheirFunctions() {
  for (Cell* cell : moduleInstances[program.main].cellsRead)
    if (cell->mayStayUnbound && !cell->boundFlag) {
      cell->boundFlag = globals++;
      types.changed = true;
    }
}

void Lowering::shareByReference(Scope& owner, llvm::StringRef name) {
  if (!owner.cells.contains(name))
    restartWith.emplace_back([&owner, name] { owner.cells.insert(name); });
}

/// Visits the variables that the user's closures in such a value have captured.
void Lowering::forEachCopiedCapture(TypeRef type, llvm::function_ref<void(Scope&, llvm::StringRef)> visit) {
  if (type->is(TypeKind::Function) && !type->definition()->module->isLibrary)
    for (llvm::StringRef name : type->definition()->captures)
      visit(*type->definition()->scope().ownerOf(name), name);
  for (TypeRef part : type->parts)
    forEachCopiedCapture(part, visit);
}

} // namespace nzc::frontend
