#pragma once

#include <chrono>
#include <functional>
#include <utility>

namespace mallownet {

/// Unwinds a search to whoever holds its best model so far.
struct OutOfTime {};

/// The only place where learning looks at the clock.
class Deadline {
 public:
  /// Never passes.
  Deadline() = default;
  Deadline(double seconds, std::function<void(double)> progress)
      : seconds_(seconds), progress_(std::move(progress)) {}

  /// Reports the share of the time that is spent, and throws OutOfTime once it all is.
  void check() const {
    const double spent = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (spent >= seconds_) throw OutOfTime();
    if (progress_) progress_(spent / seconds_);
  }

 private:
  double seconds_ = 1e300;
  std::function<void(double)> progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace mallownet
