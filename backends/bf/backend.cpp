// The Brainfuck target: what to give up, and in which order, until the program fits.
#include "backends/bf/bits/plan.h"
#include "backends/bf/bytes/plan.h"
#include "backends/bf/program/budget.h"
#include "ir/isa/token_machine.h"
#include "runtime/address_space.h"
#include "runtime/bf/interpreter.h"
#include "runtime/bf/stepper.h"

namespace nzc::bf {
namespace {

using backends::Artifact;

/// Fixed places and merged tests make some programs larger and slower here.
constexpr ir::OptionalPasses optionalPasses{.foldsConstantGlobals = true};

using Planner = Plan (*)(ir::Module, ir::Goal);

class Emitter {
public:
  Emitter(const backends::EmitOptions& options, Planner makePlan) : options(options), makePlan(makePlan) {}

  Artifact emit(const ir::Module& module) const {
    if (options.settings.count("tokens"))
      if (std::optional<Artifact> artifact = writeInterpreted(optimizedWithAllocator(module), 0))
        return std::move(*artifact);
    ir::Goal goal = options.isForDebugging ? ir::Goal::Debugging : ir::Goal::Speed;
    ir::Module fast = backends::optimized(module, goal, optionalPasses);
    size_t instructions = ir::countInstructions(fast);
    // No instruction takes fewer bytes, so a huge program need not be written out to see that it is too large.
    constexpr size_t leastBytes = 20, typicalBytes = 120;
    std::optional<Artifact> best;
    auto consider = [&](Artifact artifact) {
      if (!best || artifact.size < best->size)
        best = std::move(artifact);
      return best->size <= options.maxSize;
    };
    if (instructions * leastBytes <= options.maxSize || options.isForDebugging) {
      if (consider(write(std::move(fast), goal)) || options.isForDebugging ||
          (best->size < 2 * options.maxSize &&
           consider(write(backends::optimized(module, ir::Goal::Size, optionalPasses), ir::Goal::Size))))
        return std::move(*best);
    }
    ir::Module small = optimizedWithAllocator(module);
    for (size_t native : {options.maxSize / typicalBytes / 2, options.maxSize / typicalBytes / 6, size_t(0)})
      if (std::optional<Artifact> artifact = writeInterpreted(small, native);
          artifact && consider(std::move(*artifact)))
        break;
    return best ? std::move(*best) : write(std::move(small), ir::Goal::Size);
  }

private:
  /// The interpreter of tokens takes its stack from the program's heap.
  static ir::Module optimizedWithAllocator(ir::Module module) {
    ir::optimize(module, ir::Goal::Size, optionalPasses);
    return module;
  }

  Artifact write(ir::Module module, ir::Goal goal) const {
    return writeWithin(makePlan(std::move(module), goal), options);
  }

  std::optional<Artifact> writeInterpreted(ir::Module module, size_t nativeInstructions) const {
    std::optional<ir::Interpreted> tokens = ir::interpretColdCode(module, nativeInstructions);
    if (!tokens)
      return {};
    ir::optimizeExpansions(module, ir::Goal::Size);
    Artifact artifact = write(std::move(module), ir::Goal::Size);
    artifact.instructionSet += tokens->listing;
    artifact.isCramped = true;
    shareOutData(artifact, tokens->nibbles);
    return artifact;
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
  Planner makePlan;
};

class Brainfuck final : public backends::Backend {
public:
  const backends::Description& description() const override {
    static const backends::Description description{
        "bf",
        "Brainfuck, for 8-bit wrapping cells",
        {".bf", ".b"},
        "bytes",
        512 << 10,
        {{"tokens", "", "interpret the program as tokens even if it would fit without"},
         {"orders", "", "with --contest, write statements as orders even if they would fit without"},
         {"eof", "0|255|keep", "what `,` stores at the end of the input (0)"},
         {"cell-bits", "8|16|32", "the width of a cell (8)"},
         {"max-tape", "N", "the most cells that the tape may grow to (2^30)"},
         {"engine", "native|portable|plain", "how hot loops run (native)"}},
        {.hasRoomToSpend = true, .hasTracks = true}};
    return description;
  }

  llvm::Expected<Artifact> emit(const ir::Module& module, const backends::EmitOptions& options) const override {
    if (module.hasTracks) {
      std::optional<Plan> plan =
          bits::makePlanWithTracks(backends::optimized(module, ir::Goal::Speed, optionalPasses), ir::Goal::Speed);
      return plan ? writeWithin(*plan, options) : llvm::Expected<Artifact>(failure("this needs more than passes"));
    }
    if (!options.isForContest)
      return Emitter(options, bits::makePlan).emit(module);
    Artifact fast = Emitter(options, bytes::makePlan).emit(module);
    if (fast.size <= options.maxSize)
      return fast;
    // The machine of bits needs less code before it does anything, so it may fit a very small limit.
    Artifact small = Emitter(options, bits::makePlan).emit(module);
    return std::move(small.size < fast.size ? small : fast);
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
    return runtime::bf::run(*program, streams, options, runOptions);
  }
};

} // namespace

const backends::Backend& backend() {
  static const Brainfuck instance;
  return instance;
}

} // namespace nzc::bf
