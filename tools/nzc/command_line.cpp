// Options come from a table that the targets add to, which also gives the help text.
#include "tools/nzc/command_line.h"

#include "tools/driver/driver.h"
#include "tools/nzc/idle_options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>

namespace nzc::cli {
namespace {

using backends::Setting;

constexpr std::pair<llvm::StringLiteral, Command> commands[] = {
    {"run", Command::Run}, {"test", Command::Test},      {"check", Command::Check}, {"disasm", Command::Disassemble},
    {"ide", Command::Ide}, {"targets", Command::Targets}};

constexpr llvm::StringLiteral usage = R"(usage: nzc FILE --target=NAME [options]    compile
       nzc run FILE [options]              run a source, or a finished program
       nzc test FILE [FOLDER] [options]    judge it on NAME.in and NAME.out in FOLDER (test)
       nzc check FILE < input              compare the IR and every target
       nzc disasm FILE                     show a finished program as assembly
       nzc ide [FILE]                      edit, play and debug in the browser
       nzc targets                         list the targets
)";

const std::vector<Setting>& generalOptions() {
  static const std::vector<Setting> options{
      {"target", "NAME", "what to compile for; `run` without one uses the IR interpreter"},
      {"output", "FILE", "where to write, or - for standard output; also -o FILE"},
      {"import-from", "FOLDER", "look for modules there too; also -I FOLDER, and may be repeated"},
      {"emit", "ast|ir|isa|asm", "print a stage of the compiler instead"},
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

std::vector<Setting> allOptions() {
  std::vector<Setting> all = generalOptions();
  for (const backends::Backend* backend : backends::allBackends())
    llvm::append_range(all, backend->description().settings);
  return all;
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

/// Takes one option, and its value if that is the next argument, from the front of `arguments`.
llvm::Error parseOption(llvm::ArrayRef<const char*>& arguments, CommandLine& line) {
  llvm::StringRef argument = arguments.front();
  arguments = arguments.drop_front();
  auto [name, value] = llvm::StringSwitch<llvm::StringRef>(argument)
                           .Case("-o", "output")
                           .Case("-h", "help")
                           .Case("-I", "import-from")
                           .Default(argument.ltrim('-'))
                           .split('=');
  std::vector<Setting> options = allOptions();
  auto distance = [wanted = name](const Setting& option) { return option.name.edit_distance(wanted); };
  const Setting& option = *std::ranges::min_element(options, {}, distance);
  if (option.name != name)
    return failure("there is no option `" + argument + "`" +
                   (distance(option) <= 2 ? "; did you mean --" + option.name.str() + "?" : ""));
  if (option.values.empty() && argument.contains('='))
    return failure("--" + name + " takes no value");
  if (!option.values.empty() && !argument.contains('=') && !arguments.empty()) {
    value = arguments.front();
    arguments = arguments.drop_front();
  }
  if (!option.values.empty() && value.empty())
    return failure("--" + name + " needs a value: " + option.values);
  line.options[name] = value.str();
  if (name == "import-from")
    line.importFolders.push_back(value.str());
  return checkValue(option, value);
}

std::string describe(llvm::ArrayRef<Setting> options) {
  std::string text;
  for (const Setting& option : options)
    text += llvm::formatv("  {0,-33} {1}\n",
                          ("--" + option.name + (option.values.empty() ? "" : "=") + option.values).str(), option.help);
  return text;
}

} // namespace

std::optional<uint64_t> CommandLine::count(llvm::StringRef name) const {
  uint64_t value = 0;
  return llvm::to_integer(options.lookup(name), value, 10) ? std::optional(value) : std::nullopt;
}

std::optional<double> CommandLine::amount(llvm::StringRef name) const {
  double value = 0;
  return has(name) && llvm::to_float(options.lookup(name), value) ? std::optional(value) : std::nullopt;
}

const backends::Backend* CommandLine::target() const {
  if (has("target"))
    return backends::findBackend(options.lookup("target"));
  const backends::Backend* machine = backends::backendForFile(file);
  return machine ? machine : backends::backendForAssembly(file);
}

llvm::Expected<CommandLine> parseCommandLine(llvm::ArrayRef<const char*> arguments) {
  CommandLine line;
  std::vector<llvm::StringRef> words;
  while (!arguments.empty()) {
    if (arguments.front()[0] != '-') {
      words.emplace_back(arguments.front());
      arguments = arguments.drop_front();
    } else if (llvm::Error error = parseOption(arguments, line)) {
      return error;
    }
  }
  if (line.has("help") || line.has("version")) {
    line.command = line.has("help") ? Command::Help : Command::Version;
    return line;
  }
  for (auto [name, command] : commands)
    if (!words.empty() && words[0] == name && line.command == Command::Compile) {
      line.command = command;
      words.erase(words.begin());
    }
  if (line.command == Command::Test && words.size() == 2) {
    line.samples = words.back();
    words.pop_back();
  }
  if (words.size() > (line.command != Command::Targets))
    return failure("`" + words.back() + "` is one file too many");
  if (words.empty() && line.command != Command::Targets && line.command != Command::Ide)
    return failure("no file is named");
  line.file = words.empty() ? "" : words[0].str();
  if (llvm::Error error = refuseIdleOptions(line))
    return error;
  return line;
}

std::string helpText() {
  std::string text = usage.str() + "\noptions:\n" + describe(generalOptions());
  for (const backends::Backend* backend : backends::allBackends())
    if (!backend->description().settings.empty())
      text += "\nfor " + backend->description().name.str() + ":\n" + describe(backend->description().settings);
  return text;
}

} // namespace nzc::cli
