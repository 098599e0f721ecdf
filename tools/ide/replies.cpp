#include "tools/ide/replies.h"

#include "ir/text.h"
#include "tools/driver/game_reports.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Path.h>

namespace nzc::ide {
namespace {

/// Empty for the text in the editor.
std::string nameIfOther(llvm::StringRef file, llvm::StringRef own) {
  return file == own ? "" : llvm::sys::path::filename(file).str();
}

Json problemOf(const Report& report, llvm::StringRef file, Severity severity) {
  return {{"file", nameIfOther(report.file, file)},
          {"line", report.line},
          {"column", report.column},
          {"length", report.length},
          {"message", report.message},
          {"advice", report.advice},
          {"isWarning", severity == Severity::Warning}};
}

template <class Range, class Describe> Json arrayOf(const Range& items, Describe describe) {
  Json all = Json::array();
  for (const auto& item : items)
    all.push_back(describe(item));
  return all;
}

template <class Pairs> Json pairsOf(const Pairs& pairs) {
  return arrayOf(pairs, [](const auto& pair) { return Json::array({pair.first, pair.second}); });
}

Json describeLine(const driver::SourceLine& line, const driver::Job& job) {
  return {{"file", nameIfOther(line.file, job.source.name)},
          {"line", line.number},
          {"source", llvm::StringRef(line.source).trim().str()}};
}

Json describeCosts(llvm::ArrayRef<driver::LineCost> costs, const driver::Job& job) {
  return arrayOf(costs, [&](const driver::LineCost& line) {
    Json described = describeLine(line, job);
    described["cost"] = line.cost;
    return described;
  });
}

std::string shortened(llvm::StringRef listing) {
  constexpr size_t longest = 200'000;
  if (listing.size() <= longest)
    return listing.str();
  return listing.take_front(longest).rsplit('\n').first.str() +
         "\n… the rest is left out; `nzc --emit` prints it all\n";
}

Json describeError(const driver::Traceback& traceback, const driver::Job& job) {
  driver::Traceback withoutAdvice = traceback;
  withoutAdvice.advice.clear();
  auto isOwn = [&](const driver::Traceback::Frame& frame) { return frame.file == job.source.name; };
  auto innermost = std::find_if(traceback.frames.rbegin(), traceback.frames.rend(), isOwn);
  return {{"line", innermost == traceback.frames.rend() ? 0 : innermost->line},
          {"message", traceback.error},
          {"advice", traceback.advice},
          {"traceback", traceback.frames.empty() ? "" : driver::formatTraceback(withoutAdvice)}};
}

Json describeProfile(const driver::Profile& profile, const driver::Job& job) {
  auto describe = [&](const driver::Profile::Line& line) {
    Json described = describeLine(line, job);
    described.update({{"work", line.work}, {"size", line.size}});
    return described;
  };
  return {{"lines", arrayOf(profile.lines, describe)}, {"workOfTokens", profile.workOfTokens}, {"size", profile.size}};
}

Json describeStack(llvm::ArrayRef<CallFrame> stack, const driver::Job& job) {
  driver::SourceLines lines(job);
  return arrayOf(stack, [&](const CallFrame& frame) {
    Json described = describeLine(lines.at({frame.file, frame.line}), job);
    described.update({{"function", frame.function}, {"variables", pairsOf(frame.variables)}});
    return described;
  });
}

} // namespace

std::string encodeBytes(llvm::StringRef bytes) { return llvm::encodeBase64(llvm::arrayRefFromStringRef(bytes)); }

Json describeProblems(llvm::Error error, llvm::StringRef file) {
  Json problems = Json::array();
  auto add = [&](const Report& report) { problems.push_back(problemOf(report, file, Severity::Error)); };
  handleAllErrors(
      std::move(error), [&](const SourceErrors& errors) { llvm::for_each(errors.reports, add); },
      [&](const llvm::ErrorInfoBase& other) { add({.message = other.message()}); });
  return problems;
}

Json describeWarnings(const Program& program) {
  std::vector<Report> reports = driver::warningsOf(program.job);
  if (const std::string& warning = program.executable.judged().warning; !warning.empty())
    reports.push_back({.message = warning});
  return arrayOf(reports,
                 [&](const Report& report) { return problemOf(report, program.job.source.name, Severity::Warning); });
}

Json describeBuild(const Program& program) {
  const driver::Job& job = program.job;
  const backends::Artifact& artifact = program.executable.judged();
  driver::SourceLines lines(job);
  auto describeSpan = [&](const backends::Artifact::Mark& mark) -> Json {
    return {{"start", mark.address},
            {"end", artifact.endOf(mark)},
            {"line", mark.place.file ? 0 : mark.place.line},
            {"owner", mark.owner}};
  };
  auto describeNote = [&](const backends::Artifact::Note& note) {
    Json described =
        describeLine(note.place.line ? lines.at(note.place) : driver::SourceLine{job.source.name, 0, ""}, job);
    described["text"] = note.text;
    return described;
  };
  llvm::Optional<ir::Module> module = job.lowered ? llvm::expectedToOptional(driver::buildModule(job)) : llvm::None;
  return {{"size", artifact.size},
          {"limit", driver::sizeLimit(job)},
          {"fits", program.fits()},
          {"canRun", program.canRun()},
          {"isGame", program.isGame},
          {"isPython", program.isPython()},
          {"leavesOutPrints", program.executable.withoutPrints.has_value()},
          {"bytes", program.fits() ? encodeBytes(artifact.bytes) : ""},
          {"spans", arrayOf(artifact.marks, describeSpan)},
          {"parts", pairsOf(artifact.shares())},
          {"costs", describeCosts(driver::costsOfLines(job, artifact), job)},
          {"notes", arrayOf(artifact.notes, describeNote)},
          {"ir", shortened(module ? ir::print(*module) : "")},
          {"isa", shortened(artifact.instructionSet)},
          {"assembly", shortened(artifact.assembly)}};
}

Json describeTarget(const backends::Backend& backend) {
  const backends::Description& target = backend.description();
  auto text = [](llvm::StringRef extension) { return extension.str(); };
  auto describeOption = [](const backends::Setting& option) -> Json {
    return {{"name", option.name.str()}, {"values", option.values.str()}, {"help", option.help.str()}};
  };
  return {{"name", target.name.str()},
          {"unit", target.unit.str()},
          {"extensions", arrayOf(target.extensions, text)},
          {"assemblyExtensions", arrayOf(target.assemblyExtensions, text)},
          {"hasScreen", target.traits.device.has_value()},
          {"options", arrayOf(offeredOptions(backend), describeOption)}};
}

Json describeRun(const Program& program, const RunState& state) {
  constexpr const char* phases[] = {"running", "paused", "ended", "stopped"};
  Json reply{
      {"phase", phases[size_t(state.phase)]}, {"status", state.status}, {"output", encodeBytes(state.output)},
      {"errorStream", state.errorStream},     {"sounds", state.sounds}, {"screen", llvm::encodeBase64(state.screen)}};
  if (state.isErrorStreamCut)
    reply["errorStream"] = state.errorStream + "… the rest of standard error is not shown\n";
  if (state.steps)
    reply["steps"] = *state.steps;
  if (state.seconds)
    reply["seconds"] = *state.seconds;
  if (state.error)
    reply["error"] = describeError(*state.error, program.job);
  if (state.lineOfFault)
    reply["error"]["line"] = state.lineOfFault;
  if (state.profile)
    reply["profile"] = describeProfile(*state.profile, program.job);
  if (state.game)
    reply["updates"] = {{"all", state.game->updates}, {"late", state.game->lateUpdates}};
  if (!state.stack.empty())
    reply["stack"] = describeStack(state.stack, program.job);
  if (const std::optional<MachineView>& view = state.machine)
    reply["machine"] = {{"address", view->address},     {"line", view->line},   {"registers", pairsOf(view->registers)},
                        {"firstCell", view->firstCell}, {"focus", view->focus}, {"cells", view->cells}};
  return reply;
}

Json describeVerdict(const driver::Verdict& verdict) {
  return {{"name", verdict.name().str()}, {"seconds", verdict.seconds}, {"details", verdict.details()}};
}

} // namespace nzc::ide
