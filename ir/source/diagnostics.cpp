#include "ir/source/diagnostics.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Locale.h>

namespace nzc {
namespace {

constexpr size_t mostErrors = 20, widestExcerpt = 200;

llvm::SMLoc locate(llvm::StringRef where) { return llvm::SMLoc::getFromPointer(where.data()); }

size_t characters(llvm::StringRef text) {
  return llvm::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string render(const Report& report, llvm::StringRef before, llvm::StringRef rest) {
  before = before.take_back(widestExcerpt);
  std::string line = (before + rest.take_front(widestExcerpt)).str();
  std::ranges::replace_if(
      line, [](unsigned char byte) { return byte < ' '; }, ' ');
  int indent = llvm::sys::locale::columnWidth(llvm::StringRef(line).take_front(before.size()));
  std::string caret = std::string(indent < 0 ? before.size() : indent, ' ') + '^' +
                      std::string(std::clamp<size_t>(report.length, 1, widestExcerpt) - 1, '~');
  std::string text = llvm::formatv("{0}:{1}:{2}: error: {3}\n{1,5} | {4}\n      | {5}", report.file, report.line,
                                   report.column, report.message, line, caret);
  return report.advice.empty() ? text : text + "\nnote: " + report.advice;
}

} // namespace

char SourceErrors::ID;

void SourceErrors::log(llvm::raw_ostream& out) const {
  llvm::interleave(
      reports, out, [&](const Report& report) { out << report.rendered; }, "\n");
}

llvm::StringRef Diagnostics::addSource(llvm::StringRef name, llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  bool isTooLarge = text.size() > largestSource;
  std::string clean;
  for (size_t index = 0; index < text.size() && !isTooLarge; ++index)
    if (text[index] != '\r' || !text.substr(index + 1).startswith("\n"))
      clean += text[index] == '\r' ? '\n' : text[index];
  if (!llvm::StringRef(clean).endswith("\n"))
    clean += '\n';
  unsigned id = sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(clean, name), {});
  llvm::StringRef kept = sources.getMemoryBuffer(id)->getBuffer();

  const llvm::UTF8* firstInvalid = kept.bytes_begin();
  llvm::isLegalUTF8String(&firstInvalid, kept.bytes_end());
  size_t invalid = std::min<size_t>(firstInvalid - kept.bytes_begin(), kept.find('\0'));
  if (isTooLarge)
    error(kept, "the file is larger than " + llvm::Twine(largestSource >> 20) + " MiB");
  else if (invalid < kept.size())
    error(kept.substr(invalid, 1), "this is not UTF-8 text", "save the file as UTF-8");
  else
    return kept;
  return {};
}

void Diagnostics::error(llvm::StringRef where, const llvm::Twine& message, const llvm::Twine& advice) {
  bool isRepeat = llvm::any_of(errors, [&](const Diagnostic& known) { return known.where.data() == where.data(); });
  if (!isRepeat && errors.size() < mostErrors)
    errors.push_back({where, message.str(), advice.str()});
}

unsigned Diagnostics::lineOf(llvm::StringRef where) const { return sources.FindLineNumber(locate(where)); }

llvm::Error Diagnostics::takeErrors() {
  if (errors.empty())
    return llvm::Error::success();
  std::vector<Report> reports;
  for (const Diagnostic& error : std::exchange(errors, {})) {
    const llvm::MemoryBuffer* file = sources.getMemoryBuffer(sources.FindBufferContainingLoc(locate(error.where)));
    size_t offset = error.where.data() - file->getBufferStart();
    llvm::StringRef before = file->getBuffer().take_front(offset),
                    rest = file->getBuffer().substr(offset).split('\n').first;
    before = before.substr(before.rfind('\n') + 1);
    Report report{file->getBufferIdentifier().str(),
                  lineOf(error.where),
                  unsigned(characters(before) + 1),
                  unsigned(characters(rest.take_front(error.where.size()))),
                  error.message,
                  error.advice,
                  ""};
    report.rendered = render(report, before, rest);
    reports.push_back(std::move(report));
  }
  std::ranges::stable_sort(reports, {},
                           [](const Report& report) { return std::tie(report.file, report.line, report.column); });
  return llvm::make_error<SourceErrors>(std::move(reports));
}

} // namespace nzc
