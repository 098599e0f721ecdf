// f-strings, `%` and `.format`. The format is read at compile time, so a program pays only for the conversions that
// it names.
#include "frontend/lower/lowering.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {

struct FormatSpec {
  char fill = ' ', align = 0, sign = '-', grouping = 0, kind = 0;
  bool alternate = false, zeroPads = false;
  std::optional<Value> width, precision;
};

namespace {

/// Stands in a specification for a number that the run supplies.
constexpr char placeholder = '\1';

char takeOneOf(llvm::StringRef& text, llvm::StringRef choices) {
  if (text.empty() || !choices.contains(text[0]))
    return 0;
  return std::exchange(text, text.drop_front())[0];
}

std::optional<int64_t> takeNumber(llvm::StringRef& text) {
  uint16_t number = 0;
  return text.consumeInteger(10, number) ? std::nullopt : std::optional<int64_t>(number);
}

} // namespace

Value Lowering::applyFormat(const Value& anyValue, const FormatSpec& spec) {
  return dispatch(anyValue, [&](const Value& value) {
    bool isFloat = classOf(value.type)->inherits(hookClass("float")), isNumber = isFloat || value.type->isInteger();
    char kind = spec.kind ? spec.kind : value.type->isInteger() ? 'd' : isFloat ? 'r' : 's';
    Value precision = spec.precision.value_or(integer(-1)), body;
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
    if (spec.grouping && (spec.zeroPads || spec.alternate))
      return error("nz cannot group digits together with `0` or `#`");
    if (spec.grouping)
      body = callHook("_group_digits",
                      {body, text({&spec.grouping, 1}), integer(llvm::StringRef("bxXo").contains(kind) ? 4 : 3)});
    if (spec.sign != '-' && isNumber)
      body = callHook("_with_sign", {body, text({&spec.sign, 1})});
    char align = spec.align ? spec.align : !isNumber ? '<' : spec.zeroPads ? '=' : '>';
    return spec.width
               ? callHook("_pad", {body, *spec.width, text({&spec.fill, 1}), integer(align), boolean(spec.alternate)})
               : body;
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
  if (char sign = takeOneOf(rest, "+- "))
    spec.sign = sign;
  spec.alternate = takeOneOf(rest, "#");
  spec.zeroPads = takeOneOf(rest, "0");
  if (spec.zeroPads && !hasFill)
    spec.fill = '0';
  spec.width = number();
  spec.grouping = takeOneOf(rest, ",_");
  if (takeOneOf(rest, "."))
    spec.precision = number();
  spec.kind = takeOneOf(rest, "sdbxXocfFeEgG%");
  return rest.empty() ? applyFormat(value, spec) : error("nz cannot read this format");
}

std::vector<Lowering::Piece> Lowering::formatStringPieces(const Node& node) {
  std::vector<Piece> pieces;
  for (const Node& part : node.children) {
    if (part.is(Kind::String)) {
      pieces.push_back({part.value});
      continue;
    }
    Value value = evaluate(part[0]);
    value = convertAndFormat(value, part.value, formatStringPieces(part[1]));
    // A later field could change a list, so its text is taken now.
    pieces.push_back({.value = value.type->holds(TypeKind::Object) ? callHook("str", {value}) : value});
  }
  return pieces;
}

std::vector<Lowering::Piece> Lowering::percentPieces(llvm::StringRef format, const Value& operand) {
  size_t fields = format.count('%') - 2 * format.count("%%") + format.count("*d"), next = 0;
  bool isTuple = operand.is(TypeKind::Tuple) || classOf(operand.type) == types.longTupleClass;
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
      spec.precision = integer(takeNumber(format).value_or(0));
    spec.kind = takeOneOf(format, "sridxXofFeEgGc");
    Value value = spec.kind ? nextValue() : error("nz cannot read this format");
    if (spec.kind == 's' || spec.kind == 'r' || (spec.kind == 'c' && describe(value.type) == "str")) {
      value = callHook(std::exchange(spec.kind, 's') == 'r' ? "repr" : "str", {value});
      spec.zeroPads = false;
    } else if (spec.kind == 'd' || spec.kind == 'i') {
      value = callMethod(value, "__trunc__");
      spec.kind = 'd';
    }
    spec.fill = spec.zeroPads && !spec.align ? '0' : ' ';
    spec.align = spec.align ? spec.align : spec.zeroPads ? '=' : '>';
    bool isPlain = spec.kind == 'd' && !spec.width && !spec.precision && spec.sign == '-';
    pieces.push_back({.value = isPlain ? value : applyFormat(value, spec)});
  }
  if (next < values.size())
    error("the format has fewer fields than values");
  return pieces;
}

std::vector<Lowering::Piece> Lowering::bracePieces(llvm::StringRef format, const Arguments& arguments, size_t& next) {
  std::vector<Piece> pieces{{}};
  while (!format.empty()) {
    if (format.startswith("{{") || format.startswith("}}") || format[0] != '{') {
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
    bool isNumbered = name.empty() ? (index = next++, true) : !name.getAsInteger(10, index);
    auto keyword =
        llvm::find_if(arguments.keywords, [wanted = name](const auto& given) { return given.first == wanted; });
    Value value = isNumbered && arguments.spread ? callMethod(*arguments.spread, "__getitem__", {integer(index)})
                  : isNumbered && index < arguments.positional.size() ? arguments.positional[index]
                  : keyword != arguments.keywords.end()               ? keyword->second
                                                                      : error("no argument fills `{" + name + "}`");
    if (end == format.size() || spec.count('{') > 2)
      return {{.value = error("nz cannot read this format")}};
    pieces.push_back({.value = convertAndFormat(value, conversion, bracePieces(spec, arguments, next))});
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
