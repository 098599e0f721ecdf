#include "tests/support/project.h"
#include "tools/driver/profile.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

/// Of the work of each line, by its number.
std::map<unsigned, double> sharesOf(driver::Job job, std::string input) {
  BOOST_REQUIRE(!driver::lowerOnce(job));
  driver::Executable program = take(driver::buildExecutable(job));
  driver::Profiler profiler(job, program.artifact);
  std::string output;
  runtime::Streams streams(std::move(input), output);
  BOOST_CHECK_EQUAL(take(program.run(streams, {.settings = job.emit.settings, .meter = &profiler.meter})).status, 0);
  auto all = double(std::accumulate(profiler.meter.work.begin() + 1, profiler.meter.work.end(), uint64_t(0)));
  std::map<unsigned, double> shares;
  for (const driver::Profile::Line& line : profiler.profile().lines)
    shares[line.number] = double(line.work) / all;
  return shares;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(tools_profile, Project)

BOOST_AUTO_TEST_CASE(the_library_works_for_the_line_that_calls_it) {
  // The two lines share one routine, and the second gives it three times the work.
  std::string source = "def total(n):\n  return n\nn = int(input())\na = [i % 7 for i in range(30)]\n"
                       "for i in range(n):\n  x = a.count(i)\n  y = a.count(i) + a.count(x) + a.count(n)\n"
                       "print(x, y)";
  for (auto [target, isForContest, engine] : {std::tuple("bf", false, "native"),
                                              {"bf", true, "native"},
                                              {"bf", false, "portable"},
                                              {"whitespace", false, ""},
                                              {"click4", false, ""}})
    BOOST_TEST_CONTEXT(target << isForContest << engine) {
      driver::Job job = jobFor(source, target);
      job.emit = {.isForContest = isForContest, .settings = {{"engine", engine}, {"console", "port"}}};
      std::map<unsigned, double> shares = sharesOf(job, "300\n");
      BOOST_CHECK_CLOSE(shares[6], 0.25, 20);
      BOOST_CHECK_CLOSE(shares[7], 0.75, 10);
    }
}

BOOST_AUTO_TEST_CASE(it_goes_on_doing_so_after_a_call_back) {
  using enum runtime::Meter::Zone::Sort;
  enum : uint8_t { Main, Sorting, Key, Dispatch };
  runtime::Meter meter({{0, Own, Main, 1}, {1, Library, Sorting}, {2, Own, Key, 2}, {3, Machinery, Dispatch}});
  uint64_t clock = 0;
  for (auto [zone, work] : {std::pair(Main, 1), {Dispatch, 2}, {Sorting, 4}, {Key, 8}, {Dispatch, 16}, {Sorting, 32}})
    meter.enter(zone, std::exchange(clock, clock + work));
  meter.settle(clock);
  BOOST_CHECK_EQUAL(meter.work[1], 1U + 2 + 4 + 32);
  BOOST_CHECK_EQUAL(meter.work[2], 8U + 16);
}

BOOST_AUTO_TEST_CASE(a_run_that_does_not_end_has_one_too) {
  write("spin.py", "def spin(n):\n  while n: n ^= 1\n");
  write("main.py", "from spin import spin\nprint(int(input()), flush=True)\nspin(int(input()))\n");
  for (const char* target : {"bf", "ws", "click4"}) {
    std::string command = std::string("nzc run main.py --profile --target=") + target;
    check(command + " --max-steps=3000000", 1, "2    while n: n ^= 1\n", "1\n2\n");
    check(command + " --time-limit=0.05", 1,
          "(code that the lines share)\nmain.py: error: the program ran past --time-limit", "1\n2\n");
  }
  // The signal is sent once the program has printed, while it waits for more input.
  check("mkfifo to from; nzc run main.py --profile --target=bf <to >from & exec 3>to; echo 1 >&3; read -r line <from; "
        "kill $!; wait $!",
        1, "spin.py:\n");
}

BOOST_AUTO_TEST_SUITE_END()
