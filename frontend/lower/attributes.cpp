// Attributes and methods.
#include "frontend/lower/lowering.h"

namespace nzc::frontend {

/// A library class never runs: each member is read from its tree.
std::optional<Value> Lowering::findLibraryMember(const Class& owner, llvm::StringRef name) {
  if (owner.module->scopes.at(owner.node).binds(name))
    for (const Node& member : bodyOf(*owner.node).children) {
      if (member.is(Kind::Assign) && member[0].value == name)
        return member[1].is(Kind::Name) ? findLibraryMember(owner, member[1].value)
                                        : evaluateIn(*owner.module, member[1]);
      if (member.is(Kind::Def) && member[1].value == name) {
        Context& context = contextOf(*owner.module);
        auto entry =
            context.definitions.try_emplace(&member, Definition{&member, owner.module, &context, &owner}).first;
        return Value{types.make(TypeKind::Function, &entry->second)};
      }
    }
  for (const Class* base : owner.bases)
    if (std::optional<Value> inherited = findLibraryMember(*base, name))
      return inherited;
  return {};
}

std::optional<Value> Lowering::findMember(const Value& classValue, llvm::StringRef name) {
  if (classValue.isUnknown())
    return classValue;
  const Class& owner = *classValue.type->as<const Class*>();
  if (!owner.members)
    return findLibraryMember(owner, name);
  // The library's own names mean nothing in a user's class.
  if (inLibrary() && !isSpecialName(name))
    return {};
  if (owner.repeats && classValue.type->parts[0]->site().fields.contains(name))
    return loadField(classValue.part(0), name);
  const Scope& scope = *owner.members->scope;
  if (scope.binds(name) && cellOf(*owner.members, name).type)
    return readCell(cellOf(*owner.members, name));
  if (name == "__hash__" && scope.binds("__eq__"))
    return none();
  return owner.bases.empty() ? std::nullopt : findMember(baseOf(classValue), name);
}

bool Lowering::hasMember(const Value& receiver, llvm::StringRef name) {
  if (const Class& owner = *classOf(receiver.type); !owner.members)
    return findLibraryMember(owner, name).has_value();
  bool isFound = false;
  code().capture([&] { isFound = findMember(classValueOf(receiver), name).has_value(); });
  return isFound;
}

/// What reading the member gives, through an object or through its class.
Value Lowering::bindMember(const Value& member, const Value& receiver) {
  if (member.is(TypeKind::Union))
    return dispatch(member, [&](const Value& alternative) { return bindMember(alternative, receiver); });
  bool isThroughClass = receiver.is(TypeKind::Class);
  const Class& owner = *(isThroughClass ? receiver.type->as<const Class*>() : classOf(receiver.type));
  const Definition* function = member.is(TypeKind::Function) ? member.type->as<const Definition*>() : nullptr;
  const Class* wrapper = member.type->ownClass();
  // In the library these are only marks; for the user they are values that hold the function.
  auto isMarked = [&](llvm::StringRef mark) {
    return owner.members ? wrapper == hookClass(mark) : function && function->hasDecorator(mark);
  };
  auto unwrapped = [&] { return function ? member : member.part(0); };
  if (isMarked("staticmethod"))
    return unwrapped();
  if (isMarked("classmethod"))
    return compound(TypeKind::Method, {}, {unwrapped(), isThroughClass ? receiver : classValueOf(receiver)});
  // `str.upper` keeps its class, which its first argument is checked against.
  if (isThroughClass)
    return function && !owner.members && !inLibrary() ? compound(TypeKind::Method, {}, {member, receiver}) : member;
  if (isMarked("property"))
    return call(unwrapped(), {{receiver}});
  // A built-in function that a user's class holds takes no `self`.
  bool takesSelf = function ? !owner.members || !function->module->isLibrary : wrapper && wrapper->name == "_Cached";
  return takesSelf ? compound(TypeKind::Method, {}, {member, receiver}) : member;
}

std::optional<Value> Lowering::findMethod(const Value& receiver, llvm::StringRef name) {
  std::optional<Value> member = findMember(classValueOf(receiver), name);
  return member ? std::optional(bindMember(*member, receiver)) : std::nullopt;
}

Value Lowering::callMethod(const Value& anyReceiver, llvm::StringRef name, std::vector<Value> arguments) {
  return dispatch(anyReceiver, [&](const Value& receiver) {
    if (std::optional<Value> method = findMethod(receiver, name))
      return call(*method, {arguments});
    return typeError("`" + describe(receiver.type) + "` does not support this (it has no `" + name + "`)");
  });
}

/// `super().name` or `super(Class, self).name`.
Value Lowering::lowerSuperAttribute(const Node& superCall, llvm::StringRef name) {
  auto findAfter = [&](const Class* start, const Value& receiver) {
    Value owner = receiver.is(TypeKind::Class) ? receiver : classValueOf(receiver);
    if (owner.isUnknown())
      return owner;
    if (!start->members || !owner.type->as<const Class*>()->inherits(start))
      return typeError("`super` needs a class of your own, and an object of that class");
    while (owner.is(TypeKind::Class) && owner.type->as<const Class*>() != start)
      owner = baseOf(owner);
    if (std::optional<Value> member = owner.isUnknown()      ? owner
                                      : start->bases.empty() ? std::optional<Value>()
                                                             : findMember(baseOf(owner), name))
      return bindMember(*member, receiver);
    return name == "__init__" ? hook("_do_nothing") : error("no base class has `" + name + "`");
  };
  if (superCall.size() == 3) {
    Value anyStart = evaluate(superCall[1]);
    return dispatchBoth(anyStart, evaluate(superCall[2]), [&](const Value& start, const Value& receiver) {
      return findAfter(start.is(TypeKind::Class) ? start.type->as<const Class*>() : hookClass("object"), receiver);
    });
  }
  const Definition* method = frame().definition;
  if (superCall.size() != 1)
    return error("`super` takes no arguments, or two");
  if (!method || !method->methodOf || !parametersOf(*method->node).size() || parametersOf(*method->node)[0][0])
    return error("`super()` is outside a method");
  return dispatch(readName(method->scope().locals[0]),
                  [&](const Value& receiver) { return findAfter(method->methodOf, receiver); });
}

Value Lowering::getAttribute(const Value& anyObject, llvm::StringRef name) {
  if (anyObject.is(TypeKind::Module))
    return moduleMember(anyObject, name);
  return dispatch(anyObject, [&](const Value& object) {
    const Class& owner = *(object.is(TypeKind::Class) ? object.type->as<const Class*>() : classOf(object.type));
    bool seesInside = bool(owner.members) != inLibrary();
    if (const auto field = llvm::find(owner.recordFields, name);
        object.is(TypeKind::Record) && field != owner.recordFields.end() &&
        (seesInside || owner.name == "range" || owner.name == "_Version"))
      return object.part(field - owner.recordFields.begin());
    bool isField = object.is(TypeKind::Object) && seesInside && object.type->site().fields.contains(name);
    std::optional<Value> member;
    if (seesInside || !name.startswith("_") || isSpecialName(name))
      member = findMember(object.is(TypeKind::Class) ? object : classValueOf(object), name);
    if (member && isField && owner.mayLack(name))
      return choose(
          hasField(object, name), [&] { return loadField(object, name); }, [&] { return bindMember(*member, object); });
    if (isField || (!member && object.is(TypeKind::Object) && seesInside && owner.certainFields.contains(name)))
      return loadField(object, name);
    if (member)
      return bindMember(*member, object);
    return typeError("`" + describe(object.type) + "` has no `" + name + "`" + (owner.members ? "" : " in nz"),
                     owner.members ? "" : adviceFor(name));
  });
}

Value Lowering::setUserField(const Value& object, llvm::StringRef name, const Value& value) {
  auto store = [&] {
    const Class& owner = *classOf(object.type);
    if (owner.slots && !owner.slots->contains(name))
      return typeError("`" + name + "` is not among the `__slots__` of `" + owner.name + "`");
    return storeField(object, name, value), none();
  };
  auto isProperty = [&](TypeRef type) { return type->ownClass() == hookClass("property"); };
  std::optional<Value> member = findMember(classValueOf(object), name);
  if (!member || llvm::none_of(alternatives(member->type), isProperty))
    return store();
  return dispatch(*member, [&](const Value& alternative) {
    if (!isProperty(alternative.type))
      return store();
    return dispatch(alternative.part(1), [&](const Value& setter) {
      if (setter.is(TypeKind::None))
        return typeError("the property `" + name + "` has no setter");
      return call(setter, {{object, value}}), none();
    });
  });
}

void Lowering::setAttribute(const Value& anyObject, llvm::StringRef name, const Value& value) {
  dispatch(anyObject, [&](const Value& object) {
    const Class* userClass = object.is(TypeKind::Class) ? object.type->as<const Class*>() : nullptr;
    Context* members = userClass ? userClass->members : nullptr;
    if (object.is(TypeKind::Module) && !object.type->as<SourceModule*>()->isLibrary)
      members = &contextOf(*object.type->as<SourceModule*>());
    bool isMember = members && members->scope->binds(name) && !isSpecialName(name);
    if (isMember && userClass && userClass->repeats)
      storeField(object.part(0), name, value);
    else if (isMember)
      writeCell(cellOf(*members, name), settle(value));
    else if (object.is(TypeKind::Object) && inLibrary())
      storeField(object, name, value);
    else if (object.is(TypeKind::Object) && classOf(object.type)->members && !isSpecialName(name))
      setUserField(object, name, value);
    else
      return typeError("nz cannot set `" + name + "` on `" + describe(object.type) + "`");
    return none();
  });
}

} // namespace nzc::frontend
