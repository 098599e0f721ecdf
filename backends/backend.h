// What a target is to the rest of the compiler. docs/adding-a-target.md walks through one.
#pragma once

#include "ir/errors.h"
#include "ir/passes/passes.h"
#include "ir/source/diagnostics.h"
#include "ir/target_traits.h"
#include "runtime/meter.h"
#include "runtime/stepper.h"

namespace nzc::backends {

struct EmitOptions {
  size_t maxSize = 0;
  /// The program is for a judge, whose interpreter the code may be tuned to.
  bool isForContest = false;
  runtime::Settings settings = {};
  FileReader readBeside = {};
  /// Size is all that counts, even if the program would fit.
  bool wantsSmallest = false;
  /// It will only be run by nzc, which has room for a game that is too large for its target.
  bool runsHere = false;
  /// With `runsHere`: its size is judged on another build, so it is not worth slowing down to make it fit.
  bool ignoresSize = false;
};

/// A compiled program.
struct Artifact {
  /// Says what the code from `address` up to the next mark is.
  struct Mark {
    size_t address;
    std::string owner; ///< A function, or a part of the machine; empty for a gap.
    ir::Place place;
  };

  /// A choice of the compiler's that costs room, such as a wide variable, and the reason for it.
  struct Note {
    ir::Place place;
    std::string text;
  };

  std::string bytes; ///< Of the file. Empty for a game that only runs here.
  size_t size = 0;   ///< In the target's unit; it may be over the limit.
  size_t end = 0;    ///< Of the last mark, if the code has gaps.
  std::vector<Mark> marks;
  /// For the profiler: the owners that all functions share, and those that interpret tokens whose lines are not known.
  std::vector<std::string> machinery, interpreters;
  std::optional<runtime::TokenFetch> tokenFetch;
  std::string instructionSet, assembly;
  /// It is far slower or has far less memory than it might, because it would not fit otherwise.
  bool isCramped = false;
  /// A guess at the seconds that lack of room costs it on a large input.
  double secondsLost = 0;
  std::string warning;  ///< The program is right, but its author would want to know this.
  runtime::Files files; ///< Any others that the options ask for.
  std::vector<Note> notes;
  /// What a host needs to run a game and to report on it. With no memory in it, the game cannot run even here.
  std::shared_ptr<runtime::GameMap> game;

  bool canRunHere() const { return game && !game->memory.empty(); }
  void mark(size_t address, std::string owner, ir::Place place = {});
  size_t endOf(const Mark& mark) const {
    assert(&mark >= marks.data() && &mark <= &marks.back());
    return &mark == &marks.back() ? std::max(size, end) : (&mark)[1].address;
  }
  /// How much of the size each owner takes, the largest first.
  std::vector<std::pair<std::string, size_t>> shares() const;
};

/// A command-line option that belongs to one target.
struct Setting {
  /// When it has an effect. A command for which it has none refuses it.
  enum Use : uint8_t { Compiling = 1, Running = 2, WritesFile = 4, NeedsContest = 8 };

  llvm::StringRef name;
  llvm::StringRef values; ///< `a|b` for a choice, `N` for a count, another word for any text, empty for a switch.
  llvm::StringRef help;
  unsigned uses = Compiling | Running;
};

struct Description {
  llvm::StringRef name, summary;
  std::vector<llvm::StringRef> extensions; ///< Of its programs, the usual one first.
  llvm::StringRef unit;
  size_t defaultMaxSize;
  std::vector<Setting> settings = {};
  ir::TargetTraits traits = {};
  bool hasFixedSize = false;                            ///< --max-size can only lower its limit.
  std::vector<llvm::StringRef> assemblyExtensions = {}; ///< Of the sources that `assemble` reads.
  llvm::StringRef shortName = {};
  /// The judge's interpreter shows no output until the program ends.
  bool judgeHoldsOutputBack = false;
};

class Backend {
public:
  virtual ~Backend() = default;

  virtual const Description& description() const = 0;
  /// The module has not been optimised. If the program cannot be made to fit, gives the smallest that it found.
  virtual llvm::Expected<Artifact> emit(const ir::Module& module, const EmitOptions& options) const = 0;
  /// For a target with assembly languages of its own.
  virtual llvm::Expected<Artifact> assemble(const Source& source, const EmitOptions& options) const;
  virtual llvm::Expected<std::string> disassemble(llvm::StringRef bytes) const;
  /// For the IDE. The streams must outlast the result.
  virtual llvm::Expected<std::unique_ptr<runtime::Stepper>> load(llvm::StringRef name, llvm::StringRef bytes,
                                                                 runtime::Streams& streams) const;
  /// The same for what has just been compiled, which may be a game that has no file.
  virtual llvm::Expected<std::unique_ptr<runtime::Stepper>> loadArtifact(llvm::StringRef name, const Artifact& artifact,
                                                                         runtime::Streams& streams) const {
    return load(name, artifact.bytes, streams);
  }
  /// Runs a file's contents, whoever made them.
  virtual llvm::Expected<runtime::Outcome> run(llvm::StringRef name, llvm::StringRef bytes, runtime::Streams& streams,
                                               const runtime::RunOptions& options) const = 0;
};

/// An optimised copy of the module.
ir::Module optimized(ir::Module module, ir::Goal goal, ir::OptionalPasses optional = {});

} // namespace nzc::backends
