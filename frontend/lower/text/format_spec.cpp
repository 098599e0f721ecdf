#include "frontend/lower/text/format_spec.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace nzc::frontend {
namespace {

constexpr llvm::StringLiteral alignments = "<>=^";

char takeOneOf(llvm::StringRef& text, llvm::StringRef choices) {
  if (text.empty() || !choices.contains(text.front()))
    return 0;
  return std::exchange(text, text.drop_front()).front();
}

std::optional<Amount> takeAmount(llvm::StringRef& text, char supplied) {
  if (takeOneOf(text, {&supplied, 1}))
    return Amount{};
  uint16_t number = 0;
  return text.consumeInteger(10, number) ? std::nullopt : std::optional(Amount{number});
}

} // namespace

bool FormatSpec::isAllowed() const {
  if (letter == 's' || letter == 'c')
    return !sign && !alternate && !grouping && (letter == 's' ? align != '=' : !precision);
  return grouping != ',' || !isInPowerOfTwo();
}

std::optional<FormatSpec> readBraceSpec(llvm::StringRef text) {
  FormatSpec spec;
  bool hasFill = text.size() > 1 && alignments.contains(text[1]) && text.front() != suppliedAmount;
  if (hasFill)
    spec.fill = takeOneOf(text, text);
  spec.align = takeOneOf(text, alignments);
  spec.sign = takeOneOf(text, "+- ");
  spec.alternate = takeOneOf(text, "#");
  spec.zeroPads = takeOneOf(text, "0");
  if (spec.zeroPads && !hasFill)
    spec.fill = '0';
  spec.width = takeAmount(text, suppliedAmount);
  spec.grouping = takeOneOf(text, ",_");
  bool hasPoint = takeOneOf(text, ".");
  if (hasPoint)
    spec.precision = takeAmount(text, suppliedAmount);
  spec.letter = takeOneOf(text, "sdbxXocfFeEgG%");
  return text.empty() && hasPoint == spec.precision.has_value() ? std::optional(spec) : std::nullopt;
}

std::optional<FormatSpec> takePercentSpec(llvm::StringRef& text) {
  FormatSpec spec;
  while (char flag = takeOneOf(text, "-0+ #")) {
    if (flag == '-')
      spec.align = '<';
    if (flag == '+' || (flag == ' ' && spec.sign != '+'))
      spec.sign = flag;
    spec.zeroPads |= flag == '0';
    spec.alternate |= flag == '#';
  }
  spec.width = takeAmount(text, '*');
  if (takeOneOf(text, "."))
    spec.precision = takeAmount(text, '*').value_or(Amount{0});
  spec.letter = takeOneOf(text, "sridxXofFeEgGc");
  if (!spec.letter)
    return {};
  // Text takes no flag but `-`.
  if (llvm::StringRef("src").contains(spec.letter))
    spec = {.align = spec.align, .letter = spec.letter, .width = spec.width, .precision = spec.precision};
  if (spec.letter == 'i')
    spec.letter = 'd';
  if (!spec.align) {
    spec.fill = spec.zeroPads ? '0' : ' ';
    spec.align = spec.zeroPads ? '=' : '>';
  }
  return spec;
}

size_t valuesTakenBy(llvm::StringRef percentFormat) {
  size_t values = 0;
  for (llvm::StringRef rest = percentFormat; rest.contains('%');) {
    rest = rest.split('%').second;
    if (!rest.consume_front("%"))
      values += 1 + rest.take_until(llvm::isAlpha).count('*');
  }
  return values;
}

bool hasOnlyPlainTextFields(llvm::StringRef percentFormat) {
  return llvm::Regex(R"(^([^%]|%%|%[-0+ #]*[0-9]{0,2}(\.[0-9]{0,2})?[sr])*$)").match(percentFormat);
}

} // namespace nzc::frontend
