// Escapes, prefixes and the fields of f-strings.
#include "frontend/syntax/layout.h"
#include "frontend/syntax/parse.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace nzc::frontend {
namespace {

class Decoder {
public:
  Decoder(llvm::StringRef literal, Diagnostics& diagnostics) : diagnostics(diagnostics) {
    llvm::StringRef prefix = literal.take_while(llvm::isAlpha);
    isRaw = prefix.contains_insensitive('r');
    isBytes = prefix.contains_insensitive('b');
    isFormat = prefix.contains_insensitive('f');
    rest = literal.drop_front(prefix.size());
    size_t quotes = rest.size() >= 6 && rest[0] == rest[1] ? 3 : 1;
    rest = rest.drop_front(quotes).drop_back(quotes);
  }

  /// Appends `String` and `Field` nodes. A format specification ends at its closing brace.
  void decodeInto(std::vector<Node>& fragments, unsigned fieldDepth = 0) {
    while (!rest.empty() && !(fieldDepth && rest[0] == '}')) {
      if (isFormat && !fieldDepth && (rest.startswith("{{") || rest.startswith("}}"))) {
        textOf(fragments) += take(2)[0];
      } else if (isFormat && rest[0] == '{' && fieldDepth < 2) {
        decodeField(fragments, fieldDepth);
      } else if (isFormat && (rest[0] == '}' || rest[0] == '{')) {
        diagnostics.error(take(1), "this brace belongs to no field", "write it twice to print it");
      } else if (rest[0] == '\\' && !isRaw) {
        decodeEscape(textOf(fragments));
      } else {
        std::string& text = textOf(fragments);
        text += take(1);
      }
    }
  }

  bool isRaw, isBytes, isFormat;

private:
  llvm::StringRef take(size_t count) { return std::exchange(rest, rest.substr(count)).take_front(count); }

  std::string& textOf(std::vector<Node>& fragments) const {
    if (fragments.empty() || !fragments.back().is(Kind::String))
      fragments.push_back({Kind::String, rest});
    return fragments.back().value;
  }

  void decodeEscape(std::string& text) {
    constexpr llvm::StringLiteral letters = "abfnrtv\\'\"", meanings = "\a\b\f\n\r\t\v\\'\"";
    llvm::StringRef escape = rest.take_front(2);
    char letter = escape.back();
    size_t hexDigits = letter == 'x' ? 2 : isBytes ? 0 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    size_t octalDigits = rest.substr(1, 3).take_while([](char c) { return c >= '0' && c <= '7'; }).size();
    take(1);
    if (letter == '\n') {
      take(1);
    } else if (letters.contains(letter)) {
      text += meanings[letters.find(letter)];
      take(1);
    } else if (hexDigits) {
      take(1);
      appendCode(text, escape, rest.size() < hexDigits ? "" : take(hexDigits), 16);
    } else if (octalDigits) {
      appendCode(text, escape, take(octalDigits), 8);
    } else if (letter == 'N' && !isBytes) {
      diagnostics.error(escape, "nz cannot compile characters by name", "write the character itself");
    } else {
      text += '\\';
    }
  }

  void appendCode(std::string& text, llvm::StringRef escape, llvm::StringRef digits, unsigned radix) {
    unsigned code = 0;
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> encoded{};
    char* end = encoded.data();
    if (digits.getAsInteger(radix, code) || !llvm::ConvertCodePointToUTF8(code, end))
      diagnostics.error(escape, "this escape names no character");
    else if (isBytes)
      text += char(code);
    else
      text.append(encoded.data(), end);
  }

  size_t lengthOfExpression() const {
    size_t index = 0;
    for (int depth = 0; index < rest.size(); ++index) {
      char next = rest[index];
      if (!depth && (next == '}' || next == ':' || (next == '!' && !rest.substr(index).startswith("!="))))
        break;
      if (next == '"' || next == '\'')
        index += std::max<size_t>(lengthOfQuoted(rest.substr(index)), 1) - 1;
      depth += llvm::StringRef("([{").contains(next) - llvm::StringRef(")]}").contains(next);
      if (depth > int(deepestNesting))
        break;
    }
    return index;
  }

  void decodeField(std::vector<Node>& fragments, unsigned fieldDepth) {
    llvm::StringRef brace = take(1), written = take(lengthOfExpression()), expression = written.rtrim();
    bool showsItself = expression.consume_back("=");
    if (showsItself)
      textOf(fragments) += written;
    Node field{Kind::Field, expression, {parseEmbeddedExpression(expression, diagnostics), {}}};
    if (rest.consume_front("!"))
      field.value = take(1).str();
    if (rest.consume_front(":")) {
      field.children[1] = {Kind::FormatString, rest};
      decodeInto(field.children[1].children, fieldDepth + 1);
    } else if (showsItself && field.value.empty()) {
      field.value = "r";
    }
    if (!rest.consume_front("}"))
      diagnostics.error(brace, "this brace is never closed");
    fragments.push_back(std::move(field));
  }

  Diagnostics& diagnostics;
  llvm::StringRef rest;
};

} // namespace

Node decodeStrings(llvm::ArrayRef<llvm::StringRef> literals, Diagnostics& diagnostics) {
  Node whole{Kind::FormatString, {literals[0].data(), size_t(literals.back().end() - literals[0].data())}};
  bool isBytes = Decoder(literals[0], diagnostics).isBytes;
  for (llvm::StringRef literal : literals) {
    Decoder decoder(literal, diagnostics);
    if (decoder.isBytes != isBytes || (isBytes && (decoder.isFormat || !llvm::isASCII(literal))))
      diagnostics.error(literal, "bytes cannot be mixed with text");
    decoder.decodeInto(whole.children);
  }
  if (llvm::any_of(whole.children, [](const Node& fragment) { return fragment.is(Kind::Field); }))
    return whole;
  return {
      isBytes ? Kind::Bytes : Kind::String, whole.text, {}, whole.children.empty() ? "" : whole.children.front().value};
}

} // namespace nzc::frontend
