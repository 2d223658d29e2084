#include "mallownet/drawings.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

// Reads the data over a model's items or none, and as reports or not.
using ReadData = std::function<nb::object(const Model*, bool)>;

Dict fit_models(const ReadData& read_data, const Model* structure, const Keywords& keywords) {
  auto request = read<FitRequest>(keywords);
  if (structure) request.keep(*structure);
  const nb::object kept = read_data(request.structure ? &*request.structure : nullptr, request.has_noise());
  const auto& data = nb::cast<const Dataset&>(kept);
  const auto comparison = std::make_shared<const ModelComparison>(
      released([&](const Resources& resources) { return answer(data, request, resources); }));
  const Fit& best = comparison->best_fit();
  Dict record = to_dict(to_record(best, false) + Record{{"_ranks", consensus_table(best)},
                                                        {"_parameters", parameters_table(best)},
                                                        {"_comparison", comparison_table(*comparison)}});
  record["model"] = best.model;
  record["_picture"] = nb::cpp_function(
      [comparison] { return picture([&](std::ostream& out) { write_comparison_svg(out, *comparison); }); });
  return record;
}

// What a pickle holds.
using ScoreState = std::tuple<double, double, double, std::size_t, std::vector<std::pair<double, double>>>;

ScoreState state_of(const Score& scored) {
  std::vector<std::pair<double, double>> rows;
  for (const auto [value, error] : scored.rows) rows.emplace_back(value, error);
  return {scored.log_likelihood, scored.standard_error, scored.observations, scored.estimated_rows, rows};
}

void restore(Score& blank, const ScoreState& state) {
  const auto& [total, total_error, observations, estimated_rows, rows] = state;
  Score& scored = *new (&blank) Score{total, total_error, observations, estimated_rows};
  for (const auto& [value, error] : rows) scored.rows.push_back({value, error});
}

}  // namespace

void bind_learning(nb::module_& module) {
  nb::class_<Score>(module, "Score")
      .def("__getstate__", state_of)
      .def("__setstate__", restore)
      .def("record", [](const Score& scored) { return to_dict(to_record(scored)); })
      .def("rows", [](const Score& scored, const Dataset& data) {
        return to_dict(rows_table(data, scored, {}, true));
      });

  module.def("fit", fit_models, "read_data"_a, "structure"_a.none(), "keywords"_a);
  module.def("score", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    const ScoreOptions options = read<ScoreRequest>(keywords).scoring();
    return released([&](const Resources& resources) { return score(model, data, options, resources); });
  });
  module.def(
      "usual", [](const Model& model, const Dataset& data, const Keywords& keywords, const Score& scored) {
        const UsualOptions options = read<ScoreRequest>(keywords).usual();
        const auto usual = released(
            [&](const Resources& resources) { return usual_rows(model, data, scored, options, resources); });
        return to_dict(rows_table(data, scored, usual, true));
      });
  module.def("memberships", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    const ScoreOptions options = read<ScoreRequest>(keywords).scoring();
    return to_dict(memberships_table(data, released([&](const Resources& resources) {
                                       return memberships(model, data, options, resources);
                                     })));
  });
  module.def("pairs", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    const std::uint64_t seed = read<ScoreRequest>(keywords).estimates.seed;
    return to_dict(pairs_table(
        released([&](const Resources& resources) { return pair_shares(model, data, seed, resources); }),
        model.names()));
  });
  module.def("predict", [](const Model& model, const Dataset& data, const Keywords& keywords) {
    const auto request = read<PredictRequest>(keywords);
    return to_dict(voters_table(
        released([&](const Resources& resources) { return answer(model, data, request, resources); })));
  });
}

}  // namespace mallownet::python
