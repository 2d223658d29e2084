#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/problems/evidence.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/problem_keys.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// On one line if it fits, and else an element a line.
std::string toml_list(const std::vector<std::string>& elements) {
  const std::string line = joined(elements, ", ");
  return line.size() <= 80 ? fmt::format("[{}]", line)
                           : fmt::format("[\n  {},\n]", joined(elements, ",\n  "));
}

std::string short_phi(double theta) { return fmt::format("{:.6g}", std::exp(-theta)); }

bool has_short_phi(const Model::Node& node) {
  return -std::log(to_number(short_phi(node.theta)).value_or(0)) == node.theta;
}

// The dispersion is written as phi where a few digits of that give theta exactly.
std::string dispersion_line(const Model& model) {
  const bool is_list = model.family() == Family::generalized_mallows;
  if (model.size() == 1) return is_list ? "phi = []\n" : "phi = 1\n";
  const auto nodes = is_list ? model.nodes() : model.nodes().first(1);
  const bool as_phi = std::ranges::all_of(nodes, has_short_phi);
  std::vector<std::string> values;
  for (const Model::Node& node : nodes)
    values.push_back(as_phi ? short_phi(node.theta) : fmt::format("{}", node.theta));
  if (is_list) return fmt::format("{} = {}\n", as_phi ? "phi" : "theta", toml_list(values));
  if (as_phi) return fmt::format("phi = {}\n", values.front());
  return fmt::format("theta = {}  # phi = {}\n", values.front(), short_phi(nodes.front().theta));
}

std::string model_lines(const Model& model) {
  if (model.family() == Family::tree) return fmt::format("tree = {}\n", string_literal(format_tree(model)));
  if (model.names().is_numbered()) return fmt::format("items = {}\n{}", model.size(), dispersion_line(model));
  const std::vector<std::string> names = transformed(model.names().all(), string_literal);
  return fmt::format("reference = {}\n{}", toml_list(names), dispersion_line(model));
}

std::string statement_lines(std::string_view key, const std::vector<std::string>& statements) {
  if (statements.empty()) return {};

  return fmt::format("{} = {}\n", key, toml_list(transformed(statements, string_literal)));
}

std::string evidence_lines(const Problem& problem) {
  const PartialOrder& evidence = problem.evidence;
  std::vector<std::string> statements = format_statements(evidence, problem.names());
  if (problem.model.noise() == 0) return statement_lines("evidence", statements);
  const auto reports = statements.begin() + std::ssize(evidence.chains());
  return fmt::format("noise = {}\n{}{}", problem.model.noise(),
                     statement_lines("evidence", {reports, statements.end()}),
                     statement_lines("certain", {statements.begin(), reports}));
}

}  // namespace

std::string format_problem(const Problem& problem) {
  const Model& model = problem.model;
  std::string text = fmt::format("format = {}\n{}{}", problem_format,
                                 model.is_mixture() ? "" : model_lines(model), evidence_lines(problem));
  for (const Cluster& cluster : model.clusters())
    text += fmt::format("\n[[cluster]]\nweight = {}\n{}", cluster.weight, model_lines(cluster.model));
  return text;
}

}  // namespace mallownet
