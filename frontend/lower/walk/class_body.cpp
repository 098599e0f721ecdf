#include "frontend/lower/walk/class_body.h"

#include "frontend/generated_classes.h"
#include "frontend/lower/facts.h"

namespace nzc::frontend {
namespace {

/// Each of these is either called where CPython calls it, or serves only a form that nz refuses.
constexpr llvm::StringLiteral honouredNames[] = {
    "abs",      "bool",  "call",    "ceil",       "contains", "copy",      "deepcopy", "delitem", "doc",
    "enter",    "eq",    "exit",    "float",      "floor",    "format",    "ge",       "getattr", "getitem",
    "gt",       "hash",  "index",   "match_args", "missing",  "post_init", "init",     "int",     "invert",
    "iter",     "le",    "len",     "lt",         "ne",       "neg",       "next",     "pos",     "repr",
    "reversed", "round", "setitem", "slots",      "str",      "trunc"};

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

/// Null unless the statement assigns a value.
const Node* firstTargetOf(const Node& statement) {
  if (auto assignment = ast::match<ast::Assign>(statement))
    return &assignment->targets().front();
  auto annotated = ast::match<ast::AnnotatedAssign>(statement);
  return annotated && annotated->value() ? &annotated->target() : nullptr;
}

/// The functions and classes around the wanted node, as a prefix for its name. Nothing if it is not within `node`.
std::optional<std::string> pathTo(const Node& wanted, const Node& node) {
  if (&node == &wanted)
    return "";
  for (const Node& child : node.children)
    if (std::optional<std::string> rest = pathTo(wanted, child))
      return node.is(Kind::Def)     ? ast::Function(node).name().str() + ".<locals>." + *rest
             : node.is(Kind::Class) ? ast::Class(node).name().str() + "." + *rest
                                    : *rest;
  return {};
}

} // namespace

bool isPublic(llvm::StringRef name) {
  if (!isSpecialName(name))
    return !name.startswith("_");
  return name != "__init__" && name != "__new__" && !name.endswith("slice__");
}

llvm::StringRef unsupportedSpecialName(const Node& classBody) {
  for (llvm::StringRef name : namesAssignedIn(classBody))
    if (isSpecialName(name) && (!isHonoured(name) || (name == "__slots__" && !findSlots(classBody, ""))))
      return name;
  return "";
}

llvm::StringSet<> findCertainFields(const Node& classBody, llvm::function_ref<bool(llvm::StringRef)> isMember) {
  llvm::StringSet<> fields;
  const Node* binder = onlyBinder(classBody, "__init__");
  auto init = binder ? ast::match<ast::Function>(*binder) : std::nullopt;
  if (!init || !init->decorators().empty() || init->parameters().empty())
    return fields;
  llvm::StringRef self = init->parameters().front().name();
  auto fieldOfSelf = [&](const Node& node) {
    auto attribute = ast::match<ast::Attribute>(node);
    return attribute && attribute->object().is(Kind::Name, self) ? attribute->name() : "";
  };
  for (const Node& statement : init->body().children) {
    const Node* target = firstTargetOf(statement);
    llvm::StringRef assigned = target && !isMember(fieldOfSelf(*target)) ? fieldOfSelf(*target) : "";
    // Each mention of `self` counts, unless it is in the target or reads a field that is already set.
    int otherUses = 0;
    forEachNode(statement, [&](const Node& node) {
      otherUses += node.is(Kind::Name, self) + node.is(Kind::Return) + node.is(Kind::Name, "super");
      otherUses -= (&node == target && !assigned.empty()) || fields.contains(fieldOfSelf(node));
    });
    if (otherUses)
      break;
    if (!assigned.empty())
      fields.insert(assigned);
  }
  return fields;
}

std::optional<llvm::StringSet<>> findSlots(const Node& classBody, llvm::StringRef className) {
  const Node* statement = onlyBinder(classBody, "__slots__");
  if (!statement || !statement->is(Kind::Assign))
    return {};
  const Node& value = ast::Assign(*statement).value();
  llvm::StringSet<> slots;
  for (const Node& slot : value.is(Kind::Tuple) || value.is(Kind::List) ? llvm::ArrayRef(value.children) : value) {
    if (!slot.is(Kind::String) || isSpecialName(slot.value))
      return {};
    slots.insert(slot.value.starts_with("__") ? "_" + className.ltrim('_').str() + slot.value : slot.value);
  }
  return slots;
}

std::vector<llvm::StringRef> findMatchArguments(const Class& owner) {
  auto holder =
      llvm::find_if(owner.lineage, [](const Class* each) { return each->members->scope->binds("__match_args__"); });
  const Node* statement =
      holder == owner.lineage.end() ? nullptr : onlyBinder(ast::Class(*(*holder)->node).body(), "__match_args__");
  if (!statement || !statement->is(Kind::Assign) || !ast::Assign(*statement).value().is(Kind::Tuple))
    return {};
  std::vector<llvm::StringRef> names;
  for (const Node& name : ast::Assign(*statement).value().children) {
    if (!name.is(Kind::String))
      return {};
    names.emplace_back(name.value);
  }
  return names;
}

std::string qualifiedNameOf(const Class& named) {
  bool isFromCall = named.node->value == generated::namedTupleMark;
  return (isFromCall ? "" : pathTo(*named.node, named.module->tree).value_or("")) + named.name;
}

void forEachCalleeIn(const Node& node, llvm::function_ref<void(const Node&)> visit) {
  if (auto call = ast::match<ast::Call>(node))
    visit(call->callee());
  bool isFunction = node.is(Kind::Def) || node.is(Kind::Lambda, "");
  for (const Node& child : llvm::ArrayRef(node.children).drop_back(isFunction))
    forEachCalleeIn(child, visit);
}

} // namespace nzc::frontend
