// `print` writes its pieces one by one, so that a literal or a number never becomes a string in memory.
#include "frontend/constants.h"
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

bool isLiteralChoice(const Node& node) {
  return node.is(Kind::Conditional) && llvm::any_of(std::array{&node[0], &node[2]}, [](const Node* arm) {
           return arm->is(Kind::String) || arm->is(Kind::FormatString) || isLiteralChoice(*arm);
         });
}

} // namespace

std::vector<Lowering::Piece> Lowering::printedPieces(const Node& node) {
  if (node.is(Kind::Starred))
    return {{.value = evaluate(node[0]), .isSpread = true}};
  if (!takesShortcuts())
    return {{.value = evaluate(node)}};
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
  return {{.value = evaluate(node)}};
}

/// Of `sep=` or `end=`.
std::vector<Lowering::Piece> Lowering::separatorPieces(const Node& node, llvm::StringRef usual) {
  if (node.is(Kind::String) || node.is(Kind::FormatString))
    return printedPieces(node);
  Value given = evaluate(node);
  if (given.is(TypeKind::None))
    return {{usual.str()}};
  return {{.value = dispatch(given, [&](const Value& value) {
             if (value.is(TypeKind::None))
               return text(usual);
             return describe(value.type) == "str" ? value : typeError("`sep=` and `end=` need a string or `None`");
           })}};
}

/// Copies the items of `*items`, so that nothing that runs later can change them.
void Lowering::fixItems(Piece& spread) {
  if (!spread.value->is(TypeKind::Tuple))
    spread.value = construct(hookClass("list"), {{*spread.value}});
}

Value Lowering::lowerPrint(llvm::ArrayRef<Node> arguments) {
  if (arguments.size() == 1 && isLiteralChoice(arguments[0]) && takesShortcuts())
    return choose(
        condition(arguments[0][1]), [&] { return lowerPrint(arguments[0][0]); },
        [&] { return lowerPrint(arguments[0][2]); });
  auto isKeyword = [](const Node& argument) { return argument.is(Kind::Keyword); };
  // As in any call, a lone `*items` is looped over after the keywords.
  bool isLone = llvm::count_if(arguments, std::not_fn(isKeyword)) == 1;
  std::vector<std::vector<Piece>> items;
  bool mayRunUserCode = !takesShortcuts();
  for (const Node& argument : llvm::make_filter_range(arguments, std::not_fn(isKeyword))) {
    items.push_back(printedPieces(argument));
    for (const Piece& piece : items.back())
      mayRunUserCode |= piece.value && reachesUserCode(piece.value->type);
    bool isLastToRun = llvm::all_of(arguments, [&](const Node& other) {
      return isKeyword(other) ? isLiteral(other[1]) : &other <= &argument || isLiteral(other);
    });
    if (argument.is(Kind::Starred) && !isLone && (mayRunUserCode || !isLastToRun))
      fixItems(items.back()[0]);
  }
  std::vector<Piece> separator{{program.isNazukiScript ? "" : " "}}, end{{program.isNazukiScript ? "" : "\n"}};
  Value file = none(), flushes = boolean(0);
  for (const Node& keyword : llvm::make_filter_range(arguments, isKeyword)) {
    llvm::StringRef name = keyword[0].value;
    if (name == "sep")
      separator = separatorPieces(keyword[1], " ");
    else if (name == "end")
      end = separatorPieces(keyword[1], "\n");
    else if (name == "file" || name == "flush")
      (name == "file" ? file : flushes) = evaluate(keyword[1]);
    else
      return error("`print` cannot take `" + name + "=`");
  }
  if (isLone && mayRunUserCode && !items[0].empty() && items[0][0].isSpread)
    fixItems(items[0][0]);
  printTo(file, items, separator, end);
  if (traits.contains("writes bytes") && !inLibrary())
    callHook("_flush_after_print", {file, flushes});
  return none();
}

Value Lowering::printTo(const Value& anyFile, llvm::ArrayRef<std::vector<Piece>> items, llvm::ArrayRef<Piece> separator,
                        llvm::ArrayRef<Piece> end) {
  return dispatch(anyFile, [&](const Value& file) {
    if (file.type->ownClass() == hookClass("_ErrorStream")) {
      // Nothing is shown, but an object's `__str__` still runs.
      for (const std::vector<Piece>& item : items)
        for (const Piece& piece : item)
          if (piece.value && reachesUserCode(piece.value->type))
            callHook(piece.isSpread ? "_spell_each" : "str", {*piece.value});
      return none();
    }
    if (!file.is(TypeKind::None) && file.type->ownClass() != hookClass("_Output"))
      return typeError("nz prints only to `sys.stdout` and `sys.stderr`");
    if (!inLibrary() && (end.empty() || !llvm::StringRef(end.back().text).endswith("\n")))
      traitsSeen.insert("open lines");
    if (traits.contains("writes bytes"))
      callHook("_note_text_written", {});
    writeLine(items, separator, end);
    return none();
  });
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
