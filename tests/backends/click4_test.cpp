#include "runtime/click4/console.h"
#include "runtime/click4/picture.h"
#include "tests/support/testing.h"

#include <llvm/Support/FormatVariadic.h>

using namespace nzc;
using namespace nzc::testing;
using namespace nzc::runtime::click4;

namespace {

backends::Artifact build(const std::string& source, const std::string& name) {
  return take(driver::buildArtifact(jobFor(source, "click4", name)));
}
Console boot(const std::string& source, const std::string& name) {
  return Console(take(decodeCartridge(build(source, name).bytes)));
}

/// Runs to just after the next instruction of this kind, and gives the ticks that it took.
uint64_t runPast(Console& console, Opcode opcode) {
  uint64_t start = console.ticks;
  for (bool isDone = false; !isDone; console.step()) {
    isDone = Opcode(console.memory[console.pc]) == opcode;
    if (console.ticks - start > 1'000'000)
      BOOST_FAIL("the cartridge is stuck");
  }
  return console.ticks - start;
}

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
  check("from click4 import *\n\ns = sprite('12 345')", "a.nz", "a.nz:3: error: the rows of a sprite");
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

BOOST_AUTO_TEST_CASE(native_arithmetic_is_exact) {
  using Compute = int (*)(int, int);
  const std::pair<std::string, Compute> formulas[] = {
      {"a + b", [](int a, int b) { return (a + b) & 255; }},
      {"a - b", [](int a, int b) { return (a - b) & 255; }},
      {"a * b", [](int a, int b) { return a * b & 255; }},
      {"a // (b | 1)", [](int a, int b) { return a / (b | 1); }},
      {"a % 10 + (b >> 3)", [](int a, int b) { return a % 10 + (b >> 3); }},
      {"a < b", [](int a, int b) { return int(a < b); }},
      {"(a == b) + (a != 77) * 2 + (200 < b)", [](int a, int b) { return (a == b) + (a != 77) * 2 + (200 < b); }},
      {"i8(a) < i8(b)", [](int a, int b) { return int(int8_t(a) < int8_t(b)); }},
      {"int(i8(a) + i8(b)) >> 2", [](int a, int b) { return int8_t(a + b) >> 2; }},
      {"int(a) * int(b) - 300", [](int a, int b) { return a * b - 300; }},
      {"(a ^ b) & 0x3C | a << 3", [](int a, int b) { return (((a ^ b) & 0x3C) | a << 3) & 255; }},
      {"u8(a - 1) + (17 - b)", [](int a, int b) { return (a - 1 + 17 - b) & 255; }},
      {"max(int(a), int(b)) - min(int(a), 100)", [](int a, int b) { return std::max(a, b) - std::min(a, 100); }},
      {"[int(a), 500, int(b)][b & 1]", [](int a, int b) { return b & 1 ? 500 : a; }}};
  for (const auto& [formula, compute] : formulas) {
    Console console =
        boot("from click4 import *\nwhile True:\n  play(0)\n  a = u8(peek(0, 90)) | u8(peek(1, 90)) << 4\n  b = "
             "u8(peek(2, 90)) | u8(peek(3, 90)) << 4\n"
             "  r = int(" +
                 formula + ")\n  poke(4, 90, r)\n  poke(5, 90, r >> 4)\n  poke(6, 90, r >> 8)\n  poke(7, 90, r >> 12)",
             "test.nz");
    runPast(console, Opcode::Qsnd);
    std::mt19937 random(1);
    uint8_t* cells = &console.memory[size_t(90) * side];
    // Lists are never freed, so that formula has few rounds.
    for (int round = 0; round < (formula[0] == '[' ? 50 : 2000); ++round) {
      std::generate_n(cells, 4, [&] { return random() % 3 ? random() % 16 : random() % 2 * 15; });
      runPast(console, Opcode::Qsnd);
      int a = cells[0] | cells[1] << 4, b = cells[2] | cells[3] << 4;
      BOOST_REQUIRE_MESSAGE((cells[4] | cells[5] << 4 | cells[6] << 8 | cells[7] << 12) == (compute(a, b) & 0xFFFF),
                            formula << " of " << a << ", " << b);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_game_can_print_fill_and_use_assembly) {
  const std::string source = "from click4 import *\nasm('set r0 9\\nset r1 4\\nadd\\nsave 0 0 5 0')\nfill(3, 2, 40, "
                             "20, peek(0, 80))\nprint('ok')";
  BOOST_CHECK_EQUAL(run(jobFor(source, "click4")).output, "ok\n");
  Console console = boot(source, "test.nz");
  console.runUntil(100'000);
  BOOST_CHECK_EQUAL(std::count(console.screen.begin(), console.screen.end(), 13), 40 * 20);
}

BOOST_AUTO_TEST_CASE(strict_ram_stays_in_the_cartridge) {
  driver::Job job = jobFor("from click4 import *\nclear(3)\nfill(1, 1, keys() + 20, 5, 7)", "click4");
  job.emit.settings["strict-ram"] = "";
  Console console(take(decodeCartridge(take(driver::buildArtifact(job)).bytes)));
  console.runUntil(100'000);
  BOOST_CHECK_EQUAL(std::count(console.screen.begin(), console.screen.begin() + cartridgeSize, 7), 100);
  BOOST_CHECK_EQUAL(std::count(console.screen.begin(), console.screen.begin() + cartridgeSize, 3), cartridgeSize - 100);
  BOOST_CHECK(std::all_of(console.memory.begin() + cartridgeSize, console.memory.end(), std::logical_not()));
}

BOOST_AUTO_TEST_CASE(a_cartridge_run_again_starts_afresh) {
  for (const char* name : {"raining_cats", "snake", "breakout", "primes"}) {
    Console fresh = boot(readSource("examples/" + std::string(name) + ".nz"), "test.nz"), unused = fresh;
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
