#include "tests/support/cartridges.h"

#include <llvm/Support/FormatVariadic.h>

using namespace nzc;
using namespace nzc::testing;
using namespace nzc::runtime::click4;

namespace {

struct Extended {
  std::string name;
  unsigned (*result)(unsigned, unsigned);
  std::string changed; ///< A hexadecimal digit for each register.
};

const Extended extended[] = {{"not", [](unsigned a, unsigned) { return ~a; }, "0"},
                             {"and", [](unsigned a, unsigned b) { return a & b; }, "0"},
                             {"or", [](unsigned a, unsigned b) { return a | b; }, "02"},
                             {"nor", [](unsigned a, unsigned b) { return ~(a | b); }, "02"},
                             {"xor", [](unsigned a, unsigned b) { return a ^ b; }, "02"},
                             {"cmp", [](unsigned a, unsigned b) { return a < b    ? 1U
                                                                         : a == b ? 2U
                                                                                  : 0U; }, "234F"},
                             {"add", [](unsigned a, unsigned b) { return a + b; }, "0234"},
                             {"sub", [](unsigned a, unsigned b) { return a - b; }, "0234"},
                             {"mul", [](unsigned a, unsigned b) { return a * b; }, "01234CDE"},
                             {"div", [](unsigned a, unsigned b) { return b ? a / b : 15; }, "01234CDE"},
                             {"add8", [](unsigned a, unsigned b) { return a + b; }, "01234DE"},
                             {"sub8", [](unsigned a, unsigned b) { return a - b; }, "01234DE"},
                             {"mul8", [](unsigned a, unsigned b) { return a * b; }, "01234CDE"},
                             {"div8", [](unsigned a, unsigned b) { return b ? a / b : 255; }, "01234CDE"}};

std::vector<uint8_t> notesOf(const std::string& assembly) {
  Console console = boot(assembly + "\n@halt\njmp halt", "test.cs4");
  console.runUntil(200'000);
  std::vector<uint8_t> notes;
  for (Console::Sound sound : console.sounds)
    notes.push_back(sound.note);
  return notes;
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_click4)

BOOST_AUTO_TEST_CASE(extended_instructions_are_right_for_all_operands) {
  for (const auto& [name, result, changed] : extended) {
    Console console = boot("qsnd r0\n@again\n" + name + "\nqsnd r0\njmp again", "test.cs4");
    runPast(console, Opcode::Qsnd);
    unsigned start = console.pc, limit = name.back() == '8' ? 256 : 16, wrong = 0;
    uint64_t ticks = 0;
    for (unsigned pair = 0; pair < limit * limit; ++pair) {
      unsigned a = pair / limit, b = pair % limit;
      std::array<uint8_t, 16> before{uint8_t(a), uint8_t(b), 7, 9, 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};
      if (limit == 256)
        std::ranges::copy(std::array{a / 16, a % 16, b / 16, b % 16}, before.begin());
      console.registers = before;
      console.pc = start;
      ticks += runPast(console, Opcode::Qsnd) - 2;
      const auto& after = console.registers;
      wrong += (name == "cmp"  ? after[15]
                : limit == 256 ? after[0] * 16U + after[1]
                               : after[0]) != result(a, b) % limit;
      for (unsigned index = 0; index < 16; ++index)
        wrong += after[index] != before[index] && changed.find(llvm::hexdigit(index)) == std::string::npos;
    }
    BOOST_CHECK_MESSAGE(!wrong, name << " is wrong " << wrong << " times");
    BOOST_TEST_MESSAGE(name << " takes " << ticks / limit / limit << " ticks");
  }
}

BOOST_AUTO_TEST_CASE(add8_takes_under_a_twentieth_of_counting) {
  const std::string counting =
      "@count\ncrsz r3\nrjmp @low\ncrsz r2\nrjmp @high\njmp done\n@high\ndec r2\n@low\ndec r3\n"
      "inc r1\ninc r0\ncrsz r1\ndec r0\njmp count\n@done";
  auto meanTicks = [](const std::string& addition) {
    Console console = boot("qsnd r0\n" + addition + "\nqsnd r0", "test.cs4");
    runPast(console, Opcode::Qsnd);
    uint64_t ticks = 0;
    for (unsigned start = console.pc, pair = 0; pair < 65536; pair += 7) {
      console.registers = {uint8_t(pair >> 12), uint8_t(pair >> 8 & 15), uint8_t(pair >> 4 & 15), uint8_t(pair & 15)};
      console.pc = start;
      ticks += runPast(console, Opcode::Qsnd) - 2;
      BOOST_REQUIRE_EQUAL(console.registers[0] * 16U + console.registers[1], (pair / 256 + pair) % 256);
    }
    return ticks * 7 / 65536;
  };
  uint64_t byTable = meanTicks("add8"), byCounting = meanTicks(counting);
  BOOST_TEST_MESSAGE("counting takes " << byCounting << " ticks");
  BOOST_CHECK_LT(20 * byTable, byCounting);
}

BOOST_AUTO_TEST_CASE(conditional_jumps_follow_cmp_and_keep_its_result) {
  for (auto [name, taken] : std::map<std::string, std::string>{
           {"jg", "100"}, {"jl", "010"}, {"je", "001"}, {"jne", "110"}, {"jge", "101"}, {"jle", "011"}})
    for (uint8_t result = 0; result < 3; ++result) {
      std::vector notes = notesOf(
          llvm::formatv("set r15 {0}\nset r0 1\n{1} @on\nset r0 0\n@on\nqsnd r0\nqsnd r15", unsigned(result), name));
      BOOST_CHECK(notes == (std::vector<uint8_t>{uint8_t(taken[result] - '0'), result}));
    }
}

BOOST_AUTO_TEST_CASE(the_stack_the_heap_and_arrays_keep_values) {
  std::string calls;
  for (int count = 0; count < 18; ++count)
    calls += "call up\n";
  BOOST_CHECK(notesOf(calls + "qsnd r0\njmp end\n@up\ninc r0\nret\n@end") == std::vector<uint8_t>{2});
  BOOST_CHECK(notesOf("set r5 9\ncall down\njmp end\n@down\ndec r5\ncrsz r5\nrjmp @deeper\nret\n@deeper\npush r5\npush "
                      "r5\ncall down\npop r6\npop r7\nqsnd r7\nret\n@end") ==
              (std::vector<uint8_t>{1, 2, 3, 4, 5, 6, 7, 8}));
  BOOST_CHECK(notesOf("#alloc x b0110\n#array row 4 meow\n#define i r9\nhload x\nset i 2\nasave row i\naload row "
                      "i\nqsnd r0\ninc i\naload row i\nqsnd r0\n"
                      "load 3 15 3 7\nqsnd r0") == (std::vector<uint8_t>{6, 13, 6}));
}

BOOST_AUTO_TEST_CASE(assembly_errors_have_their_line) {
  auto check = [](const std::string& source, const std::string& name, const std::string& expected) {
    std::string error = errorOf(driver::buildArtifact(jobFor(source, "click4", name)));
    BOOST_CHECK_MESSAGE(mentions(error, expected), error);
  };
  check("nop\nset r16 1", "a.cs4", "a.cs4:2:5: error: expected a register");
  check("set r1", "a.cs4", "a.cs4:1:5: error: `set` takes 2 operands");
  check("\r\njmp @gone\r\n", "a.cs4", "a.cs4:2:6: error: there is no label");
  check("crsz r0\nadd", "a.cs4", "a.cs4:2:1: error: `crsz` skips two nibbles");
  std::string many;
  for (int count = 0; count < 30; ++count)
    many += "mul8\n";
  check("#alloc x 1\n" + many, "a.cs4", "error: the code runs into the heap");
  check("@a\nSET 1 2\n!!a", "a.click4", "a.click4:3:3: error: a relative jump");
  check("SET 16", "a.click4", "a.click4:1:5: error: `16` is not a nibble");
  check("from click4 import *\n\ns = sprite('12 345')", "a.nz", "a.nz:3:1: error: the rows of a sprite");
}

BOOST_AUTO_TEST_CASE(any_cartridge_disassembles_to_itself) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    Nibbles noise;
    std::ranges::generate(noise, [&] { return random() % 16; });
    std::string text = take(backends::findBackend("click4")->disassemble(encodePicture(noise)));
    BOOST_CHECK(take(decodeCartridge(build(text, "test.cs4").bytes)) == noise);
  }
}

BOOST_AUTO_TEST_CASE(a_cartridge_run_again_starts_afresh) {
  for (const char* name : {"examples/raining_cats.nz", "examples/snake.nz", "examples/breakout.nz",
                           "examples/primes.nz", "tests/backends/mixed_game.nz"}) {
    Console fresh = boot(readSource(name)), unused = fresh;
    fresh.runUntil(900'000);
    for (uint64_t stop : {1000, 77'777, 1'234'567}) {
      Console again = unused;
      again.keys = 3;
      again.runUntil(stop);
      again.restart();
      again.keys = 0;
      again.runUntil(900'000);
      BOOST_CHECK_MESSAGE(again.screen == fresh.screen, name << " after " << stop);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_keyboard_types_a_line) {
  Folder folder;
  folder.write("twice.nz", "print(2 * int(input()))");
  BOOST_CHECK_EQUAL(folder
                        .shell("nzc run twice.nz --target=click4 --keys 'none:60 up:2 none:2 up:2 none:2 right:2 "
                               "none:5 right:2 none:5 left:2 none:200'")
                        .output,
                    "44\n");
}

BOOST_AUTO_TEST_SUITE_END()
