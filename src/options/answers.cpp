// The options of the questions about a problem, or about each voter of a data set.
#include "mallownet/requests.hpp"
#include "options/values.hpp"

namespace mallownet {

void declare(Options& options, EstimateOptions& estimates) {
  options.section = "Sampling";
  options.add("approximate", "", estimates.may_sample,
              "Estimate by sampling if the exact answer would take longer than the effort allows");
  options.add("effort", "SECONDS", estimates.effort,
              "Roughly the processor time to spend on an estimate, summed over all cores (default 2). A "
              "whole data set gets up to three times as much, which its rows share");
  options.add("seed", "S", estimates.seed, "The seed of the random numbers (default 1)");
}

void declare(Options& options, ProbabilityRequest& request) {
  options.add("given", "TEXT", request.given, "Condition on this other evidence");
  declare(options, request.estimates);
}

Answer<Memberships> answer(const Problem& problem, const ProbabilityRequest& request,
                           const Resources& resources) {
  const auto& [model, evidence] = problem;
  if (request.given.empty()) return estimate_memberships(model, evidence, request.estimates, resources);
  const PartialOrder given = parse_statements(request.given, model);
  if (const std::vector<Item> cycle = evidence.cycle_with(given); !cycle.empty())
    resources.note("the evidence contradicts what is given: " + format_ranking(cycle, model.names()));
  const auto [value, error] = estimate_log_conditional(model, evidence, given, request.estimates, resources);
  return {{value}, {error}, error == 0};
}

void declare(Options& options, MarginalRequest& request) {
  options.add("item", "A,B,...", request.items,
              "Compute the marginals of these items only, which can save much work");
  options.add("kind", "NAME", request.kind, "Which marginals to compute (default both)").choices = {
      "rank", "pairwise", "both"};
  declare(options, request.estimates);
}

MarginalQuery MarginalRequest::over(const ItemNames& names) const {
  return {items_named(items, names), kind != "pairwise", kind != "rank"};
}

void declare(Options& options, SampleRequest& request) {
  options.add("count", "N", positive(request.count), "How many rankings to draw (default 1)").letter = 'n';
  declare(options, request.estimates);
}

void declare(Options& options, ScoreRequest& request) {
  options.add("draws", "N", request.draws,
              "How many simulated answers each row is compared with, to find what is usual (default 100)");
  declare(options, request.estimates);
}

void declare(Options& options, PredictRequest& request) {
  options.add("top", "K", positive(request.options.top),
              "Also give each item's chance of being among the voter's best K");
  options.add("event", "STATEMENTS", request.events,
              "Also give the probability that the voter's ranking obeys these statements. The option may be "
              "repeated");
  options.add("next", "", request.options.next,
              "Also give the comparison whose answer would say most about the ranking");
  declare(options, request.estimates);
}

Predictions answer(const Model& model, const Dataset& data, const PredictRequest& request,
                   const Resources& resources) {
  Predictions result{model.names(), data, request.options, {}, {}};
  result.options.approximate = request.estimates.if_allowed();
  for (const Passage& event : request.events) {
    result.options.events.push_back(parse_evidence({&event, 1}, model.names()));
    result.events.push_back(event.text);
  }
  result.voters = predict(model, data, result.options, resources);
  return result;
}

}  // namespace mallownet
