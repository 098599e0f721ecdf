#include "backends/click4/assembly/assembly.h"
#include "backends/click4/assembly/label_table.h"
#include "backends/click4/tables.h"
#include "ir/source/lines.h"

#include <llvm/ADT/StringSwitch.h>

namespace nzc::click4 {
namespace {

using Words = llvm::ArrayRef<llvm::StringRef>;

constexpr unsigned spriteSide = 8, spriteStart = (side - spriteSide) * side, mostCalls = 256;
constexpr std::array<llvm::StringLiteral, 16> colourNames{"black",   "red",     "orange", "yellow", "lime", "green",
                                                          "emerald", "mint",    "cyan",   "azure",  "blue", "indigo",
                                                          "purple",  "magenta", "pink",   "white"};

class ExtendedAssembler {
public:
  ExtendedAssembler(Assembler& code, const Source& source, unsigned page, bool isInline)
      : code(code), page(page), isInline(isInline), lines(parseLines(source, ";;", diagnostics)),
        labels(code, diagnostics) {
    for (unsigned value = 0; value < 16; ++value) {
      constants[colourNames[value]] = constants[soundNames[value]] = value;
      if (value < keyNames.size())
        constants["key_" + keyNames[value].str()] = 1 << value;
    }
    constants["alt1"] = constants["meow"];
    llvm::erase_if(lines, [&](const Line& line) { return declare(line.words); });
  }

  llvm::Expected<Image> assembleCartridge(bool isStrict) {
    emitStart(isStrict);
    emitLines();
    emitReturns();
    emitHeapAndSprites();
    Image image = labels.finish(texts);
    if (llvm::Error errors = diagnostics.takeErrors())
      return errors;
    return image;
  }

  llvm::Error assembleInline() {
    emitLines();
    labels.reportUndefined();
    return diagnostics.takeErrors();
  }

private:
  struct Block {
    unsigned address, size, value;
  };

  bool hasOperands(Words words, size_t count) {
    if (words.size() != count + 1)
      diagnostics.error(words[std::min(count + 1, words.size() - 1)],
                        "`" + words[0] + "` takes " + llvm::Twine(count) + (count == 1 ? " operand" : " operands"));
    return words.size() == count + 1;
  }

  unsigned number(llvm::StringRef word, unsigned largest = 15) {
    std::string name = word.lower();
    llvm::StringRef digits = name;
    unsigned value = constants.lookup(name);
    if ((!constants.count(name) && !llvm::to_integer(digits, value, 10) &&
         !(digits.consume_front("b") && llvm::to_integer(digits, value, 2))) ||
        value > largest)
      return diagnostics.error(word, "expected a number from 0 to " + llvm::Twine(largest) + ", not `" + word + "`"), 0;
    return value;
  }

  Register registerNamed(llvm::StringRef word) {
    llvm::StringRef name = aliases.count(word.lower()) ? aliases[word.lower()] : word;
    unsigned index = 0;
    if (!name.consume_front_insensitive("r") || !llvm::to_integer(name, index, 10) || index > 15)
      return diagnostics.error(word, "expected a register from r0 to r15, not `" + word + "`"), R0;
    return Register(index);
  }

  Label label(llvm::StringRef word) { return labels.use(word.drop_front(word.startswith("@"))); }

  /// Takes the lines that make no code. They hold for the whole file.
  bool declare(Words words) {
    std::string name = words[0].lower();
    if (isInSprites) {
      for (llvm::StringRef word : words)
        sprites.push_back(number(word));
      lastSpriteWord = words.back();
      return true;
    }
    if (isInline && llvm::is_contained(std::array{"#alloc", "#array", "==", "call", "ret", "push", "pop"}, name)) {
      diagnostics.error(words[0], "`" + words[0] + "` is only for a whole program");
    } else if (name == "==") {
      isInSprites = true;
      if (hasOperands(words, 1) && !words[1].equals_insensitive("sprites"))
        diagnostics.error(words[1], "the only section is `== sprites`");
    } else if (name == "#define" && hasOperands(words, 2)) {
      if (words[2].startswith_insensitive("r") && llvm::all_of(words[2].drop_front(), llvm::isDigit))
        aliases[words[1].lower()] = words[2];
      else
        constants[words[1].lower()] = number(words[2]);
    } else if ((name == "#alloc" && hasOperands(words, 2)) || (name == "#array" && hasOperands(words, 3))) {
      allocate(words[1], name == "#array" ? std::max(number(words[2], 16), 1U) : 0, number(words.back()));
    } else {
      return name == "#define" || name == "#alloc" || name == "#array";
    }
    return true;
  }

  /// An array has a run of 16 cells to itself, so that its index is R2.
  void allocate(llvm::StringRef name, unsigned arraySize, unsigned value) {
    if (heapStart < side)
      return diagnostics.error(name, "the heap is full");
    heapStart = arraySize ? heapStart / 16 * 16 - 16 : heapStart - 1;
    if (!heap.try_emplace(name.lower(), Block{heapStart, arraySize, value}).second)
      diagnostics.error(name, "`" + name + "` is allocated twice");
  }

  const Line* firstOf(std::initializer_list<llvm::StringRef> names) const {
    auto found =
        llvm::find_if(lines, [&](const Line& line) { return llvm::is_contained(names, line.words[0].lower()); });
    return found == lines.end() ? nullptr : &*found;
  }

  /// Memory outlasts a run, so whatever the program may change is set here.
  void emitStart(bool isStrict) {
    const Line* tables = firstOf({"cmp", "add", "sub", "mul", "div", "add8", "sub8", "mul8", "div8"});
    const Line* stack = firstOf({"push", "pop", "call", "ret"});
    for (const Line* line : {tables, stack})
      if (line && isStrict)
        diagnostics.error(line->words[0], "this needs the memory past the cartridge, which --strict-ram forbids");
    code.known.fill(0);
    if (tables)
      buildTables(code, {.page = page, .withZeros = false});
    code.mark("start");
    if (stack)
      emitEmptyStack(code);
    for (const Block& block : llvm::make_second_range(heap))
      for (unsigned index = 0; index < std::max(block.size, 1U); ++index) {
        code.point(coordinates(block.address + index));
        code.set(R0, block.value);
        code.save();
      }
    for (Register changed : {R0, R1, R2, R3, R4, R7, R8})
      if (tables || changed <= R4)
        code.set(changed, 0U);
  }

  void emitLines() {
    size_t skipped = 0; // Nibbles that the last `crsz` has yet to pass.
    for (const Line& line : lines) {
      Words words = line.words;
      for (; !words.empty() && words[0].startswith("@"); words = words.drop_front())
        labels.define(words[0].drop_front());
      if (words.empty())
        continue;
      texts[line.number] = words[0];
      if (!isInline)
        code.mark("code", {0, line.number});
      code.known = {};
      size_t before = code.estimate;
      std::string name = words[0].lower();
      if (!emitNative(name, words)) {
        emitExtended(name, words);
        if (skipped && code.estimate - before > skipped)
          diagnostics.error(words[0], "`crsz` skips two nibbles, and would land inside this `" + name + "`",
                            "let it skip an `rjmp`");
      }
      skipped = name == "crsz" ? 2 : skipped - std::min(skipped, code.estimate - before);
    }
  }

  bool emitNative(llvm::StringRef name, Words words) {
    const auto* operation = llvm::find_if(operations, [&](const Operation& row) { return row.name == name; });
    if (name == "data") {
      for (llvm::StringRef word : words.drop_front())
        code.data(number(word));
    } else if (operation == operations.end() || ((name == "load" || name == "save") && words.size() > 1)) {
      return false;
    } else if (name == "jmp" && words.size() == 2) {
      code.emit(Opcode::Jmp, coordinates(label(words[1])));
    } else if (name == "rjmp" && words.size() == 2 && words[1].startswith("@") && !isInline) {
      labels.skipTo(words[1].drop_front());
    } else if (hasOperands(words, operation->operands.size())) {
      std::vector<Nibble> operands;
      for (auto [sort, word] : llvm::zip(operation->operands, words.drop_front()))
        operands.emplace_back(sort == 'r' ? unsigned(registerNamed(word)) : number(word));
      code.emit(Opcode(operation - operations.begin()), operands);
    }
    return true;
  }

  void emitExtended(llvm::StringRef name, Words words) {
    auto takes = [&](size_t count, llvm::function_ref<void()> emit) { hasOperands(words, count) ? emit() : void(); };
    // One bit for each result of `cmp` that takes the jump.
    unsigned results = llvm::StringSwitch<unsigned>(name)
                           .Case("jg", 1)
                           .Case("jl", 2)
                           .Case("jne", 3)
                           .Case("je", 4)
                           .Case("jge", 5)
                           .Case("jle", 6)
                           .Default(0);
    if (results)
      return takes(1, [&] { emitConditionalJump(results, label(words[1])); });
    if (name == "load" || name == "save")
      return takes(4, [&] {
        code.point({number(words[1]), number(words[2]), number(words[3]), number(words[4])});
        code.emit(name == "load" ? Opcode::Load : Opcode::Save);
      });
    if (name == "hload" || name == "hsave" || name == "aload" || name == "asave")
      return takes(name[0] == 'a' ? 2 : 1, [&] { emitHeapAccess(words, name.endswith("load")); });
    if (name == "jmp_if_pressed" || name == "jump_if_pressed")
      return takes(2, [&] {
        code.emit(Opcode::Input, {R0});
        code.mask(R0, R0, number(words[1]), R1);
        code.jumpIfNonZero(R0, label(words[2]));
      });
    if (name == "push" || name == "pop")
      return takes(1, [&] { emitStackAccess(registerNamed(words[1]), name == "push"); });
    if (name == "call")
      return takes(1, [&] { emitCall(words[1]); });
    if (name == "ret")
      return takes(0, [&] { code.jump(returning); });
    if (!emitArithmetic(code, name, page))
      return diagnostics.error(words[0], "there is no instruction `" + words[0] + "`", "docs/assembly.md lists them");
    hasOperands(words, 0);
  }

  /// Steps r15 so that the odd result out is 0, and back on both ways on.
  void emitConditionalJump(unsigned results, Label target) {
    bool isSingle = llvm::isPowerOf2_32(results);
    unsigned odd = llvm::Log2_32(isSingle ? results : 7 - results);
    code.dec(R15, odd);
    auto jump = [&] {
      code.inc(R15, odd);
      code.jump(target);
    };
    isSingle ? code.ifZero(R15, jump) : code.ifNonZero(R15, jump);
    code.inc(R15, odd);
  }

  void emitHeapAccess(Words words, bool isLoad) {
    auto found = heap.find(words[1].lower());
    bool isIndexed = words.size() > 2;
    if (found == heap.end() || (isIndexed && !found->second.size))
      return diagnostics.error(words[1], "`" + words[1] + "` is not allocated",
                               isIndexed ? "write `#array name size value`" : "write `#alloc name value`");
    std::array cell = coordinates(found->second.address);
    isIndexed ? code.copy(R2, registerNamed(words[2])) : code.set(R2, cell[1]);
    code.set(R1, cell[0]);
    code.set(R3, cell[2]);
    code.set(R4, cell[3]);
    code.emit(isLoad ? Opcode::Load : Opcode::Save);
  }

  void emitStackAccess(Register operand, bool isPush) {
    if (isPush) {
      code.copy(R14, operand);
      return emitPush(code);
    }
    emitPop(code);
    code.copy(operand, R14);
  }

  size_t siteDigits() const {
    return 1 + (llvm::count_if(lines, [](const Line& line) {
                  return llvm::any_of(line.words, [](llvm::StringRef word) { return word.equals_insensitive("call"); });
                }) > 16);
  }

  /// The stack holds the number of the call. r12 keeps r0 meanwhile.
  void emitCall(llvm::StringRef target) {
    if (returns.size() >= mostCalls)
      return diagnostics.error(target, "this is one call too many for a cartridge");
    code.copy(R12, R0);
    for (Digit digit : digitsOf(int64_t(returns.size()), siteDigits())) {
      code.set(R14, digit.index);
      emitPush(code);
    }
    code.copy(R0, R12);
    code.jump(label(target));
    returns.push_back(code.here());
    code.copy(R0, R12);
  }

  void emitReturns() {
    code.mark("returns");
    if (!returns.empty())
      code.emit(Opcode::Jmp, coordinates(0));
    code.bind(returning);
    if (returns.empty())
      return;
    code.copy(R12, R0);
    DigitArithmetic digits(code, page, R13, R14);
    emitPop(code);
    if (siteDigits() == 1)
      return emitReturn(digits, {R14}, returns);
    std::vector<Label> groups;
    while (groups.size() * 16 < returns.size())
      groups.push_back(code.newLabel());
    emitReturn(digits, {R14}, groups);
    for (size_t group = 0; group < groups.size(); ++group) {
      code.bind(groups[group]);
      emitPop(code);
      emitReturn(digits, {R14}, llvm::ArrayRef(returns).drop_front(group * 16).take_front(16));
    }
  }

  void emitHeapAndSprites() {
    constexpr size_t spriteCells = size_t(spriteSide) * spriteSide;
    std::vector<uint8_t> cells(cartridgeSize);
    for (const Block& block : llvm::make_second_range(heap))
      std::fill_n(&cells[block.address], std::max(block.size, 1U), block.value);
    if (sprites.size() % spriteCells || sprites.size() > cartridgeSize - spriteStart)
      return diagnostics.error(lastSpriteWord, "there may be up to 8 sprites, each of 8 by 8 numbers");
    for (size_t index = 0; index < sprites.size(); ++index)
      cells[spriteStart + index % spriteCells / spriteSide * side + index / spriteCells * spriteSide +
            index % spriteSide] = sprites[index];
    auto emit = [&](const char* owner, unsigned start, unsigned end) {
      code.placeAt(start);
      code.mark(owner);
      for (unsigned address = start; address < end; ++address)
        code.data(cells[address]);
    };
    if (!heap.empty())
      emit("heap", heapStart, spriteStart);
    if (!sprites.empty())
      emit("sprites", spriteStart, cartridgeSize);
  }

  Assembler& code;
  unsigned page;
  bool isInline, isInSprites = false;
  Diagnostics diagnostics;
  std::vector<Line> lines;
  LabelTable labels;
  std::map<unsigned, llvm::StringRef> texts;
  llvm::StringMap<unsigned> constants;
  llvm::StringMap<llvm::StringRef> aliases;
  std::map<std::string, Block> heap;
  unsigned heapStart = spriteStart;
  std::vector<uint8_t> sprites;
  llvm::StringRef lastSpriteWord;
  std::vector<Label> returns;
  const Label returning = code.newLabel();
};

} // namespace

llvm::Expected<Image> assembleExtended(const Source& source, bool isStrict) {
  Assembler code;
  return ExtendedAssembler(code, source, tablePage, false).assembleCartridge(isStrict);
}

llvm::Error assembleInline(Assembler& code, llvm::StringRef text, unsigned page) {
  return ExtendedAssembler(code, {"asm", text.str()}, page, true).assembleInline();
}

} // namespace nzc::click4
