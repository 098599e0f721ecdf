// The named labels of an assembly source, and the checks that need the finished layout.
#pragma once

#include "backends/click4/assembler.h"
#include "ir/source/diagnostics.h"

namespace nzc::click4 {

class LabelTable {
public:
  LabelTable(Assembler& code, Diagnostics& diagnostics) : code(code), diagnostics(diagnostics) {}

  void define(llvm::StringRef name);
  Label use(llvm::StringRef name);
  /// An `RJMP` to the label.
  void skipTo(llvm::StringRef name);
  void reportUndefined();
  /// Also reports a skip that does not reach, and code that has no room. `lines` gives the text of each line by number.
  Image finish(const std::map<unsigned, llvm::StringRef>& lines);

private:
  struct Entry {
    Label label;
    llvm::StringRef firstUse;
    bool isDefined = false;
  };

  Entry& find(llvm::StringRef name);

  Assembler& code;
  Diagnostics& diagnostics;
  llvm::StringMap<Entry> entries;
  std::vector<std::pair<llvm::StringRef, Label>> skips; ///< Each with the place after it.
};

} // namespace nzc::click4
