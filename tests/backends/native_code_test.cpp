// Random programs on narrow integers, as native Click4 code against the IR interpreter. What they stress is the sharing
// of registers and cells between variables of different widths.
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

/// In a form, `N` stands for a number, `C` a condition, `K` a constant, `V` a variable and `T` a type. No form
/// makes a list, as a game with a heap never frees one.
class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  std::string program() {
    std::string source = expand("def f(a, b):\n  c = T(K)\n  return T(N)\n", 1, false);
    std::array types{expand("T", 0), expand("T", 0), expand("T", 0)};
    auto assignment = [&](size_t index, const std::string& value) {
      return std::string(1, "abc"[index]) + " = " + types[index] + "(" + value + ")\n";
    };
    source += expand(assignment(0, "K") + assignment(1, "K") + assignment(2, "K") + "for i in range(15):\n", 0);
    for (size_t index = 0; index < 4; ++index)
      source += expand((random() % 3 ? "  " : "  if C: ") + assignment(random() % 3, random() % 3 ? "N" : "V + i"), 2);
    return source + "  print(chr(int(a) & 127), chr(int(b) >> 4 & 127), chr(int(c) & 127))\n";
  }

private:
  template <size_t count> std::string pick(const char* const (&forms)[count]) { return forms[random() % count]; }

  std::string expand(const std::string& form, int depth, bool mayCall = true) {
    std::string text;
    for (char letter : form)
      if (letter == 'N' && depth > 0)
        text += "(" +
                expand(mayCall && random() % 6 == 0 ? "f(u8(N), i8(V))"
                                                    : pick({"N + N",
                                                            "N - N",
                                                            "N + K",
                                                            "K - N",
                                                            "N - 1",
                                                            "N + 1",
                                                            "N & K",
                                                            "N | N",
                                                            "N ^ N",
                                                            "N >> 4",
                                                            "N >> 1",
                                                            "N >> 7",
                                                            "N << 4",
                                                            "N << 2",
                                                            "N * 3",
                                                            "N * -20",
                                                            "int(i8(N)) * int(u8(N))",
                                                            "N // 7",
                                                            "N % 10",
                                                            "N // 100",
                                                            "N % 23",
                                                            "(N & 4095) // (N & 255 | 1)",
                                                            "(N & 255) % (N & 15 | 2)",
                                                            "(3, -40, 500, 9)[int(N) % 8 - 4]",
                                                            "T(N)",
                                                            "-N",
                                                            "~N",
                                                            "N if C else K",
                                                            "int(C)"}),
                       depth - 1, mayCall) +
                ")";
      else if (letter == 'C')
        text += expand(pick({"N < N", "N == K", "N != N", "K < N", "N & 4 != 0", "V < K and V != 0"}), 0, false);
      else
        text += letter == 'N'   ? expand("int(V)", 0)
                : letter == 'V' ? pick({"a", "b", "c"})
                : letter == 'K' ? pick({"0", "1", "2", "15", "16", "77", "128", "255"})
                : letter == 'T' ? pick({"u4", "u8", "u8", "i8", "u16", "i16"})
                                : std::string(1, letter);
    return text;
  }

  std::mt19937 random;
};

const std::string asGame = "import click4\nclick4.play(0)\n";

} // namespace

BOOST_AUTO_TEST_SUITE(backends_native_code)

BOOST_AUTO_TEST_CASE(agrees_with_the_ir) {
  constexpr unsigned count = 300;
  unsigned compared = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    std::string source = Generator(seed).program();
    driver::Job job = jobFor(asGame + source, "click4");
    job.emit.settings["strict-ram"] = "";
    backends::Artifact artifact = take(driver::buildSmallest(job));
    if (artifact.size > driver::sizeLimit(job))
      continue;
    ++compared;
    BOOST_CHECK_MESSAGE(run(*job.backend, artifact.bytes).output == run(jobFor(source)).output, "seed " << seed << "\n"
                                                                                                        << source);
  }
  BOOST_CHECK_GT(compared, count / 2);
}

BOOST_AUTO_TEST_CASE(agrees_with_the_ir_with_tables_for_carries_and_divisions) {
  constexpr unsigned count = 200;
  unsigned compared = 0;
  for (unsigned seed = 1000; seed < 1000 + count; ++seed) {
    std::string source = Generator(seed).program();
    driver::Job job = jobFor(asGame + source, "click4");
    // Some are made too large, so that their arithmetic is shared.
    job.emit.maxSize = seed % 2 ? 100 : 0;
    backends::Artifact artifact = take(driver::buildSmallest(job));
    if (artifact.size > job.backend->description().defaultMaxSize || !artifact.warning.empty())
      continue;
    ++compared;
    BOOST_CHECK_MESSAGE(run(*job.backend, artifact.bytes).output == run(jobFor(source)).output, "seed " << seed << "\n"
                                                                                                        << source);
  }
  BOOST_CHECK_GT(compared, count / 2);
}

BOOST_AUTO_TEST_CASE(agrees_with_the_ir_when_part_is_tokens) {
  unsigned mixed = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::string source;
    for (unsigned part = 0; part < 10; ++part)
      source += Generator(10 * seed + part).program();
    // Functions that call each other keep the game from having tables, with which it would be small enough.
    driver::Job job = jobFor("import click4\ndef ping(n):\n  if n:\n    pong(n - 1)\n    pong(n - 1)\ndef pong(n):\n  "
                             "for _ in range(n):\n    ping(n)\n    ping(n)\n    click4.play(0)\nping(click4.keys())\n" +
                                 source,
                             "click4");
    backends::Artifact artifact = take(driver::buildSmallest(job));
    if (artifact.size > driver::sizeLimit(job))
      continue;
    mixed += mentions(artifact.instructionSet, "tokens");
    BOOST_CHECK_MESSAGE(run(*job.backend, artifact.bytes).output == run(jobFor(source)).output, "seed " << seed);
  }
  BOOST_CHECK_GT(mixed, 5U);
}

BOOST_AUTO_TEST_CASE(stops_on_overflow) {
  driver::Job job =
      jobFor("from click4 import *\nn = 2147483600\nwhile True:\n  n += int(keys()) + 9\n  print(chr(n & 127), end='')",
             "click4");
  Transcript transcript = run(job);
  BOOST_CHECK_EQUAL(transcript.output, "Ybkt}");
  BOOST_CHECK_EQUAL(transcript.status, 1);
}

BOOST_AUTO_TEST_SUITE_END()
