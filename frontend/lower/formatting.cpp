// f-strings, `%` and `.format`. The format is read at compile time, so a program pays only for the conversions that
// it names.
#include "frontend/lower/lowering.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {

struct FormatSpec {
  char fill = ' ', align = 0, sign = 0, grouping = 0, kind = 0;
  bool alternate = false, zeroPads = false;
  std::optional<Value> width, precision;
};

namespace {

/// Stands in a specification for a number that the run supplies.
constexpr char placeholder = '\1';
/// Stands for the number of the next `{}` once a field has named its own.
constexpr size_t numberedByHand = SIZE_MAX;

char takeOneOf(llvm::StringRef& text, llvm::StringRef choices) {
  if (text.empty() || !choices.contains(text[0]))
    return 0;
  return std::exchange(text, text.drop_front())[0];
}

std::optional<int64_t> takeNumber(llvm::StringRef& text) {
  uint16_t number = 0;
  return text.consumeInteger(10, number) ? std::nullopt : std::optional<int64_t>(number);
}

/// How many values a `%` format takes: one for each field, and one for each `*` in it.
size_t valuesTakenBy(llvm::StringRef format) {
  size_t values = 0;
  while (format.contains('%')) {
    format = format.split('%').second;
    if (!format.consume_front("%"))
      values += 1 + format.take_until(llvm::isAlpha).count('*');
  }
  return values;
}

bool isPowerOfTwoBase(char kind) { return llvm::StringRef("bxXo").contains(kind); }

/// Whether Python lets the flags of `spec` go with this format letter.
bool suits(const FormatSpec& spec, char kind) {
  if (kind == 's' || kind == 'c')
    return !spec.sign && !spec.alternate && !spec.grouping && (kind == 's' ? spec.align != '=' : !spec.precision);
  return spec.grouping != ',' || !isPowerOfTwoBase(kind);
}

} // namespace

Value Lowering::applyFormat(const Value& anyValue, const FormatSpec& spec) {
  return dispatch(anyValue, [&](const Value& value) {
    bool isFloat = classOf(value.type)->inherits(hookClass("float")), isNumber = isFloat || value.type->isInteger();
    char kind = spec.kind ? spec.kind : value.type->isInteger() ? 'd' : isFloat ? 'r' : 's';
    Value precision = spec.precision.value_or(integer(-1)), body;
    if (!suits(spec, kind))
      return typeError("the flags of this format do not go with `" + llvm::Twine(kind) + "`");
    if (kind == 's' && describe(value.type) == "str")
      body = spec.precision ? callMethod(value, "__getslice__", {none(), precision, none()}) : value;
    else if (llvm::StringRef("dbxXo").contains(kind) && value.type->isInteger() && !spec.precision)
      body = callHook("_format_int", {value, integer(kind), boolean(spec.alternate)});
    else if (kind == 'c' && value.type->isInteger())
      body = callHook("chr", {value});
    else if (llvm::StringRef("fFeEgG%r").contains(kind) && isNumber && !spec.alternate)
      body = callMethod(callHook("_to_float", {value}), "_format", {integer(kind), precision});
    else
      return typeError("nz cannot format `" + describe(value.type) + "` in this way");
    if (spec.sign && spec.sign != '-')
      body = callHook("_with_sign", {body, text({&spec.sign, 1})});
    char align = spec.align ? spec.align : !isNumber ? '<' : spec.zeroPads ? '=' : '>';
    if (kind == 'c' && align == '=')
      align = '>'; // The character may look like a sign.
    Value prefixSize = integer(spec.alternate && isPowerOfTwoBase(kind) ? 2 : 0);
    if (spec.grouping) {
      Value separator = text({&spec.grouping, 1}), group = integer(isPowerOfTwoBase(kind) ? 4 : 3);
      body = callHook("_group_digits", {body, prefixSize, separator, group});
      if (spec.width && spec.fill == '0' && align == '=')
        body = callHook("_pad_groups", {body, prefixSize, separator, group, *spec.width});
    }
    return spec.width ? callHook("_pad", {body, *spec.width, text({&spec.fill, 1}), integer(align), prefixSize}) : body;
  });
}

/// Gives something whose `str` is the formatted text.
Value Lowering::convertAndFormat(Value value, llvm::StringRef conversion, llvm::ArrayRef<Piece> pieces) {
  if (!conversion.empty() && conversion != "s" && conversion != "r")
    return error("nz cannot compile the conversion `!" + conversion + "`");
  if (!conversion.empty())
    value = callHook(conversion == "s" ? "str" : "repr", {value});
  std::string written;
  llvm::SmallVector<Value, 2> numbers;
  for (const Piece& piece : llvm::reverse(pieces)) {
    // `True` would be spelled out.
    if (piece.value ? piece.value->type->holds(TypeKind::Bool) : llvm::is_contained(piece.text, placeholder))
      return error("nz cannot read this format");
    written.insert(0, piece.value ? std::string(1, placeholder) : piece.text);
    if (piece.value)
      numbers.push_back(*piece.value);
  }
  if (written.empty())
    return value;
  llvm::StringRef rest = written;
  auto number = [&]() -> std::optional<Value> {
    if (takeOneOf(rest, {&placeholder, 1}))
      return callHook("_natural", {numbers.pop_back_val()});
    std::optional<int64_t> literal = takeNumber(rest);
    return literal ? std::optional(integer(*literal)) : std::nullopt;
  };
  FormatSpec spec;
  bool hasFill = rest.size() > 1 && llvm::StringRef("<>=^").contains(rest[1]) && rest[0] != placeholder;
  if (hasFill)
    spec.fill = takeOneOf(rest, rest);
  spec.align = takeOneOf(rest, "<>=^");
  spec.sign = takeOneOf(rest, "+- ");
  spec.alternate = takeOneOf(rest, "#");
  spec.zeroPads = takeOneOf(rest, "0");
  if (spec.zeroPads && !hasFill)
    spec.fill = '0';
  spec.width = number();
  spec.grouping = takeOneOf(rest, ",_");
  bool hasPoint = takeOneOf(rest, ".");
  if (hasPoint)
    spec.precision = number();
  spec.kind = takeOneOf(rest, "sdbxXocfFeEgG%");
  return rest.empty() && hasPoint == spec.precision.has_value() ? applyFormat(value, spec)
                                                                : error("nz cannot read this format");
}

Lowering::Piece Lowering::fieldPiece(const Value& anyValue, llvm::StringRef conversion, llvm::ArrayRef<Piece> spec) {
  // What runs later could change an object, so its text is taken now.
  if (!anyValue.type->holds(TypeKind::Object) && takesShortcuts())
    return {.value = convertAndFormat(anyValue, conversion, spec)};
  return {.value = dispatch(anyValue, [&](const Value& value) {
            if (conversion.empty() && hasMember(value, "__format__"))
              return callHook("_as_text", {callMethod(value, "__format__", {concatenate(spec)})});
            return callHook("str", {convertAndFormat(value, conversion, spec)});
          })};
}

std::vector<Lowering::Piece> Lowering::formatStringPieces(const Node& node) {
  std::vector<Piece> pieces;
  for (const Node& part : node.children) {
    if (part.is(Kind::String)) {
      pieces.push_back({part.value});
      continue;
    }
    Value value = evaluate(part[0]);
    pieces.push_back(fieldPiece(value, part.value, formatStringPieces(part[1])));
  }
  return pieces;
}

std::vector<Lowering::Piece> Lowering::percentPieces(llvm::StringRef format, const Value& operand) {
  size_t fields = valuesTakenBy(format), next = 0;
  bool isTuple = operand.is(TypeKind::Tuple) || classOf(operand.type) == types.longTupleClass;
  if (operand.is(TypeKind::Union) &&
      llvm::any_of(operand.type->parts, [&](TypeRef part) { return classOf(part)->inherits(hookClass("tuple")); }))
    return {{.value = error("`%` needs to know whether its operand is a tuple", "write `% (value,)`")}};
  std::vector<Value> values = isTuple || operand.isUnknown() ? unpack(operand, fields) : std::vector{operand};
  auto nextValue = [&] { return next < values.size() ? values[next++] : error("the format needs more values"); };
  std::vector<Piece> pieces;
  while (!format.empty()) {
    pieces.push_back({format.take_until([](char c) { return c == '%'; }).str()});
    format = format.drop_front(pieces.back().text.size());
    if (!format.consume_front("%"))
      break;
    if (format.consume_front("%")) {
      pieces.push_back({"%"});
      continue;
    }
    FormatSpec spec;
    while (char flag = takeOneOf(format, "-0+ #")) {
      spec.align = flag == '-' ? '<' : spec.align;
      spec.zeroPads |= flag == '0';
      spec.alternate |= flag == '#';
      spec.sign = flag == '+' || (flag == ' ' && spec.sign != '+') ? flag : spec.sign;
    }
    if (takeOneOf(format, "*"))
      spec.width = callHook("_natural", {nextValue()});
    else if (std::optional<int64_t> width = takeNumber(format))
      spec.width = integer(*width);
    if (takeOneOf(format, "."))
      spec.precision =
          takeOneOf(format, "*") ? callHook("_natural", {nextValue()}) : integer(takeNumber(format).value_or(0));
    spec.kind = takeOneOf(format, "sridxXofFeEgGc");
    Value value = spec.kind ? nextValue() : error("nz cannot read this format");
    if (llvm::StringRef("src").contains(spec.kind)) {
      value = callHook(spec.kind == 's' ? "str" : spec.kind == 'r' ? "repr" : "_one_character", {value});
      spec = {.align = spec.align,
              .kind = 's',
              .width = spec.width,
              .precision = spec.kind == 'c' ? std::nullopt : spec.precision};
    } else if (spec.kind == 'd' || spec.kind == 'i') {
      value = callHook("_whole_part", {value});
      spec.kind = 'd';
    }
    spec.fill = spec.zeroPads && !spec.align ? '0' : ' ';
    spec.align = spec.align ? spec.align : spec.zeroPads ? '=' : '>';
    bool isPlain = spec.kind == 'd' && !spec.width && !spec.precision && !spec.sign;
    pieces.push_back({.value = isPlain ? value : applyFormat(value, spec)});
  }
  if (next < values.size())
    error("the format has fewer fields than values");
  return pieces;
}

std::vector<Lowering::Piece> Lowering::bracePieces(llvm::StringRef format, const Arguments& arguments, size_t& next) {
  std::vector<Piece> pieces{{}};
  while (!format.empty()) {
    if (format[0] == '}' && !format.startswith("}}"))
      return {{.value = error("this format has a `}` that closes nothing", "write `}}`")}};
    if (format.startswith("{{") || format[0] != '{') {
      pieces.back().text += format[0];
      format = format.substr(format[0] == '{' || format[0] == '}' ? 2 : 1);
      continue;
    }
    size_t end = 0;
    for (int depth = 1; depth && ++end < format.size();)
      depth += (format[end] == '{') - (format[end] == '}');
    auto [field, spec] = format.slice(1, end).split(':');
    auto [name, conversion] = field.split('!');
    size_t index = 0;
    bool isNumbered = name.empty() || !name.getAsInteger(10, index);
    if (isNumbered && next && name.empty() == (next == numberedByHand))
      return {{.value = error("this format mixes `{}` with numbered fields", "number all of them, or none")}};
    if (name.empty())
      index = next++;
    else if (isNumbered)
      next = numberedByHand;
    auto keyword =
        llvm::find_if(arguments.keywords, [wanted = name](const auto& given) { return given.first == wanted; });
    Value value = isNumbered && arguments.spread ? callMethod(*arguments.spread, "__getitem__", {integer(index)})
                  : isNumbered && index < arguments.positional.size() ? arguments.positional[index]
                  : keyword != arguments.keywords.end()               ? keyword->second
                                                                      : error("no argument fills `{" + name + "}`");
    if (end == format.size() || field.endswith("!") || spec.count('{') > 2)
      return {{.value = error("nz cannot read this format")}};
    pieces.push_back(fieldPiece(value, conversion, bracePieces(spec, arguments, next)));
    pieces.emplace_back();
    format = format.substr(end + 1);
  }
  return pieces;
}

/// Nothing unless `node` formats a string.
std::optional<std::vector<Lowering::Piece>> Lowering::lowerPieces(const Node& node) {
  if (node.is(Kind::FormatString))
    return formatStringPieces(node);
  if (node.is(Kind::Binary) && node[1].value == "%" && node[0].is(Kind::String))
    return percentPieces(node[0].value, evaluate(node[2]));
  if (node.is(Kind::Call) && node[0].is(Kind::Attribute) && node[0][0].is(Kind::String) &&
      node[0][1].value == "format") {
    size_t next = 0;
    return bracePieces(node[0][0].value, lowerElements(node.from(1)), next);
  }
  return {};
}

Value Lowering::concatenate(llvm::ArrayRef<Piece> pieces) {
  std::optional<Value> whole;
  for (const Piece& piece : pieces) {
    if (!piece.value && piece.text.empty())
      continue;
    Value part = piece.value ? callHook("str", {*piece.value}) : text(piece.text);
    whole = whole ? binary("+", *whole, part) : part;
  }
  return whole ? *whole : text("");
}

} // namespace nzc::frontend
