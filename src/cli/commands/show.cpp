#include <algorithm>

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/reports/reports.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::span<const int> parents_of(const Network& network, int variable) {
  return std::span(network.factors[variable].scope).first(network.factors[variable].scope.size() - 1);
}

void list_variables(const Network& network, bool as_json) {
  const bool has_parents = has_a_table_for_each_variable(network);
  std::vector<std::optional<int>> observed(network.variables.size());
  for (const auto& [variable, state] : network.observations) observed[variable] = state;
  Json list = Json::array();
  for (int v = 0; v < std::ssize(network.variables); ++v) {
    const Variable& variable = network.variables[v];
    std::vector<std::string> parents;
    for (const int parent : has_parents ? parents_of(network, v) : std::span<const int>())
      parents.push_back(as_json ? network.variables[parent].name : network.variables[parent].shown_name());
    if (as_json) {
      list.push_back({{"name", variable.name},
                      {"symbol", variable.symbol},
                      {"meaning", variable.meaning},
                      {"size", variable.size},
                      {"parents", parents},
                      {"observed", observed[v] ? Json(variable.state_name(*observed[v])) : Json()}});
      continue;
    }
    print("{:>4}  {}{}, ", v, variable.shown_name(),
          variable.symbol.empty() ? "" : " (" + variable.name + ")");
    observed[v] ? print("observed as {}", variable.state_name(*observed[v]))
                : print("{} state{}", variable.size, variable.size == 1 ? "" : "s");
    print("{}{}\n", parents.empty() ? "" : ", given ", joined(parents, ", "));
    if (!variable.meaning.empty()) print("      {}\n", variable.meaning);
  }
  if (as_json) print_json({{"variables", list}});
}

void show_table(const Network& network, const std::string& name, const Context& context) {
  constexpr double text_per_entry = 16;  // In the sizes of an entry.
  const auto [v, table] =
      table_of(network, name, {.memory_bytes = context.resources.memory_bytes / text_per_entry});
  const Variable& variable = network.variables[v];
  const std::span<const int> parents = parents_of(network, v);
  Rows rows(table.rows() + 1);
  for (int row = 0; row <= table.rows(); ++row) rows[row].resize(parents.size());
  for (int p = static_cast<int>(parents.size()), stride = 1; p-- > 0;
       stride *= network.variables[parents[p]].size) {
    const Variable& parent = network.variables[parents[p]];
    rows[0][p] = context.json ? parent.name : parent.shown_name();
    for (int row = 0; row < table.rows(); ++row)
      rows[row + 1][p] = parent.state_name(row / stride % parent.size);
  }
  if (context.json) {
    Json json{{"name", variable.name},
              {"meaning", variable.meaning},
              {"parents", rows[0]},
              {"states", variable.state_names()}};
    for (int row = 0; row < table.rows(); ++row)
      json["rows"].push_back(
          {{"given", rows[row + 1]}, {"probabilities", std::vector(table[row].begin(), table[row].end())}});
    return print_json(json);
  }
  print("P({}{}{}){}{}\n\n", variable.shown_name(), parents.empty() ? "" : " | ", joined(rows[0], ", "),
        variable.meaning.empty() ? "" : ": ", variable.meaning);
  std::ranges::move(variable.state_names(), std::back_inserter(rows[0]));
  for (int row = 0; row < table.rows(); ++row)
    for (const double entry : table[row]) rows[row + 1].push_back(fmt::format("{:.6g}", entry));
  print_table(rows, std::string(parents.size(), 'l') + 'r');
}

class ShowCommand : public Command {
  Description describe() const override {
    return {
        "show",
        "List a network's variables, or print one table",
        "It takes a problem or a network file. Under --encoding paper, variables go by the published symbols "
        "too.",
        {R"(mallownet show --reference tuna,eel,roe,egg --phi 0.5 --evidence "egg > tuna, roe > eel")",
         R"(mallownet show --items 5 --phi 0.5 --evidence "1>4, 3>2" --encoding paper --variable X_1^3)"}};
  }

  void declare(Options& options) override {
    problem_.declare(options, "A problem file, a data set with --model, or a network file");
    network_.declare(options);
    options.value("--variable", "NAME", variable_, "Print this variable's table");
  }

  Status run(const Context& context) override {
    const Network network = load(context);
    variable_ ? show_table(network, *variable_, context) : list_variables(network, context.json);
    return Status::done;
  }

  Network load(const Context& context) const {
    if (format_of(problem_.path()) == nullptr) {
      const Problem problem = problem_.load();
      return for_outside_solvers(compile(problem, network_.resolve(problem.names()), context.resources))
          .network;
    }
    require_as_it_stands(problem_.path(), problem_, network_);
    LoadedNetwork loaded = load_network(problem_.path(), {}, context.resources);
    note_evidence(loaded);
    return std::move(loaded.network);
  }

  ProblemInput problem_;
  NetworkOptions network_;
  std::optional<std::string> variable_;
};

}  // namespace

std::unique_ptr<Command> show_command() { return std::make_unique<ShowCommand>(); }

}  // namespace mallownet::cli
