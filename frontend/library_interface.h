// The names of library_interface.def, for C++.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <bitset>
#include <optional>

namespace nzc::frontend {

enum class Hook : uint8_t {
#define HOOK(hook, module, name) hook,
#include "frontend/library_interface.def"
};

struct HookRow {
  llvm::StringLiteral module, name;
};

inline constexpr HookRow hookRows[] = {
#define HOOK(hook, module, name) {module, name},
#include "frontend/library_interface.def"
};

enum class Mark : uint8_t {
#define MARK(mark, name) mark,
#include "frontend/library_interface.def"
};

inline constexpr llvm::StringLiteral markNames[] = {
#define MARK(mark, name) name,
#include "frontend/library_interface.def"
};

/// What the compiler knows of a function or class of the library. One of the user's has neither hook nor marks.
struct Role {
  std::optional<Hook> hook;
  std::bitset<std::size(markNames)> marks;

  bool is(Hook other) const { return hook == other; }
  bool has(Mark mark) const { return marks[size_t(mark)]; }
};

namespace member {
#define MEMBER(member, name) inline constexpr llvm::StringLiteral member = name;
#include "frontend/library_interface.def"
} // namespace member

namespace trait {
#define TRAIT(trait, name) inline constexpr llvm::StringLiteral trait = name;
#include "frontend/library_interface.def"
} // namespace trait

/// A parameter with this annotation gets what `iter` does at the call, and not when a loop over it starts.
inline constexpr llvm::StringLiteral iterableAnnotation = "_Iterable";

} // namespace nzc::frontend
