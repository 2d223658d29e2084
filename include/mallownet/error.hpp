#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mallownet {

/// The option that could mend an error. No message names it, since each front end spells its own.
enum class Setting {
  none,
  memory,           ///< Resources::memory_bytes
  seconds,          ///< Resources::seconds
  time_limit,       ///< FitOptions::time_limit
  effort,           ///< EstimateOptions::effort
  max_entries,      ///< CompileOptions::max_entries
  full,             ///< CompileOptions::full
  rescale,          ///< ExportOptions::rescale
  items_asked_for,  ///< MarginalQuery::items
  unlisted,         ///< DatasetOptions::unlisted
  layout,           ///< DatasetOptions::layout
  header,           ///< DatasetOptions::header
  columns,          ///< DatasetOptions::columns
  roles,            ///< DatasetOptions::roles
  no_voters,        ///< DatasetOptions::roles, with no column for the voter
  cyclic_voter,     ///< DatasetOptions::reports, or else no column for the voter
  ignore,           ///< DatasetOptions::ignore
  repeats,          ///< DatasetOptions::repeats
  worst_first,      ///< DatasetOptions::worst_first
  row,              ///< DatasetOptions::row
  charset,          ///< DatasetOptions::charset
  evidence_file,    ///< load_network's
  log_base,         ///< ResultOptions::base
  task,             ///< ResultOptions::task
  suite_bytes,      ///< SuiteOptions::max_bytes
  model,            ///< ProblemKeys::structure and ProblemKeys::dispersion
  noise,            ///< Model::noise, under which comparisons may contradict each other
};

struct InputError;

/// Where input came from: a file and a line, or whatever else the caller calls it.
struct Place {
  std::string source;
  int line = 0;

  std::string text() const { return line > 0 ? source + ':' + std::to_string(line) : source; }
  /// With the message "source:line: cause".
  InputError error(std::string_view cause, Setting remedy = Setting::none) const;
  /// Throws that error.
  [[noreturn]] void fail(std::string_view cause, Setting remedy = Setting::none) const;
};

/// What a user can mend. Misuse of the API throws std::invalid_argument instead.
struct Error : std::runtime_error {
  explicit Error(const std::string& message, Setting mend = Setting::none)
      : std::runtime_error(message), remedy(mend) {}
  Setting remedy;
};

/// A file or text that is wrong or in doubt. The message names the place and the cause.
struct InputError : Error {
  using Error::Error;
  Place place{};  ///< Empty if the fault lies in no one place.
};

/// Valid input that needs more than a limit allows. Without a remedy, the limit is a fixed one.
struct LimitError : Error {
  explicit LimitError(const std::string& message, Setting mend = Setting::none, double need = 0,
                      double limit = 0)
      : Error(message, mend), needed(need), allowed(limit) {}
  double needed;  ///< A lower bound, in the remedy's unit. Both are 0 without a remedy.
  double allowed;
  bool has_estimate = false;  ///< It refuses an exact answer, and an estimate could be asked for instead.
};

/// The result of work(), or nothing if that is past a limit.
template <class Work>
auto unless_refused(const Work& work) -> std::optional<decltype(work())> try {
  return work();
} catch (const LimitError&) {
  return std::nullopt;
}

inline InputError Place::error(std::string_view cause, Setting remedy) const {
  InputError result(text().append(": ").append(cause), remedy);
  result.place = *this;
  return result;
}

inline void Place::fail(std::string_view cause, Setting remedy) const { throw error(cause, remedy); }

}  // namespace mallownet
