#include "tools/driver/driver.h"

#include "ir/pools/markers.h"
#include "runtime/address_space.h"
#include "tools/driver/game_reports.h"
#include "tools/driver/prints.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/thread.h>

namespace nzc::driver {
namespace {

/// What a program does without so as to fit. Each includes those before it.
enum class Saving : uint8_t { Nothing, Speed, Collector };

/// How lists and objects lie in memory.
enum class Layout : uint8_t { Heap, Tracks, Pools };

constexpr llvm::StringLiteral boundedIntegers = "integers have 64 bits";

bool spendsRoom(const Job& job) {
  return job.emit.isForContest && job.language.intBits == 64 && !job.emit.settings.count("max-tape") &&
         (!job.backend || job.backend->description().traits.hasRoomToSpend);
}

llvm::Expected<ir::Module> lower(const Job& job, Saving saving = Saving::Nothing, Layout layout = Layout::Heap) {
  if (const backends::Backend* owner = backends::backendForAssembly(job.source.name))
    return failure(job.source.name + ": error: this is assembly for --target=" + owner->description().name +
                   ", and has no IR");
  if (job.lowered && saving == Saving::Nothing && layout == Layout::Heap)
    return *job.lowered;
  frontend::Options options = job.language;
  options.spendsRoom = spendsRoom(job) && saving < Saving::Speed;
  options.hasLoneObjects &= saving < Saving::Speed;
  options.mayCollectGarbage &= saving < Saving::Collector && layout == Layout::Heap;
  options.hasTracks = layout == Layout::Tracks;
  options.hasPools = layout == Layout::Pools;
  if (job.backend) {
    options.target = job.backend->description().traits;
    options.holdsOutputBack = job.emit.isForContest && job.backend->description().judgeHoldsOutputBack;
  }
  llvm::Expected<ir::Module> module = frontend::compile(job.source, options);
  if (module)
    module->verifiesEachPass = job.verifiesEachPass;
  return module;
}

std::string describeExcess(const Job& job, const backends::Artifact& artifact) {
  const backends::Description& target = job.backend->description();
  return llvm::formatv("the program takes {0} {1}, and {2} holds {3}", artifact.size, target.unit,
                       job.emit.maxSize ? "--max-size" : "--target=" + target.name.str(), sizeLimit(job));
}

/// Empty unless it is a game.
std::string listDearestLines(Job job, const backends::Artifact& artifact) {
  constexpr size_t linesShown = 10;
  if (!artifact.game || errorToBool(lowerOnce(job)))
    return "";
  return "\n" + llvm::StringRef(formatCosts(job, artifact, linesShown)).rtrim().str();
}

llvm::Error tooLarge(const Job& job, const backends::Artifact& artifact) {
  constexpr size_t sharesShown = 8;
  std::string message = job.source.name + ": error: " + describeExcess(job, artifact) + "\nnote: the largest parts are";
  std::vector shares = artifact.shares();
  for (const auto& [owner, size] : llvm::ArrayRef(shares).take_front(sharesShown))
    message += llvm::formatv("\n{0,10}  {1}", size, owner);
  return failure(message + listDearestLines(job, artifact));
}

void markAsTooLarge(const Job& job, backends::Artifact& artifact) {
  artifact.warning = describeExcess(job, artifact) + ", so it runs only here; --stats shows what each line takes" +
                     (artifact.warning.empty() ? "" : "\nnote: " + artifact.warning);
  artifact.game->caption =
      llvm::formatv("too large: {0} of {1} {2}", artifact.size, sizeLimit(job), job.backend->description().unit);
}

/// Nothing if it is no game, has no prints or cannot run with them in the room that nzc has.
std::optional<Executable> buildWithFreePrints(Job job) {
  if (!job.emit.runsHere || !job.backend || !job.backend->description().traits.device || errorToBool(lowerOnce(job)) ||
      !job.lowered || !ir::contains(*job.lowered, ir::Op::Device))
    return {};
  WithoutPrints quiet = leaveOutPrints(job);
  if (quiet.lines.empty())
    return {};
  job.emit.ignoresSize = true;
  llvm::Optional<backends::Artifact> judged = llvm::expectedToOptional(buildArtifact(quiet.job)),
                                     running = llvm::expectedToOptional(buildSmallest(job));
  if (!judged || !judged->game || !running || !running->canRunHere())
    return {};
  running->game->freeLines = std::move(quiet.lines);
  running->game->caption = judged->game->caption;
  return Executable{job.source.name, job.backend, {}, std::move(*running), false, std::move(*judged)};
}

void warnOfNoCollector(backends::Artifact& artifact) {
  if (artifact.warning.empty())
    artifact.warning = "the garbage collector is left out to save room, so a long run may end in MemoryError";
}

} // namespace

llvm::Error chooseIntegers(Job& job, llvm::StringRef intBits) {
  bool hasRoom = !job.backend || !job.backend->description().traits.hasLittleRoom;
  if (intBits == "unbounded" && !hasRoom)
    return failure("--target=" + job.backend->description().name + " has no room for unbounded integers");
  bool savesRoom = job.emit.wantsSmallest || job.emit.settings.count("max-tape") ||
                   (job.backend && sizeLimit(job) < job.backend->description().defaultMaxSize);
  job.mayBoundIntegers = intBits.empty() && job.emit.isForContest && job.language.checked && hasRoom && !savesRoom;
  job.language.isUnbounded = job.mayBoundIntegers || intBits == "unbounded";
  if (!llvm::to_integer(intBits, job.language.intBits))
    job.language.intBits = job.language.isUnbounded || job.emit.isForContest ? 64 : 32;
  return llvm::Error::success();
}

llvm::Error lowerOnce(Job& job) {
  if (backends::backendForAssembly(job.source.name) || backends::backendForFile(job.source.name))
    return llvm::Error::success();
  return lower(job).moveInto(job.lowered);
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

bool hasBoundedIntegers(const backends::Artifact& artifact) {
  return llvm::StringRef(artifact.warning).startswith(boundedIntegers);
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
  if (!job.backend->description().traits.hasTracks || options.isForContest || options.settings.count("tokens") ||
      !job.language.hasLoneObjects || flat.wordBits < 32 || !ir::usesMemory(flat) ||
      ir::countInstructions(flat) > mostInstructions)
    return {};
  llvm::Optional<ir::Module> module = llvm::expectedToOptional(lower(job, Saving::Nothing, Layout::Tracks));
  if (!module || !module->hasTracks)
    return {};
  llvm::Optional<backends::Artifact> artifact = llvm::expectedToOptional(job.backend->emit(*module, options));
  return artifact && artifact->size <= options.maxSize ? std::optional(std::move(*artifact)) : std::nullopt;
}

/// Nothing if the program is no game, or needs a heap. The build with a heap then reports any error.
std::optional<backends::Artifact> buildWithPools(const Job& job, const backends::EmitOptions& options) {
  if (!job.backend->description().traits.device)
    return {};
  llvm::Optional<ir::Module> module = llvm::expectedToOptional(lower(job, Saving::Nothing, Layout::Pools));
  if (!module || !ir::marker::usesOtherDevice(*module))
    return {};
  llvm::Optional<backends::Artifact> artifact = llvm::expectedToOptional(job.backend->emit(*module, options));
  if (!artifact)
    return {};
  // A check also bounds the values that pass it.
  if (Job checked = job; artifact->size > options.maxSize && !std::exchange(checked.language.checked, true))
    if (auto smaller = buildWithPools(checked, options); smaller && smaller->size < artifact->size) {
      smaller->warning = "the checks are kept in spite of --unchecked, as the game is smaller with them" +
                         (smaller->warning.empty() ? "" : "\nnote: " + smaller->warning);
      return smaller;
    }
  return std::move(*artifact);
}

/// What the front end refuses only in a game with pools. It says more than that the game fails on a heap too.
llvm::Error refusalOfPools(const Job& job) {
  llvm::Optional<ir::Module> flat =
      job.backend->description().traits.device ? llvm::expectedToOptional(lower(job)) : llvm::None;
  if (!flat || !ir::contains(*flat, ir::Op::Device))
    return llvm::Error::success();
  return lower(job, Saving::Nothing, Layout::Pools).takeError();
}

/// Which way is smallest shows only in the writing. A short tape needs the collector, if there is room for it.
llvm::Expected<backends::Artifact> buildEachWay(const Job& job, const backends::EmitOptions& options) {
  std::optional<backends::Artifact> best;
  auto consider = [&](std::optional<backends::Artifact> artifact) {
    if (artifact && (!best || artifact->size < best->size))
      best = std::move(artifact);
  };
  for (Saving saving : {Saving::Nothing, Saving::Speed, Saving::Collector}) {
    if (saving == Saving::Collector && options.settings.count("max-tape") && best->size <= options.maxSize)
      break;
    llvm::Expected<ir::Module> module = lower(job, saving);
    llvm::Expected<backends::Artifact> artifact = module ? job.backend->emit(*module, options) : module.takeError();
    if (!artifact)
      return artifact;
    if (saving == Saving::Collector)
      warnOfNoCollector(*artifact);
    consider(std::move(*artifact));
    if (saving == Saving::Nothing)
      consider(buildWithTracks(job, *module, options));
  }
  auto considerJob = [&](Job other) {
    other.lowered.reset();
    if (llvm::Optional<backends::Artifact> artifact = llvm::expectedToOptional(buildSmallest(other)))
      consider(std::move(*artifact));
  };
  // To wrap a value can take more code than to check it, and what is tuned to a judge may be larger or smaller.
  if (Job checked = job; !std::exchange(checked.language.checked, true))
    considerJob(checked);
  if (Job untuned = job;
      job.backend->description().traits.hasRoomToSpend && std::exchange(untuned.emit.isForContest, false))
    considerJob(untuned);
  return std::move(*best);
}

/// Gives up one thing after another until the program fits.
llvm::Expected<backends::Artifact> buildToFit(const Job& job, const backends::EmitOptions& options) {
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
    if (saving == Saving::Collector)
      warnOfNoCollector(*artifact);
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

/// The code for long integers takes room from everything else. Where a program does not fit with it, or is far slower
/// and is unlikely to need it, the integers get 64 bits.
llvm::Expected<backends::Artifact> buildWithBestIntegers(Job job, const backends::EmitOptions& options) {
  constexpr double tolerableSeconds = 0.12;
  if (llvm::Error error = lowerOnce(job))
    return error;
  llvm::Expected<backends::Artifact> unbounded = buildToFit(job, options);
  if (!unbounded)
    return unbounded;
  bool fits = unbounded->size <= options.maxSize, mayDoWithWords = job.lowered->mayDoWithWords;
  if (fits && !(mayDoWithWords && (unbounded->isCramped || unbounded->secondsLost > tolerableSeconds)))
    return unbounded;
  job.language.isUnbounded = false;
  job.lowered.reset();
  llvm::Optional<backends::Artifact> bounded = llvm::expectedToOptional(buildToFit(job, options));
  if (!bounded || (fits && bounded->isCramped >= unbounded->isCramped &&
                   unbounded->secondsLost - bounded->secondsLost <= tolerableSeconds))
    return unbounded;
  bounded->warning =
      llvm::formatv("{0}, as longer ones would make this program {1} (see --int-bits){2}{3}", boundedIntegers,
                    fits ? "slower" : "too large", bounded->warning.empty() ? "" : "; ", bounded->warning);
  return std::move(*bounded);
}

llvm::Expected<backends::Artifact> buildSmallest(const Job& job) {
  assert(job.backend);
  backends::EmitOptions options = job.emit;
  options.maxSize = sizeLimit(job);
  options.readBeside = job.language.readBeside;
  if (job.backend == backends::backendForAssembly(job.source.name))
    return job.backend->assemble(job.source, options);
  std::optional<backends::Artifact> withPools = buildWithPools(job, options);
  if (withPools && withPools->size <= options.maxSize)
    return std::move(*withPools);
  llvm::Expected<backends::Artifact> withHeap = options.wantsSmallest  ? buildEachWay(job, options)
                                                : job.mayBoundIntegers ? buildWithBestIntegers(job, options)
                                                                       : buildToFit(job, options);
  if (withHeap && withHeap->size <= options.maxSize) {
    if (withHeap->isCramped && withPools)
      withHeap->warning +=
          "\nnote: as native code " + describeExcess(job, *withPools) + listDearestLines(job, *withPools);
    return withHeap;
  }
  llvm::Error refusal = withPools ? llvm::Error::success() : refusalOfPools(job);
  if (!refusal && !withPools)
    return withHeap;
  consumeError(withHeap.takeError());
  if (refusal)
    return refusal;
  return std::move(*withPools);
}

llvm::Expected<backends::Artifact> buildArtifact(const Job& job) {
  llvm::Expected<backends::Artifact> artifact = buildSmallest(job);
  if (!artifact || artifact->size <= sizeLimit(job))
    return artifact;
  if (!job.emit.runsHere || !artifact->canRunHere())
    return tooLarge(job, *artifact);
  markAsTooLarge(job, *artifact);
  return artifact;
}

llvm::Expected<Executable> buildExecutable(const Job& job) {
  if (const backends::Backend* machine = backends::backendForFile(job.source.name))
    return Executable{.name = job.source.name, .machine = machine, .artifact = {job.source.text}, .isFinished = true};
  if (std::optional<Executable> game = buildWithFreePrints(job))
    return std::move(*game);
  Executable executable{job.source.name, job.backend};
  if (llvm::Error error =
          job.backend ? buildArtifact(job).moveInto(executable.artifact) : buildModule(job).moveInto(executable.module))
    return error;
  return executable;
}

llvm::Expected<runtime::Outcome> Executable::run(runtime::Streams& streams, runtime::RunOptions options) const {
  options.isOurs = !isFinished;
  options.game = artifact.canRunHere() ? artifact.game.get() : nullptr;
  if (module)
    return runtime::interpret(*module, streams, options);
  return machine->run(name, artifact.bytes, streams, options);
}

llvm::Expected<Result> run(const Job& job, runtime::Streams::Source input, runtime::Streams::Sink output,
                           runtime::RunOptions options) {
  llvm::Expected<Executable> executable = buildExecutable(job);
  if (!executable)
    return executable.takeError();
  runtime::Streams streams(std::move(input), std::move(output));
  Result result;
  if (llvm::Error error = executable->run(streams, std::move(options)).moveInto(result.outcome))
    return error;
  return result;
}

void onLargeStack(llvm::function_ref<void()> work) {
  constexpr uint64_t mostBytes = 1U << 30, share = 8;
  auto stackBytes = unsigned(std::min(mostBytes, runtime::addressSpaceLimit() / share));
  llvm::thread(llvm::Optional(stackBytes), work).join();
}

} // namespace nzc::driver
