#include "tools/nzc/idle_options.h"

#include "backends/registry.h"

#include <llvm/ADT/StringSwitch.h>

namespace nzc::cli {
namespace {

using backends::Setting;

/// Why an option has no effect. Empty if it has one.
using Reason = std::string;

Reason unless(bool hasEffect, const llvm::Twine& reason) { return hasEffect ? "" : reason.str(); }

Reason firstOf(std::initializer_list<Reason> reasons) {
  const Reason* found = llvm::find_if(reasons, [](const Reason& reason) { return !reason.empty(); });
  return found == reasons.end() ? "" : *found;
}

/// What a command line does, as the reasons why it does not.
class Stages {
public:
  explicit Stages(const CommandLine& line) : line(line) {}

  Reason ofOption(llvm::StringRef name) const {
    for (const backends::Backend* backend : backends::allBackends())
      for (const Setting& setting : backend->description().settings)
        if (setting.name == name)
          return ofSetting(setting, *backend);
    const backends::Backend* machine = backends::backendForFile(line.file);
    return llvm::StringSwitch<Reason>(name)
        .Case("target", machine && machine == line.target() && (is({Run, Test, Disassemble}) || line.makesPage())
                            ? ""
                            : compiling())
        .Case("output", unless(is({Compile, Check, Disassemble, Module}), "this command writes no file"))
        .Case("emit", unless(is({Compile}), "it is for compiling, with no command"))
        .Case("import-from", is({Ide}) ? unless(!line.file.empty(), "it needs a FILE") : lowering())
        .Cases("int-bits", "unchecked", "no-shortcuts", lowering())
        .Case("contest", is({Test}) && machine ? "" : lowering())
        .Case("no-passes", firstOf({lowering(), unless(stage == "ir" || (is({Run, Test}) && !line.target()),
                                                       "it is for --emit=ir, and for a run with no --target")}))
        .Cases("max-size", "smallest", emitting())
        .Case("stats", unless(is({Run}) || (is({Compile}) && stage.empty() && compiling().empty()),
                              "it is for `run`, and for making a file"))
        .Case("profile", firstOf({unless(is({Run}), "it is for `run`"), emitting()}))
        .Case("max-steps", running())
        .Case("time-limit", unless(is({Run, Test}), "it is for `run` and `test`"))
        .Case("tolerance", unless(is({Test}), "it is for `test`"))
        .Case("interpreter", firstOf({unless(is({Test}), "it is for `test`"), withTarget()}))
        .Case("no-open", unless(is({Ide}), "it is for `ide`"))
        .Default("");
  }

private:
  using enum Command;

  bool is(std::initializer_list<Command> commands) const { return llvm::is_contained(commands, line.command); }

  Reason compiling() const {
    return firstOf({unless(is({Compile, Run, Test, Check}), "this command compiles nothing"),
                    unless(!backends::backendForFile(line.file), line.file + " is compiled already"),
                    unless(stage != "ast", "--emit=ast only parses")});
  }
  Reason lowering() const {
    return firstOf({compiling(), unless(!backends::backendForAssembly(line.file), line.file + " is assembly")});
  }
  Reason withTarget() const { return unless(line.target() || is({Check}), "there is no --target"); }
  Reason emitting() const {
    return firstOf({compiling(), unless(stage != "ir", "--emit=ir stops before that"), withTarget()});
  }
  Reason running() const {
    return firstOf({unless(is({Run, Test, Check}), "this command runs nothing"),
                    unless(!line.has("interpreter"), "--interpreter runs the program")});
  }

  Reason ofSetting(const Setting& setting, const backends::Backend& owner) const {
    auto has = [&](Setting::Use use) { return (setting.uses & use) != 0; };
    bool isUsed = (has(Setting::Compiling) && emitting().empty()) || (has(Setting::Running) && running().empty());
    bool isTuned = line.has("contest") && !line.has("smallest") && !line.has("max-tape");
    bool writesFiles = has(Setting::Compiling) ? is({Compile}) && stage.empty() : is({Run});
    return firstOf(
        {unless(line.target() == &owner || (is({Check}) && !line.target()),
                "it is for --target=" + owner.description().name),
         unless(isUsed, has(Setting::Compiling) ? emitting() : running()),
         unless(writesFiles || !has(Setting::WritesFile), "this command writes no such file"),
         unless(isTuned || !has(Setting::NeedsContest), "it needs --contest, without --smallest or --max-tape")});
  }

  const CommandLine& line;
  const std::string stage = line.makesPage() ? "" : line.options.lookup("emit");
};

} // namespace

llvm::Error refuseIdleOptions(const CommandLine& line) {
  std::vector<llvm::StringRef> names(line.options.keys().begin(), line.options.keys().end());
  llvm::sort(names);
  for (llvm::StringRef name : names)
    if (Reason reason = Stages(line).ofOption(name); !reason.empty())
      return failure("--" + name + " has no effect here: " + reason);
  return llvm::Error::success();
}

} // namespace nzc::cli
