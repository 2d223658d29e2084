#include <algorithm>
#include <ostream>

#include "cli/commands/reports.hpp"
#include "cli/destination.hpp"
#include "mallownet/drawings.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::string grid_text(const ProbabilityGrid& grid) {
  Grid rows{{""}};
  std::ranges::copy(grid.columns, std::back_inserter(rows[0]));
  for (int r = 0; r < grid.values.rows(); ++r) {
    std::vector<std::string>& row = rows.emplace_back(1, grid.rows[r]);
    for (int c = 0; c < grid.values.columns(); ++c) {
      const double value = grid.values[r][c];
      row.push_back(!grid.has_cell(r, c) ? "-"
                    : grid.is_estimate() ? fmt::format("{:.4f}±{:.4f}", value, grid.errors[r][c])
                    : value == 0         ? "0"
                                         : fmt::format("{:.4f}", value));
    }
  }
  return grid.title + '\n' + to_text(rows, "lr");
}

// Refuses an answer that is too large to hold, which an estimate would be too. A table or a drawing is
// held as text before it is written.
void require_room(const MarginalQuery& query, double items, std::string_view format,
                  const Resources& resources) {
  const double rows = query.items.empty() ? items : static_cast<double>(query.items.size());
  const double rank_cells = query.rank ? rows * items : 0;
  const double pairwise_cells = query.pairwise ? rows * rows : 0;
  if (format == "svg") require_drawable(std::max(rank_cells, pairwise_cells));
  const double bytes_per_cell = format == "svg" ? 256 : format == "table" ? 64 : 8;
  const double bytes = (rank_cells + pairwise_cells) * bytes_per_cell;
  if (bytes > resources.memory_bytes)
    throw LimitError(fmt::format("the answer would take {}, and --memory allows {}", show_bytes(bytes),
                                 show_bytes(resources.memory_bytes)),
                     Setting::items_asked_for);
}

void run_marginals(Invocation& call) {
  Destination destination(call, "The format of the result. table is the default, and svg is a heat map",
                          {{"table", ".txt"}, {"csv", ".csv"}, {"json", ".json"}, {"svg", ".svg"}});
  MarginalRequest request;
  declare(call, request);
  ProblemInput input(call);
  call.parse();

  const std::string format = destination.format();
  const Problem problem = input.load();
  const MarginalQuery query = request.over(problem.names());
  require_room(query, problem.model.size(), format, call.resources);
  Answer<Marginals> found =
      estimate_marginals(problem.model, problem.evidence, query, request.estimates, call.resources);
  note_if_exact(found.exact, request.estimates);

  destination.write([&](std::ostream& out) {
    if (format == "json") return write_json(out, to_record(found, problem.names(), request.estimates));
    // Programs find the same columns whether or not an estimate was needed.
    if (found.exact && format != "csv") found.standard_error = {};
    const std::string clusters =
        clusters_text(problem.model, found.value.clusters, found.standard_error.clusters);
    auto grids = to_grids(std::move(found.value), problem.names(), std::move(found.standard_error));
    for (ProbabilityGrid& grid : grids)
      if (grid.is_estimate()) grid.title += ", by " + label_of(request.estimates);
    if (format == "csv") return write_grids_csv(out, grids);
    if (format == "svg") return write_heat_map(out, grids);
    for (const ProbabilityGrid& grid : grids) out << (&grid == grids.data() ? "" : "\n") << grid_text(grid);
    out << clusters;
  });
}

}  // namespace

const Command marginals_command{"marginals", "Compute the posterior probability of each rank and comparison",
                                "Items are in reference order, and rank 1 is best.",
                                R"(mallownet marginals --items 5 --phi 0.5 --evidence "1>4, 3>2"
mallownet marginals --items 40 --phi 0.9 --evidence "30>8>21" --item 8,9 --kind rank -o ranks.svg)",
                                run_marginals};

}  // namespace mallownet::cli
