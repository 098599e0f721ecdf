#include "runtime/click4/session.h"

#include "runtime/click4/picture.h"
#include "runtime/click4/recording.h"
#include "runtime/click4/terminal.h"
#include "runtime/click4/trace.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime::click4 {
namespace {

constexpr uint64_t ticksPerSlice = ticksPerSecond / gifFramesPerSecond;
/// A cartridge that never speaks to the host has no end, so a run without a limit stops after this long.
constexpr uint64_t defaultTicks = uint64_t(10) * ticksPerSecond, longestRecording = uint64_t(600) * ticksPerSecond;
constexpr unsigned gifScale = 4;

class Session {
public:
  Session(llvm::ArrayRef<uint8_t> image, Streams& streams, const RunOptions& options)
      : options(options), settings(options.settings), console(image, &streams), game(console, options.game) {
    console.hostHasInput = !settings.count("keys");
    if (options.meter)
      console.attach(*options.meter);
    hasLimit = llvm::to_integer(settings.lookup("ticks"), limit, 10);
  }

  llvm::Expected<Outcome> run(llvm::ArrayRef<KeyStep> script) {
    Outcome outcome;
    if (settings.count("trace"))
      outcome.files[settings.lookup("trace")] = trace(script);
    else
      play(script);
    if (options.meter)
      options.meter->settle(console.ticks);
    if (options.isStopped() && !console.exitStatus)
      return stoppedRun();
    if (now >= allowed && !console.exitStatus)
      return failure("the program ran past --max-steps");
    outcome.status = console.exitStatus.value_or(0);
    outcome.steps = console.ticks;
    if (game.report())
      outcome.game = *game.report();
    if (llvm::Error error = addRecordings(outcome.files))
      return error;
    return outcome;
  }

private:
  /// A game that waits for frames is played in the same way whether or not it prints.
  bool speaksToHost() const { return console.hasUsedPort && (!game.map || game.map->frameEnds.empty()); }

  void keepFrame() { std::copy_n(console.screen.begin(), cartridgeSize, frames.emplace_back().begin()); }

  void advance(uint64_t end) {
    end = std::min({end, limit, allowed, isRecorded ? longestRecording : limit});
    while (now < end && !console.exitStatus && !options.isStopped()) {
      game.runUntil(now = std::min(end, (now / ticksPerSlice + 1) * ticksPerSlice));
      if (settings.count("gif") && now % ticksPerSlice == 0)
        keepFrame();
      if (!isRecorded)
        console.sounds.clear();
    }
  }

  void play(llvm::ArrayRef<KeyStep> script) {
    for (KeyStep step : script) {
      console.keys = step.keys;
      advance(now + step.updates * ticksPerUpdate);
    }
    console.keys = 0;
    advance(ticksPerSlice);
    bool isHeadless = hasLimit || isRecorded || !script.empty() || settings.count("screenshot") || !isOnTerminal();
    if (!isHeadless && !speaksToHost())
      return playInTerminal(game, options);
    if (!hasLimit && (script.empty() || speaksToHost()))
      advance(now + defaultTicks - ticksPerSlice);
    if (hasLimit || (speaksToHost() && console.hostHasInput))
      advance(limit);
  }

  std::string trace(llvm::ArrayRef<KeyStep> script) {
    const KeyStep idle{0, defaultTicks / ticksPerUpdate};
    std::string text = traceGame(game, script.empty() ? idle : script, std::min(limit, allowed), options);
    now = console.endOfNext() - 1;
    return text;
  }

  llvm::Error addRecordings(Files& files) {
    if (settings.count("screenshot"))
      files[settings.lookup("screenshot")] = encodePicture(console.screen);
    if (settings.count("wav"))
      files[settings.lookup("wav")] = encodeWav(console.sounds, console.ticks);
    if (!settings.count("gif"))
      return llvm::Error::success();
    if (frames.empty())
      keepFrame();
    return encodeGif(frames, gifScale).moveInto(files[settings.lookup("gif")]);
  }

  const RunOptions& options;
  const Settings& settings;
  Console console;
  GameMonitor game;
  uint64_t now = 0, limit = UINT64_MAX;
  const uint64_t allowed = options.maxSteps.value_or(UINT64_MAX);
  bool hasLimit;
  const bool isRecorded = settings.count("gif") || settings.count("wav");
  std::vector<Nibbles> frames;
};

} // namespace

llvm::Expected<Outcome> runSession(llvm::ArrayRef<uint8_t> image, Streams& streams, const RunOptions& options) {
  const Settings& settings = options.settings;
  if (settings.count("trace") && !options.game)
    return failure("--trace needs the source of a game");
  if (settings.count("trace") && (settings.count("gif") || settings.count("wav")))
    return failure("--trace takes no notice of time, so it cannot go with --gif or --wav");
  llvm::Expected<std::vector<KeyStep>> script = parseKeyScript(settings.lookup("keys"));
  if (!script)
    return script.takeError();
  return Session(image, streams, options).run(*script);
}

} // namespace nzc::runtime::click4
