// The model, evidence and query files of the UAI inference competitions.
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "exporters/formats/table_text.hpp"
#include "exporters/formats/words.hpp"
#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "network/arcs.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

void read_variables(Words& words, Network& network) {
  words.skip_comments();
  const std::string header(words.next());
  network.bayesian = lower_case(header) == "bayes";
  if (!network.bayesian && lower_case(header) != "markov")
    words.fail(
        fmt::format("a UAI file starts with BAYES or MARKOV, but this starts with {}", excerpt(header)));
  const int count = words.integer("a number of variables");
  for (int v = 0; v < count; ++v)
    network.variables.push_back({fmt::format("x{}", v), words.integer("a domain size", 1)});
}

void read_scopes(Words& words, Network& network) {
  const int variables = int_size(network.variables);
  const int count = words.integer("a number of tables");
  if (network.bayesian && count != variables)
    words.fail(
        fmt::format("BAYES needs a table for each of the {} variables, but there are {}", variables, count));
  std::vector<int> last_table(variables, -1);
  std::vector<bool> has_table(variables);
  for (int f = 0; f < count; ++f) {
    std::vector<int>& scope = network.factors.emplace_back().scope;
    for (auto left = words.integer("a scope's length", network.bayesian ? 1 : 0, variables); left > 0;
         --left) {
      scope.push_back(words.integer("a variable's index", 0, variables - 1));
      if (std::exchange(last_table[scope.back()], f) == f)
        words.fail(fmt::format("the scope of table {} names variable {} twice", f, scope.back()));
    }
    if (!network.bayesian) continue;
    if (has_table[scope.back()])
      words.fail(
          fmt::format("variable {} ends two scopes, but under BAYES each has one table", scope.back()));
    has_table[scope.back()] = true;
  }
}

void read_tables(Words& words, Network& network, const Resources& resources) {
  TableReader reader(resources);
  for (std::size_t f = 0; f < network.factors.size(); ++f) {
    const double expected = cell_count(network, network.factors[f].scope);
    words.skip_comments();
    const std::string_view length = words.next();
    if (length.empty()) words.fail(fmt::format("the file ends before table {}", f));
    const auto entries = to_integer(length);
    if (!entries || *entries != expected)
      words.fail(fmt::format("table {} should have {} entries, but its length is given as {}{}", f,
                             show_count(expected), excerpt(length),
                             f > 0 ? "; or the table before it is too long or too short" : ""));
    for (const auto size = static_cast<std::size_t>(*entries); reader.size() < size;) {
      const std::string_view text = words.text();
      if (text.empty())
        words.fail(
            fmt::format("the file ends after {} of the {} entries of table {}", reader.size(), size, f));
      const std::size_t used = reader.read(text, size);
      if (used == 0 && !words.skip_comments())
        words.fail(fmt::format("in table {}, {}", f, TableReader::fault(words.peek())));
      words.skip(used);
    }
    network.factors[f].fill = reader.finish();
  }
  words.expect_end("the last table");
}

}  // namespace

void write_uai(std::ostream& out, const Network& network, const Resources& resources) {
  out << fmt::format("{}\n{}\n{}\n{}\n", network.bayesian ? "BAYES" : "MARKOV", network.variables.size(),
                     fmt::join(transformed(network.variables, &Variable::size), " "), network.factors.size());
  for (const Factor& factor : network.factors)
    out << format_query(factor.scope);  // A scope is written as a query is.

  TableWriter writer(network, resources, out);
  for (const Factor& factor : network.factors) {
    out << fmt::format("\n{}\n", static_cast<std::size_t>(cell_count(network, factor.scope)));
    writer.write(factor);
  }
}

Network read_uai(std::istream& in, std::string_view source, const Resources& resources) {
  Words words(in, source);
  Network network;
  try {
    read_variables(words, network);
    read_scopes(words, network);
    read_tables(words, network, resources);
  } catch (const InputError& error) {
    if (!words.is_near('#')) throw;
    error.place.fail(
        "UAI has no # comments. pyAgrum writes them, and also lists parents in reverse, so the file would be "
        "misread without them too; save it as .bifxml");
  }
  if (network.bayesian) {
    std::ranges::sort(network.factors, {}, [](const Factor& factor) { return factor.scope.back(); });
    require_acyclic(network, source);
  }
  return network;
}

void write_observations(std::ostream& out, const Network& network) {
  out << network.observations.size();
  for (const auto& [variable, state] : network.observations) out << fmt::format(" {} {}", variable, state);
  out << '\n';
}

std::vector<Observation> read_observations(std::istream& in, std::string_view source,
                                           const Network& network) {
  Words words(in, source);
  std::vector<int> numbers;
  while (!words.text().empty()) numbers.push_back(words.integer("a number"));
  if (numbers.empty()) words.fail("the file is empty; an evidence file without observations holds 0");

  // The count and its pairs are an odd number of numbers. Older files put the number of samples first.
  const std::size_t first = numbers.size() % 2 == 0 && numbers[0] == 1 ? 2 : 1;
  if (numbers.size() - first != 2 * static_cast<std::size_t>(numbers[first - 1]))
    words.fail(
        fmt::format("expected {} pairs of a variable and its state, but found {} numbers; the file must "
                    "hold one sample",
                    numbers[first - 1], numbers.size() - first));

  std::vector<Observation> observations;
  std::vector<int> states(network.variables.size(), hidden);
  for (std::size_t i = first; i < numbers.size(); i += 2) {
    const int variable = numbers[i];
    const int state = numbers[i + 1];
    const auto fail = [&](const std::string& cause) {
      throw InputError(
          fmt::format("{}: observation {} ({} {}): {}", source, (i - first) / 2 + 1, variable, state, cause));
    };
    if (variable >= std::ssize(states)) fail(fmt::format("the {} variables count from 0", states.size()));
    if (const int size = network.variables[variable].size; state >= size)
      fail(fmt::format("the variable's {} states count from 0", size));
    if (states[variable] == hidden) observations.push_back({variable, states[variable] = state});
    if (states[variable] != state) fail("the variable is already observed in another state");
  }
  return observations;
}

std::string format_query(std::span<const int> variables) {
  return fmt::format("{} {}\n", variables.size(), fmt::join(variables, " "));
}

std::vector<int> read_query(std::istream& in, std::string_view source, const Network& network) {
  Words words(in, source);
  std::vector<int> variables;
  for (int left = words.integer("a number of variables"); left > 0; --left)
    variables.push_back(words.integer("a variable's index", 0, int_size(network.variables) - 1));
  if (!words.text().empty()) words.fail_expecting("the end of the file");
  return variables;
}

}  // namespace mallownet
