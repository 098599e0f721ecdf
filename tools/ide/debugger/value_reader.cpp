#include "tools/ide/debugger/value_reader.h"

namespace nzc::ide {
namespace {

using Field = ir::DebugInfo::Field;
using Sort = ir::DebugInfo::Type::Sort;

const Field* findField(const Datum& holder, llvm::StringRef name) {
  auto found = llvm::find_if(holder.type->fields, [&](const Field& field) { return field.name == name; });
  return found == holder.type->fields.end() ? nullptr : &*found;
}

} // namespace

Datum ValueReader::make(ir::DebugInfo::TypeId type, llvm::ArrayRef<int64_t> words) const {
  const ir::DebugInfo::Type& described = info.types[type];
  assert(words.size() >= described.words);
  if (described.sort != Sort::Union)
    return {&described, {words.begin(), words.begin() + described.words}};
  auto tag = uint64_t(words.front());
  return tag < described.fields.size() ? make(described.fields[tag].type, words.drop_front()) : nothing();
}

Datum ValueReader::load(ir::DebugInfo::TypeId type, uint64_t address) const {
  llvm::SmallVector<int64_t> words;
  while (words.size() < info.types[type].words)
    words.push_back(peek(int64_t(address + words.size())));
  return make(type, words);
}

std::optional<Datum> ValueReader::variable(const ir::DebugInfo::Copy& copy, llvm::ArrayRef<int64_t> locals) const {
  llvm::SmallVector<int64_t> words;
  for (unsigned slot : copy.slots)
    words.push_back(copy.isGlobal ? machine.global(slot) : locals[slot]);
  if (words.front() == ir::DebugInfo::unbound)
    return {};
  Datum value = make(words.front(), llvm::makeArrayRef(words).drop_front());
  return value.type->name == "_Box" && !value.type->isUsers ? field(value, "value") : value;
}

std::optional<Datum> ValueReader::field(const Datum& holder, const Field& described) const {
  if (holder.type->sort != Sort::Object)
    return make(described.type, llvm::makeArrayRef(holder.words).drop_front(described.offset));
  uint64_t address = uint64_t(holder.word()) + described.offset;
  if (described.hasSetFlag && !peek(int64_t(address - 1)))
    return {};
  return load(described.type, address);
}

std::optional<Datum> ValueReader::field(const Datum& holder, llvm::StringRef name) const {
  const Field* described = findField(holder, name);
  return described ? field(holder, *described) : std::nullopt;
}

Datum ValueReader::part(const Datum& holder, llvm::StringRef name) const {
  return field(holder, name).value_or(nothing());
}

Datum ValueReader::item(const Datum& array, int64_t index) const {
  const Field* items = findField(array, "item");
  if (!items)
    return nothing();
  return load(items->type, uint64_t(array.word()) + uint64_t(index) * info.types[items->type].words);
}

} // namespace nzc::ide
