#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mallownet::cli {

// Results go to standard output, and everything else to standard error.

void print_text(std::string_view text);

template <class... Args>
void print(fmt::format_string<Args...> format, Args&&... args) {
  print_text(fmt::format(format, std::forward<Args>(args)...));
}

/// Sends what is printed from now on to standard error, since a file that was asked for has taken its place.
void leave_standard_output();

/// Throws if anything that was printed could not be written.
void flush_output();

/// "mallownet: message", on standard error.
void note(std::string_view message);

/// Draws a bar with the time left, on a terminal, once work has taken a second. Any thread may call it.
/// A share of 1 erases the bar, and the next call starts a new one.
void show_progress(double share);

/// For a signal handler: moves below the bar, if one is drawn.
void leave_progress_line() noexcept;

bool output_is_terminal();

/// Columns two spaces apart. `alignment` has an l or an r for each column, and its last letter repeats.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::string_view alignment = "lr");
void print_table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment = "lr");

/// exp(log_probability), even far below the range of a double: "3.2e-18084".
std::string show_probability(double log_probability, int digits = 12);

/// A number that is not finite is written as null. Beside a logarithm that can be ln 0, give the probability
/// too.
using Json = nlohmann::ordered_json;

/// Without a point where it is whole, as scripts expect of a count.
inline Json count_json(double count) {
  return count == std::floor(count) && count < 0x1p63 ? Json(static_cast<std::int64_t>(count)) : Json(count);
}

inline Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

/// On one line. A path need not be UTF-8.
inline void print_json(const Json& value) {
  print_text(value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace mallownet::cli
