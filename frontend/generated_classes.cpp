// The methods are written as source. In it, `own__name` becomes `.name`, which no name of the user's can hide or meet.
#include "frontend/generated_classes.h"

#include "frontend/standard_names.h"
#include "frontend/syntax/parse.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

namespace nzc::frontend {
namespace {

constexpr llvm::StringLiteral ownPrefix = "own__";

struct Field {
  std::string name;
  /// Expressions for the body of the class. Empty if it has none.
  std::string defaultValue = {}, factory = {};
  bool isParameter = true, isShown = true, isCompared = true, isKeywordOnly = false;
};
using Fields = std::vector<Field>;

/// `pattern` for each field that `isWanted`, with `{0}` for the name and `{1}` for its number.
std::string forEach(const Fields& fields, const char* pattern, bool Field::*isWanted = nullptr) {
  std::string text;
  for (size_t index = 0; index < fields.size(); ++index)
    if (!isWanted || fields[index].*isWanted)
      text += llvm::formatv(pattern, fields[index].name, index);
  return text;
}

std::string reprOf(const Fields& fields, llvm::StringRef className) {
  std::string shown = forEach(fields, "{0}={{self.{0}!r}, ", &Field::isShown);
  return "def __repr__(self): return self.__class__." + className.str() + " + f'(" +
         llvm::StringRef(shown).rtrim(", ").str() + ")'\n";
}

void adopt(Node& node, llvm::StringRef place) {
  node.text = place;
  if (node.is(Kind::Name) && node.value.starts_with(ownPrefix))
    node.value.replace(0, ownPrefix.size(), ".");
  if (node.is(Kind::Def))
    node.value = generated::methodMark;
  for (Node& child : node.children)
    adopt(child, place);
}

/// Its statements, as if they stood at `place`. None if a name in it is no name in Python.
std::vector<Node> parseAt(llvm::StringRef place, const std::string& source) {
  Diagnostics diagnostics;
  Node tree = parsePython(diagnostics.addSource("generated", source), diagnostics);
  if (!diagnostics.hasErrors())
    checkSyntaxRules(tree, diagnostics);
  if (diagnostics.hasErrors())
    return {};
  adopt(tree, place);
  return std::move(tree.children);
}

Node assignment(const std::string& name, const Node& value) {
  Node statement = parseAt(value.text, name + " = 0").front();
  statement.children.back() = value;
  return statement;
}

/// The library refuses a default that can change, as `dataclass` does.
Node assignmentOfDefault(const std::string& name, const Node& value) {
  Node checked = parseAt(value.text, "own___as_default(0)").front().children.front();
  checked.children.back() = value;
  return assignment(name, checked);
}

/// Adds those members that the class does not define itself. False if the source is wrong.
bool addMembers(Node& definition, const std::string& source) {
  Node& body = definition.children.back();
  std::vector<Node> members = parseAt(definition.children[1].text, source);
  Names own = namesAssignedIn(body);
  std::vector<Node> added;
  for (Node& member : members)
    if (!own.contains(namesAssignedIn(member).front()))
      added.push_back(std::move(member));
  llvm::append_range(body.children, added);
  return !members.empty();
}

/// The name, if the statement declares a field.
const Node* fieldDeclaredBy(const Node& statement) {
  auto declaration = ast::match<ast::AnnotatedAssign>(statement);
  bool isField =
      declaration && declaration->target().is(Kind::Name) && !declaration->annotation().text.contains("ClassVar");
  return isField ? &declaration->target() : nullptr;
}

bool readSwitch(const Node& value, bool& setting) {
  setting = value.is(Kind::Constant, "True");
  return setting || value.is(Kind::Constant, "False");
}

bool addTupleMembers(Node& definition, const Fields& fields) {
  std::string parameters, names = forEach(fields, "'{0}', ");
  for (const Field& field : fields) {
    if (field.name.starts_with("_"))
      return false;
    parameters += field.name + (field.defaultValue.empty() ? "" : "=" + field.defaultValue) + ", ";
  }
  definition.children[2].children = {parseAt(definition.text, "own__tuple").front().children.front()};
  return addMembers(definition, "__slots__ = ()\n_fields = (" + names + ")\n__match_args__ = (" + names + ")\n" +
                                    reprOf(fields, "__name__") + "def own__make(" + parameters + "): return (" +
                                    forEach(fields, "{0}, ") + ")\n" + "def _asdict(self): return {" +
                                    forEach(fields, "'{0}': self[{1}], ") + "}\n" + "def _replace(own__self, " +
                                    (fields.empty() ? "" : "*, ") + forEach(fields, "{0}=own__NotImplemented, ") +
                                    "):\n" + " return own__self.__class__(" +
                                    forEach(fields, "own__self[{1}] if {0} is own__NotImplemented else {0}, ") + ")\n" +
                                    "@own__classmethod\ndef _make(kind, iterable): return kind(*iterable)\n" +
                                    forEach(fields, "@own__property\ndef {0}(self): return self[{1}]\n"));
}

/// What the decorator's arguments say.
struct DataclassOptions {
  llvm::StringMap<bool> switches{{"init", true},    {"repr", true},         {"eq", true},     {"order", false},
                                 {"frozen", false}, {"unsafe_hash", false}, {"slots", false}, {"kw_only", false}};

  bool read(ast::Nodes arguments) {
    return llvm::all_of(arguments, [&](const Node& argument) {
      auto keyword = ast::match<ast::Keyword>(argument);
      return keyword && switches.count(keyword->name()) && readSwitch(keyword->value(), switches[keyword->name()]);
    });
  }
  bool has(llvm::StringRef name) const { return switches.lookup(name); }
  /// Whether CPython takes them for a class that defines these names itself.
  bool suit(const Names& own) const {
    bool hasOwnOrder =
        own.contains("__lt__") || own.contains("__le__") || own.contains("__gt__") || own.contains("__ge__");
    return !(has("order") && (hasOwnOrder || !has("eq"))) && !(has("unsafe_hash") && own.contains("__hash__")) &&
           !(has("slots") && own.contains("__slots__"));
  }
};

std::string initOf(const Fields& fields, bool callsPostInit) {
  std::string positional, keywordOnly, body;
  for (const Field& field : fields) {
    std::string value = field.isParameter ? field.name : "";
    if (!field.factory.empty()) {
      std::string factory = "own__factory_" + field.name;
      keywordOnly += factory + "=" + field.factory + ", ";
      value = llvm::formatv(field.isParameter ? "{0}() if {1} is own__NotImplemented else {1}" : "{0}()", factory,
                            field.name);
    }
    std::string given = field.factory.empty() ? field.defaultValue : "own__NotImplemented";
    if (field.isParameter)
      (field.isKeywordOnly ? keywordOnly : positional) += field.name + (given.empty() ? "" : "=" + given) + ", ";
    if (!value.empty())
      body += " own__self." + field.name + " = " + value + "\n";
  }
  return "def __init__(own__self, " + positional + (keywordOnly.empty() ? "" : "*, " + keywordOnly) + "):\n" + body +
         (callsPostInit ? " own__self.__post_init__()\n" : " pass\n");
}

std::string dataclassMembers(const Fields& fields, const DataclassOptions& options, bool callsPostInit) {
  std::string mine = "(" + forEach(fields, "self.{0}, ", &Field::isCompared) + ")",
              theirs = "(" + forEach(fields, "other.{0}, ", &Field::isCompared) + ")";
  auto comparison = [&](const std::string& method, const std::string& symbol) {
    return "def " + method + "(self, other):\n if other.__class__ is self.__class__: return " + mine + symbol + theirs +
           "\n return own__NotImplemented\n";
  };
  Fields positional = fields;
  llvm::erase_if(positional, [](const Field& field) { return !field.isParameter || field.isKeywordOnly; });
  std::string source = "__match_args__ = (" + forEach(positional, "'{0}', ") + ")\n";
  if (options.has("init"))
    source += initOf(fields, callsPostInit);
  if (options.has("repr"))
    source += reprOf(fields, "__qualname__");
  if (options.has("eq"))
    source += comparison("__eq__", "==");
  if (options.has("order"))
    source +=
        comparison("__lt__", "<") + comparison("__le__", "<=") + comparison("__gt__", ">") + comparison("__ge__", ">=");
  if (options.has("unsafe_hash") || (options.has("eq") && options.has("frozen")))
    source += "def __hash__(self): return own__hash(" + mine + ")\n";
  if (options.has("slots"))
    source += "__slots__ = (" + forEach(fields, "'{0}', ") + ")\n";
  return source;
}

class ClassGenerator {
public:
  explicit ClassGenerator(const StandardNames& names) : names(names) {}

  void visit(Node& node) {
    for (size_t index = 0; index < node.children.size(); ++index) {
      if (node.is(Kind::Suite))
        index += expand(node.children, index);
      visit(node.children[index]);
    }
  }

private:
  /// What a dataclass inherits from a class.
  struct Inheritance {
    Fields fields = {};
    bool hasPostInit = false, isFrozen = false;
    /// What classes other than dataclasses assign. CPython would take one for the default of a field.
    std::set<std::string> plainMembers = {};
  };

  /// Gives the number of statements that it has put before this one.
  size_t expand(std::vector<Node>& suite, size_t index) {
    Node& statement = suite[index];
    if (const Node* variable = ast::variableAssignedBy(statement)) {
      std::optional<Node> made = classOfCall(ast::Assign(statement).value());
      if (made && ast::Class(*made).name() == variable->value)
        statement = std::move(*made);
      else if (made)
        return hoist(suite, index, std::move(*made), statement.children.back());
    }
    auto syntax = ast::match<ast::Class>(statement);
    if (!syntax)
      return 0;
    if (syntax->bases().size() == 1) {
      if (std::optional<Node> base = classOfCall(syntax->bases().front()))
        return hoist(suite, index, std::move(*base), statement.children[2].children.front());
      if (names.means(syntax->bases().front(), "typing", "NamedTuple"))
        return attempt(statement, &ClassGenerator::expandNamedTuple), 0;
    }
    return attempt(statement, &ClassGenerator::expandDataclass), 0;
  }

  /// Puts the class before the statement, and its name in place of the call that stood for it.
  size_t hoist(std::vector<Node>& suite, size_t index, Node made, Node& call) {
    made.children[1].value += generated::hiddenSuffix.str() + std::to_string(++hoisted);
    call = made.children[1];
    suite.insert(suite.begin() + ptrdiff_t(index), std::move(made));
    return 1;
  }

  void attempt(Node& definition, bool (ClassGenerator::*expansion)(Node&)) {
    if (Node expanded = definition; (this->*expansion)(expanded))
      definition = std::move(expanded);
  }

  /// `namedtuple("Point", "x y", defaults=[0])`
  std::optional<Node> classOfCall(const Node& node) const {
    auto call = ast::match<ast::Call>(node);
    if (!call || !names.means(call->callee(), "collections", "namedtuple") || call->arguments().size() < 2 ||
        !call->arguments()[0].is(Kind::String))
      return {};
    std::optional<Fields> fields = readFieldNames(call->arguments()[1]);
    std::vector<Node> made = parseAt(node.text, "class " + call->arguments()[0].value + ": pass");
    if (!fields || made.size() != 1 || ast::Class(made.front()).name() != call->arguments()[0].value)
      return {};
    for (const Node& option : call->arguments().drop_front(2)) {
      auto keyword = ast::match<ast::Keyword>(option);
      auto defaults =
          keyword && keyword->name() == "defaults" ? ast::match<ast::Display>(keyword->value()) : std::nullopt;
      if (!defaults || !defaults->isSequence() || defaults->hasStar() || defaults->elements().size() > fields->size())
        return {};
      for (auto [field, value] :
           llvm::zip(llvm::MutableArrayRef(*fields).take_back(defaults->elements().size()), defaults->elements()))
        made.front().children.back().children.push_back(
            assignment(field.defaultValue = "own__default_" + field.name, value));
    }
    made.front().value = generated::namedTupleMark;
    return addTupleMembers(made.front(), *fields) ? std::optional(std::move(made.front())) : std::nullopt;
  }

  static std::optional<Fields> readFieldNames(const Node& node) {
    llvm::SmallVector<llvm::StringRef> spellings;
    if (node.is(Kind::String))
      llvm::SplitString(node.value, spellings, ", \t\n");
    else if (!node.is(Kind::List) && !node.is(Kind::Tuple))
      return {};
    for (const Node& element : node.children)
      spellings.push_back(element.is(Kind::String) ? llvm::StringRef(element.value) : "");
    Fields fields;
    for (llvm::StringRef name : spellings) {
      if (name.empty() || llvm::isDigit(name[0]) ||
          !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
        return {};
      fields.push_back({name.str()});
    }
    return fields;
  }

  bool expandNamedTuple(Node& definition) {
    Fields fields;
    for (Node& statement : definition.children.back().children) {
      const Node* name = fieldDeclaredBy(statement);
      if (!name)
        continue;
      Field& field = fields.emplace_back(Field{name->value});
      const Node& value = ast::AnnotatedAssign(statement).value();
      statement = value ? assignment(field.defaultValue = "own__default_" + field.name, value)
                        : Node{Kind::Pass, statement.text};
    }
    return addTupleMembers(definition, fields);
  }

  /// Also notes what any other class passes on.
  bool expandDataclass(Node& definition) {
    ast::Class syntax(definition);
    std::optional<Inheritance> inherited = inheritanceOf(syntax.bases());
    if (!inherited)
      return false;
    inherited->hasPostInit |= namesAssignedIn(syntax.body()).contains("__post_init__");
    if (syntax.decorators().empty()) {
      for (llvm::StringRef name : namesAssignedIn(syntax.body()))
        inherited->plainMembers.insert(name.str());
      return noteClass(syntax.name(), *inherited), false;
    }
    const Node& decorator = syntax.decorators().back();
    auto call = ast::match<ast::Call>(decorator);
    DataclassOptions options;
    if (!names.means(call ? call->callee() : decorator, "dataclasses", "dataclass") ||
        (call && !options.read(call->arguments())) || !options.suit(namesAssignedIn(syntax.body())) ||
        (!inherited->fields.empty() && inherited->isFrozen != options.has("frozen")) ||
        !readFields(definition.children.back(), options, *inherited) ||
        !addMembers(definition, dataclassMembers(inherited->fields, options, inherited->hasPostInit)))
      return false;
    definition.children.front().children.pop_back();
    definition.value = options.has("frozen") ? generated::frozenMark : "";
    inherited->isFrozen = options.has("frozen");
    noteClass(syntax.name(), *inherited);
    return true;
  }

  /// Nothing if a base may be a dataclass whose fields are not known here, or if two have fields.
  std::optional<Inheritance> inheritanceOf(ast::Nodes bases) const {
    Inheritance inherited;
    for (const Node& base : bases) {
      auto generic = ast::match<ast::Subscript>(base);
      const Node& named = generic ? generic->object() : base;
      if (auto known = classes.find(named.value); named.is(Kind::Name) && known != classes.end()) {
        if (!inherited.fields.empty() && !known->second.fields.empty())
          return {};
        llvm::append_range(inherited.fields, known->second.fields);
        inherited.hasPostInit |= known->second.hasPostInit;
        inherited.isFrozen |= known->second.isFrozen;
        inherited.plainMembers.insert(known->second.plainMembers.begin(), known->second.plainMembers.end());
      } else if (!names.means(named, "typing", "Generic") && !names.isBuiltin(named)) {
        return {};
      }
    }
    return inherited;
  }

  void noteClass(llvm::StringRef name, Inheritance passedOn) {
    for (Field& field : passedOn.fields)
      for (std::string* member : {&field.defaultValue, &field.factory})
        if (!member->empty() && !llvm::StringRef(*member).contains('.'))
          *member = name.str() + "." + *member;
    if (names.isBoundOnce(name))
      classes[name] = std::move(passedOn);
  }

  bool readFields(Node& body, const DataclassOptions& options, Inheritance& inherited) const {
    Fields& fields = inherited.fields;
    for (Node& statement : body.children) {
      const Node* name = fieldDeclaredBy(statement);
      if (!name)
        continue;
      ast::AnnotatedAssign declaration(statement);
      Field field{.name = name->value, .isKeywordOnly = options.has("kw_only")};
      auto earlier = llvm::find_if(fields, [&](const Field& other) { return other.name == field.name; });
      auto call = ast::match<ast::Call>(declaration.value());
      Node replacement{Kind::Pass, statement.text};
      if (call && names.means(call->callee(), "dataclasses", "field")) {
        if (!llvm::all_of(call->arguments(),
                          [&](const Node& option) { return readFieldOption(option, field, replacement); }))
          return false;
      } else if (declaration.value()) {
        replacement = assignmentOfDefault(field.defaultValue = field.name, declaration.value());
      } else if (inherited.plainMembers.contains(field.name)) {
        return false;
      } else if (earlier != fields.end()) {
        field.defaultValue = earlier->defaultValue;
      }
      llvm::StringRef annotation = declaration.annotation().text;
      if (field.name.starts_with("__") || annotation.contains("InitVar") || annotation.contains("KW_ONLY"))
        return false;
      statement = std::move(replacement);
      (earlier == fields.end() ? fields.emplace_back() : *earlier) = std::move(field);
    }
    return true;
  }

  /// An argument of `field(...)`. `replacement` is the statement that takes the declaration's place.
  static bool readFieldOption(const Node& option, Field& field, Node& replacement) {
    auto keyword = ast::match<ast::Keyword>(option);
    llvm::StringRef name = keyword ? keyword->name() : "";
    if (name == "default" || name == "default_factory") {
      bool isFirst = replacement.is(Kind::Pass);
      replacement = name == "default" ? assignmentOfDefault(field.defaultValue = field.name, keyword->value())
                                      : assignment(field.factory = "own__factory_" + field.name, keyword->value());
      return isFirst;
    }
    bool* setting = llvm::StringSwitch<bool*>(name)
                        .Case("init", &field.isParameter)
                        .Case("repr", &field.isShown)
                        .Case("compare", &field.isCompared)
                        .Case("kw_only", &field.isKeywordOnly)
                        .Default(nullptr);
    return setting && readSwitch(keyword->value(), *setting);
  }

  const StandardNames& names;
  llvm::StringMap<Inheritance> classes;
  unsigned hoisted = 0;
};

} // namespace

void generateClasses(Node& file, llvm::function_ref<bool(llvm::StringRef)> isPythons) {
  if (file.text.contains("dataclass") || file.text.contains_insensitive("namedtuple"))
    ClassGenerator(StandardNames(file, isPythons)).visit(file);
}

} // namespace nzc::frontend
