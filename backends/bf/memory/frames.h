// Recursion in a program that has no memory: the whole machine moves up the planes, past the values that the caller
// keeps, and so a call costs the same at any depth. Words are mostly short, so it moves in short strides until it is
// clear.
#pragma once

#include "backends/bf/words/words.h"

namespace nzc::bf {

void enterFrame(Words& bf, llvm::ArrayRef<Word> travelling, llvm::ArrayRef<Lane> staying);
void leaveFrame(Words& bf, llvm::ArrayRef<Word> travelling);

} // namespace nzc::bf
