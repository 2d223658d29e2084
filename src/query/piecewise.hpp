#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "mallownet/inference.hpp"
#include "plan/pieces.hpp"
#include "ranking/relations.hpp"
#include "sweep/range.hpp"
#include "work/costs.hpp"
#include "work/job.hpp"

namespace mallownet {

/// Returns the quickest job within the input's limit, or else the one that comes closest to it.
///
/// Each maker plans the job of one method, and gives up once it knows that the job is past the limit it was
/// given. A large job is slow to plan, and another method may be far quicker. So the first round sets each
/// maker a tight limit. One that gives up still returns a lower bound, and is asked again if that could beat
/// the best job so far.
///
/// `plans` is how many times longer this query takes to plan than a probability does.
template <class Answer>
Job<Answer> quickest(const SweepInput& input,
                     std::initializer_list<std::function<Job<Answer>(const SweepInput&)>> makers,
                     double plans = 1) {
  Cost limit = input.limit;
  const double seconds_to_plan =
      plans * (costs::plan + costs::plan_pair * std::pow(input.relations.linked.size(), 2));
  const auto excess = [limit](const Cost& cost) {
    return std::max({1.0, cost.seconds / limit.seconds, cost.memory_bytes / limit.memory_bytes});
  };
  Job<Answer> best;
  const auto offer = [&](Job<Answer> job) {
    if (job.cost.fits(limit) || (!best.cost.fits(limit) && excess(job.cost) < excess(best.cost)))
      best = std::move(job);
    if (best.cost.fits(limit)) limit.seconds = best.cost.seconds;
  };

  std::vector<std::pair<double, decltype(makers.begin())>> cut_short;  // Each with the least that it takes.
  const double trifle = std::min(seconds_to_plan, costs::worth_planning);
  double allowed = trifle;
  for (auto make = makers.begin(); make != makers.end(); ++make) {
    if (best.cost.fits(limit) && best.cost.seconds < trifle) break;
    Job<Answer> job =
        (*make)({input.model, input.relations, {std::min(allowed, limit.seconds), limit.memory_bytes}});
    const double least = job.cost.seconds;
    if (allowed < std::min(least, limit.seconds))
      cut_short.emplace_back(least, make);
    else
      offer(std::move(job));
    if (make == makers.begin()) allowed = std::max(allowed, costs::bound_to_price * least);
  }
  for (const auto& [least, make] : cut_short)
    if (least < limit.seconds || !best.cost.fits(limit))
      offer((*make)({input.model, input.relations, limit}));
  return best;
}

/// A problem's pieces with a job for each. They run one after another.
template <class Answer>
struct Piecewise {
  Piecewise(const Model& model, const PartialOrder& evidence, Nesting nesting = Nesting::allowed)
      : pieces(split_into_pieces(model, evidence, nesting)) {}

  std::vector<Piece> pieces;
  std::vector<Job<Answer>> jobs;
  Cost cost;
  double plan_bytes = 0;

  /// Asks make(index, limit) for each job until one is past `resources`. The caller itself keeps
  /// `held_bytes`.
  template <class Make>
  void plan(const Resources& resources, double held_bytes, const Make& make) {
    cost.memory_bytes = held_bytes;
    while (jobs.size() < pieces.size() && cost.fits(resources.limit())) {
      if (resources.progress) resources.progress(0);
      plan_bytes += pieces[jobs.size()].model.size() * 2.0 * sizeof(Model::Node);
      const Job<Answer>& job = jobs.emplace_back(
          make(jobs.size(), Cost{resources.seconds - cost.seconds, resources.memory_bytes - held_bytes}));
      cost = cost.then({job.cost.seconds, held_bytes + job.cost.memory_bytes});
      plan_bytes += job.plan_bytes;
    }
  }

  Answer run(std::size_t piece, const QueryRun& given) const {
    Model now = pieces[piece].model.with_thetas(given.thetas);
    if (given.noise != now.noise()) now = now.with_noise(given.noise);
    return jobs[piece].run(now, given.budget);
  }
};

/// Most rows of a data set are one whole chain, for which planning would cost more than the closed form.
inline bool is_whole_chain(const Model& model, const PartialOrder& evidence) {
  return evidence.is_one_chain() && evidence.size() == model.size() && !model.is_mixture();
}

}  // namespace mallownet
