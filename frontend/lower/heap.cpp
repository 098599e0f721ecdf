#include "frontend/lower/heap.h"
#include "ir/passes/passes.h"
#include "ir/pools/markers.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {
namespace {

/// A packed sequence has the address of its items below this bit, and its size from there up.
constexpr int64_t sizeShift = 32;

bool holdsAddresses(TypeRef type) {
  return type->is(TypeKind::Object) || type->is(TypeKind::Iterator) ||
         (type->is(TypeKind::Record) && type->ownClass()->role.has(Mark::PointsToText)) ||
         llvm::any_of(type->parts, holdsAddresses);
}

/// The first byte is the lowest.
int64_t wordOf(llvm::StringRef bytes) {
  int64_t word = 0;
  for (uint8_t byte : llvm::reverse(bytes))
    word = word << 8 | byte;
  return word;
}

} // namespace

int64_t offsetOf(const Site& site, llvm::StringRef name) {
  assert(name.empty() || site.fields.contains(name));
  int64_t offset = 0;
  for (const auto& [field, type] : site.fields) {
    offset += site.objectClass->mayLack(field);
    if (field == name)
      break;
    offset += type->words;
  }
  return offset;
}

void Heap::startPass() {
  textAddresses.clear();
  regions.clear();
  pools.clear();
  loneObjects.startPass();
}

/// A text that fits one word is that word, and never touches memory. `_text.nz` and `_packed_text.nz` have the layouts.
Value Heap::text(llvm::StringRef bytes, Hook kind) {
  constexpr int64_t packedBytes = 7, firstPackedPosition = packedBytes << 28;
  if (kind == Hook::Str && !llvm::isASCII(bytes))
    library.noteTrait(trait::nonAsciiLiteral);
  // A device that draws strings must be able to tell where each ends.
  if (program.device)
    module.internText(bytes);
  bool isPacked = library.hasTrait(trait::spendsRoom) && module.wordBits == 64;
  size_t wordBytes = isPacked ? packedBytes : 1;
  int64_t data = wordOf(bytes.take_front(wordBytes));
  if (bytes.size() > wordBytes) {
    auto [entry, isNew] = textAddresses.try_emplace(bytes, module.data.size());
    for (size_t start = 0; isNew && start < bytes.size(); start += wordBytes)
      module.data.push_back(wordOf(bytes.substr(start, wordBytes)));
    data = isPacked ? firstPackedPosition + packedBytes * entry->second : entry->second;
  }
  if (!module.word().contains(int64_t(module.data.size())))
    return error("the program's strings do not fit in memory", "use a larger --int-bits");
  return record(library.getClass(kind), {integer(data), integer(int64_t(bytes.size()))});
}

std::optional<std::string> Heap::constantText(const Value& value) const {
  if (!value.type->isOf(Hook::Str) || library.hasTrait(trait::spendsRoom) ||
      !llvm::all_of(value.words, std::mem_fn(&ir::Expr::isConstant)))
    return {};
  int64_t data = value.words[0].immediate, size = value.words[1].immediate;
  if (size <= 1)
    return std::string(size, char(data));
  if (!ir::Range{0, int64_t(module.data.size()) - size}.contains(data))
    return {};
  return std::string(module.data.begin() + data, module.data.begin() + data + size);
}

ir::FrameLayout Heap::layoutOfFrames(const Instance& generator) {
  if (!module.hasPools)
    return {};
  unsigned pool = poolOfMaker(&generator);
  return {[this, pool](int64_t word) { return regionOf({.shape = std::to_string(pool), .pool = pool}, word); }};
}

ir::Expr Heap::newFrame(const Instance& generator, llvm::ArrayRef<ir::Expr> words) {
  ir::Expr frame = module.hasPools ? ir::Expr(code().useDevice(ir::marker::make, {poolOfMaker(&generator)})[0])
                                   : allocate(generator.frameWords, true);
  ir::FrameLayout layout = layoutOfFrames(generator);
  // The generator loads all of its words, and no word of a pool may be read before it is written.
  for (size_t word = 0; word < std::max<size_t>(words.size(), module.hasPools ? generator.frameWords : 0); ++word)
    layout.store(code(), frame, int64_t(word), word < words.size() ? words[word] : 0);
  return frame;
}

ir::Expr Heap::isUnstarted(const Value& iterator) {
  ir::FrameLayout layout =
      iterator.is(TypeKind::Iterator) ? layoutOfFrames(*iterator.type->as<Instance*>()) : ir::FrameLayout();
  return equal(layout.load(iterator.word()), ir::startState);
}

ir::Expr Heap::allocate(ir::Expr words, bool holdsAddresses) {
  ir::Expr address;
  ir::Body call = code().capture([&] {
    address = asInteger(library.call(Hook::Allocate, {integer(std::move(words)), boolean(holdsAddresses)})).value_or(0);
  });
  // Until the types have settled, the call may lack its result.
  for (ir::Stmt& stmt : call)
    stmt.isAllocation = stmt.op == ir::Op::Call && stmt.results.size() == 1;
  code().emit(std::move(call));
  return address;
}

ir::Expr Heap::makeInPool(TypeRef type) { return code().useDevice(ir::marker::make, {poolOf(type)})[0]; }

ir::Expr Heap::addressOfField(const Value& object, llvm::StringRef name) const {
  return object.word() + (module.hasPools ? 0 : offsetOf(object.type->site(), name));
}

ir::Expr Heap::addressOfSetFlag(const Value& object, llvm::StringRef name) const {
  assert(object.type->ownClass()->mayLack(name));
  return object.word() + (module.hasPools ? 0 : offsetOf(object.type->site(), name) - 1);
}

ir::Expr Heap::addressOfItem(const Value& array, const ir::Expr& index) {
  if (module.hasPools)
    return code().useDevice(ir::marker::item, {poolOf(array.type), array.word(), index})[0];
  return code().share(array.word() + index * wordsOfItem(array.type));
}

bool Heap::mayBeLone(TypeRef type) const {
  return program.options.hasLoneObjects && !program.options.target.hasLittleRoom &&
         (!type->isOf(Hook::Array) || module.hasTracks);
}

/// Objects of one site have one shape, so words of different regions never meet. A shape is coarser than a site so that
/// the same function on two lists of integers is the same code.
Heap::Area Heap::areaOf(const Value& object, llvm::StringRef field, bool isSetFlag) const {
  constexpr unsigned levelsToldApart = 2;
  if (module.hasPools)
    return {std::to_string(poolOf(object.type)), field, isSetFlag, nullptr, false, poolOf(object.type)};
  return {shapeOf(object.type, levelsToldApart), field, isSetFlag,
          mayBeLone(object.type) ? &object.type->site() : nullptr};
}

ir::Region Heap::regionOf(const Area& area, unsigned word) {
  auto [entry, isNew] = regions.try_emplace({area.shape, area.field.str(), area.isSetFlag, word}, module.regions);
  module.regions += isNew;
  if (area.pool)
    module.poolOfRegion[entry->second] = *area.pool;
  return area.site ? loneObjects.partOf(entry->second, *area.site) : entry->second;
}

Value Heap::loadValue(TypeRef type, const ir::Expr& address, const Area& area) {
  // No sequence has more items than there are addresses, which makes for shorter arithmetic.
  bool isAddress = type->is(TypeKind::Object) && !type->site().isPacked();
  bool isShort = library.hasTrait(trait::spendsRoom) && (isAddress || area.isCount);
  Value value{type};
  for (unsigned word = 0, offset = 0; word < type->words; ++word) {
    if (std::optional<int64_t> constant = constantAt(area, word)) {
      value.words.emplace_back(*constant);
      continue;
    }
    ir::Expr load = ir::load(address + (isTrack(area) || area.pool ? 0 : offset++), regionOf(area, word));
    load.range = isShort ? module.addresses() : load.range;
    value.words.push_back(code().let(std::move(load)));
  }
  return value;
}

void Heap::storeValue(const Value& value, const ir::Expr& address, const Area& area) {
  for (unsigned word = 0, offset = 0; word < value.words.size(); ++word)
    if (!constantAt(area, word))
      code().store(address + (isTrack(area) || area.pool ? 0 : offset++), value.words[word], regionOf(area, word));
}

TypeRef Heap::siteHere(const Class& objectClass, const void* variant) {
  TypeRef& type = at.spot.type(variant ? variant : &objectClass);
  return type ? type : type = types.newSite(&objectClass);
}

void Heap::requireAddress(TypeRef type) {
  if (library.hasTrait(trait::spendsRoom) && (type->isOf(Hook::List) || type->isOf(Hook::LongTuple)))
    types.learn(type->site().needsAddress);
}

void Heap::exposeAddress(TypeRef type) {
  requireAddress(type);
  if (module.hasPools && type->is(TypeKind::Object))
    code().useDevice(ir::marker::heap);
}

Value Heap::newObject(TypeRef type) {
  requireAddress(type);
  return allocateObject(type);
}

Value Heap::allocateObject(TypeRef type) {
  const Site& site = type->site();
  // An object with no fields still needs an address of its own.
  Value object{type,
               {module.hasPools ? makeInPool(type)
                                : allocate(std::max<int64_t>(offsetOf(site), 1),
                                           llvm::any_of(llvm::make_second_range(site.fields), holdsAddresses))}};
  if (mayBeLone(type))
    loneObjects.noteMade(code(), site);
  for (const std::string& field : llvm::make_first_range(site.fields))
    storeSetFlag(object, field, false);
  return object;
}

Value Heap::copyObject(const Value& object) {
  Value copy = newObject(object.type);
  forEachSetField(object, [&](llvm::StringRef name) { storeField(copy, name, loadField(object, name)); });
  return copy;
}

void Heap::storeSetFlag(const Value& object, llvm::StringRef name, bool isSet) {
  if (object.type->ownClass()->mayLack(name))
    storeValue(boolean(isSet), addressOfSetFlag(object, name), areaOf(object, name, true));
}

ir::Expr Heap::hasField(const Value& object, llvm::StringRef name) {
  if (!object.type->ownClass()->mayLack(name))
    return 1;
  return loadValue(types.boolean, addressOfSetFlag(object, name), areaOf(object, name, true)).word();
}

Value Heap::loadField(const Value& object, llvm::StringRef name) {
  const Class& owner = *object.type->ownClass();
  // A list may have no capacity until something asks for it.
  bool isCapacity = owner.role.is(Hook::List) && name == member::capacity;
  TypeRef type = types.widenField(object.type, name, isCapacity ? types.integer : types.unknown);
  if (name != member::items && name != member::size)
    requireAddress(object.type);
  if (object.type->site().isPacked()) {
    ir::Expr field =
        name == member::size ? object.word() >> sizeShift : object.word() & ((int64_t(1) << sizeShift) - 1);
    field.range = module.addresses();
    return type->words ? Value{type, {code().let(std::move(field))}} : Value{type};
  }
  if (owner.mayLack(name))
    code().trapIf(!hasField(object, name), owner.isUsers() ? "AttributeError" : "NameError");
  Area area = areaOf(object, name);
  area.isCount = isCapacity || (name == member::size && (owner.role.is(Hook::List) || owner.role.is(Hook::LongTuple)));
  return loadValue(type, addressOfField(object, name), area);
}

void Heap::storeField(const Value& object, llvm::StringRef name, const Value& value) {
  requireAddress(object.type);
  storeFirst(object, name, value);
}

/// Gives a field of a new object its first value.
void Heap::storeFirst(const Value& object, llvm::StringRef name, const Value& value) {
  Value kept = walk.settle(value);
  kept = walk.coerce(kept, types.widenField(object.type, name, kept.type));
  storeValue(kept, addressOfField(object, name), areaOf(object, name));
  storeSetFlag(object, name, true);
}

void Heap::forEachSetField(const Value& object, llvm::function_ref<void(llvm::StringRef)> visit) {
  // A visit may add fields, or merge the site into another.
  auto names = llvm::make_first_range(object.type->site().fields);
  for (const std::string& name : std::vector<std::string>(names.begin(), names.end()))
    choose(
        hasField(object, name), [&] { return visit(name), none(); }, [&] { return none(); });
}

bool Heap::findConstantItemWords() {
  auto isCandidate = [](const auto& entry) {
    return std::get<1>(entry.first) == itemField && std::get<3>(entry.first);
  };
  if (llvm::none_of(regions, isCandidate))
    return false;
  ir::Module analysed = module;
  ir::inferRanges(analysed);
  std::vector<ir::Range> stored(module.regions, ir::Range::none());
  for (const ir::Function& function : analysed.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.op == ir::Op::Store)
        stored[stmt.immediate] = join(stored[stmt.immediate], stmt.operands[1].range);
    });
  for (const auto& [key, region] : llvm::make_filter_range(regions, isCandidate))
    if (stored[region].isConstant())
      constantItemWords[{std::get<0>(key), std::get<3>(key)}] = stored[region].low;
  return !constantItemWords.empty();
}

std::optional<int64_t> Heap::constantAt(const Area& area, unsigned word) const {
  auto found = area.field == itemField ? constantItemWords.find({area.shape, word}) : constantItemWords.end();
  return found == constantItemWords.end() ? std::nullopt : std::optional(found->second);
}

unsigned Heap::wordsOfItem(TypeRef array) const {
  if (!array->isOf(Hook::Array))
    return 0;
  Area area = areaOf({array}, itemField);
  if (isTrack(area))
    return 1;
  return llvm::count_if(llvm::seq(0U, types.field(array, itemField)->words),
                        [&](unsigned word) { return !constantAt(area, word); });
}

/// A text whose size is always 1 is its byte.
bool Heap::itemsHoldAddresses(TypeRef array) const {
  TypeRef item = types.field(array, itemField);
  return holdsAddresses(item) && !(item->isOf(Hook::Str) && constantAt(areaOf({array}, itemField), 1) == 1);
}

ir::Expr Heap::wordsFor(const ir::Expr& count, TypeRef array) {
  return compute(ir::Op::Mul, count, wordsOfItem(array), ir::Safety::Checked);
}

Value Heap::newArray(TypeRef type, const ir::Expr& length) {
  if (module.hasPools)
    return resizeArray({type, {makeInPool(type)}}, 0, length);
  if (module.hasTracks || (!wordsOfItem(type) && library.hasTrait(trait::spendsRoom)))
    code().trapIf(less(module.addresses().high, length), "MemoryError");
  if (module.hasTracks) {
    loneObjects.noteMade(code(), type->site());
    return {type, {0}};
  }
  return {type, {length.is(0) ? ir::Expr(0) : allocate(wordsFor(length, type), itemsHoldAddresses(type))}};
}

Value Heap::resizeArray(const Value& array, const ir::Expr& used, const ir::Expr& length) {
  assert(array.type->isOf(Hook::Array));
  if (module.hasPools)
    code().useDevice(ir::marker::room, {poolOf(array.type), length});
  if (module.hasTracks || module.hasPools)
    return array;
  Value moved =
      library.call(Hook::Reallocate, {integer(array.word()), integer(wordsFor(used, array.type)),
                                      integer(wordsFor(length, array.type)), boolean(itemsHoldAddresses(array.type))});
  return {array.type, {asInteger(moved).value_or(0)}};
}

Value Heap::loadItem(const Value& array, const ir::Expr& index) {
  assert(array.type->isOf(Hook::Array));
  TypeRef item = types.field(array.type, itemField);
  return loadValue(item, addressOfItem(array, index), areaOf(array, itemField));
}

void Heap::storeItem(const Value& array, const ir::Expr& index, const Value& value) {
  assert(array.type->isOf(Hook::Array));
  Value kept = walk.settle(value);
  kept = walk.coerce(kept, types.widenField(array.type, itemField, kept.type));
  storeValue(kept, addressOfItem(array, index), areaOf(array, itemField));
}

ir::Expr Heap::isBlankItem(const Value& array, const Value& value) {
  assert(array.type->isOf(Hook::Array));
  ir::Expr isBlank = 1;
  for (const ir::Expr& word : walk.coerce(value, types.widenField(array.type, itemField, value.type)).words)
    isBlank = compute(ir::Op::And, isBlank, compute(ir::Op::Eq, word, 0));
  return isBlank;
}

void Heap::setItems(const Value& sequence, const Value& array, const Value& size) {
  storeFirst(sequence, member::items, array);
  storeFirst(sequence, member::size, size);
  auto has = [&](llvm::StringRef field) { return sequence.type->site().fields.contains(field); };
  if (has(member::capacity) || (sequence.type->isOf(Hook::List) && !library.hasTrait(trait::spendsRoom)))
    storeFirst(sequence, member::capacity, size);
  if (has(member::block))
    storeFirst(sequence, member::block, array);
}

void Heap::noteIfNumerous(TypeRef type) {
  if (library.hasTrait(trait::spendsRoom) && at.active->repeats())
    types.learn(type->site().isNumerous);
}

Value Heap::sequenceOf(TypeRef type, const Value& array, const Value& size) {
  if (array.isUnknown() || size.isUnknown())
    return unknown();
  if (!type->site().isPacked()) {
    Value sequence = allocateObject(type);
    setItems(sequence, array, size);
    return sequence;
  }
  library.noteTrait(trait::packsSequences);
  types.widenField(type, member::items, array.type);
  types.widenField(type, member::size, types.integer);
  ir::Expr count = size.word();
  count.range = meet(count.range, module.addresses());
  return {type, {code().let(compute(ir::Op::Shl, count, sizeShift) + array.word())}};
}

Value Heap::newSequence(TypeRef type, TypeRef arrayType, llvm::ArrayRef<Value> elements) {
  auto length = int64_t(elements.size());
  noteIfNumerous(type);
  bool isPacked = type->site().isPacked();
  Value sequence = isPacked ? unknown() : allocateObject(type), array = newArray(arrayType, length);
  for (int64_t index = 0; index < length; ++index)
    storeItem(array, index, elements[index]);
  if (isPacked)
    return sequenceOf(type, array, integer(length));
  setItems(sequence, array, integer(length));
  return sequence;
}

Value Heap::newList(llvm::ArrayRef<Value> elements) {
  return newSequence(siteHere(library.getClass(Hook::List)), siteHere(*types.arrayClass), elements);
}

/// Unknown until a pass has found the type of its array.
Value Heap::newLongTuple(TypeRef type, llvm::ArrayRef<Value> elements) {
  TypeRef array = types.field(type, member::items);
  return array->is(TypeKind::Object) ? newSequence(type, array, elements) : unknown();
}

} // namespace nzc::frontend
