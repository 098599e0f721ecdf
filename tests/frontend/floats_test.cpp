// The library's floats and other numbers against CPython itself, on seeded random operands and on the special ones.
#include "tests/support/testing.h"

#include <llvm/ADT/StringExtras.h>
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

/// The C library rounds these to the nearest float nearly always.
constexpr const char* functionsProgram = R"(from math import *
for _ in range(int(input())):
    a, b = map(float, input().split())
    size, unit = abs(a) or 1.0, fmod(b, 1)
    print(sin(a), cos(a), tan(a), atan(a), atan2(a, b), asin(unit), acos(unit), hypot(a, b), log(size), log2(size))
    print(exp(fmod(b, 700)), exp2(fmod(b, 1000)), size ** (unit / 2), (1.5 + unit) ** int(fmod(a, 700)))
)";

constexpr const char* roughFunctionsProgram = R"(from math import *
for _ in range(int(input())):
    a, b = map(float, input().split())
    size, unit, power = abs(a) or 1.0, fmod(b, 1), fmod(b, 700)
    print(log10(size), log1p(size), log1p(unit), expm1(power), cbrt(a))
    print(sinh(power), cosh(power), tanh(a), asinh(a), acosh(1 + size), atanh(unit))
)";

constexpr const char* functionsAtLimitsProgram = R"(from math import *
values = [float(word) for word in "0 -0 1 -1 4 0.25 inf -inf nan".split()]
for a in values:
    print(f"{exp(a):g} {expm1(a):g} {cbrt(a):g} {atan(a):g} {sinh(a):g} {cosh(a):g} {tanh(a):g} {asinh(a):g}")
    if not a <= 0:
        print(log2(a), f"{log1p(a):g}")
    if not abs(a) > 1:
        print(f"{sin(a):g} {cos(a):g} {tan(a):g} {asin(a):g} {acos(a):g}")
    for b in values:
        print(f"{atan2(a, b):g} {hypot(a, b):g}", "" if (a, b) in ((0, -1), (-1, 0.25)) else f"{a**b:g}")
print([log10(10.0**n) for n in range(23)], [log2(2.0**n) for n in range(-1074, 1024, 233)])
)";

constexpr const char* decimalsProgram = R"(from decimal import Decimal, getcontext
modes = "HALF_EVEN HALF_UP HALF_DOWN DOWN UP FLOOR CEILING 05UP".split()
for line in range(int(input())):
    getcontext().prec, getcontext().rounding = (28, 3, 40)[line % 3], "ROUND_" + modes[line % 8]
    a, b = map(Decimal, input().split())
    print(a, -a, a + b, a - b, a * b, a < b, a == float(a), abs(a).sqrt(), hash(a), a.normalize(), f"{a:.2f}")
    if b:
        print(a / b, b ** (line % 9 - 4), divmod(a, b) if a.adjusted() < b.adjusted() + 2 else "")
    if a.adjusted() < 1:
        print(round(a, 1), round(a), int(a))
)";

constexpr const char* fractionsAndComplexProgram = R"(import cmath
from fractions import Fraction
for _ in range(int(input())):
    x, y = [float(word) % 50 - 25 for word in input().split()]
    a, b = Fraction(x).limit_denominator(999), Fraction(y).limit_denominator(9999) or Fraction("1/3")
    print(a, a + b, a - b, a * b, a / b, divmod(a, b), round(a, 1), a < b, a < float(a), a == x, hash(a), a + y)
    z, w = complex(x, y), complex(f"{y}-0.5j")
    print(z - w, z * w, z / w, w**-3, hash(z), cmath.isclose(cmath.sqrt(z) ** 2, z), cmath.isclose(cmath.exp(cmath.log(w)), w))
    print(cmath.isclose(cmath.rect(*cmath.polar(z)), z), cmath.isclose(w**0.5, cmath.sqrt(w)))
)";

constexpr const char* arraysProgram = R"(from array import array
from copy import deepcopy
from decimal import Decimal
singles = array("f", [1e-45, 7e-46, 3.4028235e38, 3.4028236e38, 16777217])
for _ in range(int(input())):
    singles.extend(map(float, input().split()))
print(singles, array("d", [1, True]) * 2, singles[::50].tolist())
twin, price = deepcopy((singles, Decimal("1.50")))
print(twin.pop(), len(singles), price)
)";

constexpr const char* errorsProgram = R"(import cmath, math
for attempt in (lambda: math.log(0), lambda: math.acos(2), lambda: math.sin(math.inf), lambda: math.pow(-8, 0.3),
                lambda: 1j / 0, lambda: cmath.log(2, 1)):
    try:
        print(attempt())
    except (ValueError, ZeroDivisionError) as error:
        print(repr(error))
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

/// Ours, and CPython's.
std::pair<std::string, std::string> outputsOf(const char* source, const std::string& input) {
  Folder folder;
  folder.write("floats.py", source);
  driver::Job job = jobFor(source);
  job.language.intBits = 64;
  Transcript theirs = folder.shell("python3 floats.py", input);
  BOOST_REQUIRE_EQUAL(theirs.status, 0);
  return {run(job, input).output, theirs.output};
}

/// Checks that no number is further from CPython's than so many floats, and gives the share that differ at all.
double shareUnlikeCpython(const char* source, const std::string& input, int64_t greatestDistance) {
  auto [ours, theirs] = outputsOf(source, input);
  llvm::SmallVector<llvm::StringRef> ourWords, theirWords;
  llvm::SplitString(ours, ourWords);
  llvm::SplitString(theirs, theirWords);
  BOOST_REQUIRE_EQUAL(ourWords.size(), theirWords.size());
  auto bitsOf = [](llvm::StringRef word) { return std::bit_cast<uint64_t>(std::strtod(word.str().c_str(), nullptr)); };
  double unlike = 0;
  for (auto [our, their] : llvm::zip(ourWords, theirWords)) {
    auto distance = int64_t(bitsOf(our) - bitsOf(their));
    BOOST_CHECK_MESSAGE(-greatestDistance <= distance && distance <= greatestDistance,
                        our.str() + " is not " + their.str());
    unlike += our != their;
  }
  return unlike / double(ourWords.size());
}

void checkAgainstCpython(const char* source, const std::string& input) {
  auto [ours, theirs] = outputsOf(source, input);
  auto [a, b] = std::ranges::mismatch(ours, theirs);
  BOOST_CHECK_EQUAL(ours.substr(std::max<long>(a - ours.begin() - 40, 0), 80),
                    theirs.substr(std::max<long>(b - theirs.begin() - 40, 0), 80));
}

} // namespace

BOOST_AUTO_TEST_SUITE(frontend_floats)

BOOST_AUTO_TEST_CASE(agree_bit_for_bit) { checkAgainstCpython(program, randomOperands(400)); }

BOOST_AUTO_TEST_CASE(agree_on_zeros_infinities_and_nan) { checkAgainstCpython(specialValuesProgram, ""); }

BOOST_AUTO_TEST_CASE(functions_nearly_always_agree) {
  BOOST_CHECK_LT(shareUnlikeCpython(functionsProgram, randomOperands(200), 1), 0.005);
  BOOST_CHECK_LT(shareUnlikeCpython(roughFunctionsProgram, randomOperands(100), 4), 0.25);
}

BOOST_AUTO_TEST_CASE(functions_agree_at_their_limits) { checkAgainstCpython(functionsAtLimitsProgram, ""); }

BOOST_AUTO_TEST_CASE(decimals_agree) { checkAgainstCpython(decimalsProgram, randomOperands(100)); }

BOOST_AUTO_TEST_CASE(fractions_and_complex_numbers_agree) {
  checkAgainstCpython(fractionsAndComplexProgram, randomOperands(100));
}

BOOST_AUTO_TEST_CASE(arrays_round_alike) { checkAgainstCpython(arraysProgram, randomOperands(100)); }

BOOST_AUTO_TEST_CASE(errors_are_caught_alike) { checkAgainstCpython(errorsProgram, ""); }

BOOST_AUTO_TEST_SUITE_END()
