// The types of nz, and how inference combines them.
//
// Types form a lattice with `Unknown` at the bottom. A value is a fixed row of machine words: tuples, records and
// closures are their parts side by side, an object is one address, and a union is a tag and its widest alternative.
// Objects get their type from the place that allocates them, a `Site`; when objects of two sites can reach one
// variable, the sites become one.
#pragma once

#include "frontend/library_interface.h"
#include "frontend/syntax/views.h"
#include "ir/range.h"

#include <llvm/ADT/StringSet.h>

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <variant>

namespace nzc::frontend {

struct Context;
struct Definition;
struct Instance;
struct SourceModule;
struct Site;

struct Class {
  std::string name;
  const Node* node = nullptr;
  SourceModule* module = nullptr;
  Role role = {};
  std::vector<const Class*> bases = {};
  /// Of a user's class: itself and the user's classes that it inherits from, in the order that members are looked for.
  std::vector<const Class*> lineage = {};
  Context* members = nullptr; ///< Of a user's class, whose body runs; a library class is read from its tree.
  /// A record is a value without identity whose fields are declared.
  std::vector<llvm::StringRef> recordFields = {};
  /// The fields that `__init__` has set before anything can read them. Any other has a word that says if it is set.
  /// The library is trusted to read only what it has set, so there these are all the fields.
  llvm::StringSet<> certainFields = {};
  /// From `__slots__`: the only fields that its objects may have.
  std::optional<llvm::StringSet<>> slots = {};
  /// Its statement may run more than once. Each run then makes a class, whose members are the fields of a `_Box`.
  bool repeats = false;

  bool inherits(const Class* other) const;
  bool isUsers() const { return members; }
  /// The class itself if it is the library's, or else the one of the library that it inherits from, or null.
  const Class* builtinClass() const;
  /// Its objects then have a value of that class as their `member::builtinPart`.
  bool extendsBuiltin() const { return isUsers() && builtinClass(); }
  bool isException() const { return builtinClass() && builtinClass()->role.has(Mark::Exception); }
  bool extendsContainer() const { return extendsBuiltin() && !isException(); }
  /// Whether it, or a base of the user's, has such a member.
  bool overrides(llvm::StringRef member) const;
  bool mayLack(llvm::StringRef field) const {
    return (isUsers() || role.has(Mark::FieldsMayBeUnset)) && !certainFields.contains(field);
  }
  /// The class that the user knows it as: `tuple` for a `_Tuple`.
  const Class& asShown() const { return role.has(Mark::PosesAsBase) ? *bases.back() : *this; }
};

struct IntFormat {
  unsigned bits;
  bool isSigned;

  bool operator==(const IntFormat&) const = default;
  bool holds(IntFormat other) const {
    return isSigned ? bits >= other.bits + !other.isSigned : !other.isSigned && bits >= other.bits;
  }
  ir::Range range() const { return isSigned ? ir::Range::word(bits) : ir::Range{0, int64_t(llvm::maxUIntN(bits))}; }
  std::string name() const { return (isSigned ? "i" : "u") + std::to_string(bits); }
  static std::optional<IntFormat> named(llvm::StringRef name);
};

/// Marks an `int` that may be long; see ir/long_integers.h.
struct Unbounded {
  bool operator==(const Unbounded&) const = default;
};

enum class TypeKind : uint8_t {
  Unknown,  ///< Nothing is known yet; once inference has settled, no such value ever exists.
  Conflict, ///< Of a variable that has several types here, and that nothing has been seen to read.
  None,
  NotImplemented,
  Bool,
  Int, ///< With a `Range` if it is known to lie in one, which lets it be given to a sized type.
  Sized,
  Tuple,
  Record,
  Object,
  Union,
  Function,  ///< Parts: what it captured, then its default values.
  Method,    ///< Parts: a function and its receiver.
  Generator, ///< A call that has not started. Parts: the function and its arguments. A loop over it inlines the body.
  Iterator,  ///< A generator that was stored: the address of its frame.
  Class,     ///< Parts: the members, if the class repeats.
  Module,
  Primitive, ///< A function that the compiler implements.
  Missing,   ///< Something imported that nz lacks; only its use is an error.
};

struct Type;
using TypeRef = const Type*;

struct Type {
  using Identity = std::variant<std::monostate, IntFormat, ir::Range, Unbounded, const Class*, Site*, const Definition*,
                                Instance*, SourceModule*, std::string>;

  TypeKind kind;
  Identity identity = {};
  std::vector<TypeRef> parts = {};
  unsigned words = 0, depth = 0;

  bool is(TypeKind other) const { return kind == other; }
  bool isInteger() const { return is(TypeKind::Int) || is(TypeKind::Bool) || is(TypeKind::Sized); }
  template <class Alternative> const Alternative& as() const { return std::get<Alternative>(identity); }
  Site& site() const;
  /// Of a record or an object; otherwise null.
  const Class* ownClass() const;
  bool isOf(Hook hook) const { return ownClass() && ownClass()->role.is(hook); }
  /// Of a class as a value; otherwise null.
  const Class* namedClass() const { return is(TypeKind::Class) ? as<const Class*>() : nullptr; }
  /// Of a function or a generator; otherwise null.
  const Definition* definition() const {
    return is(TypeKind::Function) || is(TypeKind::Generator) ? as<const Definition*>() : nullptr;
  }
  /// Of a method.
  TypeRef function() const { return partOf(TypeKind::Method, 0); }
  TypeRef receiver() const { return partOf(TypeKind::Method, 1); }
  /// Of a record: where the field is among the parts.
  size_t indexOfField(llvm::StringRef name) const;
  bool isBounded() const { return std::holds_alternative<ir::Range>(identity); }
  bool isUnbounded() const { return std::holds_alternative<Unbounded>(identity); }
  /// Whether this type or one of its parts is of that kind.
  bool holds(TypeKind other) const;

private:
  TypeRef partOf([[maybe_unused]] TypeKind expected, size_t index) const {
    assert(is(expected));
    return parts[index];
  }
};

struct Site {
  const Class* objectClass;
  std::map<std::string, TypeRef, std::less<>> fields = {};
  Site* mergedInto = nullptr;
  TypeRef type = nullptr;
  /// The numbers of each function's instances that take an object of this site, so that a call need not try them all.
  std::map<const Definition*, std::set<unsigned>> takers = {};
  /// Of a list or a long tuple: many are made, and whether one has to be in memory, as its fields change or its address
  /// is asked for.
  bool isNumerous = false, needsAddress = false;

  /// Its fields are then in the word that would otherwise be its address.
  bool isPacked() const { return isNumerous && !needsAddress; }
};

/// The field in which an `_Array` keeps the type of its elements.
inline constexpr llvm::StringLiteral itemField = "item";

class Types {
public:
  TypeRef make(TypeKind kind, Type::Identity identity = {}, std::vector<TypeRef> parts = {});
  TypeRef newSite(const Class* objectClass);

  TypeRef join(TypeRef a, TypeRef b);
  /// Joins `type` into something that is remembered from one pass to the next; null stands for `Unknown`.
  TypeRef widen(TypeRef& fact, TypeRef type);
  TypeRef widenField(TypeRef object, llvm::StringRef name, TypeRef type);
  TypeRef field(TypeRef object, llvm::StringRef name) const;
  /// Sets a fact that is remembered from one pass to the next.
  void learn(bool& fact) { changed |= !std::exchange(fact, true); }
  /// Whether a join keeps the two in one alternative.
  bool canMerge(TypeRef a, TypeRef b) const;

  /// Something that is remembered has changed, so the code made so far is out of date.
  bool changed = false;
  /// Tuples of different lengths meet as a `_Tuple`, whose items are in an `_Array`.
  const Class *longTupleClass = nullptr, *arrayClass = nullptr;

private:
  TypeRef joinIntoField(TypeRef object, llvm::StringRef name, TypeRef type);
  TypeRef merge(TypeRef a, TypeRef b);
  TypeRef mergeIntegers(TypeRef a, TypeRef b);
  TypeRef mergeTuples(TypeRef a, TypeRef b);
  void unify(Site& kept, Site& other);
  bool isTuple(TypeRef type) const;

  std::deque<Type> arena;
  std::deque<Site> sites;
  std::map<std::string, TypeRef> longTuples;
  /// A long tuple can hold itself, so its array takes new items only once the field that is being widened is done.
  bool isWidening = false;
  std::deque<std::pair<TypeRef, TypeRef>> pendingItems;

public:
  const TypeRef unknown = make(TypeKind::Unknown), conflict = make(TypeKind::Conflict), none = make(TypeKind::None),
                notImplemented = make(TypeKind::NotImplemented), boolean = make(TypeKind::Bool),
                integer = make(TypeKind::Int), unbounded = make(TypeKind::Int, Unbounded{});
};

bool same(TypeRef a, TypeRef b);
/// The same but for which sites their objects come from.
bool sameShape(TypeRef a, TypeRef b);
/// Whether `test` holds for the type or for anything that a value of it can hold, through objects too.
bool reaches(TypeRef type, llvm::function_ref<bool(TypeRef)> test);
/// Whether it is a function, a method or a class.
bool isCode(TypeRef type);
/// Whether comparing, printing or looping over such a value might run the user's code.
bool reachesUserCode(TypeRef type);
llvm::ArrayRef<TypeRef> alternatives(const TypeRef& type);
/// Of a list, a long tuple or an array: the type of its items, or null if it has none yet or is something else.
TypeRef itemTypeOf(const Site& site);
/// A key that is the same for types whose classes agree, down to `depth` levels of containers.
std::string shapeOf(TypeRef type, unsigned depth);
/// For messages: as a user would write it.
std::string describe(TypeRef type);

} // namespace nzc::frontend
