#include "ir/isa/tokens.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/isa/shared_sequences.h"
#include "ir/lowering/slots.h"
#include "ir/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <numeric>

namespace nzc::ir {
namespace {

constexpr unsigned appendedBits = 12;

bool isJump(Op op) { return op == Op::Jump || op == Op::JumpIf || op == Op::JumpUnless; }
unsigned nibblesOf(int64_t value) { return llvm::divideCeil(Range::exactly(value).width(), 4); }

class Encoder {
public:
  Encoder(Module& module, const TokenCosts& costs, llvm::function_ref<bool(FunctionId)> isToken)
      : module(module), costs(costs), isToken(isToken) {}

  std::optional<TokenProgram> run(llvm::ArrayRef<llvm::StringRef> machineErrors) {
    slots = assignSlots(module, {}, isToken);
    program.labels = module.functions.size();
    CallGraph graph(module);
    for (FunctionId id : llvm::reverse(graph.calleesFirst()))
      if (isToken(id))
        link(id);
    for (llvm::StringRef message : machineErrors)
      errorLabel(message);
    linkErrors();
    tidyJumps();
    numberSlotsByUse();
    if (costs.sharesSequences)
      shareSequences(code, program.labels, [&](const LinkedInstruction& instruction) {
        return typicalOpcode + plainForm(instruction).operandNibbles +
               (instruction.op == Op::Call ? costs.callPadding : 0);
      });
    return chooseInstructions() ? std::optional(std::move(program)) : std::nullopt;
  }

private:
  static constexpr double typicalOpcode = 1.2;

  void emit(Op op, int64_t immediate = 0, Safety safety = Safety::Proven) {
    code.push_back({{op, safety, immediate, place}, function});
  }

  void emitConstant(int64_t value) {
    if (value < 0) {
      emitConstant(0);
      emitUnsigned(-uint64_t(value));
      return emit(Op::Sub, 0, value == module.word().low ? Safety::Wrapping : Safety::Proven);
    }
    emitUnsigned(value);
  }

  void emitUnsigned(uint64_t value) {
    if (value >> appendedBits)
      emitUnsigned(value >> appendedBits);
    emit(value >> appendedBits ? Op::Append : Op::Const, int64_t(value % (1 << appendedBits)));
  }

  Label errorLabel(llvm::StringRef message) {
    auto [entry, isNew] = program.errorLabels.try_emplace(message.str(), program.labels);
    program.labels += isNew;
    return entry->second;
  }

  void link(FunctionId id) {
    function = id;
    place = {};
    emit(Op::Label, id);
    for (Local slot : llvm::reverse(slots.parameters[id]))
      emit(Op::SetLocal, slot);
    Label firstLabel = program.labels;
    std::vector<Instruction> own = toStackCode(module.functions[id]);
    for (const Instruction& instruction : own)
      if (instruction.op == Op::Label)
        program.labels = std::max<Label>(program.labels, firstLabel + instruction.immediate + 1);
    for (size_t index = 0; index < own.size(); ++index) {
      auto [op, safety, immediate, at, operands] = own[index];
      place = at;
      if (op == Op::Const && immediate < 0 && immediate != module.word().low && own[index + 1].op == Op::Add) {
        emitConstant(-immediate);
        emit(Op::Sub, 0, own[++index].safety);
      } else if (op == Op::Const) {
        emitConstant(immediate);
      } else if (op == Op::Label || isJump(op)) {
        emit(op, firstLabel + immediate);
      } else if ((op == Op::Global || op == Op::SetGlobal) && costs.globalsAreSlots) {
        emit(op == Op::Global ? Op::Local : Op::SetLocal, slots.words + immediate);
      } else if (op == Op::Trap && costs.hasInlineText) {
        emit(Op::Jump, errorLabel(module.texts[immediate]));
      } else {
        emit(op == Op::Return && id == 0 ? Op::Exit : op, immediate, safety);
        code.back().isNativeCall = op == Op::Call && !isToken(immediate) && !costs.callsNativeByLabel;
      }
    }
  }

  /// The names of errors share their last five letters.
  void linkErrors() {
    constexpr llvm::StringLiteral commonEnd = "Error\n";
    Label end = program.labels++, halt = program.labels++;
    function = 0;
    place = {};
    for (const auto& [message, label] : program.errorLabels) {
      std::string line = module.errorLine(message);
      llvm::StringRef text = line;
      bool endsCommonly = text.consume_back(commonEnd);
      emit(Op::Label, label);
      emit(Op::WriteText, module.internText(text));
      emit(Op::Jump, endsCommonly ? end : halt);
    }
    if (program.errorLabels.empty())
      return;
    emit(Op::Label, end);
    emit(Op::WriteText, module.internText(commonEnd));
    emit(Op::Label, halt);
    emit(Op::Exit, 1);
  }

  /// A branch over a jump becomes the opposite branch, and a jump to the next instruction goes.
  void tidyJumps() {
    std::vector<LinkedInstruction> tidy;
    for (const LinkedInstruction& next : code) {
      auto last =
          std::find_if(tidy.rbegin(), tidy.rend(), [](const Instruction& earlier) { return earlier.op != Op::Label; });
      if (next.op == Op::Label && last != tidy.rend() && last->op == Op::Jump) {
        Instruction& before = last[1];
        if (last->immediate == next.immediate) {
          tidy.erase(last.base() - 1);
        } else if (before.op != Op::Jump && isJump(before.op) && before.immediate == next.immediate &&
                   last == tidy.rbegin()) {
          before = {before.op == Op::JumpIf ? Op::JumpUnless : Op::JumpIf, Safety::Proven, last->immediate,
                    before.place};
          tidy.pop_back();
        }
      }
      tidy.push_back(next);
    }
    code = std::move(tidy);
  }

  void numberSlotsByUse() {
    program.slots = slots.words + (costs.globalsAreSlots ? module.globals : 0);
    std::vector<unsigned> uses(program.slots), order(program.slots), rank(program.slots);
    auto isSlot = [](const Instruction& instruction) {
      return instruction.op == Op::Local || instruction.op == Op::SetLocal;
    };
    for (const Instruction& instruction : llvm::make_filter_range(code, isSlot))
      ++uses[instruction.immediate];
    std::iota(order.begin(), order.end(), 0);
    llvm::stable_sort(order, [&](unsigned a, unsigned b) { return uses[a] > uses[b]; });
    for (unsigned index = 0; index < order.size(); ++index)
      rank[order[index]] = index;
    program.slotsOfGlobals.assign(rank.begin() + slots.words, rank.end());
    for (Instruction& instruction : llvm::make_filter_range(code, isSlot))
      instruction.immediate = rank[instruction.immediate];
  }

  /// The instruction that it takes if its operand is not folded for being common.
  TokenInstruction plainForm(const LinkedInstruction& instruction) const {
    TokenInstruction form{instruction.op, instruction.safety, {}, 0, instruction.isNativeCall};
    if (form.takesLabel())
      form.operandNibbles = costs.addressNibbles;
    else if (llvm::is_contained(std::array{Op::Const, Op::Append, Op::Local, Op::SetLocal}, form.op))
      form.operandNibbles = std::max(nibblesOf(instruction.immediate), 1U);
    else if (form.op != Op::WriteText || !costs.hasInlineText)
      form.folded = instruction.immediate;
    return form;
  }

  bool chooseInstructions() {
    std::map<std::pair<TokenInstruction, int64_t>, unsigned> operandUses;
    for (const LinkedInstruction& instruction : code)
      ++operandUses[{plainForm(instruction), instruction.immediate}];
    auto formOf = [&](const LinkedInstruction& instruction) {
      TokenInstruction form = plainForm(instruction);
      // A folded instruction may well need a long opcode, which takes back some of the gain.
      double gain = operandUses[{form, instruction.immediate}] * (form.operandNibbles - 0.6);
      if (gain > costs.instructionCost + costs.foldedNibbleCost * form.operandNibbles)
        return TokenInstruction{form.op, form.safety, instruction.immediate};
      return form;
    };
    std::map<TokenInstruction, unsigned> uses;
    for (const LinkedInstruction& instruction : code)
      if (instruction.op != Op::Label)
        ++uses[formOf(instruction)];
    llvm::append_range(program.instructions, llvm::make_first_range(uses));
    llvm::stable_sort(program.instructions, [&](const auto& a, const auto& b) { return uses[a] > uses[b]; });
    for (unsigned index = 0; index < program.instructions.size(); ++index)
      uses[program.instructions[index]] = index;
    for (const LinkedInstruction& instruction : code)
      program.tokens.push_back({instruction.op == Op::Label ? std::nullopt : std::optional(uses[formOf(instruction)]),
                                instruction.immediate, instruction.function, instruction.place});
    program.firstOpcode = costs.reservedOpcodes;
    program.shortInstructions = 16 - costs.reservedOpcodes;
    while (program.shortInstructions + 16 * program.escapes() < program.instructions.size())
      if (!program.shortInstructions--)
        return false;
    return true;
  }

  Module& module;
  const TokenCosts& costs;
  llvm::function_ref<bool(FunctionId)> isToken;
  Slots slots;
  TokenProgram program;
  std::vector<LinkedInstruction> code;
  FunctionId function = 0;
  Place place;
};

unsigned stackNeeded(const Expr& expr) {
  unsigned deepest = 1;
  for (unsigned index = 0; index < expr.operands.size(); ++index)
    deepest = std::max(deepest, index + stackNeeded(expr.operands[index]));
  return deepest + (expr.isConstant() && expr.immediate < 0);
}

/// Values beyond the first `kept` of a call or return pass through reserved memory.
void passOverflowInMemory(Module& module, unsigned kept) {
  unsigned most = kept;
  for (const Function& function : module.functions)
    most = std::max({most, function.parameters, function.results});
  int64_t first = module.heapStart() - kept;
  module.reservedWords += most - kept;
  for (Function& function : module.functions) {
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder code(module, function, out, stmt.place);
      if (stmt.op != Op::Call && stmt.op != Op::Return)
        return out.push_back(std::move(stmt));
      for (size_t index = 0; stmt.operands.size() > kept && index < stmt.operands.size(); ++index)
        index < kept ? void(stmt.operands[index] = code.share(stmt.operands[index]))
                     : code.store(first + int64_t(index), stmt.operands[index], anyRegion);
      auto results = stmt.results;
      stmt.operands.resize(std::min<size_t>(stmt.operands.size(), kept));
      stmt.results.resize(std::min<size_t>(results.size(), kept));
      out.push_back(std::move(stmt));
      for (size_t index = kept; index < results.size(); ++index)
        code.set({results[index]}, load(first + int64_t(index), anyRegion));
    });
    prepend(module, function, [&](Builder& code) {
      for (Local parameter = kept; parameter < function.parameters; ++parameter)
        code.set({parameter}, load(first + parameter, anyRegion));
    });
    function.parameters = std::min(function.parameters, kept);
    function.results = std::min(function.results, kept);
  }
}

} // namespace

bool TokenInstruction::takesLabel() const { return isJump(op) || (op == Op::Call && !isNativeCall); }

llvm::SmallVector<uint8_t, 2> TokenProgram::opcode(unsigned instruction) const {
  assert(instruction < instructions.size());
  if (instruction < shortInstructions)
    return {uint8_t(firstOpcode + instruction)};
  unsigned rank = instruction - shortInstructions;
  return {uint8_t(firstOpcode + shortInstructions + rank / 16), uint8_t(rank % 16)};
}

void limitStackDepth(Module& module, unsigned depth) {
  assert(depth >= 2 && "an operation takes two operands");
  // A statement's earlier operands wait under the one that is being computed. A tree that is hoisted has none, and
  // needs at most one word more than its operands.
  unsigned waiting = depth / 2;
  passOverflowInMemory(module, waiting + 1);
  for (Function& function : module.functions)
    hoistNodes(
        module, function, [&](const Expr& node) { return stackNeeded(node) > depth - waiting; },
        [](Builder& code, Expr node) { return code.share(std::move(node)); });
}

std::optional<TokenProgram> encodeTokens(Module& module, const TokenCosts& costs,
                                         llvm::function_ref<bool(FunctionId)> isToken,
                                         llvm::ArrayRef<llvm::StringRef> machineErrors) {
  assert(costs.reservedOpcodes < 16 && costs.addressNibbles > 0);
  return Encoder(module, costs, isToken).run(machineErrors);
}

std::string print(const Module& module, const TokenProgram& program) {
  auto spell = [&](unsigned index, std::optional<int64_t> immediate) {
    const TokenInstruction& instruction = program.instructions[index];
    std::string opcode, name = printInstruction(module, instruction.op, instruction.safety, 0);
    for (uint8_t nibble : program.opcode(index))
      opcode += llvm::hexdigit(nibble);
    if (immediate && !instruction.takesLabel() && instruction.op != Op::SetLocal)
      name = printInstruction(module, instruction.op, instruction.safety, *immediate);
    else
      name = name.substr(0, name.find(' ')) +
             (immediate ? " " + std::to_string(*immediate) : " " + std::string(instruction.operandNibbles, '#'));
    return llvm::formatv("  {0,-2}  {1}\n", opcode, llvm::StringRef(name).rtrim()).str();
  };
  std::string text = "tokens ; opcode, then what it does, with a # for each nibble of operand\n";
  for (unsigned index = 0; index < program.instructions.size(); ++index)
    text += spell(index, program.instructions[index].folded);
  text += "program\n";
  for (const Token& token : program.tokens) {
    bool startsFunction = size_t(token.immediate) < module.functions.size();
    text += token.instruction ? spell(*token.instruction, token.immediate)
                              : std::to_string(token.immediate) +
                                    (startsFunction ? ": ; " + module.functions[token.immediate].name + "\n" : ":\n");
  }
  return text;
}

} // namespace nzc::ir
