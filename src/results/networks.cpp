// Networks: their variables, what was written, and what solvers found.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "mallownet/results.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

Record queries_record(const Solution& solution, const Manifest& manifest) {
  Record queries;
  Record more;
  if (const double broken = chance_of_broken_evidence(manifest, solution); broken > 0)
    more = {{"evidence_fails", broken}};
  for (const Query& query : manifest.queries) {
    const std::span row = shown_marginal(query, manifest, solution);
    queries.emplace_back(query_name(query, manifest.items), query.is_yes_or_no() ? row[0] : Value(row));
    if (query.is_membership()) more += {{"clusters", row}};
  }
  return Record{{"queries", queries}} + more;
}

}  // namespace

Table variables_table(const Network& network, bool with_states) {
  List observed(network.variables.size());
  for (const auto& [v, state] : network.observations) observed[v] = network.variables[v].state_name(state);
  TableOf<Variable> table(network.variables);
  table.add("name", &Variable::name);
  table.add("symbol", &Variable::symbol);
  table.add("meaning", &Variable::meaning);
  table.add("size", &Variable::size);
  if (with_states) table.add("states", &Variable::state_names);
  table.add("parents", [&, parents = parents_of(network)](std::size_t v) {
    return transformed(parents[v], [&](int parent) { return network.variables[parent].name; });
  });
  table.add("observed", [observed](std::size_t v) { return observed[v]; });
  return table;
}

Record to_record(const ExportSummary& summary) {
  if (!summary.skipped.empty()) return {{"skipped", summary.skipped}, {"files", List()}};
  TableOf<WrittenFile> files(summary.files);
  files.add("path", [](const WrittenFile& file) { return file.path.string(); });
  files.add("bytes", &WrittenFile::bytes);
  return to_record(summary.width) + Record{{"encoding", show_encodings(summary.pieces)},
                                           {"kind", summary.kind},
                                           {"log_scale", summary.log_scale},
                                           {"files", files}};
}

Record to_record(const Decoded& answer, const Network& network, const Manifest* manifest) {
  const auto& [task, solution] = answer.result;
  Record record;
  if (!answer.improper_row.empty()) record += {{"improper_row", answer.improper_row}};
  if (answer.has_probability)
    record +=
        {{"log_probability", solution.log_probability}, {"probability", std::exp(solution.log_probability)}};
  if (task == Task::probability) return record;

  List variables;
  List assignment;
  List states;
  for (std::size_t v = 0; v < network.variables.size(); ++v) {
    if (!solution.assignment.empty()) {
      if (solution.assignment[v] < 0) continue;
      assignment.emplace_back(solution.assignment[v]);
      states.emplace_back(network.variables[v].state_name(solution.assignment[v]));
    }
    variables.emplace_back(network.variables[v].name);
  }
  record += {{"variables", variables}};
  if (task == Task::marginals) {
    const bool has_queries = manifest != nullptr && !solution.marginals.empty();
    return record + Record{{"marginals", solution.marginals}} +
           (has_queries ? queries_record(solution, *manifest) : Record{{"queries", Record()}});
  }
  record += {{"assignment", assignment}, {"states", states}};
  if (!answer.ranking.empty()) record += {{"ranking", looked_up(manifest->items, answer.ranking)}};
  if (answer.cluster) record += {{"cluster", *answer.cluster + 1}};
  return record;
}

Table findings_table(const CheckSummary& summary) {
  TableOf<Finding> table(summary.findings);
  table.add("solver", "Solver", &Finding::source);
  table.add("task", "Task", &Finding::task);
  table.add("log_probability", "ln P", &Finding::log_probability, "{:.13g}");
  table.add("difference", "Difference", &Finding::difference, "{:.1e}");
  table.add("seconds", "Seconds", &Finding::seconds, "{:.3f}");
  table.add("result", "Result", &Finding::outcome);
  table.add("note", ": ", &Finding::note).continues = true;
  return table;
}

std::string_view result_of(const Finding& finding) {
  constexpr std::array by_outcome{"agrees",  "agrees", "differs", "failed",
                                  "timeout", "failed", "skipped", "skipped"};
  return by_outcome.at(static_cast<std::size_t>(finding.outcome));
}

Table rows_table(const CheckSummary& summary) {
  TableOf table(std::span(summary.findings).subspan(summary.has(Outcome::reference) ? 1 : 0));
  table.add("file", "File", &Finding::file);
  table.add("engine", "Engine", &Finding::source);
  table.add("task", "Task", &Finding::task);
  table.add("result", "Result", result_of);
  table.add("seconds", "Seconds", &Finding::seconds, "{:.3f}");
  table.add("difference", "Difference", &Finding::difference, "{:.1e}");
  table.add("note", &Finding::note);
  return table;
}

Table totals_table(const CheckSummary& summary) {
  using Totals = std::pair<std::string, std::map<std::string_view, double>>;
  std::map<std::string, Totals::second_type> totals;
  for (const Finding& finding : summary.findings) {
    ++totals[finding.source][result_of(finding)];
    totals[finding.source]["seconds"] += finding.seconds;
  }
  TableOf table(std::vector<Totals>(totals.begin(), totals.end()));
  table.add("", "engine", &Totals::first);
  for (const std::string_view key : {"agrees", "differs", "timeout", "failed", "skipped", "seconds"})
    table.add(
        "", std::string(key), [key](Totals engine) { return engine.second[key]; },
        key == "seconds" ? "{:.2f}" : "{}");
  return table;
}

Record to_record(const CheckSummary& summary) {
  Record record{
      {"agree", summary.agree()}, {"bare_product", summary.bare_product}, {"rows", rows_table(summary)}};
  if (summary.has(Outcome::reference))
    record +=
        {{"log_probability", summary.findings[0].log_probability}, {"compared", findings_table(summary)}};
  return record;
}

Table suite_table(std::span<const SuiteEntry> entries) {
  TableOf table(entries);
  table.add("name", "Problem", &SuiteEntry::name);
  table.add("family", &SuiteEntry::family);
  table.add("items", &SuiteEntry::items);
  table.add("size", &SuiteEntry::size);
  table.add("phi", "phi", &SuiteEntry::phi, "{}");
  table.join(widths_table(table.rows, [=](std::size_t e) { return &entries[e].width; }));
  table.add("file_bytes", "File", &SuiteEntry::file_bytes, show_bytes);
  table.add("log_probability", &SuiteEntry::log_probability);
  const auto add_log10 = [&](const char* key, std::optional<double> SuiteEntry::*logarithm) {
    table.add(key,
              [=](const SuiteEntry& entry) { return (entry.*logarithm).value_or(NAN) / std::numbers::ln10; });
  };
  add_log10("log10_probability", &SuiteEntry::log_probability);
  add_log10("log10_mpe", &SuiteEntry::log_mpe);
  add_log10("log10_mmap", &SuiteEntry::log_mmap);
  table.add("log_scale", &SuiteEntry::log_scale);
  const auto answer = [](const SuiteEntry& entry) -> Value {
    if (entry.log_probability) return entry.log_probability;
    return entry.in_reach ? "in reach" : "out of reach";
  };
  table.add("", "ln P", answer, "{:.6f}");
  table.add("in_reach", &SuiteEntry::in_reach);
  table.add("encoding", &SuiteEntry::encoding);
  table.add("marginals", "Marginals", &SuiteEntry::marginals);
  table.add("mpe", [](const SuiteEntry& entry) { return entry.log_mpe.has_value(); });
  return table;
}

}  // namespace mallownet
