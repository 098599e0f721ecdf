#include "frontend/lower/text/input_fusion.h"
#include "frontend/constants.h"

namespace nzc::frontend {
namespace {

/// What is left without a `.strip()` or `.rstrip()`, which change no number.
const Node& withoutTrimming(const Node& node) {
  for (const char* name : {"strip", "rstrip"})
    if (auto method = ast::matchPlainMethodCall(node, name))
      return withoutTrimming(method->object());
  return node;
}

} // namespace

std::optional<InputFusion::Read> InputFusion::matchRead(const Node& node) {
  auto decoding = ast::matchPlainMethodCall(withoutTrimming(node), "decode");
  auto call = ast::match<ast::Call>(withoutTrimming(decoding ? decoding->object() : node));
  if (!call || !call->arguments().empty() || !takesShortcuts())
    return {};
  TypeRef callee = walk.peekType(call->callee());
  if (roleOf(callee).is(Hook::Input) && !decoding)
    return Read{&call->callee(), false, true};
  Role method = callee->is(TypeKind::Method) ? roleOf(callee->function()) : Role();
  if ((!method.has(Mark::ReadsLine) && !method.has(Mark::ReadsAll)) || !callee->receiver()->is(TypeKind::Record))
    return {};
  TypeRef stream = callee->receiver();
  bool isText = roleOf(stream->parts[stream->indexOfField(member::streamKind)]).is(Hook::Str);
  // In a file that is opened as text, a carriage return ends a line too.
  bool hasOtherLineEnds = method.has(Mark::ReadsLine) && isText && stream->isOf(Hook::OpenedInput);
  if (hasOtherLineEnds || (decoding && isText))
    return {};
  return Read{&call->callee(), method.has(Mark::ReadsAll), false};
}

void InputFusion::noteRead(const Read& read) {
  Value callee = walk.evaluate(*read.callee);
  library.call(Hook::NoteReading, {callee.is(TypeKind::Method) ? callee.receiver() : library.get(Hook::StandardInput)});
}

bool InputFusion::isMapOfInt(ast::Call call) {
  return roleOf(walk.peekType(call.callee())).is(Hook::Map) &&
         roleOf(walk.peekType(call.arguments().front())).is(Hook::Int);
}

/// Whether the element is only arithmetic on numbers and on `int(word)`, all of which is always evaluated.
bool InputFusion::isArithmeticOnWord(const Node& element, llvm::StringRef word, bool& convertsWord) {
  if (auto call = ast::match<ast::Call>(element)) {
    bool converts = call->onlyArgument() && call->onlyArgument()->is(Kind::Name, word) &&
                    call->callee().is(Kind::Name) && call->callee().value != word &&
                    roleOf(walk.peekType(call->callee())).is(Hook::Int);
    convertsWord |= converts;
    return converts;
  }
  if (element.is(Kind::Name))
    return element.value != word && walk.peekType(element)->isInteger();
  bool isArithmetic = element.is(Kind::Binary) || element.is(Kind::Unary) || element.is(Kind::Tuple) ||
                      element.is(Kind::List) || (element.is(Kind::Compare) && ast::Compare(element).links() == 1);
  return isLiteral(element) || (isArithmetic && llvm::all_of(element.children, [&](const Node& part) {
                                  return isArithmeticOnWord(part, word, convertsWord);
                                }));
}

/// The word `x` of `[int(x) - 1 for x in ...]` may as well be a number already.
bool InputFusion::onlyConvertsItsWords(ast::Function comprehension) {
  ast::For loop(comprehension.body().children.front());
  const Node& statement = loop.body().children.front();
  // In a class, the element's names would mean something else here than within the comprehension.
  if (!loop.target().is(Kind::Name) || !statement.is(Kind::Expression) || frame().scope().sort == Scope::Sort::Class)
    return false;
  ast::Wrapper yield(ast::Wrapper(statement).value());
  bool convertsWord = false;
  return isArithmeticOnWord(yield.value(), loop.target().value, convertsWord) && convertsWord;
}

std::optional<Value> InputFusion::fuseNumbers(const Node& iterable) {
  auto call = ast::match<ast::Call>(iterable);
  auto generator = ast::match<ast::Generator>(iterable);
  if (!generator && (!call || call->arguments().size() != 2))
    return {};
  auto split = ast::matchPlainMethodCall(generator ? generator->iterable() : call->arguments().back(), "split");
  std::optional<Read> read = split ? matchRead(split->object()) : std::nullopt;
  if (!read || !(generator ? onlyConvertsItsWords(ast::Function(generator->function())) : isMapOfInt(*call)))
    return {};
  noteRead(*read);
  Value numbers = read->isWhole ? library.call(Hook::IntegersOfAll)
                                : library.call(Hook::IntegersOfLine, {boolean(read->needsLine)});
  return generator ? walk.call(walk.evaluate(generator->function()), {{numbers}}) : numbers;
}

Value InputFusion::evaluateForImmediateUse(const Node& iterable) {
  std::optional<Value> fused = flow().isReachable() ? fuseNumbers(iterable) : std::nullopt;
  return fused ? *fused : walk.evaluate(iterable);
}

std::optional<Value> InputFusion::fuseCall(ast::Call call, const Value& callee) {
  const Node* argument = call.onlyArgument();
  Role role = roleOf(callee.type);
  if (std::optional<Read> read = argument && role.is(Hook::Int) ? matchRead(*argument) : std::nullopt;
      read && !read->isWhole) {
    noteRead(*read);
    return library.call(Hook::IntegerLine, {boolean(read->needsLine)});
  }
  auto isLiteralKeyword = [](const Node& node) {
    return node.is(Kind::Keyword) && isLiteral(ast::Keyword(node).value());
  };
  if (!role.has(Mark::TakesAllAtOnce) || call.arguments().empty() ||
      !llvm::all_of(call.arguments().drop_front(), isLiteralKeyword))
    return {};
  std::optional<Value> numbers = fuseNumbers(call.arguments().front());
  if (!numbers)
    return {};
  Arguments arguments{{*numbers}};
  for (ast::Keyword keyword : ast::viewEach<ast::Keyword>(call.arguments().drop_front()))
    arguments.keywords.emplace_back(keyword.name(), walk.evaluate(keyword.value()));
  return walk.call(callee, std::move(arguments));
}

} // namespace nzc::frontend
