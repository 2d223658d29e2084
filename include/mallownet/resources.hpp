#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace mallownet {

/// What work takes. It is predicted from operation counts, for one thread, so it is the same on every
/// machine.
struct Cost {
  double seconds = 0;
  double memory_bytes = 0;

  bool fits(const Cost& limit) const {
    return seconds <= limit.seconds && memory_bytes <= limit.memory_bytes;
  }
  /// Of this work and then that.
  Cost then(const Cost& next) const {
    return {seconds + next.seconds, std::max(memory_bytes, next.memory_bytes)};
  }
};

/// What one call may spend. Work predicted to need more throws LimitError before it starts.
struct Resources {
  double memory_bytes = 4e9;
  double seconds = 3600;  ///< As a Cost counts them.
  /// Told the share of the work that is done, from any thread. It may throw to cancel the call.
  std::function<void(double)> progress{};
  /// Told what a user should know before relying on the result, on the caller's thread.
  std::function<void(const std::string&)> on_note{};

  void note(const std::string& text) const {
    if (on_note) on_note(text);
  }
  Cost limit() const { return {.seconds = seconds, .memory_bytes = memory_bytes}; }
  /// Throws LimitError, which says that `what` needs more, unless `need` fits.
  void require(const Cost& need, std::string_view what) const;
};

/// Unwinds work whose Budget has run out by the clock.
struct OutOfTime {};

/// Resources as they are being spent. Any thread may use it, and each inner call gets a share of it.
class Budget {
 public:
  /// `work` is how much there is to do, in any unit.
  explicit Budget(Resources resources = {}, double work = 1)
      : resources_(std::move(resources)), work_(work) {}
  /// Its progress is the time on the clock, and once that is spent, each call below throws OutOfTime.
  static Budget by_the_clock(Resources resources, double seconds) {
    return {std::move(resources), seconds, Clock::now()};
  }

  Cost limit() const { return resources_.limit(); }
  void require_memory(double bytes) const { resources_.require({.memory_bytes = bytes}, "the exact answer"); }
  /// Reports so much more work as done, which gives the caller a chance to cancel.
  void advance(double work) const;
  void check() const { advance(0); }
  /// For an inner call that does so much of the work, within `limit` if that is tighter. It refers to this.
  Resources share(double work, const Cost& limit = {HUGE_VAL, HUGE_VAL}) const;

 private:
  using Clock = std::chrono::steady_clock;
  Budget(Resources resources, double seconds, Clock::time_point start)
      : resources_(std::move(resources)), work_(seconds), start_(start) {}

  Resources resources_;
  double work_;
  std::optional<Clock::time_point> start_;
  mutable std::atomic<double> done_ = 0;
};

/// While one lives, the library runs on at most `threads` threads. No result depends on their number.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);

 private:
  std::shared_ptr<void> control_;
};

}  // namespace mallownet
