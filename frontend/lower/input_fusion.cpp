// Reads numbers straight from the input, with no line and no list of words in between:
// `int(input())`, `map(int, input().split())` and `[int(x) for x in input().split()]`.
//
// That is only right if the numbers are all taken before anything else reads, so the stream is used only where its
// consumer is known to finish at once.
#include "frontend/constants.h"
#include "frontend/lower/lowering.h"

#include <cmath>

namespace nzc::frontend {
namespace {

bool isPlainMethodCall(const Node& node, llvm::StringRef name) {
  return node.is(Kind::Call) && node.size() == 1 && node[0].is(Kind::Attribute) && node[0][1].value == name;
}

/// The word `x` of `[int(x) - 1 for x in ...]` may as well be a number already.
bool onlyConvertsItsWords(const Node& function) {
  const Node& loop = bodyOf(function)[0];
  int otherUses = 0;
  forEachNode(loop[2], [&](const Node& node) {
    otherUses += node.is(Kind::Name, loop[0].value) + node.is(Kind::Call) + node.is(Kind::If) + node.is(Kind::For) +
                 node.is(Kind::Conditional) + node.is(Kind::And) + node.is(Kind::Or);
    otherUses -= 2 * (node.is(Kind::Call) && node.size() == 2 && node[0].is(Kind::Name, "int") &&
                      node[1].is(Kind::Name, loop[0].value));
  });
  return loop[0].is(Kind::Name) && !otherUses;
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

/// `input`, `readline` or `read`, if `node` calls one and at most trims the result.
llvm::StringRef Lowering::readerCalledBy(const Node& node) {
  if (isPlainMethodCall(node, "strip") || isPlainMethodCall(node, "rstrip") || isPlainMethodCall(node, "decode"))
    return readerCalledBy(node[0][0]);
  TypeRef callee = node.is(Kind::Call) && node.size() == 1 ? peekType(node[0]) : types.unknown;
  llvm::StringRef name = libraryNameOf(callee);
  if (name != "input" && name != "readline" && name != "read")
    return "";
  callHook("_note_reading", {name == "input" ? hook("str") : Value{callee->parts[1]->parts[0]}});
  return name;
}

std::optional<Value> Lowering::fuseIntegerReading(const Node& node) {
  bool isMap = node.is(Kind::Call) && node.size() == 3 && node[0].is(Kind::Name, "map") &&
               libraryNameOf(peekType(node[0])) == "map" && libraryNameOf(peekType(node[1])) == "int";
  bool isComprehension =
      node.is(Kind::Generator) && onlyConvertsItsWords(node[0]) && !frame().home->scope->ownerOf("int");
  if (!isMap && !isComprehension)
    return {};
  const Node& words = node.children.back();
  llvm::StringRef reader = isPlainMethodCall(words, "split") ? readerCalledBy(words[0][0]) : "";
  if (reader.empty())
    return {};
  Value numbers = callHook(("_integers_of_" + reader).str(), {});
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
    if (llvm::StringRef reader = readerCalledBy(argument); reader == "input" || reader == "readline")
      return callHook("_integer_line", {boolean(reader == "input")});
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
