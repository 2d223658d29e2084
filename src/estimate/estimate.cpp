#include "mallownet/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "estimate/beam_sampler.hpp"
#include "estimate/growing_sampler.hpp"
#include "mallownet/error.hpp"
#include "plan/parts.hpp"
#include "plan/pieces.hpp"
#include "ranking/graded.hpp"
#include "support/parallel.hpp"
#include "sweep/job.hpp"
#include "sweep/marginal_tables.hpp"
#include "sweep/program.hpp"

// Pieces with a closed form are exact. Each of the others is estimated by independent runs, whose spread gives the
// standard error.
namespace mallownet {
namespace {

constexpr int runs = 16;
constexpr double student = 1.087;  // t(15) / z at 97.5%, so that two standard errors cover 95%.
constexpr double cores = 2;        // That an effort of one second assumes.
constexpr double least_particles = 8;
constexpr int max_items = 20'000;  // In a piece. A particle's work is quadratic.

// A share of memory that does not depend on the thread count, since the result must not.
template <class Sampler>
std::size_t particles_for(const Sampler& sampler, double seconds, const Resources& resources) {
  const double most = std::min(seconds / sampler.seconds_per_particle(), resources.memory_bytes / runs / sampler.bytes_per_particle());
  return static_cast<std::size_t>(std::max(most, least_particles));
}

struct Spread {
  double mean;
  double deviation;
};

Spread spread_of(const std::vector<double>& values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (values.size() - 1))};
}

Estimate pool(std::vector<double> logs) {
  const double deviation = spread_of(logs).deviation;
  const double top = std::ranges::max(logs);
  for (double& value : logs) value = std::exp(value - top);
  const Spread plain = spread_of(logs);
  // Runs that differ by orders of magnitude have missed the rare ones that carry the mean. If their logarithms
  // are normal, they fall short by half their variance, and two standard errors must cover that.
  const double error = std::max(student * plain.deviation / plain.mean / std::sqrt(runs), deviation * deviation / 4);
  return {top + std::log(plain.mean), error};
}

class PieceEstimator {
 public:
  PieceEstimator(const Piece& piece, std::uint64_t seed, const Resources& resources, Meter& meter)
      : model_(piece.model), relations_(piece.evidence), seed_(seed), resources_(resources), meter_(meter) {}

  Estimate run(double seconds) {
    constexpr int pilots = 4;
    constexpr double pilot_share = 0.1;
    const GrowingSampler growing(model_, relations_);
    const std::optional<BeamSampler> beam = affordable_beam(seconds / runs);
    if (!beam) return pool(repeat(growing, runs, seconds));
    // The logarithm of an unbiased estimate falls short by more as it varies more, so the higher is the better.
    const auto merit = [&](const auto& sampler) {
      const Spread spread = spread_of(repeat(sampler, pilots, pilot_share * seconds));
      return spread.mean - 3 * spread.deviation;
    };
    const double beam_merit = merit(*beam);
    const double rest = (1 - 2 * pilot_share) * seconds;
    return pool(beam_merit > merit(growing) ? repeat(*beam, runs, rest) : repeat(growing, runs, rest));
  }

 private:
  std::optional<BeamSampler> affordable_beam(double seconds) const {
    constexpr double most_promises = 2e7;
    constexpr std::size_t most_linked = 500;
    if (relations_.linked.size() > most_linked) return std::nullopt;
    Tally unlimited({HUGE_VAL, HUGE_VAL});
const Plan plan = plan_sweep(model_, relations_, {}, unlimited);
    double promises = 0;
    for (const Step& step : plan[0]) promises += 1.0 * step.count * step.size * step.bounds.size();
    if (plan.size() > 1 || promises > most_promises) return std::nullopt;
    BeamSampler beam(model_, plan[0]);
    return least_particles * beam.seconds_per_particle() < seconds ? std::optional(std::move(beam)) : std::nullopt;
  }

  template <class Sampler>
  std::vector<double> repeat(const Sampler& sampler, int count, double seconds) {
    std::vector<double> logs(count);
    const std::size_t particles = particles_for(sampler, seconds / count, resources_);
    parallel_for(count, [&](std::size_t run) {
      Random random(seed_, streams_ + run);
      logs[run] = sampler.run(particles, random);
      meter_.advance(seconds / count);
    });
    streams_ += count;
    return logs;
  }

  const Model& model_;
  Relations relations_;
  std::uint64_t seed_;
  std::uint64_t streams_ = 0;
  const Resources& resources_;
  Meter& meter_;
};

std::vector<Piece> pieces_to_estimate(const Model& model, const PartialOrder& evidence) {
  std::vector<Piece> pieces = split_into_pieces(model, evidence, Nesting::allowed);
  for (const Piece& piece : pieces)
    if (piece.needs_sweep() && piece.model.size() > max_items)
      throw LimitError(fmt::format("the evidence ties {} items into one block, and an estimate takes at most {}", piece.model.size(), max_items));
  return pieces;
}

// One run's draws, tallied.
Marginals tally(const Model& model, const MarginalQuery& query, const std::vector<Ranking>& rankings) {
  Marginals result = blank_marginals(model, query);
  const double share = 1.0 / rankings.size();
  std::vector<int> rank_of(model.size());
  std::vector<int> ranks(query.items.size());
  for (const Ranking& ranking : rankings) {
    for (int rank = 0; rank < model.size(); ++rank) rank_of[ranking[rank]] = rank;
    std::ranges::transform(query.items, ranks.begin(), [&](Item item) { return rank_of[item]; });
    for (int a = 0; a < result.rank.rows(); ++a) result.rank[a][ranks[a]] += share;
    for (int a = 0; a < result.pairwise.rows(); ++a)
      std::ranges::transform(ranks, result.pairwise[a], result.pairwise[a].begin(), [&](int rank, double sum) { return sum + (rank > ranks[a] ? share : 0); });
  }
  return result;
}

}  // namespace

Estimate estimate_log_probability(const Model& model, const PartialOrder& evidence, const EstimateOptions& options,
                                  const Resources& resources) {
  const std::vector<Piece> pieces = pieces_to_estimate(model, evidence);
  const auto claim = [](const Piece& piece) { return piece.needs_sweep() ? std::pow(piece.model.size(), 2) : 0; };
  double claims = 0;
  for (const Piece& piece : pieces) claims += claim(piece);
  const Resources untimed{resources.memory_bytes, HUGE_VAL, resources.progress};
  Meter meter({cores * options.effort, 0}, untimed);

  Estimate total{0, 0};
  for (std::size_t p = 0; p < pieces.size(); ++p) {
    const Estimate part = pieces[p].needs_sweep()
                              ? PieceEstimator(pieces[p], Random(options.seed, p).bits(), resources, meter).run(cores * options.effort * claim(pieces[p]) / claims)
                              : Estimate{graded_log_probability(pieces[p].model, pieces[p].grades), 0};
    const double rounding = pieces[p].needs_sweep() ? 1e-12 * (1 + std::abs(part.log_probability)) : 0;
    total = {total.log_probability + part.log_probability, std::hypot(total.standard_error, part.standard_error, rounding)};
  }
  return total;
}

EstimatedMarginals estimate_marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& asked,
                                      const EstimateOptions& options, const Resources& resources) {
  const MarginalQuery query = with_items_listed(asked, model.size());
  const std::vector<Piece> pieces = pieces_to_estimate(model, evidence);
  const double rows = query.items.size();
  double seconds_per_draw = 30e-9 * model.size() + 0.3e-9 * query.pairwise * rows * rows;
  for (const Piece& piece : pieces)
    if (piece.needs_sweep()) seconds_per_draw += 1.7 * GrowingSampler(piece.model, Relations(piece.evidence)).seconds_per_particle();
  const double bytes_per_draw = 4.0 * model.size() * sizeof(Item) + 100;
  const double seconds = cores * options.effort / runs;
  const auto draws = static_cast<std::size_t>(std::max(std::min(seconds / seconds_per_draw, resources.memory_bytes / 2 / runs / bytes_per_draw), least_particles));
  const Resources untimed{resources.memory_bytes, HUGE_VAL, resources.progress};
  Meter meter({runs * seconds, (runs + 2) * rows * (query.rank * model.size() + query.pairwise * rows) * sizeof(double)}, untimed);

  std::vector<Marginals> tallies(runs);
  parallel_for(runs, [&](std::size_t run) {
    Random random(options.seed, run);
    std::vector<Ranking> rankings;
    for (const Piece& piece : pieces) {
      std::vector<Ranking> orders;
      if (piece.needs_sweep()) {
        GrowingSampler(piece.model, Relations(piece.evidence)).run(draws, random, &orders);
      } else {
        orders = graded_sample(piece.model, piece.grades, draws, random.bits());
      }
      reorder_all(rankings, piece.items, std::move(orders));
    }
    tallies[run] = tally(model, query, rankings);
    meter.advance(seconds);
  });

  EstimatedMarginals result{blank_marginals(model, query), blank_marginals(model, query)};
  std::vector<double> values(runs);
  for (Matrix Marginals::*table : {&Marginals::rank, &Marginals::pairwise})
    for (std::size_t cell = 0; cell < (result.value.*table).cells().size(); ++cell) {
      std::ranges::transform(tallies, values.begin(), [&](const Marginals& one) { return (one.*table).cells()[cell]; });
      const Spread spread = spread_of(values);
      (result.value.*table).cells()[cell] = std::min(spread.mean, 1.0);
      (result.standard_error.*table).cells()[cell] = student * spread.deviation / std::sqrt(runs);
    }
  return result;
}

}  // namespace mallownet
