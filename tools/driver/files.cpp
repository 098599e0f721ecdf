#include "tools/driver/driver.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>

namespace nzc::driver {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writeInPlace(llvm::StringRef path, llvm::StringRef bytes, fs::CreationDisposition disposition) {
  std::error_code problem;
  llvm::raw_fd_ostream out(path, problem, disposition);
  if (problem)
    return problem;
  (out << bytes).flush();
  if (path != "-")
    out.close();
  problem = out.error();
  out.clear_error();
  return problem;
}

/// A link stays a link, and the file keeps who may read it.
std::error_code replace(llvm::StringRef path, llvm::StringRef bytes) {
  llvm::SmallString<128> real, name;
  llvm::StringRef target = fs::real_path(path, real) ? path : real.str();
  // Only the name is a pattern, as the folder may have a `%` of its own.
  fs::createUniquePath(".nzc-%%%%%%%%%%%%", name, false);
  llvm::SmallString<128> temporary = llvm::sys::path::parent_path(target);
  llvm::sys::path::append(temporary, name);
  llvm::FileRemover remover(temporary);
  if (std::error_code problem = writeInPlace(temporary, bytes, fs::CD_CreateNew))
    return problem;
  if (llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(target))
    if (std::error_code problem = fs::setPermissions(temporary, *permissions))
      return problem;
  return fs::rename(temporary, target);
}

} // namespace

llvm::Expected<std::string> readFile(llvm::StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return failure(path + ": error: cannot read it: " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes) {
  bool isStream = path == "-" || (fs::exists(path) && !fs::is_regular_file(path));
  if (std::error_code problem = isStream ? writeInPlace(path, bytes, fs::CD_CreateAlways) : replace(path, bytes))
    return failure(path == "-" ? "nzc: error: cannot write to standard output: " + problem.message()
                               : path.str() + ": error: cannot write it: " + problem.message());
  return llvm::Error::success();
}

FileReader readerBeside(llvm::StringRef path, std::vector<std::string> folders) {
  folders.insert(folders.begin(), llvm::sys::path::parent_path(path).str());
  return [folders = std::move(folders)](llvm::StringRef name) -> std::optional<Source> {
    for (const std::string& folder : folders) {
      llvm::SmallString<128> file(folder);
      llvm::sys::path::append(file, name);
      if (llvm::Optional<std::string> contents = llvm::expectedToOptional(readFile(file)))
        return Source{file.str().str(), std::move(*contents)};
    }
    return std::nullopt;
  };
}

llvm::Error checkFolders(llvm::ArrayRef<std::string> folders) {
  for (const std::string& folder : folders)
    if (!fs::is_directory(folder))
      return failure(folder + ": error: there is no such folder");
  return llvm::Error::success();
}

llvm::Expected<Job> jobForFile(llvm::StringRef path, std::vector<std::string> folders) {
  llvm::Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  Job job{{path.str(), std::move(*text)}};
  if (llvm::Error error = checkFolders(folders))
    return error;
  job.language.readBeside = readerBeside(path, std::move(folders));
  return job;
}

} // namespace nzc::driver
