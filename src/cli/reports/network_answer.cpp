#include "cli/reports/reports.hpp"

#include <cmath>

#include "cli/reports/console.hpp"
#include "mallownet/names.hpp"

namespace mallownet::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::span<const Query> answered_queries(const NetworkAnswer& answer) {
  if (answer.manifest == nullptr || answer.result.solution.marginals.empty()) return {};
  return answer.manifest->queries;
}

// Counted from 1, in an assignment of a mixture's full network.
std::optional<int> picked_cluster(const NetworkAnswer& answer) {
  if (answer.ranking.empty()) return std::nullopt;
  for (const Query& query : answer.manifest->queries)
    if (query.is_membership()) return answer.result.solution.assignment[query.variable] + 1;
  return std::nullopt;
}

Json answer_json(const NetworkAnswer& answer) {
  const auto& [log_probability, marginals, assignment] = answer.result.solution;
  Json json = answer.context;
  if (answer.has_probability)
    json.update({{"log_probability", log_probability}, {"probability", std::exp(log_probability)}});
  if (answer.result.task == Task::probability) return json;

  for (const Variable& variable : answer.network.variables) json["variables"].push_back(variable.name);
  if (answer.result.task == Task::most_probable) {
    json["assignment"] = assignment;
    for (const Item item : answer.ranking) json["ranking"].push_back(answer.manifest->items[item]);
    if (const auto cluster = picked_cluster(answer)) json["cluster"] = *cluster;
    return json;
  }
  json["marginals"] = marginals;
  json["queries"] = Json::object();
  for (const Query& query : answered_queries(answer)) {
    const std::vector<double>& row = marginals[query.variable];
    json["queries"][query_name(query, answer.manifest->items)] = query.rival < 0 ? Json(row) : Json(row[0]);
    if (query.is_membership()) json["clusters"] = row;
  }
  return json;
}

void print_queries(const NetworkAnswer& answer) {
  for (const Query& query : answered_queries(answer)) {
    const std::vector<double>& row = answer.result.solution.marginals[query.variable];
    const std::string name = query_name(query, answer.manifest->items);
    if (query.rival >= 0) print("P({}) = {:.9g}\n", name, row[0]);
    for (std::size_t state = 0; query.rival < 0 && state < row.size(); ++state)
      print("P({} = {}) = {:.9g}\n", name, state + 1, row[state]);
  }
}

void print_variables(const NetworkAnswer& answer) {
  const auto& [log_probability, marginals, assignment] = answer.result.solution;
  Rows rows;
  for (std::size_t v = 0; v < answer.network.variables.size(); ++v) {
    const Variable& variable = answer.network.variables[v];
    std::string states = assignment.empty() ? "" : variable.state_name(assignment[v]);
    for (int s = 0; assignment.empty() && s < variable.size; ++s)
      states += fmt::format("{}{}: {:.6g}", s > 0 ? "  " : "", variable.state_name(s), marginals[v][s]);
    rows.push_back({variable.name, states});
  }
  print_table(rows, "l");
}

}  // namespace

Json note_evidence(const LoadedNetwork& loaded) {
  const std::size_t count = loaded.network.observations.size();
  const std::string source = loaded.evidence_from.string();
  note(source.empty()
           ? "no evidence was found, so nothing is observed"
           : fmt::format("evidence: {} observation{} from {}", count, count == 1 ? "" : "s", source));
  return {{"evidence_from", source.empty() ? Json() : Json(source)}, {"observations", count}};
}

void print_answer(const NetworkAnswer& answer, bool json) {
  const auto& [task, solution] = answer.result;
  const bool impossible = answer.has_probability && solution.log_probability == -HUGE_VAL;
  if (json) return print_json(answer_json(answer));

  if (answer.has_probability) {
    const char* event = task == Task::most_probable && !impossible ? "assignment" : "evidence";
    const char* measure = answer.context.contains("improper_row") ? "weight" : "P";
    print("{0}({1}) = {2}\nln {0}({1}) = {3:.15g}\n", measure, event,
          show_probability(solution.log_probability), solution.log_probability);
  }
  if (task == Task::probability || impossible) return;
  if (const auto cluster = picked_cluster(answer)) print("cluster {}\n", *cluster);
  if (!answer.ranking.empty()) return print("{}\n", format_ranking(answer.ranking, answer.manifest->items));
  if (!answered_queries(answer).empty()) return print_queries(answer);
  if (answer.manifest != nullptr)
    note(task == Task::marginals ? "for marginals in item names, export with --rank or --pair"
                                 : "this network sums over rankings; for the mode, export with --full");
  print_variables(answer);
}

}  // namespace mallownet::cli
