#include <algorithm>
#include <ostream>

#include <fmt/ranges.h>

#include "cli/commands/command.hpp"
#include "cli/options/approximation.hpp"
#include "cli/options/destination.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/inference.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::string table_cell(const ProbabilityGrid& grid, int row, int column) {
  const double value = grid.values[row][column];
  if (!grid.has_cell(row, column)) return "-";
  if (grid.is_estimate()) return fmt::format("{:.4f}±{:.4f}", value, grid.errors[row][column]);
  return value == 0 ? "0" : fmt::format("{:.4f}", value);
}

void write_tables(std::ostream& out, std::span<const ProbabilityGrid> grids) {
  for (const ProbabilityGrid& grid : grids) {
    std::vector<std::vector<std::string>> rows{{""}};
    rows.front().insert(rows.front().end(), grid.columns.begin(), grid.columns.end());
    for (int r = 0; r < grid.values.rows(); ++r) {
      rows.push_back({grid.rows[r]});
      for (int c = 0; c < grid.values.columns(); ++c) rows.back().push_back(table_cell(grid, r, c));
    }
    out << (&grid == grids.data() ? "" : "\n") << grid.title << '\n' << format_table(rows);
  }
}

// An estimate is no cure for an answer that is itself too large. Tables are held as text too.
void require_room(const MarginalQuery& query, double items, std::string_view format,
                  const Resources& resources) {
  const double rows = query.items.empty() ? items : static_cast<double>(query.items.size());
  const double rank_cells = query.rank ? rows * items : 0;
  const double pairwise_cells = query.pairwise ? rows * rows : 0;
  if (format == "svg") require_drawable(std::max(rank_cells, pairwise_cells));
  const double bytes = (rank_cells + pairwise_cells) * (format == "table" ? 64 : 8);
  if (bytes > resources.memory_bytes)
    throw LimitError(fmt::format("the answer would take {}, and --memory allows {}", show_bytes(bytes),
                                 show_bytes(resources.memory_bytes)),
                     Setting::items_asked_for);
}

class MarginalsCommand : public Command {
 public:
  Description describe() const override {
    return {
        "marginals",
        "Compute the posterior probability of each rank and comparison",
        "Items are in reference order, and rank 1 is best.",
        {R"(mallownet marginals --items 5 --phi 0.5 --evidence "1>4, 3>2")",
         R"(mallownet marginals --items 40 --phi 0.9 --evidence "30>8>21" --item 8,9 --kind rank -o ranks.svg)"}};
  }

  void declare(Options& options) override {
    input_.declare(options);
    options.value("--item", "A,B,...", item_lists_, "Only these items (default: all). It may be repeated");
    options.value("--kind", "NAME", kind_, "Which marginals to compute (default both)").choices = {
        "rank", "pairwise", "both"};
    destination_.declare(options, "table is the default, and svg a heat map");
    approximation_.declare(options);
  }

  Status run(const Context& context) override {
    const std::string format = destination_.choose_format(context);
    const Problem problem = input_.load();
    const MarginalQuery query{items_named(item_lists_, problem.names(), "--item"), kind_ != "pairwise",
                              kind_ != "rank"};
    require_room(query, problem.model.size(), format, context.resources);

    EstimatedMarginals answer = compute(problem, query, context);
    if (approximation_.wanted && answer.exact) Approximation::note_exact();
    // Programs find the same columns and keys whether or not an estimate was needed.
    if (answer.exact && format != "csv" && format != "json") answer.standard_error = {};
    const std::vector<double> clusters = answer.value.clusters;
    const std::vector<double> errors = answer.standard_error.clusters;
    std::vector<ProbabilityGrid> grids =
        to_grids(std::move(answer.value), problem.names(), std::move(answer.standard_error));
    for (ProbabilityGrid& grid : grids)
      if (grid.is_estimate()) grid.title += ", by " + approximation_.label();
    destination_.write(context, [&](std::ostream& out) {
      if (format == "json")
        write_json(out, grids, answer.exact, clusters, errors);
      else if (format == "csv")
        write_grids_csv(out, grids);
      else if (format == "svg")
        write_heat_map(out, grids);
      else
        write_tables(out, grids);
      if (format == "table") out << format_memberships(problem.model, clusters, errors);
    });
    return Status::done;
  }

 private:
  EstimatedMarginals compute(const Problem& problem, const MarginalQuery& query,
                             const Context& context) const {
    if (approximation_.wanted)
      return estimate_marginals(problem.model, problem.evidence, query, approximation_.settings,
                                context.resources);
    return {Approximation::exactly(
                [&] { return marginals(problem.model, problem.evidence, query, context.resources); }),
            {},
            true};
  }

  // The tables can be large, so no tree is built for them.
  void write_json(std::ostream& out, std::span<const ProbabilityGrid> grids, bool exact,
                  const std::vector<double>& clusters, const std::vector<double>& errors) const {
    const auto write_table = [&](const std::string& key, const Matrix& table) {
      for (int r = 0; r < table.rows(); ++r)
        out << fmt::format("{}[{}]", r == 0 ? ",\"" + key + "\":[" : ",", fmt::join(table[r], ","));
      out << ']';
    };
    out << R"({"items":)" << Json(grids.front().rows) << R"(,"approximate":)" << Json(!exact);
    if (approximation_.wanted) out << R"(,"seed":)" << approximation_.settings.seed;
    for (const ProbabilityGrid& grid : grids) {
      write_table(grid.key, grid.values);
      if (grid.is_estimate()) write_table(grid.key + "_standard_error", grid.errors);
    }
    if (!clusters.empty()) out << R"(,"clusters":)" << Json(clusters);
    if (!errors.empty()) out << R"(,"clusters_standard_error":)" << Json(errors);
    out << "}\n";
  }

  ProblemInput input_;
  std::vector<std::string> item_lists_;
  std::string kind_ = "both";
  Destination destination_{{{"table", ".txt"}, {"csv", ".csv"}, {"json", ".json"}, {"svg", ".svg"}}};
  Approximation approximation_;
};

}  // namespace

std::unique_ptr<Command> marginals_command() { return std::make_unique<MarginalsCommand>(); }

}  // namespace mallownet::cli
