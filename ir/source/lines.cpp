#include "ir/source/lines.h"

#include <boost/spirit/home/x3.hpp>

namespace nzc {

std::vector<Line> parseLines(const Source& source, llvm::StringRef commentStart, Diagnostics& diagnostics) {
  namespace x3 = boost::spirit::x3;
  using x3::standard::char_;
  llvm::StringRef text = diagnostics.addSource(source.name, source.text);
  std::vector<Line> lines{{1, {}}};
  auto addWord = [&](const auto& context) {
    lines.back().words.emplace_back(x3::_attr(context).begin(), x3::_attr(context).size());
  };
  auto endLine = [&] { lines.push_back({lines.back().number + 1, {}}); };

  auto inLine = x3::omit[char_ - '\n'];
  auto gap = x3::lit(' ') | '\t' | ',';
  auto comment = x3::eps(!commentStart.empty()) >> x3::lit(commentStart.str()) >> *inLine;
  auto quoted = '"' >> *('\\' >> inLine | (inLine - '"')) >> '"';
  auto word = x3::raw[quoted | +(inLine - gap - comment)][addWord];
  x3::parse(text.begin(), text.end(), *(*(gap | comment | word) >> x3::lit('\n')[endLine]));

  llvm::erase_if(lines, [](const Line& line) { return line.words.empty(); });
  return lines;
}

} // namespace nzc
