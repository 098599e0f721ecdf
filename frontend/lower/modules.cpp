// Imports, and the names of the library.
//
// A library module never runs. Each of its names is read from the tree when something asks for it, so a program pays
// only for what it uses. A variable that its functions declare `global` starts as zero words.
#include "frontend/lower/lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {

Context& Lowering::contextOf(SourceModule& module) {
  Context& context = moduleInstances[&module].context;
  context.scope = &module.scope();
  return context;
}

Value Lowering::evaluateIn(SourceModule& module, const Node& expression) {
  Frame library{&contextOf(module), &module};
  llvm::SaveAndRestore inFrame(active->frame, &library);
  return evaluate(expression);
}

std::optional<Value> Lowering::libraryName(SourceModule& module, llvm::StringRef name) {
  Context& context = contextOf(module);
  for (const Node& statement : module.tree.children) {
    if (statement.is(Kind::Def) && statement[1].value == name)
      return Value{types.make(
          TypeKind::Function,
          &context.definitions.try_emplace(&statement, Definition{&statement, &module, &context}).first->second)};
    if (statement.is(Kind::Class) && statement[1].value == name)
      return Value{types.make(TypeKind::Class, libraryClass(module, statement))};
    if (statement.is(Kind::Assign) && statement[0].value == name) {
      if (!module.scope().cellsWrittenInside.contains(name))
        return evaluateIn(module, statement[1]);
      Cell& cell = cellOf(context, name);
      types.widen(cell.type, types.integer);
      return readCell(cell);
    }
    if (statement.is(Kind::FromImport))
      for (const Node& alias : statement.from(1))
        if (nameBoundBy(alias) == name)
          return libraryName(*program.findLibrary(statement[0].value), alias[0].value);
  }
  return {};
}

std::optional<Value> Lowering::builtinName(llvm::StringRef name) {
  if (name == "__name__")
    return text(frame().module->name);
  if (name == "NotImplemented")
    return Value{types.notImplemented};
  if (name.startswith("_") && !inLibrary())
    return {};
  if (SourceModule* source = frame().module->starImports.lookup(name))
    return libraryName(*source, name);
  for (SourceModule* prelude : llvm::ArrayRef(program.preludes).take_back(inLibrary() ? 1 : program.preludes.size()))
    if (prelude->scope().binds(name))
      return libraryName(*prelude, name);
  if (isIntrinsic(name))
    return Value{types.make(TypeKind::Intrinsic, name.str())};
  return {};
}

Value Lowering::hook(llvm::StringRef name) { return *libraryName(*program.preludes.back(), name); }

const Class* Lowering::hookClass(llvm::StringRef name) {
  if (!hookClasses.count(name)) {
    const Class* found = hook(name).type->as<const Class*>();
    hookClasses[name] = found;
  }
  return hookClasses[name];
}

Value Lowering::importModule(llvm::StringRef name) {
  SourceModule* found = name.contains('.') ? nullptr : program.findModule(name);
  if (!found)
    return {types.make(TypeKind::Missing, name.split('.').first.str())};
  if (found->scope().binds("_device_module") && !llvm::is_contained(program.options.deviceModules, name))
    return error("the `" + name + "` module needs a target that has it", "compile with --target=" + name);
  if (found->scope().binds("_device_module"))
    learn(usesDevice);
  program.options.mayCollectGarbage &= !usesDevice; // A device has too little room for the collector.
  if (!found->isLibrary)
    runModule(*found);
  return {types.make(TypeKind::Module, found)};
}

Value Lowering::moduleMember(const Value& source, llvm::StringRef name) {
  if (!source.is(TypeKind::Module))
    return source;
  SourceModule& module = *source.type->as<SourceModule*>();
  if (!module.scope().binds(name) || (module.isLibrary && name.startswith("_")))
    return module.isLibrary ? Value{types.make(TypeKind::Missing, (module.name + "." + name).str())}
                            : error("`" + module.name + "` has no `" + name + "`");
  return module.isLibrary ? *libraryName(module, name) : readCell(cellOf(contextOf(module), name));
}

void Lowering::lowerImport(const Node& node) {
  if (node.is(Kind::Import)) {
    for (const Node& alias : node.children)
      writeName(nameBoundBy(alias), importModule(alias[0].value));
    return;
  }
  Value source = importModule(node[0].value);
  bool isStarOfUser =
      node[1][0].value == "*" && source.is(TypeKind::Module) && !source.type->as<SourceModule*>()->isLibrary;
  for (const Node& alias : node.from(1)) {
    if (alias[0].value != "*" && isStarOfUser)
      importIfBound(*source.type->as<SourceModule*>(), alias[0].value);
    else if (alias[0].value != "*")
      writeName(nameBoundBy(alias), moduleMember(source, alias[0].value));
    else if (!llvm::any_of(frame().module->tree.children, [&](const Node& top) { return &top == &node; }))
      error("`import *` must be at the top level of its file");
    else if (source.is(TypeKind::Missing))
      refuse(source.type->as<std::string>());
  }
}

/// `import *` passes over the names that the module has not come to assign.
void Lowering::importIfBound(SourceModule& source, llvm::StringRef name) {
  if (!source.scope().binds(name))
    return void(error("`" + source.name + "` has no `" + name + "`"));
  Cell& cell = cellOf(contextOf(source), name);
  noteCellRead(cell);
  if (cell.type)
    choose(
        cell.boundFlag ? ir::Expr(code().let({ir::Op::Global, *cell.boundFlag})) : 1,
        [&] { return writeName(name, loadCell(cell)), none(); }, [&] { return none(); });
}

} // namespace nzc::frontend
