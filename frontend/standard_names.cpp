#include "frontend/standard_names.h"

#include <llvm/ADT/Twine.h>

namespace nzc::frontend {

StandardNames::StandardNames(const Node& file, llvm::function_ref<bool(llvm::StringRef)> isPythons)
    : isPythons(isPythons) {
  visit(file);
}

void StandardNames::visit(const Node& node) {
  if (auto from = ast::match<ast::FromImport>(node)) {
    if (from->isStar())
      return starImports.push_back(from->module().str());
    for (ast::Alias alias : from->aliases())
      meanings[alias.boundName()].push_back((from->module() + "." + alias.name()).str());
  } else if (auto alias = ast::match<ast::Alias>(node)) {
    meanings[alias->boundName()].push_back((alias->isRenamed() ? alias->name() : alias->boundName()).str());
  } else {
    if (auto parameter = ast::match<ast::Parameter>(node))
      meanings[parameter->name()].emplace_back();
    for (llvm::StringRef name : namesAssignedBy(node))
      meanings[name].emplace_back();
    for (const Node& child : node.children)
      visit(child);
  }
}

bool StandardNames::means(const Node& expression, llvm::StringRef module, llvm::StringRef member) const {
  auto attribute = ast::match<ast::Attribute>(expression);
  const Node& name = attribute ? attribute->object() : expression;
  if (!name.is(Kind::Name) || (attribute && attribute->name() != member))
    return false;
  std::string wanted = attribute ? module.str() : (module + "." + member).str();
  std::vector<std::string> all = meanings.lookup(name.value);
  if (!attribute && name.value == member && llvm::is_contained(starImports, module))
    all.push_back(wanted);
  return !all.empty() && llvm::all_of(all, [&](const std::string& each) { return each == wanted; }) &&
         isPythons(module);
}

bool StandardNames::isBuiltin(const Node& expression) const {
  return expression.is(Kind::Name) && !meanings.count(expression.value) && llvm::all_of(starImports, isPythons);
}

} // namespace nzc::frontend
