#include "ir/isa/token_machine.h"

#include "ir/call_graph.h"
#include "ir/lowering/outline.h"
#include "ir/lowering/reserved_memory.h"
#include "ir/lowering/static_frames.h"
#include "ir/passes/passes.h"
#include "ir/run_counts.h"

namespace nzc::ir {
namespace {

constexpr unsigned stackDepth = 6, globalsKept = 6;

/// Makes a function of each nest of loops that is small enough, so that it can be native when its caller is not.
void outlineLoops(Module& module, FunctionId id) {
  constexpr size_t largestOutlined = 400;
  outline(module, module.functions[id], [](const Stmt& stmt) {
    return (stmt.op == Op::Loop || contains(stmt.body, Op::Loop)) && countInstructions(stmt.body) <= largestOutlined &&
           isSelfContained(stmt);
  });
}

/// A native function cannot call tokens, so each comes with all that it calls. Recursion is left to the tokens.
std::vector<bool> chooseNative(const Module& module, size_t budget) {
  CallGraph graph(module);
  std::vector<double> heat = estimateCalls(module);
  std::vector<FunctionId> candidates;
  for (FunctionId id : graph.calleesFirst()) {
    double runs = 0;
    forEachStmtWithRuns(module.functions[id].body, heat[id], [&](const Stmt&, double times) { runs += times; });
    heat[id] = runs / double(countInstructions(module.functions[id].body));
    if (id && !graph.isRecursive(id) &&
        llvm::all_of(graph.callees(id), [&](FunctionId callee) { return llvm::is_contained(candidates, callee); }))
      candidates.push_back(id);
  }
  llvm::stable_sort(candidates, [&](FunctionId a, FunctionId b) { return heat[a] > heat[b]; });
  std::vector<bool> isNative(module.functions.size());
  constexpr unsigned mostEntered = 80; // Each takes an opcode.
  unsigned entered = 0;
  for (FunctionId id : candidates) {
    std::vector<FunctionId> needed{id};
    size_t size = 0;
    for (size_t next = 0; next < needed.size() && !isNative[id]; ++next) {
      size += countInstructions(module.functions[needed[next]].body);
      for (FunctionId callee : graph.callees(needed[next]))
        if (!isNative[callee] && !llvm::is_contained(needed, callee))
          needed.push_back(callee);
    }
    if (isNative[id] || size > budget || entered + needed.size() > mostEntered)
      continue;
    budget -= size;
    entered += needed.size();
    for (FunctionId member : needed)
      isNative[member] = true;
  }
  return isNative;
}

/// Tokens are packed into words from the lowest nibble, and opcode 0 is the empty rest of a word.
class Machine {
public:
  Machine(Module& module, const TokenProgram& program, const MemoryStack& returns)
      : module(module), program(program), returns(returns), addresses(program.labels) {
    // Addresses in reserved memory are already in the code, so the tokens go after it, and it counts as data.
    firstSlot = module.heapStart();
    module.reservedWords += program.slots;
    int64_t start = module.heapStart();
    module.variablesInData = {int64_t(module.data.size()), std::exchange(module.reservedWords, 0)};
    for (int pass = 0; pass < 2; ++pass) {
      module.data.resize(start);
      pack();
    }
    module.globals += 2 + stackDepth;
    buildHelpers();
    Function& entry = module.functions[0] = {"<interpreter>"};
    Builder code(module, entry);
    code.setGlobal(counter, start);
    code.loop([&](Label) { code.block([&](Label next) { step(code, next); }); });
  }

private:
  void pack() {
    unsigned capacity = module.wordBits / 4 - 1, used = capacity;
    for (const Token& token : program.tokens) {
      if (!token.instruction) {
        addresses[token.immediate] = int64_t(module.data.size());
        used = capacity;
        continue;
      }
      const TokenInstruction& instruction = program.instructions[*token.instruction];
      auto opcode = program.opcode(*token.instruction);
      if (used + opcode.size() + instruction.operandNibbles > capacity) {
        module.data.push_back(0);
        used = 0;
      }
      for (int64_t nibble : opcode)
        module.data.back() |= nibble << 4 * used++;
      if (instruction.operandNibbles)
        module.data.back() |= valueOf(instruction, token.immediate) << 4 * used;
      used = instruction.op == Op::Call && !instruction.isNativeCall ? capacity : used + instruction.operandNibbles;
    }
  }

  int64_t valueOf(const TokenInstruction& instruction, int64_t immediate) const {
    return instruction.takesLabel() ? addresses[immediate] : immediate;
  }
  static Expr natural(unsigned global) { return {Op::Global, global, {0, Range().high}}; }

  FunctionId helper(std::string name, unsigned parameters, unsigned results, llvm::function_ref<void(Builder&)> write) {
    FunctionId id = module.addFunction(std::move(name), parameters, results);
    module.functions[id].isLarge = true;
    Builder code(module, module.functions[id]);
    write(code);
    return id;
  }

  void buildHelpers() {
    pusher = helper("<interpreter>", 1, 0, [&](Builder& code) {
      for (unsigned depth = stackDepth; --depth;)
        code.setGlobal(stack + depth, {Op::Global, stack + depth - 1});
      code.setGlobal(stack, Variable{0});
      code.returnValues({});
    });
    popper = helper("<interpreter>", 0, 1, [&](Builder& code) {
      Variable top = code.let({Op::Global, stack});
      for (unsigned depth = 0; depth < stackDepth; ++depth)
        code.setGlobal(stack + depth, depth + 1 < stackDepth ? Expr(Op::Global, stack + depth + 1) : Expr(0));
      code.returnValues({top});
    });
    for (int64_t nibbles = 1; nibbles <= 4; ++nibbles)
      takers.push_back(helper("<interpreter>", 0, 1, [&](Builder& code) {
        Variable taken = code.let(natural(word) & ((1 << 4 * nibbles) - 1));
        code.setGlobal(word, natural(word) >> 4 * nibbles);
        code.returnValues({taken});
      }));
  }

  void step(Builder& code, Label next) {
    code.when(!natural(word), [&] {
      code.setGlobal(word, load(natural(counter), textRegion));
      code.setGlobal(counter, natural(counter) + 1);
    });
    std::map<uint8_t, std::vector<unsigned>> byFirstNibble;
    for (unsigned index = 0; index < program.instructions.size(); ++index)
      byFirstNibble[program.opcode(index)[0]].push_back(index);
    Variable first = code.call(takers[0], {})[0];
    for (const auto& group : byFirstNibble)
      code.when(equal(first, group.first), [&] {
        if (group.second[0] < program.shortInstructions) {
          run(code, program.instructions[group.second[0]]);
        } else {
          Variable second = code.call(takers[0], {})[0];
          for (unsigned index : group.second)
            code.when(equal(second, program.opcode(index)[1]), [&] {
              run(code, program.instructions[index]);
              code.leave(next);
            });
        }
        code.leave(next);
      });
  }

  void run(Builder& code, const TokenInstruction& instruction) {
    auto push = [&](Expr value) { code.call(pusher, {std::move(value)}); };
    auto pop = [&]() -> Expr { return code.call(popper, {})[0]; };
    Expr operand = instruction.folded ? Expr(valueOf(instruction, *instruction.folded))
                                      : code.call(takers[instruction.operandNibbles - 1], {})[0];
    auto jump = [&] {
      code.setGlobal(counter, operand);
      code.setGlobal(word, 0);
    };
    switch (instruction.op) {
    case Op::Const: return push(operand);
    case Op::Append: return push(apply(Op::Shl, pop(), 12, Safety::Wrapping) + operand);
    case Op::Local: return push(load(operand + firstSlot, anyRegion));
    case Op::SetLocal: return code.store(operand + firstSlot, pop(), anyRegion);
    case Op::Jump: return jump();
    case Op::JumpIf: return code.when(pop(), jump);
    case Op::JumpUnless: return code.when(!pop(), jump);
    case Op::Return: {
      Variable address = code.fresh();
      returns.pop(code, address);
      operand = address;
      return jump();
    }
    default: break;
    }
    if (instruction.takesLabel()) {
      returns.push(code, natural(counter));
      return jump();
    }
    const Function* callee = instruction.isNativeCall ? &module.functions[operand.immediate] : nullptr;
    std::vector<Expr> operands(callee ? callee->parameters : info(instruction.op).pops);
    for (Expr& value : llvm::reverse(operands))
      value = pop();
    if (isValue(instruction.op)) {
      Expr node(instruction.op, operand.immediate);
      node.safety = instruction.safety;
      node.operands = std::move(operands);
      return push(std::move(node));
    }
    for (Variable result :
         code.perform(instruction.op, operand.immediate, std::move(operands), callee ? callee->results : 0))
      push(result);
  }

  Module& module;
  const TokenProgram& program;
  const MemoryStack& returns;
  std::vector<int64_t> addresses;
  int64_t firstSlot = 0;
  const unsigned counter = module.globals, word = counter + 1, stack = counter + 2;
  FunctionId pusher = 0, popper = 0;
  std::vector<FunctionId> takers;
};

} // namespace

Interpreted describeTokens(const Module& module, const TokenProgram& program) {
  Interpreted result{print(module, program), {}};
  for (const Token& token : program.tokens)
    if (token.instruction)
      result.nibbles[module.functions[token.function].name] +=
          program.opcode(*token.instruction).size() + program.instructions[*token.instruction].operandNibbles;
  return result;
}

std::optional<Interpreted> interpretColdCode(Module& module, size_t nativeInstructions) {
  // The longest token must fit a word.
  if (module.wordBits < 32)
    return {};
  forgetRegions(module);
  mergeFunctions(module);
  for (FunctionId id = 0, count = module.functions.size(); nativeInstructions && id < count; ++id)
    if (countInstructions(module.functions[id].body) > nativeInstructions / 4)
      outlineLoops(module, id);
  std::vector<bool> isNative = chooseNative(module, nativeInstructions);
  moveGlobalsToMemory(module, globalsKept);
  limitStackDepth(module, stackDepth);
  MemoryStack returns = *saveLocalsAcrossRecursion(module, CallGraph(module).longestChain());
  isNative.resize(module.functions.size());

  const TokenCosts costs{4, 1, 150, 0, false, false, false};
  std::optional<TokenProgram> program = encodeTokens(module, costs, [&](FunctionId id) { return !isNative[id]; });
  if (!program)
    return {};
  Interpreted result = describeTokens(module, *program);
  Machine built(module, *program, returns);
  removeUnusedFunctions(module);
  return result;
}

} // namespace nzc::ir
