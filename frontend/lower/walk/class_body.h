// What can be read from the text of a user's class, before it runs.
#pragma once

#include "frontend/types.h"

namespace nzc::frontend {

/// Whether the user may read this member of a library class. Some special names work otherwise there than in CPython.
bool isPublic(llvm::StringRef name);
/// A special name that the class defines and that nz would not honour, or nothing.
llvm::StringRef unsupportedSpecialName(const Node& classBody);
/// The fields that `__init__` assigns before it does anything else with `self`. Assigning one that `isMember` picks
/// may run a property, and so counts as something else.
llvm::StringSet<> findCertainFields(const Node& classBody, llvm::function_ref<bool(llvm::StringRef)> isMember);
/// The names in `__slots__`, if the class has that.
std::optional<llvm::StringSet<>> findSlots(const Node& classBody, llvm::StringRef className);
/// The names in `__match_args__`, which may be inherited. None unless it is a tuple of literals.
std::vector<llvm::StringRef> findMatchArguments(const Class& owner);
/// Its `__qualname__`.
std::string qualifiedNameOf(const Class& named);
/// Visits what is called when the class statement runs.
void forEachCalleeIn(const Node& classBody, llvm::function_ref<void(const Node&)> visit);

} // namespace nzc::frontend
