// How objects and arrays lie in memory.
//
// An object is its fields in the order of their names, each after a word that says whether it is set, if it may not
// be. Words get their regions from their types, so that a store into one kind of list leaves the others alone.
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

bool holdsAddresses(TypeRef type) {
  bool isText = type->is(TypeKind::Record) && type->as<const Class*>()->recordFields[0] == "data";
  return isText || type->is(TypeKind::Object) || type->is(TypeKind::Iterator) ||
         llvm::any_of(type->parts, holdsAddresses);
}

/// Where the field's words start, or with no name the object's size.
int64_t offsetOf(const Site& site, llvm::StringRef name = {}) {
  int64_t offset = 0;
  for (const auto& [field, type] : site.fields) {
    offset += site.objectClass->mayLack(field);
    if (field == name)
      break;
    offset += type->words;
  }
  return offset;
}

std::string regionOf(TypeRef object, llvm::StringRef field) { return describe(object, 2) + '.' + field.str(); }

} // namespace

TypeRef Lowering::siteHere(const Class* objectClass, const void* variant) {
  TypeRef& type = active->context->types[{here, variant ? variant : objectClass}];
  return type ? type : type = types.newSite(objectClass);
}

ir::Expr Lowering::allocate(ir::Expr words, bool holdsAddresses) {
  // A device has no collector, so there an object that is made only once can have a fixed place.
  constexpr ir::Range fixedSizes{1, 256};
  if (usesDevice && words.isConstant() && fixedSizes.contains(words.immediate) && !active->loopDepth &&
      !active->instance->repeats) {
    size_t address = module.data.size();
    module.data.resize(address + words.immediate);
    module.unsetData.resize(address);
    module.unsetData.resize(module.data.size(), true);
    return int64_t(address);
  }
  ir::Expr address = asInteger(callHook("_allocate", {integer(std::move(words)), boolean(holdsAddresses)})).value_or(0);
  if (!endOfFixedObjects || endOfFixedObjects > module.addresses().high)
    return address;
  address.range = {endOfFixedObjects, module.addresses().high};
  return code().let(std::move(address));
}

ir::Region Lowering::regionNamed(const std::string& name) {
  auto [entry, isNew] = regions.try_emplace(name, module.regions);
  module.regions += isNew;
  return entry->second;
}

Value Lowering::loadValue(TypeRef type, const ir::Expr& address, const std::string& region) {
  Value value{type};
  for (unsigned word = 0; word < type->words; ++word)
    value.words.push_back(code().let(ir::load(address + word, regionNamed(region + char('0' + word)))));
  return value;
}

void Lowering::storeValue(const Value& value, const ir::Expr& address, const std::string& region) {
  for (unsigned word = 0; word < value.words.size(); ++word)
    code().store(address + word, value.words[word], regionNamed(region + char('0' + word)));
}

Value Lowering::newObject(TypeRef type) {
  const Site& site = type->site();
  // An object with no fields still needs an address of its own.
  ir::Expr address = allocate(std::max<int64_t>(offsetOf(site), 1),
                              llvm::any_of(llvm::make_second_range(site.fields), holdsAddresses));
  for (const std::string& field : llvm::make_first_range(site.fields))
    if (site.objectClass->mayLack(field))
      storeValue(boolean(0), address + (offsetOf(site, field) - 1), regionOf(type, field) + '?');
  return {type, {address}};
}

ir::Expr Lowering::hasField(const Value& object, llvm::StringRef name) {
  ir::Expr address = object.words[0] + (offsetOf(object.type->site(), name) - 1);
  return loadValue(types.boolean, address, regionOf(object.type, name) + '?').words[0];
}

Value Lowering::loadField(const Value& object, llvm::StringRef name) {
  const Class& owner = *object.type->site().objectClass;
  TypeRef type = types.widenField(object.type, name, types.unknown);
  if (owner.mayLack(name))
    code().trapIf(!hasField(object, name), owner.members ? "AttributeError" : "NameError");
  return loadValue(type, object.words[0] + offsetOf(object.type->site(), name), regionOf(object.type, name));
}

void Lowering::storeField(const Value& object, llvm::StringRef name, const Value& value) {
  Value kept = settle(value);
  kept = coerce(kept, types.widenField(object.type, name, kept.type));
  int64_t offset = offsetOf(object.type->site(), name);
  storeValue(kept, object.words[0] + offset, regionOf(object.type, name));
  if (object.type->site().objectClass->mayLack(name))
    storeValue(boolean(1), object.words[0] + (offset - 1), regionOf(object.type, name) + '?');
}

Value Lowering::copyObject(const Value& object) {
  Value copy = newObject(object.type);
  forEachSetField(object, [&](llvm::StringRef name) { storeField(copy, name, loadField(object, name)); });
  return copy;
}

/// Replaces each field by what the function makes of it.
void Lowering::mapFields(const Value& object, const Value& function) {
  forEachSetField(object,
                  [&](llvm::StringRef name) { storeField(object, name, call(function, {{loadField(object, name)}})); });
}

void Lowering::forEachSetField(const Value& object, llvm::function_ref<void(llvm::StringRef)> visit) {
  auto names = llvm::make_first_range(object.type->site().fields);
  for (const std::string& name : std::vector<std::string>(names.begin(), names.end()))
    choose(
        object.type->ownClass()->mayLack(name) ? hasField(object, name) : 1, [&] { return visit(name), none(); },
        [&] { return none(); });
}

ir::Expr Lowering::wordsFor(const ir::Expr& count, TypeRef item) {
  return compute(ir::Op::Mul, count, item->words, ir::Safety::Checked);
}

Value Lowering::newArray(TypeRef type, const ir::Expr& length) {
  TypeRef item = types.field(type, itemField);
  return {type, {length.is(0) ? ir::Expr(0) : allocate(wordsFor(length, item), holdsAddresses(item))}};
}

Value Lowering::resizeArray(const Value& array, const ir::Expr& used, const ir::Expr& length) {
  TypeRef item = types.field(array.type, itemField);
  Value moved = callHook("_reallocate", {integer(array.words[0]), integer(wordsFor(used, item)),
                                         integer(wordsFor(length, item)), boolean(holdsAddresses(item))});
  return {array.type, {asInteger(moved).value_or(0)}};
}

Value Lowering::loadItem(const Value& array, const ir::Expr& index) {
  TypeRef item = types.field(array.type, itemField);
  return loadValue(item, code().share(array.words[0] + index * item->words), regionOf(array.type, itemField));
}

void Lowering::storeItem(const Value& array, const ir::Expr& index, const Value& value) {
  Value kept = settle(value);
  kept = coerce(kept, types.widenField(array.type, itemField, kept.type));
  storeValue(kept, code().share(array.words[0] + index * kept.type->words), regionOf(array.type, itemField));
}

void Lowering::setItems(const Value& sequence, const Value& array, int64_t length) {
  storeField(sequence, "data", array);
  storeField(sequence, "size", integer(length));
  if (sequence.type->site().objectClass != types.longTupleClass)
    storeField(sequence, "capacity", integer(length));
}

Value Lowering::newSequence(TypeRef type, TypeRef arrayType, llvm::ArrayRef<Value> elements) {
  Value sequence = newObject(type), array = newArray(arrayType, elements.size());
  for (size_t index = 0; index < elements.size(); ++index)
    storeItem(array, index, elements[index]);
  setItems(sequence, array, int64_t(elements.size()));
  return sequence;
}

Value Lowering::filledList(const Value& item, int64_t length) {
  Value kept = settle(item), list = newObject(siteHere(hookClass("list"))),
        array = newArray(siteHere(types.arrayClass), length);
  ir::Variable index = code().let(0);
  code().loopWhile(less(index, length), [&] {
    storeItem(array, index, kept);
    code().set(index, index + 1);
  });
  setItems(list, array, length);
  return list;
}

Value Lowering::newList(llvm::ArrayRef<Value> elements) {
  return newSequence(siteHere(hookClass("list")), siteHere(types.arrayClass), elements);
}

} // namespace nzc::frontend
