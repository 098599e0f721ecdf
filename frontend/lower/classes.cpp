// Classes, and making their objects.
//
// A class whose statement runs once is known wholly at compile time, and its members are cells. One that repeats is a
// value like a closure: its members and its base are in a box, which each of its objects points to.
#include "frontend/lower/class_body.h"
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

/// No name in a program starts with a point.
constexpr llvm::StringLiteral classField = ".class", baseField = ".base";

bool isBoundInAny(const Class* owner, llvm::StringRef name) {
  return owner->members->scope->binds(name) || (!owner->bases.empty() && isBoundInAny(owner->bases[0], name));
}

} // namespace

const Class* Lowering::libraryClass(SourceModule& module, const Node& node) {
  auto [entry, isNew] = contextOf(module).classes.try_emplace(&node, Class{node[1].value, &node, &module});
  Class& made = entry->second;
  if (!isNew)
    return &made;
  for (const Node& base : node[2].children) {
    std::optional<Value> own = libraryName(module, base.value);
    made.bases.push_back(own ? own->type->as<const Class*>() : hookClass(base.value));
    made.certainFields.insert(made.bases.back()->certainFields.keys().begin(),
                              made.bases.back()->certainFields.keys().end());
  }
  addAssignedAttributes(node, made.certainFields);
  for (const Node& member : bodyOf(node).children)
    if (member.is(Kind::AnnotatedAssign))
      made.recordFields.push_back(member[0].value);
  if (made.recordFields.empty() && !made.bases.empty())
    made.recordFields = made.bases[0]->recordFields;
  return &made;
}

/// Only its use is an error, so its body does not run; that must then make no difference.
Value Lowering::classThatIsMissing(const Node& node, const std::string& reason) {
  bool hasEffects = reason == "__init_subclass__";
  forEachCalleeIn(bodyOf(node), [&](const Node& callee) { hasEffects |= !peekType(callee)->is(TypeKind::Missing); });
  return hasEffects ? refuse(reason) : Value{types.make(TypeKind::Missing, reason)};
}

Value Lowering::defineClass(const Node& node) {
  if (node[0].size())
    return error("nz cannot compile a class with a decorator", adviceFor("dataclasses"));
  Context& members = frame().home->child(&node, nullptr);
  Scope& scope = *(members.scope = &frame().module->scopes.at(&node));
  members.outer = frame().home;
  Class& made = members.classes.try_emplace(&node, Class{node[1].value, &node, frame().module}).first->second;
  made.members = &members;
  made.bases.clear();
  std::optional<Value> base;
  for (const Node& baseNode : node[2].children) {
    if (baseNode.is(Kind::Name) && isPythonException(baseNode.value) && !frame().home->scope->ownerOf(baseNode.value)) {
      made.isException = true;
      continue;
    }
    Value value = evaluate(baseNode);
    const Class* baseClass = value.is(TypeKind::Class) ? value.type->as<const Class*>() : nullptr;
    if (baseClass && baseClass->members && !base) {
      base = value;
      made.bases.push_back(baseClass);
      made.isException |= baseClass->isException;
    } else if (value.isUnknown()) {
      return value;
    } else if (!baseClass || (baseClass->name != "object" && baseClass->name != "_Annotation")) {
      return classThatIsMissing(node, "class " + node[1].value + "(" + baseNode.text.str() + ")");
    }
  }
  if (llvm::StringRef name = unsupportedSpecialName(bodyOf(node)); !name.empty())
    return classThatIsMissing(node, name.str());
  if ((runsAgain(members.repetition) || (base && made.bases[0]->repeats)) && !scope.repeats)
    scopeChanges.emplace_back([&scope] { scope.repeats = true; });
  if (base && made.bases[0]->repeats && !scope.repeats)
    return unknown();
  made.repeats = scope.repeats;
  made.certainFields = findCertainFields(bodyOf(node), [&](llvm::StringRef name) { return isBoundInAny(&made, name); });
  made.certainFields.insert(classField);
  made.slots = findSlots(bodyOf(node), made.name);
  if (made.slots && base && !made.bases[0]->slots)
    made.slots.reset();
  else if (made.slots && base)
    made.slots->insert(made.bases[0]->slots->keys().begin(), made.bases[0]->slots->keys().end());

  Frame body{&members, frame().module};
  body.captured = frame().captured;
  if (made.repeats) {
    TypeRef& site = members.types[{&node, nullptr}];
    body.members = newObject(site ? site : site = types.newSite(hookClass("_Box")));
    if (base)
      storeField(*body.members, baseField, *base);
  }
  runFrame(body, [&] {
    lowerSuite(bodyOf(node));
    noteCellsLeftUnbound();
  });
  return body.members ? compound(TypeKind::Class, &made, *body.members) : Value{types.make(TypeKind::Class, &made)};
}

const Class* Lowering::classOf(TypeRef type) {
  switch (type->kind) {
  case TypeKind::None: return hookClass("_None");
  case TypeKind::Bool: return hookClass("bool");
  case TypeKind::Int:
  case TypeKind::Sized: return hookClass("int");
  case TypeKind::Tuple: return hookClass("tuple");
  case TypeKind::Record: return type->as<const Class*>();
  case TypeKind::Object: return type->site().objectClass;
  case TypeKind::Generator:
  case TypeKind::Iterator: return hookClass("_Iterator");
  default: return hookClass("object");
  }
}

Value Lowering::classValueOf(const Value& value) {
  const Class* own = classOf(value.type);
  return own->repeats ? loadField(value, classField) : Value{types.make(TypeKind::Class, own)};
}

Value Lowering::baseOf(const Value& userClass) {
  const Class* base = userClass.type->as<const Class*>()->bases[0];
  return base->repeats ? loadField(userClass.part(0), baseField) : Value{types.make(TypeKind::Class, base)};
}

Value Lowering::construct(const Value& classValue, Arguments arguments) {
  const Class* objectClass = classValue.type->as<const Class*>();
  if (!objectClass->members && objectClass->module->scopes.at(objectClass->node).binds("__new__"))
    return call(*findLibraryMember(*objectClass, "__new__"), std::move(arguments));
  if (objectClass->isException)
    return error("nz can only raise an exception, and not keep one", "write `raise " + objectClass->name + "(...)`");
  Value object = newObject(siteHere(objectClass));
  if (objectClass->repeats)
    storeField(object, classField, classValue);
  if (std::optional<Value> init = findMethod(object, "__init__"))
    dispatch(call(*init, std::move(arguments)), [&](const Value& result) {
      return result.is(TypeKind::None) ? result : typeError("`__init__` must return `None`");
    });
  else if (!arguments.positional.empty() || !arguments.keywords.empty() || arguments.spread)
    return typeError("`" + objectClass->name + "` takes no arguments");
  return object;
}

Value Lowering::isInstance(const Value& anyValue, const Value& anyClasses) {
  return dispatchBoth(anyValue, anyClasses, [&](const Value& value, const Value& classes) {
    if (classes.is(TypeKind::Tuple)) {
      ir::Expr matches = 0;
      for (const Value& candidate : classes.parts())
        matches = compute(ir::Op::Or, matches, truth(isInstance(value, candidate)));
      return boolean(matches);
    }
    const Class* wanted = classes.is(TypeKind::Class) ? classes.type->as<const Class*>() : nullptr;
    // These are classes only for the sake of their subscripts and members.
    if (!wanted || (!wanted->members && (wanted->name == "_Annotation" || wanted->name == "chain")))
      return typeError("`isinstance` needs a class", "name a built-in type or a class of your own");
    bool inherits = wanted == hookClass("object") || classOf(value.type)->inherits(wanted);
    if (!inherits || !wanted->repeats)
      return boolean(inherits);
    Value own = classValueOf(value);
    while (own.is(TypeKind::Class) && own.type->as<const Class*>() != wanted)
      own = baseOf(own);
    return identical(own, classes);
  });
}

Value Lowering::typeOf(const Value& anyValue) {
  return dispatch(anyValue, [&](const Value& value) {
    const Class* own = classOf(value.type);
    if (!inLibrary() && !value.is(TypeKind::Object) && (own == hookClass("object") || own == hookClass("_Iterator")))
      return typeError("nz does not keep the type of this `" + describe(value.type) + "`");
    if (own == types.longTupleClass || own->name == "_Infinity")
      return hook(own == types.longTupleClass ? "tuple" : "float");
    return classValueOf(value);
  });
}

} // namespace nzc::frontend
