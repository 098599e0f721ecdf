#pragma once

#include <optional>
#include <string>

namespace nzc::runtime::click4 {

/// While it lasts, the terminal shows a screen of our own and sends each key at once. It is put back even if a signal
/// ends the process. There can be only one at a time.
class RawTerminal {
public:
  RawTerminal();
  ~RawTerminal();
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;

  /// What has been typed, without waiting. Nothing if the terminal has gone.
  std::optional<std::string> read() const;
  void write(const std::string& text) const;
};

} // namespace nzc::runtime::click4
