#include "mallownet/compare.hpp"

#include <algorithm>

#include "compile/layout_room.hpp"
#include "mallownet/export.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

MeasuredNetwork measure(const Problem& problem, const CompileOptions& options, const WidthOptions& search,
                        double share_of_effort, const Resources& resources) {
  Compiled compiled = for_outside_solvers(compile(problem, options, resources));
  WidthReport width =
      measure_width(compiled.network, {compiled.sweep_order, search.seed, share_of_effort * search.effort});
  return {options.encoding, std::move(compiled), std::move(width)};
}

// Few layouts have more variables than three for each pair of items.
double ample_bytes(const Model& model) {
  return 3 * layout_bytes::variable * model.size() * model.size() *
         std::max<double>(model.clusters().size(), 1);
}

template <class Measure>
MeasuredNetwork or_refusal(Encoding encoding, const Measure& measure) try {
  return measure();
} catch (const LimitError& error) {
  return {.encoding = encoding, .refusal = error};
}

}  // namespace

std::vector<MeasuredNetwork> compare_encodings(const Problem& problem, const CompileOptions& options,
                                               const WidthOptions& search, const Resources& resources) {
  std::vector<Encoding> encodings{options.encoding};
  for (const Encoding other : {Encoding::insertion, Encoding::selection, Encoding::paper})
    if (other != options.encoding) encodings.push_back(other);
  std::vector<MeasuredNetwork> networks(encodings.size());
  const Budget budget(resources, static_cast<double>(networks.size()));
  // Large layouts take turns, each in the memory that those before it leave.
  const bool takes_turns = networks.size() * ample_bytes(problem.model) > resources.memory_bytes;
  Cost left = resources.limit();
  const auto fill = [&](std::size_t e) {
    CompileOptions own = options;
    own.encoding = encodings[e];
    networks[e] =
        or_refusal(own.encoding, [&] { return measure(problem, own, search, 1, budget.share(1, left)); });
    if (takes_turns) left.memory_bytes -= layout_bytes::of(networks[e].compiled.network);
  };

  // After `automatic` comes insertion, which is the same network unless some piece took selection.
  const bool automatic = options.encoding == Encoding::automatic;
  const std::size_t lanes = takes_turns ? 1 : networks.size();
  parallel_for(lanes, [&](std::size_t lane) {
    for (std::size_t e = lane; e < networks.size(); e += lanes)
      if (!automatic || e != 1) fill(e);
  });
  if (automatic &&
      std::ranges::count(networks[0].compiled.pieces, Encoding::selection, &PieceSummary::encoding) > 0) {
    fill(1);
  } else if (automatic) {
    networks[1] = networks[0];
    networks[1].encoding = Encoding::insertion;
  }
  return networks;
}

std::vector<MeasuredNetwork> compare_rows(const Model& model, const Dataset& data,
                                          const CompileOptions& options, const WidthOptions& search,
                                          const Resources& resources) {
  if (data.names != model.names())
    return compare_rows(model, data.over(model.names()), options, search, resources);
  const auto rows = static_cast<double>(data.rows.size());
  const Budget budget(resources, rows);
  std::vector<MeasuredNetwork> networks(data.rows.size());
  const Cost each{costs::worth_threads, ample_bytes(model)};
  run_within_memory(std::vector(networks.size(), each), resources.memory_bytes, [&](std::size_t r, int) {
    networks[r] = or_refusal(options.encoding, [&] {
      return measure({model, data.rows[r].order}, options, search, std::max(1e-3, 1 / rows), budget.share(1));
    });
    Compiled summary;
    summary.pieces = std::move(networks[r].compiled.pieces);
    networks[r].compiled = std::move(summary);
  });
  return networks;
}

}  // namespace mallownet
