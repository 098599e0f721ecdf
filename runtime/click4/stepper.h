#pragma once

#include "runtime/click4/game_monitor.h"
#include "runtime/stepper.h"

namespace nzc::runtime::click4 {

class Stepper final : public runtime::Stepper {
public:
  Stepper(llvm::ArrayRef<uint8_t> image, Streams& streams, std::shared_ptr<const GameMap> map = {})
      : console(image, &streams), map(std::move(map)) {
    console.hostHasInput = streams.peek() != Streams::endOfInput;
  }

  llvm::Error runUntil(uint64_t limit) override {
    assert(!status && "the program has ended");
    console.keys = keys;
    monitor.step();
    if (limit > console.ticks)
      monitor.runUntil(limit);
    std::tie(address, steps, status) = std::tuple(console.pc, console.ticks, console.exitStatus);
    return llvm::Error::success();
  }

  View view() override {
    const auto& held = console.registers;
    View view{{},
              console.memory,
              size_t(held[3] * 16 + held[4]) * side + size_t(held[1] * 16 + held[2]),
              {console.screen.data(), cartridgeSize}};
    for (size_t index = 0; index < held.size(); ++index)
      view.registers.emplace_back("r" + std::to_string(index), std::to_string(held[index]));
    for (Console::Sound sound : std::exchange(console.sounds, {}))
      view.newSounds.push_back(sound.note);
    return view;
  }

  const GameReport* report() const override { return monitor.report(); }

  Console console;

private:
  std::shared_ptr<const GameMap> map;
  GameMonitor monitor{console, map.get()};
};

} // namespace nzc::runtime::click4
