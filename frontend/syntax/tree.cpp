#include "frontend/syntax/tree.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace nzc::frontend {
namespace {

constexpr const char* kindNames[] = {
#define NODE(name) #name,
#include "frontend/syntax/node_kinds.def"
};

void print(const Node& node, unsigned depth, llvm::raw_ostream& out) {
  out.indent(2 * depth) << kindNames[size_t(node.kind)];
  if (!node.value.empty())
    llvm::printEscapedString(node.value, out << ' ');
  out << '\n';
  for (const Node& child : node.children)
    print(child, depth + 1, out);
}

} // namespace

std::string print(const Node& tree) {
  std::string text;
  llvm::raw_string_ostream out(text);
  print(tree, 0, out);
  return text;
}

} // namespace nzc::frontend
