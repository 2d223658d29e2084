#include "learn/search/incumbent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "mallownet/error.hpp"
#include "numeric/spans.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {

std::optional<RowScores> Incumbent::score(const Candidate& candidate, double seconds) const try {
  RowPlan planned = plan(candidate, budget_.share(0, {seconds, HUGE_VAL}));
  if (total_cost(planned.costs()).seconds > seconds) return std::nullopt;
  return std::move(planned).solve(budget_.share(0));
} catch (const LimitError&) {
  return std::nullopt;
}

double Incumbent::offer(Candidate candidate, RowScores scores) {
  const double gain = best_ ? scores.log_likelihood - scores_.log_likelihood : HUGE_VAL;
  if (!(gain >= 0)) return gain;
  if (gain > 0) trace_.push_back(scores.log_likelihood);
  candidate.log_likelihood = scores.log_likelihood;
  best_ = std::move(candidate);
  scores_ = std::move(scores);
  return gain;
}

double Incumbent::offer(const Candidate& candidate, double seconds) {
  std::optional<RowScores> scores = score(candidate, seconds);
  return scores ? offer(candidate, std::move(*scores)) : -HUGE_VAL;
}

std::optional<Gradients> Gradients::plan(const Incumbent& incumbent, const Candidate& candidate,
                                         double seconds) try {
  const DistinctRows& rows = incumbent.rows();
  const std::vector<Item> places = places_in(candidate.order);
  const Resources resources = incumbent.budget().share(0, {seconds, HUGE_VAL});
  const double answer_bytes = sizeof(double) * static_cast<double>(candidate.model.thetas().size());
  const double bytes_each = resources.memory_bytes / 2 / rows.size();
  Gradients result(incumbent);
  const auto price = [&](std::size_t i) {
    const Prepared<Gradient>& query = result.queries_[i].emplace(prepare_gradient(
        candidate.model, rows.rows[i]->order.relabelled(places, candidate.model.size()), resources));
    return query.plan_bytes() + answer_bytes < bytes_each ? query.cost() : Cost{HUGE_VAL, HUGE_VAL};
  };
  result.costs_ = price_rows(rows, price, "the gradient", resources);
  result.overhead_ = rows.size() * costs::row_plan_item * candidate.model.size();
  return result;
} catch (const LimitError&) {
  return std::nullopt;
}

std::vector<Evaluation> Gradients::of_rows(const Model& model) const {
  const std::vector<double> thetas = model.thetas();
  const Resources resources = incumbent_->budget().share(0);
  std::vector<Evaluation> result(queries_.size());
  run_within_memory(costs_, resources.memory_bytes, [&](std::size_t i, int) {
    Gradient row = queries_[i]->run_with_noise(thetas, model.noise(), resources);
    const ReportCounts reports{count_of(incumbent_->rows().rows[i]->order.reports()), row.wrong_reports};
    if (model.noise() > 0) row.slopes.push_back(noise_derivative(reports, model.noise()));
    result[i] = {row.log_probability, std::move(row.slopes)};
  });
  return result;
}

Evaluation Gradients::total(const Model& model) const {
  const std::vector<Evaluation> rows = of_rows(model);
  Evaluation sum{0, std::vector<double>(rows[0].gradient.size())};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double voters = incumbent_->rows().voters[i];
    sum.value += voters * rows[i].value;
    add_scaled(sum.gradient, voters, rows[i].gradient);
  }
  return sum;
}

Matrix exact_residuals(const Incumbent& incumbent, const Candidate& candidate, double& seconds) {
  const int m = candidate.model.size();
  const DistinctRows& rows = incumbent.rows();
  const std::vector<Item> places = places_in(candidate.order);
  const Model tied = candidate.model.tied();
  Matrix sum(m, m);
  const auto add = [&](const PartialOrder& evidence, double voters) {
    const Resources resources = incumbent.budget().share(0, {std::max(seconds, 0.0), HUGE_VAL});
    const Prepared<Marginals> query = prepare_marginals(tied, evidence, {.rank = false}, resources);
    seconds -= query.cost().seconds + planning_seconds(evidence);
    const Matrix pairwise = query.run(resources).pairwise;
    for (Item a = 0; a < m; ++a)
      for (Item b = 0; b < m; ++b) sum[candidate.order[a]][candidate.order[b]] += voters * pairwise[a][b];
  };
  try {
    add(PartialOrder(m), -sum_of(rows.voters));
    for (std::size_t i = 0; i < rows.size(); ++i)
      add(rows.rows[i]->order.relabelled(places, m), rows.voters[i]);
  } catch (const LimitError&) {
    std::ranges::fill(sum.cells(), 0);
  }
  return sum;
}

void settle_on_bounds(Incumbent& incumbent, double seconds) {
  for (std::size_t t = 0; t < incumbent.best().model.thetas().size() && seconds > 0; ++t) {
    std::vector<double> thetas = incumbent.best().model.thetas();
    if (thetas[t] < 3 || std::exchange(thetas[t], max_fitted_theta) == max_fitted_theta) continue;
    incumbent.offer({incumbent.best().order, incumbent.best().model.with_thetas(thetas)}, seconds);
    seconds -= incumbent.scores().seconds;
  }
}

}  // namespace mallownet
