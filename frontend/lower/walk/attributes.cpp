// Reading attributes, and the built-ins that take the name of one.
#include "frontend/lower/walk/class_body.h"
#include "frontend/lower/walk/lowering.h"
#include "frontend/python_attributes.h"

namespace nzc::frontend {
namespace {

std::string noAttributeMessage(const Class& owner, bool isOfClass, llvm::StringRef name) {
  std::string className = owner.role.is(Hook::None)                   ? "NoneType"
                          : owner.name == "deque" && !owner.isUsers() ? "collections.deque"
                                                                      : owner.asShown().name;
  return ((isOfClass ? "type object '" + className + "'" : "'" + className + "' object") + " has no attribute '" +
          name + "'")
      .str();
}

} // namespace

Value Lowering::lowerAttribute(ast::Attribute attribute) {
  if (auto call = ast::match<ast::Call>(attribute.object());
      call && call->callee().is(Kind::Name, "super") && !frame().scope().ownerOf("super"))
    return lowerSuperAttribute(call->arguments(), attribute.name());
  return getAttribute(evaluate(attribute.object()), attribute.name());
}

/// `hasattr`, `getattr`, `setattr` and `delattr`, if the name is a literal. The library's functions refuse any other.
std::optional<Value> Lowering::lowerAttributeFunction(ast::Call syntax, const Value& callee) {
  Role role = roleOf(callee.type);
  ast::Nodes nodes = syntax.arguments();
  auto isPlain = [](const Node& node) {
    return !node.is(Kind::Starred) && !node.is(Kind::Keyword) && !node.is(Kind::DoubleStarred);
  };
  bool fits = nodes.size() == 2 ? role.is(Hook::HasAttr) || role.is(Hook::GetAttr) || role.is(Hook::DelAttr)
                                : nodes.size() == 3 && (role.is(Hook::GetAttr) || role.is(Hook::SetAttr));
  if (!fits || !nodes[1].is(Kind::String) || !llvm::all_of(nodes, isPlain))
    return {};
  llvm::StringRef name = nodes[1].value;
  Value object = evaluate(nodes.front()), last = nodes.size() == 3 ? evaluate(nodes.back()) : none();
  if (role.is(Hook::SetAttr))
    return setAttribute(object, name, last), none();
  if (role.is(Hook::DelAttr))
    return deleteAttribute(object, name), none();
  if (role.is(Hook::HasAttr))
    return dispatch(object, [&](const Value& one) {
      const Class& owner = library.classOf(one.type);
      std::optional<bool> isThere = owner.isUsers() ? std::nullopt : hasInPython(owner, name);
      return isThere ? boolean(*isThere)
                     : lookUp(one, name, {[&](const Value&) { return boolean(1); }, [&] { return boolean(0); }});
    });
  return nodes.size() == 2 ? getAttribute(object, name)
                           : lookUp(object, name, {[](const Value& found) { return found; }, [&] { return last; }});
}

Value Lowering::getAttribute(const Value& object, llvm::StringRef name) {
  return lookUp(object, name, {[](const Value& found) { return found; }});
}

Value Lowering::lookUp(const Value& anyObject, llvm::StringRef name, Lookup lookup) {
  return dispatch(anyObject, [&](const Value& object) {
    if (std::optional<Value> own = nameOf(object, name))
      return lookup.found(*own);
    if (object.is(TypeKind::Module)) {
      if (surelyLacksMember(object, name) && (lookup.missing || raiseIfAwaited(Hook::AttributeError)))
        return lookup.missing ? lookup.missing() : unknown();
      // What nz lacks is refused where it is used, and to ask whether it is there is a use.
      Value member = moduleMember(object, name);
      return lookup.missing ? dispatch(member, lookup.found) : lookup.found(member);
    }
    if (name == "__class__" && !object.is(TypeKind::Class))
      return lookup.found(typeOf(object));
    if (inLibrary() || !library.classOf(object.type).overrides("__getattr__"))
      return lookUpOrdinarily(object, name, lookup);
    auto askObject = [&] { return computeAttribute(*findMethod(object, "__getattr__"), heap.text(name), lookup); };
    return lookUpOrdinarily(object, name, {lookup.found, askObject});
  });
}

/// `__name__` and `__qualname__`, where nz knows them.
std::optional<Value> Lowering::nameOf(const Value& object, llvm::StringRef attribute) {
  const Class* named = object.type->namedClass();
  if (attribute == "__qualname__" && named && named->isUsers())
    return heap.text(qualifiedNameOf(*named));
  if (attribute != "__name__")
    return {};
  if (named && (named->isUsers() || !llvm::StringRef(named->name).startswith("_")))
    return heap.text(named->name);
  if (SourceModule* source = object.is(TypeKind::Module) ? object.type->as<SourceModule*>() : nullptr)
    return source->scope().binds(attribute) ? std::nullopt : std::optional(heap.text(source->name));
  TypeRef function = object.is(TypeKind::Method) ? object.type->function() : object.type;
  const Definition* definition = function->is(TypeKind::Function) ? function->definition() : nullptr;
  if (!definition || definition->module->isLibrary || renamedFunctions.contains(definition))
    return {};
  llvm::StringRef name = definition->syntax.isLambda() ? "<lambda>" : definition->syntax.name();
  bool mayBeMangled = name.startswith("_") && name.contains("__") && !isSpecialName(name);
  return mayBeMangled ? std::nullopt : std::optional(heap.text(name));
}

/// Calls a property or a `__getattr__`, which raises `AttributeError` to say that there is no such attribute.
Value Lowering::computeAttribute(const Value& function, const Value& argument, Lookup lookup) {
  if (!lookup.missing)
    return lookup.found(call(function, {{argument}}));
  return dispatch(library.call(Hook::TryAttribute, {function, argument}), [&](const Value& outcome) {
    return choose(
        truth(outcome.part(0)), [&] { return lookup.found(outcome.part(1)); }, lookup.missing);
  });
}

Value Lowering::lookUpOrdinarily(const Value& object, llvm::StringRef name, Lookup lookup) {
  const Class* named = object.type->namedClass();
  const Class& owner = named ? *named : library.classOf(object.type);
  if (inLibrary() && !named && owner.extendsBuiltin() && !isSpecialName(name)) {
    Value part = heap.loadField(object, member::builtinPart);
    return name == member::builtinPart ? lookup.found(part) : lookUp(part, name, lookup);
  }
  // The user and the library each see only the insides of their own objects.
  bool seesInside = owner.isUsers() != inLibrary();
  if (object.is(TypeKind::Record) && llvm::is_contained(owner.recordFields, name) &&
      (seesInside || owner.role.has(Mark::PublicFields)))
    return lookup.found(object.field(name));
  bool seesFields = object.is(TypeKind::Object) && seesInside;
  bool seesMembers =
      seesInside || isPublic(name) ||
      (named && (named->role.has(Mark::Extensible) || named->role.is(Hook::Object)) && name == "__init__");
  // The library's classes have a few members that CPython's lack, and all its iterators have the methods of a
  // generator.
  if (!inLibrary() && !owner.isUsers())
    seesMembers &=
        !lacksInPython(owner, name) && !(lookup.missing && owner.role.is(Hook::Iterator) && !isSpecialName(name));
  bool isField = seesFields && object.type->site().fields.contains(name), mayExist = isField;
  auto fromField = [&] { return lookup.found(heap.loadField(object, name)); };
  auto fromMember = [&](const Value& member) {
    mayExist = true;
    if (named || !lookup.missing)
      return lookup.found(bindMember(member, object));
    return dispatch(member, [&](const Value& one) {
      return one.type->isOf(Hook::Property) ? computeAttribute(one.field(member::wrappedFunction), object, lookup)
                                            : lookup.found(bindMember(one, object));
    });
  };
  auto fromNowhere = [&] {
    if (!mayExist && seesFields && owner.certainFields.contains(name))
      return fromField();
    if (!mayExist)
      return lacksAttribute(object, name, lookup.missing);
    return lookup.missing ? lookup.missing() : (raiseUnlessSet(0, object, name), unknown());
  };
  auto fromClass = [&] {
    return seesMembers ? withMember(named ? object : classValueOf(object), name, fromMember, fromNowhere)
                       : fromNowhere();
  };
  if (!isField)
    return fromClass();
  if (owner.isUsers() && (lookup.missing || hasMember(object, name) || exceptions.awaits(Hook::AttributeError)))
    return choose(heap.hasField(object, name), fromField, fromClass);
  return fromField();
}

/// Stops the program if nothing awaits the error.
void Lowering::raiseUnlessSet(const ir::Expr& isSet, const Value& object, llvm::StringRef name) {
  const Class* named = object.type->namedClass();
  auto raise = [&] {
    raiseIfAwaited(Hook::AttributeError,
                   noAttributeMessage(named ? *named : library.classOf(object.type), named, name));
    // The code of a peek is dropped, so it must leave the flow open.
    if (flow().isReachable() && !isPeeking)
      flow().trap("AttributeError");
    return unknown();
  };
  choose(
      isSet, [&] { return none(); }, raise);
}

/// Where no run can find the attribute in nz.
Value Lowering::lacksAttribute(const Value& object, llvm::StringRef name, Producer missing) {
  const Class* named = object.type->namedClass();
  const Class& owner = named ? *named : library.classOf(object.type);
  auto hasSlots = [](const Class* each) { return each->members->scope->binds("__slots__"); };
  bool mayBeOnClass = named && (name == "mro" || name == "__call__" || llvm::any_of(named->lineage, hasSlots));
  if (!inLibrary() && !mayBeOnClass && lacksInPython(owner, name)) {
    if (missing)
      return missing();
    if (exceptions.awaits(Hook::AttributeError))
      return raiseUnlessSet(0, object, name), unknown();
  }
  return typeError("`" + describe(object.type) + "` has no `" + name + "`" + (owner.isUsers() ? "" : " in nz"),
                   owner.isUsers() ? "" : adviceFor(name));
}

} // namespace nzc::frontend
