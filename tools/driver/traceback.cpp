#include "tools/driver/traceback.h"

#include "frontend/syntax/parse.h"
#include "frontend/syntax/views.h"

#include <llvm/Support/FormatVariadic.h>

namespace nzc::driver {
namespace {

using frontend::ErrorStream;

Job forInterpreter(const Job& job, ErrorStream stream) {
  Job copy{job.source, nullptr, job.language, job.emit, job.runsPasses};
  copy.language.errorStream = stream;
  return copy;
}

struct Replay {
  ir::Module module;
  runtime::IrOutcome outcome = {};
  std::string errorText = {};
};

/// The user's functions are not inlined, so that each has a frame.
std::optional<Replay> replay(const Job& job, ErrorStream stream, llvm::StringRef input) {
  Job again = forInterpreter(job, stream);
  if (errorToBool(lowerOnce(again)) || !again.lowered)
    return {};
  Replay result{backends::optimized(std::move(*again.lowered), ir::Goal::Debugging)};
  runtime::Streams streams([&] { return std::exchange(input, {}).str(); }, [](llvm::StringRef) {});
  runtime::RunOptions options{.maxSteps = job.backend ? mostStepsOfReplay : UINT64_MAX,
                              .errorStream = [&](llvm::StringRef text) { result.errorText += text; }};
  if (errorToBool(runtime::interpret(result.module, streams, options).moveInto(result.outcome)))
    return {};
  return result;
}

/// The lines of a source, and the function that each is in. The IR cannot tell, as generators are inlined.
class Outline {
public:
  explicit Outline(llvm::StringRef source) {
    Diagnostics diagnostics;
    source.split(lines, '\n');
    functions.assign(lines.size(), "<module>");
    auto noteFunction = [&](const frontend::Node& node) {
      if (!node.is(frontend::Kind::Def))
        return;
      frontend::ast::Function function(node);
      llvm::StringRef body = function.body().text.trim();
      std::fill_n(functions.begin() + diagnostics.lineOf(body) - 1, body.count('\n') + 1, function.name().str());
    };
    frontend::forEachNode(frontend::parsePython(diagnostics.addSource("", source), diagnostics), noteFunction);
  }

  Traceback::Frame frameAt(std::string file, unsigned line) const {
    return {std::move(file), line, functions[line - 1], lines[line - 1].trim().str()};
  }

  llvm::SmallVector<llvm::StringRef> lines;
  std::vector<std::string> functions;
};

std::vector<Traceback::Frame> framesOf(const Replay& run) {
  std::vector<Outline> outlines(run.module.sources.begin(), run.module.sources.end());
  std::vector<Traceback::Frame> frames;
  for (auto [id, place] : run.outcome.calls) {
    if (!place.line || place.file >= outlines.size() || place.line > outlines[place.file].lines.size())
      continue;
    Traceback::Frame frame = outlines[place.file].frameAt(run.module.files[place.file], place.line);
    llvm::StringRef compiled = run.module.functions[id].name;
    if (compiled == "<lambda>")
      frame.function = compiled;
    // A comprehension runs within the function of the library that takes its items.
    if (frames.empty() || frame != frames.back() || compiled.substr(compiled.rfind('.') + 1) == frame.function)
      frames.push_back(std::move(frame));
  }
  return frames;
}

llvm::StringRef classOf(llvm::StringRef error) { return error.split(':').first; }

/// Messages take code that no other build has, and which may not compile.
std::string withMessage(const Job& job, llvm::StringRef input, const std::string& error) {
  if (error == ir::error::recursion)
    return error + ": maximum recursion depth exceeded";
  std::optional<Replay> run = replay(job, ErrorStream::Message, input);
  bool hasMessage = run && classOf(run->outcome.trap) == classOf(error) && !run->errorText.empty();
  return hasMessage ? classOf(error).str() + ": " + run->errorText : error;
}

} // namespace

std::optional<Traceback> traceBack(const Job& job, llvm::StringRef input, llvm::StringRef printed) {
  if (!job.lowered || !printed.consume_back("\n"))
    return {};
  llvm::StringRef lastLine = printed.substr(printed.rfind('\n') + 1);
  std::optional<Replay> run = replay(job, ErrorStream::None, input);
  if (run && !run->outcome.trap.empty() && run->outcome.trap == lastLine) {
    Traceback traceback{framesOf(*run), withMessage(job, input, run->outcome.trap)};
    if (lastLine == ir::error::overflow && job.language.intBits < 64)
      traceback.advice = llvm::formatv("integers have {0} bits; try --int-bits=64", job.language.intBits);
    return traceback;
  }
  // The build may have given up unbounded integers.
  if (Job bounded = job; lastLine == ir::error::overflow && job.backend && job.mayBoundIntegers &&
                         std::exchange(bounded.language.isUnbounded, false))
    return traceBack(bounded, input, printed.str() + '\n');
  if (job.backend && (lastLine == "MemoryError" || lastLine == ir::error::recursion))
    return Traceback{{}, lastLine.str(), "the target has too little memory for this input"};
  return {};
}

Traceback traceBack(const Job& job, const runtime::GameReport::Failure& failure) {
  Traceback traceback{{}, failure.message};
  ir::Place place = failure.place;
  if (!job.lowered || !place.line || place.file >= job.lowered->sources.size())
    return traceback;
  Outline outline(job.lowered->sources[place.file]);
  if (place.line <= outline.lines.size())
    traceback.frames.push_back(outline.frameAt(job.lowered->files[place.file], place.line));
  return traceback;
}

std::string formatTraceback(const Traceback& traceback) {
  constexpr ptrdiff_t mostRepeats = 3;
  constexpr size_t mostEntries = 40;
  std::vector<std::string> entries;
  for (auto first = traceback.frames.begin(); first != traceback.frames.end();) {
    auto end = std::find_if(first, traceback.frames.end(), [&](const auto& frame) { return frame != *first; });
    ptrdiff_t more = end - first - mostRepeats;
    entries.insert(entries.end(), std::min(end - first, mostRepeats),
                   llvm::formatv("  File \"{0}\", line {1}, in {2}\n    {3}\n", first->file, first->line,
                                 first->function, first->source));
    if (more > 0)
      entries.back() += llvm::formatv("  [Previous line repeated {0} more time{1}]\n", more, more > 1 ? "s" : "");
    first = end;
  }
  if (entries.size() > mostEntries)
    *entries.erase(entries.begin() + mostEntries / 2, entries.end() - mostEntries / 2 - 1) = "  [More calls]\n";
  return (entries.empty() ? "" : "Traceback (most recent call last):\n") + llvm::join(entries, "") + traceback.error +
         (traceback.advice.empty() ? "" : "\nnote: " + traceback.advice) + '\n';
}

bool mayUseErrorStream(const Job& job) {
  return job.lowered &&
         llvm::any_of(job.lowered->sources, [](llvm::StringRef text) { return text.contains("stderr"); });
}

llvm::Expected<Executable> buildWithErrorStream(const Job& job) {
  return buildExecutable(forInterpreter(job, ErrorStream::Prints));
}

} // namespace nzc::driver
