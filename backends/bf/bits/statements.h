// The statements that hold no others and that, but for an error, go on to the next.
#pragma once

#include "backends/bf/bits/expressions.h"
#include "backends/bf/bits/memory.h"
#include "backends/bf/bits/tracks.h"
#include "backends/bf/control/exits.h"

namespace nzc::bf::bits {

/// Each statement starts and ends at rest, with the temporaries empty. The lane or the flag of a local is empty
/// whenever the local is dead, and so before it is set.
class Statements {
public:
  Statements(const ir::Module& module, Words& bf, Expressions& values, Exits& exits,
             const std::optional<Memory>& memory, llvm::ArrayRef<Track> tracks)
      : module(module), bf(bf), values(values), exits(exits), memory(memory), tracks(tracks) {}

  void write(const ir::Stmt& stmt);

private:
  void writeSetLocal(ir::Local local, const ir::Expr& value);
  void writeSetGlobal(unsigned index, ir::Expr value);
  void writeForget(ir::Local local);
  void writeDivision(const ir::Stmt& stmt);
  void writeDevice(const ir::Stmt& stmt);
  void writeReadInt(const ir::Stmt& stmt);
  void writeWriteByte(const ir::Expr& value);
  void writeWriteInt(const ir::Expr& value);

  const ir::Module& module;
  Words& bf;
  Expressions& values;
  Exits& exits;
  const std::optional<Memory>& memory;
  llvm::ArrayRef<Track> tracks;
};

} // namespace nzc::bf::bits
