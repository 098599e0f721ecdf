// What a target tells the front end about itself, which otherwise knows none.
#pragma once

#include <optional>
#include <string>

namespace nzc::ir {

/// A library module that only one target has, and what the machine is like for a program that imports it.
struct Device {
  std::string module;
  unsigned addressBits;
  bool hasRoomForCollector;
  /// A name that is bound once to a number acts as that literal, and so fits the sized types.
  bool namesAreLiterals;
};

struct TargetTraits {
  /// The library then leaves out what only long lists need.
  bool hasLittleRoom = false;
  std::optional<Device> device = {};
};

} // namespace nzc::ir
