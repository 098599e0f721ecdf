#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace nzc::frontend {

enum class Kind : uint8_t {
#define NODE(name) name,
#include "frontend/syntax/node_kinds.def"
};

/// views.h names the children of each kind.
struct Node {
  Kind kind = Kind::Absent;
  llvm::StringRef text = {}; ///< Its part of the source.
  std::vector<Node> children = {};
  std::string value = {}; ///< Of a name, an operator or a literal.
  unsigned height = 0;

  bool is(Kind other) const { return kind == other; }
  bool is(Kind other, llvm::StringRef spelling) const { return kind == other && value == spelling; }
  explicit operator bool() const { return kind != Kind::Absent; }
};

template <class Visit> void forEachNode(const Node& node, Visit&& visit) {
  visit(node);
  for (const Node& child : node.children)
    forEachNode(child, visit);
}

/// Whether Python gives the name a meaning of its own, as it does to `__len__`.
inline bool isSpecialName(llvm::StringRef name) {
  return name.size() > 4 && name.startswith("__") && name.endswith("__");
}

/// One node a line, indented.
std::string print(const Node& tree);

} // namespace nzc::frontend
