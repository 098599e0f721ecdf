#include "frontend/program.h"

#include "frontend/constants.h"
#include "frontend/generated_classes.h"
#include "frontend/inline_reads.h"
#include "frontend/last_uses.h"
#include "frontend/lasting_statements.h"
#include "frontend/python_names.h"
#include "frontend/syntax/parse.h"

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

/// Empty for a module at the top.
llvm::StringRef packageOf(llvm::StringRef name) { return name.contains('.') ? name.rsplit('.').first : ""; }

/// One with too many points stays as it is, and names no module.
void makeImportsAbsolute(Node& node, llvm::StringRef package) {
  for (Node& child : node.children)
    makeImportsAbsolute(child, package);
  if (!node.is(Kind::FromImport) && !node.is(Kind::Alias))
    return;
  std::string& name = node.children.front().value;
  llvm::erase_value(name, ' ');
  llvm::StringRef rest = name;
  if (!node.is(Kind::FromImport) || !rest.consume_front("."))
    return;
  while (rest.consume_front("."))
    package = packageOf(package);
  if (!package.empty())
    name = (package + (rest.empty() ? "" : ".") + rest).str();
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
    this->options.isUnbounded = false;
  }
  preludes.push_back(findLibrary("builtins"));
}

SourceModule* Program::load(llvm::StringRef name, const Source& source, bool isLibrary, bool isPackage) {
  bool isImported = !isLibrary && !userFiles.empty();
  SourceModule& module = *((isLibrary ? libraryModules : userModules)[name] = std::make_unique<SourceModule>());
  module = {name.str(), source.name, isLibrary, unsigned(userFiles.size()), {}, {}};
  module.isPackage = isPackage;
  module.tree = parsePython(diagnostics.addSource(source.name, source.text), diagnostics);
  if (!isLibrary) {
    userFiles.push_back(source.name);
    userBytes += source.text.size();
    checkSyntaxRules(module.tree, diagnostics);
    if (isNazukiScript)
      makeCharactersNumbers(module.tree);
    makeImportsAbsolute(module.tree, isPackage ? name : packageOf(name));
    if (!diagnostics.hasErrors())
      generateClasses(module.tree, [&](llvm::StringRef imported) {
        SourceModule* found = findModule(imported);
        return !found || found->isLibrary;
      });
  }
  desugar(module.tree);
  if (!isLibrary) {
    resolveStarImports(module);
    // Another module's variables can be seen from outside.
    if (!isImported && options.takesShortcuts && !diagnostics.hasErrors()) {
      if (!options.target.hasLittleRoom)
        inlineReadingFunctions(module.tree);
      inlineReadVariables(module.tree);
    }
    module.constantSets = findConstantSets(module.tree);
    if (options.spendsRoom && !isImported) {
      module.lastingStatements = findLastingStatements(module.tree);
      module.lastUsesOfLists = findLastUsesOfLists(module.tree);
    }
  }
  module.scopes = findScopes(module.tree);
  module.evaluatesAnnotations = !isLibrary && llvm::none_of(module.tree.children, [](const Node& statement) {
    return statement.is(Kind::FromImport) && ast::FromImport(statement).module() == "__future__";
  });
  if (isImported)
    module.scope().cells.insert(module.scope().locals.begin(), module.scope().locals.end());
  return &module;
}

bool Program::mayDefineClasses() const {
  auto isClass = [](const Scope& scope) { return scope.sort == Scope::Sort::Class; };
  return userFiles.size() > 1 || llvm::any_of(llvm::make_second_range(main->scopes), isClass);
}

Names Program::namesExportedBy(const SourceModule& module) {
  Names names = namesAssignedIn(module.tree);
  if (!names.contains("__all__")) {
    names.remove_if([](llvm::StringRef name) { return name.startswith("_"); });
    // Those that nz lacks hide the program's own all the same.
    if (module.isLibrary)
      names.set_union(pythonNamesOf(module.name));
    // Sorted, as they are in a hash table.
    std::set<llvm::StringRef> passedOn(module.starImports.keys().begin(), module.starImports.keys().end());
    names.set_union(passedOn);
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
    auto from = ast::match<ast::FromImport>(statement);
    if (SourceModule* source = from && from->isStar() ? findModule(from->module()) : nullptr;
        source && source != &module)
      for (llvm::StringRef name : namesExportedBy(*source)) {
        Node imported{Kind::Name, statement.children.back().text, {}, name.str()};
        SourceModule* library = source->isLibrary ? source : source->starImports.lookup(name);
        if (library && !mentioned.contains(name) &&
            (source->isLibrary || !namesAssignedIn(source->tree).contains(name)))
          module.starImports[name] = library;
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
  if (!options.readBeside || name.startswith(".") ||
      llvm::is_contained(std::array{"click4", "itertools", "math", "os", "sys"}, name.split('.').first))
    return library;
  std::string path = name.str();
  std::ranges::replace(path, '.', '/');
  for (llvm::StringRef ending : {"/__init__.nz", "/__init__.py", ".nz", ".py"}) {
    std::optional<Source> source =
        library && ending.endswith(".nz") ? std::nullopt : options.readBeside(path + ending.str());
    if (!source)
      continue;
    // The package's `import *` may load this very module.
    SourceModule* package = findPackageAround(name);
    SourceModule* found =
        userModules.count(name) ? userModules[name].get() : load(name, *source, false, ending.startswith("/"));
    found->package = package;
    return found;
  }
  return library;
}

/// A folder with no `__init__` is a package too.
SourceModule* Program::findPackageAround(llvm::StringRef name) {
  llvm::StringRef around = packageOf(name);
  if (around.empty())
    return nullptr;
  if (SourceModule* package = findModule(around))
    return package->isLibrary ? nullptr : package;
  SourceModule* folder = load(around, {around.str(), ""}, false, true);
  folder->package = findPackageAround(around);
  return folder;
}

SourceModule* Program::findModuleIn(const SourceModule& package, llvm::StringRef name) {
  return package.isPackage ? findModule(package.name + "." + name.str()) : nullptr;
}

} // namespace nzc::frontend
