// Reads numbers straight from the input, with no line and no list of words in between:
// `int(input())`, `map(int, input().split())` and `[int(x) for x in input().split()]`.
//
// That is only right if every word is converted, and before anything else reads. So the stream goes only to consumers
// that take all of it at once, and that can run none of the user's code meanwhile.
#include "frontend/constants.h"
#include "frontend/lower/lowering.h"

#include <cmath>

namespace nzc::frontend {
namespace {

bool isPlainMethodCall(const Node& node, llvm::StringRef name) {
  return node.is(Kind::Call) && node.size() == 1 && node[0].is(Kind::Attribute) && node[0][1].value == name;
}

llvm::StringRef libraryNameOf(TypeRef type) {
  if (type->is(TypeKind::Method))
    type = type->parts[0];
  if (type->is(TypeKind::Class) && !type->as<const Class*>()->members)
    return type->as<const Class*>()->name;
  const Definition* function = type->is(TypeKind::Function) ? type->as<const Definition*>() : nullptr;
  return function && function->module->isLibrary && function->node->is(Kind::Def)
             ? llvm::StringRef((*function->node)[1].value)
             : "";
}

} // namespace

/// The type of a name or dotted name, found without running anything.
TypeRef Lowering::peekType(const Node& node) {
  const Node* root = &node;
  while (root->is(Kind::Attribute))
    root = &(*root)[0];
  bool opensInput =
      root->is(Kind::Call) && (*root)[0].is(Kind::Name, "open") && root->size() == 2 && (*root)[1].is(Kind::Number);
  if (!root->is(Kind::Name) && !opensInput)
    return types.unknown;
  TypeRef type = nullptr;
  code().capture([&] { type = evaluate(node).type; });
  return type;
}

/// The callee of `node`, if it calls `input`, `readline` or `read` and at most trims the result. `name` says which.
const Node* Lowering::readerCalledBy(const Node& node, llvm::StringRef& name) {
  if (isPlainMethodCall(node, "strip") || isPlainMethodCall(node, "rstrip"))
    return readerCalledBy(node[0][0], name);
  bool decodes = isPlainMethodCall(node, "decode");
  const Node* call = decodes ? &node[0][0] : &node;
  if (decodes && (isPlainMethodCall(*call, "strip") || isPlainMethodCall(*call, "rstrip")))
    call = &(*call)[0][0];
  TypeRef callee = call->is(Kind::Call) && call->size() == 1 ? peekType((*call)[0]) : types.unknown;
  name = libraryNameOf(callee);
  if (name == "input")
    return decodes ? nullptr : &(*call)[0];
  if ((name != "readline" && name != "read") || !callee->is(TypeKind::Method) ||
      !callee->parts[1]->is(TypeKind::Record))
    return nullptr;
  TypeRef stream = callee->parts[1];
  bool isText = stream->parts[0]->as<const Class*>() == hookClass("str");
  // In a file that is opened as text, a carriage return ends a line too.
  bool hasOtherLineEnds = name == "readline" && isText && stream->ownClass() == hookClass("_OpenedInput");
  return hasOtherLineEnds || (decodes && isText) ? nullptr : &(*call)[0];
}

void Lowering::noteFusedRead(const Node& reader) {
  Value callee = evaluate(reader);
  callHook("_note_reading", {callee.is(TypeKind::Method) ? callee.part(1) : hook("_standard_input")});
}

/// Whether the element is only arithmetic on numbers and on `int(word)`, all of which is always evaluated.
bool Lowering::isArithmeticOnWord(const Node& element, llvm::StringRef word, bool& convertsWord) {
  if (element.is(Kind::Call) && element.size() == 2 && element[0].is(Kind::Name, "int") &&
      element[1].is(Kind::Name, word))
    return convertsWord = true;
  if (element.is(Kind::Name))
    return element.value != word && peekType(element)->isInteger();
  bool isArithmetic = element.is(Kind::Binary) || element.is(Kind::Unary) || element.is(Kind::Tuple) ||
                      element.is(Kind::List) || (element.is(Kind::Compare) && element.size() == 3);
  return isLiteral(element) || (isArithmetic && llvm::all_of(element.children, [&](const Node& part) {
                                  return isArithmeticOnWord(part, word, convertsWord);
                                }));
}

/// The word `x` of `[int(x) - 1 for x in ...]` may as well be a number already.
bool Lowering::onlyConvertsItsWords(const Node& comprehension) {
  const Node &loop = bodyOf(comprehension)[0], &word = loop[0], &statement = loop[2][0];
  Scope& scope = *frame().home->scope;
  bool convertsWord = false;
  return word.is(Kind::Name) && word.value != "int" && statement.is(Kind::Expression) && !scope.ownerOf("int") &&
         scope.sort != Scope::Sort::Class && isArithmeticOnWord(statement[0][0], word.value, convertsWord) &&
         convertsWord;
}

std::optional<Value> Lowering::fuseIntegerReading(const Node& node) {
  bool isMap = node.is(Kind::Call) && node.size() == 3 && node[0].is(Kind::Name, "map");
  if ((!isMap && !node.is(Kind::Generator)) || !takesShortcuts())
    return {};
  const Node& words = node.children.back();
  llvm::StringRef name;
  const Node* reader = isPlainMethodCall(words, "split") ? readerCalledBy(words[0][0], name) : nullptr;
  if (!reader || !(isMap ? libraryNameOf(peekType(node[0])) == "map" && libraryNameOf(peekType(node[1])) == "int"
                         : onlyConvertsItsWords(node[0])))
    return {};
  noteFusedRead(*reader);
  Value numbers = callHook(("_integers_of_" + name).str(), {});
  return isMap ? numbers : call(evaluate(node[0]), {{numbers}});
}

Value Lowering::evaluateForImmediateUse(const Node& node) {
  std::optional<Value> fused = flow().isReachable ? fuseIntegerReading(node) : std::nullopt;
  return fused ? *fused : evaluate(node);
}

std::optional<Value> Lowering::fuseCall(const Node& node, const Value& callee) {
  llvm::StringRef name = libraryNameOf(callee.type);
  if (node.size() != 2 || name.empty() || callee.is(TypeKind::Method))
    return {};
  const Node& argument = node[1];
  if (name == "int") {
    llvm::StringRef readerName;
    if (const Node* reader = readerCalledBy(argument, readerName); reader && readerName != "read" && takesShortcuts()) {
      noteFusedRead(*reader);
      return callHook("_integer_line", {boolean(readerName == "input")});
    }
    if (std::optional<double> literal = floatLiteral(argument);
        literal && *literal < std::ldexp(1, program.options.intBits - 1))
      return integer(int64_t(*literal));
  }
  if (name == "float" && argument.is(Kind::String)) {
    llvm::StringRef spelling = argument.value;
    bool isNegative = spelling.consume_front("-");
    if (spelling.equals_insensitive("inf") || spelling.equals_insensitive("infinity"))
      return isNegative ? callMethod(hook("_inf"), "__neg__") : hook("_inf");
  }
  if (llvm::is_contained(std::array{"list", "tuple", "set", "sum", "min", "max", "sorted", "deque", "Counter"}, name))
    if (std::optional<Value> numbers = fuseIntegerReading(argument))
      return call(callee, {{*numbers}});
  return {};
}

} // namespace nzc::frontend
