#include "backends/click4/assembly/assembly.h"
#include "backends/click4/assembly/label_table.h"
#include "ir/source/lines.h"

namespace nzc::click4 {
namespace {

std::optional<unsigned> nibbleNamed(llvm::StringRef word) {
  unsigned number = 0;
  if (llvm::to_integer(word, number, 10))
    return number < 16 ? std::optional(number) : std::nullopt;
  for (; number < 16; ++number)
    if (word == operations[number].name.upper() || word == (number == 13 ? "ALT1" : soundNames[number].upper()))
      return number;
  return {};
}

} // namespace

llvm::Expected<Image> assembleConsoleText(const Source& source) {
  Diagnostics diagnostics;
  Assembler code;
  LabelTable labels(code, diagnostics);
  std::map<unsigned, llvm::StringRef> texts;
  for (const Line& line : parseLines(source, "", diagnostics)) {
    if (line.words[0].startswith("#"))
      continue;
    texts[line.number] = line.words[0];
    code.mark("code", {0, line.number});
    for (llvm::StringRef word : line.words)
      if (word.consume_front("@"))
        labels.define(word);
      else if (word.consume_front("!!"))
        labels.skipTo(word);
      else if (word.consume_front("!"))
        code.emit(Opcode::Jmp, coordinates(labels.use(word)));
      else if (std::optional<unsigned> nibble = nibbleNamed(word))
        code.data(*nibble);
      else
        diagnostics.error(word, "`" + word + "` is not a nibble",
                          "write 0 to 15, or an operation or a sound in capitals");
  }
  Image image = labels.finish(texts);
  if (llvm::Error errors = diagnostics.takeErrors())
    return errors;
  return image;
}

} // namespace nzc::click4
