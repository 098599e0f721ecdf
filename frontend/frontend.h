// Source text to IR.
#pragma once

#include "ir/debugging.h"
#include "ir/source/diagnostics.h"
#include "ir/target_traits.h"

namespace nzc::frontend {

/// What goes to standard error. Only the IR interpreter runs a module that has one.
enum class ErrorStream : uint8_t {
  None,
  Prints,  ///< What the program writes there.
  Message, ///< Only the `str` of the exception that ends the program.
};

struct Options {
  unsigned intBits = 32;
  /// With 64 bits: an integer that does not fit goes to the heap.
  bool isUnbounded = false;
  bool checked = true;
  /// Off, memory is never used again, which saves the collector's code.
  bool mayCollectGarbage = true;
  /// The library takes its faster, larger ways.
  bool spendsRoom = false;
  /// An object that is made once may get code of its own, which is faster but cannot serve another.
  bool hasLoneObjects = true;
  /// Makes a module with tracks, or fails if some array may be made twice.
  bool hasTracks = false;
  /// Makes a module with pools.
  bool hasPools = false;
  /// Off, each form is compiled in its general way. The program must then print the same.
  bool takesShortcuts = true;
  /// Only `compileForDebugger` sets it.
  bool forDebugging = false;
  ErrorStream errorStream = ErrorStream::None;
  /// Nothing is seen of the output until the program ends, so a flush gets a warning.
  bool holdsOutputBack = false;
  ir::TargetTraits target = {};
  FileReader readBeside = {};
};

/// Compiles nz, or the language that the file's extension names. A failure is a `SourceErrors`.
llvm::Expected<ir::Module> compile(const Source& source, const Options& options);
/// For the IR interpreter, and only from nz. It keeps the options that decide what the program does, and no others.
llvm::Expected<ir::DebugBuild> compileForDebugger(const Source& source, Options options);
llvm::Expected<std::string> printSyntaxTree(const Source& source);

} // namespace nzc::frontend
