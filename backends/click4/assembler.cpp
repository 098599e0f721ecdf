#include "backends/click4/assembler.h"

namespace nzc::click4 {
namespace {

constexpr std::array<Nibble::Part, 4> coordinateParts{
    [](unsigned address) { return address % side / 16; }, [](unsigned address) { return address % 16; },
    [](unsigned address) { return address / side / 16; }, [](unsigned address) { return address / side % 16; }};

constexpr unsigned longestSkip = 16, jumpLength = 5, skipLength = 2;

} // namespace

std::array<Nibble, 4> coordinates(Label label, int offset) {
  auto part = [&](size_t index) { return Nibble(label, coordinateParts[index], offset); };
  return {part(0), part(1), part(2), part(3)};
}

std::array<Nibble, 4> coordinates(unsigned address) {
  return {coordinateParts[0](address), coordinateParts[1](address), coordinateParts[2](address),
          coordinateParts[3](address)};
}

Label Assembler::here() {
  Label label = newLabel();
  bind(label);
  return label;
}

void Assembler::bind(Label label) {
  assert(label.id < labels);
  items.push_back({.sort = Item::Sort::Label, .label = label});
  known = {};
}

void Assembler::placeAt(unsigned address) { items.push_back({Item::Sort::Place, address}); }
void Assembler::keepTogether(unsigned cells) {
  assert(cells <= 16 && "they must share the high digit of their x");
  items.push_back({Item::Sort::Together, cells});
}

void Assembler::mark(std::string owner, ir::Place place) {
  items.push_back({Item::Sort::Mark, unsigned(marks.size())});
  marks.push_back({0, std::move(owner), place});
}

void Assembler::beginAnnex() {
  placeAt(annexStart);
  hasAnnex = true;
}

void Assembler::noteFailure(std::string message) {
  assert(items.back().sort >= Item::Sort::Jump && items.back().sort <= Item::Sort::JumpIfNonZero);
  items.push_back({Item::Sort::Failure, unsigned(failures.size())});
  failures.push_back(std::move(message));
}

void Assembler::data(Nibble nibble) {
  items.push_back({Item::Sort::Nibble, nibble});
  ++estimate;
  ++ticks;
}

void Assembler::emit(Opcode opcode, llvm::ArrayRef<Nibble> operands) {
  data(unsigned(opcode));
  for (Nibble operand : operands)
    data(operand);
  if (opcode == Opcode::Load)
    known[R0].reset();
  else if (opcode == Opcode::Save)
    std::ranges::replace_if(
        known, [](std::optional<unsigned> held) { return held >= firstCellTag; }, std::nullopt);
  else if ((opcode >= Opcode::Set && opcode <= Opcode::Nand) || opcode == Opcode::Input)
    known[operands[0].value].reset();
}

void Assembler::set(Register target, Nibble value) {
  if (value.label)
    return emit(Opcode::Set, {target, value});
  int step = isConstant(target) ? (value.value - int(*known[target])) & 15 : -1;
  if (step == 1 || step == 15)
    emit(step == 1 ? Opcode::Inc : Opcode::Dec, {target});
  else if (step)
    emit(Opcode::Set, {target, value});
  known[target] = value.value;
}

void Assembler::copy(Register target, Register source) {
  if (isConstant(source))
    return set(target, *known[source]);
  if (target != source && (!known[source] || known[source] != known[target]))
    emit(Opcode::Copy, {target, source});
  known[target] = known[source];
}

void Assembler::inc(Register target, unsigned times) {
  if (isConstant(target))
    return set(target, (*known[target] + times) & 15);
  while (times--)
    emit(Opcode::Inc, {target});
}

void Assembler::dec(Register target, unsigned times) {
  if (isConstant(target))
    return set(target, (*known[target] - times) & 15);
  while (times--)
    emit(Opcode::Dec, {target});
}

void Assembler::combine(ir::Op op, Register target, Register a, Register b, Register spare) {
  assert(op == ir::Op::And || op == ir::Op::Or || op == ir::Op::Xor);
  if (a == b)
    return op == ir::Op::Xor ? set(target, 0U) : copy(target, a);
  if (op == ir::Op::And) {
    nand(target, a, b);
    return invert(target, target);
  }
  if (target == b)
    std::swap(a, b);
  if (op == ir::Op::Xor)
    nand(spare, a, b);
  nand(target, a, op == ir::Op::Xor ? spare : a);
  nand(spare, b, op == ir::Op::Xor ? spare : b);
  nand(target, target, spare);
}

void Assembler::mask(Register target, Register source, unsigned bits, Register spare) {
  set(spare, bits);
  combine(ir::Op::And, target, source, spare, spare);
}

void Assembler::point(llvm::ArrayRef<Nibble> cell) {
  assert(cell.size() <= coordinateParts.size());
  for (unsigned index = 0; index < cell.size(); ++index)
    set(Register(R1 + index), cell[index]);
}

void Assembler::load(Register target) {
  emit(Opcode::Load);
  copy(target, R0);
}

void Assembler::save(Register source) {
  copy(R0, source);
  emit(Opcode::Save);
}

void Assembler::incIfNonZero(Register target, Register condition) {
  emit(Opcode::Crsz, {condition});
  emit(Opcode::Inc, {target});
}

void Assembler::addJump(Item::Sort sort, Register condition, Label target) {
  items.push_back({sort, condition, target});
  ticks += sort == Item::Sort::Jump ? jumpLength : 4;
  estimate += sort == Item::Sort::Jump ? jumpLength : 4 + jumpLength;
}

void Assembler::jump(Label target) { addJump(Item::Sort::Jump, R0, target); }
void Assembler::jumpIfZero(Register condition, Label target) { addJump(Item::Sort::JumpIfZero, condition, target); }
void Assembler::jumpIfNonZero(Register condition, Label target) {
  addJump(Item::Sort::JumpIfNonZero, condition, target);
}

Assembler::Knowledge Assembler::knownAlsoIn(Knowledge other) const {
  for (size_t index = 0; index < other.size(); ++index)
    if (other[index] != known[index])
      other[index].reset();
  return other;
}

void Assembler::skipOver(llvm::function_ref<void(Label)> jumpPast, llvm::function_ref<void()> body) {
  Label past = newLabel();
  jumpPast(past);
  Knowledge before = known;
  int64_t ifSkipped = ticks + ticksOfTaking;
  body();
  ticks = std::max(ticks, ifSkipped);
  Knowledge common = knownAlsoIn(before);
  bind(past);
  known = common;
}

void Assembler::ifZero(Register condition, llvm::function_ref<void()> body) {
  skipOver([&](Label past) { jumpIfNonZero(condition, past); }, body);
}

void Assembler::ifNonZero(Register condition, llvm::function_ref<void()> body) {
  skipOver([&](Label past) { jumpIfZero(condition, past); }, body);
}

bool Assembler::layOut(Image& image, std::vector<bool>& isLong) const {
  std::vector<unsigned> earlier = std::exchange(image.addresses, std::vector<unsigned>(labels));
  image = {.addresses = std::move(image.addresses), .hasAnnex = hasAnnex};
  std::vector<std::pair<size_t, unsigned>> shortJumps; // Each item, with the address after it.
  auto put = [&](llvm::ArrayRef<Nibble> nibbles) {
    for (Nibble nibble : nibbles) {
      unsigned address = nibble.label ? earlier[nibble.label->id] + nibble.value : 0;
      bool isInAnnex = hasAnnex && address >= annexStart;
      image.nibbles.push_back(nibble.label ? nibble.part(address) & (isInAnnex ? 255 : 15) : nibble.value);
      image.isUsed.push_back(true);
      ++image.used;
    }
  };
  auto code = [](Opcode opcode) { return Nibble(unsigned(opcode)); };
  auto skipTo = [&](size_t address) {
    if (address <= image.nibbles.size())
      return;
    backends::Artifact::Mark owner = image.marks.empty() ? backends::Artifact::Mark() : image.marks.back();
    image.marks.push_back({image.nibbles.size(), "", {}});
    image.marks.emplace_back(owner).address = address;
    image.nibbles.resize(address);
    image.isUsed.resize(address);
  };
  for (size_t index = 0; index < items.size(); ++index) {
    const auto& [sort, nibble, label] = items[index];
    switch (sort) {
    case Item::Sort::Nibble: put(nibble); break;
    case Item::Sort::Label: image.addresses[label.id] = image.nibbles.size(); break;
    case Item::Sort::Mark: image.marks.emplace_back(marks[nibble.value]).address = image.nibbles.size(); break;
    case Item::Sort::Failure:
      image.failures[image.nibbles.size() - (isLong[index - 1] ? jumpLength : skipLength)] = failures[nibble.value];
      break;
    case Item::Sort::FrameEnd: image.frameEnds.push_back(image.nibbles.size()); break;
    case Item::Sort::Together:
      while (image.nibbles.size() % 16 + nibble.value > 16)
        put(code(Opcode::Nop));
      break;
    case Item::Sort::Place:
      for (const backends::Artifact::Mark& mark : image.marks)
        if (image.nibbles.size() > size_t(nibble.value) && mark.address <= size_t(nibble.value) &&
            (!image.collision || image.collision->address < mark.address))
          image.collision = mark;
      skipTo(nibble.value);
      break;
    default:
      // `CRSZ` skips a short jump if the register is 0; each other form jumps over the real jump.
      if (sort != Item::Sort::Jump)
        put({code(Opcode::Crsz), nibble});
      if (sort == Item::Sort::JumpIfNonZero && isLong[index])
        put({code(Opcode::Rjmp), 1U});
      if (sort == Item::Sort::JumpIfZero || (sort == Item::Sort::JumpIfNonZero && isLong[index]))
        put({code(Opcode::Rjmp), isLong[index] ? jumpLength - 1 : 1});
      if (isLong[index]) {
        put(code(Opcode::Jmp));
        put(coordinates(label));
      } else {
        put({code(Opcode::Rjmp), (earlier[label.id] - unsigned(image.nibbles.size()) - 3) & 15});
        shortJumps.emplace_back(index, image.nibbles.size());
      }
    }
  }
  bool isSettled = earlier == image.addresses;
  for (auto [index, after] : shortJumps)
    if (unsigned distance = image.addresses[items[index].label.id] - after; distance < 1 || distance > longestSkip) {
      isLong[index] = true;
      isSettled = false;
    }
  return isSettled;
}

Image Assembler::finish() const {
  Image image{.addresses = std::vector<unsigned>(labels)};
  std::vector<bool> isLong(items.size());
  while (!layOut(image, isLong)) {
  }
  return image;
}

} // namespace nzc::click4
