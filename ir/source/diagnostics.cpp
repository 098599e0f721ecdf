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

/// The line, which the report's place cuts in two, and a caret under it.
std::string excerpt(const Report& report, llvm::StringRef before, llvm::StringRef rest) {
  before = before.take_back(widestExcerpt);
  std::string line = (before + rest.take_front(widestExcerpt)).str();
  std::ranges::replace_if(
      line, [](unsigned char byte) { return byte < ' '; }, ' ');
  int indent = llvm::sys::locale::columnWidth(llvm::StringRef(line).take_front(before.size()));
  std::string caret = std::string(indent < 0 ? before.size() : indent, ' ') + '^' +
                      std::string(std::clamp<size_t>(report.length, 1, widestExcerpt) - 1, '~');
  return llvm::formatv("\n{0,5} | {1}\n      | {2}", report.line, line, caret);
}

llvm::StringRef lineNumbered(llvm::StringRef text, unsigned line) {
  for (unsigned skipped = 1; skipped < line; ++skipped)
    text = text.split('\n').second;
  return text.split('\n').first;
}

} // namespace

Report makeReport(llvm::StringRef file, llvm::StringRef text, ir::Place place, Severity severity,
                  const llvm::Twine& message, const llvm::Twine& advice) {
  Report report{.file = file.str(), .line = place.line, .message = message.str(), .advice = advice.str()};
  std::string position = place.line ? ":" + std::to_string(place.line) : "", quoted;
  if (place.column && !text.empty()) {
    llvm::StringRef line = lineNumbered(text, place.line), before = line.take_front(place.column - 1),
                    rest = line.substr(before.size());
    report.column = characters(before) + 1;
    report.length = characters(rest.take_front(place.length));
    position += ":" + std::to_string(report.column);
    quoted = excerpt(report, before, rest);
  }
  report.rendered = report.file + position + (severity == Severity::Error ? ": error: " : ": warning: ") +
                    report.message + quoted + (report.advice.empty() ? "" : "\nnote: " + report.advice);
  return report;
}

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

ir::Place Diagnostics::placeOf(llvm::StringRef where, unsigned file) const {
  unsigned buffer = sources.FindBufferContainingLoc(locate(where));
  assert(buffer && "the text is no part of a source");
  unsigned line = sources.FindLineNumber(locate(where), buffer);
  const char* lineStart = sources.getBufferInfo(buffer).getPointerForLineNumber(line);
  return {file, line, unsigned(where.data() - lineStart) + 1, unsigned(where.size())};
}

std::vector<std::string> Diagnostics::textsOf(llvm::ArrayRef<std::string> names) const {
  llvm::StringMap<llvm::StringRef> texts;
  for (unsigned id = 1; id <= sources.getNumBuffers(); ++id)
    texts.try_emplace(sources.getMemoryBuffer(id)->getBufferIdentifier(), sources.getMemoryBuffer(id)->getBuffer());
  std::vector<std::string> found;
  for (const std::string& name : names)
    found.push_back(texts.lookup(name).str());
  return found;
}

llvm::Error Diagnostics::takeErrors() {
  if (errors.empty())
    return llvm::Error::success();
  std::vector<Report> reports;
  for (const Diagnostic& error : std::exchange(errors, {})) {
    const llvm::MemoryBuffer* file = sources.getMemoryBuffer(sources.FindBufferContainingLoc(locate(error.where)));
    reports.push_back(makeReport(file->getBufferIdentifier(), file->getBuffer(), placeOf(error.where), Severity::Error,
                                 error.message, error.advice));
  }
  std::ranges::stable_sort(reports, {},
                           [](const Report& report) { return std::tie(report.file, report.line, report.column); });
  return llvm::make_error<SourceErrors>(std::move(reports));
}

} // namespace nzc
