// What an expression gives while it is lowered: a type, and the words that hold it in a run.
#pragma once

#include "frontend/types.h"
#include "ir/builder.h"

namespace nzc::frontend {

/// Its words are constants, or locals that are never assigned again.
struct Value {
  TypeRef type = nullptr;
  std::vector<ir::Expr> words = {};

  bool is(TypeKind kind) const { return type->is(kind); }
  bool isUnknown() const { return is(TypeKind::Unknown); }
  /// Of an integer, an object or an iterator.
  const ir::Expr& word() const {
    assert(words.size() == 1);
    return words.front();
  }
  std::optional<int64_t> constant() const;

  /// For a union, the value if it is that alternative.
  Value part(size_t index) const;
  std::vector<Value> parts() const;
  /// Of a union: the number of its alternative.
  const ir::Expr& tag() const {
    assert(is(TypeKind::Union));
    return words.front();
  }
  /// Of a record.
  Value field(llvm::StringRef name) const { return part(type->indexOfField(name)); }
  /// Of a method.
  Value function() const { return partOf(TypeKind::Method, 0); }
  Value receiver() const { return partOf(TypeKind::Method, 1); }
  /// Of a class that repeats: the box that holds them.
  Value members() const { return partOf(TypeKind::Class, 0); }

private:
  Value partOf([[maybe_unused]] TypeKind expected, size_t index) const {
    assert(is(expected));
    return part(index);
  }
};

struct Arguments {
  std::vector<Value> positional = {};
  std::vector<std::pair<llvm::StringRef, Value>> keywords = {};
  /// Present for `f(*xs)` when only the run knows how many there are: a new list of those after `positional`.
  std::optional<Value> spread = {};
  /// Present for `f(**table)`: a new dict of the keywords after `keywords`.
  std::optional<Value> mapping = {};

  bool hasKeywords() const { return !keywords.empty() || mapping; }
  bool isPlain() const { return !spread && !hasKeywords(); }
};

using Consumer = llvm::function_ref<void(const Value&)>;
using Producer = llvm::function_ref<Value()>;

/// A row of locals that can be assigned, and so holds one value after another. It grows as they need.
class Row {
public:
  void set(ir::Builder& code, const Value& value);
  /// A copy of what it holds now, which must be of that type.
  Value get(ir::Builder& code, TypeRef type);
  /// The same without a copy, for a row that is not set again.
  Value asValue(TypeRef type) const { return {type, {locals.begin(), locals.end()}}; }

private:
  void grow(ir::Builder& code, size_t words);

  std::vector<ir::Variable> locals;
};

} // namespace nzc::frontend
