#include "frontend/syntax/layout.h"

namespace nzc::frontend {
namespace {

/// Indentation is ambiguous unless it compares the same with tabs of eight columns and of one.
struct Indentation {
  unsigned wide = 0, narrow = 0;
};

class LayoutAnalysis {
public:
  LayoutAnalysis(llvm::StringRef source, Diagnostics& diagnostics) : source(source), diagnostics(diagnostics) {}

  std::optional<Layout> run() {
    while (position < source.size() && isSound)
      scanLine();
    return isSound ? std::optional(std::move(layout)) : std::nullopt;
  }

private:
  void fail(size_t offset, const llvm::Twine& message, const llvm::Twine& advice = "") {
    diagnostics.error(source.substr(offset, 1), message, advice);
    isSound = false;
  }

  void blank(size_t end) {
    for (; position < end; ++position)
      layout.text[position] = ' ';
  }

  void scanLine() {
    Indentation indentation;
    for (; source[position] == ' ' || source[position] == '\t' || source[position] == '\f'; blank(position + 1)) {
      indentation.wide = source[position] == '\t' ? (indentation.wide / 8 + 1) * 8 : indentation.wide + 1;
      indentation.narrow += 1;
      if (source[position] == '\f')
        indentation = {};
    }
    if (source[position] == '\n' || source[position] == '#')
      return blank(source.find('\n', position) + 1);
    indentTo(indentation);
    while (isSound && position < source.size() && (source[position] != '\n' || !brackets.empty()))
      scanToken();
    if (isSound && !brackets.empty())
      fail(brackets.back(), "this bracket is never closed");
    ++position;
  }

  void indentTo(Indentation indentation) {
    bool isDeeper = indentation.wide > open.back().wide;
    while (indentation.wide < open.back().wide)
      open.pop_back();
    if (!isDeeper && indentation.wide != open.back().wide)
      fail(position, "this indentation matches no enclosing block");
    else if (isDeeper ? indentation.narrow <= open.back().narrow : indentation.narrow != open.back().narrow)
      fail(position, "tabs and spaces are mixed in this indentation", "indent with spaces only");
    if (isDeeper)
      open.push_back(indentation);
    if (open.size() > deepestNesting)
      fail(position, "blocks are nested more than " + llvm::Twine(deepestNesting) + " deep");
    layout.depths[position] = open.size() - 1;
  }

  void scanToken() {
    constexpr llvm::StringLiteral openers = "([{", closers = ")]}";
    char next = source[position];
    if (next == '#')
      return blank(source.find('\n', position));
    if (next == '\t' || next == '\f' || next == '\n')
      return blank(position + 1);
    if (source.substr(position).startswith("\\\n"))
      return blank(position + 2);
    if (next == '"' || next == '\'') {
      size_t length = lengthOfQuoted(source.substr(position));
      if (!length)
        fail(position, "this string is never closed");
      position += length;
      return;
    }
    if (openers.contains(next))
      brackets.push_back(position);
    if (brackets.size() > deepestNesting)
      fail(position, "brackets are nested more than " + llvm::Twine(deepestNesting) + " deep");
    if (closers.contains(next) && (brackets.empty() || source[brackets.pop_back_val()] != openers[closers.find(next)]))
      fail(position, "this bracket closes nothing");
    ++position;
  }

  llvm::StringRef source;
  Diagnostics& diagnostics;
  Layout layout{source.str(), llvm::DenseMap<size_t, unsigned>()};
  llvm::SmallVector<Indentation> open{{}};
  llvm::SmallVector<size_t> brackets;
  size_t position = 0;
  bool isSound = true;
};

} // namespace

size_t lengthOfQuoted(llvm::StringRef text) {
  llvm::StringRef quote = text.take_front(text.startswith("'''") || text.startswith(R"(""")") ? 3 : 1);
  for (size_t index = quote.size(); index < text.size(); index += text[index] == '\\' ? 2 : 1) {
    if (text.substr(index).startswith(quote))
      return index + quote.size();
    if (text[index] == '\n' && quote.size() == 1)
      break;
  }
  return 0;
}

std::optional<Layout> analyseLayout(llvm::StringRef source, Diagnostics& diagnostics) {
  return LayoutAnalysis(source, diagnostics).run();
}

} // namespace nzc::frontend
