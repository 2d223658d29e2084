// The options of a fit, and the call that checks and dispatches it.
#include "mallownet/problem_file.hpp"
#include "mallownet/requests.hpp"
#include "options/values.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

void declare_structure(Options& options, FitRequest& request) {
  options.section = "Fixed structure";
  const auto keep_order = [&](const Passage& value) {
    const Structure order{parse_names(value.text, value.place.text()), value.place};
    request.keep(ProblemKeys{{order, Dispersion{Scale::theta, {0}}}}.to_problem().model);
  };
  options.add("reference", "A,B,...", keep_order,
              "Keep this reference order. A tree's shape is still fitted");
  options.add(
      "tree", "NEWICK", [&](const Passage& value) { request.keep(parse_tree(value, Thetas::optional)); },
      "Keep the shape of this tree, such as \"((a,b),c)\". Labels and branch lengths are not used");
  options
      .add(
          "structure", "FILE", [&](const Passage& value) { request.keep(read_problem(value.text).model); },
          "Keep the reference order or the tree of a model")
      .is_input = true;
}

}  // namespace

void declare(Options& options, FitRequest& request) {
  FitOptions& fitting = request.options;
  using enum Family;
  options.choice("family", request.families,
                 {{"mallows", {mallows}},
                  {"gmm", {generalized_mallows}},
                  {"tree", {tree}},
                  {"all", {mallows, generalized_mallows, tree}}},
                 "One theta (the default), one for each item, a tree with one for each node, or the best of "
                 "the three by BIC");
  options.add(
      "clusters", "K", [&](const Passage& value) { request.clusters = parse_range<int>(value, '-'); },
      "Fit a mixture. A range, such as 1-8, gives the best by BIC");
  const auto take_noise = [&](const Passage& value) {
    fitting.fits_noise = value.text == "fit";
    const std::optional<double> noise = fitting.fits_noise ? 0 : to_number(trimmed(value.text));
    if (!noise) value.place.fail("expected a number or `fit`, found " + excerpt(value.text));
    fitting.noise = checked_noise({*noise, value.place});
  };
  options.add("noise", "E", take_noise,
              "Each comparison is wrong with this probability, or with a fitted one under `fit`");
  options.add("bootstrap", "N", fitting.bootstrap,
              "Refit to N resamples of the voters, for a 95% interval of each item's rank");
  const auto take_holdout = [&](const Passage& value) {
    parse(value, fitting.holdout);
    if (fitting.holdout >= 1) value.place.fail("expected a share below 1, such as 0.2");
  };
  options.add("holdout", "SHARE", take_holdout, "Set this share of the voters aside, and score them");
  options.choice("method", fitting.method,
                 {{"auto", FitMethod::automatic},
                  {"direct", FitMethod::direct},
                  {"search", FitMethod::search},
                  {"em", FitMethod::search}},
                 "auto, the default, searches only if some row is not a partial ranking. em means search");
  options.choice("shrink", fitting.shrink,
                 {{"auto", Shrink::automatic}, {"yes", Shrink::yes}, {"no", Shrink::no}},
                 "Draw rarely seen items towards the middle. auto, the default, does so if cross-validation "
                 "prefers it. no is maximum likelihood");
  options.add(
      "time_limit", "SECONDS", [&](const Passage& value) { parse(value, fitting.time_limit.emplace()); },
      "Return the best model by then (default 60 for each model that is fitted)");
  fitting.started = std::chrono::steady_clock::now();  // Reading the data counts too.
  declare_structure(options, request);
  declare(options, request.estimates);
}

void FitRequest::keep(const Model& model) {
  if (structure) throw InputError("give only one of a reference, a tree and a structure");
  if (model.is_mixture()) throw InputError("a mixture has no one structure to keep");
  structure = model.with_noise(0);
}

ModelComparison answer(const Dataset& data, const FitRequest& request, const Resources& resources) {
  const auto& [asked, families, clusters, structure, estimates] = request;
  const auto [fewest, most] = clusters.value_or(std::pair(1, 1));
  if (families.size() > 1 && most > fewest)
    throw InputError("compare families or numbers of clusters, not both");
  FitOptions options = asked;
  options.family = !families.empty() ? families[0] : structure ? structure->family() : Family::mallows;
  options.clusters = fewest;
  options.seed = estimates.seed;
  options.approximate = estimates.if_allowed();
  if (structure) options.keep(*structure, data);

  ModelComparison comparison = families.size() > 1 ? compare_families(data, options, resources)
                               : most > fewest     ? compare_clusters(data, fewest, most, options, resources)
                                                   : ModelComparison{{{fit(data, options, resources)}}};
  for (const std::string& caveat : caveats(comparison.best_fit())) resources.note(caveat);
  return comparison;
}

}  // namespace mallownet
