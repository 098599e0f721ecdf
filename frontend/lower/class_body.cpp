#include "frontend/lower/class_body.h"

#include "frontend/scope.h"

namespace nzc::frontend {
namespace {

/// Each of these is either called where CPython calls it, or serves only a form that nz refuses.
constexpr llvm::StringLiteral honouredNames[] = {
    "abs",        "bool", "call",  "ceil",     "contains", "copy",    "deepcopy", "delitem", "doc",  "enter",
    "eq",         "exit", "float", "floor",    "format",   "ge",      "getitem",  "gt",      "hash", "index",
    "match_args", "init", "int",   "invert",   "iter",     "le",      "len",      "lt",      "ne",   "neg",
    "next",       "pos",  "repr",  "reversed", "round",    "setitem", "slots",    "str",     "trunc"};

/// These also come with `r` or `i` before them.
constexpr llvm::StringLiteral operatorNames[] = {"add", "and", "divmod", "floordiv", "lshift", "matmul",  "mod",
                                                 "mul", "or",  "pow",    "rshift",   "sub",    "truediv", "xor"};

/// Templates still have these of Python 2, which mean nothing now.
constexpr llvm::StringLiteral formerNames[] = {"cmp", "div", "idiv", "long", "nonzero", "rdiv", "unicode"};

bool isHonoured(llvm::StringRef name) {
  name = name.drop_front(2).drop_back(2);
  return llvm::is_contained(formerNames, name) || llvm::is_contained(honouredNames, name) ||
         llvm::is_contained(operatorNames, name) ||
         ((name[0] == 'r' || name[0] == 'i') && llvm::is_contained(operatorNames, name.drop_front()));
}

/// The statement that assigns the name, unless there are several.
const Node* onlyBinder(const Node& classBody, llvm::StringRef name) {
  auto binders = llvm::make_filter_range(
      classBody.children, [&](const Node& statement) { return namesAssignedIn(statement).contains(name); });
  return llvm::hasSingleElement(binders) ? &*binders.begin() : nullptr;
}

} // namespace

llvm::StringRef unsupportedSpecialName(const Node& classBody) {
  for (llvm::StringRef name : namesAssignedIn(classBody))
    if (isSpecialName(name) && (!isHonoured(name) || (name == "__slots__" && !findSlots(classBody, ""))))
      return name;
  return "";
}

llvm::StringSet<> findCertainFields(const Node& classBody, llvm::function_ref<bool(llvm::StringRef)> isMember) {
  llvm::StringSet<> fields;
  const Node* init = onlyBinder(classBody, "__init__");
  if (!init || !init->is(Kind::Def) || (*init)[0].size() || !parametersOf(*init).size())
    return fields;
  llvm::StringRef self = parametersOf(*init)[0][1].value;
  auto isField = [&](const Node& node) { return node.is(Kind::Attribute) && node[0].is(Kind::Name, self); };
  for (const Node& statement : bodyOf(*init).children) {
    bool setsField = (statement.is(Kind::Assign) || (statement.is(Kind::AnnotatedAssign) && statement[2])) &&
                     isField(statement[0]) && !isMember(statement[0][1].value);
    int otherUses = -setsField;
    forEachNode(statement, [&](const Node& node) {
      otherUses += node.is(Kind::Name, self) + node.is(Kind::Return) + node.is(Kind::Name, "super");
      otherUses -= isField(node) && fields.contains(node[1].value) && !(setsField && &node == &statement[0]);
    });
    if (otherUses)
      break;
    if (setsField)
      fields.insert(statement[0][1].value);
  }
  return fields;
}

void addAssignedAttributes(const Node& node, llvm::StringSet<>& names) {
  forEachNode(node, [&](const Node& statement) {
    if (statement.is(Kind::Assign))
      for (const Node& target : statement.from(0).drop_back())
        for (const Node& part : target.is(Kind::Tuple) ? llvm::ArrayRef(target.children) : target)
          if (part.is(Kind::Attribute))
            names.insert(part[1].value);
  });
}

std::optional<llvm::StringSet<>> findSlots(const Node& classBody, llvm::StringRef className) {
  const Node* statement = onlyBinder(classBody, "__slots__");
  if (!statement || !statement->is(Kind::Assign))
    return {};
  const Node& value = statement->children.back();
  llvm::StringSet<> slots;
  for (const Node& slot : value.is(Kind::Tuple) || value.is(Kind::List) ? llvm::ArrayRef(value.children) : value) {
    if (!slot.is(Kind::String) || isSpecialName(slot.value))
      return {};
    slots.insert(slot.value.starts_with("__") ? ("_" + className.ltrim('_') + slot.value).str() : slot.value);
  }
  return slots;
}

void forEachCalleeIn(const Node& node, llvm::function_ref<void(const Node&)> visit) {
  if (node.is(Kind::Call))
    visit(node[0]);
  bool isFunction = node.is(Kind::Def) || node.is(Kind::Lambda, "");
  for (const Node& child : llvm::ArrayRef(node.children).drop_back(isFunction))
    forEachCalleeIn(child, visit);
}

} // namespace nzc::frontend
