#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "learn/methods.hpp"
#include "learn/moments.hpp"

namespace mallownet {
namespace {

constexpr double usual_holdout = 0.2;
constexpr double longest_share = 1e6;  // In seconds. It keeps a point in time within range.

// Fits each entry, starting from the model before it where that is allowed. A time limit that was given is
// shared equally among all the `fits` of a comparison. `ends` is the time at which the previous fit's share
// ran out. Each fit counts from then, so it may use any real time that the earlier ones left.
std::vector<Fit> fit_in_turn(const Dataset& data, std::vector<FitOptions> entries, double holdout,
                             double fits, std::chrono::steady_clock::time_point& ends, const Budget& budget) {
  std::vector<Fit> results;
  for (FitOptions& options : entries) {
    options.holdout = holdout;
    options.bootstrap = 0;
    options.started.reset();
    if (options.time_limit) {
      *options.time_limit /= fits;
      options.started = ends;
      ends += std::chrono::microseconds(std::llround(1e6 * std::min(options.seconds(), longest_share)));
    }
    if (!results.empty()) {
      options.shrink = Shrink::no;
      if (options.clusters == 1 && !results.back().shrinkage) options.start = results.back().model;
    }
    Resources share = budget.share(1);
    if (share.progress)
      share.progress = [tell = share.progress](double done) { tell(std::min(done, 0.999)); };
    results.push_back(fit(data, options, share));
  }
  return results;
}

// The same voters are scored under both models, so the error is that of the sum of their own differences.
double error_of_difference(const Score& a, const Score& b, const Dataset& held_out) {
  Moments lead;
  for (std::size_t r = 0; r < held_out.rows.size(); ++r)
    lead.add(a.rows[r].log_probability - b.rows[r].log_probability, held_out.rows[r].count);
  return lead.count * lead.error();
}

ModelComparison compare_models(const Dataset& data, std::vector<FitOptions> entries,
                               const Resources& resources) {
  const FitOptions options = checked(data, entries.front());
  const double fits = static_cast<double>(entries.size()) * (options.holdout > 0 ? 1 : 2);
  const Budget budget(resources, fits);
  auto ends = *options.started;
  ModelComparison comparison;
  for (Fit& entry : fit_in_turn(data, entries, options.holdout, fits, ends, budget))
    comparison.entries.push_back({std::move(entry)});
  const auto bic = [](const ModelComparison::Entry& entry) {
    return std::pair(!entry.is_fitted() || std::isnan(entry.fit.bic), entry.fit.bic);
  };
  comparison.best = std::ranges::min_element(comparison.entries, {}, bic) - comparison.entries.begin();

  const double share = options.holdout > 0 ? options.holdout : usual_holdout;
  std::optional<Holdout> parts;
  if (options.holdout > 0 || data.voters() >= 1 / usual_holdout) parts = hold_out(data, share, options.seed);
  if (parts && std::cmp_less(DistinctRows(parts->training).size(), entries.back().clusters)) parts.reset();
  if (parts) {
    const bool is_shrunk =
        comparison.entries[0].fit.shrinkage && parts->training.voters() >= cross_validation_folds;
    entries[0].shrink = is_shrunk ? Shrink::yes : Shrink::no;
    const std::vector<Fit> trained =
        options.holdout > 0 ? std::vector<Fit>() : fit_in_turn(data, entries, share, fits, ends, budget);
    for (std::size_t e = 0; e < entries.size(); ++e) {
      ModelComparison::Entry& entry = comparison.entries[e];
      const Fit& source = trained.empty() ? entry.fit : trained[e];
      if (source.model.family() == entry.fit.model.family()) entry.held_out = source.held_out;
    }
    const std::optional<Score>& best = comparison.entries[comparison.best].held_out;
    for (ModelComparison::Entry& entry : comparison.entries) {
      if (!best || !entry.held_out) continue;
      entry.difference = entry.held_out->log_likelihood - best->log_likelihood;
      entry.standard_error = error_of_difference(*entry.held_out, *best, parts->held_out);
    }
  }
  if (resources.progress) resources.progress(1);
  add_rank_intervals(comparison.entries[comparison.best].fit, options.holdout > 0 ? parts->training : data,
                     options, resources);
  return comparison;
}

}  // namespace

ModelComparison compare_families(const Dataset& data, const FitOptions& options, const Resources& resources) {
  if (options.shape) throw InputError("a fixed tree belongs to one family");
  std::vector<FitOptions> entries;
  for (const Family family : {Family::mallows, Family::generalized_mallows, Family::tree})
    entries.emplace_back(options).family = family;
  return compare_models(data, entries, resources);
}

ModelComparison compare_clusters(const Dataset& data, int fewest, int most, const FitOptions& options,
                                 const Resources& resources) {
  if (fewest < 1 || most < fewest) throw InputError("a range of clusters starts at 1 or more, and ascends");
  FitOptions last = options;
  last.clusters = most;
  last.shrink = Shrink::no;
  require_rows_for(DistinctRows(data), checked(data, last).clusters);
  std::vector<FitOptions> entries;
  for (int clusters = fewest; clusters <= most; ++clusters) entries.emplace_back(options).clusters = clusters;
  return compare_models(data, entries, resources);
}

std::string ModelComparison::label(std::size_t entry) const {
  const Fit& fit = entries[entry].fit;
  if (is_of_families()) return std::string(name_of(fit.family_asked));
  return std::to_string(std::max<std::size_t>(fit.clusters.size(), 1));
}

}  // namespace mallownet
