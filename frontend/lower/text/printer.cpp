#include "frontend/lower/text/printer.h"
#include "frontend/constants.h"

namespace nzc::frontend {
namespace {

/// `"Yes" if test else "No"`, which is best printed in each arm.
bool isChoiceOfLiterals(const Node& node) {
  auto choice = ast::match<ast::Conditional>(node);
  return choice && llvm::any_of(std::array{&choice->then(), &choice->otherwise()}, [](const Node* arm) {
           return arm->is(Kind::String) || arm->is(Kind::FormatString) || isChoiceOfLiterals(*arm);
         });
}

/// Whether a loop over it runs none of the user's code, and cannot fail halfway through a line.
bool isInert(TypeRef items) {
  if (items->is(TypeKind::Generator) && items->definition()->role.has(Mark::NeverFails))
    return llvm::none_of(llvm::drop_begin(items->parts), reachesUserCode);
  return !reachesUserCode(items);
}

bool isKeyword(const Node& argument) { return argument.is(Kind::Keyword) || argument.is(Kind::DoubleStarred); }

/// Whether all that is evaluated after this argument is literals.
bool isLastToRun(const Node& argument, ast::Nodes arguments) {
  return llvm::all_of(arguments, [&](const Node& other) {
    return isKeyword(other) ? isLiteral(other.children.back()) : &other <= &argument || isLiteral(other);
  });
}

} // namespace

Printer::Line Printer::emptyLine() const {
  return program.isNazukiScript ? Line{{}, {{""}}, {{""}}} : Line{{}, {{" "}}, {{"\n"}}};
}

std::vector<Value> Printer::lowerBounds(const Node& slice) {
  std::vector<Value> bounds;
  for (const Node& bound : ast::Slice(slice).bounds())
    bounds.push_back(bound ? walk.evaluate(bound) : none());
  return bounds;
}

Printer::Item Printer::lowerItem(const Node& node) {
  if (takesShortcuts()) {
    if (node.is(Kind::String))
      return {{{node.value}}};
    if (std::optional<Fragments> fragments = formatter.lowerIfFormat(node))
      return {*fragments};
    if (auto subscript = ast::match<ast::Subscript>(node);
        subscript && subscript->index().is(Kind::Slice) && ast::Slice(subscript->index()).step())
      return {{lowerSteppedSlice(*subscript)}};
  }
  return {{{.value = walk.evaluate(node)}}};
}

/// The slice in `print(*items[::-1])` need not be built, unless something runs in between.
Value Printer::lowerSpread(const Node& items, bool runsLast) {
  auto subscript = ast::match<ast::Subscript>(items);
  if (!runsLast || !takesShortcuts() || !subscript || !subscript->index().is(Kind::Slice))
    return walk.evaluate(items);
  Value whole = walk.evaluate(subscript->object());
  std::vector<Value> bounds = lowerBounds(subscript->index());
  bool hasSafeStep = bounds.back().is(TypeKind::None) || bounds.back().constant().value_or(0);
  if (whole.type->isOf(Hook::List) && !reachesUserCode(whole.type) && hasSafeStep &&
      llvm::none_of(bounds, [](const Value& bound) { return reachesUserCode(bound.type); }))
    return walk.callMethod(whole, member::sliced, bounds);
  return walk.slice(whole, bounds);
}

/// Nor need `text[::-1]`.
Fragment Printer::lowerSteppedSlice(ast::Subscript subscript) {
  std::vector<Value> textAndBounds{walk.evaluate(subscript.object())};
  llvm::append_range(textAndBounds, lowerBounds(subscript.index()));
  const Value &whole = textAndBounds.front(), &step = textAndBounds.back();
  // Only a literal step is sure not to fail halfway through the line.
  if (whole.type->isOf(Hook::Str) && step.constant().value_or(0))
    return {.value = record(library.getClass(Hook::TextSlice), textAndBounds)};
  return {.value = walk.slice(whole, llvm::ArrayRef(textAndBounds).drop_front())};
}

/// Of `sep=` or `end=`.
Fragments Printer::lowerSeparator(const Node& node, llvm::StringRef usual) {
  if (node.is(Kind::String) || node.is(Kind::FormatString))
    return lowerItem(node).fragments;
  return asSeparator(walk.evaluate(node), usual);
}

Fragments Printer::asSeparator(const Value& given, llvm::StringRef usual) {
  if (given.is(TypeKind::None))
    return {{usual.str()}};
  return {{.value = dispatch(given, [&](const Value& value) {
             if (value.is(TypeKind::None))
               return heap.text(usual);
             return value.type->isOf(Hook::Str) ? value : typeError("`sep=` and `end=` need a string or `None`");
           })}};
}

/// So that nothing that runs later can change the items.
void Printer::copySpread(Item& item) {
  if (item.spread && !item.spread->is(TypeKind::Tuple))
    item.spread = library.call(Hook::List, {*item.spread});
}

/// Those of `**table` that are not `given` already.
void Printer::takeOptions(const Value& table, llvm::ArrayRef<llvm::StringRef> given, Line& line,
                          Destination& destination) {
  std::vector<Value> names;
  for (llvm::StringRef name : given)
    names.push_back(heap.text(name));
  std::vector<Value> options = walk.unpack(library.call(Hook::PrintOptions, {table, tuple(names)}), 4);
  if (!llvm::is_contained(given, "sep"))
    line.separator = asSeparator(options[0], " ");
  if (!llvm::is_contained(given, "end"))
    line.end = asSeparator(options[1], "\n");
  if (!llvm::is_contained(given, "file"))
    destination.file = options[2];
  if (!llvm::is_contained(given, "flush"))
    destination.flushes = options[3];
}

Value Printer::lowerPrint(ast::Nodes arguments) {
  if (arguments.size() == 1 && isChoiceOfLiterals(arguments.front()) && takesShortcuts()) {
    ast::Conditional choice(arguments.front());
    return choose(
        walk.condition(choice.condition()), [&] { return lowerPrint(choice.then()); },
        [&] { return lowerPrint(choice.otherwise()); });
  }
  Line line = emptyLine();
  // As in any call, a lone `*items` is looped over after the keywords.
  bool isLone = llvm::count_if(arguments, std::not_fn(isKeyword)) == 1, mayRunUserCode = !takesShortcuts();
  bool isUnseen = printsUnseen(arguments), isGathering = false;
  for (const Node& argument : llvm::make_filter_range(arguments, std::not_fn(isKeyword))) {
    // From the first star on, CPython adds each argument to a list.
    isGathering |= argument.is(Kind::Starred) && !isLone;
    if (isGathering)
      walk.reachWhole();
    Item& item = line.items.emplace_back(
        argument.is(Kind::Starred)
            ? Item{.spread = lowerSpread(ast::Wrapper(argument).value(), isLastToRun(argument, arguments))}
        : isUnseen ? lowerUnseenItem(argument)
                   : lowerItem(argument));
    if (isGathering)
      walk.reachWhole();
    mayRunUserCode |= item.spread && !isInert(item.spread->type);
    for (const Fragment& fragment : item.fragments)
      mayRunUserCode |= fragment.value && reachesUserCode(fragment.value->type);
    if (!isLone && (mayRunUserCode || !isLastToRun(argument, arguments)))
      copySpread(item);
  }
  Destination destination{none(), boolean(0)};
  std::vector<llvm::StringRef> given;
  for (const Node& argument : llvm::make_filter_range(arguments, isKeyword)) {
    auto keyword = ast::match<ast::Keyword>(argument);
    if (!keyword && &argument != &arguments.back())
      return error("`print` takes `**` only as its last argument");
    if (!keyword)
      takeOptions(walk.evaluate(ast::Wrapper(argument).value()), given, line, destination);
    else if (given.push_back(keyword->name()); keyword->name() == "sep")
      line.separator = lowerSeparator(keyword->value(), " ");
    else if (keyword->name() == "end")
      line.end = lowerSeparator(keyword->value(), "\n");
    else if (keyword->name() == "file")
      destination.file = walk.evaluate(keyword->value());
    else if (keyword->name() == "flush")
      destination.flushes = walk.evaluate(keyword->value());
    else
      return error("`print` cannot take `" + keyword->name() + "=`");
  }
  walk.reachWhole();
  if (isLone && mayRunUserCode)
    copySpread(line.items.front());
  printTo(destination.file, line);
  if (llvm::is_contained(given, "flush") && destination.flushes.constant() != 0 &&
      !destination.file.type->isOf(Hook::ErrorStream))
    noteFlush();
  if (library.hasTrait(trait::writesBytes) && !inLibrary())
    library.call(Hook::FlushAfterPrint, {destination.file, destination.flushes});
  return none();
}

Value Printer::print(llvm::ArrayRef<Value> values) {
  Line line = emptyLine();
  for (const Value& value : values)
    line.items.push_back({{{.value = value}}});
  return printTo(none(), line);
}

void Printer::noteFlush() {
  if (program.options.holdsOutputBack)
    warn("the judge's interpreter holds all output back until the program ends, so an interactive problem cannot work");
}

Value Printer::printTo(const Value& anyFile, const Line& line) {
  return dispatch(anyFile, [&](const Value& file) {
    if (file.type->isOf(Hook::ErrorStream))
      return library.hasTrait(trait::hasErrorStream) ? write(line, Hook::WriteError) : spellWithoutWriting(line),
             none();
    if (!file.is(TypeKind::None) && !file.type->isOf(Hook::OutputStream))
      return typeError("nz prints only to `sys.stdout` and `sys.stderr`");
    if (!inLibrary() && (line.end.empty() || !line.end.back().literal.ends_with('\n')))
      library.noteTrait(trait::openLines);
    if (library.hasTrait(trait::writesBytes))
      library.call(Hook::NoteTextWritten);
    write(line, Hook::Write);
    return none();
  });
}

void Printer::write(const Line& line, Hook writer) {
  Fragments whole;
  if (llvm::none_of(line.items, [](const Item& item) { return item.spread.has_value(); })) {
    llvm::interleave(
        line.items, [&](const Item& item) { llvm::append_range(whole, item.fragments); },
        [&] { llvm::append_range(whole, line.separator); });
  } else {
    ir::Variable hasStarted = code().let(0);
    auto writeItem = [&](llvm::ArrayRef<Fragment> fragments) {
      code().when(hasStarted, [&] { write(line.separator, writer); });
      code().set(hasStarted, 1);
      write(fragments, writer);
    };
    for (const Item& item : line.items) {
      if (item.spread)
        walk.iterate(*item.spread, [&](const Value& element) { writeItem({{.value = element}}); });
      else
        writeItem(item.fragments);
    }
  }
  llvm::append_range(whole, line.end);
  write(whole, writer);
}

/// Literals that follow each other are one instruction.
void Printer::write(llvm::ArrayRef<Fragment> fragments, Hook writer) {
  std::string pending;
  auto flush = [&] {
    if (!pending.empty())
      writer == Hook::Write ? code().writeText(pending) : void(library.call(writer, {heap.text(pending)}));
    pending.clear();
  };
  for (const Fragment& fragment : fragments) {
    pending += fragment.literal;
    if (fragment.value) {
      flush();
      dispatch(*fragment.value, [&](const Value& value) { return library.call(writer, {value}); });
    }
  }
  flush();
}

} // namespace nzc::frontend
