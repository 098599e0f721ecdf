// Classes, attributes and methods.
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

/// The fields that `__init__` assigns before it does anything else with `self`.
llvm::StringSet<> findCertainFields(const Node& classBody) {
  llvm::StringSet<> fields;
  auto init = llvm::find_if(classBody.children,
                            [](const Node& node) { return node.is(Kind::Def) && node[1].value == "__init__"; });
  if (init == classBody.children.end() || !parametersOf(*init).size())
    return fields;
  llvm::StringRef self = parametersOf(*init)[0][1].value;
  auto isField = [&](const Node& node) { return node.is(Kind::Attribute) && node[0].is(Kind::Name, self); };
  for (const Node& statement : bodyOf(*init).children) {
    bool setsField =
        (statement.is(Kind::Assign) || (statement.is(Kind::AnnotatedAssign) && statement[2])) && isField(statement[0]);
    int otherUses = -setsField;
    forEachNode(statement, [&](const Node& node) {
      otherUses += node.is(Kind::Name, self) + node.is(Kind::Return) + node.is(Kind::Name, "super");
      otherUses -= isField(node) && fields.contains(node[1].value) && !(setsField && &node == &statement[0]);
    });
    if (otherUses)
      break;
    if (setsField)
      fields.insert(statement[0][1].value);
  }
  return fields;
}

} // namespace

const Class* Lowering::libraryClass(SourceModule& module, const Node& node) {
  auto [entry, isNew] = contextOf(module).classes.try_emplace(&node, Class{node[1].value, &node, &module});
  Class& made = entry->second;
  if (!isNew)
    return &made;
  for (const Node& base : node[2].children)
    made.bases.push_back(evaluateIn(module, base).type->as<const Class*>());
  for (const Node& member : bodyOf(node).children)
    if (member.is(Kind::AnnotatedAssign))
      made.recordFields.push_back(member[0].value);
  if (made.recordFields.empty() && !made.bases.empty())
    made.recordFields = made.bases[0]->recordFields;
  return &made;
}

Value Lowering::defineClass(const Node& node) {
  if (node[0].size())
    return error("nz cannot compile a class with a decorator", adviceFor("dataclasses"));
  Context& members = frame().home->child(&node, nullptr);
  members.scope = &frame().module->scopes.at(&node);
  members.outer = frame().home;
  Class& made = members.classes.try_emplace(&node, Class{node[1].value, &node, frame().module}).first->second;
  made.members = &members;
  made.certainFields = findCertainFields(bodyOf(node));
  made.bases.clear();
  for (const Node& baseNode : node[2].children) {
    if (baseNode.is(Kind::Name) && (llvm::StringRef(baseNode.value).endswith("Error") || baseNode.value == "Exception"))
      continue;
    Value base = evaluate(baseNode);
    const Class* baseClass = base.is(TypeKind::Class) ? base.type->as<const Class*>() : nullptr;
    if (baseClass && baseClass->members && made.bases.empty())
      made.bases.push_back(baseClass);
    else if (!baseClass || (baseClass->name != "object" && baseClass->name != "_Annotation"))
      return {types.make(TypeKind::Missing, "class " + node[1].value + "(" + baseNode.text.str() + ")")};
  }
  Frame body{&members, frame().module};
  body.captured = frame().captured;
  runFrame(body, [&] { lowerSuite(bodyOf(node)); });
  return {types.make(TypeKind::Class, &made)};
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

std::optional<Value> Lowering::findMember(const Class& owner, llvm::StringRef name) {
  if (owner.members && owner.members->scope->binds(name) && cellOf(*owner.members, name).type)
    return readCell(cellOf(*owner.members, name));
  if (!owner.members && owner.module->scopes.at(owner.node).binds(name))
    for (const Node& member : bodyOf(*owner.node).children) {
      if (member.is(Kind::Assign) && member[0].value == name)
        return member[1].is(Kind::Name) ? findMember(owner, member[1].value) : evaluateIn(*owner.module, member[1]);
      if (member.is(Kind::Def) && member[1].value == name) {
        Context& context = contextOf(*owner.module);
        auto entry =
            context.definitions.try_emplace(&member, Definition{&member, owner.module, &context, &owner}).first;
        return Value{types.make(TypeKind::Function, &entry->second)};
      }
    }
  for (const Class* base : owner.bases)
    if (std::optional<Value> inherited = findMember(*base, name))
      return inherited;
  return {};
}

Value Lowering::bindMember(const Value& member, const Value& receiver) {
  bool isCached = member.is(TypeKind::Object) && member.type->site().objectClass->name == "_Cached";
  if (!member.is(TypeKind::Function) && !isCached)
    return member;
  auto isMarked = [&](llvm::StringRef mark) {
    return !isCached && member.type->as<const Definition*>()->hasDecorator(mark);
  };
  if (isMarked("classmethod"))
    return compound(
        TypeKind::Method, {},
        {member, receiver.is(TypeKind::Class) ? receiver : Value{types.make(TypeKind::Class, classOf(receiver.type))}});
  if (isMarked("staticmethod") || receiver.is(TypeKind::Class))
    return member;
  return isMarked("property") ? call(member, {{receiver}}) : compound(TypeKind::Method, {}, {member, receiver});
}

std::optional<Value> Lowering::findMethod(const Value& receiver, llvm::StringRef name) {
  std::optional<Value> member = findMember(*classOf(receiver.type), name);
  return member ? std::optional(bindMember(*member, receiver)) : std::nullopt;
}

Value Lowering::callMethod(const Value& anyReceiver, llvm::StringRef name, std::vector<Value> arguments) {
  return dispatch(anyReceiver, [&](const Value& receiver) {
    if (std::optional<Value> method = findMethod(receiver, name))
      return call(*method, {arguments});
    return typeError("`" + describe(receiver.type) + "` does not support this (it has no `" + name + "`)");
  });
}

Value Lowering::inheritedMethod(llvm::StringRef name) {
  const Definition* method = frame().definition;
  if (!method || !method->methodOf || method->scope().locals.empty())
    return error("`super()` is outside a method");
  for (const Class* base : method->methodOf->bases)
    if (std::optional<Value> member = findMember(*base, name))
      return bindMember(*member, readName(method->scope().locals[0]));
  return name == "__init__" ? hook("_do_nothing") : error("no base class has `" + name + "`");
}

Value Lowering::construct(const Class* objectClass, Arguments arguments) {
  if (!objectClass->members && objectClass->module->scopes.at(objectClass->node).binds("__new__"))
    return call(*findMember(*objectClass, "__new__"), std::move(arguments));
  if (objectClass->members && findMember(*objectClass, "__new__"))
    return error("nz cannot compile `__new__`", "use `__init__`");
  Value object = newObject(siteHere(objectClass));
  if (std::optional<Value> init = findMethod(object, "__init__"))
    call(*init, std::move(arguments));
  else if (!arguments.positional.empty() || !arguments.keywords.empty())
    return typeError("`" + objectClass->name + "` takes no arguments");
  return object;
}

Value Lowering::getAttribute(const Value& anyObject, llvm::StringRef name) {
  if (anyObject.is(TypeKind::Module))
    return moduleMember(anyObject, name);
  return dispatch(anyObject, [&](const Value& object) {
    const Class& owner = *(object.is(TypeKind::Class) ? object.type->as<const Class*>() : classOf(object.type));
    bool seesInside = owner.members || inLibrary();
    if (const auto field = llvm::find(owner.recordFields, name);
        object.is(TypeKind::Record) && field != owner.recordFields.end() &&
        (seesInside || owner.name == "range" || owner.name == "_Version"))
      return object.part(field - owner.recordFields.begin());
    bool isField = object.is(TypeKind::Object) && seesInside && object.type->site().fields.contains(name);
    std::optional<Value> member =
        seesInside || !name.startswith("_") || name.startswith("__") ? findMember(owner, name) : std::nullopt;
    if (member && isField && owner.mayLack(name))
      return choose(
          hasField(object, name), [&] { return loadField(object, name); }, [&] { return bindMember(*member, object); });
    if (isField || (!member && object.is(TypeKind::Object) && !owner.members && inLibrary() && !name.startswith("__")))
      return loadField(object, name);
    if (member)
      return bindMember(*member, object);
    return typeError("`" + describe(object.type) + "` has no `" + name + "`" + (owner.members ? "" : " in nz"),
                     owner.members ? "" : adviceFor(name));
  });
}

void Lowering::setAttribute(const Value& anyObject, llvm::StringRef name, const Value& value) {
  dispatch(anyObject, [&](const Value& object) {
    Context* members = object.is(TypeKind::Class)    ? object.type->as<const Class*>()->members
                       : object.is(TypeKind::Module) ? &contextOf(*object.type->as<SourceModule*>())
                                                     : nullptr;
    bool isLibraryModule = object.is(TypeKind::Module) && object.type->as<SourceModule*>()->isLibrary;
    if (members && members->scope->binds(name) && !isLibraryModule)
      writeCell(cellOf(*members, name), settle(value));
    else if (object.is(TypeKind::Object) && (inLibrary() || classOf(object.type)->members))
      storeField(object, name, value);
    else
      return typeError("nz cannot set `" + name + "` on `" + describe(object.type) + "`");
    return none();
  });
}

} // namespace nzc::frontend
