// What a target tells the front end about itself, which otherwise knows none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nzc::ir {

enum class DeviceOperand : uint8_t {
  Word,
  Text, ///< A constant, which is a number in `Module::texts`.
};

/// The most that an operation does besides giving its results. None of them touches a variable of the IR.
enum class DeviceEffect : uint8_t {
  Reads,    ///< It only looks at the machine, so it can go if nothing needs its results.
  Writes,   ///< It changes the machine.
  Waits,    ///< It lets time pass.
  Anything, ///< It runs code that the compiler has not seen.
};

/// Something that only one target can do. An `Op::Device` names it.
struct DeviceOperation {
  std::string name;
  std::vector<DeviceOperand> operands;
  unsigned results;
  DeviceEffect effect;

  bool operator==(const DeviceOperation&) const = default;
};

/// A library module that only one target has, and what the machine is like for a program that imports it.
struct Device {
  std::string module;
  unsigned addressBits;
  bool hasRoomForCollector;
  /// A name that is bound once to a number acts as that literal, and so fits the sized types.
  bool namesAreLiterals;
  std::vector<DeviceOperation> operations;
};

struct TargetTraits {
  /// The library then leaves out what only long lists need.
  bool hasLittleRoom = false;
  /// A judge allows far more code than most programs need, so for one the library takes its faster, larger ways.
  bool hasRoomToSpend = false;
  /// It is offered a module with tracks first, which it may refuse.
  bool hasTracks = false;
  std::optional<Device> device = {};
};

} // namespace nzc::ir
