#include "plan/frontier.hpp"

#include <algorithm>
#include <utility>

#include "numeric/random.hpp"

namespace mallownet {
namespace {

constexpr int widest_ordered = 24;  // Wider frontiers are hopeless, whatever their order.

std::uint64_t hash_of(int item) { return Random(item).bits(); }

}  // namespace

FrontierEstimator::FrontierEstimator(const Relations& relations, const PlanOptions& options,
                                     std::span<const Item> cuts)
    : relations_(relations), options_(options), prefixes_((cuts.size() + 1) * relations.linked.size()) {
  const int linked = static_cast<int>(relations.linked.size());
  for (const Item cut : cuts)
    linked_before_.push_back(
        static_cast<int>(std::ranges::lower_bound(relations.linked, cut) - relations.linked.begin()));
  linked_before_.push_back(linked);  // One more cut, for the totals.

  for (int cut = 0, other = 0; cut < std::ssize(linked_before_); ++cut) {
    Prefix* row = prefixes_.data() + cut * linked;
    if (cut > 0) std::copy(row - linked, row, row);
    for (; other < linked_before_[cut]; ++other) {
      for (const int item : relations.rivals[other]) ++row[item].rivals;
      for (const int way : {0, 1}) {
        const Reach& reach = way == 0 ? relations.losers[other] : relations.winners[other];
        for_each_bit(reach.direct, [&, hash = hash_of(other)](int item) { row[item].direct[way] += hash; });
        for_each_bit(reach.all, [&](int item) { ++row[item].comparable; });
      }
    }
  }
}

FrontierEstimator::Shape FrontierEstimator::shape_of(int first, int last, Tracking tracking) {
  const int total = static_cast<int>(linked_before_.size()) - 1;
  const int begin = linked_before_[first];
  const int end = linked_before_[last + 1];
  const auto inside = [&](int item, int way) {
    return prefix(item, last + 1).direct[way] - prefix(item, first).direct[way];
  };
  claims_.clear();
  for (const int way : {0, 1}) {
    const auto claim_limits = [&](int from, int to) {
      for (int item = from; item < to; ++item)
        if (const auto members = inside(item, way)) claims_.push_back({members, members, item});
    };
    if (tracking == Tracking::by_future) {
      claim_limits(0, begin);
      claim_limits(end, linked_before_.back());
      continue;
    }
    for (int item = begin; item < end; ++item)
      if (const auto outside = prefix(item, total).direct[way] - inside(item, way))
        claims_.push_back({outside + way, hash_of(item), item});
  }

  const auto is_inside = [&](Item item) {
    return relations_.index[item] >= begin && relations_.index[item] < end;
  };
  const auto watch = [&](Item item) {
    const int index = relations_.index[item];
    if (is_inside(item)) claims_.push_back({hash_of(index), hash_of(index), index});
  };
  for (int item = begin; item < end; ++item)
    if (prefix(item, last + 1).rivals - prefix(item, first).rivals < prefix(item, total).rivals)
      watch(relations_.linked[item]);
  for (const Item item : options_.ranks) watch(item);
  for (const auto& [a, b] : options_.pairs)
    if (is_inside(a) != is_inside(b)) watch(a), watch(b);

  if (tracking == Tracking::by_past) {
    std::ranges::sort(claims_, {}, &Claim::group);
    for (std::size_t c = claims_.size(); c-- > 1;)
      if (claims_[c].group == claims_[c - 1].group && claims_[c].item != claims_[c - 1].item)
        claims_[c - 1].members += std::exchange(claims_[c].members, 0);
    std::erase_if(claims_, [](const Claim& claim) { return claim.members == 0; });
  }
  std::ranges::sort(claims_, {}, [](const Claim& claim) { return std::pair(claim.members, claim.item); });
  const auto same_members = [](const Claim& a, const Claim& b) { return a.members == b.members; };
  claims_.erase(std::unique(claims_.begin(), claims_.end(), same_members), claims_.end());

  Shape shape;
  shape.fixed.reserve(claims_.size());
  for (auto claim = claims_.begin(); claim != claims_.end(); ++claim) {
    const int comparable = prefix(claim->item, last + 1).comparable - prefix(claim->item, first).comparable;
    shape.fixed.push_back(tracking == Tracking::by_past ? comparable : 0);
    if (claims_.size() > widest_ordered) continue;
    shape.orderings *= 1 + std::count_if(claims_.begin(), claim, [&](const Claim& earlier) {
                         return relations_.comparable(earlier.item, claim->item);
                       });
  }
  return shape;
}

Frontier FrontierEstimator::at(int first, int last, int size) {
  const auto [entry, is_new] = shapes_.try_emplace({linked_before_[first], linked_before_[last + 1]});
  auto& [by_past, by_future] = entry->second;
  if (is_new) {
    by_past = shape_of(first, last, Tracking::by_past);
    by_future = shape_of(first, last, Tracking::by_future);
  }
  const Shape& shape = by_future.fixed.size() < by_past.fixed.size() ? by_future : by_past;
  Frontier frontier{static_cast<int>(shape.fixed.size()), 1, shape.orderings};
  for (const int fixed : shape.fixed)
    frontier.tuples = std::min(frontier.tuples * std::max(size - fixed, 1), 1e200);
  return frontier;
}

}  // namespace mallownet
