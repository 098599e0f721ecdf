// Takes the values of a paused program apart, by the layouts that the compiler has described.
//
// The library may be in the middle of changing a value, as when it calls the user's `__hash__`. So any word may be
// wrong, and nothing here trusts one to stay within bounds.
#pragma once

#include "ir/debugging.h"
#include "runtime/ir/stack_machine.h"

namespace nzc::ide {

/// A value that is not a union.
struct Datum {
  const ir::DebugInfo::Type* type;
  llvm::SmallVector<int64_t, 2> words;

  int64_t word() const { return words.empty() ? 0 : words.front(); }
};

class ValueReader {
public:
  ValueReader(const ir::DebugInfo& info, const runtime::StackMachine& machine) : info(info), machine(machine) {}

  /// Nothing if the variable is unbound. `locals` are those of its frame.
  std::optional<Datum> variable(const ir::DebugInfo::Copy& copy, llvm::ArrayRef<int64_t> locals) const;
  /// Of a tuple, a record or an object. Nothing if the field is not set, or there is no such field.
  std::optional<Datum> field(const Datum& holder, const ir::DebugInfo::Field& described) const;
  std::optional<Datum> field(const Datum& holder, llvm::StringRef name) const;
  /// A field that the library always sets. If it has not, this is a value of no type, whose word is 0.
  Datum part(const Datum& holder, llvm::StringRef name) const;
  int64_t number(const Datum& holder, llvm::StringRef name) const { return part(holder, name).word(); }
  /// Of an `_Array`.
  Datum item(const Datum& array, int64_t index) const;
  int64_t peek(int64_t address) const { return machine.peek(address); }

private:
  Datum make(ir::DebugInfo::TypeId type, llvm::ArrayRef<int64_t> words) const;
  Datum load(ir::DebugInfo::TypeId type, uint64_t address) const;
  Datum nothing() const { return make(ir::DebugInfo::unbound, {}); }

  const ir::DebugInfo& info;
  const runtime::StackMachine& machine;
};

} // namespace nzc::ide
