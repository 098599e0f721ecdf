// Options come from a table that the targets add to, which also gives the help text.
#include "tools/nzc/command_line.h"

#include "tools/driver/options.h"
#include "tools/nzc/idle_options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>

namespace nzc::cli {
namespace {

using backends::Setting;

constexpr std::pair<llvm::StringLiteral, Command> commands[] = {
    {"run", Command::Run}, {"test", Command::Test},       {"check", Command::Check},  {"disasm", Command::Disassemble},
    {"ide", Command::Ide}, {"targets", Command::Targets}, {"module", Command::Module}};

constexpr llvm::StringLiteral usage = R"(usage: nzc FILE --target=NAME [options]    compile
       nzc run FILE [options]              run a source, or a finished program
       nzc test FILE [FOLDER] [options]    judge it on NAME.in and NAME.out in FOLDER (test)
       nzc check FILE < input              compare the IR and every target
       nzc disasm FILE                     show a finished program as assembly
       nzc ide [FILE]                      edit, play and debug in the browser
       nzc targets                         list the targets
       nzc module -o click4.py             write the module with which CPython runs a game
)";

std::vector<Setting> allOptions() {
  std::vector<Setting> all = driver::generalOptions();
  for (const backends::Backend* backend : backends::allBackends())
    llvm::append_range(all, backend->description().settings);
  return all;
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
  return driver::checkValue(option, value);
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
  if (!machine && makesPage())
    return backends::findBackend("click4");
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
  bool takesFile = line.command != Command::Targets && line.command != Command::Module;
  if (words.size() > takesFile)
    return failure("`" + words.back() + "` is one file too many");
  if (words.empty() && takesFile && line.command != Command::Ide)
    return failure("no file is named");
  line.file = words.empty() ? "" : words[0].str();
  if (llvm::Error error = refuseIdleOptions(line))
    return error;
  return line;
}

std::string helpText() {
  std::string text = usage.str() + "\noptions:\n" + describe(driver::generalOptions());
  for (const backends::Backend* backend : backends::allBackends())
    if (!backend->description().settings.empty())
      text += "\nfor " + backend->description().name.str() + ":\n" + describe(backend->description().settings);
  return text;
}

} // namespace nzc::cli
