#include "frontend/lower/text/input_fusion.h"
#include "frontend/constants.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {
namespace {

bool isChop(const Node& index) {
  auto slice = ast::match<ast::Slice>(index);
  std::optional<Constant> stop = slice && slice->bounds()[1] ? foldInteger(slice->bounds()[1]) : std::nullopt;
  return stop && !stop->isTooLarge && stop->value.isAllOnes() && !slice->bounds()[0] && !slice->step();
}

bool isLiteralOf(const Node* node, Hook kind) {
  return node && node->is(kind == Hook::Str ? Kind::String : Kind::Bytes);
}

} // namespace

std::optional<InputFusion::Read> InputFusion::matchBareRead(const Node& node) {
  auto call = ast::match<ast::Call>(node);
  if (!call || !call->arguments().empty() || !takesShortcuts())
    return {};
  // After an error in the middle of a line, the rest of it would be left unread.
  for (Hook error : {Hook::ValueError, Hook::ZeroDivisionError, Hook::TypeError, Hook::UnboundLocalError})
    if (exceptions.awaits(error))
      return {};
  TypeRef callee = walk.peekType(call->callee());
  if (roleOf(callee).is(Hook::Input))
    return Read{&call->callee(), false, true, Hook::Str};
  Role method = callee->is(TypeKind::Method) ? roleOf(callee->function()) : Role();
  if ((!method.has(Mark::ReadsLine) && !method.has(Mark::ReadsAll)) || !callee->receiver()->is(TypeKind::Record))
    return {};
  TypeRef stream = callee->receiver();
  bool isText = roleOf(stream->parts[stream->indexOfField(member::streamKind)]).is(Hook::Str);
  // In a file that is opened as text, a carriage return ends a line too.
  if (method.has(Mark::ReadsLine) && isText && stream->isOf(Hook::OpenedInput))
    return {};
  return Read{&call->callee(), method.has(Mark::ReadsAll), false, isText ? Hook::Str : Hook::Bytes};
}

/// A read, and whatever is then done to it that changes no word.
std::optional<InputFusion::Read> InputFusion::matchRead(const Node& node) {
  if (auto subscript = ast::match<ast::Subscript>(node)) {
    std::optional<Read> read = isChop(subscript->index()) ? matchBareRead(subscript->object()) : std::nullopt;
    if (!read || read->needsLine || !program.options.spendsRoom)
      return {};
    read->chopsEnd = true;
    return read;
  }
  auto call = ast::match<ast::Call>(node);
  auto method = ast::methodCalledBy(node);
  if (!method || !llvm::is_contained(std::array{"strip", "rstrip", "decode"}, method->name()))
    return matchBareRead(node);
  std::optional<Read> read = matchRead(method->object());
  if (!read)
    return {};
  if (method->name() == "decode") {
    bool isBytes = std::exchange(read->kind, Hook::Str) == Hook::Bytes;
    return isBytes && call->arguments().empty() ? read : std::nullopt;
  }
  read->trimsStart |= call->arguments().empty() && method->name() == "strip";
  read->trimsEnd |= call->arguments().empty();
  const Node* stripped = call->onlyArgument();
  bool stripsLineEnds =
      isLiteralOf(stripped, read->kind) && stripped->value.find_first_not_of("\r\n") == std::string::npos;
  return call->arguments().empty() || stripsLineEnds ? read : std::nullopt;
}

std::optional<InputFusion::Read> InputFusion::matchSplit(const Node& node) {
  auto call = ast::match<ast::Call>(node);
  auto method = ast::methodCalledBy(node);
  std::optional<Read> read = method && method->name() == "split" ? matchRead(method->object()) : std::nullopt;
  if (!read || call->arguments().empty())
    return read;
  read->splitsAtSpace = isLiteralOf(call->onlyArgument(), read->kind) && call->onlyArgument()->value == " ";
  return read->splitsAtSpace && !read->isWhole && program.options.spendsRoom ? read : std::nullopt;
}

Value InputFusion::streamOf(const Read& read) {
  Value callee = walk.evaluate(*read.callee);
  return callee.is(TypeKind::Method) ? callee.receiver() : library.get(Hook::StandardInput);
}

/// A generator of the words, which `reader` makes from a `_Split`.
Value InputFusion::wordsOf(const Read& read, Hook reader) {
  if (read.isWhole)
    module.readsToEnd = module.readsToEnd.value_or(at.userPlace);
  Value split =
      record(library.getClass(Hook::Split),
             {streamOf(read), library.get(read.kind), integer(read.isWhole ? 0 : '\n'), boolean(read.needsLine),
              boolean(read.chopsEnd), boolean(read.splitsAtSpace), boolean(read.trimsStart), boolean(read.trimsEnd)});
  return library.call(reader, {split});
}

Value InputFusion::integersOf(const Read& read, bool areFew) {
  if (!read.isPlain())
    return wordsOf(read, Hook::IntegersOf);
  library.call(Hook::NoteReading, {streamOf(read)});
  if (!areFew || at.active->repeats())
    library.noteTrait(trait::readsMuch);
  return read.isWhole ? library.call(Hook::IntegersOfAll)
                      : library.call(Hook::IntegersOfLine, {boolean(read.needsLine)});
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

/// `int` itself, or such as `lambda x: int(x) - 1`.
bool InputFusion::onlyConvertsItsArgument(const Node& function) {
  if (!function.is(Kind::Lambda))
    return roleOf(walk.peekType(function)).is(Hook::Int);
  ast::Function lambda(function);
  if (lambda.parameters().size() != 1 || !lambda.parameters().front().mark().empty() ||
      lambda.parameters().front().defaultValue() || frame().scope().sort == Scope::Sort::Class)
    return false;
  bool convertsWord = false;
  const Node& result = ast::Wrapper(lambda.body().children.front()).value();
  return isArithmeticOnWord(result, lambda.parameters().front().name(), convertsWord) && convertsWord;
}

/// The read, if the iterable is a `map` or a comprehension that makes a number of each of its words.
std::optional<InputFusion::Read> InputFusion::matchConvertedWords(const Node& iterable) {
  if (auto generator = ast::match<ast::Generator>(iterable)) {
    std::optional<Read> read = matchSplit(generator->iterable());
    return read && onlyConvertsItsWords(ast::Function(generator->function())) ? read : std::nullopt;
  }
  auto call = ast::match<ast::Call>(iterable);
  std::optional<Read> read =
      call && call->arguments().size() == 2 ? matchSplit(call->arguments().back()) : std::nullopt;
  return read && roleOf(walk.peekType(call->callee())).is(Hook::Map) &&
                 onlyConvertsItsArgument(call->arguments().front())
             ? read
             : std::nullopt;
}

std::optional<Value> InputFusion::fuseNumbers(const Node& iterable, bool areFew) {
  std::optional<Read> read = matchConvertedWords(iterable);
  if (!read)
    return {};
  if (auto generator = ast::match<ast::Generator>(iterable)) {
    Value numbers = integersOf(*read, areFew);
    return walk.call(walk.evaluate(generator->function()), {{numbers}});
  }
  const Node& function = ast::Call(iterable).arguments().front();
  return function.is(Kind::Lambda) ? library.call(Hook::Map, {walk.evaluate(function), integersOf(*read, areFew)})
                                   : integersOf(*read, areFew);
}

std::optional<Value> InputFusion::fuseWords(const Node& expression) {
  std::optional<Read> read = program.options.spendsRoom && !inLibrary() ? matchSplit(expression) : std::nullopt;
  if (!read || read->splitsAtSpace)
    return {};
  if (program.needsWordsAsText)
    return wordsOf(*read, Hook::TextsOf);
  library.noteTrait(trait::makesNumerals);
  // Bytes are equal to no string, so code that has been lowered already may have to change.
  if (read->kind == Hook::Bytes)
    types.learn(readsBytes);
  return wordsOf(*read, Hook::NumeralsOf);
}

std::optional<Value> InputFusion::fuseSplit(const Node& expression) {
  std::optional<Value> words = fuseWords(expression);
  return words ? std::optional(library.call(Hook::List, {*words})) : std::nullopt;
}

std::optional<Value> InputFusion::compareWord(const Value& word, const Node& literal) {
  constexpr size_t longestLiteral = 7;
  llvm::StringRef text = literal.value;
  if (!word.type->isOf(Hook::Numeral) || !literal.is(Kind::String) || text.empty() || text.size() > longestLiteral ||
      readsBytes || text.contains('\0'))
    return {};
  int64_t code = 0;
  bool isNumber = !text.getAsInteger(10, code) && std::to_string(code) == text;
  if (!isNumber) {
    // A word that starts as a number does is not kept if it turns out otherwise.
    if (llvm::any_of(text.take_front(text.startswith("-") || text.startswith("+") ? 2 : 1), llvm::isDigit))
      return {};
    code = 0;
    for (uint8_t byte : text.bytes())
      code = code << CHAR_BIT | byte;
  }
  return library.call(Hook::IsSpelled, {word.part(0), boolean(isNumber), integer(code)});
}

Value InputFusion::evaluateForImmediateUse(const Node& iterable, bool areFew) {
  std::optional<Value> fused;
  if (flow().isReachable() && ((fused = fuseNumbers(iterable, areFew)) || (fused = fuseWords(iterable))))
    return *fused;
  return walk.evaluate(iterable);
}

std::optional<Value> InputFusion::fuseCall(ast::Call call, const Value& callee) {
  const Node* argument = call.onlyArgument();
  Role role = roleOf(callee.type);
  if (std::optional<Read> read = argument && role.is(Hook::Int) ? matchRead(*argument) : std::nullopt;
      read && !read->isWhole) {
    if (!read->isPlain())
      return library.call(Hook::OnlyInteger, {integersOf(*read)});
    library.call(Hook::NoteReading, {streamOf(*read)});
    if (at.active->repeats())
      library.noteTrait(trait::readsMuch);
    return library.call(Hook::IntegerLine, {boolean(read->needsLine)});
  }
  // A `map` that is kept converts each word when it is asked to, whatever is done with the words of other lines.
  if (std::optional<Read> read = program.options.spendsRoom ? matchConvertedWords(call.node()) : std::nullopt)
    return walk.call(callee, {{walk.evaluate(call.arguments().front()),
                               library.call(Hook::List, {wordsOf(*read, Hook::NumeralsOf)})}});
  auto isLiteralKeyword = [](const Node& node) {
    return node.is(Kind::Keyword) && isLiteral(ast::Keyword(node).value());
  };
  if (!role.has(Mark::TakesAllAtOnce) || call.arguments().empty() ||
      !llvm::all_of(call.arguments().drop_front(), isLiteralKeyword))
    return {};
  std::optional<Value> numbers = fuseNumbers(call.arguments().front());
  if (!numbers && !(numbers = fuseWords(call.arguments().front())))
    return {};
  Arguments arguments{{*numbers}};
  for (ast::Keyword keyword : ast::viewEach<ast::Keyword>(call.arguments().drop_front()))
    arguments.keywords.emplace_back(keyword.name(), walk.evaluate(keyword.value()));
  return walk.call(callee, std::move(arguments));
}

} // namespace nzc::frontend
