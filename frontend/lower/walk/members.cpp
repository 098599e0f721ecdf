// The members of classes: where each is found, and how it is bound.
#include "frontend/lower/walk/class_body.h"
#include "frontend/lower/walk/lowering.h"
#include "frontend/python_attributes.h"

namespace nzc::frontend {
namespace {

/// CPython's own functions call these of a container's subclass in some places, and pass them over in others.
bool isItemMethod(llvm::StringRef name) {
  return name == "__getitem__" || name == "__setitem__" || name == "__delitem__" || name == "__contains__";
}

/// Python has one method for an item and for a slice.
std::string asItemMethod(llvm::StringRef name) {
  return name.consume_back("slice__") ? (name + "item__").str() : name.str();
}

} // namespace

Value Lowering::withMember(const Value& ownerValue, llvm::StringRef name, Action found, Producer missing,
                           const Class* after) {
  if (ownerValue.isUnknown())
    return found(ownerValue);
  const Class& owner = *ownerValue.type->namedClass();
  auto fromLibrary = [&](bool isVisible) {
    const Class* builtin = isVisible ? owner.builtinClass() : nullptr;
    std::optional<Value> member = builtin ? library.findMember(*builtin, name) : std::nullopt;
    return member ? found(*member) : missing();
  };
  // The library's own names mean nothing in a user's class.
  if (!owner.isUsers() || (inLibrary() && !isSpecialName(name)))
    return fromLibrary(name != "_hash" || !owner.overrides("__eq__"));
  if (name.endswith("slice__") && owner.overrides(asItemMethod(name)))
    return missing();
  auto next = after ? llvm::find(owner.lineage, after) + 1 : owner.lineage.begin();
  if (next == owner.lineage.end())
    return fromLibrary(isSpecialName(name) || isPublic(name));

  const Class& holder = **next;
  const Scope& scope = *holder.members->scope;
  auto inherited = [&] {
    return name == "__hash__" && scope.binds("__eq__") ? found(none())
                                                       : withMember(ownerValue, name, found, missing, &holder);
  };
  if (holder.repeats) {
    Value holderValue = ancestorOf(ownerValue, holder);
    if (holderValue.isUnknown())
      return found(holderValue);
    if (Value box = holderValue.members(); box.type->site().fields.contains(name))
      return choose(
          heap.hasField(box, name), [&] { return found(heap.loadField(box, name)); }, inherited);
  }
  if (!scope.binds(name) || !holder.members->cell(name).type)
    return inherited();
  Cell& cell = holder.members->cell(name);
  noteCellRead(cell);
  return choose(
      isBound(cell), [&] { return found(loadCell(cell)); }, inherited);
}

/// If only the run can tell that there is none, that stops the program.
std::optional<Value> Lowering::findMember(const Value& owner, llvm::StringRef name, const Class* after) {
  bool mayExist = false;
  Value member = withMember(
      owner, name, [&](const Value& found) { return mayExist = true, found; },
      [&] { return mayExist ? flow().trap("AttributeError") : void(), unknown(); }, after);
  return mayExist ? std::optional(member) : std::nullopt;
}

/// Null if there is none.
TypeRef Lowering::typeOfMember(const Value& receiver, llvm::StringRef name) {
  std::optional<Value> member;
  if (const Class& owner = library.classOf(receiver.type); !owner.isUsers())
    member = library.findMember(owner, name);
  else
    code().capture([&] { member = findMember(classValueOf(receiver), name); });
  return member ? member->type : nullptr;
}

bool Lowering::surelyLacks(const Value& value, llvm::StringRef name) {
  const Class& owner = library.classOf(value.type);
  return lacksInPython(owner, name) && !owner.overrides(name);
}

/// What reading the member gives, through an object or through its class.
Value Lowering::bindMember(const Value& member, const Value& receiver) {
  if (member.is(TypeKind::Union))
    return dispatch(member, [&](const Value& alternative) { return bindMember(alternative, receiver); });
  bool isThroughClass = receiver.is(TypeKind::Class);
  const Class& owner = isThroughClass ? *receiver.type->namedClass() : library.classOf(receiver.type);
  const Definition* function = member.is(TypeKind::Function) ? member.type->definition() : nullptr;
  auto bind = [&](const Value& callee, const Value& first) { return compound(TypeKind::Method, {}, {callee, first}); };
  // In the library these are only marks; for the user they are values that hold the function.
  bool isInherited = owner.extendsBuiltin() && function && function->methodOf && !function->methodOf->isUsers();
  if (isInherited && owner.extendsContainer() && (!isThroughClass || function->role.has(Mark::ClassMethod)))
    return isThroughClass ? typeError("in nz, `" + owner.name + "` cannot inherit `" + function->syntax.name() + "`")
                          : bindInherited(member, receiver);
  bool isUsers = owner.isUsers() && !isInherited;
  auto is = [&](Mark mark, Hook wrapper) {
    return isUsers ? member.type->isOf(wrapper) : function && function->role.has(mark);
  };
  auto unwrapped = [&] { return function ? member : member.field(member::wrappedFunction); };
  if (is(Mark::StaticMethod, Hook::StaticMethod))
    return unwrapped();
  if (is(Mark::ClassMethod, Hook::ClassMethod))
    return bind(unwrapped(), isThroughClass ? receiver : classValueOf(receiver));
  // `str.upper` keeps its class, which its first argument is checked against.
  if (isThroughClass)
    return function && !isUsers && !inLibrary() ? bind(member, classValue(*owner.builtinClass())) : member;
  if (is(Mark::Property, Hook::Property))
    return call(unwrapped(), {{receiver}});
  // A built-in function that a user's class holds takes no `self`.
  bool takesSelf = function ? !isUsers || !function->module->isLibrary
                            : member.type->ownClass() && member.type->ownClass()->role.has(Mark::TakesSelf);
  return takesSelf ? bind(member, receiver) : member;
}

std::optional<Value> Lowering::findMethod(const Value& receiver, llvm::StringRef name) {
  std::optional<Value> member = findMember(classValueOf(receiver), name);
  return member ? std::optional(bindMember(*member, receiver)) : std::nullopt;
}

Value Lowering::callMethod(const Value& anyReceiver, llvm::StringRef name, std::vector<Value> arguments) {
  return dispatch(anyReceiver, [&](const Value& receiver) {
    if (const Class* own = receiver.type->ownClass();
        inLibrary() && own && own->extendsContainer() && isItemMethod(name) && own->overrides(name))
      return error("nz cannot tell whether CPython calls `" + own->name + "." + name + "` here",
                   "pass a plain container");
    if (std::optional<Value> method = findMethod(receiver, name))
      return call(*method, {arguments});
    std::string problem = ("`" + describe(receiver.type) + "` does not support this (it has no `" + name + "`)").str();
    return !inLibrary() && surelyLacks(receiver, asItemMethod(name)) ? exceptions.mistake(problem) : typeError(problem);
  });
}

/// `super().name` or `super(Class, self).name`.
Value Lowering::lowerSuperAttribute(ast::Nodes superArguments, llvm::StringRef name) {
  auto findAfter = [&](const Class* start, const Value& receiver) {
    Value owner = receiver.is(TypeKind::Class) ? receiver : classValueOf(receiver);
    if (!start || !start->isUsers() || (!owner.isUnknown() && !owner.type->namedClass()->inherits(start)))
      return typeError("`super` needs a class of your own, and an object of that class");
    if (std::optional<Value> member = findMember(owner, name, start))
      return bindMember(*member, receiver);
    return name == "__init__" ? library.get(Hook::DoNothing) : error("no base class has `" + name + "`");
  };
  if (superArguments.size() == 2) {
    Value anyStart = evaluate(superArguments.front());
    return dispatchBoth(anyStart, evaluate(superArguments.back()), [&](const Value& start, const Value& receiver) {
      return findAfter(start.type->namedClass(), receiver);
    });
  }
  if (!superArguments.empty())
    return error("`super` takes no arguments, or two");
  const Definition* method = frame().definition;
  if (!method || !method->methodOf || method->syntax.parameters().empty() ||
      !method->syntax.parameters().front().mark().empty())
    return error("`super()` is outside a method");
  return dispatch(readName(method->syntax.parameters().front().name()),
                  [&](const Value& receiver) { return findAfter(method->methodOf, receiver); });
}

} // namespace nzc::frontend
