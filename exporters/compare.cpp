#include "mallownet/compare.hpp"

#include <algorithm>

#include "compile/layout_room.hpp"
#include "mallownet/export.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// Networks are measured side by side, so each exact search has a share of the memory.
MeasuredNetwork measure(const Problem& problem, const CompileOptions& options, WidthOptions search,
                        double share_of_memory, const Resources& resources) try {
  const Budget budget(resources, 2);
  Compiled compiled = for_outside_solvers(compile(problem, options, budget.share(1)));
  search.known_order = compiled.sweep_order;
  WidthReport width = measure_width(compiled.network, search,
                                    budget.share(1, {HUGE_VAL, share_of_memory * resources.memory_bytes}));
  return {options.encoding, std::move(compiled), std::move(width)};
} catch (const LimitError& error) {
  return {.encoding = options.encoding, .refusal = error};
}

// A generous guess at the memory of one layout. Few have more than three variables for each pair of items.
double ample_bytes(const Model& model) {
  return 3 * layout_bytes::variable * model.size() * model.size() *
         std::max<double>(model.clusters().size(), 1);
}

}  // namespace

std::vector<MeasuredNetwork> compare_encodings(const Problem& problem, const CompileOptions& options,
                                               const WidthOptions& search, const Resources& resources) {
  constexpr double largest_open_cost = 1e18;  // Dense evidence is far past it, and slow to lay out.
  const bool asks_for_open = options.kind == NetworkKind::open;
  std::vector<CompileOptions> layouts{options};
  for (const Encoding other : all_encodings) {
    if (other == Encoding::automatic || (other == options.encoding && !asks_for_open)) continue;
    layouts.emplace_back(options).encoding = other;
    layouts.back().kind.reset();
  }
  if (!asks_for_open) {
    layouts.emplace_back(options).encoding = Encoding::insertion;
    layouts.back().kind = NetworkKind::open;
    layouts.back().max_open_cost = largest_open_cost;
  }
  std::vector<MeasuredNetwork> networks(layouts.size());
  const Budget budget(resources, static_cast<double>(networks.size()));
  // Large layouts take turns, each in the memory that those before it leave.
  const bool takes_turns = networks.size() * ample_bytes(problem.model) > resources.memory_bytes;
  Cost left = resources.limit();
  const auto fill = [&](std::size_t e) {
    networks[e] = measure(problem, layouts[e], search, 1.0 / networks.size(), budget.share(1, left));
    networks[e].is_open = layouts[e].kind == NetworkKind::open;
    if (takes_turns) left.memory_bytes -= layout_bytes::of(networks[e].compiled.network);
  };

  // If `automatic` picks insertion for every piece, those two are one network, which is laid out once.
  const std::size_t twin =
      options.encoding == Encoding::automatic && !asks_for_open
          ? std::ranges::find(layouts, Encoding::insertion, &CompileOptions::encoding) - layouts.begin()
          : layouts.size();
  const std::size_t lanes = takes_turns ? 1 : networks.size();
  parallel_for(lanes, [&](std::size_t lane) {
    for (std::size_t e = lane; e < networks.size(); e += lanes)
      if (e != twin) fill(e);
  });
  if (twin == layouts.size()) return networks;
  const std::vector<PieceSummary>& pieces = networks[0].compiled.pieces;
  if (std::ranges::count(pieces, Encoding::insertion, &PieceSummary::encoding) < std::ssize(pieces)) {
    fill(twin);
  } else {
    networks[twin] = networks[0];
    networks[twin].encoding = Encoding::insertion;
  }
  return networks;
}

std::vector<MeasuredNetwork> compare_rows(const Model& model, const Dataset& given,
                                          const CompileOptions& options, const WidthOptions& search,
                                          const Resources& resources) {
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const auto rows = static_cast<double>(data.rows.size());
  const Budget budget(resources, rows);
  std::vector<MeasuredNetwork> networks(data.rows.size());
  constexpr double least_share = 1e-3;
  const double share = std::max(least_share, 1 / rows);
  const WidthOptions each_search{.seed = search.seed, .effort = share * search.seconds()};
  const Cost each{costs::worth_threads, ample_bytes(model)};
  run_within_memory(std::vector(networks.size(), each), resources.memory_bytes, [&](std::size_t r, int) {
    networks[r] = measure({model, data.rows[r].order}, options, each_search, share, budget.share(1));
    Compiled summary;
    summary.pieces = std::move(networks[r].compiled.pieces);
    networks[r].compiled = std::move(summary);
  });
  return networks;
}

WidthReport measure_width(const LoadedNetwork& loaded, WidthOptions options, const Resources& resources) {
  const std::vector<int> sweep_order = loaded.sweep_order();
  if (options.known_order.empty()) options.known_order = sweep_order;
  return measure_width(loaded.network, options, resources);
}

}  // namespace mallownet
