#include "ir/errors.h"

namespace nzc {

llvm::Error failureAt(llvm::StringRef name, llvm::StringRef text, size_t position, const llvm::Twine& message) {
  llvm::StringRef before = text.take_front(position);
  Report report{.file = name.str(), .length = 1, .message = message.str()};
  report.line = before.count('\n') + 1;
  report.column = before.size() - before.rfind('\n');
  report.rendered =
      (name + ":" + llvm::Twine(report.line) + ":" + llvm::Twine(report.column) + ": error: " + message).str();
  return llvm::make_error<SourceErrors>(std::vector{report});
}

} // namespace nzc

namespace nzc::ir {

Report reportAt(const Module& module, Place place, Severity severity, const llvm::Twine& message,
                const llvm::Twine& advice) {
  // A module that was not compiled from a source need have no files.
  auto ofFile = [&](llvm::ArrayRef<std::string> all) {
    return place.file < all.size() ? llvm::StringRef(all[place.file]) : llvm::StringRef();
  };
  return makeReport(ofFile(module.files), ofFile(module.sources), place, severity, message, advice);
}

llvm::Error errorAt(const Module& module, Place place, const llvm::Twine& message, const llvm::Twine& advice) {
  return llvm::make_error<SourceErrors>(std::vector{reportAt(module, place, Severity::Error, message, advice)});
}

} // namespace nzc::ir
