// Each function is compiled once for each set of argument types.
#include "frontend/lower/walk/lowering.h"
#include "ir/resumable.h"

#include <llvm/ADT/Sequence.h>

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
      const std::set<unsigned>& takers = site.takers[arguments.front().type->definition()];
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
  const Definition* definition = arguments.front().type->definition();
  bool isLibrary = definition->module->isLibrary;
  std::deque<Instance>& known = instances[definition];
  if (Instance* found = findInstance(known, arguments))
    return found;

  unsigned depth = 0, levels = 0;
  for (Activation* outer = at.active; outer; outer = outer->caller, ++depth) {
    Instance& running = outer->instance;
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
  Scope& scope = instance.definition->scope();
  if (instance.pass != pass && !at.active->repeats() && !scope.isGenerator)
    return;
  types.learn(instance.repeats);
  if (!scope.cells.empty() && !scope.repeats)
    restartWith.emplace_back([&scope] { scope.repeats = true; });
}

/// Writes the instance's IR function, unless this pass has begun that already.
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
  ir::Builder ownCode(module, module.functions[instance.function]);
  TypeFlow ownFlow(types, ownCode, at.spot, [this](const Value& value, TypeRef type) { return coerce(value, type); });
  Activation activation{instance, ownCode, ownFlow, at.active};
  llvm::SaveAndRestore inActivation(at.active, &activation);
  llvm::SaveAndRestore inContext(at.spot.context, &instance.context);
  // All its callers share the function, so its errors cannot wait for one of them.
  auto reportingAtOnce = problems.deferInto(nullptr);
  llvm::SaveAndRestore inEarnest(isPeeking, false);
  body(parameters);
  // Where the code cannot go on, the IR must see that too.
  code().perform(ir::Op::Exit);
}

void Lowering::prepareFunction(Instance& instance) {
  const Definition& definition = *instance.definition;
  bool isGenerator = definition.scope().isGenerator;
  if (instance.pass == pass)
    return;
  prepare(instance, [&](llvm::ArrayRef<Value> parameters) {
    if (!isGenerator)
      return enterFunction({&instance.context, definition.module}, parameters, [&] {
        lowerSuite(definition.syntax.body());
        if (flow().isReachable())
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
    runGeneratorBody(instance.context, parameters, suspend, keepResult, instance.inbox ? &*instance.inbox : nullptr);
    code().returnValues({});
  });
  if (definition.role.has(Mark::Seldom))
    for (ir::Stmt& stmt : module.functions[instance.function].body)
      stmt.isSeldom = true;
  module.functions[instance.function].isCold = definition.role.has(Mark::Cold);
  if (definition.role.has(Mark::Amortized))
    amortized.insert(instance.function);
  if (definition.role.has(Mark::Allocator))
    allocators.insert(instance.function);
  if (definition.role.has(Mark::NeedsWideWords))
    library.noteTrait(trait::wide);
  if (isGenerator) {
    storedGenerators.push_back(&instance);
    unsigned words = ir::makeResumable(module, module.functions[instance.function], heap.layoutOfFrames(instance),
                                       instance.result->words, tracer.localsOf(instance.function));
    types.changed |= std::exchange(instance.frameWords, words) != words;
  }
}

void Lowering::enterFunction(Frame inner, llvm::ArrayRef<Value> closureAndArguments, Code body) {
  const Value& closure = closureAndArguments.front();
  const Definition& definition = *closure.type->definition();
  inner.home->scope = &definition.scope();
  inner.home->outer = definition.owner;
  inner.definition = &definition;
  for (auto [name, value] : llvm::zip(definition.captures, closure.parts()))
    inner.captured[name] = value;
  llvm::SaveAndRestore atDefinition(at.spot.node, &definition.syntax.node());
  runFrame(inner, [&] {
    for (auto [name, value] : llvm::zip(definition.scope().locals, closureAndArguments.drop_front())) {
      // A comprehension's iterable stays unsettled.
      if (definition.syntax.isComprehension())
        flow().write(inner.variable(name), value);
      else
        writeName(name, value);
    }
    body();
  });
}

void Lowering::runModule(SourceModule& source) {
  assert(!source.isLibrary);
  Context& context = contextOf(source);
  Instance& instance = moduleInstances[&source];
  bool isMain = &source == program.main;
  if (!instance.pass)
    instance.hasRunFlag = globals++;
  if (!isMain)
    exceptions.prepareCall(instance);
  prepare(instance, [&](llvm::ArrayRef<Value>) {
    Frame top{&context, &source};
    runFrame(top, [&] {
      if (isMain) {
        library.call(Hook::StartHeap);
      } else {
        code().when({ir::Op::Global, instance.hasRunFlag}, [&] { code().returnValues({}); });
        code().setGlobal(instance.hasRunFlag, 1);
      }
      if (isMain && program.options.errorStream == ErrorStream::Message)
        exceptions.guardForMessage([&] { lowerSuite(source.tree); });
      else
        lowerSuite(source.tree);
      // Whoever imports it may read any of its variables from now on.
      if (!isMain)
        for (llvm::StringRef name : context.scope->locals)
          noteCellRead(context.cell(name));
      code().returnValues({});
      if (isMain && !allocators.empty())
        module.allocator = prepareAllocator();
    });
  });
  if (at.active && !isMain) {
    noteCellsRead(instance);
    code().perform(ir::Op::Call, instance.function);
  }
}

/// Passes that need memory of their own get it from the program's heap.
ir::FunctionId Lowering::prepareAllocator() {
  std::vector<Value> arguments{library.get(Hook::AllocateScanned), {types.integer, {0}}};
  Instance& instance = *instanceFor(arguments);
  prepareFunction(instance);
  return instance.function;
}

} // namespace nzc::frontend
