// For libFuzzer. The first byte picks a parser, and the rest is its input. docs/testing.md says how to run it.
#include "backends/click4/games/sprite_sheet.h"
#include "ir/text.h"
#include "runtime/click4/key_script.h"
#include "tools/driver/driver.h"

using namespace nzc;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  constexpr std::array<llvm::StringLiteral, 11> names{"a.nz", "a.nazuki", "a.nzasm", "a.cs4",  "a.click4", "a.bf",
                                                      "a.ws", "a.png",    "a.ir",    "sprite", "keys"};
  if (!size)
    return 0;
  llvm::StringRef name = names[uint8_t(data[0]) % names.size()];
  Source source{name.str(), std::string(data + 1, size - 1)};
  std::string output;
  runtime::Streams streams("1 2\n", output);
  if (const backends::Backend* machine = backends::backendForFile(name))
    consumeError(machine->run(name, source.text, streams, {.maxSteps = 10'000}).takeError());
  else if (const backends::Backend* target = backends::backendForAssembly(name))
    consumeError(target->assemble(source, {}).takeError());
  else if (name == "a.ir")
    consumeError(ir::parse(source.text).takeError());
  else if (name == "sprite")
    consumeError(click4::parseSprite(source.text).takeError());
  else if (name == "keys")
    consumeError(runtime::click4::parseKeyScript(source.text).takeError());
  else
    consumeError(frontend::compile(source, {}).takeError());
  return 0;
}
