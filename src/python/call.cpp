#include "python/call.hpp"

#include <csignal>

// Python handles a signal only on its main thread, which may be waiting for a worker until the call ends. So
// for the length of a call, our own handler stands before Python's, and sets a flag that any worker can see.
namespace mallownet::python {
namespace {

struct Limits {
  double memory = Resources().memory_bytes;
  double seconds = Resources().seconds;
  std::optional<int> threads{};
};

nb::handle
    in_force;  // A ContextVar of Limits and the function that shows progress. The module keeps it alive.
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

Call::Call() {
  const nb::object settings = in_force.attr("get")();
  const auto limits = nb::cast<Limits>(settings[0]);
  show_ = settings[1];
  resources_ = {limits.memory, limits.seconds, [this](double share) { report(share); },
                [this](const std::string& text) { notes_.push_back(text); }};
  if (limits.threads) threads_.emplace(*limits.threads);
  watches_ = start_watching();
}

Call::~Call() {
  if (watches_) sigaction(SIGINT, &pythons_handler, nullptr), is_watched = false;
  if (!has_shown_) return;
  try {
    show_(1.0);
  } catch (nb::python_error& error) {
    error.discard_as_unraisable(show_);
  }
}

void Call::warn() const {
  for (const std::string& text : notes_) note(text);
}

void Call::report(double share) {
  if (watches_ && interrupted) throw Interrupted();
  if (share >= 1 || Clock::now() < next_show_.load()) return;
  const std::unique_lock lock(showing_, std::try_to_lock);
  if (!lock) return;
  next_show_ = Clock::now() + std::chrono::milliseconds(200);
  const nb::gil_scoped_acquire acquire;
  has_shown_ = true;
  show_(share);
}

void bind_limits(nb::module_& module) {
  nb::class_<Limits>(module, "Limits")
      .def(nb::init<>())
      .def(nb::init<double, double, std::optional<int>>(), "memory"_a, "seconds"_a, "threads"_a.none())
      .def_ro("memory", &Limits::memory)
      .def_ro("seconds", &Limits::seconds)
      .def_ro("threads", &Limits::threads);
  module.def("take_limits_from", [module = nb::handle(module)](nb::handle variable, unsigned long thread) {
    module.attr("_in_force") = in_force = variable;
    main_thread = thread;
  });
}

}  // namespace mallownet::python
