// The passes over the program, and what is decided between them.
#include "frontend/lower/lower.h"
#include "frontend/lower/walk/lowering.h"
#include "ir/call_graph.h"
#include "ir/error_stream.h"
#include "ir/growth.h"
#include "ir/pools/markers.h"
#include "ir/resumable.h"

namespace nzc::frontend {

ir::Module lower(Program& program) {
  for (;;)
    if (Shared shared{program}; Lowering(shared).run())
      return std::move(shared.module);
}

Lowering::Lowering(Shared& shared)
    : Part(shared), library(shared, *this), heap(shared, *this, library), exceptions(shared, *this, library),
      integers(shared, library, globals), formatter(shared, *this, library, heap),
      printer(shared, *this, library, heap, formatter), inputFusion(shared, *this, library, exceptions),
      primitives(shared, *this, library, heap, exceptions, integers, formatter, printer), tracer(shared, globals) {
  types.longTupleClass = &library.getClass(Hook::LongTuple);
  types.arrayClass = &library.getClass(Hook::Array);
  if (program.options.target.hasLittleRoom)
    library.noteTrait(trait::littleRoom);
  if (program.options.isUnbounded)
    library.noteTrait(trait::unbounded);
  if (program.options.hasTracks)
    library.noteTrait(trait::hasTracks);
  if (program.options.hasPools)
    library.noteTrait(trait::hasPools);
  if (program.options.errorStream == ErrorStream::Prints)
    library.noteTrait(trait::hasErrorStream);
  if (program.options.forDebugging)
    library.noteTrait(trait::debugged);
  if (program.options.spendsRoom) {
    library.noteTrait(trait::spendsRoom);
    library.noteTrait(trait::wide);
  }
  library.adoptTraits();
}

bool Lowering::run() {
  constexpr unsigned mostPasses = 100;
  bool mayCollect = program.options.mayCollectGarbage &&
                    (!program.device || program.device->hasRoomForCollector || program.options.forDebugging);
  for (bool isSettled = false; !isSettled && pass < mostPasses && !program.diagnostics.hasErrors();) {
    runPass();
    if (library.wasNoted(trait::needsText) && !program.needsWordsAsText)
      restartWith.emplace_back([this] { program.needsWordsAsText = true; });
    for (const auto& change : restartWith)
      change();
    if (!restartWith.empty())
      return false;
    // A trait stays for good, so it is taken only from code whose types are right.
    if (!types.changed && mayCollect && allocatesRepeatedly())
      library.noteTrait(trait::collects);
    isSettled = !types.changed && !library.adoptTraits();
  }
  if (doubtfulCount && program.impossibleCounts.insert(*doubtfulCount).second)
    return false;
  // An error must speak of the types that the user knows.
  if (!problems.all().empty() && library.wasNoted(trait::makesNumerals) &&
      !std::exchange(program.needsWordsAsText, true))
    return false;
  if (program.options.spendsRoom && pass < mostPasses - 1 && problems.all().empty() &&
      !program.diagnostics.hasErrors() && heap.findConstantItemWords())
    runPass();
  if (pass == mostPasses && problems.all().empty())
    problems.add({program.main->tree.text, "the types of this program never settle",
                  "look for a tuple, iterator or function that is wrapped in itself again and again"});
  if (!program.diagnostics.hasErrors())
    for (const Diagnostic& error : problems.all())
      program.diagnostics.error(error.where, error.message, error.advice);
  guardGenerators();
  if (!program.diagnostics.hasErrors() && !heap.finish())
    program.diagnostics.error(program.main->tree.text, "an array that may be made twice cannot be a track", "");
  if (!program.diagnostics.hasErrors() && module.hasTracks && (allocatesRepeatedly() || allocatesWhileTextGrows()))
    program.diagnostics.error(program.main->tree.text, "a program with tracks must not allocate in a loop", "");
  module.mayLeaveLineOpen = library.wasNoted(trait::openLines);
  module.mayDoWithWords = program.options.isUnbounded && !program.diagnostics.hasErrors() &&
                          library.wasNoted(trait::readsMuch) && !library.wasNoted(trait::expectsLong) &&
                          !ir::makesLongIntegers(module);
  tracer.finish();
  module.files = program.userFiles;
  module.sources = program.diagnostics.textsOf(module.files);
  return true;
}

void Lowering::runPass() {
  constexpr unsigned pythonRecursionLimit = 1000;
  ++pass;
  types.changed = false;
  module = {.hasTracks = program.options.hasTracks, .hasPools = program.options.hasPools};
  module.wordBits = library.hasTrait(trait::wide) ? 64 : program.options.intBits;
  if (program.device) {
    // What a debugger runs takes more memory than the game does, and is not on the device.
    if (!program.options.forDebugging)
      module.addressBits = program.device->addressBits;
    module.deviceOperations = program.device->operations;
  }
  if (program.options.errorStream != ErrorStream::None)
    module.deviceOperations.push_back(
        {ir::writeErrorDevice.str(), {ir::DeviceOperand::Word}, 0, ir::DeviceEffect::Writes});
  if (module.hasPools)
    llvm::append_range(module.deviceOperations, ir::marker::operations());
  module.recursionLimit = program.options.checked ? pythonRecursionLimit : 0;
  problems.clear();
  library.startPass();
  heap.startPass();
  tracer.startPass();
  namedConstants.clear();
  flags.clear();
  allocators.clear();
  calledWhileTextGrows.clear();
  amortized.clear();
  lastingPlaces.clear();
  storedGenerators.clear();
  doubtfulCount.reset();
  at.spot.node = at.userNode = &program.main->tree;
  runModule(*program.main);
  flagCellsThatOutliveTheirFunctions();
  module.globals = globals;
}

/// Whether a loop or a recursion can allocate, other than to grow a container or to fill one.
bool Lowering::allocatesRepeatedly() const {
  ir::CallGraph graph(module);
  std::set<ir::FunctionId> allocating = allocators, repeating;
  auto mayDropResultOf = [&](const std::set<ir::FunctionId>& callees, const ir::Stmt& stmt) {
    return stmt.op == ir::Op::Call && callees.contains(stmt.immediate) && !lastingPlaces.contains(stmt.place);
  };
  for (ir::FunctionId id : graph.calleesFirst()) {
    bool repeats = false, recurs = false;
    ir::forEachStmt(module.functions[id].body, [&](const ir::Stmt& stmt) {
      repeats |= mayDropResultOf(repeating, stmt);
      if (amortized.contains(id))
        return;
      if (stmt.op == ir::Op::Call && allocating.contains(stmt.immediate)) {
        allocating.insert(id);
        recurs |= graph.isRecursive(id);
      }
      if (stmt.op == ir::Op::Loop && !repeats)
        ir::forEachStmt(stmt.body, [&](const ir::Stmt& inner) { repeats |= mayDropResultOf(allocating, inner); });
    });
    // The functions of a cycle come in no order, so nothing can be passed on from one to the next.
    if (recurs)
      return true;
    if (repeats)
      repeating.insert(id);
  }
  return repeating.contains(0);
}

/// Only a generator that can reach itself through calls, or that gets locked, needs to check that it may run.
void Lowering::guardGenerators() {
  if (storedGenerators.empty() || program.diagnostics.hasErrors())
    return;
  ir::CallGraph graph(module);
  for (const Instance* generator : storedGenerators)
    if (generator->isDelegatedTo || graph.isRecursive(generator->function))
      ir::refuseReentry(module, module.functions[generator->function], heap.layoutOfFrames(*generator));
}

/// Whether the statement that is being lowered can run more than once.
bool Lowering::runsAgain(Repetition& repetition) {
  return std::exchange(repetition.lastPass, pass) == pass || at.active->repeats();
}

/// Types that keep multiplying would never let a pass end. The limit is far above what the longest programs need.
bool Lowering::hasWorkedTooLong() {
  constexpr size_t statementsForAnyProgram = 200'000, statementsForEachByte = 200;
  if (++statementsLowered <= statementsForAnyProgram + statementsForEachByte * program.userBytes)
    return false;
  if (!program.diagnostics.hasErrors())
    program.diagnostics.error(at.userNode->text, "this needs too many copies of the code, each for other types",
                              "look for tuples, iterators or functions that are nested deeply, and use lists for them");
  return true;
}

} // namespace nzc::frontend
