// Results in the format of the UAI competitions, and in the variants of it that solvers write.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <ostream>
#include <utility>

#include "exporters/formats/words.hpp"
#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

std::optional<Task> task_named(std::string_view word) {
  const std::string name = lower_case(word);
  if (name == "map") return Task::most_probable;  // Merlin's word.
  for (const Task task : all_tasks)
    if (name == lower_case(name_of(task))) return task;
  return std::nullopt;
}

std::optional<double> to_logarithm(std::string_view word) {
  return lower_case(word) == "-inf" ? -HUGE_VAL : to_number(word);
}

/// toulbar2 prints its PR among other things, as "lower <= Log(Z) <= upper". Since 1.2.2 it widens each bound
/// of an exact answer by a unit of the seventh decimal for each state of the largest domain.
double read_toulbar2_log(Words& words, const Network& network) {
  double widest_gap = 1e-3;  // What the three decimals of earlier versions hide.
  for (const Variable& variable : network.variables)
    widest_gap = std::max(widest_gap, 2.1e-7 * variable.size);
  std::string before;
  std::string last;
  std::optional<double> lower;
  std::optional<double> upper;
  for (std::string word(words.next()); !word.empty(); word = words.next()) {
    if (last == "No" && word.starts_with("solution")) lower = upper = -HUGE_VAL;  // It met a contradiction.
    if (word == "Log(Z)" && last == "<=" && words.next() == "<=")
      lower = to_logarithm(before), upper = to_logarithm(words.next());
    before = std::exchange(last, word);
  }
  if (!lower || !upper)
    words.fail("expected a result that starts with PR, MAR, MPE or MMAP, or the output of toulbar2 -logz");
  if (*upper - *lower > widest_gap)
    words.fail(fmt::format("toulbar2 gave only bounds on Log(Z): {} and {}", *lower, *upper));
  return (*lower + *upper) / 2;
}

/// The numbers under each heading. A file without one is a bare assignment, as toulbar2 -w writes it.
std::map<Task, std::vector<double>> read_parts(Words& words) {
  std::map<Task, std::vector<double>> parts;
  Task part = Task::most_probable;
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (const auto task = task_named(word)) {
      parts[part = *task].clear();
    } else if (word == "-BEGIN-") {  // An anytime solver's next and better answer.
      parts[part].clear();
    } else if (word == "STATUS") {  // Merlin's, with a line of prose.
      words.next();
      words.skip_line();
    } else if (const auto number = to_logarithm(word)) {
      parts[part].push_back(*number);
    } else if (part == Task::marginals && word.ends_with("nan")) {  // Harmless in Merlin's PR files.
      parts[part].push_back(NAN);
    } else if (!word.starts_with('(')) {  // Merlin repeats a PR as "(2.8e-01)".
      words.fail(fmt::format("expected a number, but found {}", excerpt(word)));
    }
  }
  return parts;
}

/// The numbers under one heading, as a result for one network.
struct ResultPart {
  std::span<const double> numbers;
  const Network& network;
  const Place& source;

  double log_probability(std::optional<LogBase> base) {
    drop_count(1, 1);
    if (numbers.size() != 1) source.fail(fmt::format("a PR is one number, but this has {}", numbers.size()));
    if (!base) source.fail("a PR does not say which logarithm it holds", Setting::log_base);
    return numbers[0] * (base == LogBase::ten ? std::numbers::ln10 : 1);
  }

  /// A file may hold the marginals of the queries alone. The other variables' are then left empty.
  std::vector<std::vector<double>> marginals(std::vector<int> listed) {
    const auto numbers_needed = [&] {
      std::size_t count = 0;
      for (const int variable : listed) count += std::size_t{1} + network.variables[variable].size;
      return count;
    };
    if (listed.empty() || numbers.size() != 1 + numbers_needed() || numbers[0] != listed.size()) {
      listed.resize(network.variables.size());
      std::iota(listed.begin(), listed.end(), 0);
    }
    drop_counts(listed.size(), numbers_needed());
    std::vector<std::vector<double>> rows(network.variables.size());
    for (const int variable : listed) {
      const int size = network.variables[variable].size;
      const std::span row = numbers.subspan(1, size);
      constexpr double rounding = 0.05;  // A solver may print few digits of many states.
      if (numbers[0] != size || !(std::abs(sum_of(row) - 1) < rounding) || std::ranges::min(row) < 0)
        source.fail(fmt::format("the marginal of variable {} is not a distribution over its {} states",
                                variable, size));
      rows[variable].assign(row.begin(), row.end());
      numbers = numbers.subspan(1 + row.size());
    }
    return rows;
  }

  std::vector<int> assignment() {
    drop_counts(network.variables.size(), network.variables.size());
    std::vector<int> states;
    for (const double state : numbers) states.push_back(state_of(int_size(states), state));
    return states;
  }

  /// After their count, the competitions list each query variable with its state. Merlin lists only the
  /// states, in the order of the variables.
  std::vector<int> query_states(std::vector<int> queries) {
    sort_unique(queries);
    const std::size_t count = queries.size();
    drop_count(1, 1 + 2 * count);
    const bool has_pairs = numbers.size() == 1 + 2 * count;
    if ((!has_pairs && numbers.size() != 1 + count) || numbers[0] != count)
      source.fail(fmt::format("expected an MMAP of the {} query variables", count));
    std::vector<int> states(network.variables.size(), hidden);
    for (std::size_t q = 0; q < count; ++q) {
      const std::size_t which = has_pairs ? index_in(queries, numbers[1 + 2 * q]) : q;
      if (which == count || states[queries[which]] != hidden)
        source.fail("the MMAP must name each query variable once");
      states[queries[which]] = state_of(queries[which], numbers[has_pairs ? 2 + 2 * q : 1 + q]);
    }
    return states;
  }

  /// Drops the first number if it is `count`, and `rest` more follow it.
  void drop_count(std::size_t count, std::size_t rest) {
    if (numbers.size() == 1 + rest && numbers[0] == count) numbers = numbers.subspan(1);
  }

  /// The count of samples, which is 1, and the count of variables may stand before the `expected` numbers.
  void drop_counts(std::size_t variables, std::size_t expected) {
    drop_count(1, 1 + expected);
    drop_count(variables, expected);
    if (numbers.size() != expected)
      source.fail(fmt::format("a result for this network of {} variables has {} numbers, but this has {}",
                              variables, expected + 1, numbers.size()));
  }

  int state_of(int variable, double state) const {
    if (state < 0 || state >= network.variables[variable].size || state != std::floor(state))
      source.fail(fmt::format("variable {} has no state {}", variable, state));
    return static_cast<int>(state);
  }
};

}  // namespace

void write_result(std::ostream& out, const Result& result) {
  const auto& [log_probability, marginals, assignment] = result.solution;
  out << name_of(result.task) << '\n';
  if (result.task == Task::probability) {
    out << fmt::format("{}", log_probability / std::numbers::ln10);
  } else {
    out << marginals.size() + assignment.size() - std::ranges::count(assignment, hidden);
  }
  if (result.task == Task::marginals)
    for (const auto& row : marginals) out << fmt::format(" {} {}", row.size(), fmt::join(row, " "));
  for (std::size_t v = 0; v < assignment.size() && result.task >= Task::most_probable; ++v)
    if (assignment[v] != hidden)
      out << (result.task == Task::marginal_map ? fmt::format(" {} ", v) : " ") << assignment[v];
  out << '\n';
}

Result read_result(std::istream& in, std::string_view name, const Network& network,
                   const ResultOptions& options) {
  const Place source{std::string(name)};
  Words words(in, name);
  const std::string_view first = words.peek();
  if (!task_named(first) && !to_integer(first))
    return {Task::probability, {read_toulbar2_log(words, network)}};

  const auto parts = read_parts(words);
  std::optional<Task> task = options.task;
  if (!task && parts.size() == 1) task = parts.begin()->first;
  if (!task) task = task_named(name.substr(name.rfind('.') + 1));
  if (!task) source.fail("the file holds several results", Setting::task);
  if (!parts.contains(*task)) source.fail("the file holds no result for that task");

  ResultPart part{parts.at(*task), network, source};
  if (task == Task::probability) return {*task, {part.log_probability(options.base)}};
  if (task == Task::marginals) return {*task, {.marginals = part.marginals(options.queries)}};
  return {
      *task,
      {.assignment = task == Task::most_probable ? part.assignment() : part.query_states(options.queries)}};
}

}  // namespace mallownet
