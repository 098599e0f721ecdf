#include "tools/driver/options.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::driver {
namespace {

using backends::Setting;

std::optional<uint64_t> countOf(const runtime::Settings& options, llvm::StringRef name) {
  uint64_t value = 0;
  return llvm::to_integer(options.lookup(name), value, 10) ? std::optional(value) : std::nullopt;
}

std::optional<double> amountOf(const runtime::Settings& options, llvm::StringRef name) {
  double value = 0;
  return options.count(name) && llvm::to_float(options.lookup(name), value) ? std::optional(value) : std::nullopt;
}

} // namespace

const std::vector<Setting>& generalOptions() {
  static const std::vector<Setting> options{
      {"target", "NAME", "what to compile for; `run` without one uses the IR interpreter"},
      {"output", "FILE", "where to write, or - for standard output; also -o FILE"},
      {"import-from", "FOLDER", "look for modules there too; also -I FOLDER, and may be repeated"},
      {"emit", "ast|ir|isa|asm|html",
       "print a stage of the compiler instead, or write a page that plays the cartridge"},
      {"int-bits", "16|32|64|unbounded", "the width of `int` (32)"},
      {"unchecked", "", "no checks of overflow or indices; `int` wraps"},
      {"no-passes", "", "run or print the IR as it is lowered"},
      {"no-shortcuts", "", "compile input, printing and loops by the general rules alone"},
      {"max-size", "N", "the size to fit, in the target's unit"},
      {"smallest", "", "make the program as small as possible, however slow"},
      {"contest", "", "for a judge: unbounded integers, and code tuned to its interpreter"},
      {"stats", "", "print sizes, and after a run its steps, to standard error"},
      {"profile", "", "after a run, print each line's share of the time and the size"},
      {"max-steps", "N", "stop a run after this many steps"},
      {"time-limit", "X", "stop a run after this many seconds; for `test`, 2 with --contest and 10 without"},
      {"tolerance", "X", "for `test`: how far a number may be off, absolutely or relatively"},
      {"interpreter", "COMMAND", "for `test`: what runs the compiled file, such as \"tritium -b -e\""},
      {"no-open", "", "for `ide`: print the address, and open no browser"},
      {"help", "", "print this"},
      {"version", "", "print the version"}};
  return options;
}

llvm::Error checkValue(const Setting& option, llvm::StringRef value) {
  constexpr uint64_t largestCount = uint64_t(1) << 60;
  uint64_t count = 0;
  if (option.values == "N" && (value.getAsInteger(10, count) || !count || count > largestCount))
    return failure("--" + option.name + " needs a positive number, not `" + value + "`");
  constexpr double largestAmount = 1e6;
  double amount = 0;
  if (option.values == "X" && !(llvm::to_float(value, amount) && amount > 0 && amount <= largestAmount))
    return failure("--" + option.name + " needs a positive number such as 0.5 or 1e-6, not `" + value + "`");
  if (option.values.contains('|') && !llvm::is_contained(llvm::split(option.values, '|'), value))
    return failure("--" + option.name + " is one of " + option.values + ", not `" + value + "`");
  if (option.name == "target" && !backends::findBackend(value))
    return failure("there is no target `" + value + "`; `nzc targets` lists them");
  return llvm::Error::success();
}

llvm::Error applyOptions(Job& job, const runtime::Settings& options) {
  job.runsPasses = !options.count("no-passes");
  job.language.takesShortcuts = !options.count("no-shortcuts");
  job.language.checked = !options.count("unchecked");
  job.emit = {.maxSize = countOf(options, "max-size").value_or(0),
              .isForContest = options.count("contest") > 0,
              .settings = options,
              .wantsSmallest = options.count("smallest") > 0};
  return chooseIntegers(job, options.lookup("int-bits"));
}

Rules rulesFor(const runtime::Settings& options) {
  constexpr double secondsOfContest = 2, usualSeconds = 10;
  return {.seconds =
              amountOf(options, "time-limit").value_or(options.count("contest") ? secondsOfContest : usualSeconds),
          .tolerance = amountOf(options, "tolerance"),
          .interpreter = options.lookup("interpreter"),
          .options = {.settings = options, .maxSteps = countOf(options, "max-steps")}};
}

} // namespace nzc::driver
