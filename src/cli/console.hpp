#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "mallownet/error.hpp"
#include "mallownet/table.hpp"

// Results go to standard output, and everything else to standard error.
namespace mallownet::cli {

void print_text(std::string_view text);

template <class... Args>
void print(fmt::format_string<Args...> format, Args&&... args) {
  print_text(fmt::format(format, std::forward<Args>(args)...));
}

void print_json(const Value& value);

/// Sends what is printed from now on to standard error, since a file that was asked for has taken its place.
void leave_standard_output();

/// Throws if anything that was printed could not be written.
void flush_output();

/// Prints "mallownet: message" on standard error.
void note(std::string_view message);

/// "--time-limit" for the option "time_limit". An argument's name stays as it is.
std::string flag_of(std::string_view name);

/// The message, and a line for each flag that could mend it.
std::string with_advice(const Error& error);

/// Draws a bar with the time left, on a terminal, once work has taken a second. Any thread may call it.
/// A share of 1 erases the bar, and the next call starts a new one.
void show_progress(double share);

/// Moves below the bar, if one is drawn. A signal handler may call it.
void leave_progress_line() noexcept;

/// exp(log_probability), even far below the range of a double: "3.2e-18084".
std::string show_probability(double log_probability, int digits = 12);

/// "1 voter", or "2,000 voters".
std::string counted(double count, std::string_view thing);

}  // namespace mallownet::cli
