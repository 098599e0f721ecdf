#include "runtime/machine.h"

namespace nzc::runtime {

Streams::Streams(std::string input, std::string& output)
    : source([] { return std::string(); }), sink([&output](llvm::StringRef text) { output += text; }),
      input(std::move(input)) {}

int Streams::peek() {
  if (next == input.size()) {
    flush();
    input = source();
    next = 0;
  }
  return input.empty() ? endOfInput : uint8_t(input[next]);
}

void Streams::write(llvm::StringRef text) {
  for (uint8_t byte : text)
    write(byte);
}

void Streams::flush() {
  if (!output.empty())
    sink(output);
  output.clear();
}

} // namespace nzc::runtime
