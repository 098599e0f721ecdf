// What a debugger needs to know of a module that was lowered for it. Such a module must run as it is, with no pass.
//
// Its code announces each line through a device, and keeps a copy of each of the user's variables: the number of the
// type that the variable has at the moment, and then the value's words. So to look at a value runs no code.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// The device operation that comes before the code of a line. Its operands are the number of a `DebugInfo::Frame`, the
/// line, and whether a loop has just jumped back, which makes the line a new one even if it is the same.
inline constexpr llvm::StringLiteral lineDevice = "debug.line";

struct DebugInfo {
  /// A number in `types`.
  using TypeId = unsigned;
  static constexpr TypeId unbound = 0;

  struct Field {
    std::string name;
    TypeId type;
    int64_t offset;
    bool hasSetFlag = false; ///< In the word before it.
  };

  struct Type {
    enum class Sort : uint8_t {
      Fixed, ///< All its values look the same, as `name`.
      Code,  ///< The same, for a function, a class or a module.
      Bool,
      Integer,
      LongInteger, ///< It may be a handle; see long_integers.h.
      Tuple,       ///< Its fields lie side by side, and have no names.
      Record,      ///< The same, with names.
      Object,      ///< One word: the address of its fields.
      Union,       ///< The first word picks one of its fields.
    };

    Sort sort = Sort::Fixed;
    std::string name = {}; ///< Of the class.
    unsigned words = 0;
    std::vector<Field> fields = {};
    bool isUsers = false, isException = false;
    std::vector<std::string> itemNames = {}; ///< Of a named tuple.
  };

  /// Where the copy of a variable is: in these globals, or in these locals of its frame's function.
  struct Copy {
    bool isGlobal;
    std::vector<unsigned> slots;
  };

  /// What CPython makes a frame for: a module, a function, a comprehension or the body of a class.
  struct Frame {
    FunctionId function; ///< The body of a class shares that of the frame around it, and comes after that one.
    std::string name;
    unsigned file;
    Local line; ///< For the debugger to keep the line in. It is 0 while the frame is not running.
    /// Each with a number in `copies`. A variable that is in a `_Box` has the box for its copy.
    std::vector<std::pair<std::string, unsigned>> variables = {};
    bool isFunction = false;
  };

  std::vector<Type> types;
  std::vector<Copy> copies;
  std::vector<Frame> frames;
};

struct DebugBuild {
  Module module;
  DebugInfo info;
};

} // namespace nzc::ir
