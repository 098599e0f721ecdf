// Where each name lives. A plain variable is a row of locals. One that inner functions share is a cell: a row of
// globals if its function runs once, and otherwise a box on the heap.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

constexpr llvm::StringLiteral boxField = "value";

/// By a plain assignment at the top level of its file.
bool isBoundOnce(const SourceModule& module, const Scope& scope, llvm::StringRef name) {
  if (scope.sort != Scope::Sort::Module)
    return false;
  auto binders = llvm::make_filter_range(module.tree.children,
                                         [&](const Node& top) { return namesAssignedIn(top).contains(name); });
  return !scope.cellsWrittenInside.contains(name) && !scope.annotations.count(name) &&
         llvm::hasSingleElement(binders) && binders.begin()->is(Kind::Assign);
}

bool isCallable(TypeRef type) {
  return llvm::is_contained(std::array{TypeKind::Function, TypeKind::Method, TypeKind::Primitive, TypeKind::Class},
                            type->kind);
}

} // namespace

void Lowering::runFrame(Frame& inner, Code body) {
  Scope& scope = inner.scope();
  inner.caller = at.active->frame;
  llvm::SaveAndRestore inFrame(at.active->frame, &inner);
  llvm::SaveAndRestore inContext(at.spot.context, inner.home);
  inner.home->variables.resize(scope.locals.size());
  inner.firstVariable = flow().declare(inner.home->variables);
  for (const llvm::StringRef& name : scope.locals)
    if (scope.boxes(name))
      flow().write(inner.variable(name), heap.newObject(heap.siteHere(library.getClass(Hook::Box), &name)));
  body();
  flow().forgetFrom(inner.firstVariable);
}

/// Null unless that context runs within the IR function that is being written.
Frame* Lowering::activeFrameOf(const Context* home) {
  Frame* found = &frame();
  while (found && found->home != home)
    found = found->caller;
  return found;
}

/// The scope must be that of the current frame, or one around it.
Context& Lowering::contextOf(const Scope& scope) {
  Context* context = frame().home;
  while (context->scope != &scope) {
    context = context->outer;
    assert(context);
  }
  return *context;
}

Value Lowering::readName(llvm::StringRef name) {
  Scope* owner = frame().scope().ownerOf(name);
  if (owner && owner->sort == Scope::Sort::Class)
    return readInClassBody(name);
  if (owner && owner->boxes(name))
    return dispatch(boxOf(name, *owner), [&](const Value& box) { return heap.loadField(box, boxField); });
  if (frame().captured.count(name))
    return frame().captured[name];
  if (owner && owner->sort == Scope::Sort::Module && inLibrary())
    return *library.find(*frame().module, name);
  if (auto constant = namedConstants.find({owner, name}); constant != namedConstants.end())
    return integer(constant->second);
  if (owner == &frame().scope())
    return readLocal(name);
  if (owner)
    return readCell(contextOf(*owner).cell(name));
  if (std::optional<Value> builtin = builtinName(name))
    return *builtin;
  return isPythonBuiltin(name) ? refuse(name) : error("`" + name + "` is not defined");
}

Value Lowering::readLocal(llvm::StringRef name) {
  Scope& scope = frame().scope();
  size_t variable = frame().variable(name);
  Binding binding = flow().bindingOf(variable);
  if (!flow().isReachable())
    return unknown();
  if (!binding.type && !scope.cellsWrittenInside.contains(name)) {
    if (std::optional<Value> builtin = scope.sort == Scope::Sort::Module ? builtinName(name) : std::nullopt)
      return *builtin;
    return inLibrary() ? unknown() : error("`" + name + "` is used before it is assigned");
  }
  if (scope.cells.contains(name))
    return readCell(frame().home->cell(name));
  if (!binding.mayBeUnbound || inLibrary() || binding.type == types.conflict)
    return flow().read(variable);
  return readOrBuiltin(name, scope, binding.type, flow().isBound(variable), [&] { return flow().read(variable); });
}

/// A name that the class has not assigned yet means the module's.
Value Lowering::readInClassBody(llvm::StringRef name) {
  if (flow().bindingOf(frame().variable(name)).type)
    return frame().members ? heap.loadField(*frame().members, name) : readCell(frame().home->cell(name));
  Scope& global = frame().module->scope();
  if (!global.binds(name)) {
    std::optional<Value> builtin = builtinName(name);
    return builtin ? *builtin : error("`" + name + "` is used before it is assigned");
  }
  shareByReference(global, name);
  return readCell(contextOf(global).cell(name));
}

/// Until a module assigns `input`, the name means the built-in. For a variable such as `sum` or `max` that is far more
/// likely a slip, and a function among its types would get the program refused, so that stays a NameError.
Value Lowering::readOrBuiltin(llvm::StringRef name, const Scope& owner, TypeRef type, const ir::Expr& isBound,
                              Producer read) {
  bool mayMeanBuiltin = owner.sort == Scope::Sort::Module && llvm::all_of(alternatives(type), isCallable);
  if (std::optional<Value> builtin = mayMeanBuiltin ? builtinName(name) : std::nullopt)
    return choose(isBound, read, [&] { return *builtin; });
  code().trapIf(!isBound, "NameError");
  return read();
}

void Lowering::writeName(llvm::StringRef name, Value value) {
  Scope* owner = frame().scope().ownerOf(name);
  if (!owner)
    return void(error("no enclosing function has a variable `" + name + "`"));
  bool isCell = owner->cells.contains(name);
  if (program.device && program.device->namesAreLiterals && value.is(TypeKind::Int) && value.constant() &&
      isBoundOnce(*frame().module, *owner, name))
    namedConstants[{owner, name}] = *value.constant();
  value = integers.conform(!inLibrary() || isCell ? settle(value) : value, owner->annotations.lookup(name));
  if (program.options.forDebugging && !inLibrary() && value.type->isInteger())
    mirror(owner->sort == Scope::Sort::Module ? module.functions.front().name : code().function.name, name, value);
  if (owner->boxes(name)) {
    if (Value box = boxOf(name, *owner); !box.isUnknown())
      heap.storeField(box, boxField, value);
    return;
  }
  if (owner->sort == Scope::Sort::Class && frame().members)
    heap.storeField(*frame().members, name, value);
  else if (isCell)
    writeCell(contextOf(*owner).cell(name), value);
  // Of a cell, the flow knows only whether it is bound.
  if (owner == &frame().scope())
    flow().write(frame().variable(name), isCell ? none() : value);
}

void Lowering::deleteName(llvm::StringRef name) {
  if (!frame().scope().binds(name) || frame().scope().cells.contains(name))
    return void(error("nz cannot delete a variable that other functions use", "assign `None` to it"));
  size_t variable = frame().variable(name);
  if (!flow().bindingOf(variable).type)
    return void(error("`" + name + "` is used before it is assigned"));
  readName(name);
  flow().unbind(variable);
}

/// Copies the value to a global of its own, where the debugger finds it.
void Lowering::mirror(const std::string& function, llvm::StringRef name, const Value& value) {
  auto found = llvm::find_if(module.mirrors,
                             [&](const ir::Mirror& other) { return other.function == function && other.name == name; });
  ir::Mirror& own = found != module.mirrors.end()
                        ? *found
                        : module.mirrors.emplace_back(ir::Mirror{function, name.str(), globals++, true});
  own.isBool &= value.is(TypeKind::Bool);
  own.lines.push_back(code().place.line);
  code().setGlobal(own.global, value.word());
}

/// CPython evaluates an annotation and nz does not, so it must be sure to do nothing.
void Lowering::checkAnnotation(const Node& annotation) {
  if (!frame().module->evaluatesAnnotations || !flow().isReachable())
    return;
  LookingAt looking(at, annotation);
  if (annotation.is(Kind::Call) || annotation.is(Kind::Walrus))
    return void(error("nz cannot compile an annotation that runs code", "name a type"));
  if (auto attribute = ast::match<ast::Attribute>(annotation))
    return checkAnnotation(attribute->object());
  for (const Node& part : annotation.children)
    checkAnnotation(part);
  llvm::StringRef name = annotation.value;
  if (!annotation.is(Kind::Name) || builtinName(name) || isPythonBuiltin(name))
    return;
  Scope* owner = frame().scope().ownerOf(name);
  Frame* holder = owner && owner->sort == Scope::Sort::Module ? activeFrameOf(&contextOf(*owner)) : nullptr;
  if (!owner || (holder && !flow().bindingOf(holder->variable(name)).type && !owner->cellsWrittenInside.contains(name)))
    error("`" + name + "` is not defined", "for a class that is defined later, put its name in quotes");
}

} // namespace nzc::frontend
