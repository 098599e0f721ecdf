#include "tools/driver/driver.h"

#include "runtime/address_space.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/thread.h>

namespace nzc::driver {
namespace {

/// What a program does without so as to fit. Each includes those before it.
enum class Saving : uint8_t { Nothing, Speed, Collector };

bool spendsRoom(const Job& job) {
  return job.emit.isForContest && job.language.intBits == 64 &&
         (!job.backend || job.backend->description().traits.hasRoomToSpend);
}

llvm::Expected<ir::Module> lower(const Job& job, Saving saving = Saving::Nothing, bool hasTracks = false) {
  if (const backends::Backend* owner = backends::backendForAssembly(job.source.name))
    return failure(job.source.name + ": error: this is assembly for --target=" + owner->description().name +
                   ", and has no IR");
  if (job.lowered && saving == Saving::Nothing && !hasTracks)
    return *job.lowered;
  frontend::Options options = job.language;
  options.spendsRoom = spendsRoom(job) && saving < Saving::Speed;
  options.hasLoneObjects &= saving < Saving::Speed;
  options.mayCollectGarbage &= saving < Saving::Collector && !hasTracks;
  options.hasTracks = hasTracks;
  if (job.backend)
    options.target = job.backend->description().traits;
  llvm::Expected<ir::Module> module = frontend::compile(job.source, options);
  if (module)
    module->verifiesEachPass = job.verifiesEachPass;
  return module;
}

llvm::Error tooLarge(const Job& job, const backends::Artifact& artifact) {
  constexpr size_t sharesShown = 8;
  const backends::Description& target = job.backend->description();
  std::string message = llvm::formatv(
      "{0}: error: the program takes {1} {2}, and {3} holds {4}\nnote: the largest parts are", job.source.name,
      artifact.size, target.unit, job.emit.maxSize ? "--max-size" : "--target=" + target.name.str(), sizeLimit(job));
  std::vector shares = artifact.shares();
  for (const auto& [owner, size] : llvm::ArrayRef(shares).take_front(sharesShown))
    message += llvm::formatv("\n{0,10}  {1}", size, owner);
  return failure(message);
}

std::string describeTrap(const Job& job, const ir::Module& module, const runtime::IrOutcome& outcome) {
  if (outcome.trap.empty())
    return "";
  std::string advice;
  if (outcome.trap == ir::error::overflow && job.language.intBits < 64)
    advice = llvm::formatv("integers have {0} bits; try --int-bits=64", job.language.intBits);
  // The passes join the statements of a line, so the column may be that of another.
  return ir::reportAt(module, {outcome.place.file, outcome.place.line}, Severity::Error, outcome.trap, advice).rendered;
}

} // namespace

llvm::Error lowerOnce(Job& job) {
  return backends::backendForAssembly(job.source.name) ? llvm::Error::success() : lower(job).moveInto(job.lowered);
}

std::vector<Report> warningsOf(const Job& job) {
  std::vector<Report> reports;
  if (job.lowered)
    for (const auto& [place, message] : job.lowered->warnings)
      reports.push_back(ir::reportAt(*job.lowered, place, Severity::Warning, message));
  return reports;
}

size_t sizeLimit(const Job& job) {
  assert(job.backend && "the IR interpreter has no limit");
  const backends::Description& target = job.backend->description();
  bool isGiven = job.emit.maxSize && !(target.hasFixedSize && job.emit.maxSize > target.defaultMaxSize);
  return isGiven ? job.emit.maxSize : target.defaultMaxSize;
}

llvm::Expected<ir::Module> buildModule(const Job& job) {
  llvm::Expected<ir::Module> module = lower(job);
  if (!module || !job.runsPasses)
    return module;
  return backends::optimized(std::move(*module), ir::Goal::Speed);
}

/// Worth a try for a short program that uses memory and leaves no garbage.
std::optional<backends::Artifact> buildWithTracks(const Job& job, const ir::Module& flat,
                                                  const backends::EmitOptions& options) {
  constexpr size_t mostInstructions = 6000;
  if (!job.backend->description().traits.hasTracks || options.isForContest || options.isForDebugging ||
      options.settings.count("tokens") || !job.language.hasLoneObjects || flat.wordBits < 32 || !ir::usesMemory(flat) ||
      ir::contains(flat, ir::Op::Root) || ir::countInstructions(flat) > mostInstructions)
    return {};
  llvm::Optional<ir::Module> module = llvm::expectedToOptional(lower(job, Saving::Nothing, /*hasTracks=*/true));
  if (!module || !module->hasTracks)
    return {};
  llvm::Optional<backends::Artifact> artifact = llvm::expectedToOptional(job.backend->emit(*module, options));
  return artifact && artifact->size <= options.maxSize ? std::optional(std::move(*artifact)) : std::nullopt;
}

llvm::Expected<backends::Artifact> buildSmallest(const Job& job) {
  assert(job.backend);
  backends::EmitOptions options = job.emit;
  options.maxSize = sizeLimit(job);
  options.readBeside = job.language.readBeside;
  if (job.backend == backends::backendForAssembly(job.source.name))
    return job.backend->assemble(job.source, options);
  std::optional<backends::Artifact> cramped;
  for (Saving saving = Saving::Nothing;;) {
    llvm::Expected<ir::Module> module = lower(job, saving);
    if (!module)
      return module.takeError();
    if (auto inTracks = saving == Saving::Nothing ? buildWithTracks(job, *module, options) : std::nullopt)
      return std::move(*inTracks);
    llvm::Expected<backends::Artifact> artifact = job.backend->emit(*module, options);
    if (!artifact)
      return artifact;
    if (saving == Saving::Collector && artifact->warning.empty())
      artifact->warning = "there is no room for the garbage collector, so a long run may end in MemoryError";
    bool fits = artifact->size <= options.maxSize;
    if (!fits && cramped)
      return std::move(*cramped);
    if (saving == Saving::Nothing && !job.backend->description().traits.hasLittleRoom &&
        (!fits || artifact->isCramped)) {
      saving = Saving::Speed;
      if (fits)
        cramped = std::move(*artifact);
    } else if (saving != Saving::Collector && !fits && ir::contains(*module, ir::Op::Root)) {
      saving = Saving::Collector;
    } else {
      return artifact;
    }
  }
}

llvm::Expected<backends::Artifact> buildArtifact(const Job& job) {
  llvm::Expected<backends::Artifact> artifact = buildSmallest(job);
  if (artifact && artifact->size > sizeLimit(job))
    return tooLarge(job, *artifact);
  return artifact;
}

llvm::Expected<Result> run(const Job& job, runtime::Streams::Source input, runtime::Streams::Sink output,
                           runtime::RunOptions options, bool flushesLines) {
  std::string consumed;
  runtime::Streams streams(
      [&] {
        std::string more = input();
        consumed += job.backend ? more : "";
        return more;
      },
      std::move(output), flushesLines);
  Result result;
  if (job.backend) {
    llvm::Expected<backends::Artifact> artifact = buildArtifact(job);
    if (!artifact)
      return artifact.takeError();
    options.isOurs = true;
    llvm::Expected<runtime::Outcome> outcome = job.backend->run(job.source.name, artifact->bytes, streams, options);
    if (!outcome)
      return outcome.takeError();
    result = {*outcome, std::move(*artifact)};
    if (outcome->status != 1 || backends::backendForAssembly(job.source.name))
      return result;
  }
  // A target prints only the name of its error, so the line comes from running the IR on the same input.
  llvm::Expected<ir::Module> module = buildModule(job);
  if (!module)
    return module.takeError();
  std::string ignored;
  runtime::Streams replay(consumed, ignored);
  llvm::Expected<runtime::IrOutcome> outcome = runtime::interpret(
      *module, job.backend ? replay : streams, job.backend ? runtime::RunOptions{.maxSteps = 1 << 30} : options);
  if (!outcome && job.backend)
    return llvm::consumeError(outcome.takeError()), result;
  if (!outcome)
    return outcome.takeError();
  if (!job.backend)
    result.outcome = *outcome;
  result.failure = describeTrap(job, *module, *outcome);
  return result;
}

void onLargeStack(llvm::function_ref<void()> work) {
  constexpr uint64_t mostBytes = 1U << 30, share = 8;
  auto stackBytes = unsigned(std::min(mostBytes, runtime::addressSpaceLimit() / share));
  llvm::thread(llvm::Optional(stackBytes), work).join();
}

} // namespace nzc::driver
