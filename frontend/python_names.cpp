#include "frontend/python_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace nzc::frontend {
namespace {

// Each list is names with a space after each.

constexpr llvm::StringLiteral builtinsThatAreLacking =
    "BaseExceptionGroup Ellipsis ExceptionGroup __doc__ __file__ __import__ aiter anext ascii breakpoint "
    "compile copyright credits dir eval exec globals help id license locals memoryview vars ";

constexpr llvm::StringLiteral standardModules =
    "abc aifc argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect builtins bz2 "
    "cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall concurrent "
    "configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal "
    "difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput "
    "fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib "
    "heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword "
    "lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder "
    "multiprocessing netrc nis nntplib ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib "
    "pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd "
    "py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter "
    "runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket "
    "socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct "
    "subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap "
    "threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types "
    "typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser wsgiref xdrlib xml xmlrpc "
    "zipapp zipfile zipimport zlib zoneinfo ";

constexpr llvm::StringLiteral packagesOfJudges =
    "atcoder bitarray cython gmpy2 more_itertools mpmath networkx numba numpy pandas pulp pypyjit scipy shapely "
    "sklearn sortedcontainers sympy torch ";

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> namesOfModules[] = {
    {"array", "ArrayType array typecodes "},
    {"bisect", "bisect bisect_left bisect_right insort insort_left insort_right "},
    {"cmath", "acos acosh asin asinh atan atanh cos cosh e exp inf infj isclose isfinite isinf isnan log log10 nan "
              "nanj phase pi polar rect sin sinh sqrt tan tanh tau "},
    {"collections", "ChainMap Counter OrderedDict UserDict UserList UserString defaultdict deque namedtuple abc "},
    {"copy", "Error copy deepcopy "},
    {"decimal", "BasicContext Clamped Context ConversionSyntax Decimal DecimalException DecimalTuple DefaultContext "
                "DivisionByZero DivisionImpossible DivisionUndefined ExtendedContext FloatOperation HAVE_CONTEXTVAR "
                "HAVE_THREADS Inexact InvalidContext InvalidOperation MAX_EMAX MAX_PREC MIN_EMIN MIN_ETINY Overflow "
                "ROUND_05UP ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN ROUND_HALF_EVEN ROUND_HALF_UP "
                "ROUND_UP Rounded Subnormal Underflow getcontext localcontext setcontext "},
    {"fractions", "Fraction "},
    {"functools",
     "WRAPPER_ASSIGNMENTS WRAPPER_UPDATES cache cached_property cmp_to_key lru_cache partial partialmethod reduce "
     "singledispatch singledispatchmethod total_ordering update_wrapper wraps "},
    {"heapq", "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest "},
    {"itertools",
     "accumulate chain combinations combinations_with_replacement compress count cycle dropwhile filterfalse "
     "groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest "},
    {"math",
     "acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e erf erfc exp exp2 "
     "expm1 fabs factorial floor fmod frexp fsum gamma gcd hypot inf isclose isfinite isinf isnan isqrt lcm ldexp "
     "lgamma log log10 log1p log2 modf nan nextafter perm pi pow prod radians remainder sin sinh sqrt tan tanh "
     "tau trunc ulp "},
    {"operator",
     "abs add and_ attrgetter call concat contains countOf delitem eq floordiv ge getitem gt iadd iand iconcat "
     "ifloordiv ilshift imatmul imod imul index indexOf inv invert ior ipow irshift is_ is_not isub itemgetter "
     "itruediv ixor le length_hint lshift lt matmul methodcaller mod mul ne neg not_ or_ pos pow rshift setitem "
     "sub truediv truth xor "},
    {"queue", "Empty Full LifoQueue PriorityQueue Queue SimpleQueue "},
    {"random",
     "Random SystemRandom betavariate choice choices expovariate gammavariate gauss getrandbits getstate "
     "lognormvariate normalvariate paretovariate randbytes randint random randrange sample seed setstate shuffle "
     "triangular uniform vonmisesvariate weibullvariate "},
    {"string", "Formatter Template ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits "
               "printable punctuation whitespace "},
    {"sys", "abiflags addaudithook api_version argv audit base_exec_prefix base_prefix breakpointhook "
            "builtin_module_names byteorder call_tracing copyright displayhook dont_write_bytecode exc_info excepthook "
            "exception exec_prefix executable exit flags float_info float_repr_style get_asyncgen_hooks "
            "get_coroutine_origin_tracking_depth get_int_max_str_digits getallocatedblocks getdefaultencoding "
            "getdlopenflags getfilesystemencodeerrors getfilesystemencoding getprofile getrecursionlimit getrefcount "
            "getsizeof getswitchinterval gettrace hash_info hexversion implementation int_info intern is_finalizing "
            "maxsize maxunicode meta_path modules orig_argv path path_hooks path_importer_cache platform platlibdir "
            "prefix pycache_prefix set_asyncgen_hooks set_coroutine_origin_tracking_depth set_int_max_str_digits "
            "setdlopenflags setprofile setrecursionlimit setswitchinterval settrace stderr stdin stdlib_module_names "
            "stdout thread_info unraisablehook version version_info warnoptions "},
    {"typing",
     "AbstractSet Annotated Any AnyStr AsyncContextManager AsyncGenerator AsyncIterable AsyncIterator Awaitable "
     "BinaryIO ByteString Callable ChainMap ClassVar Collection Concatenate Container ContextManager Coroutine "
     "Counter DefaultDict Deque Dict Final ForwardRef FrozenSet Generator Generic Hashable IO ItemsView Iterable "
     "Iterator KeysView List Literal LiteralString Mapping MappingView Match MutableMapping MutableSequence "
     "MutableSet NamedTuple Never NewType NoReturn NotRequired Optional OrderedDict ParamSpec ParamSpecArgs "
     "ParamSpecKwargs Pattern Protocol Required Reversible Self Sequence Set Sized SupportsAbs SupportsBytes "
     "SupportsComplex SupportsFloat SupportsIndex SupportsInt SupportsRound TYPE_CHECKING Text TextIO Tuple Type "
     "TypeAlias TypeGuard TypeVar TypeVarTuple TypedDict Union Unpack ValuesView assert_never assert_type cast "
     "clear_overloads dataclass_transform final get_args get_origin get_overloads get_type_hints is_typeddict "
     "no_type_check no_type_check_decorator overload reveal_type runtime_checkable "},
    {"__future__",
     "absolute_import annotations barry_as_FLUFL division generator_stop generators nested_scopes print_function "
     "unicode_literals with_statement "},
};

bool isIn(llvm::StringRef list, llvm::StringRef name) {
  return !name.empty() && llvm::is_contained(llvm::split(list, ' '), name);
}

} // namespace

bool isPythonBuiltin(llvm::StringRef name) { return isIn(builtinsThatAreLacking, name); }

bool isPythonModule(llvm::StringRef name) {
  auto [package, inner] = name.split('.');
  if (!inner.empty() && !pythonNamesOf(package).empty())
    return name == "collections.abc";
  return isIn(standardModules, package) || isIn(packagesOfJudges, package);
}

llvm::SmallVector<llvm::StringRef> pythonNamesOf(llvm::StringRef module) {
  llvm::SmallVector<llvm::StringRef> names;
  for (auto [known, list] : namesOfModules)
    if (known == module)
      llvm::SplitString(list, names);
  return names;
}

llvm::StringRef adviceFor(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases("eval", "exec", "compile",
             "to read a number, write `int(s)`; compute an expression with `if` and operators")
      .Cases("numpy", "scipy", "numba", "use lists and loops")
      .Case("re", "use `in`, `find`, `startswith`, `replace` or `split`")
      .Cases("datetime", "time", "calendar", "count days and seconds with integers")
      .Case("statistics", "use `sum` and `sorted`")
      .Cases("decimal.localcontext", "decimal.setcontext", "decimal.Context",
             "set `getcontext().prec` and `getcontext().rounding`")
      .Cases("math.gamma", "math.lgamma", "use `math.factorial`, or a sum of logarithms")
      .Case("dataclasses", "nz has `@dataclass` and `field`, with literal options and bases from the same file")
      .Case("collections.namedtuple", "write `Name = namedtuple(...)` with literal names")
      .Case("sys.path", "give nzc the folder with -I")
      .Case("...", "write `None`, or `pass` for a statement")
      .Case("__new__", "use `__init__`")
      .Cases("__getattribute__", "__setattr__", "__get__", "__set__", "use a `property`, or a method")
      .Case("__del__", "call a method when the object is done with")
      .Cases("async", "await", "use plain functions")
      .Default("docs/language.md lists what nz has");
}

} // namespace nzc::frontend
