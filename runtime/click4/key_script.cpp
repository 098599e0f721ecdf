#include "runtime/click4/key_script.h"

#include "ir/errors.h"
#include "runtime/click4/machine.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime::click4 {

llvm::Expected<std::vector<KeyStep>> parseKeyScript(llvm::StringRef script) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(script, words, " ,\t\r\n");
  std::vector<KeyStep> steps;
  for (llvm::StringRef word : words) {
    auto [names, count] = word.split(':');
    uint32_t updates = 1;
    if (word.contains(':') && count.getAsInteger(10, updates))
      return failure("in --keys, `" + word + "` needs a number of updates after the colon");
    steps.push_back({0, updates});
    for (llvm::StringRef name : llvm::split(names, '+')) {
      size_t bit = llvm::find(keyNames, name.lower()) - keyNames.begin();
      if (bit == keyNames.size() && !name.equals_insensitive("none"))
        return failure("in --keys, `" + name + "` is not up, right, down, left or none");
      steps.back().keys |= (1 << bit) & 15;
    }
  }
  return steps;
}

} // namespace nzc::runtime::click4
