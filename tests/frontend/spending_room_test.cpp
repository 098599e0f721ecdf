// What a program that spends room gains: a low heap, few steps and no cliffs. That it prints the same is tested with
// tests/programs.
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

ir::Module compile(const std::string& source, bool spendsRoom = true) {
  driver::Job job = jobFor(source);
  job.language.intBits = 64;
  job.emit.isForContest = spendsRoom;
  return take(driver::buildModule(job));
}

/// What the program prints with 131,072 words of memory.
std::string inLittleMemory(const std::string& source, const std::string& input = "") {
  ir::Module module = compile(source);
  module.addressBits = 17;
  return run(module, input).output;
}

uint64_t stepsOf(const std::string& source) {
  std::string output;
  runtime::Streams streams("", output);
  return take(runtime::interpret(compile(source), streams)).steps.value();
}

std::string lineOfOnes(size_t count) { return llvm::join(std::vector<std::string>(count, "1"), " ") + "\n"; }

} // namespace

BOOST_AUTO_TEST_SUITE(frontend_spending_room)

BOOST_AUTO_TEST_CASE(a_list_takes_only_its_own_room) {
  for (const char* start : {"a = list(map(int, input().split()))", "a = [0] + list(map(int, input().split()))",
                            "n, *a = map(int, input().split())", "a = list('x' * 100000)",
                            "a, b = [], []\nfor i in range(50000):\n  a.append(i)\n  b.append(i)\na[0] = b[0]",
                            "a = [[i, i] for i in range(35000)]"})
    BOOST_CHECK_MESSAGE(inLittleMemory(std::string(start) + "\nprint(len(a) > 9)", lineOfOnes(100000)) == "True\n",
                        start);
}

BOOST_AUTO_TEST_CASE(a_sort_takes_one_spare_array_and_gives_it_back) {
  BOOST_CHECK_EQUAL(inLittleMemory("a = [i * 7919 % 50021 for i in range(50000)]\na = sorted(a)\n"
                                   "b = [1] * 60000\nprint(a[1], sum(b))"),
                    "1 60000\n");
}

BOOST_AUTO_TEST_CASE(garbage_is_bounded) {
  for (const char* round : {"a = [[i] * 3, [i] * 40]", "a = [[i] * 5000]", "a = [list(range(i % 200))]",
                            "a.append([i]); a.pop(0)", "a = sorted(a + [[i]])[-50:]"})
    BOOST_CHECK_MESSAGE(inLittleMemory("a = [[i] for i in range(50)]\nfor i in range(4000): " + std::string(round) +
                                       "\nprint(len(a) > 0)") == "True\n",
                        round);
}

BOOST_AUTO_TEST_CASE(digits_and_permutations_are_garbage_too) {
  BOOST_CHECK_EQUAL(inLittleMemory("import itertools\nprint(max(itertools.permutations(range(8))))"),
                    "(7, 6, 5, 4, 3, 2, 1, 0)\n");
  BOOST_CHECK_EQUAL(inLittleMemory("print(sum(len(str(i + 10**12)) for i in range(100000)))"), "1300000\n");
}

BOOST_AUTO_TEST_CASE(filling_a_table_needs_no_collector) {
  for (const char* source : {"a = [[0] * 9 for _ in range(int(input()))]",
                             "a = []\nfor _ in range(9):\n  row = list(map(int, input().split()))\n  a.append(row)",
                             "import itertools\na = list(itertools.permutations(range(8)))",
                             "a = [1, 2, 3]\nfor i in range(9): a[0] += sum(a[i:]) + max([x + i for x in a])"})
    BOOST_CHECK_MESSAGE(!ir::contains(compile(std::string(source) + "\nprint(len(a))"), ir::Op::Root), source);
}

BOOST_AUTO_TEST_CASE(a_table_of_small_keys_is_no_longer_than_their_range) {
  ir::Module module = compile("d = {i * 7919 % 100003: i for i in range(30000)}\nd[-1] = d[7919 + 2**17] = 5\n"
                              "print(len(d), d[7919], sum(d.values()))");
  module.addressBits = 19;
  BOOST_CHECK_EQUAL(run(module, "").output, "30002 1 449985010\n");
}

BOOST_AUTO_TEST_CASE(ten_times_the_items_take_about_ten_times_the_steps) {
  for (const char* work : {"while a: a.pop(0)", "a.sort()", "a.sort(key=lambda x: (x % 3, x))", "a.sort(key=str)",
                           "t = ''\nfor x in a: t = 'ab'[x % 2] + t if x % 3 else t + 'c'"}) {
    auto stepsFor = [&](const char* size) {
      return stepsOf("a = [i * i * 7919 % 1000003 for i in range(" + std::string(size) + ")]\n" + work +
                     "\nprint(len(a))");
    };
    BOOST_CHECK_MESSAGE(stepsFor("20000") < 14 * stepsFor("2000"), work);
  }
  BOOST_CHECK_LT(stepsOf("print(len([0] * 1000000))"), 1000);
}

BOOST_AUTO_TEST_CASE(naming_a_read_costs_nothing) {
  for (bool spendsRoom : {false, true}) {
    size_t fused = ir::countInstructions(compile("print(sum(map(int, input().split())))", spendsRoom));
    for (const char* source : {"line = input()\nprint(sum(map(int, line.split())))",
                               "line = input()\nwords = line.split()\nprint(sum(int(word) for word in words))",
                               "def numbers(): return map(int, input().split())\nprint(sum(numbers()))",
                               "import sys\ninput = lambda: sys.stdin.readline().rstrip('\\n')\n"
                               "print(sum(map(lambda word: int(word), input().split())))"})
      BOOST_CHECK_MESSAGE(ir::countInstructions(compile(source, spendsRoom)) <= fused, source);
  }
}

BOOST_AUTO_TEST_CASE(a_last_line_without_its_end_is_chopped_of_a_digit) {
  ir::Module module = compile("import sys\nprint(int(sys.stdin.readline()[:-1]))");
  BOOST_CHECK_EQUAL(run(module, "12\n").output, "12\n");
  BOOST_CHECK_EQUAL(run(module, "12").output, "1\n");
  BOOST_CHECK(mentions(run(module, "1").output, "ValueError"));
}

BOOST_AUTO_TEST_SUITE_END()
