// The Brainfuck target: what to give up, and in which order, until the program fits.
#include "backends/bf/bits/plan.h"
#include "backends/bf/bytes/plan.h"
#include "backends/bf/program/budget.h"
#include "backends/bf/program/fixed_text.h"
#include "ir/isa/compact_machine.h"
#include "runtime/address_space.h"
#include "runtime/bf/interpreter.h"
#include "runtime/bf/metering.h"
#include "runtime/bf/stepper.h"
#include "runtime/ir/interpreter.h"

namespace nzc::bf {
namespace {

using backends::Artifact;
using backends::Setting;

/// Fixed places and merged tests make some programs larger and slower here.
constexpr ir::OptionalPasses optionalPasses{.foldsConstantGlobals = true};

enum class Cells : uint8_t { Bits, Bytes };

std::optional<size_t> mostCellsOf(const backends::EmitOptions& options) {
  size_t cells = 0;
  return llvm::to_integer(options.settings.lookup("max-tape"), cells, 10) ? std::optional(cells) : std::nullopt;
}

/// Keeps the smallest of the programs that it writes. Each way to write one gives whether the search can end.
class Emitter {
public:
  explicit Emitter(const backends::EmitOptions& options) : options(options) {}

  /// From the fastest way to the smallest.
  bool write(const ir::Module& module, Cells cells) {
    if (options.settings.count("tokens")) {
      ir::Module small = optimizedWithAllocator(module);
      options.wantsSmallest ? writeCompact(small) : writeInterpreted(small, cells, 0);
      if (best)
        return fits();
    }
    ir::Module fast = backends::optimized(module, ir::Goal::Speed, optionalPasses);
    // No instruction takes fewer bytes, so a huge program need not be written out to see that it is too large.
    constexpr size_t leastBytes = 20, typicalBytes = 120;
    // Below this size, native code may be the smallest that there is, and so what an error should speak of.
    size_t room = std::max(options.maxSize, size_t(64) << 10);
    if (ir::countInstructions(fast) * leastBytes <= room) {
      if (writeNative(std::move(fast), cells, ir::Goal::Speed) && !best->isCramped)
        return true;
      if (lastSize < 2 * room &&
          writeNative(backends::optimized(module, ir::Goal::Size, optionalPasses), cells, ir::Goal::Size))
        return true;
    }
    ir::Module small = optimizedWithAllocator(module);
    for (size_t native : {options.maxSize / typicalBytes / 2, options.maxSize / typicalBytes / 6, size_t(0)})
      if (!options.wantsSmallest && writeInterpreted(small, cells, native))
        return true;
    if (cells == Cells::Bits && writeCompact(small))
      return true;
    return !best && writeNative(std::move(small), cells, ir::Goal::Size);
  }

  /// A program that reads nothing and soon ends well always prints the same.
  void writeOutputOf(const ir::Module& module) {
    constexpr uint64_t mostSteps = 1 << 24;
    constexpr size_t mostCellsOfText = 16;
    bool hasRead = false;
    std::string output;
    runtime::Streams streams([&] { return hasRead = true, std::string(); },
                             [&](llvm::StringRef text) { output += text; });
    llvm::Optional<runtime::IrOutcome> outcome = llvm::expectedToOptional(
        runtime::interpret(backends::optimized(module, ir::Goal::Size), streams, {.maxSteps = mostSteps}));
    streams.flush();
    if (!outcome || outcome->status || hasRead || (best && output.size() > best->size) ||
        mostCellsOf(options).value_or(SIZE_MAX) < mostCellsOfText)
      return;
    std::string program = printingProgram(output);
    Artifact artifact{.bytes = program, .size = program.size(), .assembly = program + '\n'};
    artifact.mark(0, "text");
    consider(std::move(artifact));
  }

  std::optional<Artifact> best;

private:
  /// The interpreter of tokens takes its stack from the program's heap.
  static ir::Module optimizedWithAllocator(ir::Module module) {
    ir::optimize(module, ir::Goal::Size, optionalPasses);
    return module;
  }

  bool fits() const { return best && best->size <= options.maxSize; }

  bool consider(std::optional<Artifact> artifact) {
    lastSize = artifact ? artifact->size : 0;
    bool isRoomier = artifact && best && best->isCramped && !artifact->isCramped && !options.wantsSmallest &&
                     artifact->size <= options.maxSize;
    if (artifact && (!best || artifact->size < best->size || isRoomier))
      best = std::move(artifact);
    return fits() && !options.wantsSmallest;
  }

  std::optional<Artifact> generate(ir::Module module, Cells cells, ir::Goal goal) const {
    Plan plan = cells == Cells::Bytes ? bytes::makePlan(std::move(module), goal)
                                      : bits::makePlan(std::move(module), goal, mostCellsOf(options));
    plan.wantsSmallest = options.wantsSmallest;
    return writeWithin(plan, options);
  }

  bool writeNative(ir::Module module, Cells cells, ir::Goal goal) {
    return consider(generate(std::move(module), cells, goal));
  }

  bool writeInterpreted(ir::Module module, Cells cells, size_t nativeInstructions) {
    std::optional<ir::Interpreted> tokens = ir::interpretColdCode(module, nativeInstructions);
    if (!tokens)
      return false;
    ir::optimizeExpansions(module, ir::Goal::Size);
    return considerInterpreter(generate(std::move(module), cells, ir::Goal::Size), *tokens);
  }

  bool writeCompact(ir::Module module) {
    std::optional<ir::Interpreted> tokens = ir::interpretCompactly(module);
    // It has each operation once, so nothing is gained by sharing any.
    return tokens && considerInterpreter(generate(std::move(module), Cells::Bits, ir::Goal::Speed), *tokens);
  }

  bool considerInterpreter(std::optional<Artifact> artifact, const ir::Interpreted& tokens) {
    if (artifact) {
      artifact->instructionSet += tokens.listing;
      artifact->isCramped = true;
      artifact->interpreters = {"<interpreter>"};
      shareOutData(*artifact, tokens.nibbles);
    }
    return consider(std::move(artifact));
  }

  /// The data is mostly tokens, so it is put down to their functions.
  static void shareOutData(Artifact& artifact, const std::map<std::string, size_t>& nibbles) {
    auto data = llvm::find_if(artifact.marks, [](const Artifact::Mark& mark) { return mark.owner == "data"; });
    assert(data + 1 < artifact.marks.end() && "code follows the data");
    size_t start = data->address, bytes = data[1].address - start, total = 0, sofar = 0;
    for (size_t count : llvm::make_second_range(nibbles))
      total += count;
    if (total == 0)
      return;
    std::vector<Artifact::Mark> marks;
    marks.reserve(nibbles.size());
    for (const auto& [name, count] : nibbles)
      marks.push_back({start + bytes * std::exchange(sofar, sofar + count) / total, name, {}});
    artifact.marks.insert(artifact.marks.erase(data), marks.begin(), marks.end());
  }

  const backends::EmitOptions& options;
  size_t lastSize = 0;
};

llvm::Expected<Artifact> emitWithTracks(const ir::Module& module, const backends::EmitOptions& options) {
  ir::Goal goal = options.wantsSmallest ? ir::Goal::Size : ir::Goal::Speed;
  std::optional<Plan> plan = bits::makePlanWithTracks(backends::optimized(module, goal, optionalPasses), goal);
  if (!plan)
    return failure("this needs more than passes");
  plan->wantsSmallest = options.wantsSmallest;
  return *writeWithin(*plan, options);
}

class Brainfuck final : public backends::Backend {
public:
  const backends::Description& description() const override {
    static const backends::Description description{
        .name = "bf",
        .summary = "Brainfuck, for 8-bit wrapping cells",
        .extensions = {".bf", ".b"},
        .unit = "bytes",
        .defaultMaxSize = 512 << 10,
        .settings = {{"tokens", "", "interpret the program as tokens even if it would fit without", Setting::Compiling},
                     {"orders", "", "with --contest, write statements as orders even if they would fit without",
                      Setting::Compiling | Setting::NeedsContest},
                     {"eof", "0|255|keep", "what `,` stores at the end of the input (0)", Setting::Running},
                     {"cell-bits", "8|16|32", "the width of a cell (8)", Setting::Running},
                     {"max-tape", "N", "the most cells of tape that the program may use (2^30)"},
                     {"engine", "native|portable|plain", "how hot loops run (native)", Setting::Running}},
        .traits = {.hasRoomToSpend = true, .hasTracks = true},
        .judgeHoldsOutputBack = true};
    return description;
  }

  llvm::Expected<Artifact> emit(const ir::Module& module, const backends::EmitOptions& options) const override {
    std::optional<size_t> mostCells = mostCellsOf(options);
    if (module.hasTracks)
      return mostCells ? failure("tracks have no end") : emitWithTracks(module, options);
    Emitter emitter(options);
    // The machine of bits needs less code before it does anything, and far less tape.
    bool triesBytes = options.isForContest && !mostCells;
    if (!triesBytes || !emitter.write(module, Cells::Bytes))
      emitter.write(module, Cells::Bits);
    if (!emitter.best) {
      ir::Module tiny = module;
      tiny.addressBits = bits::tinyAddressBits;
      emitter.write(tiny, Cells::Bits);
    }
    if (options.wantsSmallest)
      emitter.writeOutputOf(module);
    if (!emitter.best)
      return ir::errorAt(module, {}, "the program needs more than --max-tape to start");
    return std::move(*emitter.best);
  }

  llvm::Expected<std::unique_ptr<runtime::Stepper>> load(llvm::StringRef name, llvm::StringRef bytes,
                                                         runtime::Streams& streams) const override {
    llvm::Expected<runtime::bf::Program> program = runtime::bf::parse(name, bytes);
    if (!program)
      return program.takeError();
    return std::make_unique<runtime::bf::Stepper>(*program, streams);
  }

  llvm::Expected<runtime::Outcome> run(llvm::StringRef name, llvm::StringRef bytes, runtime::Streams& streams,
                                       const runtime::RunOptions& runOptions) const override {
    llvm::Expected<runtime::bf::Program> program = runtime::bf::parse(name, bytes);
    if (!program)
      return program.takeError();
    const runtime::Settings& settings = runOptions.settings;
    runtime::bf::Options options;
    llvm::StringRef(settings.lookup("cell-bits")).getAsInteger(10, options.cellBits);
    options.maxTape = std::min(options.maxTape, runtime::addressSpaceLimit() / 2 / (options.cellBits / 8));
    llvm::StringRef(settings.lookup("max-tape")).getAsInteger(10, options.maxTape);
    if (std::string eof = settings.lookup("eof"); !eof.empty())
      options.endOfInput = eof == "keep" ? std::nullopt : std::optional<uint32_t>(eof == "0" ? 0 : 255);
    if (std::string engine = settings.lookup("engine"); engine == "portable" || engine == "plain")
      options.engine = engine == "plain" ? runtime::bf::Engine::Plain : runtime::bf::Engine::Portable;
    if (runOptions.meter)
      runtime::bf::placeProbes(*program, *runOptions.meter);
    return runtime::bf::run(*program, streams, options, runOptions);
  }
};

} // namespace

const backends::Backend& backend() {
  static const Brainfuck instance;
  return instance;
}

} // namespace nzc::bf
