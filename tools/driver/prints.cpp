#include "tools/driver/prints.h"

#include "frontend/syntax/parse.h"
#include "frontend/syntax/views.h"

namespace nzc::driver {
namespace {

using frontend::Kind;
using frontend::Node;

bool isPrintStatement(const Node& node) {
  if (!node.is(Kind::Expression))
    return false;
  std::optional call = frontend::ast::match<frontend::ast::Call>(frontend::ast::Wrapper(node).value());
  return call && call->callee().is(Kind::Name, "print");
}

bool definesPrint(const Node& node) { return node.is(Kind::Def) && frontend::ast::Function(node).name() == "print"; }

/// An empty tuple that is as long and has as many lines.
void blankOut(llvm::MutableArrayRef<char> statement) {
  std::ranges::replace_if(
      statement, [](char each) { return each != '\n'; }, ' ');
  statement.front() = '(';
  statement.back() = ')';
}

std::string withoutPrints(llvm::StringRef original, unsigned file, std::vector<ir::Place>& lines) {
  Diagnostics diagnostics;
  llvm::StringRef source = diagnostics.addSource("", original);
  std::vector<llvm::StringRef> prints;
  bool hasOwnPrint = false;
  frontend::forEachNode(frontend::parsePython(source, diagnostics), [&](const Node& node) {
    hasOwnPrint |= definesPrint(node);
    if (isPrintStatement(node))
      prints.push_back(node.text.trim());
  });
  std::string text = source.str();
  if (hasOwnPrint)
    return text;
  for (llvm::StringRef statement : prints) {
    blankOut({&text[statement.data() - source.data()], statement.size()});
    for (unsigned more = 0; more <= statement.count('\n'); ++more)
      lines.push_back({file, diagnostics.lineOf(statement) + more});
  }
  return text;
}

} // namespace

WithoutPrints leaveOutPrints(const Job& job) {
  assert(job.lowered);
  WithoutPrints result{job};
  result.job.lowered.reset();
  llvm::StringMap<std::string> texts;
  for (unsigned file = 0; file < job.lowered->sources.size(); ++file)
    texts[job.lowered->files[file]] = withoutPrints(job.lowered->sources[file], file, result.lines);
  auto change = [texts = std::move(texts)](Source& source) {
    if (auto found = texts.find(source.name); found != texts.end())
      source.text = found->second;
  };
  change(result.job.source);
  result.job.language.readBeside = [change, read = job.language.readBeside](llvm::StringRef name) {
    std::optional<Source> source = read ? read(name) : std::nullopt;
    if (source)
      change(*source);
    return source;
  };
  return result;
}

} // namespace nzc::driver
