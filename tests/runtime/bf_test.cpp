#include "runtime/bf/interpreter.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::runtime::bf;
using namespace nzc::testing;

namespace {

/// The output, then any error.
std::string outputOf(const std::string& text, Options options, const runtime::RunOptions& runOptions = {}) {
  std::string output;
  runtime::Streams streams("\3\377ab", output);
  llvm::Expected<runtime::Outcome> outcome = runtime::bf::run(take(parse("t", text)), streams, options, runOptions);
  streams.flush();
  return output + (outcome ? "" : toString(outcome.takeError()));
}

void checkEveryEngine(const std::string& text, const std::string& expected, Options options = {}) {
  options.isEager = true;
  for (Engine engine : {Engine::Native, Engine::Portable, Engine::Plain}) {
    options.engine = engine;
    BOOST_CHECK_MESSAGE(outputOf(text, options) == expected,
                        text.substr(0, 600) << " on engine " << int(engine) << " with " << options.cellBits << " bits");
  }
}

/// One command at a time. Empty if the program runs long or leaves the tape.
std::optional<std::string> reference(const std::string& text, unsigned cellBits, uint64_t* stepsOut = nullptr) {
  std::vector<uint32_t> tape(400);
  std::string output, input = "\3\377ab";
  size_t head = 0, read = 0, steps = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char command = text[at];
    head += (command == '>') - (command == '<');
    if (++steps > 60000 || head >= tape.size())
      return {};
    uint32_t& cell = tape[head];
    cell = (cell + (command == '+') - (command == '-')) & (~0U >> (32 - cellBits));
    if (command == ',')
      cell = read < input.size() ? uint8_t(input[read++]) : 0;
    if (command == '.')
      output += char(cell);
    int direction = command == '[' && !cell ? 1 : command == ']' && cell ? -1 : 0;
    for (int depth = direction; depth; depth += (text[at] == '[') - (text[at] == ']'))
      at += direction;
  }
  if (stepsOut)
    *stepsOut = steps;
  return output;
}

/// Mostly balanced loops, since those are what the optimiser rewrites.
std::string randomCode(std::mt19937& random, int depth) {
  const std::array<const char*, 9> idioms{"[-]",
                                          "[->+<]",
                                          "[-<++>]",
                                          "[>]",
                                          "[<]",
                                          ",",
                                          "[->[->+>+<<]>>[-<<+>>]<<<]",
                                          "[<[>>-<<[->>>+<<<]]>>>[-<<<+>>>]<+<<->-]",
                                          ">>[-]+>>[-]>[-]<<<<<[->-[>+>>]>[[-<+>]+>+>>]<<<<<]"};
  std::string text;
  for (unsigned parts = 1 + random() % 4; parts--;) {
    size_t distance = random() % 4;
    bool goesLeft = random() % 2;
    text += std::string(distance, goesLeft ? '<' : '>');
    unsigned choice = random() % 8;
    if (choice < 3)
      text += std::string(1 + random() % 5, choice ? '+' : '-');
    else if (choice < 5 || !depth)
      text += idioms[random() % idioms.size()];
    else
      text += std::string("[") + (random() % 4 ? "-" : "---") + randomCode(random, depth - 1) +
              (random() % 2 ? "[-]]" : "]");
    text += std::string(distance, goesLeft ? '>' : '<');
  }
  return text;
}

} // namespace

BOOST_AUTO_TEST_SUITE(runtime_bf)

BOOST_AUTO_TEST_CASE(random_programs_agree_with_a_plain_reference) {
  std::mt19937 random(1);
  for (int compared = 0; compared < 2500;) {
    std::string text(20, '>');
    for (int cell = 0; cell < 10; ++cell)
      text += std::string(random() % 3 ? random() % 7 : 0, '+') + ">";
    text += "<<<<<+[" + randomCode(random, 3) + randomCode(random, 2) + "[-]]<<<<<<<<";
    for (int cell = 0; cell < 18; ++cell)
      text += ".>";
    unsigned cellBits = compared % 4 ? 8 : compared % 8 ? 16 : 32;
    if (std::optional<std::string> expected = reference(text, cellBits)) {
      checkEveryEngine(text, *expected, {.cellBits = cellBits});
      ++compared;
    }
  }
}

BOOST_AUTO_TEST_CASE(steps_are_counted_exactly) {
  std::string text = "+++[>++[>+++<-]<-]>>[+>+<].", output;
  uint64_t expected = 0;
  reference(text, 8, &expected);
  runtime::Streams streams("", output);
  BOOST_CHECK_EQUAL(*take(runtime::bf::run(take(parse("t", text)), streams, {}, {.countsSteps = true})).steps,
                    expected);
}

BOOST_AUTO_TEST_CASE(the_known_traps_of_optimisers_are_avoided) {
  checkEveryEngine("+[-[-<+>]]+.", "\1");
  checkEveryEngine("+[" + std::string(128, '>') + "++" + std::string(128, '<') + "-]" + std::string(128, '>') + ".",
                   "\2");
  checkEveryEngine("[]+[-[]]+.", "\1");
  checkEveryEngine("++[-]", "");
  std::string is256 = "+[>++++++++++++++++[>++++++++++++++++<-]>[[-]<+>]<.<-]";
  checkEveryEngine(is256, std::string(1, '\0'));
  checkEveryEngine(is256, "\1", {.cellBits = 16});
  BOOST_CHECK(mentions(outputOf("+++[--]", {}, {.maxSteps = 100000}), "past --max-steps"));
  Folder folder;
  folder.write("odd.bf", "+++[--]");
  BOOST_CHECK_EQUAL(folder.shell("timeout -s INT 0.3 nzc run odd.bf").status, 124);
}

BOOST_AUTO_TEST_CASE(a_loop_that_was_taken_for_a_branch_may_go_round) {
  // A long loop has one round 200 times, and then three. Each round prints a count.
  std::string padding = llvm::join(std::vector<std::string>(50, ">>+<<"), "");
  std::string text =
      "+>+<[[-]" + std::string(200, '+') + "[>[->+." + padding + "<]+<-]>++>>>>>>[-<<<<<<<+>>>>>>>]<<<<<<<]";
  text.insert(0, ">>>>>>>+<<<<<<<");
  std::string expected;
  for (int round = 1; round <= 200 + 3 + 199; ++round)
    expected += char(round);
  for (Engine engine : {Engine::Native, Engine::Portable})
    BOOST_CHECK(outputOf(text, {.engine = engine}) == expected);
}

BOOST_AUTO_TEST_CASE(leaving_the_tape_is_an_error_with_its_place) {
  checkEveryEngine("+[.\n><<]", "\1t:2:3: error: the head moved left of cell 0");
  checkEveryEngine("+>+>+[[<]]", "t:1:8: error: the head moved left of cell 0");
  checkEveryEngine("+[>>>+]", "t:1:4: error: the head moved past --max-tape (20000 cells)", {.maxTape = 20000});
}

BOOST_AUTO_TEST_CASE(the_end_of_input_is_as_asked) {
  std::string text = "+[>,,,,+++++,.<-]";
  checkEveryEngine(text, std::string(1, '\0'));
  checkEveryEngine(text, "\377", {.endOfInput = 255});
  checkEveryEngine(text, "g", {.endOfInput = std::nullopt});
}

BOOST_AUTO_TEST_CASE(deep_nesting_needs_no_deep_stack) {
  BOOST_CHECK_EQUAL(outputOf("+" + std::string(100000, '[') + ".-" + std::string(100000, ']'), {}), "\1");
}

BOOST_AUTO_TEST_CASE(output_is_flushed_before_input_is_awaited) {
  std::string seen;
  runtime::Streams streams([&] { return seen; }, [&](llvm::StringRef text) { seen += text; });
  take(runtime::bf::run(take(parse("t", "+.,+.")), streams, {}));
  streams.flush();
  BOOST_CHECK_EQUAL(seen, "\1\2");
}

BOOST_AUTO_TEST_SUITE_END()
