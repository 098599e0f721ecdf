// Attributes and methods.
#include "frontend/generated_classes.h"
#include "frontend/lower/walk/class_body.h"
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

/// Whether the user may read this member of a library class. Some special names work otherwise there than in CPython.
bool isPublic(llvm::StringRef name) {
  if (!isSpecialName(name))
    return !name.startswith("_");
  return name != "__init__" && name != "__new__" && !name.endswith("slice__");
}

/// CPython's own functions call these of a container's subclass in some places, and pass them over in others.
bool isItemMethod(llvm::StringRef name) {
  return name == "__getitem__" || name == "__setitem__" || name == "__delitem__" || name == "__contains__";
}

bool isFrozen(const Class* owner) {
  return owner->node->value == generated::frozenMark || llvm::any_of(owner->bases, isFrozen);
}

std::string noAttributeMessage(llvm::StringRef className, llvm::StringRef name) {
  return ("'" + className + "' object has no attribute '" + name + "'").str();
}

} // namespace

std::optional<Value> Lowering::findMember(const Value& ownerValue, llvm::StringRef name) {
  if (ownerValue.isUnknown())
    return ownerValue;
  const Class& owner = *ownerValue.type->namedClass();
  if (!owner.isUsers())
    return library.findMember(owner, name);
  // The library's own names mean nothing in a user's class.
  if (inLibrary() && !isSpecialName(name))
    return owner.extendsBuiltin() && !(name == "_hash" && owner.overrides("__eq__"))
               ? library.findMember(*owner.builtinClass(), name)
               : std::nullopt;
  if (owner.extendsContainer() && name.endswith("slice__") &&
      owner.overrides((name.drop_back(llvm::StringRef("slice__").size()) + "item__").str()))
    return {};
  const Scope& scope = *owner.members->scope;
  auto findInherited = [&]() -> std::optional<Value> {
    if (name == "__hash__" && scope.binds("__eq__"))
      return none();
    if (owner.bases.empty() || (!owner.bases.front()->isUsers() && !isSpecialName(name) && !isPublic(name)))
      return {};
    return findMember(baseOf(ownerValue), name);
  };
  auto readOrInherit = [&](const ir::Expr& isSet, Producer read) {
    return choose(isSet, read, [&] {
      std::optional<Value> inherited = findInherited();
      return inherited ? *inherited : (flow().trap("AttributeError"), unknown());
    });
  };
  if (owner.repeats && ownerValue.members().type->site().fields.contains(name))
    return readOrInherit(heap.hasField(ownerValue.members(), name),
                         [&] { return heap.loadField(ownerValue.members(), name); });
  if (!scope.binds(name) || !owner.members->cell(name).type)
    return findInherited();
  Cell& cell = owner.members->cell(name);
  noteCellRead(cell);
  return readOrInherit(isBound(cell), [&] { return loadCell(cell); });
}

bool Lowering::hasMember(const Value& receiver, llvm::StringRef name) {
  if (const Class& owner = library.classOf(receiver.type); !owner.isUsers())
    return library.findMember(owner, name).has_value();
  bool isFound = false;
  code().capture([&] { isFound = findMember(classValueOf(receiver), name).has_value(); });
  return isFound;
}

/// What reading the member gives, through an object or through its class.
Value Lowering::bindMember(const Value& member, const Value& receiver) {
  if (member.is(TypeKind::Union))
    return dispatch(member, [&](const Value& alternative) { return bindMember(alternative, receiver); });
  bool isThroughClass = receiver.is(TypeKind::Class);
  const Class& owner = isThroughClass ? *receiver.type->namedClass() : library.classOf(receiver.type);
  const Definition* function = member.is(TypeKind::Function) ? member.type->definition() : nullptr;
  auto bind = [&](const Value& callee, const Value& first) { return compound(TypeKind::Method, {}, {callee, first}); };
  // In the library these are only marks; for the user they are values that hold the function.
  bool isInherited = owner.extendsBuiltin() && function && function->methodOf && !function->methodOf->isUsers();
  if (isInherited && owner.extendsContainer() && (!isThroughClass || function->role.has(Mark::ClassMethod)))
    return isThroughClass ? typeError("in nz, `" + owner.name + "` cannot inherit `" + function->syntax.name() + "`")
                          : bindInherited(member, receiver);
  bool isUsers = owner.isUsers() && !isInherited;
  auto is = [&](Mark mark, Hook wrapper) {
    return isUsers ? member.type->isOf(wrapper) : function && function->role.has(mark);
  };
  auto unwrapped = [&] { return function ? member : member.field(member::wrappedFunction); };
  if (is(Mark::StaticMethod, Hook::StaticMethod))
    return unwrapped();
  if (is(Mark::ClassMethod, Hook::ClassMethod))
    return bind(unwrapped(), isThroughClass ? receiver : classValueOf(receiver));
  // `str.upper` keeps its class, which its first argument is checked against.
  if (isThroughClass)
    return function && !isUsers && !inLibrary() ? bind(member, classValue(*owner.builtinClass())) : member;
  if (is(Mark::Property, Hook::Property))
    return call(unwrapped(), {{receiver}});
  // A built-in function that a user's class holds takes no `self`.
  bool takesSelf = function ? !isUsers || !function->module->isLibrary
                            : member.type->ownClass() && member.type->ownClass()->role.has(Mark::TakesSelf);
  return takesSelf ? bind(member, receiver) : member;
}

std::optional<Value> Lowering::findMethod(const Value& receiver, llvm::StringRef name) {
  std::optional<Value> member = findMember(classValueOf(receiver), name);
  return member ? std::optional(bindMember(*member, receiver)) : std::nullopt;
}

Value Lowering::callMethod(const Value& anyReceiver, llvm::StringRef name, std::vector<Value> arguments) {
  return dispatch(anyReceiver, [&](const Value& receiver) {
    if (const Class* own = receiver.type->ownClass();
        inLibrary() && own && own->extendsContainer() && isItemMethod(name) && own->overrides(name))
      return error("nz cannot tell whether CPython calls `" + own->name + "." + name + "` here",
                   "pass a plain container");
    if (std::optional<Value> method = findMethod(receiver, name))
      return call(*method, {arguments});
    return typeError("`" + describe(receiver.type) + "` does not support this (it has no `" + name + "`)");
  });
}

Value Lowering::lowerAttribute(ast::Attribute attribute) {
  if (auto call = ast::match<ast::Call>(attribute.object());
      call && call->callee().is(Kind::Name, "super") && !frame().scope().ownerOf("super"))
    return lowerSuperAttribute(call->arguments(), attribute.name());
  return getAttribute(evaluate(attribute.object()), attribute.name());
}

/// `super().name` or `super(Class, self).name`.
Value Lowering::lowerSuperAttribute(ast::Nodes superArguments, llvm::StringRef name) {
  auto findAfter = [&](const Class* start, const Value& receiver) {
    Value owner = receiver.is(TypeKind::Class) ? receiver : classValueOf(receiver);
    if (!start || !start->isUsers() || (!owner.isUnknown() && !owner.type->namedClass()->inherits(start)))
      return typeError("`super` needs a class of your own, and an object of that class");
    if (owner = ancestorOf(owner, *start); owner.isUnknown())
      return owner;
    if (std::optional<Value> member = start->bases.empty() ? std::nullopt : findMember(baseOf(owner), name))
      return bindMember(*member, receiver);
    return name == "__init__" ? library.get(Hook::DoNothing) : error("no base class has `" + name + "`");
  };
  if (superArguments.size() == 2) {
    Value anyStart = evaluate(superArguments.front());
    return dispatchBoth(anyStart, evaluate(superArguments.back()), [&](const Value& start, const Value& receiver) {
      return findAfter(start.type->namedClass(), receiver);
    });
  }
  if (!superArguments.empty())
    return error("`super` takes no arguments, or two");
  const Definition* method = frame().definition;
  if (!method || !method->methodOf || method->syntax.parameters().empty() ||
      !method->syntax.parameters().front().mark().empty())
    return error("`super()` is outside a method");
  return dispatch(readName(method->syntax.parameters().front().name()),
                  [&](const Value& receiver) { return findAfter(method->methodOf, receiver); });
}

Value Lowering::getAttribute(const Value& anyObject, llvm::StringRef name) {
  if (anyObject.is(TypeKind::Module))
    return moduleMember(anyObject, name);
  return dispatch(anyObject, [&](const Value& object) {
    const Class* named = object.type->namedClass();
    const Class& owner = named ? *named : library.classOf(object.type);
    if (name == "__class__" && !named)
      return typeOf(object);
    if (name == "__name__" && named && !llvm::StringRef(named->name).startswith("_"))
      return heap.text(named->name);
    if (name == "__qualname__" && named && named->isUsers())
      return heap.text(qualifiedNameOf(*named));
    if (inLibrary() && !named && owner.extendsBuiltin() && !isSpecialName(name)) {
      Value part = heap.loadField(object, member::builtinPart);
      return name == member::builtinPart ? part : getAttribute(part, name);
    }
    // The user and the library each see only the insides of their own objects.
    bool seesInside = owner.isUsers() != inLibrary();
    if (object.is(TypeKind::Record) && llvm::is_contained(owner.recordFields, name) &&
        (seesInside || owner.role.has(Mark::PublicFields)))
      return object.field(name);
    bool seesFields = object.is(TypeKind::Object) && seesInside;
    bool isField = seesFields && object.type->site().fields.contains(name);
    std::optional<Value> member;
    if (seesInside || isPublic(name) || (named && named->role.has(Mark::Extensible) && name == "__init__"))
      member = findMember(named ? object : classValueOf(object), name);
    if (member && isField)
      return choose(
          heap.hasField(object, name), [&] { return heap.loadField(object, name); },
          [&] { return bindMember(*member, object); });
    if (member)
      return bindMember(*member, object);
    if (!isField && !(seesFields && owner.certainFields.contains(name)))
      return lacksAttribute(object, name);
    if (owner.isUsers() && isField)
      exceptions.raiseIf(
          Hook::AttributeError, [&] { return compute(ir::Op::Eq, heap.hasField(object, name), 0); },
          [&] { return heap.text(noAttributeMessage(owner.name, name)); });
    return heap.loadField(object, name);
  });
}

Value Lowering::lacksAttribute(const Value& object, llvm::StringRef name) {
  const Class& owner = object.is(TypeKind::Class) ? *object.type->namedClass() : library.classOf(object.type);
  // Of any other value, CPython's may have attributes that nz's lacks.
  bool isSure =
      object.is(TypeKind::None) || (object.is(TypeKind::Object) && owner.isUsers() && !owner.extendsBuiltin());
  if (isSure && !inLibrary() && !isSpecialName(name) &&
      raiseIfAwaited(Hook::AttributeError, noAttributeMessage(owner.isUsers() ? owner.name : "NoneType", name)))
    return unknown();
  return typeError("`" + describe(object.type) + "` has no `" + name + "`" + (owner.isUsers() ? "" : " in nz"),
                   owner.isUsers() ? "" : adviceFor(name));
}

Value Lowering::setUserField(const Value& object, llvm::StringRef name, const Value& value) {
  auto store = [&] {
    const Class& owner = *object.type->ownClass();
    if (isFrozen(&owner) && !(frame().definition && frame().definition->syntax.node().value == generated::methodMark))
      return typeError("`" + owner.name + "` is frozen");
    if (owner.slots && !owner.slots->contains(name))
      return typeError("`" + name + "` is not among the `__slots__` of `" + owner.name + "`");
    return heap.storeField(object, name, value), none();
  };
  auto isProperty = [](TypeRef type) { return type->isOf(Hook::Property); };
  TypeRef memberType = types.unknown;
  code().capture([&] { memberType = findMember(classValueOf(object), name).value_or(unknown()).type; });
  if (roleOf(memberType).has(Mark::Property))
    return typeError("nz cannot set `" + name + "`, which `" + describe(object.type) + "` inherits");
  if (llvm::none_of(alternatives(memberType), isProperty))
    return store();
  return dispatch(*findMember(classValueOf(object), name), [&](const Value& member) {
    if (!isProperty(member.type))
      return store();
    return dispatch(member.field(member::setter), [&](const Value& setter) {
      if (setter.is(TypeKind::None))
        return typeError("the property `" + name + "` has no setter");
      return call(setter, {{object, value}}), none();
    });
  });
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
      setUserField(object, name, value);
    else if (std::string setter = ("_set_" + name).str(); own && !own->isUsers() && hasMember(object, setter))
      callMethod(object, setter, {value});
    else if (isOrdinary && named && named->isUsers())
      setClassMember(object, name, value);
    else if (isOrdinary && source && !source->isLibrary && source->scope().binds(name))
      setModuleMember(*source, name, value);
    else
      return typeError("nz cannot set `" + name + "` on `" + describe(object.type) + "`");
    return none();
  });
}

} // namespace nzc::frontend
