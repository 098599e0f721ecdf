// Sizes and step counts are exact, so the promises about them are tests.
#include "tests/support/testing.h"

#include <llvm/Support/FormatVariadic.h>

using namespace nzc;
using namespace nzc::testing;

namespace {

size_t sizeOf(const std::string& name, unsigned intBits) {
  driver::Job job = jobFor(readSource("tools/bench/programs/" + name + ".nz"), "bf");
  job.language.intBits = intBits;
  return take(driver::buildArtifact(job)).size;
}

uint64_t stepsOf(const driver::Job& job, std::string input) {
  auto source = [&] { return std::exchange(input, {}); };
  return *take(driver::run(job, source, [](llvm::StringRef) {}, {.countsSteps = true})).outcome.steps;
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_size)

BOOST_AUTO_TEST_CASE(wide_integers_cost_little) {
  for (const char* name :
       {"range_count", "sum", "collatz", "gcd", "modpow", "fib", "strings", "hanoi", "sort", "sieve", "nqueens"})
    BOOST_CHECK_MESSAGE(sizeOf(name, 64) * 100 <= sizeOf(name, 32) * 115,
                        name << ": " << sizeOf(name, 64) << " against " << sizeOf(name, 32));
}

BOOST_AUTO_TEST_CASE(a_pass_over_text_is_linear) {
  driver::Job job = jobFor(readSource("tools/bench/programs/strings.nz"), "bf");
  BOOST_CHECK_LT(stepsOf(job, std::string(3000, 'x')), 13 * stepsOf(job, std::string(300, 'x')));
}

BOOST_AUTO_TEST_CASE(passes_in_step_are_linear) {
  auto inputOf = [](int items) {
    std::string line;
    for (int item = 0; item < items; ++item)
      line += std::to_string(100000 + item * 7919 % 9000) + " ";
    return line + "\n" + line + "\n";
  };
  const std::string numbers = "a = list(map(int, input().split()))\nb = list(map(int, input().split()))\n";
  for (const std::string& source : {
           numbers + "print(max(a[i] - a[i - 1] for i in range(1, len(a))))",
           numbers + "c = []\nfor x, y in zip(a, b):\n  c.append(x - y)\nprint(c.count(0))",
           numbers + "def rises(v):\n  return sum(x < y for x, y in zip(v, v[1:]))\nprint(rises(a), rises(b))",
           numbers + "s = [0]\nfor x in a:\n  s.append(s[-1] + x % 9)\nprint(*s[::-1])",
           std::string("s = input()\nprint(''.join(chr(ord(c) + 1) for c in s), s == input(), s.count('1'))"),
           std::string("t = ''\nfor c in input():\n  t += chr(ord(c) + 1)\nprint(t)"),
       }) {
    driver::Job job = jobFor(source, "bf");
    BOOST_CHECK_MESSAGE(stepsOf(job, inputOf(400)) < 12 * stepsOf(job, inputOf(40)), source);
  }
}

BOOST_AUTO_TEST_CASE(what_is_no_pass_gets_a_courier) {
  auto walks = [](const std::string& loop) {
    driver::Job job = jobFor("a = list(map(int, input().split()))\nb = []\n" + loop + "\nprint(*b)", "bf");
    return mentions(take(driver::buildArtifact(job)).instructionSet, "step up");
  };
  BOOST_CHECK(walks("for x in a:\n  b.append(x)"));
  for (const char* loop : {"for x in a:\n  b.append(a[x])", "for x in a:\n  if x:\n    b.append(x)",
                           "for x in reversed(a):\n  b.append(x)", "for x in a:\n  b.append(x - a[0])",
                           "for x in a:\n  b.append(a.count(x))", "for x in a[len(a) // 2:]:\n  b.append(x)",
                           "for i in range(0, len(a), 50):\n  print(a[i])"})
    BOOST_CHECK_MESSAGE(!walks(loop), loop);
}

BOOST_AUTO_TEST_CASE(a_long_program_is_interpreted_to_fit) {
  std::string source = "seen = [int(input())]\n";
  int64_t expected = 5;
  for (int part = 0; part < 200; ++part) {
    source += llvm::formatv("def step{0}(x):\n  for i in range({1}):\n    x = (x * {2} + i) % 10007\n  return "
                            "x\nseen.append(step{0}(seen[-1]))\n",
                            part, part % 3 + 1, part + 20);
    for (int round = 0; round <= part % 3; ++round)
      expected = (expected * (part + 20) + round) % 10007;
  }
  driver::Job job = jobFor(source + "print(seen[-1])", "bf");
  backends::Artifact artifact = take(driver::buildArtifact(job));
  BOOST_CHECK_LE(artifact.bytes.size(), 512U << 10);
  BOOST_CHECK_EQUAL(run(*job.backend, artifact.bytes, "5\n").output, std::to_string(expected) + "\n");
}

BOOST_AUTO_TEST_CASE(interpreted_code_can_recur_and_collect) {
  driver::Job job = jobFor(readSource("tests/programs/iteration/generators.nz"), "bf");
  job.emit.maxSize = 400000;
  backends::Artifact artifact = take(driver::buildArtifact(job));
  BOOST_CHECK(mentions(artifact.instructionSet, "tokens ;"));
  BOOST_CHECK(mentions(run(*job.backend, artifact.bytes).output, "[2, 4, 'a', 'b'] [] end [3, 2, 1]"));
}

BOOST_AUTO_TEST_CASE(a_contest_program_with_floats_needs_no_tokens) {
  driver::Job job = jobFor("a, b = map(float, input().split())\nprint(a + b, a / b)", "bf");
  job.emit.isForContest = true;
  backends::Artifact artifact = take(driver::buildArtifact(job));
  BOOST_CHECK(!artifact.isCramped);
  BOOST_CHECK_EQUAL(run(*job.backend, artifact.bytes, "0.1 0.2\n").output, "0.30000000000000004 0.5\n");
}

BOOST_AUTO_TEST_CASE(orders_keep_all_of_a_global) {
  driver::Job job = jobFor(
      "def grow():\n  global n\n  n += n\n  print(n)\nn = int(input())\ngrow()\nwhile n < 2**41:\n  grow()", "bf");
  job.language.intBits = 64;
  job.emit = {.isForContest = true, .settings = {{"orders", ""}}};
  BOOST_CHECK_EQUAL(run(job, "549755813888\n").output, "1099511627776\n2199023255552\n");
}

BOOST_AUTO_TEST_CASE(a_contest_program_fits_a_limit_that_only_bits_can) {
  driver::Job job = jobFor("print(int(input()) + 1)", "bf");
  job.emit = {.maxSize = 7000, .isForContest = true};
  BOOST_CHECK_EQUAL(run(job, "41\n").output, "42\n");
}

BOOST_AUTO_TEST_CASE(the_fields_of_a_lone_list_are_not_in_memory) {
  size_t loads = 0;
  ir::Module module =
      take(driver::buildModule(jobFor("a = [0] * int(input())\nwhile True:\n  a[int(input())] += 1\n  print(a[0])")));
  for (const ir::Function& function : module.functions)
    ir::forEachExpr(function.body, [&](const ir::Expr& node) { loads += node.op == ir::Op::Load; });
  BOOST_CHECK_EQUAL(loads, 2);
}

BOOST_AUTO_TEST_CASE(garbage_is_used_again) {
  driver::Job job = jobFor("n = 0\nfor i in range(20000):\n  n += len(str(i) + 'ab') + len([i, i])\nprint(n)", "bf");
  std::string bytes = take(driver::buildArtifact(job)).bytes;
  // Without the collector this takes over two million cells.
  BOOST_CHECK_EQUAL(run(*job.backend, bytes, "", {.settings = {{"max-tape", "200000"}}}).output, "168890\n");
}

BOOST_AUTO_TEST_SUITE_END()
