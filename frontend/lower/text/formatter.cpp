#include "frontend/lower/text/formatter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace nzc::frontend {

std::optional<Fragments> Formatter::lowerIfFormat(const Node& node) {
  if (node.is(Kind::FormatString))
    return lowerFormatString(node);
  if (auto binary = ast::match<ast::Binary>(node); binary && binary->symbol() == "%" && binary->left().is(Kind::String))
    return lowerPercent(binary->left().value, binary->right());
  auto call = ast::match<ast::Call>(node);
  auto method = ast::methodCalledBy(node);
  if (!method || method->name() != "format" || !method->object().is(Kind::String))
    return {};
  Numbering numbering;
  Arguments arguments = walk.lowerElements(call->arguments());
  if (arguments.mapping)
    return Fragments{{.value = error("nz cannot compile `**` in a call of `format`", "name each argument")}};
  return lowerBraces(method->object().value, arguments, numbering);
}

Value Formatter::concatenate(llvm::ArrayRef<Fragment> fragments) {
  std::optional<Value> whole;
  for (const Fragment& fragment : fragments) {
    if (!fragment.value && fragment.literal.empty())
      continue;
    Value part = fragment.value ? library.call(Hook::Str, {*fragment.value}) : heap.text(fragment.literal);
    whole = whole ? walk.binary("+", *whole, part) : part;
  }
  return whole ? *whole : heap.text("");
}

Fragments Formatter::lowerFormatString(const Node& node) {
  Fragments fragments;
  for (const Node& part : node.children) {
    if (auto field = ast::match<ast::Field>(part)) {
      Value value = walk.evaluate(field->value());
      fragments.push_back(formatField(value, field->conversion(), lowerFormatString(field->spec())));
    } else {
      fragments.push_back({part.value});
    }
  }
  return fragments;
}

bool Formatter::isHarmless(const Value& value, const Node& spec) const {
  static const llvm::Regex ofInteger("^[<>^]?[0-9]*[bdx]?$"), ofNumber("^[<>^]?[0-9]*\\.[0-9][0-9]?f$");
  if (spec.children.empty())
    return !reachesUserCode(value.type);
  if (spec.children.size() > 1 || spec.children.front().is(Kind::Field))
    return false;
  llvm::StringRef text = spec.children.front().value;
  return (value.type->isInteger() && ofInteger.match(text)) || (value.type->isOf(Hook::Float) && ofNumber.match(text));
}

void Formatter::skipFormatString(const Node& node) {
  for (const Node& part : node.children)
    if (auto field = ast::match<ast::Field>(part)) {
      Value value = walk.evaluate(field->value());
      bool formatsItsText = !field->conversion().empty() && !field->spec().children.empty();
      if (formatsItsText || !isHarmless(value, field->spec()))
        concatenate(formatField(value, field->conversion(), lowerFormatString(field->spec())));
    }
}

Fragments Formatter::lowerPercent(llvm::StringRef text, const Node& right) {
  // CPython makes an f-string of this, and so formats each value before it evaluates the next.
  if (right.is(Kind::Tuple) && hasOnlyPlainTextFields(text)) {
    ast::Display display(right);
    size_t next = 0;
    if (!display.hasStar() && display.elements().size() == valuesTakenBy(text))
      return lowerPercentFields(text, [&] { return walk.evaluate(display.elements()[next++]); });
  }
  Value operand = walk.evaluate(right);
  auto isTuple = [&](TypeRef type) {
    return type->is(TypeKind::Tuple) ||
           (type->ownClass() && type->ownClass()->inherits(&library.getClass(Hook::Tuple)));
  };
  if (operand.is(TypeKind::Union) && llvm::any_of(operand.type->parts, isTuple))
    return {{.value = error("`%` needs to know whether its operand is a tuple", "write `% (value,)`")}};
  std::vector<Value> values =
      isTuple(operand.type) || operand.isUnknown() ? walk.unpack(operand, valuesTakenBy(text)) : std::vector{operand};
  size_t next = 0;
  Fragments fragments = lowerPercentFields(
      text, [&] { return next < values.size() ? values[next++] : error("the format needs more values"); });
  if (valuesTakenBy(text) < values.size())
    error("the format has fewer fields than values");
  return fragments;
}

Fragments Formatter::lowerPercentFields(llvm::StringRef text, Producer nextValue) {
  Fragments fragments;
  while (!text.empty()) {
    llvm::StringRef literal = text.take_until([](char byte) { return byte == '%'; });
    fragments.push_back({literal.str()});
    text = text.drop_front(literal.size());
    if (!text.consume_front("%"))
      break;
    if (text.consume_front("%"))
      fragments.push_back({"%"});
    else if (std::optional<FormatSpec> spec = takePercentSpec(text))
      fragments.push_back(formatPercentField(*spec, nextValue));
    else
      return {{.value = unreadable()}};
  }
  return fragments;
}

Fragment Formatter::formatPercentField(const FormatSpec& spec, Producer nextValue) {
  Format format = withAmounts(spec, nextValue);
  Value value = nextValue();
  if (format.letter == 'c')
    format.precision.reset();
  if (llvm::StringRef("src").contains(format.letter)) {
    value = library.call(format.letter == 's'   ? Hook::Str
                         : format.letter == 'r' ? Hook::Repr
                                                : Hook::OneCharacter,
                         {value});
    format.letter = 's';
  } else if (format.letter == 'd') {
    value = library.call(Hook::WholePart, {value});
  } else if (llvm::StringRef("fFeEgG").contains(format.letter)) {
    value = dispatch(value, [&](const Value& one) {
      return one.type->isInteger() || !walk.hasMember(one, "__float__") ? one : library.call(Hook::Float, {one});
    });
  }
  bool isPlain = format.letter == 'd' && !format.width && !format.precision && !format.sign;
  return {.value = isPlain ? value : apply(value, format)};
}

Value Formatter::argumentFor(llvm::StringRef field, const Arguments& arguments, Numbering& numbering) {
  size_t index = 0;
  bool isAutomatic = field.empty(), isByHand = llvm::to_integer(field, index, 10);
  if ((isAutomatic && numbering.isByHand) || (isByHand && numbering.next))
    return error("this format mixes `{}` with numbered fields", "number all of them, or none");
  numbering.isByHand |= isByHand;
  if (isAutomatic)
    index = numbering.next++;
  if ((isAutomatic || isByHand) && arguments.spread)
    return walk.callMethod(*arguments.spread, "__getitem__", {integer(int64_t(index))});
  if ((isAutomatic || isByHand) && index < arguments.positional.size())
    return arguments.positional[index];
  auto keyword = llvm::find_if(arguments.keywords, [&](const auto& given) { return given.first == field; });
  return keyword != arguments.keywords.end() ? keyword->second : error("no argument fills `{" + field + "}`");
}

Fragments Formatter::lowerBraces(llvm::StringRef text, const Arguments& arguments, Numbering& numbering) {
  Fragments fragments{{}};
  while (!text.empty()) {
    if (text.front() == '}' && !text.startswith("}}"))
      return {{.value = error("this format has a `}` that closes nothing", "write `}}`")}};
    if (text.startswith("{{") || text.front() != '{') {
      fragments.back().literal += text.front();
      text = text.substr(text.front() == '{' || text.front() == '}' ? 2 : 1);
      continue;
    }
    size_t end = 0;
    for (int depth = 1; depth && ++end < text.size();)
      depth += (text[end] == '{') - (text[end] == '}');
    auto [head, spec] = text.slice(1, end).split(':');
    auto [field, conversion] = head.split('!');
    Value value = argumentFor(field, arguments, numbering);
    // A specification can hold a field for its width and one for its precision.
    if (end == text.size() || head.endswith("!") || spec.count('{') > 2)
      return {{.value = unreadable()}};
    fragments.push_back(formatField(value, conversion, lowerBraces(spec, arguments, numbering)));
    fragments.emplace_back();
    text = text.substr(end + 1);
  }
  return fragments;
}

Fragment Formatter::formatField(const Value& anyValue, llvm::StringRef conversion, llvm::ArrayRef<Fragment> spec) {
  // What runs later could change an object, so only its text is taken now.
  if (!anyValue.type->holds(TypeKind::Object))
    return {.value = convertAndFormat(anyValue, conversion, spec)};
  return {.value = dispatch(anyValue, [&](const Value& value) {
            if (conversion.empty() && walk.hasMember(value, "__format__"))
              return library.call(Hook::AsText, {walk.callMethod(value, "__format__", {concatenate(spec)})});
            return library.call(Hook::Str, {convertAndFormat(value, conversion, spec)});
          })};
}

/// Gives something whose `str` is the formatted text.
Value Formatter::convertAndFormat(Value value, llvm::StringRef conversion, llvm::ArrayRef<Fragment> spec) {
  if (!conversion.empty() && conversion != "s" && conversion != "r")
    return error("nz cannot compile the conversion `!" + conversion + "`");
  if (!conversion.empty())
    value = library.call(conversion == "s" ? Hook::Str : Hook::Repr, {value});
  std::string written;
  std::vector<Value> supplied;
  for (const Fragment& fragment : spec) {
    // `True` would be spelled out.
    if (fragment.value ? fragment.value->type->holds(TypeKind::Bool)
                       : llvm::is_contained(fragment.literal, suppliedAmount))
      return unreadable();
    written += fragment.value ? std::string(1, suppliedAmount) : fragment.literal;
    if (fragment.value)
      supplied.push_back(*fragment.value);
  }
  if (written.empty())
    return value;
  std::optional<FormatSpec> read = readBraceSpec(written);
  size_t next = 0;
  return read ? apply(value, withAmounts(*read, [&] { return supplied[next++]; })) : unreadable();
}

Formatter::Format Formatter::withAmounts(const FormatSpec& spec, Producer nextSupplied) {
  auto valueOf = [&](std::optional<Amount> amount) -> std::optional<Value> {
    if (!amount)
      return {};
    return amount->literal ? integer(*amount->literal) : library.call(Hook::Natural, {nextSupplied()});
  };
  return {spec, valueOf(spec.width), valueOf(spec.precision)};
}

/// The digits or characters alone, with a minus if there is one.
Value Formatter::spell(const Value& value, const Format& format) {
  bool isInteger = value.type->isInteger();
  bool isNumber = isInteger || library.classOf(value.type).asShown().role.is(Hook::Float);
  Value precision = format.precision ? *format.precisionValue : integer(-1);
  if (format.letter == 's' && value.type->isOf(Hook::Str))
    return format.precision ? walk.slice(value, {none(), precision, none()}) : value;
  if ((format.letter == 'd' || format.isInPowerOfTwo()) && isInteger && !format.precision)
    return library.call(Hook::FormatInt, {value, integer(format.letter), boolean(format.alternate)});
  if (format.letter == 'c' && isInteger)
    return library.call(Hook::Chr, {value});
  if (llvm::StringRef("fFeEgG%r").contains(format.letter) && isNumber && !format.alternate)
    return walk.callMethod(library.call(Hook::ToFloat, {value}), member::formatFloat,
                           {integer(format.letter), precision});
  if (value.type->isOf(Hook::Decimal) && llvm::StringRef(format.precision ? "fF%" : "fF%r").contains(format.letter) &&
      !format.alternate && format.grouping != '_')
    return walk.callMethod(value, member::formatFloat, {integer(format.letter), precision});
  return typeError("nz cannot format `" + describe(value.type) + "` in this way");
}

Value Formatter::apply(const Value& anyValue, const Format& written) {
  return dispatch(anyValue, [&](const Value& value) {
    Format format = written;
    // The letter `r` is ours, for a float or a `Decimal` as `str` writes it.
    bool isDecimal = value.type->isOf(Hook::Decimal);
    bool hasPoint = isDecimal || library.classOf(value.type).asShown().role.is(Hook::Float);
    if (!format.letter)
      format.letter = value.type->isInteger() ? 'd' : hasPoint ? 'r' : 's';
    if (!format.align)
      format.align = format.letter == 's' ? '<' : format.zeroPads ? '=' : '>';
    if (!format.isAllowed() || (isDecimal && written.align && written.zeroPads))
      return typeError("the flags of this format do not go with `" + llvm::Twine(format.letter) + "`");
    if (format.letter == 'c' && format.align == '=')
      format.align = '>'; // The character may look like a sign.

    Value body = spell(value, format);
    if (body.isUnknown())
      return body;
    if (format.sign && format.sign != '-')
      body = library.call(Hook::WithSign, {body, character(format.sign)});
    Value prefixSize = integer(format.alternate && format.isInPowerOfTwo() ? 2 : 0);
    if (format.grouping) {
      Value separator = character(format.grouping), group = integer(format.isInPowerOfTwo() ? 4 : 3);
      body = library.call(Hook::GroupDigits, {body, prefixSize, separator, group});
      if (format.width && format.fill == '0' && format.align == '=')
        body = library.call(Hook::PadGroups, {body, prefixSize, separator, group, *format.widthValue});
    }
    if (!format.width)
      return body;
    return library.call(Hook::Pad,
                        {body, *format.widthValue, character(format.fill), integer(format.align), prefixSize});
  });
}

} // namespace nzc::frontend
