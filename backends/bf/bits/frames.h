// Recursion in a program that has no memory: the whole machine moves up the planes, past the values that the caller
// keeps, and so a call costs the same at any depth. Words are mostly short, so it moves in short *strides* until it is
// clear.
//
//                      staying  travelling  rail
//   old base              0         0        0
//                         3         0        1     what the caller keeps, below the new header
//                         3         0        1
//   a place passed        2         0        1     one stride up, and not yet clear
//                         3         0        1
//   new header           flags and counter   1
//   new base              0         0        0     two strides up
//   new plane 1           0         3        1     arguments and globals
//
// The rail is 0 only at the base of a frame, so the places passed on the way up are known on the way down.
#pragma once

#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

/// Before: at rest in the caller's frame. Any lane that is neither travelling nor staying is empty.
/// After: at rest in a new frame, which holds the travelling words. Its other lanes and its header are empty, and the
/// rail ends as far above its base as it did above the old one.
void enterFrame(Words& bf, llvm::ArrayRef<Word> travelling, llvm::ArrayRef<Lane> staying);

/// Before: at rest in a frame that `enterFrame` made, which is empty but for the travelling words. So are their lanes
/// in the caller's frame.
/// After: at rest in the caller's frame, which holds those words. Its other lanes and its header are as it left them.
void leaveFrame(Words& bf, llvm::ArrayRef<Word> travelling);

} // namespace nzc::bf::bits
