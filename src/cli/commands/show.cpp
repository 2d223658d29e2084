#include <algorithm>

#include "cli/inputs.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

void list_variables(const Network& network) {
  const auto parents = parents_of(network);
  std::vector<std::string> states;
  for (const Variable& variable : network.variables) states.push_back(counted(variable.size, "state"));
  for (const auto& [v, state] : network.observations)
    states[v] = "observed as " + network.variables[v].state_name(state);
  for (int v = 0; const Variable& variable : network.variables) {
    print("{:>4}  {}{}, {}", v, variable.shown_name(),
          variable.symbol.empty() ? "" : " (" + variable.name + ")", states[v]);
    for (const char* lead = ", given "; const int parent : parents[v++])
      print("{}{}", std::exchange(lead, ", "), network.variables[parent].shown_name());
    print("\n{}", variable.meaning.empty() ? "" : "      " + variable.meaning + '\n');
  }
}

void show_table(const Network& network, const std::string& name, const Invocation& call) {
  constexpr double text_per_entry = 16;  // An entry's text takes about 16 times the memory of its number.
  const auto [v, table] =
      table_of(network, name, {.memory_bytes = call.resources.memory_bytes / text_per_entry});
  const Variable& variable = network.variables[v];
  const std::span<const int> parents = parents_of(network)[v];
  Grid rows(table.rows() + 1);
  for (int stride = table.rows(); const int p : parents) {
    const Variable& parent = network.variables[p];
    stride /= parent.size;
    rows[0].push_back(call.json ? parent.name : parent.shown_name());
    for (int row = 0; row < table.rows(); ++row)
      rows[row + 1].push_back(parent.state_name(row / stride % parent.size));
  }
  if (call.json) {
    List lines;
    for (int row = 0; row < table.rows(); ++row)
      lines.emplace_back(Record{{"given", rows[row + 1]}, {"probabilities", table[row]}});
    return print_json(Record{{"name", variable.name},
                             {"meaning", variable.meaning},
                             {"parents", rows[0]},
                             {"states", variable.state_names()},
                             {"rows", lines}});
  }
  print("P({}{}{}){}{}\n\n", variable.shown_name(), parents.empty() ? "" : " | ", joined(rows[0], ", "),
        variable.meaning.empty() ? "" : ": ", variable.meaning);
  std::ranges::move(variable.state_names(), std::back_inserter(rows[0]));
  for (int row = 0; row < table.rows(); ++row)
    for (const double entry : table[row]) rows[row + 1].push_back(fmt::format("{:.6g}", entry));
  print_text(to_text(rows, std::string(parents.size(), 'l') + 'r'));
}

void run_show(Invocation& call) {
  std::optional<std::string> variable;
  NetworkRequest request;
  call.add("variable", "NAME", variable, "Print this variable's table");
  declare(call, request);
  ProblemInput input(call, "A problem file, a data set with --model, or a network file");
  call.parse();

  Network network;
  if (format_of(input.path) == nullptr) {
    const Problem problem = input.load();
    network = for_outside_solvers(compile(problem, request.over(problem.names()), call.resources)).network;
  } else {
    input.require_as_it_stands(request);
    LoadedNetwork loaded = load_network(input.path, {}, call.resources);
    note_evidence(loaded);
    network = std::move(loaded.network);
  }
  if (variable) return show_table(network, *variable, call);
  call.json ? print_json(Record{{"variables", variables_table(network, false)}}) : list_variables(network);
}

}  // namespace

const Command show_command{
    "show", "List a network's variables, or print one table",
    "It takes a problem or a network file. With --encoding paper, a variable can also be named by its symbol "
    "in the published construction.",
    R"(mallownet show --reference tuna,eel,roe,egg --phi 0.5 --evidence "egg > tuna, roe > eel"
mallownet show --items 5 --phi 0.5 --evidence "1>4, 3>2" --encoding paper --variable X_1^3)",
    run_show};

}  // namespace mallownet::cli
