#include "frontend/types.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {
namespace {

bool compare(TypeRef a, TypeRef b, bool bySite) {
  if (a == b)
    return true;
  if (a->kind != b->kind)
    return false;
  if (a->is(TypeKind::Object))
    return bySite ? &a->site() == &b->site() : a->site().objectClass == b->site().objectClass;
  return a->identity == b->identity &&
         std::ranges::equal(a->parts, b->parts, [=](TypeRef x, TypeRef y) { return compare(x, y, bySite); });
}

bool isNumber(TypeRef type) { return type->is(TypeKind::Int) || type->is(TypeKind::Sized); }

/// Containers are spelled out `depth` levels deep.
std::string spell(TypeRef type, unsigned depth) {
  auto spellParts = [&](llvm::StringRef separator) {
    std::vector<std::string> names;
    for (TypeRef part : type->parts)
      names.push_back(spell(part, depth));
    return llvm::join(names, separator);
  };
  switch (type->kind) {
  case TypeKind::None: return "None";
  case TypeKind::Bool: return "bool";
  case TypeKind::Int: return "int";
  case TypeKind::Sized: return type->as<IntFormat>().name();
  case TypeKind::Tuple: return "tuple[" + spellParts(", ") + "]";
  case TypeKind::Record: return type->ownClass()->asShown().name;
  case TypeKind::Object: {
    TypeRef item = depth ? itemTypeOf(type->site()) : nullptr;
    return type->ownClass()->asShown().name + (item ? '[' + spell(item, depth - 1) + ']' : "");
  }
  case TypeKind::Union: return spellParts(" | ");
  case TypeKind::Function:
  case TypeKind::Method:
  case TypeKind::Primitive: return "function";
  case TypeKind::Generator:
  case TypeKind::Iterator: return "iterator";
  case TypeKind::Class: return "type";
  case TypeKind::Module: return "module";
  default: return "?";
  }
}

} // namespace

const Class* Class::builtinClass() const {
  if (!isUsers())
    return this;
  for (const Class* base : bases)
    if (const Class* builtin = base->builtinClass())
      return builtin;
  return nullptr;
}

bool Class::inherits(const Class* other) const {
  return this == other || llvm::any_of(bases, [&](const Class* base) { return base->inherits(other); });
}

std::optional<IntFormat> IntFormat::named(llvm::StringRef name) {
  for (IntFormat format :
       {IntFormat{4, false}, {8, false}, {8, true}, {16, false}, {16, true}, {32, false}, {32, true}})
    if (format.name() == name)
      return format;
  return {};
}

Site& Type::site() const {
  Site* site = as<Site*>();
  for (; site->mergedInto; site = site->mergedInto)
    if (site->mergedInto->mergedInto)
      site->mergedInto = site->mergedInto->mergedInto;
  return *site;
}

const Class* Type::ownClass() const {
  return is(TypeKind::Record) ? as<const Class*>() : is(TypeKind::Object) ? site().objectClass : nullptr;
}

size_t Type::indexOfField(llvm::StringRef name) const {
  assert(is(TypeKind::Record) && llvm::is_contained(ownClass()->recordFields, name));
  return llvm::find(ownClass()->recordFields, name) - ownClass()->recordFields.begin();
}

bool Type::holds(TypeKind other) const {
  return is(other) || llvm::any_of(parts, [&](TypeRef part) { return part->holds(other); });
}

TypeRef Types::make(TypeKind kind, Type::Identity identity, std::vector<TypeRef> parts) {
  Type& type = arena.emplace_back(Type{kind, std::move(identity), std::move(parts)});
  bool isUnion = kind == TypeKind::Union;
  for (TypeRef part : type.parts) {
    type.words = isUnion ? std::max(type.words, part->words) : type.words + part->words;
    type.depth = std::max(type.depth, part->depth + 1);
  }
  type.words += isUnion || type.isInteger() || kind == TypeKind::Object || kind == TypeKind::Iterator;
  return &type;
}

TypeRef Types::newSite(const Class* objectClass) {
  Site& site = sites.emplace_back(Site{objectClass});
  return site.type = make(TypeKind::Object, &site);
}

bool Types::isTuple(TypeRef type) const {
  return type->is(TypeKind::Tuple) || (type->is(TypeKind::Object) && type->site().objectClass == longTupleClass);
}

bool Types::canMerge(TypeRef a, TypeRef b) const {
  if ((isNumber(a) && isNumber(b)) || (isTuple(a) && isTuple(b)))
    return true;
  if (a->kind != b->kind)
    return false;
  if (a->is(TypeKind::Object))
    return a->site().objectClass == b->site().objectClass;
  return a->identity == b->identity && a->parts.size() == b->parts.size() &&
         (!a->is(TypeKind::Method) || canMerge(a->function(), b->function()));
}

TypeRef Types::join(TypeRef a, TypeRef b) {
  if (a->kind <= TypeKind::Conflict || b->kind <= TypeKind::Conflict)
    return a->kind < b->kind ? b : a;
  if (same(a, b))
    return a;
  std::vector<TypeRef> all = alternatives(a).vec();
  for (TypeRef added : alternatives(b)) {
    auto partner = llvm::find_if(all, [&](TypeRef known) { return canMerge(known, added); });
    if (partner == all.end())
      all.push_back(added);
    else
      *partner = merge(*partner, added);
  }
  return all.size() == 1 ? all[0] : make(TypeKind::Union, {}, std::move(all));
}

TypeRef Types::merge(TypeRef a, TypeRef b) {
  if (same(a, b))
    return a;
  if (isNumber(a))
    return mergeIntegers(a, b);
  if (a->is(TypeKind::Object) && b->is(TypeKind::Object)) {
    unify(a->site(), b->site());
    return a;
  }
  if (a->kind != b->kind || a->parts.size() != b->parts.size())
    return mergeTuples(a, b);
  std::vector<TypeRef> parts;
  for (auto [left, right] : llvm::zip(a->parts, b->parts))
    parts.push_back(join(left, right));
  return make(a->kind, a->identity, std::move(parts));
}

TypeRef Types::mergeIntegers(TypeRef a, TypeRef b) {
  if (a->isUnbounded() || b->isUnbounded())
    return unbounded;
  if (a->is(TypeKind::Sized) && b->is(TypeKind::Sized))
    for (IntFormat format : {a->as<IntFormat>(), b->as<IntFormat>(), IntFormat{16, true}, IntFormat{32, true}})
      if (format.holds(a->as<IntFormat>()) && format.holds(b->as<IntFormat>()))
        return make(TypeKind::Sized, format);
  if (b->isBounded())
    std::swap(a, b);
  if (a->isBounded() && b->is(TypeKind::Sized) && a->as<ir::Range>().within(b->as<IntFormat>().range()))
    return b;
  // Bounds that differ jump to those of a sized type, so that a loop's types settle.
  if (b->isBounded())
    for (IntFormat format : {IntFormat{4, false}, {8, false}, {8, true}})
      if (ir::join(a->as<ir::Range>(), b->as<ir::Range>()).within(format.range()))
        return make(TypeKind::Int, format.range());
  return integer;
}

TypeRef Types::mergeTuples(TypeRef a, TypeRef b) {
  constexpr unsigned levelsToldApart = 3;
  TypeRef merged = a->is(TypeKind::Object) ? a : b;
  if (!merged->is(TypeKind::Object)) {
    TypeRef& known = longTuples[shapeOf(a, levelsToldApart) + shapeOf(b, levelsToldApart)];
    if (!known) {
      known = newSite(longTupleClass);
      widenField(known, member::items, newSite(arrayClass));
    }
    merged = known;
  }
  TypeRef array = field(merged, member::items);
  if (!array->is(TypeKind::Object))
    return merged;
  for (TypeRef element : llvm::concat<const TypeRef>(a->parts, b->parts)) {
    if (isWidening)
      pendingItems.emplace_back(array, element);
    else
      widenField(array, itemField, element);
  }
  return merged;
}

void Types::unify(Site& kept, Site& other) {
  assert(&kept != &other && kept.objectClass == other.objectClass && !kept.mergedInto && !other.mergedInto);
  changed = true;
  other.mergedInto = &kept;
  kept.isNumerous |= other.isNumerous;
  kept.needsAddress |= other.needsAddress;
  if (other.takers.size() > kept.takers.size())
    std::swap(kept.takers, other.takers);
  for (auto& [definition, numbers] : other.takers) {
    std::set<unsigned>& all = kept.takers[definition];
    if (numbers.size() > all.size())
      std::swap(all, numbers);
    all.merge(numbers);
  }
  for (auto& [name, type] : other.fields)
    widenField(kept.type, name, type);
}

TypeRef Types::widen(TypeRef& fact, TypeRef type) {
  TypeRef before = fact ? fact : unknown, after = join(before, type);
  changed |= !same(before, after);
  return fact = after;
}

TypeRef Types::widenField(TypeRef object, llvm::StringRef name, TypeRef type) {
  if (isWidening)
    return joinIntoField(object, name, type);
  llvm::SaveAndRestore widening(isWidening, true);
  joinIntoField(object, name, type);
  while (!pendingItems.empty()) {
    auto [array, item] = pendingItems.front();
    pendingItems.pop_front();
    joinIntoField(array, itemField, item);
  }
  return field(object, name);
}

TypeRef Types::joinIntoField(TypeRef object, llvm::StringRef name, TypeRef type) {
  // A join can merge the object's own site and so change the field under us; it is then joined again.
  for (;;) {
    TypeRef before = field(object, name), after = join(before, type);
    if (field(object, name) != before)
      continue;
    changed |= !same(before, after);
    return object->site().fields[name.str()] = after;
  }
}

TypeRef Types::field(TypeRef object, llvm::StringRef name) const {
  auto found = object->site().fields.find(name);
  return found == object->site().fields.end() ? unknown : found->second;
}

bool same(TypeRef a, TypeRef b) { return compare(a, b, true); }
bool sameShape(TypeRef a, TypeRef b) { return compare(a, b, false); }

bool reaches(TypeRef type, llvm::function_ref<bool(TypeRef)> test) {
  llvm::SmallVector<TypeRef> pending{type};
  llvm::SmallPtrSet<const Site*, 8> visited;
  while (!pending.empty()) {
    TypeRef next = pending.pop_back_val();
    if (test(next))
      return true;
    llvm::append_range(pending, next->parts);
    if (next->is(TypeKind::Object) && visited.insert(&next->site()).second)
      llvm::append_range(pending, llvm::make_second_range(next->site().fields));
  }
  return false;
}

bool isCode(TypeRef type) {
  return type->is(TypeKind::Function) || type->is(TypeKind::Method) || type->is(TypeKind::Primitive) ||
         type->is(TypeKind::Class);
}

bool reachesUserCode(TypeRef type) {
  return reaches(type, [](TypeRef part) {
    return part->is(TypeKind::Function) || part->is(TypeKind::Iterator) ||
           (part->is(TypeKind::Object) && part->ownClass()->isUsers());
  });
}

llvm::ArrayRef<TypeRef> alternatives(const TypeRef& type) {
  return type->is(TypeKind::Union) ? llvm::ArrayRef(type->parts) : llvm::ArrayRef(type);
}

TypeRef itemTypeOf(const Site& site) {
  auto array = site.fields.find(member::items);
  const Site& holder = array != site.fields.end() && array->second->isOf(Hook::Array) ? array->second->site() : site;
  auto item = holder.fields.find(itemField);
  return holder.objectClass->role.is(Hook::Array) && item != holder.fields.end() ? item->second : nullptr;
}

std::string shapeOf(TypeRef type, unsigned depth) {
  std::string shape(1, char('A' + unsigned(type->kind)));
  if (type->is(TypeKind::Sized))
    shape += type->as<IntFormat>().name();
  if (type->ownClass())
    shape += type->ownClass()->name;
  if (TypeRef item = depth && type->is(TypeKind::Object) ? itemTypeOf(type->site()) : nullptr)
    shape += '[' + shapeOf(item, depth - 1) + ']';
  if (type->is(TypeKind::Tuple) || type->is(TypeKind::Union))
    for (TypeRef part : type->parts)
      shape += '(' + shapeOf(part, depth) + ')';
  return shape;
}

std::string describe(TypeRef type) {
  constexpr unsigned levelsShown = 3;
  return spell(type, levelsShown);
}

} // namespace nzc::frontend
