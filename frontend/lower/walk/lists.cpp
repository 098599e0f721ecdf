// Lists in a program that spends room: each is made with the room that it needs, and a list that nothing else can have
// seen is reused or given back. None of this changes what a program does.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

bool isStarred(const Node& element) { return element.is(Kind::Starred); }

/// A list display with no star.
bool isPlainList(const Node& node) { return node.is(Kind::List) && !ast::Display(node).hasStar(); }

/// The literal, if the comprehension is `literal for name in ...`.
const Node* repeatedLiteral(ast::Generator comprehension) {
  ast::For loop(ast::Function(comprehension.function()).body().children.front());
  const Node& statement = loop.body().children.front();
  if (!loop.target().is(Kind::Name) || !statement.is(Kind::Expression))
    return nullptr;
  const Node& element = ast::Wrapper(ast::Wrapper(statement).value()).value();
  return isLiteral(element) && !element.is(Kind::Binary) && !element.is(Kind::Tuple) ? &element : nullptr;
}

/// The variable, if the statement is `variable.append(item)`.
const Node* appendedTo(const Node& statement) {
  auto call = ast::matchAppend(statement);
  const Node* list = call ? &ast::Attribute(call->callee()).object() : nullptr;
  return list && list->is(Kind::Name) ? list : nullptr;
}

/// Whether the loop may end early, or take back what it has appended.
bool mayAppendFewer(const Node& body) {
  bool may = false;
  forEachNode(body, [&](const Node& node) {
    may |= node.is(Kind::Break) || node.is(Kind::Return) || node.is(Kind::Name, "pop") || node.is(Kind::Name, "clear");
  });
  return may;
}

} // namespace

/// A method must set its fields before anything else sees it.
Value Lowering::newUnsetList() { return heap.newObject(heap.siteHere(library.getClass(Hook::List))); }

Value Lowering::gather(TypeRef type, llvm::ArrayRef<Value> first, const Value& iterable) {
  // The method's receiver only gets each site an array of its own.
  Value arrayAndSize = callMethod({type, {0}}, member::gather, {tuple(first), iterable});
  return arrayAndSize.isUnknown() ? arrayAndSize : heap.sequenceOf(type, arrayAndSize.part(0), arrayAndSize.part(1));
}

Value Lowering::gatherList(llvm::ArrayRef<Value> first, const Value& iterable) {
  return gather(heap.siteHere(library.getClass(Hook::List)), first, iterable);
}

/// `[a, b, *items]`, and `[0 for _ in range(n)]`, which is `[0] * n`.
std::optional<Value> Lowering::lowerGatheredDisplay(ast::Display display) {
  ast::Nodes elements = display.elements();
  if (!(savesHeap() || module.hasPools) || !display.node().is(Kind::List) || !display.hasStar() ||
      llvm::any_of(elements.drop_back(), isStarred))
    return {};
  const Node& source = ast::Wrapper(elements.back()).value();
  auto comprehension = elements.size() == 1 ? ast::match<ast::Generator>(source) : std::nullopt;
  const Node* literal = comprehension ? repeatedLiteral(*comprehension) : nullptr;
  if (auto call = literal ? ast::match<ast::Call>(comprehension->iterable()) : std::nullopt;
      call && roleOf(peekType(call->callee())).is(Hook::Range)) {
    Value count = length(evaluate(call->node())), item = evaluate(*literal), list = newUnsetList();
    callMethod(list, member::fill, {item, count});
    return list;
  }
  std::vector<Value> first = lowerArguments(elements.drop_back()).positional;
  return gatherList(first, inputFusion.evaluateForImmediateUse(source));
}

/// The `items` of `list(items)` or `[*items]`, which a comprehension is too. Otherwise null.
const Node* Lowering::soleSourceOf(const Node& list) {
  if (auto call = ast::match<ast::Call>(list)) {
    const Node* items = call->onlyArgument();
    bool isPlain = items && !isStarred(*items) && !items->is(Kind::Keyword) && !items->is(Kind::DoubleStarred);
    return isPlain && roleOf(peekType(call->callee())).is(Hook::List) ? items : nullptr;
  }
  bool isOneStar = list.is(Kind::List) && list.children.size() == 1 && isStarred(list.children.front());
  return isOneStar ? &ast::Wrapper(list.children.front()).value() : nullptr;
}

/// Whether the expression gives a list that nothing else refers to, as when it has just made it.
bool Lowering::isNewList(const Node& expression) {
  if (auto call = ast::match<ast::Call>(expression)) {
    Role role = roleOf(peekType(call->callee()));
    return role.is(Hook::List) || role.is(Hook::Sorted);
  }
  if (auto sum = ast::match<ast::Binary>(expression))
    return sum->symbol() == "+" && isNewList(sum->left()) && isNewList(sum->right());
  return expression.is(Kind::List) || frame().module->lastUsesOfLists.contains(&expression);
}

/// For an operand that has been copied. A short one is not worth the code.
void Lowering::discardIfNew(const Node& expression, const Value& value) {
  if (savesHeap() && value.type->isOf(Hook::List) && !isPlainList(expression) && isNewList(expression))
    callMethod(value, member::discard, {});
}

std::optional<Value> Lowering::lowerSortOfNewList(ast::Call syntax, const Value& callee) {
  if (!savesHeap() || !roleOf(callee.type).is(Hook::Sorted) || syntax.arguments().empty() ||
      !isNewList(syntax.arguments().front()))
    return {};
  return call(library.get(Hook::SortedInPlace), lowerArguments(syntax.arguments()));
}

/// A generator that is kept needs a pool, and much code.
std::optional<Value> Lowering::lowerNextOfGenerator(ast::Call syntax, const Value& callee) {
  if (!module.hasPools || !roleOf(callee.type).is(Hook::Next) || syntax.arguments().empty() ||
      !syntax.arguments().front().is(Kind::Generator))
    return {};
  return call(library.get(Hook::FirstOf), lowerArguments(syntax.arguments()));
}

/// `sum([a, b])`, `max(items[1:])`, `min([f(x) for x in items])` and their kind, where the list is only looped over.
std::optional<Value> Lowering::lowerCallWithoutList(ast::Call syntax, const Value& callee) {
  constexpr size_t longestListAsTuple = 6;
  const Node* list = syntax.onlyArgument();
  if (!savesHeap() || inLibrary() || !list || !roleOf(callee.type).has(Mark::TakesAllAtOnce))
    return {};
  if (isPlainList(*list) && !list->children.empty() && list->children.size() <= longestListAsTuple)
    return call(callee, {{settle(tuple(lowerArguments(list->children).positional))}});
  if (auto subscript = ast::match<ast::Subscript>(*list); subscript && subscript->index().is(Kind::Slice)) {
    Value whole = evaluate(subscript->object());
    Index bounds = lowerIndex(subscript->index());
    bool isInert = whole.type->isOf(Hook::List) && !reachesUserCode(whole.type);
    return call(callee, {{isInert ? callMethod(whole, member::sliced, bounds.values) : getItem(whole, bounds)}});
  }
  const Node* source = soleSourceOf(*list);
  auto sourceCall = source ? ast::match<ast::Call>(*source) : std::nullopt;
  bool isIterator =
      source && (source->is(Kind::Generator) || (sourceCall && roleOf(peekType(sourceCall->callee())).is(Hook::Map)));
  // The function now sees each item before the next is made. That could show if it ran the methods of a class, or if it
  // compared objects that making the next one changes.
  if (!isIterator || program.mayDefineClasses() || listsThatMustBeMade.contains(list))
    return {};
  Value result = call(callee, {{inputFusion.evaluateForImmediateUse(*source)}});
  if (!callee.is(TypeKind::Class) && result.type->holds(TypeKind::Object))
    types.changed |= listsThatMustBeMade.insert(list).second;
  return result;
}

/// A few items before or after a new list, as in `[0] + list(items)`.
std::optional<Value> Lowering::lowerJoinOfLists(ast::Binary sum) {
  if (!savesHeap() || !isNewList(sum.node()) || isPlainList(sum.left()) == isPlainList(sum.right()))
    return {};
  auto itemsOf = [&](const Node& list) { return lowerArguments(list.children).positional; };
  if (isPlainList(sum.right())) {
    Value list = evaluate(sum.left());
    return callMethod(list, member::joinAround, {tuple({}), tuple(itemsOf(sum.right()))});
  }
  std::vector<Value> first = itemsOf(sum.left());
  if (const Node* source = soleSourceOf(sum.right()))
    return gatherList(first, beginIteration(inputFusion.evaluateForImmediateUse(*source)));
  return callMethod(evaluate(sum.right()), member::joinAround, {tuple(first), tuple({})});
}

/// `first, *rest = items`, where the list of all the items becomes the rest.
void Lowering::assignEndsAndRest(ast::Nodes targets, int64_t star, const Value& list) {
  auto count = int64_t(targets.size());
  callMethod(list, member::checkSize, {integer(count - 1)});
  std::vector<Value> values;
  values.reserve(targets.size());
  for (int64_t index = 0; index < count; ++index)
    values.push_back(index == star ? list : getItem(list, {{integer(index < star ? index : index - count)}}));
  if (count > 1)
    callMethod(list, member::dropEnds, {integer(star), integer(count - star - 1)});
  for (auto [target, value] : llvm::zip(targets, values))
    assign(isStarred(target) ? ast::Wrapper(target).value() : target, value);
}

/// Two lists that grow in turn would each be moved past the other again and again.
void Lowering::reserveForAppends(ast::For loop, const Value& iterable) {
  if (!savesHeap() || inLibrary() || at.active->repeats() || mayAppendFewer(loop.body()))
    return;
  Names assigned = namesAssignedIn(loop.node());
  for (const Node& statement : loop.body().children) {
    const Node* variable = appendedTo(statement);
    if (!variable || assigned.contains(variable->value) || !flow().isReachable() ||
        !frame().scope().binds(variable->value))
      continue;
    // The variable need not be bound if the loop has no rounds.
    Value list;
    bool isCell = frame().scope().cells.contains(variable->value);
    if (!isCell && !flow().bindingOf(frame().variable(variable->value)).isCertain())
      continue;
    ir::Body reading = code().capture([&] { list = evaluate(*variable); });
    if (ir::contains(reading, ir::Op::If) || !list.type->isOf(Hook::List))
      continue;
    code().emit(std::move(reading));
    callMethod(list, member::reserve, {library.call(Hook::ExpectedCount, {iterable})});
  }
}

} // namespace nzc::frontend
