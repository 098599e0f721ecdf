// The facts of Whitespace 0.3. `S` is a space, `T` a tab and `L` a line feed; all else is comment.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>

namespace nzc::runtime::whitespace {

enum Command : uint8_t {
  Push,
  Duplicate,
  Copy,
  Swap,
  Discard,
  Slide,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Store,
  Retrieve,
  Mark,
  Call,
  Jump,
  JumpIfZero,
  JumpIfNegative,
  Return,
  End,
  WriteCharacter,
  WriteNumber,
  ReadCharacter,
  ReadNumber,
};

enum class Parameter : uint8_t { None, Number, Label };

struct Spelling {
  llvm::StringLiteral letters, name;
  unsigned needs; ///< Values on the stack.
  Parameter parameter = Parameter::None;
};

inline constexpr std::array<Spelling, 24> spellings{{{"SS", "push", 0, Parameter::Number},
                                                     {"SLS", "dup", 1},
                                                     {"STS", "copy", 1, Parameter::Number},
                                                     {"SLT", "swap", 2},
                                                     {"SLL", "drop", 1},
                                                     {"STL", "slide", 1, Parameter::Number},
                                                     {"TSSS", "add", 2},
                                                     {"TSST", "sub", 2},
                                                     {"TSSL", "mul", 2},
                                                     {"TSTS", "div", 2},
                                                     {"TSTT", "mod", 2},
                                                     {"TTS", "store", 2},
                                                     {"TTT", "retrieve", 1},
                                                     {"LSS", "label", 0, Parameter::Label},
                                                     {"LST", "call", 0, Parameter::Label},
                                                     {"LSL", "jump", 0, Parameter::Label},
                                                     {"LTS", "jz", 1, Parameter::Label},
                                                     {"LTT", "jn", 1, Parameter::Label},
                                                     {"LTL", "ret", 0},
                                                     {"LLL", "end", 0},
                                                     {"TLSS", "putc", 1},
                                                     {"TLST", "putn", 1},
                                                     {"TLTS", "getc", 1},
                                                     {"TLTT", "getn", 1}}};

/// Wide enough for the product of any two of our words.
__extension__ using Number = __int128;

} // namespace nzc::runtime::whitespace
