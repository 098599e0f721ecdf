// The library's floats against CPython itself, on seeded random operands and on the special ones.
#include "tests/support/testing.h"

#include <llvm/Support/FormatVariadic.h>

#include <bit>

using namespace nzc;
using namespace nzc::testing;

namespace {

constexpr const char* program = R"(from math import sqrt
for _ in range(int(input())):
    a, b = map(float, input().split())
    print(a, a + b, a - b, a * b, a < b, a == b, sqrt(abs(a)), f"{a:.3e} {b:g}")
    if b:
        print(a / b, a % b, a // b)
    if abs(a) < 1e18:
        print(int(a), round(a), round(a, 2), f"{a:.5f}", int(a) / 7, int(a) == a)
)";

constexpr const char* specialValuesProgram = R"(import math
values = [float(word) for word in "0 -0 1 -1 2.5 -2.5 5e-324 inf -inf nan".split()]
for a in values:
    print(a, abs(a), math.isfinite(a), round(a, 1), format(a, "+08,.1f"))
    if not -math.inf < a < 0:
        print(a**0.5, math.pow(a, 0.5))
    for b in values:
        print(a + b, a - b, a * b, a <= b, a == b, math.isclose(a, b))
        if b:
            print(a / b, divmod(a, b))
)";

std::string randomOperands(int pairs) {
  std::mt19937_64 random(1);
  auto next = [&] {
    switch (random() % 4) {
    case 0: return std::bit_cast<double>(random() & ~(uint64_t(1) << 52));  // Any finite number.
    case 1: return std::bit_cast<double>(random() >> (10 + random() % 54)); // At the subnormals.
    case 2: return double(int64_t(random() % 2001) - 1000) / (random() % 2 ? 8 : 1000);
    default: return std::ldexp(double(int64_t(random()) >> random() % 60), -int(random() % 60));
    }
  };
  std::string input = std::to_string(pairs) + "\n";
  while (pairs--)
    input += llvm::formatv("{0} {1}\n", llvm::format("%.17g", next()), llvm::format("%.17g", next()));
  return input;
}

void checkAgainstCpython(const char* source, const std::string& input) {
  Folder folder;
  folder.write("floats.py", source);
  driver::Job job = jobFor(source);
  job.language.intBits = 64;
  std::string ours = run(job, input).output, theirs = folder.shell("python3 floats.py", input).output;
  auto [a, b] = std::ranges::mismatch(ours, theirs);
  BOOST_CHECK_EQUAL(ours.substr(std::max<long>(a - ours.begin() - 40, 0), 80),
                    theirs.substr(std::max<long>(b - theirs.begin() - 40, 0), 80));
}

} // namespace

BOOST_AUTO_TEST_SUITE(frontend_floats)

BOOST_AUTO_TEST_CASE(agree_bit_for_bit) { checkAgainstCpython(program, randomOperands(400)); }

BOOST_AUTO_TEST_CASE(agree_on_zeros_infinities_and_nan) { checkAgainstCpython(specialValuesProgram, ""); }

BOOST_AUTO_TEST_SUITE_END()
