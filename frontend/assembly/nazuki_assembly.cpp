// The top of the stack lives in locals. If its depth at each label is fixed, that is all of it; otherwise the rest is
// in memory. Within a block of code, values are only named, and move at its end.
#include "frontend/assembly/nazuki_assembly.h"

#include "ir/builder.h"
#include "ir/source/lines.h"

#include <set>

namespace nzc::frontend {
namespace {

using ir::Expr;
using ir::Op;

struct Mnemonic {
  llvm::StringLiteral name;
  unsigned pops, pushes;
  char operand = 0; ///< `n` for a number, `l` for a label, `t` for a text.
};

constexpr Mnemonic mnemonics[] = {
    {"const", 0, 1, 'n'}, {"dup", 1, 2},       {"drop", 1, 0},    {"get", 0, 1, 'n'},   {"set", 1, 0, 'n'},
    {"not", 1, 1},        {"and", 2, 1},       {"or", 2, 1},      {"xor", 2, 1},        {"shl", 2, 1},
    {"shr_u", 2, 1},      {"shr_s", 2, 1},     {"inc", 1, 1},     {"add", 2, 1},        {"sub", 2, 1},
    {"mul10", 1, 1},      {"mul", 2, 1},       {"eqz", 1, 1},     {"nez", 1, 1},        {"eq", 2, 1},
    {"ne", 2, 1},         {"lt_s", 2, 1},      {"le_s", 2, 1},    {"gt_s", 2, 1},       {"ge_s", 2, 1},
    {"lt_u", 2, 1},       {"le_u", 2, 1},      {"gt_u", 2, 1},    {"ge_u", 2, 1},       {"scan", 0, 1},
    {"print", 1, 0},      {"getc", 0, 1},      {"putc", 1, 0},    {"write", 0, 0, 't'}, {"load", 1, 1},
    {"store", 2, 0},      {"jump", 0, 0, 'l'}, {"jz", 1, 0, 'l'}, {"jnz", 1, 0, 'l'},   {"jeq", 2, 0, 'l'}};

constexpr size_t mostLabels = 1000;
constexpr int64_t deepestReach = 1000, widestWindow = 8;
constexpr ir::Region stackRegion = ir::textRegion + 1, heapRegion = stackRegion + 1;

struct Instruction {
  const Mnemonic* mnemonic;
  llvm::StringRef word, operand;
  unsigned line;
  int64_t number = 0; ///< For a jump, the block.

  /// How many values the stack must hold before it.
  int64_t depthNeeded() const {
    bool isSlotAccess = word == "get" || word == "set";
    return mnemonic->pops + (!isSlotAccess ? 0 : number < 0 ? -number : number + 1);
  }
  int64_t depthChange() const { return int64_t(mnemonic->pushes) - mnemonic->pops; }
  bool prints() const { return word == "print" || word == "putc" || word == "write"; }
};

struct Block {
  std::vector<Instruction> instructions;
  std::optional<int64_t> depth;      ///< Of the values that have names.
  std::optional<int64_t> leastDepth; ///< Of the whole stack, on any run that does not reach outside it.
  bool startsLoop = false;
  std::optional<ir::Body> code;
};

Expr wrapping(Op op, Expr left, Expr right) {
  return ir::apply(op, std::move(left), std::move(right), ir::Safety::Wrapping);
}

Expr compute(llvm::StringRef name, const Expr& a, const Expr& b) {
  if (name == "shr_u")
    return (a >> (b & 31)) & ~wrapping(Op::Shl, -2, 31 - (b & 31));
  if (name.consume_back("_u"))
    return compute(name, a ^ INT32_MIN, b ^ INT32_MIN);
  name.consume_back("_s");
  const std::map<llvm::StringRef, Expr> results{{"not", ~a},
                                                {"and", a & b},
                                                {"or", a | b},
                                                {"xor", a ^ b},
                                                {"shl", wrapping(Op::Shl, a, b & 31)},
                                                {"shr", a >> (b & 31)},
                                                {"inc", wrapping(Op::Add, a, 1)},
                                                {"add", wrapping(Op::Add, a, b)},
                                                {"sub", wrapping(Op::Sub, a, b)},
                                                {"mul10", wrapping(Op::Mul, a, 10)},
                                                {"mul", wrapping(Op::Mul, a, b)},
                                                {"eqz", !a},
                                                {"nez", !!a},
                                                {"eq", equal(a, b)},
                                                {"ne", !equal(a, b)},
                                                {"lt", less(a, b)},
                                                {"le", !less(b, a)},
                                                {"gt", less(b, a)},
                                                {"ge", !less(a, b)}};
  return results.at(name);
}

std::string unescape(llvm::StringRef quoted) {
  std::string text;
  for (size_t index = 1; index + 1 < quoted.size(); ++index) {
    bool isEscape = quoted[index] == '\\';
    char byte = quoted[index += isEscape];
    text += !isEscape ? byte : byte == 'n' ? '\n' : byte == 't' ? '\t' : byte == 'r' ? '\r' : byte == '0' ? '\0' : byte;
  }
  return text;
}

class Translator {
public:
  Translator(const Source& source, Diagnostics& diagnostics) : diagnostics(diagnostics) {
    module.files = {source.name};
    read(parseLines(source, ";", diagnostics));
    if (diagnostics.hasErrors())
      return;
    isFixed = findDepths();
    if (!isFixed)
      keepStackInMemory();
    emitBlocks();
  }

  ir::Module module{.globals = 1, .regions = heapRegion + 1, .mayLeaveLineOpen = true};

private:
  void read(const std::vector<Line>& lines) {
    llvm::StringMap<size_t> labels;
    for (const Line& line : lines)
      for (llvm::ArrayRef<llvm::StringRef> words = line.words; !words.empty();) {
        llvm::StringRef word = words.front();
        const auto* mnemonic = llvm::find_if(mnemonics, [&](const Mnemonic& row) { return row.name == word; });
        if (word.consume_back(":")) {
          if (!labels.try_emplace(word, blocks.size()).second)
            diagnostics.error(word, "the label `" + word + "` is defined twice");
          if (blocks.size() > mostLabels)
            return diagnostics.error(word, "a program may have " + llvm::Twine(mostLabels) + " labels");
          blocks.emplace_back();
          words = words.drop_front();
        } else if (mnemonic == std::end(mnemonics) || (mnemonic->operand && words.size() < 2)) {
          diagnostics.error(word, mnemonic == std::end(mnemonics) ? "there is no instruction `" + word + "`"
                                                                  : "`" + word + "` needs an operand");
          break;
        } else {
          blocks.back().instructions.push_back({mnemonic, word, mnemonic->operand ? words[1] : "", line.number});
          words = words.drop_front(mnemonic->operand ? 2 : 1);
        }
      }
    for (size_t index = 0; index < blocks.size(); ++index)
      for (Instruction& instruction : blocks[index].instructions)
        readOperand(instruction, index, labels);
  }

  void readOperand(Instruction& instruction, size_t block, const llvm::StringMap<size_t>& labels) {
    llvm::StringRef operand = instruction.operand;
    int64_t& number = instruction.number;
    usesHeap |= instruction.word == "load" || instruction.word == "store";
    if (instruction.mnemonic->operand == 'n') {
      ir::Range allowed =
          instruction.word == "const" ? ir::Range{INT32_MIN, UINT32_MAX} : ir::Range{-deepestReach, deepestReach};
      if (!llvm::to_integer(operand.drop_front(operand.startswith("+")), number, 10) || !allowed.contains(number))
        diagnostics.error(operand,
                          "expected a number from " + llvm::Twine(allowed.low) + " to " + llvm::Twine(allowed.high));
      number = int32_t(number);
    } else if (instruction.mnemonic->operand == 'l') {
      if (!(number = int64_t(labels.lookup(operand))))
        diagnostics.error(operand, "there is no label `" + operand + "`");
      blocks[number].startsLoop |= size_t(number) <= block;
    } else if (instruction.mnemonic->operand == 't' &&
               (operand.size() < 2 || operand.front() != '"' || operand.back() != '"')) {
      diagnostics.error(operand, "expected a text in double quotes");
    }
  }

  /// False if a label is reached with two depths, or something reaches outside the stack.
  bool findDepths(size_t index = 0, int64_t depth = 0) {
    if (index == blocks.size() || blocks[index].depth)
      return index == blocks.size() || blocks[index].depth == depth;
    blocks[index].depth = depth;
    for (const Instruction& instruction : blocks[index].instructions) {
      if (depth < instruction.depthNeeded() || depth - instruction.mnemonic->pops > deepestReach)
        return false;
      depth += instruction.depthChange();
      if (instruction.mnemonic->operand == 'l' && !findDepths(instruction.number, depth))
        return false;
      if (instruction.word == "jump")
        return true;
    }
    return findDepths(index + 1, depth);
  }

  /// The values that a block is sure to use before it prints or jumps.
  static int64_t depthNeededAtOnce(const Block& block) {
    int64_t needed = 0, change = 0;
    for (const Instruction& instruction : block.instructions) {
      needed = std::max(needed, instruction.depthNeeded() - change);
      change += instruction.depthChange();
      if (instruction.mnemonic->operand == 'l' || instruction.prints())
        break;
    }
    return needed;
  }

  /// An instruction that has run proves that the values it needed were there.
  void findLeastDepths() {
    std::set<size_t> waiting;
    auto arrive = [&](size_t index, int64_t depth) {
      if (index == blocks.size())
        return;
      depth = std::min(std::max(depth, depthNeededAtOnce(blocks[index])), deepestReach);
      if (!blocks[index].leastDepth || depth < *blocks[index].leastDepth) {
        blocks[index].leastDepth = depth;
        waiting.insert(index);
      }
    };
    for (arrive(0, 0); !waiting.empty();) {
      size_t index = waiting.extract(waiting.begin()).value();
      int64_t depth = *blocks[index].leastDepth;
      bool fallsThrough = true;
      for (const Instruction& instruction : blocks[index].instructions) {
        depth = std::max(depth, instruction.depthNeeded()) + instruction.depthChange();
        if (instruction.mnemonic->operand == 'l')
          arrive(instruction.number, depth);
        if (!(fallsThrough = instruction.word != "jump"))
          break;
      }
      if (fallsThrough)
        arrive(index + 1, depth);
    }
  }

  /// Each label then names as many values as the first jump to it has, if every other jump is sure to have them too.
  void keepStackInMemory() {
    findLeastDepths();
    for (Block& block : llvm::drop_begin(blocks))
      block.depth.reset();
    ir::Builder pushing(module, module.functions[push = module.addFunction("push", 1, 0)]);
    pushing.store(address(pushing, inMemory, stackRegion), ir::Variable{0}, stackRegion);
    pushing.setGlobal(0, inMemory + 1);
    pushing.returnValues({});
    ir::Builder popping(module, module.functions[pop = module.addFunction("pop", 0, 1)]);
    popping.trapIf(!inMemory, ir::error::index);
    Expr lower = inMemory - 1;
    lower.range = module.addresses();
    popping.setGlobal(0, lower);
    popping.returnValues({load(usesHeap ? inMemory + inMemory : inMemory, stackRegion)});
    pushing.function.isLarge = popping.function.isLarge = true;
  }

  ir::Variable slot(size_t index) {
    while (slots.size() <= index)
      slots.push_back(code.fresh());
    return slots[index];
  }

  /// The stack and the heap take turns if both are in memory.
  Expr address(ir::Builder& code, Expr index, ir::Region region) const {
    index = code.share(std::move(index));
    code.trapIf(less(index, 0), ir::error::index);
    code.trapIf(!less(index, Expr(Op::HeapEnd, 0) >> (usesHeap && !isFixed)), ir::error::index);
    return usesHeap && !isFixed ? index + index + (region == heapRegion) : index;
  }

  /// Moves values to or from memory until `count` are named.
  void resize(size_t count) {
    for (; stack.size() > count; stack.pop_front())
      code.call(push, {stack.front()});
    while (stack.size() < count)
      stack.emplace_front(code.call(pop, {})[0]);
  }

  void settle(size_t block) {
    if (!blocks[block].depth)
      blocks[block].depth = std::min({int64_t(stack.size()), widestWindow, *blocks[block].leastDepth});
    resize(*blocks[block].depth);
    for (Expr& value : stack)
      value = code.let(value);
    for (size_t index = 0; index < stack.size(); ++index)
      code.set(slot(index), stack[index]);
  }

  void emitJump(size_t from, size_t to) {
    std::deque<Expr> before = stack;
    settle(to);
    if (to <= from)
      code.set(resumeAt, int64_t(to));
    code.leave(to <= from ? again : firstLabel + to);
    stack = std::move(before);
  }

  void emitSlotAccess(int64_t number, std::optional<Expr> value) {
    if (number >= 0 && !isFixed) {
      resize(0);
      code.trapIf(!less(number, inMemory), ir::error::index);
      Expr cell = address(code, number, stackRegion);
      return value ? code.store(cell, *value, stackRegion) : stack.push_back(code.let(load(cell, stackRegion)));
    }
    resize(std::max<int64_t>(int64_t(stack.size()), -number));
    Expr& named = stack[number < 0 ? stack.size() + number : number];
    value ? void(named = *value) : stack.push_back(Expr(named));
  }

  Expr scan() {
    ir::Variable value = code.fresh();
    code.loop([&](ir::Label found) {
      auto read = code.perform(Op::ReadInt);
      code.set(value, read[0]);
      code.leaveIf(read[1] | read[3], found);
    });
    return value;
  }

  void emit(const Instruction& instruction, size_t block) {
    const auto& [mnemonic, word, operand, line, number] = instruction;
    code.place.line = line;
    resize(std::max<size_t>(stack.size(), mnemonic->pops));
    std::vector<Expr> popped(stack.end() - mnemonic->pops, stack.end());
    stack.resize(stack.size() - mnemonic->pops);
    popped.resize(2);
    const Expr &a = popped[0], &b = popped[1];
    if (word == "get" || word == "set")
      emitSlotAccess(number, word == "set" ? std::optional(a) : std::nullopt);
    else if (mnemonic->operand == 'l')
      code.when(word == "jump" ? 1 : word == "jnz" ? a : equal(a, b), [&] { emitJump(block, instruction.number); });
    else if (word == "const" || word == "dup" || word == "drop")
      stack.insert(stack.end(), mnemonic->pushes, word == "const" ? number : a);
    else if (word == "print" || word == "putc")
      code.perform(word == "print" ? Op::WriteInt : Op::WriteByte, 0, {word == "print" ? a : a & 255});
    else if (word == "write")
      code.writeText(unescape(operand));
    else if (word == "store")
      code.store(address(code, a, heapRegion), b, heapRegion);
    else
      stack.push_back(code.let(word == "scan"   ? scan()
                               : word == "getc" ? code.perform(Op::ReadByte)[0]
                               : word == "load" ? load(address(code, a, heapRegion), heapRegion)
                                                : compute(word, a, b)));
  }

  /// Each label is the end of a block that holds all the code before it. A jump back goes round one loop.
  void emitBlocks() {
    firstLabel = std::exchange(code.function.labels, code.function.labels + blocks.size());
    auto isWaiting = [](const Block& block) { return block.depth && !block.code; };
    for (auto next = blocks.begin(); next != blocks.end(); next = llvm::find_if(blocks, isWaiting))
      next->code = code.capture([&] { emitBlock(next - blocks.begin()); });
    ir::Body body = code.capture([&] {
      for (size_t index = 1; index < blocks.size(); ++index)
        if (blocks[index].startsLoop)
          code.leaveIf(equal(resumeAt, int64_t(index)), firstLabel + index);
    });
    for (size_t index = 0; index < blocks.size(); ++index) {
      if (index)
        body = ir::Body{{Op::Block, int64_t(firstLabel + index), {}, {}, {}, std::move(body)}};
      ir::append(body, std::move(blocks[index].code).value_or(ir::Body()));
    }
    code.loop([&](ir::Label) { code.emit(ir::Stmt{Op::Block, again, {}, {}, {}, std::move(body)}); });
  }

  void emitBlock(size_t index) {
    stack.clear();
    while (int64_t(stack.size()) < *blocks[index].depth)
      stack.emplace_back(slot(stack.size()));
    for (const Instruction& instruction : blocks[index].instructions) {
      emit(instruction, index);
      if (instruction.word == "jump")
        return;
    }
    index + 1 < blocks.size() ? settle(index + 1) : code.returnValues({});
  }

  Diagnostics& diagnostics;
  ir::Builder code{module, module.functions[module.addFunction("main", 0, 0)]};
  std::vector<Block> blocks{1};
  bool isFixed = false, usesHeap = false;
  std::deque<Expr> stack;
  std::vector<ir::Variable> slots;
  const Expr inMemory{Op::Global, 0};
  ir::FunctionId push = 0, pop = 0;
  ir::Variable resumeAt = code.let(0);
  ir::Label again = code.freshLabel(), firstLabel = 0;
};

} // namespace

ir::Module lowerNazukiAssembly(const Source& source, Diagnostics& diagnostics) {
  return Translator(source, diagnostics).module;
}

} // namespace nzc::frontend
