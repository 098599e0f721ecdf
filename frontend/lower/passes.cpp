#include "frontend/constants.h"
#include "frontend/lower/lowering.h"
#include "ir/call_graph.h"
#include "ir/resumable.h"

namespace nzc::frontend {

ir::Module lower(Program& program) {
  for (;;)
    if (std::optional<ir::Module> module = Lowering(program).run())
      return std::move(*module);
}

Lowering::Lowering(Program& program) : program(program) {}

std::optional<ir::Module> Lowering::run() {
  constexpr unsigned mostPasses = 100;
  do {
    runPass();
    for (const auto& change : scopeChanges)
      change();
    if (!scopeChanges.empty())
      return {};
  } while ((types.changed || updateTraits()) && pass < mostPasses && !program.diagnostics.hasErrors());
  if (doubtfulCount && program.impossibleCounts.insert(*doubtfulCount).second)
    return {};
  if (pass == mostPasses && errors.empty())
    errors.push_back({program.main->tree.text, "the types of this program never settle",
                      "look for a tuple, iterator or function that is wrapped in itself again and again"});
  if (!program.diagnostics.hasErrors())
    for (const Diagnostic& error : errors)
      program.diagnostics.error(error.where, error.message, error.advice);
  guardGenerators();
  module.globals = globals;
  module.mayLeaveLineOpen = traitsSeen.contains("open lines");
  module.files = program.userFiles;
  return std::move(module);
}

void Lowering::runPass() {
  constexpr unsigned pythonRecursionLimit = 1000, deviceAddressBits = 10;
  ++pass;
  types.changed = false;
  module = {};
  module.wordBits = traits.contains("wide") ? 64 : program.options.intBits;
  if (usesDevice)
    module.addressBits = deviceAddressBits;
  module.recursionLimit = program.options.checked ? pythonRecursionLimit : 0;
  errors.clear();
  textAddresses.clear();
  namedConstants.clear();
  regions.clear();
  allocators.clear();
  amortized.clear();
  generators.clear();
  doubtfulCount.reset();
  traitsSeen.clear();
  here = userNode = &program.main->tree;
  runModule(*program.main);
  flagCellsThatOutliveTheirFunctions();
  types.changed |= std::exchange(endOfFixedObjects, module.unsetData.size()) != module.unsetData.size();
}

bool Lowering::updateTraits() {
  if (program.options.mayCollectGarbage && allocatesRepeatedly())
    traitsSeen.insert("collects");
  size_t known = traits.size();
  traits.merge(traitsSeen);
  return traits.size() != known;
}

/// Whether a loop or a recursion can allocate, other than to grow a container.
bool Lowering::allocatesRepeatedly() const {
  ir::CallGraph graph(module);
  std::set<ir::FunctionId> allocating = allocators;
  bool repeatedly = false;
  for (ir::FunctionId id : graph.calleesFirst()) {
    if (amortized.contains(id))
      continue;
    ir::forEachStmt(module.functions[id].body, [&](const ir::Stmt& stmt) {
      if (stmt.op == ir::Op::Call && allocating.contains(stmt.immediate)) {
        allocating.insert(id);
        repeatedly |= graph.isRecursive(id);
      }
      if (stmt.op == ir::Op::Loop && !repeatedly)
        ir::forEachStmt(stmt.body, [&](const ir::Stmt& inner) {
          repeatedly |= inner.op == ir::Op::Call && allocating.contains(inner.immediate);
        });
    });
  }
  return repeatedly;
}

/// Only a generator that can reach itself through calls needs to notice that it is already running.
void Lowering::guardGenerators() {
  if (generators.empty())
    return;
  ir::CallGraph graph(module);
  for (ir::FunctionId id : generators)
    if (graph.isRecursive(id))
      ir::refuseReentry(module, module.functions[id]);
}

/// Whether the statement that is being lowered can run more than once.
bool Lowering::runsAgain(Repetition& repetition) {
  return std::exchange(repetition.lastPass, pass) == pass || active->loopDepth || active->instance->repeats;
}

void Lowering::warn(const llvm::Twine& message) {
  if (std::pair warning(userPlace, message.str()); !llvm::is_contained(module.warnings, warning))
    module.warnings.push_back(std::move(warning));
}

Value Lowering::error(const llvm::Twine& message, const llvm::Twine& advice) {
  errors.push_back({userNode->text, message.str(), advice.str()});
  return unknown();
}

Value Lowering::typeError(const llvm::Twine& message, const llvm::Twine& advice) {
  if (!active->deferredError)
    return error(message, advice);
  *active->deferredError = {userNode->text, message.str(), advice.str()};
  trap("TypeError");
  return unknown();
}

Value Lowering::refuse(llvm::StringRef name) { return error("nz cannot compile `" + name + "`", adviceFor(name)); }

void Lowering::lookAt(const Node& node) {
  here = &node;
  if (!inLibrary())
    userNode = &node;
}

Context& Context::child(const Node* node, const void* variant) {
  std::unique_ptr<Context>& context = children[{node, variant}];
  if (!context)
    context = std::make_unique<Context>();
  return *context;
}

bool Definition::hasDecorator(llvm::StringRef name) const {
  return node->is(Kind::Def) &&
         llvm::any_of((*node)[0].children, [&](const Node& decorator) { return decorator.is(Kind::Name, name); });
}

bool Definition::keepsDefault(const Node& parameter) const {
  const Node& value = parameter[3];
  return value && !module->isLibrary && !value.is(Kind::Constant) && !value.is(Kind::String) && !foldInteger(value);
}

std::string Definition::name() const {
  if (!node->is(Kind::Def))
    return node->value.empty() ? "<lambda>" : "<" + node->value + ">";
  return (methodOf ? methodOf->name + '.' : "") + (*node)[1].value;
}

} // namespace nzc::frontend
