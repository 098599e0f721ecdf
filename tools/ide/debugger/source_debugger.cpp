#include "tools/ide/debugger/source_debugger.h"

#include "ir/error_stream.h"
#include "tools/ide/debugger/value_printer.h"

namespace nzc::ide {

llvm::Expected<std::unique_ptr<SourceDebugger>> SourceDebugger::load(const driver::Job& job,
                                                                     runtime::Streams& streams) {
  frontend::Options options = job.language;
  options.target = job.backend->description().traits;
  options.errorStream = frontend::ErrorStream::Prints;
  llvm::Expected<ir::DebugBuild> build = frontend::compileForDebugger(job.source, options);
  if (!build)
    return build.takeError();
  return std::make_unique<SourceDebugger>(std::move(*build), streams, options.readBeside);
}

SourceDebugger::SourceDebugger(ir::DebugBuild given, runtime::Streams& streams, FileReader readBeside)
    : devices(streams, std::move(readBeside)), build(std::move(given)), machine(build.module, streams, options),
      framesOfFunction(build.module.functions.size()) {
  for (size_t number = 0; number < build.info.frames.size(); ++number)
    framesOfFunction[build.info.frames[number].function].push_back(number);
}

bool SourceDebugger::moveTo(unsigned frame, int64_t line, bool hasJumpedBack) {
  const ir::DebugInfo::Frame& described = build.info.frames[frame];
  // An exception may have left the body of a class.
  for (unsigned inner : framesOfFunction[described.function])
    if (inner > frame)
      machine.locals()[build.info.frames[inner].line] = 0;
  return std::exchange(machine.locals()[described.line], line) != line || hasJumpedBack;
}

bool SourceDebugger::isGoal(Until until) const {
  bool isInCall = machine.depth() > machine.lowestDepth;
  switch (until) {
  case Until::Breakpoint: return false;
  case Until::LineHere: return !isInCall;
  case Until::Return: return !isInCall && machine.depth() < depthOfPause;
  default: return true;
  }
}

llvm::Expected<SourceDebugger::Phase> SourceDebugger::run(Until until, const std::set<unsigned>& breakpoints,
                                                          uint64_t steps) {
  const ir::DeviceOperation* lineOperation = build.module.findDeviceOperation(ir::lineDevice);
  const ir::DeviceOperation* errorOperation = build.module.findDeviceOperation(ir::writeErrorDevice);
  Phase phase = Phase::Running;
  auto device = [&](unsigned number, int64_t* words) -> llvm::Expected<bool> {
    const ir::DeviceOperation& operation = build.module.deviceOperations[number];
    if (&operation == errorOperation) {
      if (errorStream.size() < longestErrorStream)
        errorStream += char(words[0]);
    } else if (&operation != lineOperation) {
      if (llvm::Error error = devices.perform(operation, words, build.module, machine))
        return error;
      phase = operation.effect == ir::DeviceEffect::Waits ? Phase::AwaitsUpdate : phase;
    } else if (moveTo(words[0], words[1], words[2]) &&
               (isGoal(until) || (!build.info.frames[words[0]].file && breakpoints.contains(words[1])))) {
      phase = Phase::Paused;
      depthOfPause = machine.lowestDepth = machine.depth();
    }
    return phase != Phase::Running;
  };
  if (llvm::Error error = machine.runUntil(machine.steps + steps, device))
    return error;
  return machine.outcome ? Phase::Ended : phase;
}

/// The functions, classes and modules of a file or a class would only be in the way.
void SourceDebugger::readVariables(CallFrame& frame, const ir::DebugInfo::Frame& described,
                                   llvm::ArrayRef<int64_t> locals, size_t longestValue) const {
  ValueReader reader(build.info, machine);
  for (const auto& [name, copy] : described.variables)
    if (std::optional<Datum> value = reader.variable(build.info.copies[copy], locals);
        value && (described.isFunction || value->type->sort != ir::DebugInfo::Type::Sort::Code))
      frame.variables.emplace_back(name, printValue(reader, *value, longestValue));
}

std::vector<CallFrame> SourceDebugger::stack(size_t detailed, size_t longestValue) const {
  std::vector<CallFrame> frames;
  std::vector<runtime::StackMachine::Call> calls = machine.calls();
  for (const auto& [function, locals] : llvm::reverse(calls))
    for (unsigned number : llvm::reverse(framesOfFunction[function])) {
      const ir::DebugInfo::Frame& described = build.info.frames[number];
      if (!locals[described.line])
        continue;
      frames.push_back({described.name, described.file, unsigned(locals[described.line])});
      if (frames.size() <= detailed || (detailed && !number))
        readVariables(frames.back(), described, locals, longestValue);
    }
  return frames;
}

} // namespace nzc::ide
