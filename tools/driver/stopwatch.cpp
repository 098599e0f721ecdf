#include "tools/driver/stopwatch.h"

#include <pthread.h>

namespace nzc::driver {

Stopwatch::Stopwatch(double limit, std::atomic<bool>& flag) {
  constexpr std::chrono::milliseconds interval(10);
  pthread_getcpuclockid(pthread_self(), &clock);
  start = seconds();
  watcher = std::async(std::launch::async, [this, limit, interval, &flag, end = ended.get_future()] {
    while (end.wait_for(interval) == std::future_status::timeout)
      if (seconds() > limit)
        flag = true;
  });
}

double Stopwatch::seconds() const {
  timespec now{};
  clock_gettime(clock, &now);
  return double(now.tv_sec) + 1e-9 * double(now.tv_nsec) - start;
}

} // namespace nzc::driver
