#include "backends/click4/games/text_choices.h"

#include "ir/errors.h"

namespace nzc::click4 {
namespace {

using Set = PossibleValues::Set;

/// A value that no string accounts for comes from one that the game computes. Variables and memory start as 0.
bool accountsFor(llvm::ArrayRef<ConstantString> strings, const Set& set, int64_t ConstantString::*word) {
  auto isFound = [&](int64_t value) { return !value || std::ranges::count(strings, value, word); };
  return !set.isAny && (set.isLoose || llvm::all_of(set.values, isFound));
}

} // namespace

std::optional<std::string> TextChooser::stringAt(int64_t address, int64_t size) const {
  if (address < 0)
    return size_t(~address) < module.texts.size() ? std::optional(module.texts[~address]) : std::nullopt;
  if (size == 0 || size == 1)
    return std::string(size, char(address));
  if (size < 0 || size_t(address + size) > data.size())
    return {};
  return std::string(data.begin() + address, data.begin() + address + size);
}

Set TextChooser::valuesOf(ir::FunctionId function, const ir::Expr& expr) {
  if (expr.isConstant())
    return {{expr.immediate}};
  if (!possible)
    possible.emplace(module);
  return possible->of(function, expr);
}

/// Which size goes with which address is not known, but the front end has put all of a game's literals among the texts.
std::vector<ConstantString> TextChooser::findStrings(const Set& addresses, const Set& sizes) const {
  bool areAllPairsReal = addresses.values.size() == 1 || sizes.values.size() == 1;
  std::vector<ConstantString> strings;
  for (int64_t size : sizes.values)
    for (int64_t address : addresses.values) {
      std::optional<std::string> text = stringAt(address, size);
      if (!text || int64_t(text->size()) != size || (!size && !strings.empty()))
        continue;
      bool isSure =
          (areAllPairsReal && address && !addresses.isLoose) || (size == 1 && address >= ' ' && addresses.isLoose);
      if (isSure || llvm::is_contained(module.texts, *text))
        strings.push_back({address, size, std::move(*text)});
    }
  return strings;
}

llvm::Expected<TextChoices> TextChooser::choicesOf(ir::FunctionId function, llvm::ArrayRef<ir::Expr> operands) {
  const ir::Expr &address = operands[0], &size = operands[1];
  Set addresses = valuesOf(function, address), sizes = valuesOf(function, size),
      colours = valuesOf(function, operands[4]);
  TextChoices choices{{}, {colours.values.begin(), colours.values.end()}};
  if (address.isConstant() && size.isConstant())
    choices.strings = {{address.immediate, size.immediate, stringAt(address.immediate, size.immediate).value_or("")}};
  else
    choices.strings = findStrings(addresses, sizes);
  if (!accountsFor(choices.strings, addresses, &ConstantString::address) ||
      !accountsFor(choices.strings, sizes, &ConstantString::size))
    return failure("this needs one of the strings that are written out in the program, and not one that is computed");
  if (colours.isAny)
    return failure("the colour of a text must be a constant, or one of several");
  return choices;
}

} // namespace nzc::click4
