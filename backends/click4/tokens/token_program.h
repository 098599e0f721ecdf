// From IR to tokens, for all of a text program or the cold part of a game.
#pragma once

#include "backends/click4/tokens/token_machine.h"
#include "ir/builder.h"

namespace nzc::click4 {

struct Compiled {
  Image image;
  std::string instructionSet, warning;
  std::vector<backends::Artifact::Note> notes = {};
  /// Of a game in the annex, whose code may differ a little from the smallest that was found.
  std::optional<size_t> sizeAsCartridge = {};
  bool isSlow = false; ///< Much of each update runs as tokens.

  bool fits(size_t limit) const { return image.used <= limit && !image.collision; }
};

/// Compiles a program that has no devices to tokens and the machine that runs them. The module is not yet optimised.
llvm::Expected<Compiled> compileToTokens(const ir::Module& module, const backends::EmitOptions& options);

/// Leaves the functions that are not native with only what the machine can do, and the layout of memory fixed.
void fitToTokens(ir::Module& module, ir::Goal goal);
/// Encodes those functions.
llvm::Expected<ir::TokenProgram> encode(ir::Module& module, Host host, bool sharesSequences);

/// The console keeps its memory from one run to the next, so a program sets all that it starts with: these globals,
/// its data and its reserved words.
void initialiseMemory(ir::Builder& code, llvm::function_ref<bool(unsigned global)> isWanted = {});

/// False for a program that is so far from fitting that the search for a smaller form would only waste time.
bool isWithinReach(const ir::Module& module);

} // namespace nzc::click4
