#include "backends/click4/tokens/token_program.h"

#include "backends/click4/tokens/token_machine.h"
#include "ir/lowering/static_frames.h"

namespace nzc::click4 {
namespace {

using ir::Op;

/// Far more than can fit, and few enough that looking for repeats stays quick.
constexpr size_t mostInstructionsShared = 4000;

/// The stack and the variables are the words after the heap.
void findRootsInMemory(ir::Module& module) {
  ir::Expr heapEnd(Op::HeapEnd, 0);
  for (ir::Function& function : module.functions)
    ir::forEachExpr(function.body, [&](ir::Expr& node) {
      if (node.op == Op::RootCount)
        node = WordMemory{module.wordBits, 0}.words() - heapEnd;
      else if (node.op == Op::Root)
        node = ir::load(heapEnd + node.operands[0], ir::anyRegion);
    });
}

/// A text in the tokens ends at a 0.
void splitTextsAtNul(ir::Module& module) {
  for (ir::Function& function : module.functions)
    ir::rewriteStmts(function.body, [&](ir::Stmt& stmt, ir::Body& out) {
      if (stmt.op != Op::WriteText || module.texts[stmt.immediate].find('\0') == std::string::npos)
        return out.push_back(std::move(stmt));
      for (uint8_t byte : module.texts[stmt.immediate])
        out.push_back({Op::WriteByte, 0, {byte}, {}, stmt.place});
    });
}

ir::Module prepare(const ir::Module& source, ir::Goal goal) {
  ir::Module module = backends::optimized(source, goal);
  ir::expandMissing(module, tokenSupport, goal);
  ir::forgetRegions(module);
  ir::mergeFunctions(module);
  splitTextsAtNul(module);
  ir::limitStackDepth(module, WordMemory::stackDepth);
  ir::saveLocalsAcrossRecursion(module);
  ir::addReservedWordsToRoots(module);
  findRootsInMemory(module);
  ir::fixHeapStart(module);
  initialiseMemory(module);
  return module;
}

} // namespace

void initialiseMemory(ir::Module& module, int64_t firstAddress) {
  ir::prepend(module, module.functions[0], [&](ir::Builder& code) {
    for (unsigned global = 0; global < module.globals; ++global)
      code.setGlobal(global, 0);
    for (int64_t address = firstAddress; address < module.heapStart(); ++address)
      code.store(address, size_t(address) < module.data.size() ? module.data[address] : 0, ir::anyRegion);
  });
}

llvm::Expected<Compiled> compileToTokens(const ir::Module& source, const backends::EmitOptions& options) {
  ir::Module prepared = prepare(source, options.isForDebugging ? ir::Goal::Debugging : ir::Goal::Size);
  size_t instructions = 0;
  for (const ir::Function& function : prepared.functions)
    instructions += ir::countInstructions(function.body);
  bool hasScreen = options.settings.lookup("console") != "port";
  // Subroutines for repeated sequences cost time, so they come in only if the program does not fit without.
  for (bool sharesSequences = false;; sharesSequences = true) {
    ir::Module module = prepared;
    const ir::TokenCosts costs{3, 0, 15, 3, true, true, sharesSequences};
    std::optional<ir::TokenProgram> program = ir::encodeTokens(module, costs, [](ir::FunctionId) { return true; },
                                                               {ir::error::overflow, ir::error::recursion});
    if (!program || program->escapes() > mostEscapes || program->slots > WordMemory::mostSlots ||
        module.heapStart() > WordMemory{module.wordBits, program->slots}.heapEnd())
      return failure("the program has far too much code, or too many variables and strings, for a cartridge");
    Compiled compiled{assembleTokenMachine(module, *program, hasScreen), print(module, *program)};
    bool fits = compiled.image.used <= options.maxSize && !compiled.image.collision;
    if (fits || sharesSequences || instructions > mostInstructionsShared)
      return compiled;
  }
}

} // namespace nzc::click4
