#include "backends/click4/tokens/token_program.h"

#include "ir/lowering/pipeline.h"

namespace nzc::click4 {
namespace {

using ir::Op;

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

} // namespace

void fitToTokens(ir::Module& module, ir::Goal goal) {
  ir::fitToMachine(module,
                   {.capabilities = tokenSupport,
                    .returnStack = ir::ReturnStack::Bounded,
                    .mergesAcrossRegions = true,
                    .stackDepth = WordMemory::stackDepth,
                    .endOfVariables = WordMemory{module.wordBits}.words()},
                   goal);
  splitTextsAtNul(module);
}

llvm::Expected<ir::TokenProgram> encode(ir::Module& module, Host host, bool sharesSequences) {
  assert(!module.allocator && !ir::contains(module, Op::HeapStart) && "the module was not fitted to tokens");
  bool isInGame = host == Host::Game;
  const ir::TokenCosts costs{.addressNibbles = 3,
                             .reservedOpcodes = isInGame,
                             .instructionCost = 15,
                             .foldedNibbleCost = 3,
                             .globalsAreSlots = true,
                             .hasInlineText = true,
                             .sharesSequences = sharesSequences,
                             .callsNativeByLabel = true};
  const std::array errors{llvm::StringRef(ir::error::overflow), llvm::StringRef(ir::error::recursion)};
  std::optional<ir::TokenProgram> program = ir::encodeTokens(
      module, costs, [&](ir::FunctionId id) { return !module.functions[id].isNative; },
      llvm::ArrayRef(errors).take_front(isInGame ? 0 : errors.size()));
  if (!program || program->escapes() > mostEscapes || program->slots > WordMemory::mostSlots ||
      module.heapStart() > WordMemory{module.wordBits, program->slots, isInGame}.heapEnd())
    return errorAt(module, {}, "the program has far too much code, or too many variables and strings, for a cartridge");
  return std::move(*program);
}

void initialiseMemory(ir::Builder& code, llvm::function_ref<bool(unsigned global)> isWanted) {
  const ir::Module& module = code.module;
  for (unsigned global = 0; global < module.globals; ++global)
    if (!isWanted || isWanted(global))
      code.setGlobal(global, 0);
  for (int64_t address = 0; address < module.heapStart(); ++address)
    if (!module.isUnset(address))
      code.store(address, size_t(address) < module.data.size() ? module.data[address] : 0, ir::anyRegion);
}

bool isWithinReach(const ir::Module& module) {
  constexpr size_t mostInstructions = 4000;
  return ir::countInstructions(module) <= mostInstructions;
}

llvm::Expected<Compiled> compileToTokens(const ir::Module& source, const backends::EmitOptions& options) {
  ir::Goal goal = ir::Goal::Size;
  // Fixed places make some text programs larger, so only those that import the device's module get them, as games do.
  ir::Module prepared = backends::optimized(
      source, goal, {.placesObjects = !source.deviceOperations.empty(), .foldsConstantGlobals = true});
  fitToTokens(prepared, goal);
  ir::prepend(prepared, prepared.functions[0], [](ir::Builder& code) { initialiseMemory(code); });
  Host host = options.settings.lookup("console") == "port" ? Host::Port : Host::Screen;
  // Subroutines for repeated sequences cost time, so they come in only if the program does not fit without.
  std::optional<Compiled> plain;
  for (bool sharesSequences = false;; sharesSequences = true) {
    ir::Module module = prepared;
    llvm::Expected<ir::TokenProgram> program = encode(module, host, sharesSequences);
    if (!program)
      return program.takeError();
    Assembler code;
    TokenMachine machine(code, module, *program, host);
    machine.emitStart();
    machine.emit((host == Host::Screen ? fontStart() : cartridgeSize) / side);
    Compiled compiled{code.finish()};
    machine.describe(compiled.image);
    compiled.instructionSet = print(module, *program);
    if (plain && plain->fits(options.maxSize) && plain->image.used <= compiled.image.used)
      return std::move(*plain);
    if ((compiled.fits(options.maxSize) && !options.wantsSmallest) || sharesSequences || !isWithinReach(prepared))
      return compiled;
    plain = std::move(compiled);
  }
}

} // namespace nzc::click4
