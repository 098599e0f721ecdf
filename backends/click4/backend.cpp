#include "backends/click4/token_program.h"
#include "runtime/click4/picture.h"
#include "runtime/click4/session.h"

namespace nzc::click4 {
namespace {

using backends::Artifact;

Artifact toArtifact(Compiled compiled) {
  Image& image = compiled.image;
  Artifact artifact{.size = image.collision ? std::max<size_t>(image.used, cartridgeSize + 1) : image.used, .end = image.nibbles.size()};
  for (Artifact::Mark& mark : image.marks)
    artifact.mark(mark.address, std::move(mark.owner), mark.place);
  image.nibbles.resize(cartridgeSize);
  artifact.bytes = encodePicture(image.nibbles);
  artifact.instructionSet = std::move(compiled.instructionSet);
  return artifact;
}

class Click4 final : public backends::Backend {
public:
  const backends::Description& description() const override {
    static const backends::Description description{
        "click4", "a cartridge for the Click4 console", {".png"}, "nibbles", cartridgeSize,
        {{"console", "screen|port", "`port` leaves out the code for the screen and the keys"},
         {"ticks", "N", "run without a display for this many ticks"},
         {"keys", "SCRIPT", "keys to hold, and for how many updates: \"right:30 none:5 up+left\""},
         {"screenshot", "FILE", "write the last screen as a PNG"},
         {"gif", "FILE", "write the whole run as a GIF"},
         {"wav", "FILE", "write the sound as a WAV"}},
        {"click4"}, true};
    return description;
  }

  llvm::Expected<Artifact> emit(const ir::Module& module, const backends::EmitOptions& options) const override {
    llvm::Expected<Compiled> compiled = compileToTokens(module, options);
    if (!compiled)
      return compiled.takeError();
    return toArtifact(std::move(*compiled));
  }

  llvm::Expected<runtime::Outcome> run(llvm::StringRef, llvm::StringRef bytes, runtime::Streams& streams,
                                       const runtime::RunOptions& options) const override {
    llvm::Expected<Nibbles> cartridge = decodeCartridge(bytes);
    if (!cartridge)
      return cartridge.takeError();
    return runSession(*cartridge, streams, options);
  }
};

} // namespace

const backends::Backend& backend() {
  static const Click4 instance;
  return instance;
}

} // namespace nzc::click4
