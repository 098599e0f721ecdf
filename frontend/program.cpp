#include "frontend/program.h"

#include "frontend/syntax/parse.h"

#include <llvm/ADT/StringSwitch.h>

namespace nzc::frontend {
namespace {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> librarySources[] = {
#include "library.inc"
};

void makeCharactersNumbers(Node& node) {
  if (node.is(Kind::String) && node.text.startswith("'") && node.value.size() == 1)
    node = {Kind::Number, node.text, {}, std::to_string(uint8_t(node.value[0]))};
  llvm::for_each(node.children, makeCharactersNumbers);
}

} // namespace

Program::Program(const Source& mainSource, const Options& options, Diagnostics& diagnostics)
    : options(options), diagnostics(diagnostics),
      isNazukiScript(llvm::StringRef(mainSource.name).endswith_insensitive(".nazuki")) {
  main = load("__main__", mainSource, false);
  if (isNazukiScript) {
    preludes.push_back(findLibrary("_nazuki"));
    this->options.checked = false;
    this->options.intBits = 32;
  }
  preludes.push_back(findLibrary("builtins"));
}

SourceModule* Program::load(llvm::StringRef name, const Source& source, bool isLibrary) {
  bool isImported = !isLibrary && !userFiles.empty();
  SourceModule& module = *((isLibrary ? libraryModules : userModules)[name] = std::make_unique<SourceModule>());
  module = {name.str(), source.name, isLibrary, unsigned(userFiles.size()), {}, {}};
  module.tree = parsePython(diagnostics.addSource(source.name, source.text), diagnostics);
  if (!isLibrary) {
    userFiles.push_back(source.name);
    checkSyntaxRules(module.tree, diagnostics);
    if (isNazukiScript)
      makeCharactersNumbers(module.tree);
  }
  desugar(module.tree);
  if (!isLibrary)
    resolveStarImports(module);
  module.scopes = findScopes(module.tree);
  module.evaluatesAnnotations = !isLibrary && llvm::none_of(module.tree.children, [](const Node& statement) {
    return statement.is(Kind::FromImport) && statement[0].value == "__future__";
  });
  if (isImported)
    module.scope().cells.insert(module.scope().locals.begin(), module.scope().locals.end());
  return &module;
}

Names Program::namesExportedBy(const SourceModule& module) {
  Names names = namesAssignedIn(module.tree);
  if (!names.contains("__all__")) {
    names.remove_if([](llvm::StringRef name) { return name.startswith("_"); });
    return names;
  }
  Names listed;
  for (const Node& statement : module.tree.children) {
    if (!namesAssignedIn(statement).contains("__all__"))
      continue;
    const Node& list = statement.children.back();
    if (!statement.is(Kind::Assign) || (!list.is(Kind::List) && !list.is(Kind::Tuple)) ||
        llvm::any_of(list.children, [](const Node& name) { return !name.is(Kind::String); }))
      diagnostics.error(statement.text, "`__all__` must be a list of string literals");
    listed.clear();
    for (const Node& name : list.children)
      listed.insert(name.value);
  }
  return listed;
}

/// Spells out `import *` as the names that it assigns. A name of the library that no earlier code mentions can wait
/// until it is read, so that a program with its own `e` or `inf` pays nothing for `math`'s.
void Program::resolveStarImports(SourceModule& module) {
  llvm::StringSet<> mentioned;
  for (Node& statement : module.tree.children) {
    bool isStar = statement.is(Kind::FromImport) && statement[1][0].value == "*";
    if (SourceModule* source = isStar ? findModule(statement[0].value) : nullptr; source && source != &module)
      for (llvm::StringRef name : namesExportedBy(*source)) {
        Node imported{Kind::Name, statement[1].text, {}, name.str()};
        if (source->isLibrary && !mentioned.contains(name))
          module.starImports[name] = source;
        else
          statement.children.push_back({Kind::Alias, imported.text, {imported, {}}});
      }
    forEachNode(statement, [&](const Node& node) {
      if (node.is(Kind::Name))
        mentioned.insert(node.value);
    });
  }
}

SourceModule* Program::findLibrary(llvm::StringRef name) {
  if (auto known = libraryModules.find(name); known != libraryModules.end())
    return known->second.get();
  for (auto [fileName, text] : librarySources)
    if (fileName.drop_back(llvm::StringRef(".nz").size()) == name)
      return load(name, {"<library>/" + fileName.str(), text.str()}, true);
  return nullptr;
}

SourceModule* Program::findModule(llvm::StringRef name) {
  if (auto known = userModules.find(name); known != userModules.end())
    return known->second.get();
  SourceModule* library = !name.startswith("_") || name == "__future__" ? findLibrary(name) : nullptr;
  // In CPython a `.py` beside the program hides a module of the library, unless that is built in.
  if (!options.readBeside || llvm::is_contained(std::array{"click4", "itertools", "math", "sys"}, name))
    return library;
  std::optional<Source> source = library ? std::nullopt : options.readBeside((name + ".nz").str());
  if (source || (source = options.readBeside((name + ".py").str())))
    return load(name, *source, false);
  return library;
}

bool isPythonException(llvm::StringRef name) {
  constexpr llvm::StringLiteral errors[] = {
      "Arithmetic", "Assertion", "Attribute", "EOF",  "Import",         "Index", "IO",
      "Key",        "Lookup",    "Memory",    "Name", "NotImplemented", "OS",    "Overflow",
      "Recursion",  "Runtime",   "Syntax",    "Type", "Unicode",        "Value", "ZeroDivision"};
  if (name.consume_back("Error"))
    return llvm::is_contained(errors, name);
  return name == "Exception" || name == "BaseException" || name == "StopIteration";
}

llvm::StringRef adviceFor(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases("eval", "exec", "compile",
             "to read a number, write `int(s)`; compute an expression with `if` and operators")
      .Cases("numpy", "scipy", "numba", "array", "use lists and loops")
      .Case("re", "use `in`, `find`, `startswith`, `replace` or `split`")
      .Cases("decimal", "fractions", "scale the numbers to integers, or keep a numerator and a denominator")
      .Cases("math.log", "math.log2", "math.log10", "count digits with `n.bit_length()`, `len(str(n))` or a loop")
      .Cases("math.sin", "math.cos", "math.tan", "math.atan", "math.atan2", "math.asin", "math.acos", "math.exp",
             "its last digit depends on the C library; sum its series yourself")
      .Cases("datetime", "time", "calendar", "count days and seconds with integers")
      .Cases("queue", "statistics", "use `collections.deque`, `heapq`, `sum` and `sorted`")
      .Case("dataclasses", "write `__init__` yourself")
      .Case("collections.namedtuple", "use a tuple or a class")
      .Cases("complex", "cmath", "keep the two parts in a tuple")
      .Case("...", "write `None`, or `pass` for a statement")
      .Case("__new__", "use `__init__`")
      .Cases("__getattr__", "__getattribute__", "__setattr__", "__get__", "__set__", "use a `property`, or a method")
      .Case("__del__", "call a method when the object is done with")
      .Case("bytearray", "use a list of integers")
      .Case("try", "test for the case with `if` before it happens")
      .Case("with", "call `open(0)` and keep the result in a variable")
      .Case("match", "use `if` and `elif`")
      .Cases("async", "await", "use plain functions")
      .Default("docs/language.md lists what nz has");
}

} // namespace nzc::frontend
