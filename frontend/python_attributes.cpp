#include "frontend/python_attributes.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {
namespace {

// Each list is names with a space after each.

/// The special methods that the table tells of, without their underscores. `object` has none of them.
constexpr llvm::StringLiteral protocols =
    "abs bool call contains delitem enter exit float getitem index int invert iter len neg next pos reversed round "
    "setitem ";

struct Attributes {
  llvm::StringLiteral className, protocols, ordinary;
};

constexpr Attributes attributesOfClasses[] = {
    {"_None", "bool ", ""},
    {"bool", "abs bool float index int invert neg pos round ",
     "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag numerator real to_bytes "},
    {"int", "abs bool float index int invert neg pos round ",
     "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag numerator real to_bytes "},
    {"float", "abs bool float int neg pos round ", "as_integer_ratio conjugate fromhex hex imag is_integer real "},
    {"str", "contains getitem iter len ",
     "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha "
     "isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust "
     "lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit "
     "rstrip split splitlines startswith strip swapcase title translate upper zfill "},
    {"bytes", "contains getitem iter len ",
     "capitalize center count decode endswith expandtabs find fromhex hex index isalnum isalpha isascii isdigit "
     "islower isspace istitle isupper join ljust lower lstrip maketrans partition removeprefix removesuffix "
     "replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title "
     "translate upper zfill "},
    {"bytearray", "contains delitem getitem iter len setitem ",
     "append capitalize center clear copy count decode endswith expandtabs extend find fromhex hex index insert "
     "isalnum isalpha isascii isdigit islower isspace istitle isupper join ljust lower lstrip maketrans partition "
     "pop remove removeprefix removesuffix replace reverse rfind rindex rjust rpartition rsplit rstrip split "
     "splitlines startswith strip swapcase title translate upper zfill "},
    {"list", "contains delitem getitem iter len reversed setitem ",
     "append clear copy count extend index insert pop remove reverse sort "},
    {"tuple", "contains getitem iter len ", "count index "},
    {"dict", "contains delitem getitem iter len reversed setitem ",
     "clear copy fromkeys get items keys pop popitem setdefault update values "},
    {"set", "contains iter len ",
     "add clear copy difference difference_update discard intersection intersection_update isdisjoint issubset "
     "issuperset pop remove symmetric_difference symmetric_difference_update union update "},
    {"frozenset", "contains iter len ",
     "copy difference intersection isdisjoint issubset issuperset symmetric_difference union "},
    {"range", "bool contains getitem iter len reversed ", "count index start step stop "},
    {"deque", "contains delitem getitem iter len reversed setitem ",
     "append appendleft clear copy count extend extendleft index insert maxlen pop popleft remove reverse rotate "},
    {"Exception", "", "add_note args with_traceback "},
};

bool isIn(llvm::StringRef list, llvm::StringRef name) { return llvm::is_contained(llvm::split(list, ' '), name); }

const Attributes* attributesOf(const Class& builtin) {
  const Attributes* row = llvm::find_if(
      attributesOfClasses, [&](const Attributes& each) { return each.className == builtin.asShown().name; });
  return row == std::end(attributesOfClasses) ? nullptr : row;
}

} // namespace

std::optional<bool> hasInPython(const Class& owner, llvm::StringRef name) {
  bool isSpecial = isSpecialName(name);
  llvm::StringRef bareName = isSpecial ? name.drop_front(2).drop_back(2) : name;
  if (isSpecial && !isIn(protocols, bareName))
    return {};
  const Class* builtin = owner.builtinClass();
  if (!builtin)
    return false;
  // A named tuple has more of these than nz gives it.
  if (builtin->role.is(Hook::Tuple) && owner.isUsers() && bareName.startswith("_"))
    return {};
  const Attributes* row = attributesOf(*builtin);
  return row ? std::optional(isIn(isSpecial ? row->protocols : row->ordinary, bareName)) : std::nullopt;
}

bool isSealedInPython(const Class& owner) { return !owner.isUsers() && !owner.isException() && attributesOf(owner); }

} // namespace nzc::frontend
