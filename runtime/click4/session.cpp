#include "runtime/click4/session.h"

#include "runtime/click4/picture.h"
#include "runtime/click4/recording.h"
#include "runtime/click4/terminal.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime::click4 {
namespace {

constexpr uint64_t ticksPerSlice = ticksPerSecond / gifFramesPerSecond;
/// A cartridge that never speaks to the host has no end, so a run without a limit stops after this long.
constexpr uint64_t defaultTicks = uint64_t(10) * ticksPerSecond, longestRecording = uint64_t(600) * ticksPerSecond;
constexpr unsigned gifScale = 4;

} // namespace

llvm::Expected<std::vector<KeyStep>> parseKeyScript(llvm::StringRef script) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(script, words, " ,\t\r\n");
  std::vector<KeyStep> steps;
  for (llvm::StringRef word : words) {
    auto [names, count] = word.split(':');
    uint32_t updates = 1;
    if (word.contains(':') && count.getAsInteger(10, updates))
      return failure("in --keys, `" + word + "` needs a number of updates after the colon");
    steps.push_back({0, uint64_t(updates) * ticksPerUpdate});
    for (llvm::StringRef name : llvm::split(names, '+')) {
      size_t bit = llvm::find(keyNames, name.lower()) - keyNames.begin();
      if (bit == keyNames.size() && !name.equals_insensitive("none"))
        return failure("in --keys, `" + name + "` is not up, right, down, left or none");
      steps.back().keys |= (1 << bit) & 15;
    }
  }
  return steps;
}

llvm::Expected<Outcome> runSession(const Nibbles& cartridge, Streams& streams, const RunOptions& options) {
  const Settings& settings = options.settings;
  llvm::Expected<std::vector<KeyStep>> script = parseKeyScript(settings.lookup("keys"));
  if (!script)
    return script.takeError();
  Console console(cartridge, &streams);
  console.hostHasInput = !settings.count("keys");
  if (options.meter)
    console.attach(*options.meter);
  uint64_t limit = UINT64_MAX, allowed = options.maxSteps.value_or(UINT64_MAX);
  bool hasLimit = llvm::to_integer(settings.lookup("ticks"), limit, 10),
       isRecorded = settings.count("gif") || settings.count("wav");

  std::vector<Nibbles> frames;
  uint64_t now = 0;
  auto advance = [&](uint64_t end) {
    for (end = std::min({end, limit, allowed, isRecorded ? longestRecording : limit});
         now < end && !console.exitStatus && !options.isStopped();) {
      console.runUntil(now = std::min(end, (now / ticksPerSlice + 1) * ticksPerSlice));
      if (settings.count("gif") && now % ticksPerSlice == 0)
        std::copy_n(console.screen.begin(), cartridgeSize, frames.emplace_back().begin());
      if (!isRecorded)
        console.sounds.clear();
    }
  };
  for (KeyStep step : *script) {
    console.keys = step.keys;
    advance(now + step.ticks);
  }
  console.keys = 0;
  advance(ticksPerSlice);
  bool isHeadless = hasLimit || isRecorded || !script->empty() || settings.count("screenshot") || !isOnTerminal();
  if (!isHeadless && !console.hasUsedPort)
    playInTerminal(console);
  else if (!hasLimit && (script->empty() || console.hasUsedPort))
    advance(now + defaultTicks - ticksPerSlice);
  if (hasLimit || (console.hasUsedPort && console.hostHasInput))
    advance(limit);
  if (options.meter)
    options.meter->settle(console.ticks);
  if (options.isStopped() && !console.exitStatus)
    return stoppedRun();
  if (now >= allowed && !console.exitStatus)
    return failure("the program ran past --max-steps");

  if (frames.empty())
    std::copy_n(console.screen.begin(), cartridgeSize, frames.emplace_back().begin());
  Outcome outcome{console.exitStatus.value_or(0), console.ticks};
  if (settings.count("screenshot"))
    outcome.files[settings.lookup("screenshot")] = encodePicture(console.screen);
  if (settings.count("gif"))
    if (llvm::Error error = encodeGif(frames, gifScale).moveInto(outcome.files[settings.lookup("gif")]))
      return error;
  if (settings.count("wav"))
    outcome.files[settings.lookup("wav")] = encodeWav(console.sounds, console.ticks);
  return outcome;
}

} // namespace nzc::runtime::click4
