#pragma once

#include "plan/relations.hpp"
#include "work/job.hpp"

namespace mallownet {

/// The quickest job within `limit`, or else the one that comes closest. Each maker is given a limit that the
/// best so far has tightened, so that it can give up early.
template <class Answer>
Job<Answer> quickest(Cost limit, std::initializer_list<std::function<Job<Answer>(const Cost&)>> makers,
                     const Relations& relations) {
  const double seconds_to_plan = 30e-6 + 1.5e-6 * std::pow(relations.linked.size(), 2);
  const auto excess = [limit](const Cost& cost) {
    return std::max({1.0, cost.seconds / limit.seconds, cost.memory_bytes / limit.memory_bytes});
  };
  Job<Answer> best;
  for (const auto& make : makers) {
    if (fits(best.cost, limit) && best.cost.seconds < std::min(seconds_to_plan, 5e-3)) break;
    Job<Answer> job = make(limit);
    const bool fitted = fits(best.cost, limit);
    if (fits(job.cost, limit) || (!fitted && excess(job.cost) < excess(best.cost))) best = std::move(job);
    if (fits(best.cost, limit)) limit.seconds = best.cost.seconds;
  }
  return best;
}

/// Jobs that run one after another.
template <class Answer>
struct Worklist {
  std::vector<Job<Answer>> jobs;
  Cost cost;
};

/// Asks make(index, limit) for each job until one is past `resources`. The caller itself keeps `held_bytes`.
template <class Answer, class Make>
Worklist<Answer> plan_jobs(std::size_t count, const Resources& resources, double held_bytes,
                           const Make& make) {
  Worklist<Answer> work{{}, {0, held_bytes}};
  while (work.jobs.size() < count && fits(work.cost, {resources.seconds, resources.memory_bytes})) {
    const Cost limit{resources.seconds - work.cost.seconds, resources.memory_bytes - held_bytes};
    const Cost cost = work.jobs.emplace_back(make(work.jobs.size(), limit)).cost;
    work.cost = {work.cost.seconds + cost.seconds,
                 std::max(work.cost.memory_bytes, held_bytes + cost.memory_bytes)};
  }
  return work;
}

}  // namespace mallownet
