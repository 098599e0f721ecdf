#include "frontend/lower/debug_types.h"

#include "frontend/generated_classes.h"
#include "frontend/lower/heap.h"

namespace nzc::frontend {
namespace {

using Described = ir::DebugInfo::Type;
using Sort = Described::Sort;

/// Empty unless the class is a named tuple, or inherits from one.
std::vector<std::string> itemNamesOf(const Class& named) {
  std::vector<std::string> names;
  for (const Class* each : named.lineage)
    for (const Node& statement : ast::Class(*each->node).body().children)
      if (statement.is(Kind::Def) && ast::Function(statement).name() == generated::tupleMaker && names.empty())
        for (ast::Parameter parameter : ast::Function(statement).parameters())
          names.push_back(parameter.name().str());
  return names;
}

class Describer {
public:
  /// A type is described only after it has its number, as an object may hold one of its own kind.
  std::vector<Described> describeAll(llvm::ArrayRef<TypeRef> types) {
    for (TypeRef type : types)
      numberOf(type);
    std::vector<Described> all(1);
    while (all.size() <= numbered.size()) {
      TypeRef type = numbered[all.size() - 1];
      all.emplace_back(describe(type)).words = type->words;
    }
    return all;
  }

private:
  ir::DebugInfo::TypeId numberOf(TypeRef type) {
    auto [entry, isNew] = numbers.try_emplace(type, numbered.size() + 1);
    if (isNew)
      numbered.push_back(type);
    return entry->second;
  }

  Described describe(TypeRef type) {
    switch (type->kind) {
    case TypeKind::None: return {Sort::Fixed, "None"};
    case TypeKind::NotImplemented: return {Sort::Fixed, "NotImplemented"};
    case TypeKind::Bool: return {Sort::Bool};
    case TypeKind::Int: return {type->isUnbounded() ? Sort::LongInteger : Sort::Integer};
    case TypeKind::Sized: return {Sort::Integer};
    case TypeKind::Tuple: return withParts(type, {Sort::Tuple, "tuple"});
    case TypeKind::Union: return withParts(type, {Sort::Union});
    case TypeKind::Record: return withParts(type, ofClass(Sort::Record, *type->ownClass()));
    case TypeKind::Object: return describeObject(type->site());
    case TypeKind::Function:
      return {Sort::Code, "<function " + llvm::StringRef(type->definition()->name()).trim("<>").str() + ">"};
    case TypeKind::Method: return {Sort::Code, "<method>"};
    case TypeKind::Primitive: return {Sort::Code, "<built-in " + type->as<std::string>() + ">"};
    case TypeKind::Class: return {Sort::Code, "<class '" + type->namedClass()->name + "'>"};
    case TypeKind::Module: return {Sort::Code, "<module '" + type->as<SourceModule*>()->name + "'>"};
    case TypeKind::Generator:
    case TypeKind::Iterator: return {Sort::Fixed, "<iterator>"};
    default: return {Sort::Code, "<not compiled>"};
    }
  }

  static Described ofClass(Sort sort, const Class& named) {
    return {.sort = sort,
            .name = named.name,
            .isUsers = named.isUsers(),
            .isException = named.isException(),
            .itemNames = itemNamesOf(named)};
  }

  Described withParts(TypeRef type, Described described) {
    bool isUnion = type->is(TypeKind::Union);
    int64_t offset = isUnion;
    for (TypeRef part : type->parts) {
      llvm::StringRef name = type->is(TypeKind::Record) ? type->ownClass()->recordFields[described.fields.size()] : "";
      described.fields.push_back({name.str(), numberOf(part), offset});
      offset += isUnion ? 0 : part->words;
    }
    return described;
  }

  Described describeObject(const Site& site) {
    Described described = ofClass(Sort::Object, *site.objectClass);
    for (const auto& [name, type] : site.fields)
      described.fields.push_back({name, numberOf(type), offsetOf(site, name), site.objectClass->mayLack(name)});
    return described;
  }

  std::vector<TypeRef> numbered;
  std::map<TypeRef, ir::DebugInfo::TypeId> numbers;
};

} // namespace

std::vector<Described> describeForDebugger(llvm::ArrayRef<TypeRef> types) { return Describer().describeAll(types); }

} // namespace nzc::frontend
