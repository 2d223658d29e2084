#pragma once

#include <chrono>
#include <mutex>

#include "mallownet/resources.hpp"
#include "python/binding.hpp"

namespace mallownet::python {

/// One call into the library, under the limits that are in force. It passes progress on, and watches for
/// Ctrl-C.
class Call {
 public:
  /// Unwinds the library's work.
  struct Interrupted {};

  Call();
  ~Call();

  const Resources& resources() const { return resources_; }
  /// Issues the library's notes as warnings. The caller holds the GIL.
  void warn() const;

 private:
  using Clock = std::chrono::steady_clock;
  void report(double share);

  Resources resources_;
  std::optional<ThreadLimit> threads_;
  Words notes_;
  nb::object show_;
  bool watches_ = false;
  bool has_shown_ = false;
  std::mutex showing_;
  std::atomic<Clock::time_point> next_show_ = Clock::now() + std::chrono::seconds(1);
};

/// work(resources), without the GIL. So it must not touch a Python object.
template <class Work>
auto released(const Work& work) try {
  Call call;
  auto result = [&] {
    const nb::gil_scoped_release release;
    return work(call.resources());
  }();
  call.warn();
  return result;
} catch (Call::Interrupted) {
  if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
  throw nb::python_error();
}

}  // namespace mallownet::python
