#include "backends/click4/games/lowering/storage.h"

#include "ir/call_graph.h"

namespace nzc::click4::nibbles {

using ir::Op;

Number coordinatesOf(unsigned address) {
  Number digits;
  for (Nibble part : coordinates(address))
    digits.emplace_back(part.value);
  return digits;
}

Storage::Storage(Builder& code, const Game& game)
    : nextCell(GameLayout::firstCell), code(code), game(game), globals(game.module.globals),
      regions(game.module.regions) {
  ir::CallGraph graph(game.module);
  for (ir::FunctionId function : graph.calleesFirst())
    measure(function);
  for (ir::Region id = 0; game.hasTables && id < regions.size(); ++id)
    if (regions[id].isIndexed)
      addPlanes(id);
}

void Storage::measure(ir::FunctionId function) {
  const ir::Body& body = game.module.functions[function].body;
  ir::forEachExpr(body, [&](const ir::Expr& node) {
    auto widen = [&](size_t& width) { width = std::max(width, digitsFor(meet(node.range, game.module.word()))); };
    if (node.op == Op::Local)
      widen(locals[{function, node.immediate}].width);
    if (node.op == Op::Global)
      widen(globals[node.immediate].width);
    if (node.op == Op::Load) {
      widen(regions[node.immediate].width);
      noteAddress(regions[node.immediate], node.operands[0]);
    }
  });
  ir::forEachStmt(body, [&](const ir::Stmt& stmt) {
    if (stmt.op == Op::Store) {
      regions[stmt.immediate].isWritten = true;
      noteAddress(regions[stmt.immediate], stmt.operands[0]);
    }
  });
}

void Storage::noteAddress(Region& region, const ir::Expr& address) {
  region.isIndexed |= !address.isConstant();
  if (address.isConstant())
    region.fields[address.immediate];
  region.words = std::max(region.words, std::min<int64_t>(address.range.high, memorySize) + 1);
}

void Storage::addPlanes(ir::Region id) {
  Region& region = regions[id];
  auto table = game.module.tables.find(id);
  for (size_t digit = 0; digit < region.width; ++digit) {
    Plane plane{std::vector<std::optional<uint8_t>>(region.words), region.isWritten};
    if (table != game.module.tables.end())
      for (auto [cell, word] : llvm::zip(plane.contents, table->second))
        if (word)
          cell = *word >> 4 * digit & 15;
    region.planes.push_back(code.addPlane(std::move(plane)));
  }
}

void Storage::initialise() {
  for (Variable& global : globals)
    code.assign(variables(global), Number(global.width));
  for (const auto& [id, table] : game.module.tables)
    if (Region& region = regions[id]; !region.isIndexed)
      for (int64_t address : llvm::make_first_range(region.fields))
        if (size_t(address) < table.size() && table[address])
          store(id, constant(address, digitsOfAddress(id)), constant(*table[address], region.width));
}

NumberRef Storage::variables(Variable& variable) {
  if (variable.digits.empty())
    variable.digits = code.freshNumber(variable.width);
  return variable.digits;
}

size_t Storage::digitsOfGlobal(unsigned global) const {
  return game.addressOfGlobal(global) ? game.module.wordBits / 4 : globals[global].width;
}

/// Tokens may run between any two uses, so it needs cells that nothing else ever has.
Number Storage::cellOfGlobal(unsigned global, size_t digit) {
  auto [entry, isNew] = cellsOfGlobals.try_emplace(global, nextCell);
  nextCell += isNew ? globals[global].width : 0;
  return coordinatesOf(game.layout.addressOfCell(entry->second + digit));
}

Number Storage::readGlobal(unsigned global, size_t count) {
  if (std::optional<unsigned> address = game.addressOfGlobal(global))
    return loadWord(constant(*address, digitsOfWordAddress), count);
  Number number;
  for (size_t digit = 0; digit < count; ++digit)
    number.push_back(game.tokens ? code.compute(Action::Load, cellOfGlobal(global, digit))
                                 : variables(globals[global])[digit]);
  return number;
}

void Storage::writeGlobal(unsigned global, NumberRef number) {
  if (std::optional<unsigned> address = game.addressOfGlobal(global))
    return storeWord(constant(*address, digitsOfWordAddress), number);
  if (!game.tokens)
    return code.assign(variables(globals[global]), number);
  for (size_t digit = 0; digit < number.size(); ++digit)
    code.write(Action::Store, cellOfGlobal(global, digit), number[digit]);
}

size_t Storage::digitsOfAddress(ir::Region region) const {
  return game.hasTables ? digitsFor({0, regions[region].words - 1}) : digitsOfWordAddress;
}

size_t Storage::digitsOfWord(ir::Region region) const {
  return region == ir::anyRegion ? game.module.wordBits / 4 : regions[region].width;
}

NumberRef Storage::field(Region& region, NumberRef address) {
  int64_t index = 0;
  for (Value digit : llvm::reverse(address))
    index = 16 * index + digit.constant();
  region.fields[index].width = region.width;
  return variables(region.fields[index]);
}

Number Storage::load(ir::Region region, NumberRef address, size_t count) {
  if (!game.hasTables)
    return loadWord(address, count);
  Number number;
  for (size_t digit = 0; digit < count; ++digit)
    number.push_back(regions[region].isIndexed
                         ? code.compute(Action::Read, {address.begin(), address.end()}, regions[region].planes[digit])
                         : field(regions[region], address)[digit]);
  return number;
}

void Storage::store(ir::Region region, NumberRef address, NumberRef number) {
  if (!game.hasTables)
    return storeWord(address, number);
  if (!regions[region].isIndexed)
    return code.assign(field(regions[region], address), number);
  for (auto [plane, digit] : llvm::zip(regions[region].planes, number))
    code.write(Action::Write, address, digit, plane);
}

Number Storage::cellOfWord(NumberRef address, size_t digit) const {
  return {address[2], address[0], Value(game.words().firstPage() + digit), address[1]};
}

Number Storage::loadWord(NumberRef address, size_t count) {
  Number number;
  for (size_t digit = 0; digit < count; ++digit)
    number.push_back(code.compute(Action::Load, cellOfWord(address, digit)));
  return number;
}

void Storage::storeWord(NumberRef address, NumberRef number) {
  for (size_t digit = 0; digit < number.size(); ++digit)
    code.write(Action::Store, cellOfWord(address, digit), number[digit]);
}

} // namespace nzc::click4::nibbles
