// What a run looked and sounded like, as files.
#pragma once

#include "runtime/click4/console.h"

#include <llvm/Support/Error.h>

namespace nzc::runtime::click4 {

inline constexpr unsigned gifFramesPerSecond = 25;
/// It repeats for ever. Each cell becomes a square of `scale` pixels.
llvm::Expected<std::string> encodeGif(llvm::ArrayRef<Nibbles> frames, unsigned scale);

/// Sounds play one after another for half a second each. They are our own imitations of the console's.
std::string encodeWav(llvm::ArrayRef<Console::Sound> sounds, uint64_t ticks);

} // namespace nzc::runtime::click4
