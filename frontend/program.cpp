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
  auto module = std::make_unique<SourceModule>();
  *module = {name.str(), source.name, isLibrary, unsigned(userFiles.size()), {}, {}};
  module->tree = parsePython(diagnostics.addSource(source.name, source.text), diagnostics);
  if (isNazukiScript && !isLibrary)
    makeCharactersNumbers(module->tree);
  desugar(module->tree);
  module->scopes = findScopes(module->tree);
  for (const Node& statement : module->tree.children)
    if (statement.is(Kind::FromImport) && statement[1][0].value == "*")
      module->starImports.emplace_back(statement[0].value);
  if (!isLibrary)
    userFiles.push_back(source.name);
  if (!isLibrary && main)
    module->scope().cells.insert(module->scope().locals.begin(), module->scope().locals.end());
  return ((isLibrary ? libraryModules : userModules)[name] = std::move(module)).get();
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
  if (SourceModule* library = !name.startswith("_") || name == "__future__" ? findLibrary(name) : nullptr)
    return library;
  if (options.readBeside)
    for (const char* extension : {".nz", ".py"})
      if (std::optional<Source> source = options.readBeside((name + extension).str()))
        return load(name, *source, false);
  return nullptr;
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
      .Case("bytearray", "use a list of integers")
      .Case("try", "test for the case with `if` before it happens")
      .Case("with", "call `open(0)` and keep the result in a variable")
      .Case("match", "use `if` and `elif`")
      .Cases("async", "await", "use plain functions")
      .Default("docs/language.md lists what nz has");
}

} // namespace nzc::frontend
