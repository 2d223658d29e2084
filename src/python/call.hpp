#pragma once

#include <chrono>
#include <mutex>

#include "mallownet/resources.hpp"
#include "python/binding.hpp"

namespace mallownet::python {

/// The resources for one call into the library, as in `mode(model, evidence, Call())`. They hold the limits
/// that are in force, pass progress and notes on, and watch for Ctrl-C. The GIL is released while a Call
/// lives, so the rest of its statement may touch Python only through functions that take the GIL themselves,
/// such as `to_dict`.
class Call : public Resources {
 public:
  Call();
  ~Call();

 private:
  using Clock = std::chrono::steady_clock;

  void report(double share);

  std::optional<ThreadLimit> threads_;
  nb::object limits_;  // The keywords of `limits` that are in force.
  bool watches_ = false;
  bool has_shown_ = false;
  std::mutex showing_;
  std::atomic<Clock::time_point> next_show_ = Clock::now() + std::chrono::seconds(1);
  std::optional<nb::gil_scoped_release> release_;
};

/// Unwinds the library's work after Ctrl-C.
struct Interrupted {};

}  // namespace mallownet::python
