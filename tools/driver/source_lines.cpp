#include "tools/driver/source_lines.h"

namespace nzc::driver {

SourceLines::SourceLines(const Job& job) : files(job.source.name) {
  llvm::ArrayRef<std::string> sources = job.source.text;
  if (job.lowered && !job.lowered->sources.empty()) {
    files = job.lowered->files;
    sources = job.lowered->sources;
  }
  for (llvm::StringRef text : sources)
    text.split(lines.emplace_back(), '\n');
}

SourceLine SourceLines::at(ir::Place place) const {
  if (place.file >= lines.size())
    return {"", place.line, ""};
  bool exists = place.line >= 1 && place.line <= lines[place.file].size();
  return {files[place.file], place.line, exists ? lines[place.file][place.line - 1].rtrim().str() : ""};
}

} // namespace nzc::driver
