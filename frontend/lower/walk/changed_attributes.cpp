// Assigning and deleting attributes.
#include "frontend/generated_classes.h"
#include "frontend/lower/walk/lowering.h"
#include "frontend/python_attributes.h"

namespace nzc::frontend {
namespace {

bool isFrozen(const Class* owner) {
  return owner->node->value == generated::frozenMark || llvm::any_of(owner->bases, isFrozen);
}

} // namespace

/// Does `change`, unless the name is that of a property. That has its function for the change in the field `accessor`.
Value Lowering::changeUserField(const Value& object, llvm::StringRef name, llvm::StringRef accessor,
                                llvm::ArrayRef<Value> given, Code change) {
  auto changeField = [&] {
    const Class& owner = *object.type->ownClass();
    if (isFrozen(&owner) && !(frame().definition && frame().definition->syntax.node().value == generated::methodMark))
      return typeError("`" + owner.name + "` is frozen");
    if (owner.slots && !owner.slots->contains(name))
      return exceptions.mistake("`" + name + "` is not among the `__slots__` of `" + owner.name + "`", "",
                                Hook::AttributeError);
    return change(), none();
  };
  auto isProperty = [](TypeRef type) { return type->isOf(Hook::Property); };
  TypeRef memberType = typeOfMember(object, name);
  if (memberType && roleOf(memberType).has(Mark::Property))
    return typeError("nz cannot set `" + name + "`, which `" + describe(object.type) + "` inherits");
  if (!memberType || llvm::none_of(alternatives(memberType), isProperty))
    return changeField();
  auto throughMember = [&](const Value& member) {
    if (!isProperty(member.type))
      return changeField();
    return dispatch(member.field(accessor), [&](const Value& function) {
      if (function.is(TypeKind::None))
        return exceptions.mistake("the property `" + name + "` has no " + accessor.split('_').first, "",
                                  Hook::AttributeError);
      return call(function, {given.vec()}), none();
    });
  };
  return withMember(
      classValueOf(object), name, [&](const Value& member) { return dispatch(member, throughMember); }, changeField);
}

void Lowering::setClassMember(const Value& userClass, llvm::StringRef name, const Value& value) {
  const Class& owner = *userClass.type->namedClass();
  Scope& scope = *owner.members->scope;
  if (!scope.binds(name))
    restartWith.emplace_back([&scope, name] {
      scope.bind(name);
      scope.cells.insert(name);
    });
  else if (owner.repeats)
    heap.storeField(userClass.members(), name, value);
  else
    writeCell(owner.members->cell(name), settle(value));
}

void Lowering::setAttribute(const Value& anyObject, llvm::StringRef name, const Value& value) {
  dispatch(anyObject, [&](const Value& object) {
    const Class *named = object.type->namedClass(),
                *own = object.is(TypeKind::Object) ? object.type->ownClass() : nullptr;
    SourceModule* source = object.is(TypeKind::Module) ? object.type->as<SourceModule*>() : nullptr;
    bool isOrdinary = !isSpecialName(name);
    if (own && inLibrary() && own->extendsBuiltin() && name != member::builtinPart)
      setAttribute(heap.loadField(object, member::builtinPart), name, value);
    else if (own && inLibrary())
      heap.storeField(object, name, value);
    else if (isOrdinary && own && own->isUsers())
      changeUserField(object, name, member::setter, {object, value}, [&] { heap.storeField(object, name, value); });
    else if (std::string setter = ("_set_" + name).str(); own && !own->isUsers() && hasMember(object, setter))
      callMethod(object, setter, {value});
    else if (isOrdinary && named && named->isUsers())
      setClassMember(object, name, value);
    else if (isOrdinary && source && !source->isLibrary && source->scope().binds(name))
      setModuleMember(*source, name, value);
    else
      return refuseChange(object, "set", name);
    return none();
  });
}

Value Lowering::refuseChange(const Value& object, llvm::StringRef verb, llvm::StringRef name) {
  const Class* named = object.type->namedClass();
  std::string problem = ("nz cannot " + verb + " `" + name + "` on `" + describe(object.type) + "`").str();
  if (inLibrary() || isSpecialName(name) || !isSealedInPython(named ? *named : library.classOf(object.type)))
    return typeError(problem);
  return exceptions.mistake(problem, "", named ? Hook::TypeError : Hook::AttributeError);
}

void Lowering::deleteClassMember(const Value& userClass, llvm::StringRef name) {
  const Class& owner = *userClass.type->namedClass();
  if (owner.repeats && userClass.members().type->site().fields.contains(name)) {
    raiseUnlessSet(heap.hasField(userClass.members(), name), userClass, name);
    return heap.unsetField(userClass.members(), name);
  }
  if (owner.repeats || !owner.members->scope->binds(name))
    return raiseUnlessSet(0, userClass, name);
  Cell& cell = owner.members->cell(name);
  raiseUnlessSet(isBound(cell), userClass, name);
  unbindCell(cell);
}

void Lowering::deleteAttribute(const Value& anyObject, llvm::StringRef name) {
  dispatch(anyObject, [&](const Value& object) {
    const Class* named = object.type->namedClass();
    const Class& owner = named ? *named : library.classOf(object.type);
    if (!owner.isUsers() || isSpecialName(name))
      return refuseChange(object, "delete", name);
    if (named)
      return deleteClassMember(object, name), none();
    return changeUserField(object, name, member::deleter, {object}, [&] {
      if (!program.deletedFields.contains(name))
        restartWith.emplace_back([this, name] { program.deletedFields.insert(name); });
      bool isField = object.type->site().fields.contains(name);
      raiseUnlessSet(isField ? heap.hasField(object, name) : 0, object, name);
      if (isField)
        heap.unsetField(object, name);
    });
  });
}

} // namespace nzc::frontend
