#include "frontend/lower/primitives.h"
#include "frontend/constants.h"
#include "ir/resumable.h"

namespace nzc::frontend {
namespace {

using ir::Op;

/// Here `object` stands for whatever lives on the heap.
bool isOfClass(TypeRef type, const Class* wanted) {
  return wanted->role.is(Hook::Object) ? type->is(TypeKind::Object)
                                       : type->ownClass() && type->ownClass()->inherits(wanted);
}

/// Whether every value of the type is of that class, or is a tuple with such a value in it.
bool alwaysHolds(TypeRef type, const Class* wanted) {
  auto holds = [&](TypeRef part) { return alwaysHolds(part, wanted); };
  if (type->is(TypeKind::Union))
    return llvm::all_of(type->parts, holds);
  return type->is(TypeKind::Tuple) ? llvm::any_of(type->parts, holds) : isOfClass(type, wanted);
}

bool isIntegers(TypeRef type) {
  return type->isInteger() || (type->is(TypeKind::Tuple) && !type->parts.empty() &&
                               llvm::all_of(type->parts, std::mem_fn(&Type::isInteger)));
}

/// Whether every value of the type is, or starts with, an integer; or else every one a text.
bool hasLead(TypeRef type, unsigned levelsLeft = 4) {
  if (type->isInteger() || type->isOf(Hook::Str) || type->isOf(Hook::Bytes))
    return true;
  TypeRef first = type->is(TypeKind::Tuple) && !type->parts.empty()       ? type->parts.front()
                  : type->isOf(Hook::List) || type->isOf(Hook::LongTuple) ? itemTypeOf(type->site())
                                                                          : nullptr;
  return first && levelsLeft && hasLead(first, levelsLeft - 1);
}

/// Whether the expression only picks from the variable and does arithmetic, which on integers gives integers.
bool isPlainOn(llvm::StringRef variable, const Node& node) {
  auto isPlain = [&](const Node& part) { return isPlainOn(variable, part); };
  if (auto binary = ast::match<ast::Binary>(node))
    return llvm::is_contained(std::array{"+", "-", "*"}, binary->symbol()) && isPlain(binary->left()) &&
           isPlain(binary->right());
  if (auto unary = ast::match<ast::Unary>(node))
    return isPlain(unary->operand());
  return node.is(Kind::Name, variable) || foldInteger(node) ||
         ((node.is(Kind::Tuple) || node.is(Kind::Subscript)) && llvm::all_of(node.children, isPlain));
}

bool isPlainFunction(TypeRef type) {
  if (!type->is(TypeKind::Function))
    return false;
  ast::Function syntax = type->definition()->syntax;
  const std::vector<Node>& statements = syntax.body().children;
  return syntax.parameters().size() == 1 && statements.size() == 1 && statements.front().is(Kind::Return) &&
         isPlainOn(syntax.parameters().front().name(), ast::Wrapper(statements.front()).value());
}

/// Whether it is a comprehension that gives one item for each of its iterable's.
bool isOneForEach(TypeRef type) {
  if (!type->is(TypeKind::Generator) || !type->definition()->syntax.isComprehension())
    return false;
  ast::For loop(type->definition()->syntax.body().children.front());
  return loop.body().children.front().is(Kind::Expression);
}

/// Whether the call that led the walk into the library may run more than once.
bool callRepeats(const Activation& activation) {
  const Definition* definition = activation.instance.definition;
  if (!definition || !definition->module->isLibrary || !activation.caller)
    return activation.repeats();
  return activation.flow.isInLoop() || callRepeats(*activation.caller);
}

/// What has no address, such as a function, still has to be hashed.
ir::Expr addressOf(const Value& value) {
  return value.words.empty() || value.type->holds(TypeKind::Function) ? 0 : value.words.front();
}

} // namespace

/// The arguments of a call, each sort in their order.
struct Primitives::Operands {
  llvm::StringRef name;
  std::vector<Value> values = {};
  std::vector<ir::Expr> words = {};
  std::vector<llvm::StringRef> literals = {};

  const Class* lastAsClass() const { return values.back().type->namedClass(); }
  ir::Range boundsAfterFirst() const {
    assert(words[1].isConstant() && words[2].isConstant());
    return {words[1].immediate, words[2].immediate};
  }
};

struct Primitives::Row {
  llvm::StringLiteral name;
  /// A letter for each: `v` any value, `a` a value that is taken one alternative at a time, which must come first, `n`
  /// an integer, `i` the word of one, and `s` a string literal. After the last, `?` makes it optional and `*` allows
  /// any number of it.
  llvm::StringLiteral parameters;
  Value (*lower)(Primitives&, const Operands&);

  llvm::StringRef letters() const { return parameters.rtrim("?*"); }
  char letterOf(size_t argument) const { return argument < letters().size() ? letters()[argument] : letters().back(); }
  bool takes(size_t count) const {
    bool isLastOptional = letters().size() < parameters.size();
    return count + isLastOptional >= letters().size() && (count <= letters().size() || parameters.endswith("*"));
  }
};

llvm::ArrayRef<Primitives::Row> Primitives::table() {
  // clang-format off
#define DOES(...) []([[maybe_unused]] Primitives& self, [[maybe_unused]] const Operands& given) -> Value { __VA_ARGS__ }
#define GIVES(...) DOES(return __VA_ARGS__;)
#define PERFORMS(...) DOES(__VA_ARGS__; return self.none();)
#define OPERATION(op, region) GIVES(self.operate(Op::op, region, given.words))
  static constexpr auto narrow = GIVES(self.integers.narrow(given.values[0], *IntFormat::named(given.name)));
  static constexpr auto exit = GIVES(self.leave(given));
  static constexpr Row rows[] = {
    // Python's own, which every program sees.
    {"print",      "v*", GIVES(self.printer.print(given.values))},
    {"format",     "v",  GIVES(self.formatter.format(given.values[0], {}))},
    {"len",        "v",  GIVES(self.walk.length(given.values[0]))},
    {"isinstance", "vv", GIVES(self.walk.isInstance(given.values[0], given.values[1]))},
    {"issubclass", "vv", GIVES(self.walk.isSubclass(given.values[0], given.values[1]))},
    {"type",       "v",  GIVES(self.walk.typeOf(given.values[0]))},
    {"callable",   "a",  GIVES(self.boolean(isCode(given.values[0].type) || self.walk.hasMember(given.values[0], "__call__")))},
    {"super",      "v*", GIVES(self.error("`super()` must be followed by the name of a method"))},
    {"exit", "v?", exit}, {"quit", "v?", exit},
    {"u4", "n", narrow}, {"u8", "n", narrow}, {"u16", "n", narrow}, {"u32", "n", narrow},
    {"i8", "n", narrow}, {"i16", "n", narrow}, {"i32", "n", narrow},

    // Questions about types, which are answered while compiling.
    {"_has",               "as", GIVES(self.boolean(self.walk.hasMember(given.values[0], given.literals[0])))},
    {"_lacks",             "as", GIVES(self.boolean(self.walk.surelyLacks(given.values[0], given.literals[0])))},
    {"_has_field",         "as", GIVES(self.hasField(given.values[0], given.literals[0]))},
    {"_overrides",         "as", GIVES(self.boolean(self.library.classOf(given.values[0].type).overrides(given.literals[0])))},
    {"_is_fixed_tuple",    "a",  GIVES(self.boolean(given.values[0].is(TypeKind::Tuple)))},
    {"_is_users_object",   "a",  GIVES(self.boolean(self.library.classOf(given.values[0].type).isUsers()))},
    {"_may_run_user_code", "v",  GIVES(self.boolean(reachesUserCode(given.values[0].type)))},
    {"_may_hold",          "vv", GIVES(self.boolean(reaches(given.values[0].type, [&](TypeRef part) {
                                   return isOfClass(part, given.lastAsClass());
                                 })))},
    {"_items_always_hold", "vv", GIVES(self.boolean(alwaysHolds(self.types.field(given.values[0].type, itemField), given.lastAsClass())))},
    {"_is_integers",       "v",  GIVES(self.boolean(isIntegers(given.values[0].type)))},
    {"_has_lead",          "v",  GIVES(self.boolean(hasLead(given.values[0].type)))},
    {"_is_plain_function", "v",  GIVES(self.boolean(isPlainFunction(given.values[0].type)))},
    {"_text_of_class",     "a",  GIVES(self.walk.textOfClass(given.values[0]))},
    {"_source_of",         "v",  GIVES(isOneForEach(given.values[0].type) ? given.values[0].part(1) : self.none())},
    {"_each_type",         "vv", GIVES(self.dispatch(given.values[1], [&](const Value& alternative) {
                                   return self.walk.call(given.values[0], {{alternative}});
                                 }))},
    {"_refuse",            "ss?", GIVES(self.typeError(given.literals[0], given.literals.size() > 1 ? given.literals[1] : ""))},
    {"_mistake",           "ss?", GIVES(self.exceptions.mistake(given.literals[0], given.literals.size() > 1 ? given.literals[1] : ""))},
    {"_nothing",           "",   GIVES(self.unknown())},

    // The program as a whole.
    {"_trait",               "s", GIVES(self.boolean(self.library.hasTrait(given.literals[0])))},
    {"_note_trait",          "s", PERFORMS(self.library.noteTrait(given.literals[0]))},
    {"_note_reading_to_end", "",  PERFORMS(self.module.readsToEnd = self.module.readsToEnd.value_or(self.at.userPlace))},
    {"_note_flush",          "",  PERFORMS(self.printer.noteFlush())},
    {"_set_recursion_limit", "",  PERFORMS(self.raiseRecursionLimit())},
    {"_call_repeats",        "",  GIVES(self.boolean(callRepeats(*self.at.active)))},
    {"_int_bits",            "",  GIVES(self.integer(self.program.options.intBits))},
    {"_word_max",            "",  GIVES(self.integer(self.module.word().high))},
    {"_address_limit",       "",  GIVES(self.integer(self.module.addresses().high))},

    // Errors. `lowerIfSyntactic` has the last two.
    {"_exit",     "v?",   exit},
    {"_awaited",  "v",    GIVES(self.boolean(self.exceptions.awaits(*given.lastAsClass())))},
    {"_halt",     "a",    DOES(self.flow().trap(given.lastAsClass()->name); return self.unknown();)},
    {"_raise",    "vv*",  nullptr},
    {"_raise_if", "vvv*", nullptr},

    // Integers.
    {"_integer", "n",   GIVES(given.values[0])},
    {"_raw",     "i",   GIVES(self.integer(given.words[0]))},
    {"_fit",     "n",   GIVES(self.integers.fitInt(given.values[0]))},
    {"_unbounded",   "n", GIVES(self.integers.longIntegers.asUnbounded(given.values[0]))},
    {"_may_be_long", "v", GIVES(self.boolean(reaches(given.values[0].type, std::mem_fn(&Type::isUnbounded))))},
    {"_is_handle",   "i", GIVES(self.integers.longIntegers.isHandle(given.words[0]))},
    {"_is_long",     "n", GIVES(given.values[0].type->isUnbounded() ? self.integers.longIntegers.isHandle(given.values[0].word()) : self.boolean(0))},
    {"_bounded", "iii", GIVES(self.integers.bounded(given.words[0], given.boundsAfterFirst()))},
    {"_assume",  "iii", DOES(ir::Expr word = given.words[0];
                             word.range = word.isConstant() ? word.range : given.boundsAfterFirst();
                             return self.integer(word);)},
    {"_index",   "ii",  GIVES(self.integer(self.compute(Op::Index, given.words[0], given.words[1],
                              self.program.options.checked ? ir::Safety::Checked : ir::Safety::Wrapping)))},

    // Values, objects and iterators.
    {"_record",      "vv*", GIVES(self.record(*given.values[0].type->namedClass(), llvm::ArrayRef(given.values).drop_front()))},
    {"_new_object",  "v",   GIVES(self.heap.newObject(self.heap.siteHere(*given.lastAsClass())))},
    {"_copy_object", "v",   GIVES(self.heap.copyObject(given.values[0]))},
    {"_map_fields",  "vv",  PERFORMS(self.mapFields(given.values[0], given.values[1]))},
    {"_address",     "v",   DOES(llvm::for_each(alternatives(given.values[0].type), [&](TypeRef type) { self.heap.exposeAddress(type); });
                                 return self.integer(addressOf(given.values[0]));)},
    {"_at_address",  "vi",  GIVES({given.values[0].type, given.words})},
    {"_same_item",   "vv",  GIVES(self.walk.sameItem(given.values[0], given.values[1]))},
    {"_settle",      "v",   GIVES(self.walk.settle(given.values[0]))},
    {"_begin",       "v",   GIVES(self.walk.beginIteration(given.values[0]))},
    {"_resume",      "a",   GIVES(self.walk.resume(given.values[0]))},
    {"_resume_with", "av",  GIVES(self.walk.resumeWith(given.values[0], given.values[1]))},
    {"_is_unstarted", "a",  GIVES(self.boolean(self.heap.isUnstarted(given.values[0])))},

    // Arrays.
    {"_array",   "i",   GIVES(self.heap.newArray(given.words[0]))},
    {"_resized", "vii", GIVES(self.heap.resizeArray(given.values[0], given.words[0], given.words[1]))},
    {"_load",    "vi",  GIVES(self.heap.loadItem(given.values[0], given.words[0]))},
    {"_store",   "viv", PERFORMS(self.heap.storeItem(given.values[0], given.words[0], given.values[1]))},
    {"_words_for",       "vi", GIVES(self.integer(self.compute(Op::Mul, given.words[0], self.heap.wordsOfItem(given.values[0].type))))},
    {"_is_blank_item",   "vv", GIVES(self.boolean(self.heap.isBlankItem(given.values[0], given.values[1])))},

    // The machine.
    {"_peek",       "i",  OPERATION(Load, ir::anyRegion)},
    {"_poke",       "ii", OPERATION(Store, ir::anyRegion)},
    {"_byte",       "i",  OPERATION(Load, ir::textRegion)},
    {"_set_byte",   "ii", OPERATION(Store, ir::textRegion)},
    {"_heap_start", "",   OPERATION(HeapStart, 0)},
    {"_heap_end",   "",   OPERATION(HeapEnd, 0)},
    {"_root_count", "",   OPERATION(RootCount, 0)},
    {"_root",       "i",  OPERATION(Root, 0)},
    {"_read_byte",  "",   OPERATION(ReadByte, 0)},
    {"_read_int",   "",   OPERATION(ReadInt, 0)},
    {"_read_head",  "",   OPERATION(ReadHead, 0)},
    {"_write_byte", "i",  OPERATION(WriteByte, 0)},
    {"_write_int",  "i",  OPERATION(WriteInt, 0)},
    {"_device",     "si*", GIVES(self.useDevice(given))},
  };
#undef DOES
#undef GIVES
#undef PERFORMS
#undef OPERATION
  // clang-format on
  return rows;
}

const Primitives::Row* Primitives::find(llvm::StringRef name) {
  const Row* row = llvm::find_if(table(), [&](const Row& known) { return known.name == name; });
  return row == table().end() ? nullptr : row;
}

std::vector<llvm::StringRef> Primitives::names() {
  auto all = llvm::map_range(table(), [](const Row& row) { return llvm::StringRef(row.name); });
  return {all.begin(), all.end()};
}

bool Primitives::testsType(llvm::StringRef name) {
  const Row* row = find(name);
  return row && (name == "isinstance" || name == "type" || row->parameters.startswith("a"));
}

std::optional<Value> Primitives::lowerIfSyntactic(llvm::StringRef name, ast::Nodes arguments) {
  if (name == "print")
    return printer.lowerPrint(arguments);
  if (name == "format" && arguments.size() == 2 && !arguments.front().is(Kind::Starred))
    return lowerFormat(arguments.front(), arguments.back());
  if (name == "_raise")
    return lowerRaise(arguments);
  if (name == "_raise_if")
    return lowerRaiseIf(arguments.front(), arguments.drop_front());
  const Row& row = *find(name);
  if (!row.parameters.contains('s'))
    return {};
  assert(row.takes(arguments.size()));
  Operands operands{name};
  for (const auto& argument : llvm::enumerate(arguments)) {
    assert(row.letterOf(argument.index()) != 's' || argument.value().is(Kind::String));
    if (row.letterOf(argument.index()) == 's')
      operands.literals.emplace_back(argument.value().value);
    else if (!addOperand(row.letterOf(argument.index()), walk.evaluate(argument.value()), operands))
      return unknown();
  }
  return run(row, std::move(operands));
}

Value Primitives::call(llvm::StringRef name, const Arguments& arguments) {
  const Row& row = *find(name);
  if (!arguments.isPlain())
    return typeError("`" + name + "` takes only plain arguments here");
  if (!row.takes(arguments.positional.size()))
    return typeError("`" + name + "` cannot take " + llvm::Twine(arguments.positional.size()) + " arguments");
  Operands operands{name};
  for (const auto& argument : llvm::enumerate(arguments.positional))
    if (!addOperand(row.letterOf(argument.index()), argument.value(), operands))
      return unknown();
  return run(row, std::move(operands));
}

/// False if an integer is needed and this is none.
bool Primitives::addOperand(char letter, const Value& argument, Operands& operands) {
  if (letter != 'i' && letter != 'n')
    return operands.values.push_back(argument), true;
  std::optional<ir::Expr> word = asInteger(argument);
  bool mayBeLong = llvm::any_of(alternatives(argument.type), std::mem_fn(&Type::isUnbounded));
  if (word && letter == 'i')
    operands.words.push_back(*word);
  else if (word)
    operands.values.push_back({mayBeLong ? types.unbounded : types.integer, {*word}});
  return word.has_value();
}

Value Primitives::run(const Row& row, Operands operands) {
  if (!row.parameters.startswith("a"))
    return row.lower(*this, operands);
  return dispatch(Value(operands.values.front()), [&](const Value& alternative) {
    operands.values.front() = alternative;
    return row.lower(*this, operands);
  });
}

Value Primitives::lowerFormat(const Node& valueNode, const Node& specNode) {
  Value value = walk.evaluate(valueNode);
  std::optional<Fragments> spec =
      specNode.is(Kind::String) ? Fragments{{specNode.value}} : formatter.lowerIfFormat(specNode);
  return spec ? formatter.format(value, *spec) : error("the format must be a literal or an f-string");
}

Value Primitives::lowerRaise(ast::Nodes classAndArguments) {
  // The condition of a `_raise_if` may have had no type.
  if (!flow().isReachable())
    return unknown();
  exceptions.raiseBuiltin(*walk.evaluate(classAndArguments.front()).type->namedClass(),
                          [&] { return tuple(walk.lowerElements(classAndArguments.drop_front()).positional); });
  return unknown();
}

Value Primitives::lowerRaiseIf(const Node& condition, ast::Nodes classAndArguments) {
  if (!exceptions.awaits(*walk.evaluate(classAndArguments.front()).type->namedClass()))
    return none();
  return choose(
      walk.condition(condition), [&] { return lowerRaise(classAndArguments); }, [&] { return none(); });
}

/// `exit`, `quit` and `sys.exit`.
Value Primitives::leave(const Operands& operands) {
  Value status = operands.values.empty() ? none() : operands.values.front();
  if (!exceptions.awaits(Hook::SystemExit))
    return exit(status);
  exceptions.raise(library.call(operands.name == "_exit" ? Hook::Exiting : Hook::Quitting, {status}));
  return unknown();
}

Value Primitives::exit(const Value& anyStatus) {
  return dispatch(anyStatus, [&](const Value& status) {
    if (status.type->isInteger() && !status.constant())
      code().when(status.word(), [&] { code().perform(Op::Exit, 1); });
    bool isMessage = !status.type->isInteger() && !status.is(TypeKind::None);
    code().perform(Op::Exit, uint8_t(status.constant().value_or(isMessage)));
    flow().stop();
    return unknown();
  });
}

void Primitives::raiseRecursionLimit() {
  constexpr int64_t largestLimit = 1 << 20;
  if (module.recursionLimit)
    module.recursionLimit = std::min(largestLimit, module.word().high / 2);
}

Value Primitives::hasField(const Value& object, llvm::StringRef name) {
  TypeRef type =
      object.type->ownClass()->extendsBuiltin() ? types.field(object.type, member::builtinPart) : object.type;
  return boolean(type->is(TypeKind::Object) && type->site().fields.contains(name));
}

void Primitives::mapFields(const Value& object, const Value& function) {
  heap.forEachSetField(object, [&](llvm::StringRef name) {
    heap.storeField(object, name, walk.call(function, {{heap.loadField(object, name)}}));
  });
}

Value Primitives::asOneValue(llvm::ArrayRef<Value> results) {
  return results.empty() ? none() : results.size() == 1 ? results.front() : tuple(results);
}

Value Primitives::operate(Op op, ir::Region region, std::vector<ir::Expr> words) {
  if (ir::isValue(op)) {
    ir::Expr node(op, region);
    node.operands = std::move(words);
    return integer(std::move(node));
  }
  std::vector<Value> results;
  for (ir::Variable result : code().perform(op, region, std::move(words)))
    results.push_back(ir::givesFlag(op, results.size()) ? boolean(result) : integer(result));
  return asOneValue(results);
}

Value Primitives::useDevice(const Operands& operands) {
  // The pass that finds the import is begun again, with the device.
  if (!module.findDeviceOperation(operands.literals.front()))
    return unknown();
  std::vector<Value> results;
  for (ir::Variable result : code().useDevice(operands.literals.front(), operands.words))
    results.push_back(integer(result));
  code().function.isForDevice = true;
  return asOneValue(results);
}

} // namespace nzc::frontend
