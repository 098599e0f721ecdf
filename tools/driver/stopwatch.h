#pragma once

#include <atomic>
#include <ctime>
#include <future>

namespace nzc::driver {

/// Measures the processor time of the thread that makes it, which does not grow on a busy machine or while it waits.
class Stopwatch {
public:
  /// Sets the flag once the time is past the limit.
  Stopwatch(double limit, std::atomic<bool>& flag);
  ~Stopwatch() { ended.set_value(); }

  double seconds() const;

private:
  clockid_t clock = {};
  double start = 0;
  std::promise<void> ended;
  std::future<void> watcher;
};

} // namespace nzc::driver
