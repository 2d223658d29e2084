#include "work/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include "mallownet/resources.hpp"

namespace mallownet {

ThreadLimit::ThreadLimit(int threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads)) {
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);  // Small jobs never pay for starting the pool.
  if (count > 1) tbb::parallel_for(std::size_t{0}, count, task);
}

int thread_count() {
  return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

}  // namespace mallownet
