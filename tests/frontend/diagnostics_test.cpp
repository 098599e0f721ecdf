#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

std::string errorIn(const std::string& source) { return errorOf(driver::buildModule(jobFor(source))); }

void checkError(const std::string& source, llvm::StringRef start, llvm::StringRef advice = "") {
  std::string error = errorIn(source);
  BOOST_CHECK_MESSAGE(llvm::StringRef(error).startswith(("test.nz:" + start).str()) && mentions(error, advice), error);
}

std::string repeated(const std::string& part, int times) {
  std::string text;
  while (times--)
    text += part;
  return text;
}

} // namespace

BOOST_AUTO_TEST_SUITE(frontend_diagnostics)

BOOST_AUTO_TEST_CASE(show_the_line_a_caret_and_advice) {
  BOOST_CHECK(llvm::StringRef(errorIn("s = input()\nprint(1 + eval(s))"))
                  .startswith("test.nz:2:11: error: nz cannot compile `eval`\n    2 | print(1 + eval(s))\n      |      "
                              "     ^~~~\nnote: to read a number"));
}

BOOST_AUTO_TEST_CASE(start_at_the_parenthesis_that_an_expression_starts_with) {
  std::string error = errorIn("n = int(input())\nprint((n + 1) * None)");
  BOOST_CHECK(mentions(error, "test.nz:2:7: error") && mentions(error, " ^" + std::string(13, '~')));
}

BOOST_AUTO_TEST_CASE(come_several_at_a_time) {
  BOOST_CHECK_EQUAL(llvm::StringRef(errorIn("x = = 1\nif x\n  pass\ny = 2 +\n")).count("error:"), 3U);
  BOOST_CHECK_EQUAL(llvm::StringRef(errorIn("print(a)\nprint(1 + 'x')\nprint([1].size)")).count("error:"), 3U);
}

BOOST_AUTO_TEST_CASE(name_mistakes_of_syntax) {
  checkError("print(1", "1:6: error: this bracket is never closed");
  checkError("s = 'abc", "1:5: error: this string is never closed");
  checkError("if 1:\nprint(1)", "2:1: error: expected an indented block");
  checkError("if 1:\n    x = 1\n  y = 2", "3:3: error: this indentation matches no");
  checkError("if 1:\n\tx = 1\n        y = 2", "3:9: error: tabs and spaces");
  checkError("break", "1:1: error: `break` is outside a loop");
}

BOOST_AUTO_TEST_CASE(name_what_nz_lacks_and_the_way_around) {
  checkError("async def f():\n  pass", "1:1: error: nz cannot compile `async`", "plain functions");
  checkError("def f():\n  try: yield 1\n  finally: pass\nlist(f())", "2:8: error: nz cannot compile a `yield` under");
  checkError("try: pass\nexcept int: pass", "2:8: error: `except` needs a class of exceptions");
  checkError("try: pass\nexcept: pass\nexcept KeyError: pass",
             "2:1: error: an `except` without a class must come last");
  checkError("try: pass\nx = 1", "2:1: error: expected `except` or `finally`");
  checkError("with 1: pass", "1:6: error: `with` needs `__enter__` and `__exit__`");
  checkError("match 1:\n  case x: pass\n  case 1: pass", "2:8: error: this matches anything");
  checkError("match 1:\n  case [x] | [y]: pass", "2:14: error: each alternative must assign the same names");
  checkError("match 1:\n  case 1 + 2: pass", "2:8: error: this is not a pattern");
  checkError("import numpy as np\nnp.zeros(3)", "2:1: error: nz cannot compile `numpy`", "lists");
  checkError("from re import match\nmatch('a', 'b')", "2:1: error: nz cannot compile `re`", "`find`");
  checkError("import decimal\ndecimal.Context(5)", "2:1: error: nz cannot compile `decimal.Context`",
             "`getcontext().prec`");
  checkError("from decimal import *\nprint(f'{Decimal(1):e}')", "2:1: error: nz cannot format `Decimal`");
  checkError("from array import array\nprint(bytes(array('d')))", "2:7: error: nz does not keep the bytes");
  checkError("from math import *\nprint(erf(1))", "2:7: error: nz cannot compile `math.erf`");
  checkError("import math\nprint(math.gamma(2))", "2:7: error: nz cannot compile `math.gamma`", "factorial");
  checkError("print(2**40)", "1:7: error: this constant does not fit", "--int-bits=64");
  checkError("x: u8 = int(input())", "1:1: error: `int` does not fit in `u8`", "`u8(...)`");
  checkError("import click4", "1:1: error: the `click4` module needs", "--target=click4");
}

BOOST_AUTO_TEST_CASE(refuse_what_cpython_refuses) {
  checkError("def f(a, a): pass", "1:10: error: two parameters are named `a`");
  checkError("def f(a=1, b): pass", "1:12: error: a parameter without a default");
  checkError("print(end='', 1)", "1:15: error: an argument without a name");
  checkError("def f():\n  x = 1\n  global x", "3:10: error: `x` is used before this declaration");
  checkError("x = 1\nglobal x", "2:8: error: `x` is used before this declaration");
  checkError("def f(**k, a): pass", "1:12: error: this parameter cannot stand here");
  checkError("def f():\n  for x in ():\n    pass\n  else:\n    break", "5:5: error: `break` is outside a loop");
  checkError("if 0:\n  *a, *b = ()", "2:7: error: this cannot be assigned to");
  checkError("print(f\"{'\\t'}\")", "1:10: error: Python 3.11 allows no backslash");
  checkError("\uFF41 = 1", "1:1: error: this name has a symbol or a variant of a letter");
  checkError("class A: pass\nclass B(A): pass\nclass C(A, B): pass", "3:1: error: Python finds no order for the bases");
  std::string loops;
  for (int depth = 0; depth <= 20; ++depth)
    loops += std::string(depth, ' ') + "while 0:\n";
  checkError(loops + std::string(21, ' ') + "pass", "21:21: error: Python allows only 20");
  checkError("match {}:\n  case {1: x, 1: y}: pass", "2:15: error: the pattern has this key twice");
  checkError("class A:\n  __match_args__ = ('x',)\n  x = 1\nmatch A():\n  case A(1, x=1): pass",
             "5:8: error: the pattern has `x` twice");
  std::string dataclass = "from dataclasses import dataclass\n";
  checkError(dataclass + "row = []\n@dataclass\nclass A:\n  x: list = row", "5:13: error: the default of a field",
             "default_factory");
  checkError(dataclass + "@dataclass(order=True, eq=False)\nclass A: pass\nA()",
             "4:1: error: nz cannot compile `dataclasses`");
  checkError(dataclass + "@dataclass(frozen=True)\nclass A:\n  x: int\n@dataclass\nclass B(A): pass\nB(1)",
             "7:1: error: nz cannot compile `dataclasses`");
  checkError("import helpr", "1:1: error: there is no module `helpr`");
  checkError("from math import sqr", "1:1: error: `math` has no `sqr`");
  checkError("def f(a, /): pass\nf(a=1)", "2:1: error: `f` needs a value for `a`");
  checkError("[1].append(item=2)", "1:1: error: `list.append` needs a value");
  checkError("class A:\n  def f(self, other: A): pass", "2:22: error: `A` is not defined", "quotes");
  checkError("print(str.upper(b'a'))", "1:7: error: a method of `str` cannot work on `bytes`");
  checkError("print(1, end=5)", "1:1: error: `sep=` and `end=` need a string");
  checkError("class A:\n  def __bool__(self): return 1\nif A(): pass", "3:4: error: `__bool__` must return");
  checkError("class A:\n  __slots__ = ['x']\nA().y = 1", "3:1: error: `y` is not among the `__slots__`");
  checkError("class A:\n  @property\n  def x(self): return 1\nA().x = 1", "4:1: error: the property `x` has no setter");
}

BOOST_AUTO_TEST_CASE(refuse_what_would_be_ignored) {
  for (std::string name : {"__del__", "__delattr__", "__setattr__", "__get__", "__new__", "__set_name__", "__odd__"})
    checkError("class A:\n  def " + name + "(self): pass\nA()", "3:1: error: nz cannot compile `" + name + "`");
  checkError("class A:\n  def __init_subclass__(cls): print(1)", "1:1: error: nz cannot compile `__init_subclass__`");
  checkError("print(hash(int) != hash(list))", "1:7: error: nz has no `hash` of this");
  checkError("class A(str):\n  print(1)", "1:1: error: nz cannot compile `class A(str)`");
  checkError("class A(list):\n  def __len__(self): return 1\nA()", "3:1: error: nz cannot compile `A.__len__`");
  checkError("class A(set): pass\nprint(A())", "2:1: error: in nz, `A` cannot inherit `__repr__`");
  checkError("from dataclasses import dataclass\n@dataclass(frozen=True)\nclass A:\n  x: int\nA(1).x = 2",
             "5:1: error: `A` is frozen");
  checkError("from dataclasses import dataclass\n@dataclass(eq=1 > 0)\nclass A:\n  x: int\nA(1)",
             "5:1: error: nz cannot compile `dataclasses`", "literal options");
  checkError("from collections import namedtuple\nA = namedtuple('A', input())",
             "2:5: error: nz cannot compile `collections.namedtuple`");
  checkError("print('{a}'.format(**{'a': 1}))", "1:1: error: nz cannot compile `**` in a call of `format`");
  checkError("class E(ValueError): pass\nE('x').args = ()", "2:1: error: nz cannot set `args`");
  checkError("class A: pass\nA().__class__ = A", "2:1: error: nz cannot set `__class__`");
  checkError("class A: pass\nprint(1, file=A())", "2:1: error: nz prints only to");
  checkError("x: print(1) = 2", "1:4: error: nz cannot compile an annotation that runs code");
  checkError("erf = 5\nfrom math import *\nprint(erf)", "3:1: error: nz cannot compile `math.erf`");
  checkError("class A: pass\nprint(getattr(A(), input()))", "2:7: error: nz needs a literal for the name");
  checkError("try: [].sort(1)\nexcept TypeError: pass", "1:6: error: `list.sort` is given too many arguments");
  checkError("print(getattr('', 'format_map', 0))", "1:7: error: `str` has no `format_map` in nz");
  checkError("class M:\n  def __str__(self): return ''\nclass E(ValueError, M): pass\nE()",
             "4:1: error: nz cannot compile `class E(ValueError, ...)`");
  checkError("import functools\nf = functools.wraps(len)(lambda: 0)\nprint(f.__name__)",
             "3:7: error: `function` has no `__name__`");
  checkError("print(...)", "1:1: error: nz cannot compile `...`");
  checkError("def make(): return lambda: 0\nprint(make() == make())", "2:7: error: nz does not keep the identity");
}

BOOST_AUTO_TEST_CASE(stop_where_an_identity_would_decide) {
  for (const char* source : {"a = int(input())\nprint(a is a + 0)", "n = float('nan')\nprint(n in [n])",
                             "z = complex('nan')\nprint(z in [z])",
                             "def relay(g): yield from g\ng = (n for n in (1, 2))\nnext(relay(g))\nprint(*g)",
                             "print(sorted([2.0, float('nan'), 1.0]))"})
    BOOST_CHECK_MESSAGE(run(jobFor(source), "1000\n").status == 1, source);
  BOOST_CHECK_EQUAL(run(jobFor("a = int(input())\nprint(a is a + 0, a is a + 1)"), "256\n").output, "True False\n");
}

BOOST_AUTO_TEST_CASE(stop_where_an_ended_zip_would_take_another_item) {
  auto askTwice = [](const std::string& made) {
    return run(jobFor("it = iter(range(9))\nz = " + made + "\nprint(len(list(z)))\nprint(list(z), next(it))"), "");
  };
  for (const char* made :
       {"zip(it, 'a')", "map(max, it, [1])", "enumerate(zip('ab', it, 'a'))", "zip(*[it, iter('a')])"})
    BOOST_CHECK_MESSAGE(askTwice(made).status == 1, made);
  BOOST_CHECK_EQUAL(askTwice("zip('a', it)").output, "1\n[] 1\n");
  BOOST_CHECK_EQUAL(askTwice("(pair for pair in zip(it, 'a'))").output, "1\n[] 2\n");
}

BOOST_AUTO_TEST_CASE(warn_of_a_test_that_a_sized_type_decides) {
  ir::Module module = take(driver::buildModule(jobFor("hp = u8(int(input()))\nprint(hp < 1)\nprint(hp < 0)")));
  BOOST_REQUIRE_EQUAL(module.warnings.size(), 1U);
  BOOST_CHECK_EQUAL(module.warnings[0].first.line, 3U);
  BOOST_CHECK(mentions(module.warnings[0].second, "`u8` is from 0 to 255"));
}

BOOST_AUTO_TEST_CASE(spare_what_is_never_used) {
  BOOST_CHECK_EQUAL(
      run(jobFor("import numpy\ndef f(): return eval('1')\nclass C(dict): pass\nmatch = 1\nprint(match)")).output,
      "1\n");
}

BOOST_AUTO_TEST_CASE(state_each_limit) {
  checkError("x = " + repeated("(", 5000), "1:105: error: brackets are nested more than 100 deep");
  checkError("x = " + repeated("-", 50000) + "1", "1:", "more than 1000 deep");
  checkError("x = 1" + repeated("+x", 50000), "1:", "more than 1000 deep");
  checkError("x = 9**9**9**9", "1:5: error: this constant does not fit");
  checkError(repeated("#", 9 << 20), "1:1: error: the file is larger than 8 MiB");
  checkError("def f(t): return f((t, 1))\nf(0)", "1:", "without end");
  checkError("print([0 " + repeated("for _ in (1, 'a', None, ()) ", 12) + "])", "1:", "too many copies");
  checkError("x = '\xFF'", "1:6: error: this is not UTF-8");
}

BOOST_AUTO_TEST_CASE(do_not_depend_on_how_a_file_was_saved) {
  std::string clean = take(driver::buildArtifact(jobFor("for i in range(2):\n    print(i, '''a\nb''')\n", "bf"))).bytes;
  for (const char* saved : {"\xEF\xBB\xBF"
                            "for i in range(2):\r\n    print(i, '''a\r\nb''')\r\n",
                            "for i in range(2): # 繰り返し\n\n\tprint(i,\n'''a\nb''')"})
    BOOST_CHECK(take(driver::buildArtifact(jobFor(saved, "bf"))).bytes == clean);
}

BOOST_AUTO_TEST_CASE(an_import_finds_the_file_beside_the_program) {
  driver::Job job = jobFor("import helper\nfrom helper import twice\nprint(twice(helper.base))");
  job.language.readBeside = [](llvm::StringRef name) {
    return name == "helper.nz"
               ? std::optional(Source{"helper.nz", "print('once')\nbase = 4\ndef twice(x): return x + base"})
               : std::nullopt;
  };
  BOOST_CHECK_EQUAL(run(job).output, "once\n8\n");
}

BOOST_AUTO_TEST_CASE(an_import_finds_the_modules_of_a_package) {
  llvm::StringMap<std::string> files{{"lib/__init__.py", "print('lib')\nfrom . import sizes\nLOUD = False"},
                                     {"lib/sizes.py", "print(__name__)\nSMALL = 3"},
                                     {"lib/graphs/dsu.nz",
                                      "from ..sizes import SMALL\nimport lib\nclass DSU:\n  size = SMALL\n"
                                      "  def show(self): return 'loud' if lib.LOUD else 'quiet'"},
                                     {"plain/tools.py", "def twice(x): return 2 * x"}};
  driver::Job job =
      jobFor("from lib.graphs.dsu import DSU\nimport lib.graphs.dsu, lib.sizes as sizes\nfrom plain import tools\n"
             "print(DSU().show(), lib.graphs.dsu.DSU is DSU, tools.twice(sizes.SMALL))\n"
             "lib.LOUD = True\nprint(DSU().show())");
  job.language.readBeside = [&](llvm::StringRef name) {
    return files.count(name) ? std::optional(Source{name.str(), files.lookup(name)}) : std::nullopt;
  };
  BOOST_CHECK_EQUAL(run(job).output, "lib\nlib.sizes\nquiet True 6\nloud\n");
}

BOOST_AUTO_TEST_SUITE_END()
