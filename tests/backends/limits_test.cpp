// `--smallest` and `--max-tape`.
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

driver::Job smallest(std::string source, llvm::StringRef target = "bf") {
  driver::Job job = jobFor(std::move(source), target);
  job.emit.wantsSmallest = true;
  return job;
}

size_t sizeOf(const driver::Job& job) { return take(driver::buildArtifact(job)).size; }

/// The interpreter stops, and the test fails, if the head passes the limit.
std::string outputWithin(size_t cells, std::string source, std::string input, unsigned intBits = 32) {
  driver::Job job = jobFor(std::move(source), "bf");
  job.language.intBits = intBits;
  job.emit = {.isForContest = intBits == 64, .settings = {{"max-tape", std::to_string(cells)}}};
  return run(*job.backend, take(driver::buildArtifact(job)).bytes, std::move(input),
             {.settings = job.emit.settings, .isOurs = true})
      .output;
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_limits)

BOOST_AUTO_TEST_CASE(a_fixed_text_is_only_printed) {
  BOOST_CHECK_LE(sizeOf(smallest("print('Hello, World!')")), 150U);
  for (auto [source, output] : {std::pair("print('Hello, World!')", "Hello, World!\n"),
                                {"pass", ""},
                                {"print('\\t\u00e9~', sum(range(100)))", "\t\u00e9~ 4950\n"}}) {
    Transcript transcript = run(smallest(source));
    BOOST_CHECK_EQUAL(transcript.output, output);
    BOOST_CHECK_EQUAL(transcript.status, 0);
  }
  BOOST_CHECK_EQUAL(run(smallest("print(1)\nexit(3)")).status, 3);
  BOOST_CHECK_EQUAL(run(smallest("import sys\nprint(len(sys.stdin.read()))"), "abc").output, "3\n");
}

BOOST_AUTO_TEST_CASE(a_program_with_containers_fits_64_kib) {
  driver::Job job = smallest("s = input()\nseen = {}\nfor c in s:\n  seen[c] = seen.get(c, 0) + 1\n"
                             "print(max(seen.values()) * -10**12, s[::-1])");
  job.language.intBits = 64;
  job.emit.isForContest = true;
  BOOST_CHECK_LE(sizeOf(job), 64U << 10);
  BOOST_CHECK_EQUAL(run(job, "abcab\n").output, "-2000000000000 bacba\n");
}

BOOST_AUTO_TEST_CASE(the_compact_machine_recurses_and_collects) {
  driver::Job job = smallest("def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
                             "kept = [int(input())]\nfor i in range(400):\n  kept = [kept[0] + 1] * 9\n"
                             "print(fib(10), kept[8], -2**31 // kept[0], -7 % kept[0] >> 1)");
  job.emit.settings = {{"tokens", ""}, {"max-tape", "30000"}};
  BOOST_CHECK_EQUAL(run(job, "1\n").output, "55 401 -5355321 197\n");
}

BOOST_AUTO_TEST_CASE(nothing_else_is_smaller) {
  for (const char* target : {"bf", "whitespace", "click4"})
    for (const char* source : {"a, b = map(int, input().split())\nprint(a + b)", "print(*sorted(input()))"}) {
      driver::Job job = smallest(source, target), unchecked = job;
      unchecked.language.checked = false;
      BOOST_CHECK_LE(sizeOf(job), sizeOf(jobFor(source, target)));
      BOOST_CHECK_LE(sizeOf(unchecked), sizeOf(job));
    }
}

BOOST_AUTO_TEST_CASE(nor_is_what_is_tuned_to_a_judge) {
  driver::Job job = smallest("print(min(map(int, input().split())) // 7 * 123456789)");
  job.language.intBits = 64;
  driver::Job tuned = job;
  tuned.emit.isForContest = true;
  size_t least = sizeOf(tuned);
  BOOST_CHECK_LE(least, sizeOf(job));
  tuned.emit.wantsSmallest = false;
  BOOST_CHECK_LE(least, sizeOf(tuned));
}

BOOST_AUTO_TEST_CASE(a_limit_that_is_missed_names_the_least_size) {
  driver::Job job = smallest("a, b = map(int, input().split())\nprint(a + b)");
  std::string least = std::to_string(sizeOf(job));
  job.emit.maxSize = 100;
  BOOST_CHECK(mentions(errorOf(driver::buildArtifact(job)), "the program takes " + least + " bytes"));
}

BOOST_AUTO_TEST_CASE(garbage_is_collected_within_the_tape) {
  std::string input = "1000\nthe word 7\n";
  for (int line = 0; line < 1000; ++line)
    input += "the word " + std::to_string(line % 50) + "\n";
  for (unsigned intBits : {32, 64})
    BOOST_CHECK_EQUAL(outputWithin(30000,
                                   "n, key = int(input()), input()\nprint(sum(input() == key for _ in range(n)))",
                                   input, intBits),
                      "20\n");
}

BOOST_AUTO_TEST_CASE(a_full_tape_is_an_error_of_the_program) {
  // The longest values reach furthest.
  std::string fills = "class Link:\n  def __init__(self, last): self.last, self.value = last, -int(input())\n"
                      "chain = None\nwhile True:\n  chain = Link(chain)\n  if not chain.value: break\n"
                      "while chain:\n  chain = chain.last\n  print(0)";
  std::string input = llvm::join(std::vector<std::string>(3000, "2147483647\n"), "");
  for (size_t cells : {6000, 6001, 6005, 6010, 20000})
    BOOST_CHECK_EQUAL(outputWithin(cells, fills, input), "MemoryError\n");
  std::string recurses = "def f(n): return n and f(n - 1) + n\nprint(f(int(input())))";
  BOOST_CHECK_EQUAL(outputWithin(30000, recurses, "900\n"), "405450\n");
  BOOST_CHECK_EQUAL(outputWithin(4000, recurses, "900\n"), "RecursionError\n");
  BOOST_CHECK_EQUAL(outputWithin(1200, "print(int(input()) * int(input()))", "2147483647\n2147483647\n"),
                    "OverflowError\n");

  driver::Job job = jobFor(recurses, "bf");
  job.emit.settings = {{"max-tape", "100"}};
  BOOST_CHECK(mentions(errorOf(driver::buildArtifact(job)), "needs more than --max-tape"));
}

BOOST_AUTO_TEST_CASE(the_tape_that_was_used_is_counted) {
  Folder folder;
  folder.write("far.bf", ">>+[->>>+<<<]<");
  BOOST_CHECK(mentions(folder.shell("nzc run far.bf --stats").output, "cells of tape: 6\n"));
}

BOOST_AUTO_TEST_SUITE_END()
