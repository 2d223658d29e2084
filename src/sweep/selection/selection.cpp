#include <vector>

#include "numeric/q_numbers.hpp"
#include "numeric/spans.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "ranking/marginal_tables.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/pick_tally.hpp"
#include "sweep/selection/selection.hpp"

// Answers that join a forward pass and a backward one.
namespace mallownet {
namespace {

// The reference ranking has the weight 1, so its probability is 1 over the total weight.
double log_total_weight(const Model& model) {
  return -ranking_log_probability(model, all_items(model.size()));
}

// The sweep keeps twins in their reference order, so its row for the j-th twin describes whichever twin comes
// j-th. Which one that is, is independent of the rest. So P(x has rank r) is the sum over j of
// P(x comes j-th) * rank[j-th][r], and likewise for beating another item, and for losing to it.
void unchain(Marginals& marginals, const Model& model, Interval twins) {
  const Group members = items_between(twins.first, twins.last);
  const int count = int_size(members);
  const Group all = all_items(count);
  const Marginals own =
      graded_marginals(model.restricted_to(members), {all}, {all, true, marginals.pairwise.rows() > 0});
  const auto mix = [&](const auto& cell) {
    Matrix chained(count, model.size());
    for (int j = 0; j < count; ++j)
      for (int other = 0; other < model.size(); ++other) chained[j][other] = cell(members[j], other);
    vectorised([&] {
      for (int x = 0; x < count; ++x) {
        std::vector<double> mean(model.size());
        for (int j = 0; j < count; ++j)
          if (own.rank[x][j] > 0) add_scaled(mean, own.rank[x][j], chained[j]);
        for (int other = 0; other < model.size(); ++other) cell(members[x], other) = mean[other];
      }
    });
  };
  mix([&](Item twin, int rank) -> double& { return marginals.rank[twin][rank]; });
  if (own.pairwise.rows() == 0) return;
  mix([&](Item twin, Item loser) -> double& { return marginals.pairwise[twin][loser]; });
  mix([&](Item twin, Item winner) -> double& { return marginals.pairwise[winner][twin]; });
  for (int x = 0; x < count; ++x)
    std::ranges::copy(own.pairwise[x], &marginals.pairwise[members[x]][twins.first]);
}

struct Joined {
  double log_probability;
  Marginals marginals;  // They cover all the items.
};

template <class S>
Joined join_passes(const Attempt<S>& attempt, const Tiling& tiling, bool pairwise) {
  LatticeSweep sweep(attempt, tiling);
  const S total = sweep.keep_all();
  const double log_probability = sweep.log_probability(total);
  std::vector<std::optional<PickTally<S>>> tallies(tiling.shares);
  sweep.backward(S(1) / total, [&](int share, int level, const LevelStep<S>& step, std::size_t batch,
                                   TileKernel<S>& kernel) {
    if (!tallies[share]) tallies[share].emplace(sweep, pairwise);
    tallies[share]->add(level, step, batch, kernel);
  });
  for (std::size_t share = 1; share < tallies.size() && tallies[share]; ++share)
    tallies[0]->absorb(*tallies[share]);
  Joined joined{log_probability, tallies[0]->finish()};
  for (const Interval& twins : tiling.twins) unchain(joined.marginals, attempt.model, twins);
  return joined;
}

// The job of finish(joined, model).
template <class Answer, class Finish>
Job<Answer> joined_job(const SweepInput& input, bool pairwise, Finish finish) {
  const auto tiling = plan_tiling(input);
  if (!tiling) return {};

  const Cost cost{tiling->pass.seconds *
                      (costs::passes_to_join + (pairwise ? input.model.size() * costs::passes_per_rival : 0)),
                  tiling->pass.memory_bytes + tiling->kept_bytes +
                      2.0 * (tiling->shares + 1) * input.model.size() *
                          (input.model.size() + tiling->tile.width()) * sizeof(double)};
  return job_in_range<Answer>(input, price_of(tiling, cost), [=](const auto& attempt) {
    return finish(join_passes(attempt, *tiling, pairwise), attempt.model);
  });
}

}  // namespace

double log_normaliser(const Model& model, const Tiling& tiling) {
  double total = log_total_weight(model);
  for (const Interval& twins : tiling.twins)
    total -= log_total_weight(model.restricted_to(items_between(twins.first, twins.last)));
  return total;
}

// No sum exceeds the normaliser, so none overflows if that does not.
SweepPrice price_of(const std::shared_ptr<const Tiling>& tiling, const Cost& cost) {
  return {cost, tiling->plan_bytes(), [tiling](const Model& model) {
            return log_normaliser(model, *tiling) < -least_safe_log ? least_safe_log : HUGE_VAL;
          }};
}

Job<double> selection_probability(const SweepInput& input) {
  const auto tiling = plan_tiling(input);
  if (!tiling) return {};
  return job_in_range<double>(input, price_of(tiling, tiling->pass), [tiling](const auto& attempt) {
    LatticeSweep sweep(attempt, *tiling);
    return sweep.log_probability(sweep.total());
  });
}

Job<Marginals> selection_marginals(const SweepInput& input, const MarginalQuery& query) {
  return joined_job<Marginals>(input, query.pairwise, [query](const Joined& joined, const Model& now) {
    Marginals asked = blank_marginals(now, query);
    add_marginals(asked, 1, joined.marginals, query.items);
    return asked;
  });
}

// A node's expected inversions are a sum over the pairs that it separates.
Job<Gradient> selection_gradient(const SweepInput& input) {
  return joined_job<Gradient>(
      input, true, [reports = input.relations.reports](const Joined& joined, const Model& now) {
        Gradient result{joined.log_probability, std::vector<double>(now.thetas().size())};
        for (const auto& [winner, loser, count] : reports)
          result.wrong_reports += count * joined.marginals.pairwise[loser][winner];
        for (int k = 0; k + 1 < now.size(); ++k) {
          const Model::Node& node = now.node(k);
          if (node.parameter == Model::fixed_at_zero) continue;
          double inversions = 0;
          for (Item late = k + 1; late <= node.last; ++late)
            for (Item early = node.first; early <= k; ++early)
              inversions += joined.marginals.pairwise[late][early];
          result.slopes[node.parameter] +=
              mean_inversions(k + 1 - node.first, node.last - k, node.theta) - inversions;
        }
        return result;
      });
}

}  // namespace mallownet
