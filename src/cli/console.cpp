#include "cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <numbers>

#include "mallownet/options.hpp"
#include "mallownet/output_files.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

class ProgressBar {
 public:
  void show(double share) {
    const std::lock_guard lock(mutex_);
    if (share >= 1) return erase();
    const auto now = Clock::now();
    share_ = std::max(share_, share);  // Threads report out of order.
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    if (elapsed < 1 || now - drawn_at_ < std::chrono::milliseconds(100)) return;
    drawn_at_ = now;
    is_drawn_ = true;
    const std::string left =
        share_ > 0 ? show_seconds(std::ceil(elapsed * (1 - share_) / share_)) + " left" : "";
    const std::string bar(static_cast<std::size_t>(share_ * 30), '#');
    std::fputs(fmt::format("\r[{:.<30}] {:3.0f}%  {}\033[K", bar, std::floor(share_ * 100), left).c_str(),
               stderr);
  }

  bool is_drawn() const { return is_drawn_; }

 private:
  using Clock = std::chrono::steady_clock;

  void erase() {
    if (is_drawn_.exchange(false)) std::fputs("\r\033[K", stderr);
    start_ = Clock::now();
    share_ = 0;
  }

  std::mutex mutex_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_at_;
  double share_ = 0;
  std::atomic<bool> is_drawn_ = false;
};

ProgressBar progress_bar;
std::FILE* report = stdout;

[[noreturn]] void output_failed() { throw_write_error("to standard output", errno); }

}  // namespace

void show_progress(double share) {
  static const bool on_terminal = isatty(STDERR_FILENO);
  if (on_terminal) progress_bar.show(share);
}

void leave_progress_line() noexcept {
  if (progress_bar.is_drawn()) std::ignore = write(STDERR_FILENO, "\n", 1);
}

void print_text(std::string_view text) {
  static const bool on_terminal = isatty(fileno(report));
  if (on_terminal) show_progress(1);
  if (std::fwrite(text.data(), 1, text.size(), report) != text.size()) output_failed();
}

void print_json(const Value& value) {
  flush_output();
  OutputFiles().write(report == stdout ? "-" : "/dev/stderr",
                      [&](std::ostream& out) { write_json(out, value); });
}

void leave_standard_output() { report = stderr; }

void flush_output() {
  show_progress(1);
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) output_failed();
}

void note(std::string_view message) {
  show_progress(1);
  std::fflush(stdout);
  std::fputs(fmt::format("mallownet: {}\n", message).c_str(), stderr);
}

std::string flag_of(std::string_view name) {
  std::string flag(name);
  std::ranges::replace(flag, '_', '-');
  return name[0] < 'a' ? flag : "--" + flag;
}

std::string with_advice(const Error& error) {
  return with_advice(error, [](std::string_view name, std::string_view value) -> std::string {
    if (name == "seconds" || name == "reports") return "";  // Only Python has these.
    return value.empty() || value == "on" ? flag_of(name) : fmt::format("{} {}", flag_of(name), value);
  });
}

std::string counted(double count, std::string_view thing) {
  return fmt::format("{} {}{}", show_count(count), thing, count == 1 ? "" : "s");
}

std::string show_probability(double log_probability, int digits) {
  if (std::abs(log_probability) < 700 || !std::isfinite(log_probability))
    return fmt::format("{:.{}g}", std::exp(log_probability), digits);
  // The logarithm's whole part uses up some of a double's digits.
  const double decimal = log_probability / std::numbers::ln10;
  digits = std::clamp(14 - static_cast<int>(std::log10(std::abs(decimal))), 1, digits);
  double exponent = std::floor(decimal);
  std::string mantissa = fmt::format("{:.{}g}", std::pow(10.0, decimal - exponent), digits);
  if (mantissa == "10" || mantissa == "1e+01") mantissa.assign(1, '1'), ++exponent;
  return fmt::format("{}e{:+.0f}", mantissa, exponent);
}

}  // namespace mallownet::cli
