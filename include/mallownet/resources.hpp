#pragma once

#include <functional>
#include <memory>

namespace mallownet {

/// What one call may spend. Work predicted to need more throws LimitError before it starts.
struct Resources {
  double memory_bytes = 4e9;
  double seconds = 3600;  ///< Predicted from operation counts, so the same on every machine.
  /// Told the share of the work that is done, from any thread. It may throw to cancel the call.
  std::function<void(double)> progress{};
};

/// While one lives, the library runs on at most `threads` threads. No result depends on their number.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);

 private:
  std::shared_ptr<void> control_;
};

}  // namespace mallownet
