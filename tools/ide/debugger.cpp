#include "tools/ide/debugger.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>

#include <chrono>

namespace nzc::ide {

llvm::Error Debugger::load(const driver::Job& job, llvm::StringRef mode) {
  followsLines = mode != "run";
  // What shows the variables takes room. Without that room, a program is debugged as it is.
  driver::Job watched = job;
  watched.language.forDebugging = watched.emit.isForDebugging = true;
  watched.emit.maxSize = size_t(1) << 26;
  llvm::Optional<backends::Artifact> built;
  if (mode == "debug" && !errorToBool(driver::lowerOnce(watched)) && watched.lowered)
    built = llvm::expectedToOptional(driver::buildArtifact(watched));
  if (built && built->readGlobal) {
    mirrors = watched.lowered->mirrors;
    callDepth = watched.lowered->callDepth;
    artifact = std::move(*built);
  } else if (llvm::Error error = driver::buildArtifact(job).moveInto(artifact)) {
    return error;
  }
  for (const backends::Artifact::Mark& each : artifact.marks)
    markAt.resize(std::max(markAt.size(), artifact.endOf(each)), &each - artifact.marks.data());
  stepsOfMark.resize(artifact.marks.size() + 1);
  return job.backend->load(job.source.name, artifact.bytes, streams).moveInto(machine);
}

void Debugger::readVariables(Frame& frame) const {
  for (const ir::Mirror& mirror : mirrors)
    if (mirror.function == frame.function &&
        llvm::any_of(mirror.lines, [&](unsigned line) { return frame.linesRun.contains(line); })) {
      int64_t value = artifact.readGlobal(*machine, mirror.global);
      frame.variables[mirror.name] = !mirror.isBool ? std::to_string(value) : value ? "True" : "False";
    }
}

Debugger::Event Debugger::observe() {
  std::optional<size_t> address = artifact.locate(*machine);
  if (!address || *address >= markAt.size() || markAt[*address] == mark)
    return Event::None;
  const backends::Artifact::Mark& here = artifact.marks[mark = markAt[*address]];
  if (!here.place.line)
    return Event::None;
  size_t depth = 1 + (callDepth ? artifact.readGlobal(*machine, *callDepth) & 0x7FFF : 0);
  if (depth == frames.size() && here.place.line == frames.back().line)
    return Event::None;
  bool hasReturned = depth < frames.size();
  frames.resize(depth);
  Frame& frame = frames.back();
  if (frame.function != here.owner)
    frame = {here.owner};
  bool isNewLine = frame.line != here.place.line;
  if (isNewLine)
    frame.linesRun.insert(std::exchange(frame.line, here.place.line));
  readVariables(frame);
  if (depth > 1)
    readVariables(frames.front());
  return hasReturned && !isNewLine ? Event::Return : Event::NewLine;
}

llvm::Expected<Json> Debugger::advance(const Json& request) {
  constexpr uint64_t slice = 1 << 16;
  auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(30);
  std::string until = request.at("until");
  bool stopsAtInstruction = until == "instruction", stopsAtLine = until == "line";
  uint64_t limit = machine->steps + request.value("steps", uint64_t(INT64_MAX));
  machine->keys = request.value("keys", 0) & 15;
  std::set<unsigned> breakpoints = request.at("breakpoints");

  bool isPaused = false;
  while (!machine->status && !isPaused && machine->steps < limit && output.size() < slice &&
         std::chrono::steady_clock::now() < deadline)
    for (uint64_t end = std::min(limit, machine->steps + slice);
         !machine->status && !isPaused && machine->steps < end;) {
      Event event = followsLines && !machine->steps ? observe() : Event::None;
      if (event == Event::None) {
        uint64_t before = machine->steps;
        if (llvm::Error error = machine->runUntil(followsLines ? 0 : end))
          return error;
        stepsOfMark[mark] += machine->steps - before;
        event = followsLines && !machine->status ? observe() : Event::None;
      }
      isPaused = stopsAtInstruction || (event != Event::None && stopsAtLine) ||
                 (event == Event::NewLine && breakpoints.contains(frames.back().line));
    }
  return describe(isPaused);
}

Json Debugger::describe(bool isPaused) {
  constexpr size_t cellsShown = 128, framesShown = 50;
  streams.flush();
  runtime::Stepper::View view = machine->view();
  size_t first = std::min(view.cells.size(), (std::max(view.focus, cellsShown / 2) - cellsShown / 2) / 16 * 16);
  auto pairs = [](const auto& named) {
    Json all = Json::array();
    for (const auto& [name, value] : named)
      all.push_back(Json::array({name, value}));
    return all;
  };
  Json stack = Json::array(), profile = Json::array();
  for (const Frame& frame : llvm::reverse(llvm::ArrayRef(frames).take_back(framesShown)))
    if (frame.line)
      stack.push_back(Json{{"name", frame.function}, {"line", frame.line}, {"variables", pairs(frame.variables)}});
  for (size_t index = 0; followsLines && index < artifact.marks.size(); ++index)
    if (stepsOfMark[index] && artifact.marks[index].place.line)
      profile.push_back(Json::array({artifact.marks[index].place.line, stepsOfMark[index]}));
  return Json{{"output", llvm::encodeBase64(llvm::arrayRefFromStringRef(std::exchange(output, {})))},
              {"steps", machine->steps},
              {"address", machine->address},
              {"isPaused", isPaused},
              {"status", machine->status ? Json(*machine->status) : Json()},
              {"hasVariables", callDepth.has_value()},
              {"stack", std::move(stack)},
              {"profile", std::move(profile)},
              {"registers", pairs(view.registers)},
              {"firstCell", first},
              {"focus", view.focus},
              {"cells", view.cells.drop_front(first).take_front(cellsShown).vec()},
              {"screen", llvm::encodeBase64(view.screen)},
              {"sounds", view.newSounds}};
}

} // namespace nzc::ide
