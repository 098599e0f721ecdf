// What a game can call, and what its code then computes.
#include "tests/support/cartridges.h"

#include <llvm/Support/FormatVariadic.h>
#include <lodepng.h>

using namespace nzc;
using namespace nzc::testing;

namespace {

const std::string prelude = "from click4 import *\ndef byte(x):\n  return u8(peek(x, 90)) | u8(peek(x + 1, 90)) << 4\n";

/// Gives `byte(0)`, `byte(2)` and so on these values, and runs the game to its next sound on a dark screen.
uint64_t runRound(Console& console, llvm::ArrayRef<unsigned> bytes) {
  for (size_t index = 0; index < 2 * bytes.size(); ++index)
    console.memory[size_t(90) * side + index] = bytes[index / 2] >> 4 * (index % 2) & 15;
  console.screen = {};
  return runPast(console, Opcode::Qsnd);
}

Console bootLoop(const std::string& body) {
  Console console = boot(prelude + "while True:\n  play(0)\n  " + body);
  runPast(console, Opcode::Qsnd);
  return console;
}

} // namespace

BOOST_AUTO_TEST_SUITE(backends_click4_module)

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
             formula + ")\n  poke(4, 90, r)\n  poke(5, 90, r >> 4)\n  poke(6, 90, r >> 8)\n  poke(7, 90, r >> 12)");
    runPast(console, Opcode::Qsnd);
    std::mt19937 random(1);
    uint8_t* cells = &console.memory[size_t(90) * side];
    // Lists are never freed, so that formula has few rounds.
    uint64_t rounds = formula[0] == '[' ? 50 : 2000;
    for (uint64_t round = 0; round < rounds; ++round) {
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
  Console console = boot(source);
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

BOOST_AUTO_TEST_CASE(byte_arithmetic_stays_quick) {
  constexpr unsigned lineOfFormula = 6;
  for (auto [formula, most] :
       {std::pair("a + b", 80U), {"a < b", 80}, {"a == b", 80}, {"a * b", 1600}, {"a // b", 2400}}) {
    backends::Artifact artifact = build(prelude + "while True:\n  a, b = byte(0), byte(2) | 1\n  r = u8(" + formula +
                                        ")\n  poke(4, 90, r >> 4)\n  poke(5, 90, r)\n  play(r)");
    Console console(take(decodeCartridge(artifact.bytes)));
    std::vector<runtime::Meter::Zone> zones;
    for (const backends::Artifact::Mark& mark : artifact.marks)
      zones.push_back({mark.address, runtime::Meter::Zone::Sort::Own, 0, mark.place.line == lineOfFormula});
    runtime::Meter meter(zones);
    console.attach(meter);
    uint64_t rounds = 0;
    for (unsigned pair = 0; pair < 65536; pair += 61, ++rounds)
      runRound(console, {pair / 256, pair % 256});
    uint64_t ticks = meter.work.at(1) / rounds;
    BOOST_TEST_MESSAGE(formula << " takes " << ticks << " ticks");
    BOOST_CHECK(ticks > 0 && ticks < most);
  }
}

BOOST_AUTO_TEST_CASE(number_draws_what_text_does) {
  std::array<Console, 2> consoles{bootLoop("number(3, 9, byte(0))"),
                                  bootLoop("number(3, 9, u16(byte(2)) << 8 | byte(0))")};
  std::vector<Nibbles> glyphs;
  for (int digit = 0; digit < 10; ++digit) {
    Console console = bootLoop(llvm::formatv("text(3, 9, '{0}')", digit));
    runRound(console, {});
    std::copy_n(console.screen.begin(), cartridgeSize, glyphs.emplace_back().begin());
  }
  for (unsigned value = 0; value < 65536; value += value < 256 ? 1 : 997) {
    Console& console = consoles[value > 255];
    runRound(console, {value % 256, value / 256});
    Nibbles expected{};
    for (const auto& digit : llvm::enumerate(std::to_string(value)))
      for (size_t cell = 0; cell < size_t(20) * side; ++cell)
        expected[cell + 4 * digit.index()] |= glyphs[digit.value() - '0'][cell];
    BOOST_REQUIRE_MESSAGE(std::equal(expected.begin(), expected.end(), console.screen.begin()), value);
  }
}

BOOST_AUTO_TEST_CASE(fill_covers_its_rectangle) {
  std::mt19937 random(1);
  for (auto [width, height] : {std::pair(0U, 0U), {7, 3}, {33, 9}}) {
    Console console =
        bootLoop(llvm::formatv("fill(byte(0), byte(2), {0}, {1}, byte(8))", width ? std::to_string(width) : "byte(4)",
                               height ? std::to_string(height) : "byte(6)"));
    for (unsigned colour = 1; colour < 16; ++colour) {
      unsigned x = random() % 20, y = random() % 20, wide = width ? width : random() % 40,
               high = height ? height : random() % 40;
      runRound(console, {x, y, wide, high, colour});
      unsigned wrong = 0;
      for (unsigned cell = 0; cell < cartridgeSize; ++cell)
        wrong += console.screen[cell] != (cell % side - x < wide && cell / side - y < high ? colour : 0);
      BOOST_CHECK_EQUAL(wrong, 0U);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sprite_comes_from_a_literal_a_name_or_a_picture) {
  const std::array<uint8_t, 4> pixels{1, 2, 14, 15};
  Folder folder;
  std::vector<uint8_t> file;
  lodepng::encode(file, std::vector<uint8_t>{255, 0, 0, 250, 100, 9, 255, 0, 109, 255, 255, 255}, 2, 2, LCT_RGB);
  folder.write("dot.png", llvm::toStringRef(file));
  for (const char* picture : {"sprite('12 ef')", "sprite(ART)", "sprite('dot.png')"}) {
    folder.write("game.nz", llvm::formatv("from click4 import *\nART = '12 ef'\ndraw({0}, 5, 7)", picture).str());
    BOOST_REQUIRE_EQUAL(folder.shell("nzc game.nz --target=click4").output, "");
    Console console(take(decodeCartridge(folder.read("game.png"))));
    console.runUntil(50'000);
    for (unsigned index = 0; index < pixels.size(); ++index)
      BOOST_CHECK_EQUAL(console.screen[(7 + index / 2) * side + 5 + index % 2], pixels[index]);
  }
  folder.write("game.nz", "from click4 import *\n\ndraw(sprite('gone.png'), 5, 7)");
  BOOST_CHECK(mentions(folder.shell("nzc game.nz --target=click4").output, "game.nz:3:1: error: cannot read gone.png"));
}

BOOST_AUTO_TEST_CASE(a_shorter_number_leaves_nothing_of_the_last) {
  auto screenAfter = [](const std::string& lines) {
    Console console = boot("from click4 import *\n" + lines + "\nplay(0)");
    // Memory past the cartridge may hold anything.
    std::fill(console.memory.begin() + cartridgeSize, console.memory.end(), 9);
    runPast(console, Opcode::Qsnd);
    return console.screen;
  };
  const std::string neighbour = "text(29, 9, 'X')\n";
  for (const std::string start : {"", "clear(3)\n"}) {
    auto expected = screenAfter(start + neighbour + "text(9, 9, '7')\ntext(40, 9, '12')");
    for (const char* drawing : {"for n in range(102, 6, -1):\n  number(9, 9, n)\nnumber(40, 9, 12)",
                                "number(9, 9, 54321)\nnumber(40, 9, 345)\nnumber(9, 9, 7)\nnumber(40, 9, 12)",
                                "for n in 1000, 7:\n  for x in 9, 40:\n    number(x, 9, n + (x & 32) // 6)"})
      BOOST_CHECK_MESSAGE(screenAfter(start + neighbour + drawing) == expected, start << drawing);
  }
}

BOOST_AUTO_TEST_CASE(what_the_console_gives_wraps_only_beside_a_sized_type) {
  auto check = [](const std::string& lines, int expected) {
    Console console = bootLoop(lines + "\n  poke(0, 91, result)\n  poke(1, 91, result >> 4)");
    runRound(console, {0xF0});
    BOOST_CHECK_MESSAGE(console.memory[size_t(91) * side] + 16 * console.memory[size_t(91) * side + 1] == expected,
                        lines);
  };
  check("result = peek(0, 90) % 3 - 1 < 0", 1);
  check("result = peek(1, 90) * 10 // 16", 9);
  check("result = (keys() - 1 < 0) + (random() - 256 < 0) + (random() * 0 - 1 < 0)", 3);
  check("high = peek(1, 90)\n  result: u8 = high * 16 + 15\n  result += high % 3 - 1", 254);
  check("result: u8 = random()\n  result = result * 0 + 250 + peek(1, 90)", 9);
  BOOST_CHECK(mentions(errorOf(driver::buildArtifact(jobFor(prelude + "x: u8 = random() + 1", "click4"))), "u8(...)"));
}

BOOST_AUTO_TEST_CASE(no_update_runs_long) {
  for (const char* work :
       {"pass", "for i in range(9):\n    fill(i, byte(0), 3, 3, 1)", "number(1, 1, byte(0))",
        "n = byte(0) & 7\n  while n:\n    n -= 1\n    fill(n, byte(2), 2, 2, n)",
        "if byte(0) & 1:\n    poke(9, 90, byte(2) * byte(0))\n  elif byte(2) > 99:\n    fill(byte(0), 1, 2, 2, 3)"}) {
    Console console = bootLoop(work + std::string("\n  frame()"));
    runRound(console, {});
    uint64_t longest = 0, total = 0;
    for (unsigned round = 0; round < 256; ++round) {
      uint64_t ticks = runRound(console, {round, round * 37 % 256});
      longest = std::max(longest, ticks);
      total += ticks;
    }
    BOOST_TEST_CONTEXT(work) {
      BOOST_CHECK_LE(longest, 4096U);
      BOOST_CHECK_GT(total / 256, 4096U * 3 / 4);
    }
  }
}

BOOST_AUTO_TEST_CASE(with_a_heap_what_recurs_runs_as_tokens) {
  const std::string source = R"(from click4 import *
seen = 0
def ping(n):
  if n:
    pong(n - 1)
    pong(n - 1)
def pong(n):
  for _ in range(n):
    ping(n)
    ping(n)
    play(0)
def fib(n):
  global seen
  seen += 1
  return n if n < 2 else sum_before(n)
def sum_before(n):
  return fib(n - 1) + fib(n - 2)
xs = [fib(int(keys()) + 6), -40000]
ping(keys())
for _ in range(3):
  seen += 100
  frame()
print(xs[0], xs[-1], seen)
)";
  BOOST_CHECK_EQUAL(run(jobFor(source, "click4")).output, "8 -40000 325\n");
  BOOST_CHECK(llvm::is_contained(llvm::make_first_range(build(source).shares()), "fib (tokens)"));
  BOOST_CHECK_EQUAL(run(jobFor("from click4 import *\ndef f():\n  play(keys())\n  f()\nf()", "click4")).status, 1);
}

BOOST_AUTO_TEST_CASE(a_list_that_is_made_once_has_a_fixed_place) {
  const std::string source = R"(from click4 import *
steps = [u8(3), u8(50), u8(7)]
places = [u8(1)] * 3
def fresh(n):
  return [n]
first, second = fresh(u8(65)), fresh(u8(66))
for _ in range(4):
  frame()
  for i in range(3):
    places[i] += steps[i]
print(chr(places[0] | 64), chr(places[1] & 127), chr(places[2] | 64), chr(first[0]), chr(second[0]))
)";
  BOOST_CHECK_EQUAL(run(jobFor(source, "click4")).output, "M I ] A B\n");
  BOOST_CHECK(llvm::none_of(build(source).shares(), [](const auto& share) { return mentions(share.first, "tokens"); }));
  BOOST_CHECK_LT(build(source).size, 2700U);
}

BOOST_AUTO_TEST_CASE(an_error_shows_its_statement) {
  BOOST_CHECK_EQUAL(
      errorOf(driver::buildArtifact(jobFor("from click4 import *\nif keys(): text(0, 0, 'é', keys())", "click4"))),
      "test.nz:2:12: error: the colour of a text must be a constant, or one of several\n"
      "    2 | if keys(): text(0, 0, 'é', keys())\n"
      "      |            ^~~~~~~~~~~~~~~~~~~~~~~");
  BOOST_CHECK(
      mentions(errorOf(driver::buildArtifact(jobFor("from click4 import *\nframe()\nplay(len(input()))", "click4"))),
               "test.nz:3:1: error: a program that uses the `click4` module cannot read text"));
}

BOOST_AUTO_TEST_CASE(a_game_that_will_be_slow_says_so) {
  std::string source = "from click4 import *\na = b = c = 1\nwhile True:\n  frame()\n";
  BOOST_CHECK_EQUAL(build(source).warning, "");
  for (int round = 0; round < 4; ++round)
    source += "  a += b - int(keys())\n  b -= c\n  if a < b:\n    c += a\n";
  BOOST_CHECK(mentions(build(source).warning, "will be slow"));
  BOOST_CHECK_EQUAL(build(readSource("tests/backends/mixed_game.nz")).warning, "");
}

BOOST_AUTO_TEST_CASE(a_huge_game_is_refused_before_it_is_laid_out) {
  std::string source = prelude;
  for (int line = 0; line < 3000; ++line)
    source += "poke(byte(0), 91, byte(2) + keys())\n";
  BOOST_CHECK(mentions(errorOf(driver::buildArtifact(jobFor(source, "click4"))), "far too much code"));
}

BOOST_AUTO_TEST_SUITE_END()
