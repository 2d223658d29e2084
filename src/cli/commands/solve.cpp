#include <cmath>
#include <utility>

#include "cli/commands/reports.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

void print_queries(const Manifest& manifest, const Solution& solution) {
  for (const Query& query : manifest.queries) {
    const std::vector<double>& row = solution.marginals[query.variable];
    const std::string name = query_name(query, manifest.items);
    const std::size_t states = row.size() - (manifest.kind == NetworkKind::sealed);
    if (query.is_yes_or_no()) print("P({}) = {:.9g}\n", name, row[0]);
    for (std::size_t state = 0; !query.is_yes_or_no() && state < states; ++state)
      print("P({} = {}) = {:.9g}\n", name, state + 1, row[state]);
  }
  if (const double broken = chance_of_broken_evidence(manifest, solution); broken > 0)
    print(
        "P(evidence_fails) = {:.9g}\nThis network is sealed, and some of its evidence is missing, so the "
        "numbers above are no posterior.\nTo leave comparisons out, export with --open.\n",
        broken);
}

void print_variables(const Network& network, const Solution& solution) {
  const auto& [log_probability, marginals, assignment] = solution;
  Grid rows;
  for (std::size_t v = 0; v < network.variables.size(); ++v) {
    const Variable& variable = network.variables[v];
    if (!assignment.empty() && assignment[v] < 0) continue;
    std::string states = assignment.empty() ? "" : variable.state_name(assignment[v]);
    for (int s = 0; assignment.empty() && s < variable.size; ++s)
      states += fmt::format("{}{}: {:.6g}", s > 0 ? "  " : "", variable.state_name(s), marginals[v][s]);
    rows.push_back({variable.name, states});
  }
  print_text(to_text(rows, "l"));
}

void run_solve(Invocation& call) {
  std::string path;
  std::string evidence_file;
  NamedStates named;
  Task task = Task::probability;
  bool as_uai = false;
  call.add_input("NETWORK", path, "A UAI, XMLBIF, BIF or Hugin NET file");
  const auto take_evidence = [&](const Passage& value) {
    std::string_view state = value.text;
    if (std::error_code ignored;
        state.find('=') != std::string::npos && !std::filesystem::exists(state, ignored)) {
      const std::string_view name = take_until(state, '=');
      named.emplace_back(name, state);
    } else if (!std::exchange(evidence_file, value.text).empty()) {
      value.place.fail("expected one file at most");
    }
  };
  call.add("observe", "NAME=STATE", take_evidence,
           "An observation, or a UAI evidence file, in place of the network's own evidence")
      .repeats = true;
  declare(call, task);
  call.add("uai", "", as_uai,
           "Print the UAI result format, as another solver would. PR is then a logarithm to base 10, and "
           "rescaling is not undone");
  call.parse();

  if (as_uai && call.json) throw InputError("--uai and --json are two formats; pick one");
  const LoadedNetwork loaded =
      load_network(path, evidence_file, call.resources, named.empty() ? std::nullopt : std::optional(named));
  const Manifest* manifest = loaded.manifest ? &*loaded.manifest : nullptr;
  const Record source = note_evidence(loaded);
  Decoded solved = solve(loaded, task, call.resources);
  if (call.json) return print_json(source + to_record(solved, loaded.network, manifest));
  if (!as_uai) return print_solution(solved, loaded.network, manifest);

  Result& result = solved.result;
  result.solution.log_probability -= loaded.log_scale();
  if (result.solution.log_probability == -HUGE_VAL) result.task = Task::probability;
  if (result.task == Task::probability && loaded.log_scale() != 0)
    note("the network is rescaled; decode restores the constant");
  OutputFiles().write("-", [&](std::ostream& out) { write_result(out, result); });
}

}  // namespace

void print_solution(const Decoded& answer, const Network& network, const Manifest* manifest) {
  const auto& [task, solution] = answer.result;
  const bool is_impossible = solution.log_probability == -HUGE_VAL;
  if (answer.has_probability)
    print("{0}({1}) = {2}\nln {0}({1}) = {3:.15g}\n", answer.improper_row.empty() ? "P" : "weight",
          task >= Task::most_probable && !is_impossible ? "assignment" : "evidence",
          show_probability(solution.log_probability), solution.log_probability);
  if (task == Task::probability || is_impossible) return;
  if (manifest == nullptr || task == Task::marginal_map) return print_variables(network, solution);
  if (answer.cluster) print("cluster {}\n", *answer.cluster + 1);
  if (!answer.ranking.empty()) return print("{}\n", format_ranking(answer.ranking, manifest->items));
  if (task == Task::marginals && !manifest->queries.empty()) return print_queries(*manifest, solution);
  note(task == Task::marginals ? "for marginals in item names, export with --rank or --pair"
                               : "this network sums over rankings; for the mode, export with --full");
  print_variables(network, solution);
}

const Command solve_command{
    "solve", "Solve a network file exactly, on a junction tree",
    "The network may come from any program. If an evidence file or the manifest NETWORK.json lies beside it, "
    "that is read too. Files that do not belong together are refused.",
    R"(mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" --rank 4 -o example.uai
mallownet solve example.uai
mallownet solve example.uai --task MAR)",
    run_solve};

}  // namespace mallownet::cli
