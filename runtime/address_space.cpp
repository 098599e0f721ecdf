#include "runtime/address_space.h"

#include <algorithm>
#include <sys/resource.h>

namespace nzc::runtime {

uint64_t addressSpaceLimit() {
  rlimit all{}, data{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &data);
  return std::min(all.rlim_cur, data.rlim_cur);
}

} // namespace nzc::runtime
