#include "tests/support/testing.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <filesystem>

namespace nzc::testing {

driver::Job jobFor(std::string source, llvm::StringRef target, std::string name) {
  return {.source = {std::move(name), std::move(source)},
          .backend = backends::findBackend(target),
          .verifiesEachPass = true};
}

Transcript run(const driver::Job& job, std::string input) {
  Transcript transcript;
  auto source = [&] { return std::exchange(input, {}); };
  transcript.status =
      take(driver::run(job, source, [&](llvm::StringRef text) { transcript.output += text; }, {})).outcome.status;
  return transcript;
}

Transcript run(const ir::Module& module, std::string input) {
  Transcript transcript;
  runtime::Streams streams(std::move(input), transcript.output);
  transcript.status = take(runtime::interpret(module, streams)).status;
  streams.flush();
  return transcript;
}

Transcript run(const backends::Backend& backend, llvm::StringRef bytes, std::string input,
               const runtime::RunOptions& options) {
  Transcript transcript;
  runtime::Streams streams(std::move(input), transcript.output);
  transcript.status = take(backend.run("test", bytes, streams, options)).status;
  streams.flush();
  return transcript;
}

Folder::Folder() {
  llvm::SmallString<128> made;
  BOOST_REQUIRE(!llvm::sys::fs::createUniqueDirectory("nzc-test", made));
  path = made.str();
}

Folder::~Folder() { llvm::sys::fs::remove_directories(path); }

void Folder::write(const std::string& name, llvm::StringRef contents) const {
  llvm::cantFail(driver::writeFile(path + "/" + name, contents));
}

Transcript Folder::shell(const std::string& command, const std::string& input) const {
  write(".in", input);
  write(".out", "");
  std::string in = path + "/.in", out = path + "/.out";
  int status = llvm::sys::ExecuteAndWait(
      "/bin/sh", {"sh", "-c", R"(cd "$0" && PATH="${1%/*}:$PATH" && )" + command, path, NZC_BINARY}, llvm::None,
      {llvm::StringRef(in), llvm::StringRef(out), llvm::StringRef(out)});
  return {read(".out"), status};
}

std::string readSource(const std::string& path) { return take(driver::readFile(NZC_SOURCE_DIR "/" + path)); }

std::vector<std::string> filesUnder(llvm::ArrayRef<std::string> folders) {
  std::vector<std::string> paths;
  for (const std::string& folder : folders)
    for (const auto& entry : std::filesystem::recursive_directory_iterator(NZC_SOURCE_DIR "/" + folder))
      if (entry.is_regular_file())
        paths.push_back(std::filesystem::relative(entry, NZC_SOURCE_DIR));
  llvm::sort(paths);
  return paths;
}

} // namespace nzc::testing

int main(int argc, char** argv) {
  int status = 0;
  nzc::driver::onLargeStack([&] { status = boost::unit_test::unit_test_main([] { return true; }, argc, argv); });
  return status;
}
