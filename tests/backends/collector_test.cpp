// Each program makes many times more garbage than the memory that it is given here, and keeps little.
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

constexpr unsigned addressBits = 15, cellsPerWord = 11;

void checkBounded(const std::string& source, const std::string& expected) {
  driver::Job job = jobFor(source, "bf");
  ir::Module module = take(frontend::compile(job.source, job.language));
  // A tape cannot tell the program how long it is, so here the collector must be thrifty unasked.
  std::string tape = std::to_string(cellsPerWord << addressBits);
  BOOST_CHECK_EQUAL(
      run(*job.backend, take(driver::buildArtifact(job)).bytes, "", {.settings = {{"max-tape", tape}}}).output,
      expected);

  module.addressBits = addressBits;
  BOOST_CHECK_EQUAL(run(module).output, expected);
  const backends::Backend& whitespace = *backends::findBackend("whitespace");
  BOOST_CHECK_EQUAL(run(whitespace, take(whitespace.emit(module, {})).bytes).output, expected);
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_collector)

BOOST_AUTO_TEST_CASE(a_number_that_points_into_free_memory_keeps_nothing) {
  checkBounded("for i in range(8000):\n  row = [i] * 30\nprint(sum(row))", "239970\n");
}

BOOST_AUTO_TEST_CASE(numbers_do_not_chain_dead_blocks) {
  checkBounded("for i in range(400):\n  pairs = [(i * 97 + j * 499, 'ab') for j in range(60)]\nprint(pairs[-1])",
               "(68144, 'ab')\n");
}

BOOST_AUTO_TEST_CASE(small_survivors_do_not_split_the_room_for_large_blocks) {
  checkBounded("kept = []\nfor i in range(500):\n  row = [i] * 400\n  kept.append([row[-1]])\nprint(sum(k[0] for k in "
               "kept))",
               "124750\n");
}

BOOST_AUTO_TEST_CASE(a_growing_string_takes_a_few_times_its_length) {
  checkBounded("s = ''\nfor i in range(4000):\n  s += 'x'\nprint(s.count('x'))", "4000\n");
}

BOOST_AUTO_TEST_CASE(appending_to_strings_is_linear) {
  auto stepsFor = [](const std::string& rounds) {
    driver::Job job = jobFor("a = b = ''\nfor i in range(" + rounds + "):\n  a += str(i % 9) + ' '\n  b = b + 'xy'\n" +
                             "print(a[-2], b[-1])");
    return *take(driver::run(
                     job, [] { return std::string(); }, [](llvm::StringRef) {}, {}))
                .outcome.steps;
  };
  BOOST_CHECK_LT(stepsFor("10000"), 13 * stepsFor("1000"));
}

BOOST_AUTO_TEST_CASE(a_cartridge_uses_its_garbage_again) {
  driver::Job job = jobFor("for i in range(300):\n  row = [i] * (i % 20)\nprint(len(row), row[0])", "click4");
  job.emit.settings["console"] = "port";
  BOOST_CHECK_EQUAL(run(job).output, "19 299\n");
}

BOOST_AUTO_TEST_CASE(leaving_it_out_is_not_silent) {
  driver::Job job = jobFor("for i in range(int(input())):\n  print([i] * 3)", "whitespace");
  backends::Artifact whole = take(driver::buildArtifact(job));
  BOOST_CHECK_EQUAL(whole.warning, "");
  job.emit.maxSize = whole.size * 2 / 3;
  BOOST_CHECK(mentions(take(driver::buildArtifact(job)).warning, "garbage collector is left out"));
}

BOOST_AUTO_TEST_CASE(endless_recursion_that_allocates_ends) {
  for (const char* target : {"", "bf", "whitespace"})
    BOOST_CHECK_EQUAL(run(jobFor("def nest(a):\n  nest([a[0] + 1])\nnest([0])", target)).output, "RecursionError\n");
}

BOOST_AUTO_TEST_SUITE_END()
