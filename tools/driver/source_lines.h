#pragma once

#include "tools/driver/driver.h"

namespace nzc::driver {

struct SourceLine {
  std::string file;
  unsigned number;
  std::string source;
};

/// The text of each place in a job, which must outlast this. Imported files are known only after `lowerOnce`.
class SourceLines {
public:
  explicit SourceLines(const Job& job);

  SourceLine at(ir::Place place) const;

private:
  llvm::ArrayRef<std::string> files;
  std::vector<llvm::SmallVector<llvm::StringRef>> lines;
};

} // namespace nzc::driver
