#include "backends/click4/assembly/assembly.h"
#include "backends/click4/games/device.h"
#include "backends/click4/games/game_program.h"
#include "runtime/click4/picture.h"
#include "runtime/click4/session.h"
#include "runtime/click4/stepper.h"

#include <llvm/Support/MemoryBuffer.h>

namespace nzc::click4 {
namespace {

using backends::Artifact;
using backends::Setting;

/// One colour for each owner in the order of `--stats`, and 0 for what is free.
std::string drawMap(const Artifact& artifact) {
  constexpr unsigned scale = 8;
  llvm::StringMap<uint8_t> colours;
  for (const auto& share : artifact.shares())
    colours.try_emplace(share.first, 1 + colours.size() * 4 % 15);
  Nibbles cells{};
  for (const Artifact::Mark& mark : artifact.marks)
    for (size_t address = mark.address; address < std::min<size_t>(artifact.endOf(mark), cartridgeSize); ++address)
      cells[address] = colours.lookup(mark.owner);
  return encodePicture(cells, scale);
}

/// With `overZeros`, the picture also shows where the code is 0, as the console's own tool has it.
llvm::Error showBackground(Image& image, llvm::StringRef path, bool overZeros) {
  auto file = llvm::MemoryBuffer::getFile(path);
  llvm::Expected<Nibbles> picture =
      file ? decodeCartridge((*file)->getBuffer()) : llvm::errorCodeToError(file.getError());
  if (!picture)
    return failure(path + ": error: " + toString(picture.takeError()));
  for (size_t address = 0; address < cartridgeSize; ++address)
    if (!image.isUsed[address] || (overZeros && !image.nibbles[address]))
      image.nibbles[address] = (*picture)[address];
  return llvm::Error::success();
}

size_t sizeOf(const Image& image) {
  return image.collision ? std::max<size_t>(image.used, cartridgeSize + 1) : image.used;
}

std::shared_ptr<runtime::GameMap> mapOf(const Image& image) {
  auto map = std::make_shared<runtime::GameMap>();
  if (image.collision || image.nibbles.size() > (image.hasAnnex ? annexEnd : cartridgeSize))
    return map;
  *map = {image.nibbles, {}, image.tokenFetch, image.failures, image.frameEnds};
  map->memory.resize(std::max<size_t>(map->memory.size(), cartridgeSize));
  for (const Artifact::Mark& mark : image.marks)
    map->stretches.push_back({mark.address, mark.place});
  return map;
}

llvm::Expected<Artifact> toArtifact(Image image, const runtime::Settings& settings, bool overZeros = false) {
  Artifact artifact{.size = sizeOf(image), .end = image.nibbles.size()};
  for (Artifact::Mark& mark : image.marks)
    artifact.mark(mark.address, std::move(mark.owner), mark.place);
  artifact.tokenFetch = image.tokenFetch;
  image.nibbles.resize(cartridgeSize);
  image.isUsed.resize(cartridgeSize);
  artifact.assembly = disassemble(image.nibbles);
  if (settings.count("background"))
    if (llvm::Error error = showBackground(image, settings.lookup("background"), overZeros))
      return error;
  if (!image.hasAnnex)
    artifact.bytes = encodePicture(image.nibbles);
  if (settings.count("map"))
    artifact.files[settings.lookup("map")] = drawMap(artifact);
  return artifact;
}

class Click4 final : public backends::Backend {
public:
  const backends::Description& description() const override {
    static const backends::Description description{
        "click4",
        "a cartridge for the Click4 console",
        {".png"},
        "nibbles",
        cartridgeSize,
        {{"console", "screen|port", "`port` leaves out the code for the screen and the keys", Setting::Compiling},
         {"strict-ram", "", "use no memory past the cartridge", Setting::Compiling},
         {"background", "FILE", "a picture to show in the unused cells", Setting::Compiling},
         {"map", "FILE", "write a picture of where the nibbles go", Setting::Compiling | Setting::WritesFile},
         {"ticks", "N", "run without a display for this many ticks", Setting::Running},
         {"keys", "SCRIPT", "keys to hold, and for how many updates: \"right:30 none:5 up+left\"", Setting::Running},
         {"screenshot", "FILE", "write the last screen as a PNG", Setting::Running | Setting::WritesFile},
         {"gif", "FILE", "write the whole run as a GIF", Setting::Running | Setting::WritesFile},
         {"wav", "FILE", "write the sound as a WAV", Setting::Running | Setting::WritesFile},
         {"trace", "FILE", "write what each update of a game draws and plays; --keys then goes by frame()",
          Setting::Running | Setting::WritesFile}},
        {.hasLittleRoom = true, .device = device()},
        true,
        {".cs4", ".click4"}};
    return description;
  }

  llvm::Expected<Artifact> emit(const ir::Module& source, const backends::EmitOptions& options) const override {
    ir::Module module = source;
    module.addressBits = std::min(module.addressBits, device().addressBits);
    bool isNative = ir::contains(module, ir::Op::Device) || options.settings.count("strict-ram");
    llvm::Expected<Compiled> compiled = isNative ? compileGame(module, options) : compileToTokens(module, options);
    if (!compiled)
      return compiled.takeError();
    std::shared_ptr<runtime::GameMap> game = isNative ? mapOf(compiled->image) : nullptr;
    llvm::Expected<Artifact> artifact = toArtifact(std::move(compiled->image), options.settings);
    if (artifact) {
      artifact->instructionSet = std::move(compiled->instructionSet);
      artifact->warning = std::move(compiled->warning);
      artifact->size = compiled->sizeAsCartridge.value_or(artifact->size);
      artifact->isCramped = compiled->isSlow;
      artifact->notes = std::move(compiled->notes);
      artifact->game = std::move(game);
    }
    return artifact;
  }

  llvm::Expected<Artifact> assemble(const Source& source, const backends::EmitOptions& options) const override {
    bool isConsoleText = llvm::StringRef(source.name).endswith_insensitive(".click4");
    llvm::Expected<Image> image =
        isConsoleText ? assembleConsoleText(source) : assembleExtended(source, options.settings.count("strict-ram"));
    if (!image)
      return image.takeError();
    return toArtifact(std::move(*image), options.settings, isConsoleText);
  }

  llvm::Expected<std::string> disassemble(llvm::StringRef bytes) const override {
    llvm::Expected<Nibbles> cartridge = decodeCartridge(bytes);
    if (!cartridge)
      return cartridge.takeError();
    return click4::disassemble(*cartridge);
  }

  llvm::Expected<std::unique_ptr<runtime::Stepper>> load(llvm::StringRef, llvm::StringRef bytes,
                                                         runtime::Streams& streams) const override {
    llvm::Expected<Nibbles> cartridge = decodeCartridge(bytes);
    if (!cartridge)
      return cartridge.takeError();
    return std::make_unique<Stepper>(*cartridge, streams);
  }

  llvm::Expected<std::unique_ptr<runtime::Stepper>> loadArtifact(llvm::StringRef name, const Artifact& artifact,
                                                                 runtime::Streams& streams) const override {
    if (!artifact.canRunHere())
      return load(name, artifact.bytes, streams);
    return std::make_unique<Stepper>(artifact.game->memory, streams, artifact.game);
  }

  llvm::Expected<runtime::Outcome> run(llvm::StringRef, llvm::StringRef bytes, runtime::Streams& streams,
                                       const runtime::RunOptions& options) const override {
    if (options.game)
      return runSession(options.game->memory, streams, options);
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
