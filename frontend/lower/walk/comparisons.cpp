// Comparisons, `in` and `is`.
#include "frontend/lower/walk/lowering.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {
namespace {

using ir::Op;

struct Comparison {
  llvm::StringLiteral symbol, method, mirrored;
  Op op;
  bool swaps, negates;
};

constexpr Comparison comparisons[] = {
    {"==", "__eq__", "__eq__", Op::Eq, false, false}, {"!=", "__ne__", "__ne__", Op::Eq, false, true},
    {"<", "__lt__", "__gt__", Op::Lt, false, false},  {">", "__gt__", "__lt__", Op::Lt, true, false},
    {"<=", "__le__", "__ge__", Op::Lt, true, true},   {">=", "__ge__", "__le__", Op::Lt, false, true}};

/// CPython keeps one object for each of these.
constexpr ir::Range sharedIntegers{-5, 256};

/// Whether two equal values of this type are sure to be one object in CPython, and the reverse.
bool keepsIdentity(TypeRef type) {
  if (type->is(TypeKind::Function))
    return !type->definition()->repetition.repeats;
  if (type->is(TypeKind::Object))
    return !type->ownClass()->role.has(Mark::NoIdentity);
  return !type->is(TypeKind::Record) && !type->is(TypeKind::Tuple) && !type->is(TypeKind::Method);
}

} // namespace

Value Lowering::identical(const Value& anyLeft, const Value& anyRight) {
  return dispatchBoth(anyLeft, anyRight, [&](const Value& left, const Value& right) {
    // A generator that is not stored has only just been made.
    if (!types.canMerge(left.type, right.type) || left.is(TypeKind::Generator))
      return boolean(0);
    if (!keepsIdentity(left.type) || !keepsIdentity(right.type))
      return error("nz does not keep the identity of this `" + describe(left.type) + "`",
                   left.type->holds(TypeKind::Function) ? "compare a name or a number that goes with it"
                                                        : "write `==`");
    if (left.words.empty() || left.is(TypeKind::Function))
      return boolean(1);
    // Each pool counts its objects from 0.
    if (module.hasPools && left.is(TypeKind::Object) && &left.type->site() != &right.type->site())
      return boolean(0);
    heap.requireAddress(left.type);
    heap.requireAddress(right.type);
    ir::Expr areEqual = compute(Op::Eq, left.word(), right.word());
    if (left.type->isInteger() && !left.is(TypeKind::Bool) && !inLibrary())
      code().when(areEqual, [&] {
        code().trapIf(less(left.word(), sharedIntegers.low) | less(sharedIntegers.high, left.word()),
                      "RuntimeError: `is` on large integers; write `==`");
      });
    return boolean(areEqual);
  });
}

/// For values that have no `__eq__`, or whose `__eq__` declines.
Value Lowering::equalByDefault(const Value& left, const Value& right) {
  if (!left.is(TypeKind::Method) || !right.is(TypeKind::Method))
    return identical(left, right);
  return choose(
      truth(identical(left.function(), right.function())), [&] { return identical(left.receiver(), right.receiver()); },
      [&] { return boolean(0); });
}

Value Lowering::compare(llvm::StringRef symbol, const Value& anyLeft, const Value& anyRight) {
  const Comparison& row = *llvm::find_if(comparisons, [&](const auto& known) { return known.symbol == symbol; });
  return dispatchBoth(anyLeft, anyRight, [&](const Value& left, const Value& right) {
    if (left.type->isInteger() && right.type->isInteger()) {
      Value holds = integers.compare(row.op, row.swaps ? right : left, row.swaps ? left : right);
      return row.negates ? negation(holds) : holds;
    }
    auto overrides = [&](const Value& value) {
      const Class& own = library.classOf(value.type);
      return own.overrides(row.method) || own.overrides(row.mirrored);
    };
    if ((extendsTuple(left.type) || extendsTuple(right.type)) && !overrides(left) && !overrides(right) &&
        isInstance(left, library.get(Hook::Tuple)).constant() == 1 &&
        isInstance(right, library.get(Hook::Tuple)).constant() == 1)
      return compare(symbol, builtinPartFor(left, row.method), builtinPartFor(right, row.method));
    auto attempt = [&](const Value& receiver, const Value& other, llvm::StringRef method) {
      bool invertsEquality = symbol == "!=" && !hasMember(receiver, method);
      return Attempt{receiver, other, invertsEquality ? "__eq__" : method.str(), invertsEquality};
    };
    auto otherwise = [&] {
      if (row.op == Op::Eq)
        return row.negates ? negation(equalByDefault(left, right)) : equalByDefault(left, right);
      if (raiseIfMismatched(left, right))
        return unknown();
      return typeError("`" + symbol + "` cannot compare `" + describe(left.type) + "` with `" + describe(right.type) +
                       "`");
    };
    Attempt direct = attempt(left, right, row.method), mirrored = attempt(right, left, row.mirrored);
    const Class *leftClass = &library.classOf(left.type), *rightClass = &library.classOf(right.type);
    bool isSubclass = rightClass->isUsers() && rightClass != leftClass && rightClass->inherits(leftClass);
    return isSubclass ? tryInTurn({mirrored, direct}, otherwise) : tryInTurn({direct, mirrored}, otherwise);
  });
}

/// Containers take an object to be equal to itself without asking it.
Value Lowering::sameItem(const Value& anyStored, const Value& anyWanted) {
  return dispatchBoth(anyStored, anyWanted, [&](const Value& stored, const Value& wanted) {
    auto askThem = [&] { return boolean(truth(compare("==", stored, wanted))); };
    if ((stored.type->isOf(Hook::Float) && wanted.type->isOf(Hook::Float)) ||
        (stored.type->isOf(Hook::Complex) && wanted.type->isOf(Hook::Complex)))
      library.call(Hook::RefuseTwoNans, {stored, wanted});
    if (!stored.is(TypeKind::Object) || stored.type->ownClass() != wanted.type->ownClass() ||
        !reachesUserCode(stored.type))
      return askThem();
    return choose(
        compute(Op::Eq, stored.word(), wanted.word()), [&] { return boolean(1); }, askThem);
  });
}

Value Lowering::contains(const Value& anyContainer, const Value& item) {
  return dispatch(anyContainer, [&](const Value& container) {
    if (!hasMember(container, "__contains__") &&
        (hasMember(container, "__iter__") || library.classOf(container.type).overrides("__getitem__")))
      return library.call(Hook::IsAmong, {item, container});
    Value answer = callMethod(container, "__contains__", {item});
    return library.classOf(container.type).isUsers() ? boolean(truth(answer)) : answer;
  });
}

Value Lowering::lowerMembership(const Value& anyItem, const Node& container) {
  constexpr size_t longestSpelledOut = 12;
  Value item = inLibrary() ? anyItem : settle(anyItem);
  auto isAmong = [&](llvm::ArrayRef<Value> candidates) {
    ir::Variable found = code().let(1);
    flow().withJoin(&container, [&](Join& decided) {
      for (const Value& candidate : candidates)
        flow().jumpIf(truth(sameItem(candidate, item)), decided);
      code().set(found, 0);
    });
    return boolean(code().let(found));
  };
  if (auto display = ast::match<ast::Display>(container); display && takesShortcuts()) {
    // A set also hashes, which can fail or run the user's code.
    bool isPlainSet =
        container.is(Kind::Set) && llvm::all_of(display->elements(), isLiteral) && !item.type->holds(TypeKind::Object);
    if (isPlainSet || (display->isSequence() && !display->hasStar()))
      return isAmong(lowerElements(display->elements()).positional);
  }
  if (!container.is(Kind::String) || container.value.size() > longestSpelledOut || !item.type->isOf(Hook::Str) ||
      !llvm::isASCII(container.value) || !takesShortcuts())
    return contains(evaluate(container), item);
  // Neither way puts the literal in memory, as the second is nearly always found to be dead.
  std::vector<Value> characters, bytes;
  for (char character : container.value) {
    characters.push_back(heap.text({&character, 1}));
    bytes.push_back(integer(character));
  }
  return choose(
      compute(Op::Eq, item.field(member::size).word(), 1), [&] { return isAmong(characters); },
      [&] { return callMethod(item, member::isPartOf, {tuple(bytes)}); });
}

/// The chain from one link on. `left` is the value of the operand before that link.
Value Lowering::lowerComparisons(ast::Compare chain, size_t link, const Value& left, bool wantsOnlyTruth) {
  llvm::StringRef symbol = chain.symbol(link);
  const Node& rightNode = chain.operand(link + 1);
  bool isLast = link + 1 == chain.links(), isMembership = symbol.endswith("in");
  if (std::optional<Value> isSame =
          isLast && (symbol == "==" || symbol == "!=") ? inputFusion.compareWord(left, rightNode) : std::nullopt)
    return symbol == "==" ? *isSame : negation(*isSame);
  Value right = isMembership && isLast ? unknown() : evaluate(rightNode);
  if (!isLast)
    right = settle(right);
  Value result = symbol.startswith("is") ? identical(left, right)
                 : !isMembership         ? compare(symbol, left, right)
                 : isLast                ? lowerMembership(left, rightNode)
                                         : contains(right, left);
  if (symbol.contains("not"))
    result = negation(result);
  if (isLast)
    return result;
  return choose(
      truth(result), [&] { return lowerComparisons(chain, link + 1, right, wantsOnlyTruth); },
      [&] { return wantsOnlyTruth || result.is(TypeKind::Bool) ? boolean(0) : result; });
}

} // namespace nzc::frontend
