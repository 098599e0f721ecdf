// The user's classes, and making objects.
//
// A class whose statement runs once is known wholly at compile time, and its members are cells. One that repeats is a
// value like a closure: its members and its base are in a box, which each of its objects points to.
#include "frontend/generated_classes.h"
#include "frontend/lower/walk/class_body.h"
#include "frontend/lower/walk/lowering.h"
#include "frontend/python_attributes.h"

namespace nzc::frontend {
namespace {

/// No name in a program starts with a point.
constexpr llvm::StringLiteral classField = ".class", baseField = ".base";

bool isBoundInAny(const Class* owner, llvm::StringRef name) {
  return owner->module->scopes.at(owner->node).binds(name) ||
         llvm::any_of(owner->bases, [&](const Class* base) { return isBoundInAny(base, name); });
}

/// Finds which fields the objects are sure to have, and which they may have.
void readFields(ast::Class syntax, Class& made, const Program& program) {
  // A debugger looks at an object before its `__init__` has finished.
  if (!program.options.forDebugging)
    made.certainFields =
        findCertainFields(syntax.body(), [&](llvm::StringRef name) { return isBoundInAny(&made, name); });
  for (llvm::StringRef name : program.deletedFields.keys())
    made.certainFields.erase(name);
  made.certainFields.insert(classField);
  if (made.extendsBuiltin())
    made.certainFields.insert(member::builtinPart);
  made.slots = findSlots(syntax.body(), made.name);
  for (const Class* base : made.bases) {
    if (made.slots && base->slots)
      made.slots->insert(base->slots->keys().begin(), base->slots->keys().end());
    else if (!base->role.is(Hook::Tuple))
      made.slots.reset();
  }
}

bool isTheClassType(const Value& value) {
  return value.is(TypeKind::Primitive) && value.type->as<std::string>() == "type";
}

/// A base that adds nothing in nz, such as `Protocol`, may give it one in CPython.
bool hasNoMetaclass(const Class& named) {
  auto hasOnlyTrueBases = [](const Class* each) {
    return ast::Class(*each->node).bases().size() == each->bases.size();
  };
  return named.isUsers() ? llvm::all_of(named.lineage, hasOnlyTrueBases)
                         : isSealedInPython(named) || named.isException();
}

using Lineage = std::vector<const Class*>;

/// Python's C3 order: each class comes before those that follow it in any of the rows. Nothing if there is no such
/// order.
std::optional<Lineage> merged(std::vector<Lineage> rows) {
  Lineage order;
  auto mayComeNext = [&](const Lineage& candidate) {
    return llvm::none_of(
        rows, [&](const Lineage& row) { return llvm::is_contained(llvm::drop_begin(row), candidate.front()); });
  };
  while (llvm::erase_if(rows, std::mem_fn(&Lineage::empty)), !rows.empty()) {
    auto next = llvm::find_if(rows, mayComeNext);
    if (next == rows.end())
      return {};
    order.push_back(next->front());
    for (Lineage& row : rows)
      llvm::erase_value(row, order.back());
  }
  return order;
}

/// With the library's class at its place.
std::optional<Lineage> fullLineageOf(const Class& made) {
  if (!made.isUsers())
    return Lineage{&made};
  std::vector<Lineage> rows{{&made}};
  for (const Class* base : made.bases)
    rows.push_back(fullLineageOf(*base).value_or(Lineage()));
  rows.push_back(made.bases);
  return merged(std::move(rows));
}

} // namespace

/// Only its use is an error, so its body does not run; that must then make no difference.
Value Lowering::classThatIsMissing(ast::Class syntax, const std::string& reason) {
  bool hasEffects = reason == "__init_subclass__";
  forEachCalleeIn(syntax.body(), [&](const Node& callee) { hasEffects |= !peekType(callee)->is(TypeKind::Missing); });
  return hasEffects ? refuse(reason) : Value{types.make(TypeKind::Missing, reason)};
}

Value Lowering::defineClass(ast::Class syntax) {
  std::vector<Value> decorators;
  for (const Node& decorator : syntax.decorators()) {
    auto call = ast::match<ast::Call>(decorator);
    if (TypeRef type = peekType(call ? call->callee() : decorator); type->is(TypeKind::Missing))
      return classThatIsMissing(syntax, type->as<std::string>());
    decorators.push_back(evaluate(decorator));
  }
  tracer.reachName(syntax.node());
  Value made = defineBareClass(syntax);
  for (auto [decorator, node] : llvm::zip(llvm::reverse(decorators), llvm::reverse(syntax.decorators()))) {
    tracer.reach(node);
    made = call(decorator, {{made}});
  }
  return made;
}

/// False if nz cannot keep to Python's order of the bases. It looks in the library's class last, and
/// follows the bases of a class that repeats in one line.
bool Lowering::findLineage(Class& made) {
  std::optional<Lineage> order = fullLineageOf(made);
  if (!order || (made.bases.size() > 1 && llvm::any_of(made.bases, std::mem_fn(&Class::repeats))))
    return false;
  made.lineage.clear();
  const Class* builtin = nullptr;
  auto isHidden = [&](llvm::StringRef name) { return isSpecialName(name) || library.findMember(*builtin, name); };
  for (const Class* each : *order) {
    if (builtin && (!each->isUsers() || llvm::any_of(each->members->scope->locals, isHidden)))
      return false;
    if (each->isUsers())
      made.lineage.push_back(each);
    else
      builtin = each;
  }
  return true;
}

Value Lowering::defineBareClass(ast::Class syntax) {
  const Node* node = &syntax.node();
  Context& members = frame().home->child(node, nullptr);
  Scope& scope = *(members.scope = &frame().module->scopes.at(node));
  members.outer = frame().home;
  Class& made =
      members.classes
          .try_emplace(node, Class{syntax.name().split(generated::hiddenSuffix).first.str(), node, frame().module})
          .first->second;
  made.members = &members;
  made.bases.clear();
  std::optional<Value> base;
  for (const Node& baseNode : syntax.bases()) {
    Value value = evaluate(baseNode);
    if (value.isUnknown())
      return value;
    if (const Class* named = value.type->namedClass();
        named && (named->isUsers() || named->role.has(Mark::Extensible)) && !llvm::is_contained(made.bases, named)) {
      base = value;
      made.bases.push_back(named);
    } else if (!roleOf(value.type).has(Mark::EmptyBase) ||
               (roleOf(value.type).is(Hook::Object) && &baseNode != &syntax.bases().back())) {
      return classThatIsMissing(syntax, "class " + made.name + "(" + baseNode.text.str() + ")");
    }
  }
  if (!fullLineageOf(made))
    return exceptions.mistake("Python finds no order for the bases of `" + made.name + "`",
                              "put each class before its own bases");
  if (!findLineage(made))
    return classThatIsMissing(syntax, "class " + made.name + "(" + syntax.bases().front().text.str() + ", ...)");
  if (llvm::StringRef name = unsupportedSpecialName(syntax.body()); !name.empty())
    return classThatIsMissing(syntax, name.str());
  if (llvm::StringRef name = made.extendsContainer() ? unsupportedOverride(made) : ""; !name.empty())
    return classThatIsMissing(syntax, made.name + "." + name.str());
  if ((runsAgain(members.repetition) || (base && made.bases.front()->repeats)) && !scope.repeats) {
    restartWith.emplace_back([&scope] { scope.repeats = true; });
    return unknown();
  }
  made.repeats = scope.repeats;
  readFields(syntax, made, program);
  return runClassBody(syntax, made, base);
}

Value Lowering::runClassBody(ast::Class syntax, Class& made, const std::optional<Value>& base) {
  Frame body{made.members, frame().module};
  body.captured = frame().captured;
  if (made.repeats) {
    // Every copy of the statement makes the same class, and so one kind of box.
    TypeRef& site = made.members->types[{made.node, nullptr}];
    body.members = heap.newObject(site ? site : site = types.newSite(&library.getClass(Hook::Box)));
    if (base && made.bases.front()->repeats)
      heap.storeField(*body.members, baseField, *base);
  }
  runFrame(body, [&] {
    lowerSuite(syntax.body());
    noteCellsLeftUnbound();
  });
  return body.members ? compound(TypeKind::Class, &made, *body.members) : classValue(made);
}

Value Lowering::classValueOf(const Value& value) {
  const Class& own = library.classOf(value.type);
  return own.repeats ? heap.loadField(value, classField) : classValue(own);
}

/// The class must inherit from `wanted`, or be it.
Value Lowering::ancestorOf(Value userClass, const Class& wanted) {
  if (!wanted.repeats)
    return classValue(wanted);
  while (!userClass.isUnknown() && userClass.type->namedClass() != &wanted)
    userClass = heap.loadField(userClass.members(), baseField);
  return userClass;
}

Value Lowering::construct(const Value& constructed, Arguments arguments) {
  const Class& made = *constructed.type->namedClass();
  bool takesOne = arguments.positional.size() == 1 && arguments.isPlain();
  if (made.role.is(Hook::Int) && takesOne && arguments.positional.front().type->isOf(Hook::Numeral))
    return library.call(Hook::ValueOf, {arguments.positional.front().part(0)});
  // In the library, `__new__` takes no class, gives any value, and is not inherited.
  if (!made.isUsers() && made.module->scopes.at(made.node).binds("__new__"))
    return call(*library.findMember(made, "__new__"), std::move(arguments));
  if (!made.isUsers() && made.isException())
    return constructException(constructed, std::move(arguments));
  if (program.options.spendsRoom && takesOne && (made.role.is(Hook::List) || made.role.is(Hook::LongTuple))) {
    heap.noteIfNumerous(heap.siteHere(made));
    return gather(heap.siteHere(made), {}, arguments.positional.front());
  }
  Value object = heap.newObject(heap.siteHere(made));
  if (made.repeats)
    heap.storeField(object, classField, constructed);
  if (made.isException())
    library.call(Hook::StartException, {object, allPositional(arguments)});
  else if (made.extendsBuiltin())
    heap.storeField(object, member::builtinPart, newBuiltinPart(constructed, arguments));
  if (std::optional<Value> init = extendsTuple(object.type) ? std::nullopt : findMethod(object, "__init__"))
    dispatch(call(*init, std::move(arguments)), [&](const Value& result) {
      return result.is(TypeKind::None) ? result : exceptions.mistake("`__init__` must return `None`");
    });
  else if (made.isUsers() && (!arguments.positional.empty() || !arguments.keywords.empty()))
    return exceptions.mistake("`" + made.name + "` takes no arguments");
  else if (!arguments.positional.empty() || !arguments.isPlain())
    return typeError("`" + made.name + "` takes no arguments");
  return object;
}

/// A tuple of them, which leaves them fit for the call.
Value Lowering::allPositional(Arguments& arguments) {
  for (Value& argument : arguments.positional)
    argument = settle(argument);
  Value first = tuple(arguments.positional);
  return arguments.spread ? binary("+", first, library.call(Hook::Tuple, {*arguments.spread})) : first;
}

/// One of Python's own exceptions, which is a record.
Value Lowering::constructException(const Value& constructed, Arguments arguments) {
  if (arguments.hasKeywords())
    return typeError("`" + constructed.type->namedClass()->name + "` takes no keywords in nz");
  return library.call(Hook::NewException, {constructed, allPositional(arguments)});
}

Value Lowering::isSubclass(const Value& anyDerived, const Value& anyClasses) {
  return dispatchBoth(anyDerived, anyClasses, [&](const Value& derived, const Value& classes) {
    if (classes.is(TypeKind::Tuple)) {
      ir::Expr matches = 0;
      for (const Value& candidate : classes.parts())
        matches = truth(choose(
            matches, [&] { return boolean(1); }, [&] { return isSubclass(derived, candidate); }));
      return boolean(matches);
    }
    const Class *own = derived.type->namedClass(), *wanted = classes.type->namedClass();
    if (!own || !wanted || wanted->role.has(Mark::NoInstances)) {
      const char *problem = own ? "`isinstance` needs a class" : "`issubclass` needs a class",
                 *advice = "name a built-in type or a class of your own";
      const Value& wrong = own ? classes : derived;
      bool isSure =
          surelyLacks(wrong, "__call__") && !library.classOf(wrong.type).inherits(&library.getClass(Hook::Tuple));
      return isSure ? exceptions.mistake(problem, advice) : typeError(problem, advice);
    }
    bool inherits = wanted->role.is(Hook::Object) || own->inherits(wanted);
    return inherits && wanted->repeats ? identical(ancestorOf(derived, *wanted), classes) : boolean(inherits);
  });
}

Value Lowering::isInstance(const Value& anyValue, const Value& anyClasses) {
  return dispatch(anyValue, [&](const Value& value) { return isSubclass(classValueOf(value), anyClasses); });
}

Value Lowering::textOfClass(const Value& value) {
  if (isTheClassType(value))
    return heap.text("<class 'type'>");
  const Class* named = value.type->namedClass();
  if (!named || !(named->isUsers() || library.find(*program.preludes.back(), named->name)) || named->name[0] == '_')
    return none();
  return heap.text("<class '" + (named->isUsers() ? named->module->name + "." : "") + qualifiedNameOf(*named) + "'>");
}

Value Lowering::typeOf(const Value& anyValue) {
  return dispatch(anyValue, [&](const Value& value) {
    const Class& own = library.classOf(value.type);
    if (const Class* named = value.type->namedClass(); named && !inLibrary() && hasNoMetaclass(*named))
      return Value{types.make(TypeKind::Primitive, std::string("type"))};
    if (!inLibrary() && !value.is(TypeKind::Object) && (own.role.is(Hook::Object) || own.role.is(Hook::Iterator)))
      return typeError("nz does not keep the type of this `" + describe(value.type) + "`");
    return own.isUsers() ? classValueOf(value) : classValue(own.asShown());
  });
}

} // namespace nzc::frontend
