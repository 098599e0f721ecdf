// `print` writes its pieces one by one, so that a literal or a number never becomes a string in memory.
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

bool isLiteralChoice(const Node& node) {
  return node.is(Kind::Conditional) && llvm::any_of(std::array{&node[0], &node[2]}, [](const Node* arm) {
           return arm->is(Kind::String) || arm->is(Kind::FormatString) || isLiteralChoice(*arm);
         });
}

} // namespace

std::vector<Lowering::Piece> Lowering::printedPieces(const Node& node, bool isLastToRun) {
  if (node.is(Kind::String))
    return {{node.value}};
  if (std::optional<std::vector<Piece>> pieces = lowerPieces(node))
    return *pieces;
  if (node.is(Kind::Subscript) && node[1].is(Kind::Slice) && node[1][2]) {
    Value whole = evaluate(node[0]);
    std::vector<Value> bounds = lowerIndex(node[1]).second;
    // Only a literal step is sure not to fail halfway through the line.
    if (describe(whole.type) != "str" || !bounds[2].constant().value_or(0))
      return {{.value = subscript(whole, "slice__", bounds)}};
    bounds.insert(bounds.begin(), whole);
    return {{.value = record(hookClass("_TextSlice"), bounds)}};
  }
  if (!node.is(Kind::Starred))
    return {{.value = evaluate(node)}};
  Value items = evaluate(node[0]);
  // The items are fixed before anything is written, as a generator may print too.
  bool mayChange = items.type->holds(TypeKind::Generator) || items.type->holds(TypeKind::Iterator) || !isLastToRun;
  return {{.value = mayChange && !items.is(TypeKind::Tuple) ? construct(hookClass("list"), {{items}}) : items,
           .isSpread = true}};
}

Value Lowering::lowerPrint(llvm::ArrayRef<Node> arguments) {
  if (arguments.size() == 1 && isLiteralChoice(arguments[0]))
    return choose(
        condition(arguments[0][1]), [&] { return lowerPrint(arguments[0][0]); },
        [&] { return lowerPrint(arguments[0][2]); });
  std::vector<std::vector<Piece>> items;
  std::vector<Piece> separator{{program.isNazukiScript ? "" : " "}}, end{{program.isNazukiScript ? "" : "\n"}};
  bool isSilent = false;
  for (const Node& argument : arguments) {
    if (!argument.is(Kind::Keyword)) {
      bool isLast = std::all_of(&argument + 1, arguments.end(),
                                [](const Node& later) { return later.is(Kind::Keyword) && later[1].is(Kind::String); });
      items.push_back(printedPieces(argument, isLast));
    } else if (argument[0].value == "sep" || argument[0].value == "end") {
      std::vector<Piece> given = printedPieces(argument[1], false);
      if (!given[0].value || !given[0].value->is(TypeKind::None))
        (argument[0].value == "sep" ? separator : end) = given;
    } else if (argument[0].value == "file" || argument[0].value == "flush") {
      isSilent |= describe(evaluate(argument[1]).type) == "_ErrorStream";
    } else {
      return error("`print` cannot take `" + argument[0].value + "=`");
    }
  }
  if (!isSilent && !inLibrary() && !llvm::StringRef(end.back().text).endswith("\n"))
    traitsSeen.insert("open lines");
  if (!isSilent)
    writeLine(items, separator, end);
  return none();
}

void Lowering::writePieces(llvm::ArrayRef<Piece> pieces) {
  std::string pending;
  auto flush = [&] {
    if (!pending.empty())
      code().writeText(std::exchange(pending, {}));
  };
  for (const Piece& piece : pieces) {
    pending += piece.text;
    if (piece.value) {
      flush();
      dispatch(*piece.value, [&](const Value& value) { return callHook("_write", {value}); });
    }
  }
  flush();
}

void Lowering::writeLine(llvm::ArrayRef<std::vector<Piece>> items, llvm::ArrayRef<Piece> separator,
                         llvm::ArrayRef<Piece> end) {
  auto isSpread = [](const std::vector<Piece>& item) { return !item.empty() && item[0].isSpread; };
  std::vector<Piece> line;
  if (llvm::none_of(items, isSpread)) {
    llvm::interleave(
        items, [&](const std::vector<Piece>& item) { llvm::append_range(line, item); },
        [&] { llvm::append_range(line, separator); });
  } else {
    ir::Variable started = code().let(0);
    auto writeItem = [&](llvm::ArrayRef<Piece> item) {
      code().when(started, [&] { writePieces(separator); });
      code().set(started, 1);
      writePieces(item);
    };
    for (const std::vector<Piece>& item : items) {
      if (isSpread(item))
        iterate(*item[0].value, [&](const Value& element) { writeItem({{.value = element}}); });
      else
        writeItem(item);
    }
  }
  llvm::append_range(line, end);
  writePieces(line);
}

} // namespace nzc::frontend
