#include "sweep/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mallownet/error.hpp"
#include "plan/parts.hpp"
#include "ranking/graded.hpp"
#include "support/parallel.hpp"
#include "support/units.hpp"

namespace mallownet {

Meter::Meter(const Cost& cost, const Resources& resources) : resources_(resources), total_(cost.seconds) {
  if (fits(cost, {resources.seconds, resources.memory_bytes})) return;
  if (!std::isfinite(cost.seconds)) throw LimitError("the exact answer has too many states to count");
  throw LimitError(
      fmt::format("the exact answer is predicted to take {} and {} of memory, or more; the limits are {} and {}",
                  show_seconds(cost.seconds), show_bytes(cost.memory_bytes), show_seconds(resources.seconds),
                  show_bytes(resources.memory_bytes)));
}

void Meter::require_memory(double bytes) const {
  if (bytes > memory_bytes())
    throw LimitError(fmt::format("the exact answer needs at least {} of memory; the limit is {}",
                                 show_bytes(bytes), show_bytes(memory_bytes())));
}

void Meter::advance(double seconds) {
  if (resources_.progress) resources_.progress(std::min((done_ += seconds) / total_, 1.0));
}

void for_each_share(std::size_t draws, std::uint64_t seed,
                    const std::function<void(std::size_t, std::size_t, Random&)>& task) {
  constexpr std::size_t share = 8192;
  parallel_for((draws + share - 1) / share, [&](std::size_t index) {
    Random random(seed, index);
    task(index * share, std::min(draws, (index + 1) * share), random);
  });
}

void reorder_all(std::vector<Ranking>& rankings, const Group& items, std::vector<Ranking> orders) {
  if (rankings.empty()) return rankings.swap(orders);
  std::vector<char> is_member(rankings[0].size());
  for (const Item item : items) is_member[item] = 1;
  for_each_share(rankings.size(), 0, [&](std::size_t begin, std::size_t end, Random&) {
    for (std::size_t draw = begin; draw < end; ++draw) {
      auto next = orders[draw].begin();
      for (Item& item : rankings[draw])
        if (is_member[item] != 0) item = items[*next++];
    }
  });
}

void redraw_interval(const Model& model, Item first, Item last, const DrawRequest& request,
                     std::vector<Ranking>& rankings) {
  const Group items = items_between(first, last);
  const Chain prior{items_between(0, last - first)};
  auto orders = request.likeliest ? prior
                                        : graded_sample(model.restricted_to(items), prior, rankings.size(),
                                                        Random(~request.seed, first).bits());
  reorder_all(rankings, items, std::move(orders));
}

}  // namespace mallownet
