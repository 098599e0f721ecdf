// Where each name lives. A plain variable is a row of locals. One that inner functions share is a cell: a row of
// globals if its function runs once, and otherwise a box on the heap.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

constexpr llvm::StringLiteral boxField = "value";

/// By a plain assignment or an import at the top level of its file.
bool isBoundOnce(const SourceModule& module, const Scope& scope, llvm::StringRef name) {
  if (scope.sort != Scope::Sort::Module)
    return false;
  auto binders = llvm::make_filter_range(module.tree.children,
                                         [&](const Node& top) { return namesAssignedIn(top).contains(name); });
  return !scope.cellsWrittenInside.contains(name) && !scope.annotations.count(name) &&
         llvm::hasSingleElement(binders) &&
         (binders.begin()->is(Kind::Assign) || binders.begin()->is(Kind::FromImport));
}

} // namespace

void Lowering::runFrame(Frame& inner, Code body) {
  Scope& scope = inner.scope();
  inner.caller = at.active->frame;
  llvm::SaveAndRestore inFrame(at.active->frame, &inner);
  llvm::SaveAndRestore inContext(at.spot.context, inner.home);
  inner.home->variables.resize(scope.locals.size());
  inner.firstVariable = flow().declare(inner.home->variables);
  tracer.enterFrame();
  for (const llvm::StringRef& name : scope.locals) {
    if (!scope.boxes(name))
      continue;
    Value box = heap.newObject(heap.siteHere(library.getClass(Hook::Box), &name));
    flow().write(inner.variable(name), box);
    tracer.noteAssigned(*inner.home, name, box);
  }
  body();
  tracer.leaveFrame();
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
  if (std::optional<Value> flag = readFlag(owner, name); flag && flag->is(TypeKind::Bool))
    return *flag;
  if (owner && owner->sort == Scope::Sort::Class)
    return readInClassBody(name);
  if (owner && owner->boxes(name))
    return dispatch(boxOf(name, *owner), [&](const Value& box) {
      if (box.type->site().fields.contains(boxField) && exceptions.awaits(Hook::UnboundLocalError))
        raiseIfUnbound(name, *owner, heap.hasField(box, boxField));
      return heap.loadField(box, boxField);
    });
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
  if (isPythonBuiltin(name))
    return refuse(name);
  // CPython may have such a name where nz does not know of it.
  bool isSurelyUndefined = !name.startswith("_") && frame().module->starImports.empty();
  if (isSurelyUndefined && raiseIfAwaited(Hook::NameError, "name '" + name + "' is not defined"))
    return unknown();
  return error("`" + name + "` is not defined");
}

std::optional<Value> Lowering::readFlag(const Scope* owner, llvm::StringRef name) {
  auto flag = flags.find({owner, name});
  if (flag == flags.end())
    return {};
  ++flagsRead;
  return flag->second;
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
    if (inLibrary())
      return unknown();
    if (exceptions.awaits(scope.sort == Scope::Sort::Module ? Hook::NameError : Hook::UnboundLocalError))
      return readOrBuiltin(name, scope, types.unknown, code().let(0), [&] { return unknown(); });
    return error("`" + name + "` is used before it is assigned");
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
/// `type` is null if nothing assigns it.
Value Lowering::readOrBuiltin(llvm::StringRef name, const Scope& owner, TypeRef type, const ir::Expr& isBound,
                              Producer read) {
  bool mayMeanBuiltin = owner.sort == Scope::Sort::Module && (!type || llvm::all_of(alternatives(type), isCode));
  if (std::optional<Value> builtin = mayMeanBuiltin ? builtinName(name) : std::nullopt)
    return choose(isBound, read, [&] { return *builtin; });
  raiseIfUnbound(name, owner, isBound);
  code().trapIf(!isBound, "NameError");
  return read();
}

void Lowering::raiseIfUnbound(llvm::StringRef name, const Scope& owner, const ir::Expr& isBound) {
  auto isUnbound = [&] { return !isBound; };
  if (owner.sort == Scope::Sort::Function)
    exceptions.raiseIf(&owner == &frame().scope() ? Hook::UnboundLocalError : Hook::NameError, isUnbound);
  else if (&owner == &frame().module->scope() && exceptions.awaits(Hook::NameError) && !isPythonBuiltin(name) &&
           !builtinName(name))
    exceptions.raiseIf(Hook::NameError, isUnbound,
                       [&] { return heap.text(("name '" + name + "' is not defined").str()); });
}

void Lowering::writeName(llvm::StringRef name, Value value) {
  Scope* owner = frame().scope().ownerOf(name);
  if (!owner)
    return void(error("no enclosing function has a variable `" + name + "`"));
  bool isCell = owner->cells.contains(name);
  if (program.device && program.device->namesAreLiterals && value.is(TypeKind::Int) && value.constant() &&
      isBoundOnce(*frame().module, *owner, name))
    namedConstants[{owner, name}] = *value.constant();
  if (!inLibrary() && !value.is(TypeKind::Sized) && (value.constant() == 0 || value.constant() == 1) &&
      isBoundOnce(*frame().module, *owner, name))
    flags[{owner, name}] = value;
  value = integers.conform(!inLibrary() || isCell ? settle(value) : value, owner->annotations.lookup(name));
  if (owner->boxes(name)) {
    if (Value box = boxOf(name, *owner); !box.isUnknown())
      heap.storeField(box, boxField, value);
    return;
  }
  tracer.noteAssigned(contextOf(*owner), name, value);
  if (owner->sort == Scope::Sort::Class && frame().members)
    heap.storeField(*frame().members, name, value);
  else if (isCell)
    writeCell(contextOf(*owner).cell(name), value);
  // Of a cell, the flow knows only whether it is bound.
  if (owner == &frame().scope())
    flow().write(frame().variable(name), isCell ? none() : value);
}

void Lowering::deleteName(llvm::StringRef name) {
  Scope& owner = *frame().scope().ownerOf(name);
  if (owner.sort == Scope::Sort::Class)
    return void(error("nz cannot compile `del` in the body of a class", "assign `None`"));
  // Reading it tells whether it is assigned, unless it then means a built-in.
  if (owner.sort == Scope::Sort::Module && builtinName(name))
    code().trapIf(
        !(owner.cells.contains(name) ? isBound(contextOf(owner).cell(name)) : flow().isBound(frame().variable(name))),
        "NameError");
  readName(name);
  if (flow().isReachable())
    unbindName(name);
}

/// Also at the end of `except ... as name`.
void Lowering::unbindName(llvm::StringRef name) {
  Scope* owner = frame().scope().ownerOf(name);
  if (!owner)
    return;
  if (owner->sort == Scope::Sort::Class)
    return void(error("nz cannot compile `except ... as` in the body of a class", "move it into a function"));
  if (owner->boxes(name)) {
    if (Value box = boxOf(name, *owner); !box.isUnknown())
      heap.unsetField(box, boxField);
    return;
  }
  tracer.noteDeleted(contextOf(*owner), name);
  if (owner->cells.contains(name))
    unbindCell(contextOf(*owner).cell(name));
  if (owner == &frame().scope())
    flow().unbind(frame().variable(name));
}

/// A handler, a case or a branch that nothing can reach is not lowered. To read a name that only it assigns is still no
/// mistake, unless a run gets there.
void Lowering::allowUnassigned(const Node& statement) {
  auto assignNothing = [&](llvm::StringRef name) { return writeName(name, unknown()), none(); };
  Scope& scope = frame().scope();
  for (llvm::StringRef name : namesAssignedIn(statement))
    if (flow().isReachable() && !inLibrary() && scope.sort != Scope::Sort::Class && scope.binds(name) &&
        !flow().bindingOf(frame().variable(name)).type && !(scope.sort == Scope::Sort::Module && builtinName(name)))
      choose(
          code().let(0), [&] { return assignNothing(name); }, [&] { return none(); });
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
