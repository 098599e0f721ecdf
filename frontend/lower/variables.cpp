// Where each name lives. A plain variable is a row of locals. One that inner functions share is a cell: a row of
// globals if its function runs once, and otherwise a box on the heap.
#include "frontend/lower/lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {
namespace {

constexpr llvm::StringLiteral boxField = "value", nameError = "NameError";

bool isPythonBuiltin(llvm::StringRef name) {
  return llvm::is_contained(std::array{"ascii",      "breakpoint", "bytearray", "callable", "compile",    "complex",
                                       "delattr",    "dir",        "eval",      "exec",     "getattr",    "globals",
                                       "hasattr",    "hash",       "help",      "id",       "issubclass", "locals",
                                       "memoryview", "setattr",    "slice",     "vars",     "__import__", "__file__"},
                            name) ||
         isPythonException(name);
}

/// By a plain assignment at the top level of its file.
bool isBoundOnce(const SourceModule& module, const Scope& scope, llvm::StringRef name) {
  if (scope.sort != Scope::Sort::Module)
    return false;
  auto binders = llvm::make_filter_range(module.tree.children,
                                         [&](const Node& top) { return namesAssignedIn(top).contains(name); });
  return !scope.cellsWrittenInside.contains(name) && !scope.annotations.count(name) &&
         llvm::hasSingleElement(binders) && binders.begin()->is(Kind::Assign);
}

} // namespace

void Lowering::runFrame(Frame& inner, Code body) {
  Scope& scope = *inner.home->scope;
  inner.caller = active->frame;
  inner.firstVariable = flow().bindings.size();
  llvm::SaveAndRestore inFrame(active->frame, &inner);
  llvm::SaveAndRestore inContext(active->context, inner.home);
  inner.home->variables.resize(scope.locals.size());
  flow().bindings.resize(inner.firstVariable + scope.locals.size());
  for (VariableFacts& facts : inner.home->variables)
    active->storage.push_back({&facts, {}, facts.needsFlag ? code().let(0) : ir::Variable()});
  for (unsigned index = 0; index < scope.locals.size(); ++index)
    if (isBoxed(scope, scope.locals[index])) {
      Value box = newObject(siteHere(hookClass("_Box"), &scope.locals[index]));
      setWords(active->storage[inner.firstVariable + index].words, box);
      flow().bindings[inner.firstVariable + index] = {box.type};
    }
  body();
  flow().bindings.resize(inner.firstVariable);
  active->storage.resize(inner.firstVariable);
}

bool Lowering::isBoxed(const Scope& owner, llvm::StringRef name) const {
  return owner.sort == Scope::Sort::Function && (owner.repeats || owner.isGenerator) && owner.cells.contains(name);
}

Lowering::Frame* Lowering::activeFrameOf(const Context* home) {
  Frame* found = active->frame;
  while (found && found->home != home)
    found = found->caller;
  return found;
}

Context* Lowering::contextOf(const Scope* scope) {
  Context* context = frame().home;
  while (context->scope != scope)
    context = context->outer;
  return context;
}

Cell& Lowering::cellOf(Context& owner, llvm::StringRef name) {
  name = owner.scope->locals[owner.scope->localIndex.lookup(name)];
  Cell& cell = owner.cells[name];
  cell.owner = &owner;
  cell.name = name;
  return cell;
}

Value Lowering::boxOf(llvm::StringRef name, const Scope& owner) {
  if (frame().captured.count(name))
    return frame().captured[name];
  Frame& holder = *activeFrameOf(contextOf(&owner));
  size_t variable = holder.firstVariable + owner.localIndex.lookup(name);
  return flow().isReachable ? getWords(flow().bindings[variable].type, active->storage[variable].words) : unknown();
}

Value Lowering::readName(llvm::StringRef name) {
  Scope* owner = frame().home->scope->ownerOf(name);
  if (owner && owner->sort == Scope::Sort::Class)
    return readInClassBody(name);
  if (owner && isBoxed(*owner, name))
    return dispatch(boxOf(name, *owner), [&](const Value& box) { return loadField(box, boxField); });
  if (frame().captured.count(name))
    return frame().captured[name];
  if (owner && owner->sort == Scope::Sort::Module && inLibrary())
    return *libraryName(*frame().module, name);
  if (auto constant = namedConstants.find({owner, name}); constant != namedConstants.end())
    return integer(constant->second);
  if (owner == frame().home->scope)
    return readLocal(name);
  if (owner)
    return readCell(cellOf(*contextOf(owner), name));
  if (std::optional<Value> builtin = builtinName(name))
    return *builtin;
  return isPythonBuiltin(name) ? refuse(name) : error("`" + name + "` is not defined");
}

/// A name that the class has not assigned yet means the module's.
Value Lowering::readInClassBody(llvm::StringRef name) {
  Scope &scope = *frame().home->scope, &global = frame().module->scope();
  if (flow().bindings[frame().firstVariable + scope.localIndex.lookup(name)].type)
    return frame().members ? loadField(*frame().members, name) : readCell(cellOf(*frame().home, name));
  if (!global.binds(name)) {
    std::optional<Value> builtin = builtinName(name);
    return builtin ? *builtin : error("`" + name + "` is used before it is assigned");
  }
  shareByReference(global, name);
  return readCell(cellOf(*contextOf(&global), name));
}

/// Until a module assigns `input`, the name means the built-in. For a variable such as `sum` or `max` that is far more
/// likely a slip, and a function among its types would get the program refused, so that stays a NameError.
Value Lowering::readOrBuiltin(llvm::StringRef name, const Scope& owner, TypeRef type, ir::Expr isBound, Producer read) {
  bool isCalled = llvm::all_of(alternatives(type), [](TypeRef alternative) {
    return describe(alternative) == "function" || alternative->is(TypeKind::Class);
  });
  if (std::optional<Value> builtin = isCalled && owner.sort == Scope::Sort::Module ? builtinName(name) : std::nullopt)
    return choose(std::move(isBound), read, [&] { return *builtin; });
  code().trapIf(!std::move(isBound), nameError);
  return read();
}

/// CPython evaluates an annotation and nz does not, so it must be sure to do nothing.
void Lowering::checkAnnotation(const Node& annotation) {
  if (!frame().module->evaluatesAnnotations || !flow().isReachable)
    return;
  llvm::SaveAndRestore keepNode(here), keepUserNode(userNode);
  lookAt(annotation);
  if (annotation.is(Kind::Call) || annotation.is(Kind::Walrus))
    return void(error("nz cannot compile an annotation that runs code", "name a type"));
  for (const Node& part : llvm::ArrayRef(annotation.children).drop_back(annotation.is(Kind::Attribute)))
    checkAnnotation(part);
  llvm::StringRef name = annotation.value;
  // `from typing import *` brings more names than nz has.
  if (!annotation.is(Kind::Name) || builtinName(name) || isPythonBuiltin(name) ||
      frame().module->starImports.count("Any"))
    return;
  Scope* owner = frame().home->scope->ownerOf(name);
  Frame* holder = owner && owner->sort == Scope::Sort::Module ? activeFrameOf(contextOf(owner)) : nullptr;
  if (!owner || (holder && !flow().bindings[holder->firstVariable + owner->localIndex.lookup(name)].type &&
                 !owner->cellsWrittenInside.contains(name)))
    error("`" + name + "` is not defined", "for a class that is defined later, put its name in quotes");
}

Value Lowering::readLocal(llvm::StringRef name) {
  Scope& scope = *frame().home->scope;
  size_t variable = frame().firstVariable + scope.localIndex.lookup(name);
  Binding binding = flow().bindings[variable];
  Storage& storage = active->storage[variable];
  if (!flow().isReachable)
    return unknown();
  if (!binding.type && !scope.cellsWrittenInside.contains(name)) {
    if (std::optional<Value> builtin = scope.sort == Scope::Sort::Module ? builtinName(name) : std::nullopt)
      return *builtin;
    return inLibrary() ? unknown() : error("`" + name + "` is used before it is assigned");
  }
  if (scope.cells.contains(name))
    return readCell(cellOf(*frame().home, name));
  if (binding.type == types.conflict) {
    learn(storage.facts->needsUnion);
    return unknown();
  }
  auto read = [&] { return getWords(binding.type, active->storage[variable].words); };
  if (!binding.mayBeUnbound || inLibrary())
    return read();
  learn(storage.facts->needsFlag);
  return readOrBuiltin(name, scope, binding.type, storage.boundFlag, read);
}

/// A cell needs a flag if a read of it can happen while its owner is not sure to have assigned it.
void Lowering::noteCellRead(Cell& cell) {
  Frame* owner = activeFrameOf(cell.owner);
  if (!owner) {
    types.changed |= active->instance->cellsRead.insert(&cell).second;
    return;
  }
  Binding binding = flow().bindings[owner->firstVariable + cell.owner->scope->localIndex.lookup(cell.name)];
  if (flow().isReachable && !binding.isCertain() && !cell.boundFlag) {
    cell.boundFlag = globals++;
    types.changed = true;
  }
}

void Lowering::noteCellsLeftUnbound() {
  Scope& scope = *frame().home->scope;
  for (unsigned index = 0; index < scope.locals.size() && flow().isReachable; ++index)
    if (scope.cells.contains(scope.locals[index]) && !flow().bindings[frame().firstVariable + index].isCertain())
      cellOf(*frame().home, scope.locals[index]).mayStayUnbound = true;
}

/// The reads that no running owner has answered for reach the main module.
void Lowering::flagCellsThatOutliveTheirFunctions() {
  // In the order of their names, since the globals are numbered here.
  std::vector<Cell*> cells;
  llvm::copy_if(moduleInstances[program.main].cellsRead, std::back_inserter(cells),
                [](const Cell* cell) { return cell->mayStayUnbound && !cell->boundFlag; });
  std::ranges::sort(cells, {}, [](const Cell* cell) { return std::tie(cell->name, cell->globals); });
  for (Cell* cell : cells)
    cell->boundFlag = globals++;
  types.changed |= !cells.empty();
}

Value Lowering::readCell(Cell& cell) {
  noteCellRead(cell);
  if (!cell.boundFlag)
    return loadCell(cell);
  return readOrBuiltin(cell.name, *cell.owner->scope, cell.type ? cell.type : types.unknown,
                       code().let({ir::Op::Global, *cell.boundFlag}), [&] { return loadCell(cell); });
}

Value Lowering::loadCell(Cell& cell) {
  Value value{cell.type ? cell.type : types.unknown};
  while (cell.globals.size() < value.type->words)
    cell.globals.push_back(globals++);
  for (unsigned index = 0; index < value.type->words; ++index)
    value.words.push_back(code().let({ir::Op::Global, cell.globals[index]}));
  return value;
}

void Lowering::writeCell(Cell& cell, const Value& value) {
  Value stored = coerce(value, types.widen(cell.type, value.type));
  while (cell.globals.size() < stored.words.size())
    cell.globals.push_back(globals++);
  for (auto [global, word] : llvm::zip(cell.globals, stored.words))
    code().setGlobal(global, word);
  if (cell.boundFlag)
    code().setGlobal(*cell.boundFlag, 1);
}

void Lowering::mirror(const std::string& function, llvm::StringRef name, const Value& value) {
  auto found = llvm::find_if(module.mirrors,
                             [&](const ir::Mirror& other) { return other.function == function && other.name == name; });
  ir::Mirror& own = found != module.mirrors.end()
                        ? *found
                        : module.mirrors.emplace_back(ir::Mirror{function, name.str(), globals++, true});
  own.isBool &= value.is(TypeKind::Bool);
  own.lines.push_back(code().place.line);
  code().setGlobal(own.global, value.words[0]);
}

void Lowering::writeName(llvm::StringRef name, Value value) {
  Scope* owner = frame().home->scope->ownerOf(name);
  if (!owner)
    return void(error("no enclosing function has a variable `" + name + "`"));
  bool isCell = owner->cells.contains(name);
  if (usesDevice && value.is(TypeKind::Int) && value.constant() && isBoundOnce(*frame().module, *owner, name))
    namedConstants[{owner, name}] = *value.constant();
  value = conform(!inLibrary() || isCell ? settle(value) : value, owner->annotations.lookup(name));
  if (program.options.forDebugging && !inLibrary() && value.type->isInteger())
    mirror(owner->sort == Scope::Sort::Module ? module.functions[0].name : code().function.name, name, value);
  if (isBoxed(*owner, name)) {
    if (Value box = boxOf(name, *owner); !box.isUnknown())
      storeField(box, boxField, value);
    return;
  }
  if (owner->sort == Scope::Sort::Class && frame().members)
    storeField(*frame().members, name, value);
  else if (isCell)
    writeCell(cellOf(*contextOf(owner), name), value);
  if (owner != frame().home->scope)
    return;
  size_t variable = frame().firstVariable + owner->localIndex.lookup(name);
  Storage& storage = active->storage[variable];
  flow().bindings[variable] = {isCell ? types.none : value.type};
  if (!isCell)
    setWords(storage.words, value);
  if (storage.facts->needsFlag)
    code().set(storage.boundFlag, 1);
}

void Lowering::deleteName(llvm::StringRef name) {
  Scope& scope = *frame().home->scope;
  if (!scope.binds(name) || scope.cells.contains(name))
    return void(error("nz cannot delete a variable that other functions use", "assign `None` to it"));
  readName(name);
  size_t variable = frame().firstVariable + scope.localIndex.lookup(name);
  flow().bindings[variable] = {};
  if (active->storage[variable].facts->needsFlag)
    code().set(active->storage[variable].boundFlag, 0);
}

/// The library tests types to choose its code, so a test of a union is lowered once for each alternative.
Value Lowering::forEachTypeTested(const Node& test, Producer lower) {
  const Node* tested = nullptr;
  forEachNode(test, [&](const Node& node) {
    bool isTypeTest = node.is(Kind::Call) && llvm::is_contained(std::array{"isinstance", "type", "_has",
                                                                           "_is_fixed_tuple", "_is_users_object"},
                                                                node[0].value);
    const Node* subject = isTypeTest                                                  ? &node[1]
                          : node.is(Kind::Compare) && node[1].value.starts_with("is") ? &node[0]
                                                                                      : nullptr;
    const Scope& scope = *frame().home->scope;
    if (!inLibrary() || !subject || !subject->is(Kind::Name) || !scope.binds(subject->value))
      return;
    TypeRef type = flow().bindings[frame().firstVariable + scope.localIndex.lookup(subject->value)].type;
    tested = !tested && type && type->is(TypeKind::Union) ? subject : tested;
  });
  if (!tested)
    return lower();
  return dispatch(readName(tested->value), [&](const Value& alternative) {
    llvm::SaveAndRestore inAlternative(active->context, &active->context->child(&test, classOf(alternative.type)));
    writeName(tested->value, alternative);
    return forEachTypeTested(test, lower);
  });
}

void Lowering::shareByReference(Scope& owner, llvm::StringRef name) {
  if (!owner.cells.contains(name))
    scopeChanges.emplace_back([&owner, name] { owner.cells.insert(name); });
}

void Lowering::forEachCopiedCapture(TypeRef type, llvm::function_ref<void(Scope&, llvm::StringRef)> visit) {
  if (type->is(TypeKind::Function)) {
    const Definition& definition = *type->as<const Definition*>();
    for (llvm::StringRef name : definition.captures)
      if (!definition.module->isLibrary)
        visit(*definition.scope().ownerOf(name), name);
  }
  for (TypeRef part : type->parts)
    forEachCopiedCapture(part, visit);
}

/// Makes a value fit to keep: generators get a frame, so that they run once, and closures see later assignments.
Value Lowering::settle(const Value& value) {
  if (value.type->holds(TypeKind::Function))
    forEachCopiedCapture(value.type, [&](Scope& owner, llvm::StringRef name) { shareByReference(owner, name); });
  if (!value.type->holds(TypeKind::Generator))
    return value;
  return dispatch(value, [&](const Value& alternative) {
    if (alternative.is(TypeKind::Generator))
      return startIterator(alternative);
    std::vector<Value> parts = alternative.parts();
    for (Value& part : parts)
      part = settle(part);
    return parts.empty() ? alternative : compound(alternative.type->kind, alternative.type->identity, parts);
  });
}

} // namespace nzc::frontend
