// One run of a compiled program on its real target, in stretches short enough for a page to stay alive.
#pragma once

#include "tools/driver/driver.h"

#include <nlohmann/json.hpp>

#include <set>

namespace nzc::ide {

using Json = nlohmann::json;

class Debugger {
public:
  explicit Debugger(std::string input) : streams(std::move(input), output) {}

  /// The mode is `run`, `profile` or `debug`.
  llvm::Error load(const driver::Job& job, llvm::StringRef mode);
  llvm::Expected<Json> advance(const Json& request);

private:
  struct Frame {
    std::string function;
    unsigned line = 0;
    std::set<unsigned> linesRun = {0};
    std::map<std::string, std::string> variables = {};
  };

  enum class Event : uint8_t { None, NewLine, Return };

  Event observe();
  void readVariables(Frame& frame) const;
  Json describe(bool isPaused);

  std::string output;
  runtime::Streams streams;
  backends::Artifact artifact;
  std::unique_ptr<runtime::Stepper> machine;
  bool followsLines = false;
  std::vector<ir::Mirror> mirrors;
  std::optional<unsigned> callDepth;

  std::vector<uint32_t> markAt; ///< By address.
  uint32_t mark = 0;
  std::vector<uint64_t> stepsOfMark;
  std::vector<Frame> frames{1};
};

} // namespace nzc::ide
