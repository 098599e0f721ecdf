// Each function is compiled once for each set of argument types.
#include "frontend/lower/lowering.h"
#include "ir/resumable.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {
namespace {

void forEachSite(TypeRef type, llvm::function_ref<void(Site&)> visit) {
  if (type->is(TypeKind::Object))
    visit(type->site());
  for (TypeRef part : type->parts)
    forEachSite(part, visit);
}

bool matches(const Instance& instance, llvm::ArrayRef<Value> arguments, bool (*agree)(TypeRef, TypeRef)) {
  return std::ranges::equal(instance.parameters, arguments, agree, {}, &Value::type);
}

Instance* findInstance(std::deque<Instance>& known, llvm::ArrayRef<Value> arguments) {
  const std::set<unsigned>* fewest = nullptr;
  for (const Value& argument : arguments)
    forEachSite(argument.type, [&](Site& site) {
      const std::set<unsigned>& takers = site.takers[arguments[0].type->as<const Definition*>()];
      fewest = !fewest || takers.size() < fewest->size() ? &takers : fewest;
    });
  auto firstAmong = [&](const auto& numbers) -> Instance* {
    auto found = llvm::find_if(numbers, [&](size_t number) { return matches(known[number], arguments, same); });
    return found == numbers.end() ? nullptr : &known[*found];
  };
  return fewest ? firstAmong(*fewest) : firstAmong(llvm::seq<size_t>(0, known.size()));
}

} // namespace

/// A recursion that makes a new list or a longer tuple at each level would need instances without end, so the
/// arguments of a recursive call are converted to types that the calls in progress share.
Instance* Lowering::instanceFor(std::vector<Value>& arguments) {
  constexpr unsigned deepestInstantiation = 200, userLevels = 3, libraryLevels = 6;
  const Definition* definition = arguments[0].type->as<const Definition*>();
  bool isLibrary = definition->module->isLibrary;
  std::deque<Instance>& known = instances[definition];
  if (Instance* found = findInstance(known, arguments))
    return found;

  unsigned depth = 0, levels = 0;
  for (Activation* outer = active; outer; outer = outer->caller, ++depth) {
    Instance& running = *outer->instance;
    if (running.definition != definition)
      continue;
    if (++levels < (isLibrary ? libraryLevels : userLevels) && (isLibrary || !matches(running, arguments, sameShape)))
      continue;
    for (auto [argument, parameter] : llvm::zip(arguments, running.parameters))
      argument = coerce(argument, types.join(parameter, argument.type));
    if (Instance* found = findInstance(known, arguments))
      return found;
  }
  if (depth > deepestInstantiation) {
    error("calls are nested more than " + llvm::Twine(deepestInstantiation) + " deep here, each with new types");
    return nullptr;
  }
  Instance& instance = known.emplace_back();
  instance.definition = definition;
  for (const Value& argument : arguments) {
    instance.parameters.push_back(argument.type);
    forEachSite(argument.type, [&](Site& site) { site.takers[definition].insert(known.size() - 1); });
  }
  return &instance;
}

void Lowering::noteCall(Instance& instance) {
  bool again = instance.pass == pass || active->loopDepth || active->instance->repeats ||
               instance.definition->scope().isGenerator;
  if (again)
    learn(instance.repeats);
  Scope& scope = instance.definition->scope();
  if (again && !scope.cells.empty() && !scope.repeats)
    scopeChanges.emplace_back([&scope] { scope.repeats = true; });
}

void Lowering::noteCellsRead(const Instance& callee) {
  if (&callee != active->instance)
    for (Cell* cell : callee.cellsRead)
      noteCellRead(*cell);
}

void Lowering::prepare(Instance& instance, llvm::function_ref<void(llvm::ArrayRef<Value>)> body) {
  if (std::exchange(instance.pass, pass) == pass)
    return;
  std::vector<Value> parameters;
  unsigned words = 0;
  for (TypeRef type : instance.parameters) {
    parameters.push_back({type});
    while (parameters.back().words.size() < type->words)
      parameters.back().words.push_back(ir::Variable{words++});
  }
  instance.function = module.addFunction(instance.definition ? instance.definition->name() : "<module>", words,
                                         types.widen(instance.result, types.unknown)->words);
  Activation activation{&instance, {module, module.functions[instance.function]}, active};
  activation.context = &instance.context;
  llvm::SaveAndRestore inActivation(active, &activation);
  body(parameters);
  // Where the code cannot go on, the IR must see that too.
  code().perform(ir::Op::Exit);
}

void Lowering::prepareFunction(Instance& instance) {
  const Definition& definition = *instance.definition;
  bool isGenerator = definition.scope().isGenerator, isNew = instance.pass != pass;
  prepare(instance, [&](llvm::ArrayRef<Value> parameters) {
    if (!isGenerator)
      return enterFunction(instance.context, parameters, {&instance.context, definition.module}, [&] {
        lowerSuite(bodyOf(*definition.node));
        if (flow().isReachable)
          lowerReturn(none());
      });
    auto suspend = [&](const Value& item) {
      Value kept = settle(item);
      code().perform(ir::Op::Yield, 0, coerce(kept, types.widen(instance.result, kept.type)).words);
    };
    auto keepResult = [&](const Value& result) {
      if (instance.returned)
        writeCell(*instance.returned, settle(result));
    };
    withJoin(&instance, [&](Join& finished) {
      enterFunction(instance.context, parameters,
                    {.home = &instance.context,
                     .module = definition.module,
                     .onReturn = &finished,
                     .onYield = suspend,
                     .onResult = keepResult},
                    [&] {
                      lowerSuite(bodyOf(*definition.node));
                      if (flow().isReachable)
                        keepResult(none());
                    });
    });
    code().returnValues({});
  });
  if (!isNew)
    return;
  ir::Function& function = module.functions[instance.function];
  if (definition.hasDecorator("_amortized"))
    amortized.insert(instance.function);
  if (definition.hasDecorator("_allocator"))
    allocators.insert(instance.function);
  if (definition.module->scope().binds("_needs_wide_words"))
    traitsSeen.insert("wide");
  if (isGenerator) {
    generators.insert(instance.function);
    unsigned words = ir::makeResumable(module, function, instance.result->words);
    types.changed |= std::exchange(instance.frameWords, words) != words;
  }
}

void Lowering::enterFunction(Context& home, llvm::ArrayRef<Value> arguments, Frame inner, Code body) {
  const Definition& definition = *arguments[0].type->as<const Definition*>();
  home.scope = &definition.scope();
  home.outer = definition.owner;
  inner.definition = &definition;
  for (auto [name, value] : llvm::zip(definition.captures, arguments[0].parts()))
    inner.captured[name] = value;
  llvm::SaveAndRestore atDefinition(here, definition.node);
  runFrame(inner, [&] {
    for (auto [name, value] : llvm::zip(home.scope->locals, arguments.drop_front()))
      if (!definition.isComprehension()) {
        writeName(name, value);
      } else {
        setWords(active->storage[inner.firstVariable].words, value);
        flow().bindings[inner.firstVariable] = {value.type};
      }
    body();
  });
}

void Lowering::runModule(SourceModule& source) {
  Context& context = contextOf(source);
  Instance& instance = moduleInstances[&source];
  bool isMain = &source == program.main;
  if (!instance.pass)
    instance.hasRunFlag = globals++;
  prepare(instance, [&](llvm::ArrayRef<Value>) {
    Frame top{&context, &source};
    runFrame(top, [&] {
      if (isMain) {
        types.longTupleClass = hookClass("_Tuple");
        types.arrayClass = hookClass("_Array");
        callHook("_start_heap", {});
      } else {
        code().when({ir::Op::Global, instance.hasRunFlag}, [&] { code().returnValues({}); });
        code().setGlobal(instance.hasRunFlag, 1);
      }
      lowerSuite(source.tree);
      for (llvm::StringRef name : context.scope->locals)
        if (!isMain)
          noteCellRead(cellOf(context, name));
      code().returnValues({});
      if (isMain && !allocators.empty())
        module.allocator = prepareAllocator();
    });
  });
  if (active && !isMain)
    code().perform(ir::Op::Call, instance.function);
}

/// Passes that need memory of their own get it from the program's heap.
ir::FunctionId Lowering::prepareAllocator() {
  std::vector<Value> arguments{hook("_allocate_scanned"), {types.integer, {0}}};
  Instance& instance = *instanceFor(arguments);
  prepareFunction(instance);
  return instance.function;
}

} // namespace nzc::frontend
