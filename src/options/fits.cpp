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
    const Structure order{names_in(value), value.place};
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
  options.choice(
      "family", request.families,
      {{"mallows", {mallows}},
       {"gmm", {generalized_mallows}},
       {"tree", {tree}},
       {"all", {mallows, generalized_mallows, tree}}},
      "mallows, the default, has one theta. gmm, the generalized Mallows model, has one for each item. tree "
      "has one for each node of a binary tree. all fits the three, and picks the best by BIC");
  options.add(
      "clusters", "K", [&](const Passage& value) { request.clusters = parse_range<int>(value, '-'); },
      "Fit a mixture of K clusters. A range, such as 1-8, fits each number and picks the best by BIC");
  const auto take_noise = [&](const Passage& value) {
    fitting.fits_noise = value.text == "fit";
    const std::optional<double> noise = fitting.fits_noise ? 0 : to_number(trimmed(value.text));
    if (!noise) expected("a number or `fit`", value);
    fitting.noise = checked_noise({*noise, value.place});
  };
  options.add(
      "noise", "E", take_noise,
      "The probability that a comparison is reported wrongly. The value `fit` estimates it from the data");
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
                 "direct takes only partial rankings, such as top-k lists and ratings, and search takes any "
                 "data. auto, the default, uses direct where it can. em is an older name for search");
  options.choice("shrink", fitting.shrink,
                 {{"auto", Shrink::automatic}, {"yes", Shrink::yes}, {"no", Shrink::no}},
                 "Whether to move rarely seen items towards the middle of the order. auto, the default, does "
                 "so if that predicts better in cross-validation. no gives the maximum likelihood fit");
  options.add("time_limit", "SECONDS", fitting.time_limit,
              "Stop after this time, with the best model so far (default 60 for each model that is fitted)");
  fitting.started = std::chrono::steady_clock::now();  // Reading the data counts too.
  declare_structure(options, request);
  declare(options, request.estimates);
}

void FitRequest::keep(const Model& model) {
  if (structure) throw InputError("give only one of a reference, a tree and a structure");
  if (model.is_mixture())
    throw InputError("a mixture has a structure for each cluster, so it cannot be the one structure to keep");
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
