#include "python/call.hpp"

#include <csignal>

// Python handles a signal only on its main thread, which may be waiting for a worker until the call ends. So
// for the length of a call, our own handler stands before Python's, and sets a flag that any worker can see.
namespace mallownet::python {
namespace {

nb::handle in_force;  // A ContextVar that holds the keywords of `limits`. The module keeps it alive.
unsigned long main_thread = 0;
bool is_watched = false;
struct sigaction pythons_handler {};
std::atomic<bool> interrupted = false;

void on_interrupt(int number) {
  interrupted = true;
  pythons_handler.sa_handler(number);
}

bool start_watching() {
  if (PyThread_get_thread_ident() != main_thread || is_watched) return false;
  sigaction(SIGINT, nullptr, &pythons_handler);
  if (pythons_handler.sa_handler == SIG_IGN || pythons_handler.sa_handler == SIG_DFL ||
      (pythons_handler.sa_flags & SA_SIGINFO) != 0)
    return false;
  interrupted = false;
  struct sigaction ours = pythons_handler;
  ours.sa_handler = on_interrupt;
  sigaction(SIGINT, &ours, nullptr);
  return is_watched = true;
}

}  // namespace

// No local variable may hold a Python object, since the GIL is released before those are destroyed.
Call::Call() : limits_(in_force.attr("get")()) {
  memory_bytes = nb::cast<double>(limits_.attr("get")("memory", memory_bytes));
  seconds = nb::cast<double>(limits_.attr("get")("seconds", seconds));
  if (const int threads = nb::cast<int>(limits_.attr("get")("threads", 0))) threads_.emplace(threads);
  progress = [this](double share) { report(share); };
  on_note = warn;
  watches_ = start_watching();
  release_.emplace();
}

Call::~Call() {
  release_.reset();
  if (watches_) sigaction(SIGINT, &pythons_handler, nullptr), is_watched = false;
  if (!has_shown_) return;
  try {
    limits_["progress"](1.0);
  } catch (nb::python_error& error) {
    error.discard_as_unraisable("progress");
  }
}

void Call::report(double share) {
  if (watches_ && interrupted) throw Interrupted();
  if (share >= 1 || Clock::now() < next_show_.load()) return;
  const std::unique_lock lock(showing_, std::try_to_lock);
  if (!lock) return;
  next_show_ = Clock::now() + std::chrono::milliseconds(200);
  const nb::gil_scoped_acquire acquire;
  has_shown_ = true;
  limits_["progress"](share);
}

void bind_limits(nb::module_& module) {
  module.def("take_limits_from", [module = nb::handle(module)](nb::handle variable, unsigned long thread) {
    module.attr("_in_force") = in_force = variable;
    main_thread = thread;
  });
}

}  // namespace mallownet::python
