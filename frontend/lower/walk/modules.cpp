// Imports, and the names that need none.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {

Context& Lowering::contextOf(SourceModule& source) {
  if (source.isLibrary)
    return library.contextOf(source);
  Context& context = moduleInstances[&source].context;
  context.scope = &source.scope();
  return context;
}

Value Lowering::evaluateIn(SourceModule& source, const Node& expression) {
  assert(source.isLibrary);
  Frame top{&contextOf(source), &source};
  llvm::SaveAndRestore inFrame(at.active->frame, &top);
  return evaluate(expression);
}

std::optional<Value> Lowering::builtinName(llvm::StringRef name) {
  // Generated code puts a point before a built-in, so that no name of the user's hides it.
  bool isGenerated = name.consume_front(".");
  if (name == "__debug__")
    return boolean(1);
  if (name == "__name__")
    return heap.text(frame().module->name);
  if (name == "NotImplemented")
    return Value{types.notImplemented};
  if (name.startswith("_") && !inLibrary() && !isGenerated)
    return {};
  if (SourceModule* source = frame().module->starImports.lookup(name); source && !isGenerated)
    return libraryMember(*source, name);
  // The library sees only the last of the preludes, the built-ins.
  for (SourceModule* prelude : llvm::ArrayRef(program.preludes).take_back(inLibrary() ? 1 : program.preludes.size()))
    if (prelude->scope().binds(name))
      return library.find(*prelude, name);
  if (Primitives::exists(name))
    return Value{types.make(TypeKind::Primitive, name.str())};
  return {};
}

/// A module that Python has and nz lacks is an error only where it is used.
Value Lowering::importModule(llvm::StringRef name) {
  llvm::StringRef package = name.split('.').first;
  SourceModule* found = program.findModule(name);
  if (!found && isPythonModule(name))
    return {types.make(TypeKind::Missing, package.str())};
  bool isTopMissing = !found && !package.empty() && !program.findModule(package);
  if (!found && !package.empty() &&
      raiseIfAwaited(Hook::ModuleNotFound, "No module named '" + (isTopMissing ? package : name) + "'"))
    return unknown();
  if (!found)
    return error("there is no module `" + name + "`",
                 "nz imports its own library, and what is beside the program or in a folder given with -I");
  if (found->isLibrary && library.isMarked(*found, Mark::DeviceModule)) {
    const std::optional<ir::Device>& device = program.options.target.device;
    if (!device || device->module != name)
      return error("the `" + name + "` module needs a target that has it", "compile with --target=" + name);
    if (!program.device)
      restartWith.emplace_back([this, &device] { program.device = &*device; });
  }
  if (!found->isLibrary)
    runWithPackages(*found);
  return {types.make(TypeKind::Module, found)};
}

/// A package starts before the modules in it, so those need not run it.
void Lowering::runWithPackages(SourceModule& source) {
  if (source.isPackage && llvm::StringRef(frame().module->name + '.').startswith(source.name + '.'))
    return;
  if (source.package)
    runWithPackages(*source.package);
  runModule(source);
}

void Lowering::lowerImport(ast::Alias alias) {
  Value imported = importModule(alias.name());
  // `import a.b` assigns `a`.
  if (llvm::StringRef top = alias.name().split('.').first; top != alias.name() && !alias.isRenamed())
    if (SourceModule* package = program.findModule(top); package && !imported.isUnknown())
      imported = {types.make(TypeKind::Module, package)};
  if (flow().isReachable())
    writeName(alias.boundName(), imported);
}

void Lowering::setModuleMember(SourceModule& source, llvm::StringRef name, const Value& value) {
  Scope& scope = source.scope();
  if (!scope.cellsWrittenInside.contains(name))
    restartWith.emplace_back([&scope, name] { scope.cellsWrittenInside.insert(name); });
  Value settled = settle(value);
  tracer.noteAssigned(contextOf(source), name, settled);
  writeCell(contextOf(source).cell(name), settled);
}

Value Lowering::libraryMember(SourceModule& source, llvm::StringRef name) {
  if (source.scope().binds(name) && !name.startswith("_"))
    return *library.find(source, name);
  if (name.startswith("_") || library.isMarked(source, Mark::Partial) ||
      llvm::is_contained(pythonNamesOf(source.name), name))
    return {types.make(TypeKind::Missing, (source.name + "." + name).str())};
  return error("`" + source.name + "` has no `" + name + "`");
}

/// CPython's modules that are written in Python have more names than they list.
bool Lowering::surelyLacksMember(const Value& imported, llvm::StringRef name) {
  SourceModule* source = imported.is(TypeKind::Module) ? imported.type->as<SourceModule*>() : nullptr;
  if (!source || name.startswith("_") || source->scope().binds(name))
    return false;
  if (!source->isLibrary)
    return !source->isPackage && !source->starImports.count(name);
  return llvm::is_contained(std::array{"array", "cmath", "itertools", "math", "sys"}, source->name) &&
         !llvm::is_contained(pythonNamesOf(source->name), name);
}

Value Lowering::moduleMember(const Value& imported, llvm::StringRef name) {
  if (!imported.is(TypeKind::Module))
    return imported;
  SourceModule& source = *imported.type->as<SourceModule*>();
  if (source.isLibrary)
    return libraryMember(source, name);
  if (std::optional<Value> flag = readFlag(&source.scope(), name))
    return *flag;
  SourceModule* inner = program.findModuleIn(source, name);
  if (source.scope().binds(name) && (!inner || contextOf(source).cell(name).type))
    return readCell(contextOf(source).cell(name));
  if (inner && moduleInstances[inner].pass) {
    code().trapIf(!ir::Expr(ir::Op::Global, moduleInstances[inner].hasRunFlag), "AttributeError");
    return {types.make(TypeKind::Module, inner)};
  }
  if (SourceModule* origin = source.starImports.lookup(name))
    return libraryMember(*origin, name);
  return error("`" + source.name + "` has no `" + name + "`");
}

/// `Program` has spelled out the names of an `import *` after the star.
void Lowering::lowerFromImport(ast::FromImport from) {
  // A folder with no `__init__` is known only by the modules in it.
  for (ast::Alias alias : from.aliases())
    if (!program.findModule(from.module()))
      program.findModule((from.module() + "." + alias.name()).str());
  Value imported = importModule(from.module());
  SourceModule* source = imported.is(TypeKind::Module) ? imported.type->as<SourceModule*>() : nullptr;
  bool isAtTop = llvm::any_of(frame().module->tree.children, [&](const Node& top) { return &top == &from.node(); });
  if (from.isStar() && !isAtTop)
    error("`import *` must be at the top level of its file");
  else if (from.isStar() && imported.is(TypeKind::Missing))
    refuse(imported.type->as<std::string>());
  else if (from.isStar() && source && source->isLibrary && library.isMarked(*source, Mark::Partial))
    error("nz has too little of `" + source->name + "` for `import *`", "import each name");
  for (ast::Alias alias : from.aliases()) {
    if (alias.isStar() || !flow().isReachable())
      continue;
    SourceModule* inner = source ? program.findModuleIn(*source, alias.name()) : nullptr;
    if (inner && (!source->scope().binds(alias.name()) || source == frame().module))
      writeName(alias.boundName(), importModule(inner->name));
    else if (from.isStar() && source && !source->isLibrary && source->scope().binds(alias.name()))
      importIfBound(*source, alias.name());
    else if (!surelyLacksMember(imported, alias.name()) || !raiseIfAwaited(Hook::ImportError))
      writeName(alias.boundName(), moduleMember(imported, alias.name()));
  }
}

/// `import *` passes over the names that the module has not come to assign.
void Lowering::importIfBound(SourceModule& source, llvm::StringRef name) {
  Cell& cell = contextOf(source).cell(name);
  noteCellRead(cell);
  if (cell.type)
    choose(
        isBound(cell), [&] { return writeName(name, loadCell(cell)), none(); }, [&] { return none(); });
}

} // namespace nzc::frontend
