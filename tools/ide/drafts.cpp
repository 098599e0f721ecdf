// Each file that is edited has a folder, and each draft a file in it: the id of the process, a line end, the contents.
#include "tools/ide/drafts.h"

#include "tools/driver/driver.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include <csignal>

namespace nzc::ide {
namespace {

namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;

bool isId(llvm::StringRef name) {
  constexpr size_t longestId = 64;
  return !name.empty() && name.size() <= longestId &&
         llvm::all_of(name, [](char each) { return llvm::isHexDigit(each) || each == '-'; });
}

/// The same however the file is named, and whether or not it exists yet.
std::string folderNameFor(llvm::StringRef path) {
  if (path.empty())
    return "no-file";
  llvm::SmallString<128> whole(path), real;
  fs::make_absolute(whole);
  if (!fs::real_path(paths::parent_path(whole), real)) {
    paths::append(real, paths::filename(whole));
    whole = real;
  }
  return llvm::utohexstr(llvm::xxHash64(whole), /*LowerCase=*/true);
}

} // namespace

Drafts::Drafts(llvm::StringRef path) {
  llvm::SmallString<128> place(llvm::sys::Process::GetEnv("XDG_STATE_HOME").getValueOr(""));
  if (!paths::is_absolute(place)) {
    if (!paths::home_directory(place))
      return;
    paths::append(place, ".local", "state");
  }
  paths::append(place, "nzc", "drafts", folderNameFor(path));
  folder = place.str();
}

llvm::Expected<std::string> Drafts::pathOf(llvm::StringRef id) const {
  if (folder.empty())
    return failure("there is no home folder to keep drafts in");
  if (!isId(id))
    return failure("that is no id of a draft");
  return folder + '/' + id.str();
}

std::vector<Draft> Drafts::list() const {
  std::vector<Draft> drafts;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end; entry.increment(problem)) {
    llvm::StringRef id = paths::filename(entry->path());
    llvm::Optional<std::string> text = llvm::expectedToOptional(driver::readFile(entry->path()));
    if (!isId(id) || !text)
      continue;
    auto [firstLine, contents] = llvm::StringRef(*text).split('\n');
    pid_t writer = 0;
    bool isElsewhere = llvm::to_integer(firstLine, writer, 10) && writer > 0 &&
                       writer != llvm::sys::Process::getProcessId() && kill(writer, 0) == 0;
    drafts.push_back({id.str(), contents.str(), isElsewhere});
  }
  return drafts;
}

llvm::Error Drafts::keep(llvm::StringRef id, llvm::StringRef contents) const {
  llvm::Expected<std::string> path = pathOf(id);
  if (!path)
    return path.takeError();
  if (std::error_code problem = fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all))
    return failure("cannot make " + folder + ": " + problem.message());
  return driver::writeFile(*path, std::to_string(llvm::sys::Process::getProcessId()) + '\n' + contents.str());
}

llvm::Error Drafts::discard(llvm::StringRef id) const {
  llvm::Expected<std::string> path = pathOf(id);
  return path ? llvm::errorCodeToError(fs::remove(*path)) : path.takeError();
}

} // namespace nzc::ide
