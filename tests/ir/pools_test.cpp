// What the pools of small programs come to. tests/tools/programs_test.cpp checks that programs with pools print what
// CPython does.
#include "ir/ranges/ranges.h"
#include "ir/tables/costs.h"
#include "ir/tables/tables.h"
#include "tests/support/checked_tables.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::ir;
using namespace nzc::testing;

namespace {

struct Built {
  Module module;

  explicit Built(const std::string& source) {
    std::optional<Module> made = withTables(take(lowerWithPools(jobFor(source))));
    BOOST_REQUIRE_MESSAGE(made, "it needs a heap");
    module = std::move(*made);
  }

  std::string output(const std::string& input = "") const { return run(withChecksAndOneMemory(module), input).output; }

  /// The words of each region that is stored to, the fewest first.
  std::vector<int64_t> changingWords() const {
    std::vector<int64_t> words;
    for (const RegionUse& use : findRegionUses(module))
      if (!use.isConstant())
        words.push_back(join(use.loaded, use.stored).high + 1);
    llvm::sort(words);
    return words;
  }

  bool canRaise(llvm::StringRef error) const {
    bool can = false;
    for (const Function& function : module.functions)
      forEachStmt(function.body,
                  [&](const Stmt& stmt) { can |= stmt.op == Op::Trap && module.texts[stmt.immediate] == error; });
    return can;
  }
};

using Words = std::vector<int64_t>;

} // namespace

BOOST_AUTO_TEST_SUITE(ir_pools)

BOOST_AUTO_TEST_CASE(constants_are_tables_and_take_no_memory) {
  Built built("STEPS = {1: (0, -1), 2: (1, 0), 4: (0, 1)}\n"
              "def corner(n):\n"
              "    return [[3, 5], [8, 2]][n & 1][n >> 1 & 1]\n"
              "n = int(input()) & 7\n"
              "print(corner(n), corner(n + 1), STEPS[n][1])\n");
  BOOST_CHECK_EQUAL(built.output("1\n"), "8 5 -1\n");
  BOOST_CHECK_EQUAL(built.output("3\n"), "KeyError\n");
  BOOST_CHECK(built.changingWords().empty());
}

BOOST_AUTO_TEST_CASE(characters_that_are_only_compared_take_one_digit) {
  Built built("ROWS = ['#.$ #..#', '# @$.#$#', '#$#  .@#']\n"
              "for row in ROWS[int(input()) % 3], ROWS[1]:\n"
              "    for c in row:\n"
              "        if c == '$':\n"
              "            print(1)\n"
              "        elif c == '@':\n"
              "            print(2)\n");
  BOOST_CHECK_EQUAL(built.output("2\n"), "1\n2\n2\n1\n1\n");
  BOOST_CHECK_EQUAL(digitsOf(rangeOf(built.module.tables.at(textRegion))), 1);
}

BOOST_AUTO_TEST_CASE(a_board_that_is_made_again_has_one_place_and_no_list_of_rows) {
  Built built("while n := int(input()) & 3:\n"
              "    board = []\n"
              "    for y in range(4):\n"
              "        row = []\n"
              "        for x in range(5):\n"
              "            row.append(x * n + y)\n"
              "        board.append(row)\n"
              "    print(board[n][n + 1])\n");
  BOOST_CHECK_EQUAL(built.output("1\n3\n0\n"), "3\n15\n");
  // The lengths of the rows, and their items.
  BOOST_CHECK(built.changingWords() == (Words{4, 3 * 16 + 5}));
  BOOST_CHECK(!built.canRaise("MemoryError"));
}

BOOST_AUTO_TEST_CASE(an_object_that_replaces_another_is_variables) {
  Built built("class Ball:\n"
              "    def __init__(self, x):\n"
              "        self.x = x\n"
              "ball = Ball(1)\n"
              "while n := int(input()):\n"
              "    ball = Ball(ball.x + n & 15)\n"
              "print(ball.x)\n");
  BOOST_CHECK_EQUAL(built.output("9\n9\n0\n"), "3\n");
  BOOST_CHECK(!usesMemory(built.module));
}

BOOST_AUTO_TEST_CASE(a_slot_is_used_again_once_nothing_holds_it) {
  Built built("shots = []\n"
              "for n in range(1000):\n"
              "    if len(shots) < 3:\n"
              "        shots.append([n & 7, 0])\n"
              "    for shot in shots:\n"
              "        shot[1] = shot[1] + 1 & 7\n"
              "    if shots[0][1] == 5:\n"
              "        shots.pop(0)\n"
              "print(*[shot[0] for shot in shots])\n");
  BOOST_CHECK_EQUAL(built.output(), "4 5\n");
  BOOST_CHECK_LE(built.changingWords().back(), 4);
}

BOOST_AUTO_TEST_CASE(a_list_is_filtered_in_place_unless_another_name_holds_it) {
  auto program = [](const std::string& kept) {
    return "items = [5, 6, 7, 8]\n"
           "while n := int(input()) & 15:\n"
           "    old = items\n"
           "    items = [item + 1 & 15 for item in items if item != n]\n"
           "    print(" +
           kept + "[0], len(items))\n";
  };
  Built alone(program("items")), shared(program("old"));
  BOOST_CHECK_EQUAL(alone.output("5\n8\n0\n"), "7 3\n8 2\n");
  BOOST_CHECK(alone.changingWords() == Words{4});
  BOOST_CHECK_EQUAL(shared.output("5\n8\n0\n"), "5 3\n7 2\n");
}

BOOST_AUTO_TEST_CASE(a_list_with_no_bound_stops_at_the_limit) {
  Built built("items = []\n"
              "for n in range(int(input())):\n"
              "    items.append(n & 3)\n"
              "print(items[-1])\n");
  BOOST_CHECK_EQUAL(built.output("255\n"), "2\n");
  BOOST_CHECK_EQUAL(built.output("256\n"), "MemoryError\n");
}

BOOST_AUTO_TEST_CASE(a_recursion_is_a_loop) {
  Built built("def depth(n):\n"
              "    return depth(n - 1) + (n & 1) if n else 0\n"
              "print(depth(int(input())))\n");
  BOOST_CHECK_EQUAL(built.output("255\n"), "128\n");
  BOOST_CHECK_EQUAL(built.output("256\n"), "RecursionError\n");
}

BOOST_AUTO_TEST_CASE(only_what_feeds_itself_is_endless) {
  Built built("ticks = total = 0\n"
              "while int(input()):\n"
              "    ticks += 1\n"
              "    total += 3\n"
              "    print(ticks % 6, total * 2)\n");
  std::vector<Place> places = findEndlessGrowth(built.module);
  BOOST_REQUIRE_EQUAL(places.size(), 1);
  BOOST_CHECK_EQUAL(places[0].line, 4);
}

BOOST_AUTO_TEST_CASE(a_text_of_constants_needs_no_heap) {
  Built built("ROWS = ['#' * 4, '#' + 2 * ' ' + '#', 'ab' * 0 + 'c']\n"
              "print(ROWS[int(input())])\n");
  BOOST_CHECK_EQUAL(built.output("1\n"), "#  #\n");
  BOOST_CHECK_EQUAL(built.output("2\n"), "c\n");
}

BOOST_AUTO_TEST_CASE(a_generator_that_is_kept_has_a_pool) {
  Built built("def steps(n):\n"
              "    yield n\n"
              "    yield n + 1\n"
              "both = [steps(3), steps(int(input()) & 7)]\n"
              "print(*[next(each) for each in both], next(both[1]), next(both[1], 0))\n");
  BOOST_CHECK_EQUAL(built.output("5\n"), "3 5 6 0\n");
}

BOOST_AUTO_TEST_CASE(a_game_cannot_see_the_order_of_a_set_of_tuples) {
  auto build = [](const std::string& items) {
    return driver::buildArtifact(jobFor("from click4 import fill, keys\n"
                                        "boxes = {(3, 4), (keys(), 2)}\n"
                                        "for x, y in " +
                                            items +
                                            ":\n"
                                            "    fill(x, y, 2, 2, 1)\n",
                                        "click4"));
  };
  BOOST_CHECK(mentions(errorOf(build("boxes")), "loop over `sorted(...)` of it"));
  BOOST_CHECK_LE(take(build("sorted(boxes)")).size, 4096);
}

BOOST_AUTO_TEST_CASE(a_text_that_is_made_needs_a_heap) {
  BOOST_CHECK(!withTables(take(lowerWithPools(jobFor("print(len(input() + 'ab'))\n")))));
}

BOOST_AUTO_TEST_SUITE_END()
