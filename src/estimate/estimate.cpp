#include "mallownet/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "estimate/samplers.hpp"
#include "mallownet/error.hpp"
#include "plan/pieces.hpp"
#include "ranking/assembly.hpp"
#include "ranking/graded.hpp"
#include "ranking/marginal_tables.hpp"
#include "support/text.hpp"
#include "sweep/insertion/program.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

// Pieces with a closed form are exact. Each of the others is estimated by independent runs, whose spread
// gives the standard error.
namespace mallownet {
namespace {

constexpr int runs = 16;
constexpr double student = 1.087;  // t(15) / z at 97.5%, so that two standard errors cover 95%.

constexpr double least_particles = 8;
constexpr int max_items = 20'000;  // In a piece. A particle's work is quadratic.

// One run that takes about so many seconds.
using Sampler = std::function<double(double seconds, Random&)>;

// Each run gets a fixed share of the memory, since the result must not depend on the thread count.
template <class Method>
Sampler sampler_for(Method method, const Cost& limit) {
  return [method = std::move(method), bytes = limit.memory_bytes / runs](double seconds, Random& random) {
    const double most =
        std::min(seconds / method.seconds_per_particle(), bytes / method.bytes_per_particle());
    return method.run(static_cast<std::size_t>(std::max(most, least_particles)), random);
  };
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
  // Runs that differ by orders of magnitude have missed the rare ones that carry the mean. If their
  // logarithms are normal, they fall short by half their variance, and two standard errors must cover that.
  const double error =
      std::max(student * plain.deviation / plain.mean / std::sqrt(runs), deviation * deviation / 4);
  return {top + std::log(plain.mean), error};
}

class PieceEstimator {
 public:
  PieceEstimator(const Piece& piece, std::uint64_t seed, const Budget& budget)
      : model_(piece.model),
        evidence_(piece.evidence),
        relations_(piece.evidence),
        seed_(seed),

        budget_(budget) {}

  Estimate run(double seconds) {
    constexpr int pilots = 4;
    constexpr double pilot_share = 0.07;
    const double pilot_seconds = pilot_share * seconds / pilots;
    // With no time to sample well, the exact sweep may still be in reach.
    if (least_particles * GrowingSampler(model_, relations_).seconds_per_particle() > pilot_seconds) {
      const Resources share{.memory_bytes = budget_.limit().memory_bytes, .seconds = seconds};
      if (const auto exact = try_log_probability(model_, evidence_, share)) return {*exact, 0};
    }
    const std::vector<Sampler> samplers = affordable_samplers(pilot_seconds);
    if (samplers.size() == 1) return pool(repeat(samplers[0], runs, seconds));
    // The logarithm of an unbiased estimate falls short by more as it varies more, so the higher is the
    // better.
    std::vector<double> merits;
    for (const Sampler& sampler : samplers) {
      const Spread spread = spread_of(repeat(sampler, pilots, pilot_share * seconds));
      merits.push_back(spread.mean - 4 * spread.deviation);
    }
    const Sampler& best = samplers[std::ranges::max_element(merits) - merits.begin()];
    return pool(repeat(best, runs, (1 - samplers.size() * pilot_share) * seconds));
  }

 private:
  std::vector<Sampler> affordable_samplers(double seconds) {
    const GrowingSampler growing(model_, relations_);
    std::vector<Sampler> samplers{sampler_for(growing, budget_.limit())};
    const auto offer = [&](auto method) {
      if (least_particles * method.seconds_per_particle() < seconds)
        samplers.push_back(sampler_for(std::move(method), budget_.limit()));
    };
    if (const Plan plan = plan_for_beam(); plan.size() == 1) offer(InsertionBeam(model_, plan[0]));
    constexpr std::size_t rough_draws = 64;
    if (model_.size() <= SelectionBeam::max_items && rough_draws * growing.seconds_per_particle() < seconds) {
      std::vector<Ranking> draws;
      Random random(seed_, streams_++);
      growing.run(rough_draws, random, &draws);
      offer(SelectionBeam(model_, relations_, draws));
    }
    return samplers;
  }

  // None if its lookahead would be large.
  Plan plan_for_beam() const {
    constexpr double most_promises = 2e7;
    constexpr std::size_t most_linked = 500;
    if (relations_.linked.size() > most_linked) return {};
    Tally unlimited({HUGE_VAL, HUGE_VAL});
    Plan plan = plan_sweep(model_, relations_, {}, unlimited);
    double promises = 0;
    for (const Step& step : plan[0])
      promises += 1.0 * step.count * (step.size + step.count) * step.bounds.size();
    return promises > most_promises ? Plan() : std::move(plan);
  }

  std::vector<double> repeat(const Sampler& sampler, int count, double seconds) {
    std::vector<double> logs(count);
    parallel_for(count, [&](std::size_t run) {
      Random random(seed_, streams_ + run);
      logs[run] = sampler(seconds / count, random);
      budget_.advance(seconds / count);
    });
    streams_ += count;
    return logs;
  }

  const Model& model_;
  const PartialOrder& evidence_;
  Relations relations_;
  std::uint64_t seed_;
  std::uint64_t streams_ = 0;

  const Budget& budget_;
};

std::vector<Piece> pieces_to_estimate(const Model& model, const PartialOrder& evidence) {
  std::vector<Piece> pieces = split_into_pieces(model.tied(), evidence, Nesting::allowed);
  for (const Piece& piece : pieces)
    if (piece.needs_sweep() && piece.model.size() > max_items)
      throw LimitError(
          fmt::format("the evidence ties {} items into one piece, and an estimate takes at most {}",
                      show_count(piece.model.size()), show_count(max_items)));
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
      std::ranges::transform(ranks, result.pairwise[a], result.pairwise[a].begin(),
                             [&](int rank, double sum) { return sum + (rank > ranks[a] ? share : 0); });
  }
  return result;
}

}  // namespace

Estimate estimate_log_probability(const Model& model, const PartialOrder& evidence,
                                  const EstimateOptions& options, const Resources& resources) {
  const std::vector<Piece> pieces = pieces_to_estimate(model, evidence);
  const auto claim = [](const Piece& piece) {
    return piece.needs_sweep() ? std::pow(piece.model.size(), 2) : 0;
  };
  double claims = 0;
  for (const Piece& piece : pieces) claims += claim(piece);
  const Budget budget(resources, options.effort);

  Estimate total{0, 0};
  for (std::size_t p = 0; p < pieces.size(); ++p) {
    const Estimate part = pieces[p].needs_sweep()
                              ? PieceEstimator(pieces[p], Random(options.seed, p).bits(), budget)
                                    .run(options.effort * claim(pieces[p]) / claims)
                              : Estimate{graded_log_probability(pieces[p].model, pieces[p].grades), 0};
    const double rounding = pieces[p].needs_sweep() ? 1e-12 * (1 + std::abs(part.log_probability)) : 0;
    total = {total.log_probability + part.log_probability,
             std::hypot(total.standard_error, part.standard_error, rounding)};
  }
  return total;
}

// The two estimates take different seeds, so their errors are independent.
Estimate estimate_log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                                  const EstimateOptions& options, const Resources& resources) {
  if (!evidence.cycle_with(given).empty()) return {-HUGE_VAL, 0};
  const Budget budget(resources, 2);
  const Estimate joint = estimate_log_probability(model, evidence.joined(given), options, budget.share(1));
  const Estimate condition = estimate_log_probability(
      model, given, {options.seed ^ std::uint64_t{1} << 63, options.effort}, budget.share(1));
  return {std::min(0.0, joint.log_probability - condition.log_probability),
          std::hypot(joint.standard_error, condition.standard_error)};
}

EstimatedMarginals estimate_marginals(const Model& model, const PartialOrder& evidence,
                                      const MarginalQuery& asked, const EstimateOptions& options,
                                      const Resources& resources) {
  const MarginalQuery query = with_items_listed(asked, model.size());
  const std::vector<Piece> pieces = pieces_to_estimate(model, evidence);
  const double rows = query.items.size();
  double seconds_per_draw =
      costs::graded_item * model.size() + costs::marginal_term * query.pairwise * rows * rows;
  for (const Piece& piece : pieces)
    if (piece.needs_sweep())
      seconds_per_draw += costs::passes_to_mix *
                          GrowingSampler(piece.model, Relations(piece.evidence)).seconds_per_particle();
  const double bytes_per_draw = 4.0 * model.size() * sizeof(Item) + 100;
  const double seconds = options.effort / runs;
  const auto draws = static_cast<std::size_t>(
      std::max(std::min(seconds / seconds_per_draw, resources.memory_bytes / 2 / runs / bytes_per_draw),
               least_particles));
  resources.require({.memory_bytes = (runs + 2) * rows * (query.rank * model.size() + query.pairwise * rows) *
                                     sizeof(double)},
                    "the estimate");
  const Budget budget(resources, options.effort);

  std::vector<Marginals> tallies(runs);
  parallel_for(runs, [&](std::size_t run) {
    Random random(options.seed, run);
    Assembly assembly;
    for (const Piece& piece : pieces) {
      std::vector<Ranking> orders;
      if (piece.needs_sweep()) {
        GrowingSampler(piece.model, Relations(piece.evidence)).run(draws, random, &orders);
      } else {
        orders = graded_sample(piece.model, piece.grades, draws, random.bits());
      }
      assembly.reorder(piece.items, std::move(orders));
    }
    tallies[run] = tally(model, query, std::move(assembly).finish());
    budget.advance(seconds);
  });

  EstimatedMarginals result{blank_marginals(model, query), blank_marginals(model, query)};
  std::vector<double> values(runs);
  for (Matrix Marginals::*table : {&Marginals::rank, &Marginals::pairwise})
    for (std::size_t cell = 0; cell < (result.value.*table).cells().size(); ++cell) {
      std::ranges::transform(tallies, values.begin(),
                             [&](const Marginals& one) { return (one.*table).cells()[cell]; });
      const Spread spread = spread_of(values);
      (result.value.*table).cells()[cell] = std::min(spread.mean, 1.0);
      (result.standard_error.*table).cells()[cell] = student * spread.deviation / std::sqrt(runs);
    }
  return result;
}

}  // namespace mallownet
