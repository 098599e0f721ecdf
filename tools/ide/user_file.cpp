#include "tools/ide/user_file.h"

#include "tools/driver/driver.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace nzc::ide {
namespace {

/// The editor gives each line a plain line feed.
std::string withLineEndsOf(llvm::StringRef original, llvm::StringRef text) {
  return llvm::join(llvm::split(text, '\n'), original.contains("\r\n") ? "\r\n" : "\n");
}

} // namespace

bool isUtf8(llvm::StringRef bytes) {
  const llvm::UTF8* start = bytes.bytes_begin();
  return llvm::isLegalUTF8String(&start, bytes.bytes_end());
}

std::string UserFile::versionOf(llvm::StringRef contents) { return std::to_string(llvm::xxHash64(contents)); }

llvm::Expected<std::string> UserFile::read() const {
  return llvm::sys::fs::exists(path) ? driver::readFile(path) : std::string();
}

llvm::Expected<UserFile::Saving> UserFile::save(llvm::StringRef text, llvm::StringRef version) {
  if (path.empty() || backends::backendForFile(path))
    return failure("there is no source file to save to");
  std::scoped_lock lock(busy);
  llvm::Expected<std::string> old = read();
  if (!old)
    return old.takeError();
  if (versionOf(*old) != version)
    return Saving{false, versionOf(*old)};
  std::string contents = withLineEndsOf(*old, text);
  if (llvm::Error error = driver::writeFile(path, contents))
    return error;
  return Saving{true, versionOf(contents)};
}

} // namespace nzc::ide
