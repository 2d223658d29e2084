#include <nanobind/stl/shared_ptr.h>

#include "mallownet/drawings.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

// Reads the data over a model's items or none, and as reports or not.
using ReadData = std::function<std::shared_ptr<Dataset>(const Model*, bool)>;

Dict fit_models(const ReadData& read_data, const Model* structure, const Keywords& keywords) {
  auto request = read<FitRequest>(keywords);
  if (structure) request.keep(*structure);
  const auto data = read_data(request.structure ? &*request.structure : nullptr, request.has_noise());
  const ModelComparison comparison = answer(*data, request, Call());
  const Fit& best = comparison.best_fit();
  Dict record = to_dict(to_record(best, false) + Record{{"_ranks", consensus_table(best)},
                                                        {"_parameters", parameters_table(best)},
                                                        {"_comparison", comparison_table(comparison)}});
  record["model"] = best.model;
  record["_picture"] = nb::cpp_function(
      [comparison] { return picture([&](std::ostream& out) { write_comparison_svg(out, comparison); }); });
  return record;
}

}  // namespace

void bind_learning(nb::module_& module) {
  module.def("fit", fit_models, "read_data"_a, "structure"_a.none(), "keywords"_a);
  module.def("score", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    const Score scored = score(model, data, read<ScoreRequest>(keywords).scoring(), Call());
    return to_dict(to_record(scored) + Record{{"_rows", scores_table(scored, true)}});
  });
  module.def("usual", [](const Model& model, const Dataset& data, const Keywords& keywords,
                         const std::vector<double>& log_probabilities) {
    Score scored;
    for (const double value : log_probabilities) scored.rows.push_back({value, 0});
    return to_dict(
        usual_table(usual_rows(model, data, scored, read<ScoreRequest>(keywords).usual(), Call())));
  });
  module.def("memberships", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    const ScoreOptions options = read<ScoreRequest>(keywords).scoring();
    return to_dict(memberships_table(data, memberships(model, data, options, Call())));
  });
  module.def("pairs", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    const std::uint64_t seed = read<ScoreRequest>(keywords).estimates.seed;
    return to_dict(pairs_table(pair_shares(model, data, seed, Call()), model.names()));
  });
  module.def("predict", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    return to_dict(voters_table(answer(model, data, read<PredictRequest>(keywords), Call())));
  });
}

}  // namespace mallownet::python
