// Each file in tests/programs and examples/contest, on the IR interpreter and every target, against the output of
// CPython that is written at its end. Adding a test is adding a file and running tools/expectations.py.
#include "ir/text.h"
#include "tests/support/checked_tables.h"
#include "tests/support/testing.h"

#include <boost/test/data/test_case.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace nzc;
using namespace nzc::testing;

struct Run {
  std::string input, output;
};

namespace {

std::vector<std::string> allPrograms() { return filesUnder({"tests/programs", "examples/contest"}); }

void checkTextKeepsEverything(const ir::Module& module) { BOOST_CHECK(take(ir::parse(ir::print(module))) == module); }

std::vector<Run> runsOf(llvm::StringRef source) {
  std::vector<Run> runs;
  for (llvm::StringRef line : llvm::split(source, '\n')) {
    if (line == "# run")
      runs.emplace_back();
    else if (line.startswith("# <") || line.startswith("# >"))
      (line[2] == '<' ? runs.back().input : runs.back().output) += line.substr(4).str() + '\n';
  }
  return runs;
}

/// Python's messages are not ours, and an error may start with an empty line to be sure of a line of its own.
std::string withBareError(const Transcript& transcript) {
  static const llvm::Regex error("\n?\n([A-Za-z]*(Error|Iteration))(: [^\n]*)?\n$");
  return transcript.status ? error.sub("\n\\1\n", "\n" + transcript.output).substr(1) : transcript.output;
}

} // namespace

BOOST_AUTO_TEST_SUITE(tools_programs)

BOOST_DATA_TEST_CASE(agree_with_cpython, boost::unit_test::data::make(allPrograms()), path) {
  driver::Job job = jobFor(readSource(path), "", path);
  if (mentions(job.source.text, "# options: --int-bits=") || mentions(path, "contest"))
    job.language.intBits = 64;
  job.language.isUnbounded = mentions(job.source.text, "# options: --int-bits=unbounded");
  std::vector<Run> runs = runsOf(job.source.text);
  BOOST_REQUIRE(!runs.empty());
  auto checkRuns = [&](const std::string& machine, llvm::function_ref<Transcript(const std::string&)> execute) {
    BOOST_TEST_CONTEXT("on " << machine)
    for (const Run& expected : runs)
      BOOST_CHECK_EQUAL(withBareError(execute(expected.input)), expected.output);
  };

  frontend::Options withoutShortcuts = job.language;
  withoutShortcuts.takesShortcuts = false;
  ir::Module plain = take(frontend::compile(job.source, withoutShortcuts));
  checkRuns("the IR without shortcuts", [&](const std::string& input) { return run(plain, input); });

  frontend::Options spendingRoom = job.language;
  spendingRoom.spendsRoom = true;
  ir::Module roomy = take(frontend::compile(job.source, spendingRoom));
  ir::optimize(roomy, ir::Goal::Speed);
  checkRuns("the IR that spends room", [&](const std::string& input) { return run(roomy, input); });

  ir::Module module = take(frontend::compile(job.source, job.language));
  checkRuns("the IR as lowered", [&](const std::string& input) { return run(module, input); });
  checkTextKeepsEverything(module);
  module.verifiesEachPass = true;
  ir::Module folded = module;
  ir::optimize(folded, ir::Goal::Speed, {true, true, true, true});
  checkRuns("the IR after the optional passes", [&](const std::string& input) { return run(folded, input); });
  checkTextKeepsEverything(folded);
  ir::optimize(module, ir::Goal::Speed);
  checkRuns("the optimised IR", [&](const std::string& input) { return run(module, input); });

  for (const backends::Backend* backend : backends::allBackends())
    for (bool isForContest : {false, true}) {
      const backends::Description& target = backend->description();
      if (isForContest && target.hasFixedSize)
        continue;
      job.backend = backend;
      job.emit = {.isForContest = isForContest, .settings = {{"console", "port"}}};
      // A target of fixed size takes the programs that are marked as small, and must take those.
      if (target.hasFixedSize && !mentions(job.source.text, "# fits a cartridge"))
        continue;
      if (isForContest && module.readsToEnd && target.name == "whitespace")
        continue;
      std::string bytes = take(driver::buildArtifact(job)).bytes;
      checkRuns(target.name.str() + (isForContest ? " for a contest" : ""),
                [&](const std::string& input) { return run(*backend, bytes, input); });
    }
}

BOOST_AUTO_TEST_CASE(agree_with_cpython_with_pools) {
  constexpr size_t fewestCompared = 70;
  size_t compared = 0;
  for (const std::string& path : filesUnder({"tests/programs"})) {
    driver::Job job = jobFor(readSource(path), "", path);
    if (mentions(job.source.text, "# options: --int-bits="))
      continue;
    llvm::Expected<ir::Module> lowered = lowerWithPools(job);
    if (!lowered) {
      BOOST_CHECK_MESSAGE(mentions(toString(lowered.takeError()), "the order of a set of tuples"), path);
      continue;
    }
    std::optional<ir::Module> module = withTables(std::move(*lowered));
    if (!module)
      continue;
    ir::Module checked = withChecksAndOneMemory(std::move(*module));
    bool isWhole = true;
    for (const Run& expected : runsOf(job.source.text)) {
      std::string output = withBareError(run(checked, expected.input));
      llvm::StringRef start = output;
      bool stopsEarly =
          output != expected.output && (start.consume_back("MemoryError\n") || start.consume_back("RecursionError\n"));
      isWhole &= !stopsEarly;
      BOOST_TEST_CONTEXT(path)
      BOOST_CHECK_EQUAL(start.str(), stopsEarly ? expected.output.substr(0, start.size()) : expected.output);
    }
    compared += isWhole;
  }
  BOOST_CHECK_GE(compared, fewestCompared);
}

BOOST_AUTO_TEST_CASE(compile_to_the_same_bytes_every_time) {
  Folder folder;
  for (const char* arguments :
       {"contest/maze.py --target=bf --contest", "contest/anagram_pairs.py --target=bf --max-size=150000",
        "contest/components.py --target=whitespace", "primes.nz --target=click4", "snake.nz --target=click4",
        "../tests/backends/mixed_game.nz --target=click4"}) {
    // Each process has its memory at other addresses, which shows any order that depends on them.
    std::string command = "nzc -o - " NZC_SOURCE_DIR "/examples/" + std::string(arguments);
    Transcript first = folder.shell(command);
    BOOST_CHECK_EQUAL(first.status, 0);
    for (int round = 0; round < 2; ++round)
      BOOST_CHECK_MESSAGE(folder.shell(command).output == first.output, arguments);
  }
}

BOOST_AUTO_TEST_SUITE_END()
