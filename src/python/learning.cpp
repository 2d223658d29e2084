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

FitOptions fit_options(std::string_view method, double time_limit, std::uint64_t seed, double holdout,
                       int bootstrap, Effort effort, const std::variant<double, std::string>& noise) {
  if (!(holdout >= 0 && holdout < 1)) Place{"holdout"}.fail("expected a share below 1, such as 0.2");
  if (!(time_limit > 0)) Place{"time_limit"}.fail("expected a number of seconds above 0");
  if (bootstrap < 0) Place{"bootstrap"}.fail("expected a number of resamples");
  const auto* word = std::get_if<std::string>(&noise);
  if (word && *word != "fit") Place{"noise"}.fail("expected a number or 'fit'");
  return {.method = choice<FitMethod>("method", method, {"auto", "direct", "search"}),
          .time_limit = time_limit,
          .seed = seed,
          .holdout = holdout,
          .approximate = scoring(effort, seed).approximate,
          .bootstrap = bootstrap,
          .noise = word ? 0 : checked_noise({std::get<double>(noise), {"noise"}}),
          .fits_noise = word != nullptr};
}

Contest fit_models(const Dataset& data, std::string_view family, const Model* structure, int fewest, int most,
                   FitOptions options) {
  if (fewest < 1 || most < fewest)
    Place{"clusters"}.fail("expected a number from 1, or a range such as range(1, 9)");
  if (family == "all" && most > fewest)
    throw InputError("give family='all' or a range of clusters, not both");
  if (family != "all") options.family = choice<Family>("family", family, {"mallows", "gmm", "tree", "all"});
  options.clusters = fewest;
  if (structure) options.keep(*structure);
  const auto work = [&](const Resources& resources) {
    if (family == "all") return compare_families(data, options, resources);
    return most > fewest ? compare_clusters(data, fewest, most, options, resources)
                         : Contest{{{fit(data, options, resources)}}};
  };
  return released(work, options.approximate ? Effort(options.approximate->effort) : Effort());
}

// Each with its name, value, standard error and status.
auto parameters_of(const Fit& fit) {
  std::vector<std::tuple<std::string, double, double, std::string>> rows;
  const auto add = [&](std::string name, const Parameter& one) {
    rows.emplace_back(std::move(name), one.theta, one.standard_error, name_of(one.status));
  };
  const auto add_thetas = [&](const std::string& owner, const Fit& tree) {
    for (int k = 0; k < std::ssize(tree.parameters); ++k)
      add(owner +
              (tree.model.family() == Family::mallows ? "theta" : "theta " + describe_node(tree.model, k)),
          tree.parameters[k]);
  };
  if (fit.clusters.empty()) add_thetas("", fit);
  for (std::size_t k = 0; k < fit.clusters.size(); ++k) {
    const std::string owner = "cluster " + std::to_string(k + 1) + ": ";
    add(owner + "weight", fit.weights[k]);
    add_thetas(owner, fit.clusters[k]);
  }
  if (fit.noise) add("noise", *fit.noise);
  return rows;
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
      .def_prop_ro("converged", &Fit::has_converged)
      .def("rank_intervals",
           [](const Fit& fit) {
             return table_of(fit.rank_intervals, [](const RankInterval& ranks) {
               return std::array{ranks.low, ranks.high};
             });
           })
      .def("cluster_consensus",
           [](const Fit& fit) {
             std::vector<Words> orders;
             for (const Fit& cluster : fit.clusters)
               orders.push_back(cluster.model.names().of(cluster.consensus));
             return orders;
           })
      .def("parameters", parameters_of)
      .def("notes", caveats);
  nb::class_<Contest::Entry>(module, "Entry")
      .def_ro("fit", &Contest::Entry::fit)
      .def_ro("held_out", &Contest::Entry::held_out)
      .def_ro("difference", &Contest::Entry::difference)
      .def_ro("standard_error", &Contest::Entry::standard_error);
  nb::class_<Contest>(module, "Contest")
      .def_ro("entries", &Contest::entries)
      .def_ro("best", &Contest::best)
      .def("svg", [](const Contest& contest) {
        return text_of([&](std::ostream& out) { write_contest_svg(out, contest); });
      });
  const nb::class_<FitOptions> options_type(module, "FitOptions");

  module.def("tree_shape", [](const std::string& newick) {
    return parse_tree({newick, {"tree"}}, Thetas::optional);
  });
  module.def("fit_options", fit_options, "method"_a, "time_limit"_a, "seed"_a, "holdout"_a, "bootstrap"_a,
             "effort"_a.none(), "noise"_a);
  module.def("fit", fit_models, "data"_a, "family"_a, "structure"_a.none(), "fewest"_a, "most"_a,
             "options"_a);
  module.def("without_noise", [](const Model& model) { return model.with_noise(0); });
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
  module.def(
      "row_memberships",
      [](const Model& model, const Dataset& data, Effort effort, std::uint64_t seed) {
        return to_array(released(
            [&](const Resources& resources) {
              return memberships(model, data, scoring(effort, seed), resources);
            },
            effort));
      },
      "model"_a, "data"_a, "effort"_a.none(), "seed"_a);
  module.def("pair_shares", compare_pairs);
  module.def("predict", predict_voters);
  bind_fits(module);
}

}  // namespace mallownet::python
