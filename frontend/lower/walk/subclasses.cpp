// The user's subclasses of the library's containers and of `tuple`.
//
// Such an object has a plain container in its `member::builtinPart`, which the inherited methods work on. So those
// never call the subclass's own, and neither do CPython's that are written in C. What would differ all the same is
// refused.
#include "frontend/generated_classes.h"
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

constexpr llvm::StringLiteral inPlaceMethods[] = {"__iadd__", "__iand__", "__imul__",
                                                  "__ior__",  "__isub__", "__ixor__"};
/// Of `deque` and the subclasses of `dict`, these make an object of the user's class.
constexpr llvm::StringLiteral copyingMethods[] = {"__add__", "__mul__", "__or__", "_like", "copy"};

bool isAnyOf(const Class& builtin, std::initializer_list<Hook> hooks) {
  return llvm::any_of(hooks, [&](Hook hook) { return builtin.role.is(hook); });
}

} // namespace

bool Lowering::extendsTuple(TypeRef type) const {
  const Class* own = type->ownClass();
  return own && own->extendsContainer() && own->builtinClass()->role.is(Hook::Tuple);
}

/// A member of the class that CPython's base would call, or pass over, where nz's does the opposite. Otherwise empty.
llvm::StringRef Lowering::unsupportedOverride(const Class& made) {
  const Class& builtin = *made.builtinClass();
  bool callsOwnMethods = builtin.name == "Counter" || builtin.name == "OrderedDict";
  for (const Class* each : made.lineage)
    for (llvm::StringRef name : each->members->scope->locals) {
      bool isOverride = name == "__missing__" || library.findMember(builtin, name);
      if (name == "__iter__" || name == "__len__" ||
          (callsOwnMethods && isOverride && name != "__init__" && name != "__repr__") ||
          (builtin.role.is(Hook::Tuple) && (name == "__init__" || name == "__hash__" || name == "__getitem__")))
        return name;
    }
  return "";
}

Value Lowering::builtinPartFor(const Value& value, llvm::StringRef method) {
  const Class* own = value.type->ownClass();
  return own && own->extendsContainer() && !own->overrides(method) ? heap.loadField(value, member::builtinPart) : value;
}

/// What the base's `__new__` makes. A tuple takes the arguments, and leaves none for `__init__`.
Value Lowering::newBuiltinPart(const Value& constructed, Arguments& arguments) {
  Value builtin = classValue(*constructed.type->namedClass()->builtinClass());
  if (!roleOf(builtin.type).is(Hook::Tuple))
    return call(builtin, {});
  return call(constructed.type->namedClass()->overrides(generated::tupleMaker)
                  ? getAttribute(constructed, generated::tupleMaker)
                  : builtin,
              std::exchange(arguments, {}));
}

/// A method or a property of the container, read through an object of the subclass.
Value Lowering::bindInherited(const Value& function, const Value& object) {
  const Class &own = *object.type->ownClass(), &builtin = *own.builtinClass();
  llvm::StringRef name = function.type->definition()->syntax.name();
  if (roleOf(function.type).has(Mark::ClassMethod) ||
      (name == "__repr__" && !isAnyOf(builtin, {Hook::List, Hook::Dict, Hook::Tuple})) ||
      (llvm::is_contained(copyingMethods, name) && !isAnyOf(builtin, {Hook::List, Hook::Dict, Hook::Tuple, Hook::Set})))
    return typeError("in nz, `" + own.name + "` cannot inherit `" + name + "` from `" + builtin.name + "`",
                     "define it");
  if (name == "__getitem__" && own.overrides("__missing__") && builtin.inherits(&library.getClass(Hook::Dict)))
    return compound(TypeKind::Method, {}, {library.get(Hook::ItemOrMissing), object});
  return dispatch(heap.loadField(object, member::builtinPart), [&](const Value& part) {
    if (name == "__init__" && builtin.inherits(&library.getClass(Hook::Dict)))
      code().trapIf(truth(part), "RuntimeError: nz cannot call `__init__` on a dict that has entries");
    // A tuple whose length only the run knows has methods of its own.
    Value method = part.type->isOf(Hook::LongTuple) ? *findMethod(part, name) : bindMember(function, part);
    return llvm::is_contained(inPlaceMethods, name) ? library.call(Hook::InPlaceOn, {object, method}) : method;
  });
}

} // namespace nzc::frontend
