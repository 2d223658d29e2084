#pragma once

#include <cstddef>
#include <functional>

namespace mallownet {

/// Calls task(0), ..., task(count - 1) in any order, on any threads. It nests, and passes exceptions on.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// How many tasks can run at once.
int thread_count();

}  // namespace mallownet
