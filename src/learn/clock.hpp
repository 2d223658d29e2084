#pragma once

#include <algorithm>
#include <chrono>
#include <memory>

#include "mallownet/fit.hpp"

namespace mallownet {

/// The share of a time limit that a fit plans its work on. The rest is kept in hand for a slow machine.
inline constexpr double planned_share = 0.5;

/// The time that a stage of a fit has left. It counts predicted seconds, so a search makes the same choices
/// on every machine. The real time is only a guard: once that is over, `spend` throws OutOfTime.
///
/// A clock and the parts that are taken from it count together, on one thread.
class Clock {
 public:
  Clock(const Budget& guard, double seconds)
      : shared_(std::make_shared<Shared>(Shared{&guard})), end_(seconds) {}

  const Budget& guard() const { return *shared_->guard; }
  void guard_by(const Budget& guard) const { shared_->guard = &guard; }

  double left() const { return end_ - shared_->spent; }
  void spend(double seconds) const {
    shared_->spent += seconds;
    guard().check();
  }

  /// A part that ends after so many more seconds, or with this clock.
  Clock within(double seconds) const {
    Clock part = *this;
    part.end_ = std::min(end_, shared_->spent + seconds);
    return part;
  }
  Clock share(double of_the_rest) const { return within(of_the_rest * left()); }

 private:
  struct Shared {
    const Budget* guard;
    double spent = 0;
  };

  std::shared_ptr<Shared> shared_;
  double end_;
};

/// A budget that runs out so many real seconds after the fit started.
inline Budget guard_until(double seconds, const FitOptions& options, const Resources& resources) {
  const std::chrono::duration<double> gone = std::chrono::steady_clock::now() - *options.started;
  return Budget::by_the_clock(resources, seconds - gone.count());
}

/// A search stops at the time limit, but a model is of little use without its likelihood. So scoring may go
/// on for a period of grace, which is a tenth of the limit and a second. The whole call may overrun by twice
/// that.
inline double with_grace(double time_limit, double times = 1) {
  return time_limit + times * (0.1 * time_limit + 1);
}

}  // namespace mallownet
