#include "tools/ide/workspace.h"

#include "ir/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace nzc::ide {
namespace {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> examples[] = {
#include "examples.inc"
};

std::string field(const Json& request, const char* name) { return request.at(name); }
std::string versionOf(llvm::StringRef text) { return std::to_string(llvm::xxHash64(text)); }

/// The editor gives each line a plain line feed.
std::string withLineEndsOf(llvm::StringRef original, llvm::StringRef text) {
  return llvm::join(llvm::split(text, '\n'), original.contains("\r\n") ? "\r\n" : "\n");
}

llvm::Expected<driver::Job> jobFor(const Json& request) {
  driver::Job job{{field(request, "name"), field(request, "text")}, backends::findBackend(field(request, "target"))};
  if (!job.backend)
    return failure("there is no such target");
  job.emit.isForContest = request.value("contest", false);
  llvm::cantFail(driver::chooseIntegers(job, ""));
  job.language.target = job.backend->description().traits;
  return job;
}

Json problemOf(const Report& report) {
  return Json{{"line", report.line},
              {"column", std::max(report.column, 1U)},
              {"length", report.length},
              {"message", report.message + (report.advice.empty() ? "" : "; " + report.advice)}};
}

Json describe(llvm::Error error) {
  Json problems = Json::array();
  handleAllErrors(
      std::move(error),
      [&](const SourceErrors& errors) { llvm::transform(errors.reports, std::back_inserter(problems), problemOf); },
      [&](const llvm::ErrorInfoBase& other) { problems.push_back(problemOf({.message = other.message()})); });
  return Json{{"problems", std::move(problems)}};
}

Json warningsOf(const driver::Job& job, const backends::Artifact& artifact) {
  std::vector<Report> reports = driver::warningsOf(job);
  if (!artifact.warning.empty())
    reports.push_back({.message = artifact.warning});
  Json warnings = Json::array();
  for (const Report& report : reports)
    warnings.emplace_back(problemOf(report))["isWarning"] = true;
  return warnings;
}

/// Only as far as the IR, so that errors come before the size does.
Json check(const driver::Job& job) {
  if (backends::backendForAssembly(job.source.name))
    return describe(driver::buildSmallest(job).takeError());
  return describe(frontend::compile(job.source, job.language).takeError());
}

Json build(driver::Job& job) {
  constexpr size_t longestListing = 200'000;
  if (llvm::Error error = driver::lowerOnce(job))
    return describe(std::move(error));
  llvm::Expected<backends::Artifact> artifact = driver::buildSmallest(job);
  if (!artifact)
    return describe(artifact.takeError());
  Json spans = Json::array();
  for (const backends::Artifact::Mark& mark : artifact->marks)
    spans.push_back(Json{
        {"start", mark.address}, {"end", artifact->endOf(mark)}, {"line", mark.place.line}, {"owner", mark.owner}});
  llvm::Optional<ir::Module> module = llvm::expectedToOptional(driver::buildModule(job));
  auto listing = [](llvm::StringRef text) { return text.take_front(longestListing).str(); };
  return Json{{"problems", warningsOf(job, *artifact)},
              {"result", Json{{"size", artifact->size},
                              {"limit", driver::sizeLimit(job)},
                              {"bytes", llvm::encodeBase64(llvm::arrayRefFromStringRef(artifact->bytes))},
                              {"spans", std::move(spans)},
                              {"ir", listing(module ? ir::print(*module) : "")},
                              {"isa", listing(artifact->instructionSet)},
                              {"assembly", listing(artifact->assembly)}}}};
}

} // namespace

llvm::Expected<std::string> Workspace::readFile() const {
  return llvm::sys::fs::exists(path) ? driver::readFile(path) : std::string();
}

llvm::Expected<Json> Workspace::open() const {
  Json named, targets;
  for (auto [name, text] : examples)
    named.push_back(Json{{"name", name.str()}, {"text", text.str()}});
  for (const backends::Backend* backend : backends::allBackends()) {
    const backends::Description& target = backend->description();
    targets.push_back(
        Json{{"name", target.name.str()}, {"unit", target.unit.str()}, {"extension", target.extensions[0].str()}});
  }
  Json reply{{"examples", std::move(named)}, {"targets", std::move(targets)}};
  if (path.empty())
    return reply;
  llvm::Expected<std::string> text = readFile();
  if (!text)
    return text.takeError();
  if (const auto* start = llvm::StringRef(*text).bytes_begin(); !llvm::isLegalUTF8String(&start, start + text->size()))
    return failure(path + " is not UTF-8 text");
  reply["file"] = Json{{"name", llvm::sys::path::filename(path).str()}, {"text", *text}, {"version", versionOf(*text)}};
  return reply;
}

llvm::Expected<Json> Workspace::save(const Json& request) const {
  if (path.empty())
    return failure("there is no file to save to");
  llvm::Expected<std::string> old = readFile();
  if (!old)
    return old.takeError();
  if (versionOf(*old) != field(request, "version"))
    return Json{{"isSaved", false}, {"version", versionOf(*old)}};
  std::string text = withLineEndsOf(*old, field(request, "text"));
  if (llvm::Error error = driver::writeFile(path, text))
    return error;
  return Json{{"isSaved", true}, {"version", versionOf(text)}};
}

llvm::Expected<Json> Workspace::perform(llvm::StringRef command, const Json& request) {
  if (command == "open" || command == "save" || command == "advance") {
    std::scoped_lock lock(busy);
    if (command != "advance")
      return command == "open" ? open() : save(request);
    return debugger ? debugger->advance(request) : failure("nothing is running");
  }
  llvm::Expected<driver::Job> job = jobFor(request);
  if (!job)
    return job.takeError();
  if (command == "check" || command == "build")
    return command == "check" ? check(*job) : build(*job);
  if (command != "start")
    return failure("there is no such request");
  auto started = std::make_unique<Debugger>(field(request, "input"));
  if (llvm::Error error = started->load(*job, field(request, "mode")))
    return error;
  std::scoped_lock lock(busy);
  debugger = std::move(started);
  return Json::object();
}

} // namespace nzc::ide
