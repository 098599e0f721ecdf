#include "tools/ide/workspace.h"

#include "tools/ide/drafts.h"
#include "tools/ide/replies.h"
#include "tools/ide/user_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace nzc::ide {
namespace {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> examples[] = {
#include "examples.inc"
};

std::string field(const Json& request, const char* name) { return request.at(name); }

/// The page sends the bytes of a finished program in hexadecimal.
llvm::Expected<Source> sourceOf(const Json& request) {
  Source source{field(request, "name"), ""};
  if (!backends::backendForFile(source.name))
    source.text = field(request, "text");
  else if (!llvm::tryGetFromHex(field(request, "bytes"), source.text))
    return failure("the program's bytes are not hexadecimal");
  return source;
}

llvm::Expected<Recipe> recipeOf(const Json& request) {
  llvm::Expected<Source> source = sourceOf(request);
  if (!source)
    return source.takeError();
  return Recipe{std::move(*source), field(request, "target"), request.at("options"), request.at("isFile")};
}

/// The number of the request's field among the choices.
template <class Choice>
llvm::Expected<Choice> choiceOf(const Json& request, const char* name, std::initializer_list<llvm::StringRef> choices) {
  const llvm::StringRef* found = llvm::find(choices, field(request, name));
  if (found == choices.end())
    return failure(llvm::Twine("there is no such `") + name + "`");
  return Choice(found - choices.begin());
}

/// As the editor takes it. A finished program also has its bytes.
llvm::Expected<Json> documentOf(const Source& source) {
  if (!backends::backendForFile(source.name)) {
    if (!isUtf8(source.text))
      return failure(source.name + " is not UTF-8 text");
    return Json{{"name", source.name}, {"text", source.text}};
  }
  llvm::Expected<std::string> listing = listingOf(source);
  if (!listing)
    return failure(source.name + ": " + toString(listing.takeError()));
  return Json{{"name", source.name}, {"text", *listing}, {"bytes", llvm::toHex(source.text)}};
}

} // namespace

class Workspace::Commands {
public:
  Commands(const std::string& path, const std::vector<std::string>& importFolders)
      : file(path), drafts(path), builder(path.empty() ? FileReader() : driver::readerBeside(path, importFolders)) {}

  llvm::Expected<Json> perform(llvm::StringRef command, const Json& request) {
    using Command = llvm::Expected<Json> (Commands::*)(const Json&);
    static const llvm::StringMap<Command> commands{
        {"setup", &Commands::setup},     {"file", &Commands::openFile},     {"open", &Commands::open},
        {"save", &Commands::save},       {"drafts", &Commands::listDrafts}, {"keep", &Commands::keep},
        {"discard", &Commands::discard}, {"samples", &Commands::samples},   {"check", &Commands::check},
        {"build", &Commands::build},     {"judge", &Commands::judge},       {"start", &Commands::start},
        {"advance", &Commands::advance}};
    Command found = commands.lookup(command);
    return found ? (this->*found)(request) : failure("there is no such request");
  }

private:
  /// Each tab has at most one run. A tab that asks twice at once waits for itself, and for no other.
  struct Session {
    std::mutex busy;
    std::string id; ///< The page's name for the run.
    std::unique_ptr<Run> run;
  };

  llvm::Expected<Json> setup(const Json&) {
    Json reply{{"fileName", llvm::sys::path::filename(file.path).str()}};
    for (auto [name, text] : examples)
      reply["examples"].push_back(Json{{"name", name.str()}, {"text", text.str()}});
    for (const backends::Backend* backend : backends::allBackends())
      reply["targets"].push_back(describeTarget(*backend));
    return reply;
  }

  llvm::Expected<Json> openFile(const Json&) {
    llvm::Expected<std::string> contents = file.path.empty() ? failure("there is no file") : file.read();
    if (!contents)
      return contents.takeError();
    llvm::Expected<Json> document = documentOf({llvm::sys::path::filename(file.path).str(), *contents});
    if (document)
      (*document)["version"] = UserFile::versionOf(*contents);
    return document;
  }

  /// A file that the user has given to the browser.
  llvm::Expected<Json> open(const Json& request) {
    Source source{field(request, "name"), ""};
    if (!llvm::tryGetFromHex(field(request, "bytes"), source.text))
      return failure("the file's bytes are not hexadecimal");
    return documentOf(source);
  }

  llvm::Expected<Json> save(const Json& request) {
    llvm::Expected<UserFile::Saving> saving = file.save(field(request, "text"), field(request, "version"));
    if (!saving)
      return saving.takeError();
    return Json{{"isSaved", saving->isSaved}, {"version", saving->version}};
  }

  llvm::Expected<Json> listDrafts(const Json&) {
    Json all = Json::array();
    for (const Draft& draft : drafts.list())
      all.push_back({{"id", draft.id}, {"contents", draft.contents}, {"isElsewhere", draft.isElsewhere}});
    return all;
  }

  static llvm::Expected<Json> done(llvm::Error error) {
    return error ? llvm::Expected<Json>(std::move(error)) : Json::object();
  }

  llvm::Expected<Json> keep(const Json& request) {
    return done(drafts.keep(field(request, "id"), field(request, "contents")));
  }
  llvm::Expected<Json> discard(const Json& request) { return done(drafts.discard(field(request, "id"))); }

  /// Those that `nzc test FILE` would take.
  llvm::Expected<Json> samples(const Json&) {
    llvm::SmallString<128> folder = llvm::sys::path::parent_path(file.path);
    llvm::sys::path::append(folder, "test");
    llvm::Expected<std::vector<driver::Sample>> found =
        file.path.empty() ? failure("there is no file") : driver::readSamples(folder);
    if (!found)
      return found.takeError();
    Json all = Json::array();
    for (const driver::Sample& sample : *found)
      all.push_back({{"input", sample.input}, {"answer", sample.answer}});
    return all;
  }

  llvm::Expected<Json> check(const Json& request) {
    llvm::Expected<Recipe> recipe = recipeOf(request);
    return Json{
        {"problems", describeProblems(recipe ? builder.check(*recipe) : recipe.takeError(), field(request, "name"))}};
  }

  llvm::Expected<std::shared_ptr<const Program>> programOf(const Json& request) {
    llvm::Expected<Recipe> recipe = recipeOf(request);
    return recipe ? builder.build(*recipe) : recipe.takeError();
  }

  llvm::Expected<Json> build(const Json& request) {
    llvm::Expected<std::shared_ptr<const Program>> program = programOf(request);
    if (!program)
      return Json{{"problems", describeProblems(program.takeError(), field(request, "name"))}};
    return Json{{"problems", describeWarnings(**program)}, {"build", describeBuild(**program)}};
  }

  llvm::Expected<Json> judge(const Json& request) {
    llvm::Expected<std::shared_ptr<const Program>> built = programOf(request);
    if (!built)
      return built.takeError();
    const Program& program = **built;
    if (!program.canRun() || program.isGame)
      return failure(program.isGame ? "a game is played, and has no samples" : "the program is too large to run");
    driver::Sample sample{"", field(request, "input"), field(request, "answer")};
    llvm::Expected<driver::Verdict> verdict = driver::judge(program.job, program.executable, sample, rulesOf(program));
    if (!verdict)
      return verdict.takeError();
    return describeVerdict(*verdict);
  }

  Session& sessionOf(const Json& request) {
    std::scoped_lock lock(busy);
    return sessions[field(request, "tab")];
  }

  static StartedRun startRun(std::shared_ptr<const Program> program, RunRequest request) {
    if (request.mode == RunRequest::Mode::Debug && program->isPython())
      return startSourceRun(std::move(program), std::move(request));
    if (!program->canRun())
      return failure("the program is too large to run");
    if (request.mode == RunRequest::Mode::Debug)
      request.mode = RunRequest::Mode::Machine;
    bool isFast = request.mode != RunRequest::Mode::Machine && !request.isPlayed;
    return (isFast ? startFastRun : startMachineRun)(std::move(program), std::move(request));
  }

  llvm::Expected<Json> start(const Json& request) {
    Session& session = sessionOf(request);
    std::scoped_lock lock(session.busy);
    session.run.reset();
    session.id = field(request, "run");
    std::shared_ptr<const Program> program;
    RunRequest asked{{}, field(request, "input"), request.at("isPlayed")};
    if (llvm::Error error = joinErrors(
            choiceOf<RunRequest::Mode>(request, "mode", {"run", "profile", "debug", "machine"}).moveInto(asked.mode),
            programOf(request).moveInto(program)))
      return error;
    return done(startRun(std::move(program), std::move(asked)).moveInto(session.run));
  }

  llvm::Expected<Json> advance(const Json& request) {
    constexpr uint64_t mostTicks = uint64_t(1) << 20;
    Stretch stretch{{},
                    request.at("breakpoints"),
                    std::min(request.at("ticks").get<uint64_t>(), mostTicks),
                    uint8_t(request.at("keys").get<unsigned>() & 15),
                    request.at("stops")};
    if (llvm::Error error =
            choiceOf<Until>(request, "until", {"breakpoint", "line", "lineHere", "return", "instruction"})
                .moveInto(stretch.until))
      return error;
    Session& session = sessionOf(request);
    std::scoped_lock lock(session.busy);
    if (!session.run || session.id != field(request, "run"))
      return failure("that run is over");
    std::unique_ptr<Run> run = std::move(session.run);
    llvm::Expected<RunState> state = run->advance(stretch);
    if (!state)
      return state.takeError();
    Json reply = describeRun(*run->program, *state);
    if (state->phase == RunState::Phase::Running || state->phase == RunState::Phase::Paused)
      session.run = std::move(run);
    return reply;
  }

  UserFile file;
  Drafts drafts;
  Builder builder;
  std::mutex busy;
  std::map<std::string, Session> sessions;
};

Workspace::Workspace(const std::string& path, const std::vector<std::string>& importFolders)
    : commands(std::make_unique<Commands>(path, importFolders)) {}

Workspace::~Workspace() = default;

Workspace::Reply Workspace::perform(llvm::StringRef command, llvm::StringRef json) {
  auto text = [](const Json& reply) { return reply.dump(-1, ' ', false, Json::error_handler_t::replace); };
  auto refusal = [&](const std::string& message) { return Reply{true, text({{"error", message}})}; };
  Reply reply;
  driver::onLargeStack([&] {
    try {
      llvm::Expected<Json> result = commands->perform(command, Json::parse(json));
      reply = result ? Reply{false, text(*result)} : refusal(toString(result.takeError()));
    } catch (const Json::exception& malformed) {
      reply = refusal(malformed.what());
    }
  });
  return reply;
}

} // namespace nzc::ide
