#pragma once

#include "tools/driver/driver.h"

#include <boost/test/unit_test.hpp>
#include <llvm/ADT/StringExtras.h>

#include <numeric>
#include <random>

namespace nzc::testing {

struct Transcript {
  std::string output;
  int status = 0;
};

/// The value, or a failed test that shows the error.
template <class Value> Value take(llvm::Expected<Value> result) {
  if (!result)
    BOOST_FAIL(toString(result.takeError()));
  return std::move(*result);
}

/// The error's text, or a failed test.
template <class Value> std::string errorOf(llvm::Expected<Value> result) {
  BOOST_REQUIRE_MESSAGE(!result, "an error was expected");
  return toString(result.takeError());
}

inline bool mentions(llvm::StringRef text, llvm::StringRef part) { return text.contains(part); }

driver::Job jobFor(std::string source, llvm::StringRef target = "", std::string name = "test.nz");
Transcript run(const driver::Job& job, std::string input = "");
Transcript run(const ir::Module& module, std::string input = "");
Transcript run(const backends::Backend& backend, llvm::StringRef bytes, std::string input = "",
               const runtime::RunOptions& options = {.isOurs = true});
/// A folder that lasts for one test.
class Folder {
public:
  Folder();
  ~Folder();

  void write(const std::string& name, llvm::StringRef contents) const;
  std::string read(const std::string& name) const { return take(driver::readFile(path + "/" + name)); }
  /// Runs a command here, with `nzc` on the path. The output includes what it writes to standard error.
  Transcript shell(const std::string& command, const std::string& input = "") const;

  std::string path;
};

/// A file of the repository.
std::string readSource(const std::string& path);
/// The paths, in order, of all the files in these folders of the repository.
std::vector<std::string> filesUnder(llvm::ArrayRef<std::string> folders);

} // namespace nzc::testing
