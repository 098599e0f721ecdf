#include "tools/ide/program.h"

#include "runtime/click4/stepper.h"
#include "tools/driver/options.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::ide {
namespace {

using backends::Setting;

std::optional<std::string> textOf(const std::optional<Source>& file) {
  return file ? std::optional(file->text) : std::nullopt;
}

bool hasScreen(const backends::Backend& backend) { return backend.description().traits.device.has_value(); }

llvm::Expected<runtime::Settings> checkOptions(const Recipe& recipe, const backends::Backend& backend,
                                               const FileReader& readBeside) {
  std::vector<Setting> offered = offeredOptions(backend);
  runtime::Settings options;
  for (const auto& [name, value] : recipe.options) {
    auto option = llvm::find_if(offered, [wanted = name](const Setting& each) { return each.name == wanted; });
    if (option == offered.end())
      return failure("there is no option `" + name + "`");
    if (llvm::Error error = driver::checkValue(*option, value))
      return error;
    options[name] = value;
    if (option->values != "FILE")
      continue;
    std::optional<Source> file = readBeside ? readBeside(value) : std::nullopt;
    if (!file)
      return failure("--" + name + " needs the name of a file beside the one that `nzc ide` was given");
    options[name] = file->name;
  }
  return options;
}

llvm::Expected<driver::Job> jobFor(const Recipe& recipe, FileReader readBeside) {
  driver::Job job{recipe.source, backends::findBackend(recipe.target)};
  if (!job.backend)
    return failure("there is no such target");
  if (recipe.hasNeighbours)
    job.language.readBeside = std::move(readBeside);
  llvm::Expected<runtime::Settings> options = checkOptions(recipe, *job.backend, job.language.readBeside);
  if (!options)
    return options.takeError();
  if (llvm::Error error = driver::applyOptions(job, *options))
    return error;
  job.emit.runsHere = true;
  return job;
}

/// A row of a disassembly ends with its address. Any other listing is the program itself.
void markLines(backends::Artifact& artifact, llvm::StringRef listing, bool isDisassembly) {
  unsigned number = 0;
  for (llvm::StringRef line : llvm::split(listing, '\n')) {
    size_t address = line.data() - listing.data();
    ++number;
    if (!isDisassembly || llvm::to_integer(line.rsplit(";; ").second, address, 10))
      artifact.mark(address, "program", {0, number});
  }
}

/// With no source to ask, what it does first decides: a game reads the keys or makes a sound, and a text program speaks
/// to the host. Fails if the machine cannot load it.
llvm::Expected<bool> actsLikeGame(const Program& program) {
  using namespace runtime::click4;
  constexpr uint64_t longestWait = uint64_t(10) * ticksPerSecond;
  std::string output;
  runtime::Streams streams("", output);
  auto machine = program.job.backend->loadArtifact(program.job.source.name, program.executable.artifact, streams);
  if (!machine)
    return machine.takeError();
  auto* stepper = dynamic_cast<Stepper*>(machine->get());
  if (!stepper)
    return false;
  Console& console = stepper->console;
  while (console.ticks < longestWait && !console.hasUsedPort && console.sounds.empty() &&
         Opcode(console.memory[console.pc]) != Opcode::Input)
    console.step();
  return !console.hasUsedPort;
}

llvm::Error openFinished(Program& program) {
  driver::Job& job = program.job;
  if (llvm::Error error = driver::buildExecutable(job).moveInto(program.executable))
    return error;
  job.backend = program.executable.machine;
  if (llvm::Error error = listingOf(job.source).moveInto(job.source.text))
    return error;
  backends::Artifact& artifact = program.executable.artifact;
  artifact.size = hasScreen(*job.backend) ? job.backend->description().defaultMaxSize : artifact.bytes.size();
  artifact.assembly = hasScreen(*job.backend) ? job.source.text : "";
  markLines(artifact, job.source.text, hasScreen(*job.backend));
  return llvm::Error::success();
}

llvm::Error compile(Program& program) {
  driver::Job& job = program.job;
  if (llvm::Error error = driver::lowerOnce(job))
    return error;
  program.isGame = job.lowered && ir::contains(*job.lowered, ir::Op::Device);
  // What fails here for its size is still worth a table of its parts.
  if (program.isGame && !errorToBool(driver::buildExecutable(job).moveInto(program.executable)))
    return llvm::Error::success();
  program.executable = {job.source.name, job.backend};
  return driver::buildSmallest(job).moveInto(program.executable.artifact);
}

} // namespace

bool Program::isPython() const {
  return job.lowered && !llvm::StringRef(job.source.name).endswith_insensitive(".nzasm");
}

std::vector<Setting> offeredOptions(const backends::Backend& backend) {
  constexpr llvm::StringLiteral general[] = {"contest",  "int-bits",  "unchecked",  "no-shortcuts", "max-size",
                                             "smallest", "max-steps", "time-limit", "tolerance"},
                                ofRunsWithoutDisplay[] = {"ticks", "keys"};
  std::vector<Setting> offered;
  for (const Setting& option : driver::generalOptions())
    if (llvm::is_contained(general, option.name))
      offered.push_back(option);
  for (const Setting& option : backend.description().settings)
    if (!(option.uses & Setting::WritesFile) && !llvm::is_contained(ofRunsWithoutDisplay, option.name))
      offered.push_back(option);
  return offered;
}

llvm::Expected<std::string> listingOf(const Source& finished) {
  const backends::Backend* machine = backends::backendForFile(finished.name);
  assert(machine && "it is a source");
  return hasScreen(*machine) ? machine->disassemble(finished.text) : llvm::Expected<std::string>(finished.text);
}

llvm::Error Builder::check(const Recipe& recipe) const {
  llvm::Expected<driver::Job> job = jobFor(recipe, readBeside);
  return job ? driver::lowerOnce(*job) : job.takeError();
}

std::shared_ptr<const Program> Builder::findKept(const Recipe& recipe) {
  auto isUnchanged = [&](const auto& reading) { return textOf(readBeside(reading.first)) == reading.second; };
  std::scoped_lock lock(busy);
  for (const Kept& each : kept)
    if (each.recipe.fields() == recipe.fields() && llvm::all_of(each.readings, isUnchanged))
      return each.program;
  return nullptr;
}

llvm::Expected<std::shared_ptr<const Program>> Builder::build(const Recipe& recipe) {
  constexpr size_t mostKept = 4;
  if (std::shared_ptr<const Program> known = findKept(recipe))
    return known;
  Readings readings;
  auto readAndNote = [&](llvm::StringRef name) {
    std::optional<Source> file = readBeside(name);
    readings[name.str()] = textOf(file);
    return file;
  };
  auto program = std::make_shared<Program>();
  if (llvm::Error error = jobFor(recipe, readBeside ? FileReader(readAndNote) : FileReader()).moveInto(program->job))
    return error;
  if (llvm::Error error = backends::backendForFile(recipe.source.name) ? openFinished(*program) : compile(*program))
    return error;
  if (!program->job.lowered && program->canRun())
    if (llvm::Error error = actsLikeGame(*program).moveInto(program->isGame))
      return error;
  if (program->job.language.readBeside)
    program->job.language.readBeside = readBeside;

  std::scoped_lock lock(busy);
  kept.push_front({recipe, std::move(readings), program});
  if (kept.size() > mostKept)
    kept.pop_back();
  return program;
}

} // namespace nzc::ide
