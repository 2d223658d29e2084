#include <numeric>

#include "mallownet/drawings.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/problem_keys.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

ScoreOptions scoring(Effort effort, std::uint64_t seed) {
  return {effort ? std::optional(EstimateOptions{seed, *effort}) : std::nullopt};
}

// A row for each of `things`, which `numbers` gives as a list.
template <class Things, class Numbers>
Table table_of(const Things& things, const Numbers& numbers) {
  Matrix table(things.size(), things.empty() ? 0 : std::invoke(numbers, things.front()).size());
  for (std::size_t row = 0; row < things.size(); ++row)
    std::ranges::copy(std::invoke(numbers, things[row]), table[row].begin());
  return to_array(std::move(table));
}

auto predict_voters(const Model& model, const Dataset& data, int top, const Words& events, bool next) {
  PredictOptions options{top, {}, next};
  for (const std::string& text : events)
    options.events.push_back(parse_evidence(std::array{Passage{text, {"events"}}}, model.names()));
  const std::vector<Prediction> found =
      released([&](const Resources& resources) { return predict(model, data, options, resources); });
  std::vector<std::optional<std::tuple<std::string, std::string, double>>> questions(next ? found.size() : 0);
  for (std::size_t row = 0; row < questions.size(); ++row)
    if (const std::optional<Question>& ask = found[row].next)
      questions[row] = {model.names()[ask->first], model.names()[ask->second], ask->probability};
  return std::tuple(table_of(found, &Prediction::expected_ranks), table_of(found, &Prediction::top),
                    table_of(found, &Prediction::events), questions);
}

auto compare_pairs(const Model& model, const Dataset& data, std::uint64_t seed) {
  std::vector<std::tuple<std::string, std::string, double, double, double, double>> rows;
  for (const PairShare& pair :
       released([&](const Resources& resources) { return pair_shares(model, data, seed, resources); }))
    rows.emplace_back(model.names()[pair.first], model.names()[pair.second], pair.comparisons, pair.observed,
                      pair.expected, pair.standard_error);
  return rows;
}

// The data are over the items of `structure`, if there is one.
Contest fit_models(const Dataset& data, std::optional<std::string_view> family, const Model* structure,
                   std::string_view method, double time_limit, std::uint64_t seed, double holdout,
                   int bootstrap, Effort effort) {
  if (!(holdout >= 0 && holdout < 1)) Place{"holdout"}.fail("expected a share below 1, such as 0.2");
  FitOptions options{.family = structure ? structure->family() : Family::mallows,
                     .method = choice<FitMethod>("method", method, {"auto", "direct", "search"}),
                     .time_limit = time_limit,
                     .seed = seed,
                     .holdout = holdout,
                     .approximate = scoring(effort, seed).approximate,
                     .bootstrap = bootstrap};
  if (family)
    options.family = family == "all" ? Family::mallows
                                     : choice<Family>("family", *family, {"mallows", "gmm", "tree", "all"});
  if (structure) {
    options.reference.resize(structure->size());
    std::iota(options.reference.begin(), options.reference.end(), 0);
    if (structure->family() == Family::tree) options.shape = *structure;
    if (options.shape && options.family != Family::tree)
      throw InputError("a fixed tree needs family='tree'; the other families take reference=");
  }
  const auto work = [&](const Resources& resources) {
    return family == "all" ? compare_families(data, options, resources)
                           : Contest{{{fit(data, options, resources)}}};
  };
  return released(work, effort);
}

void bind_fits(nb::module_& module) {
  nb::class_<Fit>(module, "Fit")
      .def_ro("model", &Fit::model)
      .def_ro("log_likelihood", &Fit::log_likelihood)
      .def_ro("standard_error", &Fit::standard_error)
      .def_ro("observations", &Fit::observations)
      .def_ro("bic", &Fit::bic)
      .def_ro("held_out", &Fit::held_out)
      .def_ro("expected_ranks", &Fit::expected_ranks)
      .def_prop_ro("consensus", [](const Fit& fit) { return fit.model.names().of(fit.consensus); })
      .def_prop_ro("optimal", [](const Fit& fit) { return fit.outcome == FitOutcome::optimal; })
      .def_prop_ro("converged",
                   [](const Fit& fit) {
                     return fit.outcome == FitOutcome::optimal || fit.outcome == FitOutcome::converged;
                   })
      .def("rank_intervals",
           [](const Fit& fit) {
             return table_of(fit.rank_intervals, [](const RankInterval& ranks) {
               return std::array{ranks.low, ranks.high};
             });
           })
      .def("parameters",
           [](const Fit& fit) {
             return table_of(fit.parameters, [](const Parameter& one) {
               return std::array{one.theta, one.standard_error, static_cast<double>(one.status)};
             });
           })
      .def("describe_node", [](const Fit& fit, int node) { return describe_node(fit.model, node); })
      .def("notes", caveats)
      .def("svg",
           [](const Fit& fit) { return text_of([&](std::ostream& out) { write_fit_svg(out, fit); }); });
  nb::class_<Contest::Entry>(module, "Entry")
      .def_ro("fit", &Contest::Entry::fit)
      .def_ro("held_out", &Contest::Entry::held_out)
      .def_ro("difference", &Contest::Entry::difference)
      .def_ro("standard_error", &Contest::Entry::standard_error);
  nb::class_<Contest>(module, "Contest").def_ro("entries", &Contest::entries).def_ro("best", &Contest::best);

  module.def("tree_shape", [](const std::string& newick) {
    return parse_tree({newick, {"tree"}}, Thetas::optional);
  });
  module.def("fit", fit_models, "data"_a, "family"_a.none(), "structure"_a.none(), "method"_a, "time_limit"_a,
             "seed"_a, "holdout"_a, "bootstrap"_a, "effort"_a.none());
}

}  // namespace

void bind_learning(nb::module_& module) {
  nb::class_<Score>(module, "Score")
      .def_ro("log_likelihood", &Score::log_likelihood)
      .def_ro("standard_error", &Score::standard_error)
      .def_ro("observations", &Score::observations)
      .def("rows", [](const Score& scored) {
        return table_of(scored.rows, [](const Estimate& row) {
          return std::array{row.log_probability, row.standard_error};
        });
      });
  module.def(
      "score",
      [](const Model& model, const Dataset& data, Effort effort, std::uint64_t seed) {
        const auto work = [&](const Resources& resources) {
          return score(model, data, scoring(effort, seed), resources);
        };
        return released(work, effort);
      },
      "model"_a, "data"_a, "effort"_a.none(), "seed"_a);
  module.def(
      "usual_rows",
      [](const Model& model, const Dataset& data, const Score& scored, int draws, Effort effort,
         std::uint64_t seed) {
        return table_of(
            released([&](const Resources& resources) {
              return usual_rows(model, data, scored, {draws, seed, scoring(effort, seed)}, resources);
            }),
            [](const UsualRow& row) {
              return std::array{row.mean, row.deviation, row.tail};
            });
      },
      "model"_a, "data"_a, "scored"_a, "draws"_a, "effort"_a.none(), "seed"_a);
  module.def("pair_shares", compare_pairs);
  module.def("predict", predict_voters);
  bind_fits(module);
}

}  // namespace mallownet::python
