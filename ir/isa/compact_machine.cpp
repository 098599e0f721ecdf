// An instruction is a *row* of a table in memory, which costs a tenth of what code for it would. The row names a
// *handler*, of which there is one for each operation, and says where its operand comes from. The code to fetch, pop
// and push is written once. After the program's own data, memory has:
//
//   reserved words | long constants | slots | the stack | tables | tokens
//
// Tokens are nibbles that run on from word to word, the lowest first, under a top nibble of 1. A label starts a word. A
// nibble of opcode picks a row from a table of 16, and the row of an *escape* leads to another table.
#include "ir/isa/compact_machine.h"

#include "ir/call_graph.h"
#include "ir/isa/tokens.h"
#include "ir/lowering/expand.h"
#include "ir/lowering/reserved_memory.h"
#include "ir/lowering/static_frames.h"

#include <llvm/ADT/Sequence.h>

#include <set>

namespace nzc::ir {
namespace {

constexpr unsigned stackDepth = 8, addressNibbles = 3, nibbleBits = 4, nibbleValues = 1 << nibbleBits;
/// A row is its handler, then how many nibbles of the tokens follow its operand, and above those the operand.
constexpr unsigned handlerBits = 7, countBits = 2;
/// An operand may be so large.
constexpr int64_t largestOperand = (1 << nibbleBits * addressNibbles) - 1;
constexpr int64_t escapeHandler = 0;

/// What takes fewer bytes as tokens than as a handler.
Support supportOf(Op op, Safety, llvm::ArrayRef<Expr> operands) {
  bool isMissing = op == Op::DivMod ? !isNaturalDivision(operands)
                                    : llvm::is_contained(std::array{Op::Div, Op::Mod, Op::Shl, Op::Shr, Op::Index}, op);
  return isMissing ? Support::Missing : Support::Inline;
}

Expr natural(Expr value, int64_t least = 0) {
  value.range = {least, Range().high};
  return value;
}

bool hasOperand(Op op) {
  return llvm::is_contained(
      std::array{Op::Const, Op::Local, Op::SetLocal, Op::Jump, Op::JumpIf, Op::JumpUnless, Op::Call}, op);
}

/// Gives the values of the reserved words that hold them, by address. A word of data must be natural.
std::map<int64_t, int64_t> moveLongConstantsToMemory(Module& module) {
  std::map<int64_t, int64_t> addresses, values;
  auto loaded = [&](int64_t value) {
    auto [entry, isNew] = addresses.try_emplace(value, module.heapStart());
    module.reservedWords += isNew;
    values[entry->second] = value;
    return load(entry->second, anyRegion);
  };
  for (Function& function : module.functions)
    forEachExpr(function.body, [&](Expr& node) {
      if (node.isConstant() && !node.range.within({-largestOperand, largestOperand}))
        node = node.immediate > 0 ? loaded(node.immediate) : ~loaded(~node.immediate);
    });
  return values;
}

/// How many return addresses can wait at once, in a program without recursion.
int64_t deepestCalls(const TokenProgram& program) {
  auto isCall = [&](const Token& token) {
    return token.instruction && program.instructions[*token.instruction].op == Op::Call;
  };
  std::map<int64_t, std::vector<int64_t>> callees{{0, {}}};
  for (const Token& call : llvm::make_filter_range(program.tokens, isCall))
    callees[call.immediate];
  int64_t routine = 0;
  for (const Token& token : program.tokens)
    if (isCall(token))
      callees[routine].push_back(token.immediate);
    else if (!token.instruction && callees.contains(token.immediate))
      routine = token.immediate;
  int64_t depth = 0;
  for (std::set<int64_t> running{0}; !running.empty(); ++depth)
    for (int64_t caller : std::exchange(running, {}))
      running.insert(callees[caller].begin(), callees[caller].end());
  return depth;
}

struct Handler {
  int pops; ///< First, so that their order tells it.
  Op op;
  Safety safety;
  int64_t immediate;

  auto operator<=>(const Handler&) const = default;
};

class CompactMachine {
public:
  CompactMachine(Module& module, const TokenProgram& program, const MemoryStack& returns)
      : module(module), program(program), addresses(program.labels),
        returnsTop(slots + program.slotsOfGlobals[returns.globalOfTop()]) {
    for (const TokenInstruction& instruction : program.instructions)
      if (!llvm::is_contained(handlers, handlerOf(instruction)))
        handlers.push_back(handlerOf(instruction));
    llvm::sort(handlers);
  }

  /// False if a handler or an address is beyond what a row can name.
  bool layOut(const std::map<int64_t, int64_t>& constants) {
    // The first round finds the addresses.
    for (int round = 0; round < 2; ++round) {
      module.data.resize(tables);
      writeTables();
      pack();
    }
    for (auto [address, value] : constants)
      module.data[address] = value;
    module.reservedWords = 0;
    return handlers.size() < 1U << handlerBits && std::ranges::max(addresses) <= largestOperand &&
           llvm::none_of(handlers, [](const Handler& each) { return each.op == Op::Append; });
  }

  void build() {
    module.globals = Registers;
    module.allocator.reset();
    pusher = buildPusher();
    Builder code(module, module.functions[0] = {name});
    code.setGlobal(Counter, addresses[0]);
    code.setGlobal(Top, stack);
    code.loop([&](Label) {
      decode(code);
      code.block([&](Label end) {
        choose(code, 0, end);
        code.call(pusher, {first()});
      });
    });
  }

private:
  /// They are globals, as a local needs code to clear it in each handler that does not use it. Each makes
  /// all the code longer, so two have a second use.
  enum Register : uint8_t { Counter, Word, Top, Chosen, Operand, First, Registers };
  static constexpr Register Second = Operand, Count = First;

  static constexpr const char* name = "<interpreter>";

  static Expr get(Register which) { return natural({Op::Global, which}); }
  /// Of two values that were popped, this one was pushed first. It also takes the value that is to be pushed.
  static Expr first() { return {Op::Global, First}; }
  static Expr second() { return {Op::Global, Second}; }

  /// An operation that is proven to fit may as well be checked, or wrap.
  Handler handlerOf(const TokenInstruction& instruction) const {
    Op op = instruction.op;
    Safety safety = instruction.safety;
    for (const TokenInstruction& other : program.instructions)
      if (other.op == op && safety == Safety::Proven)
        safety = other.safety;
    return {std::max<int>(info(op).pops, 0), op, safety, hasOperand(op) ? 0 : instruction.folded.value_or(0)};
  }

  static int64_t numberOf(size_t handler) { return escapeHandler + 1 + int64_t(handler); }

  int64_t valueOf(const TokenInstruction& instruction, int64_t immediate) const {
    return instruction.takesLabel() ? addresses[immediate] : immediate;
  }

  void writeTables() {
    auto writeRow = [&](int64_t handler, int64_t nibbles, int64_t operand) {
      module.data.push_back((operand << countBits | nibbles) << handlerBits | handler);
    };
    for (const auto& [index, instruction] :
         llvm::zip(llvm::seq<size_t>(0, program.instructions.size()), program.instructions)) {
      for (unsigned escape = 0; index == program.shortInstructions && escape < program.escapes(); ++escape)
        writeRow(escapeHandler, 1, tables / nibbleValues + 1 + escape);
      writeRow(numberOf(llvm::find(handlers, handlerOf(instruction)) - handlers.begin()), instruction.operandNibbles,
               hasOperand(instruction.op) && instruction.folded ? valueOf(instruction, *instruction.folded) : 0);
    }
  }

  void pack() {
    unsigned capacity = module.wordBits / nibbleBits - 1, used = capacity;
    auto append = [&](int64_t nibble) {
      if (used == capacity) {
        module.data.push_back(1);
        used = 0;
      }
      module.data.back() += (nibble + nibbleValues - 1) << nibbleBits * used++;
    };
    for (const Token& token : program.tokens) {
      if (!token.instruction) {
        addresses[token.immediate] = int64_t(module.data.size());
        used = capacity;
        continue;
      }
      const TokenInstruction& instruction = program.instructions[*token.instruction];
      llvm::for_each(program.opcode(*token.instruction), append);
      for (unsigned index = instruction.operandNibbles; index--;)
        append(valueOf(instruction, token.immediate) >> nibbleBits * index & (nibbleValues - 1));
      // It returns to the next word.
      used = instruction.op == Op::Call ? capacity : used;
    }
  }

  FunctionId buildPusher() const {
    FunctionId id = module.addFunction(name, 1, 0);
    module.functions[id].isLarge = true;
    Builder code(module, module.functions[id]);
    code.store(get(Top), Variable{0}, anyRegion);
    code.setGlobal(Top, natural(get(Top) + 1));
    code.returnValues({});
    return id;
  }

  /// Puts the next nibble of the tokens below those of the operand.
  static void takeNibble(Builder& code) {
    code.when(less(get(Word), 2), [&] {
      code.setGlobal(Word, natural(load(get(Counter), textRegion)));
      code.setGlobal(Counter, natural(get(Counter) + 1));
    });
    code.setGlobal(Operand, natural((get(Operand) << nibbleBits) + (get(Word) & (nibbleValues - 1))));
    code.setGlobal(Word, get(Word) >> nibbleBits);
  }

  /// After: the registers have the handler, its operand, and what it pops.
  void decode(Builder& code) const {
    // It starts as after an escape to the first table.
    code.setGlobal(Chosen, escapeHandler);
    code.setGlobal(Operand, tables / nibbleValues);
    code.setGlobal(Count, 1);
    code.loop([&](Label decoded) {
      code.loopWhile(get(Count), [&] {
        takeNibble(code);
        code.setGlobal(Count, natural(get(Count), 1) - 1);
      });
      code.leaveIf(get(Chosen), decoded);
      code.setGlobal(Operand, natural(load(get(Operand), textRegion)));
      code.setGlobal(Chosen, get(Operand) & ((1 << handlerBits) - 1));
      code.setGlobal(Operand, get(Operand) >> handlerBits);
      code.setGlobal(Count, get(Operand) & ((1 << countBits) - 1));
      code.setGlobal(Operand, get(Operand) >> countBits);
    });
    for (auto [least, into] : {std::pair(2, Second), std::pair(1, First)}) {
      size_t others = llvm::count_if(handlers, [least = least](const Handler& each) { return each.pops < least; });
      code.when(!less(get(Chosen), numberOf(others)), [&, into = into] {
        code.setGlobal(Top, natural(get(Top) - 1));
        code.setGlobal(into, load(get(Top), anyRegion));
      });
    }
  }

  /// A chain of tests for one number after another, of which a back end can make a switch.
  void choose(Builder& code, size_t index, Label end) const {
    if (index + 1 == handlers.size())
      return handle(code, handlers[index], end);
    code.when(
        equal({Op::Global, Chosen, {numberOf(0), numberOf(handlers.size() - 1)}}, numberOf(index)),
        [&] { handle(code, handlers[index], end); }, [&] { choose(code, index + 1, end); });
  }

  /// Either leaves in `First` what is to be pushed, or leaves `end`.
  void handle(Builder& code, const Handler& handler, Label end) const {
    auto jumpTo = [&](Expr address) {
      code.setGlobal(Counter, natural(std::move(address)));
      code.setGlobal(Word, 0);
    };
    auto jump = [&] { jumpTo(get(Operand)); };
    switch (handler.op) {
    case Op::Const: return code.setGlobal(First, get(Operand));
    case Op::Local: return code.setGlobal(First, load(get(Operand) + slots, anyRegion));
    case Op::RootCount: return code.setGlobal(First, stack - variables);
    case Op::Root: return code.setGlobal(First, load(natural(first()) + variables, anyRegion));
    case Op::SetLocal: code.store(get(Operand) + slots, first(), anyRegion); break;
    case Op::Jump: jump(); break;
    case Op::JumpIf: code.when(first(), jump); break;
    case Op::JumpUnless: code.when(!first(), jump); break;
    case Op::Call:
      code.setGlobal(First, load(returnsTop, anyRegion));
      code.store(first(), get(Counter), anyRegion);
      code.store(returnsTop, natural(first()) + 1, anyRegion);
      jump();
      break;
    case Op::Return:
      code.setGlobal(First, natural(load(returnsTop, anyRegion), 1) - 1);
      code.store(returnsTop, first(), anyRegion);
      jumpTo(load(first(), anyRegion));
      break;
    default: return perform(code, handler, end);
    }
    code.leave(end);
  }

  void perform(Builder& code, const Handler& handler, Label end) const {
    assert(handler.pops <= 2 && "no more are popped");
    std::vector<Expr> operands{first(), second()};
    if (handler.op == Op::DivMod)
      operands = {natural(first()), natural(second(), 1)};
    operands.resize(handler.pops);
    if (isValue(handler.op)) {
      Expr node(handler.op, handler.immediate);
      node.safety = handler.safety;
      node.operands = std::move(operands);
      return code.setGlobal(First, std::move(node));
    }
    auto results = code.perform(handler.op, handler.immediate, std::move(operands));
    if (results.empty())
      return info(handler.op).kind == OpKind::Terminator ? void() : code.leave(end);
    code.setGlobal(First, results.back());
    for (Variable result : llvm::makeArrayRef(results).drop_back())
      code.call(pusher, {result});
  }

  Module& module;
  const TokenProgram& program;
  std::vector<Handler> handlers;
  std::vector<int64_t> addresses; ///< Of the labels.
  // Where each part of memory starts.
  const int64_t variables = int64_t(module.data.size()), slots = module.heapStart(), stack = slots + program.slots,
                tables = int64_t(llvm::alignTo(stack + stackDepth, nibbleValues));
  const int64_t returnsTop; ///< The slot that has the top of the return stack.
  FunctionId pusher = 0;
};

} // namespace

std::optional<Interpreted> interpretCompactly(Module& module) {
  // A row must fit a word. A longer program would be beyond the addresses, and slow to search for sequences.
  constexpr size_t mostInstructions = 20'000;
  if (module.wordBits < 32 || countInstructions(module) > mostInstructions)
    return {};
  expandMissing(module, supportOf, Goal::Size);
  forgetRegions(module);
  mergeFunctions(module);
  limitStackDepth(module, stackDepth);
  // Shared sequences are called too, so the room that the return stack needs shows only in the tokens.
  CallGraph graph(module);
  const TokenCosts costs{.addressNibbles = addressNibbles,
                         .instructionCost = 6,
                         .foldedNibbleCost = 1,
                         .globalsAreSlots = true,
                         .sharesSequences = !graph.hasRecursion(),
                         .callPadding = 2};
  const Module prepared = module;
  for (int64_t room = graph.longestChain();; module = prepared) {
    MemoryStack returns = *saveLocalsAcrossRecursion(module, room);
    std::map<int64_t, int64_t> constants = moveLongConstantsToMemory(module);
    std::optional<TokenProgram> program = encodeTokens(module, costs, [](FunctionId) { return true; });
    if (!program)
      return {};
    if (int64_t needed = costs.sharesSequences ? deepestCalls(*program) : room; needed > room) {
      room = needed;
      continue;
    }
    Interpreted result = describeTokens(module, *program);
    CompactMachine machine(module, *program, returns);
    if (!machine.layOut(constants))
      return {};
    machine.build();
    removeUnusedFunctions(module);
    // With this goal, the registers stay globals.
    optimizeExpansions(module, Goal::Debugging);
    return result;
  }
}

} // namespace nzc::ir
