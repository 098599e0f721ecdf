// One web page that plays a cartridge, and loads nothing.
#pragma once

#include <llvm/Support/Error.h>

namespace nzc::player {

/// `cartridge` is the PNG. The title may be any text.
llvm::Expected<std::string> makePage(llvm::StringRef title, llvm::StringRef cartridge);

} // namespace nzc::player
