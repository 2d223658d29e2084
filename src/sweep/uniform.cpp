#include "sweep/uniform.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "numeric/q_numbers.hpp"
#include "numeric/random.hpp"
#include "plan/ideals.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

// If all rankings are equally likely, each item of a set S is its best with the chance 1 / |S|. So
//   P(S) = Σ P(S − t) / |S|, over the tops t: the items that nothing in S beats.
// What is left after some such picks is a rest. Where it falls into parts that no comparison joins, they are
// independent, and P is the product of theirs. So only connected rests are stored, and a sparse order has far
// fewer of those than it has ideals. lecount (Kangas and others) counts linear extensions this way. Peeling
// from the bottom does as well, and one end can have a hundred times fewer rests.
namespace mallownet {
namespace {

// An order on the bits of a word. The cones down and up from an item include it.
struct Cones {
  Cones(const std::vector<Reach>& losers, const std::vector<Reach>& winners) {
    for (int item = 0; item < std::ssize(losers); ++item) {
      all |= only(item);
      down[item] = losers[item].all.to_ulong() | only(item);
      up[item] = winners[item].all.to_ulong() | only(item);
      direct[item] = losers[item].direct.to_ulong();
    }
  }

  // Those of `items` that nothing in `rest` beats.
  Word tops(Word items, Word rest) const {
    Word found = 0;
    for_each_in(items, [&](int item) { found |= Word{(up[item] & rest) == only(item)} << item; });
    return found;
  }

  Word all = 0;
  std::array<Word, most_peeled_items> down{};
  std::array<Word, most_peeled_items> up{};
  std::array<Word, most_peeled_items> direct{};
};

// Deciding for one neighbour after another whether it is in or out makes a binary tree, with a leaf for each
// connected rest. This walks the tree by levels, and thins each to a weighted sample, which favours the nodes
// with more to decide. It is mostly within a factor of 2.
double count_connected_rests(const Cones& cones) {
  constexpr double sample_size = 256;
  constexpr double doublings_per_item = 0.3;
  struct Node {
    Word decided;
    Word touched;
    double weight;
  };
  std::array<Word, most_peeled_items> touched_by{};
  for_each_in(cones.all, [&](int item) {
    for_each_in(cones.down[item], [&](int below) { touched_by[item] |= cones.up[below]; });
  });
  const auto importance = [](const Node& node) {
    return node.weight * std::exp2(-doublings_per_item * std::popcount(node.decided));
  };

  double leaves = 0;
  Random random(1);
  std::vector<Node> level{{0, 0, 1}};
  while (!level.empty()) {
    double total = 0;
    for (const Node& node : level) total += importance(node);
    for (const Node& node : std::exchange(level, {})) {
      const double chance = std::min(1.0, sample_size * importance(node) / total);
      if (random.uniform() >= chance) continue;
      const double weight = node.weight / chance;
      const Word open = (node.touched == 0 ? cones.all : node.touched) & ~node.decided;
      if (open == 0) {
        leaves += weight;
        continue;
      }
      const int item = std::countr_zero(open);
      level.push_back({node.decided | cones.down[item], node.touched | touched_by[item], weight});
      level.push_back({node.decided | cones.up[item], node.touched, weight});
    }
  }
  return leaves;
}

// A slot takes 24 bytes. The table is a quarter full after it doubles, and the old one lives until then.
constexpr double bytes_per_rest = 6 * 24;

class Peeling {
 public:
  Peeling(const Cones& cones, const Budget& budget) : cones_(cones), budget_(budget) {}

  double probability(Word rest, Word tops) {
    double product = 1;
    while (rest != 0) {
      const Word part = first_part(rest, tops);
      product *= of_connected(part, tops & part);
      rest &= ~part;
      tops &= ~part;
    }
    return product;
  }

 private:
  struct Scatter {
    std::size_t operator()(Word set) const { return Random::mix(set); }
  };

  // The cones under the tops cover the rest, so a part is a union of cones that meet.
  Word first_part(Word rest, Word tops) const {
    Word part = cones_.down[std::countr_zero(tops)];
    for (Word before = 0; part != rest && std::exchange(before, part) != part;)
      for_each_in(tops & ~part,
                  [&](int top) { part |= cones_.down[top] & -Word{(cones_.down[top] & part) != 0}; });
    return part;
  }

  double of_connected(Word rest, Word tops) {
    if (rest == tops) return 1;
    if (const auto found = known_.find(rest); found != known_.end()) return found->second;
    double mean = 0;
    for_each_in(tops, [&](int top) {
      const Word left = rest ^ only(top);
      mean += probability(left, (tops ^ only(top)) | cones_.tops(cones_.direct[top], left));
    });
    mean /= std::popcount(rest);
    known_.emplace(rest, mean);
    if (constexpr std::size_t stride = 1 << 14; known_.size() % stride == 0) {
      budget_.require_memory(known_.size() * bytes_per_rest);
      budget_.advance(stride * costs::connected_rest);
    }
    return mean;
  }

  const Cones& cones_;
  const Budget& budget_;
  tsl::robin_map<Word, double, Scatter> known_;
};

// Takes next whichever item leaves the fewest that wait for a neighbour. Returns the cells of such a sweep.
double grow_from(Item start, const std::vector<Group>& neighbours, std::vector<Item>& place) {
  const auto size = int_size(neighbours);
  std::vector<int> waits_for = transformed(neighbours, int_size<Group>);
  place.assign(size, -1);
  // First the change in the number that wait, and then how near to its end a wait comes.
  const auto effect = [&](Item item) {
    std::pair<int, double> change{waits_for[item] > 0, 0.01 * waits_for[item]};
    for (const Item other : neighbours[item])
      if (place[other] >= 0) change.first -= waits_for[other] == 1, change.second -= 1.0 / waits_for[other];
    return change;
  };
  double cells = 0;
  Group left = all_items(size);
  for (int placed = 0, waiting = 0; placed < size; ++placed) {
    const Item next = placed == 0 ? start : std::ranges::min(left, {}, effect);
    waiting += effect(next).first;
    place[next] = placed;
    std::erase(left, next);
    for (const Item other : neighbours[next]) --waits_for[other];
    cells += std::exp(log_q_falling(placed + 1, waiting, 0));
  }
  return cells;
}

}  // namespace

Job<double> uniform_probability(const Relations& relations) {
  const std::array ends{Cones(relations.losers, relations.winners),
                        Cones(relations.winners, relations.losers)};
  const std::array rests{count_connected_rests(ends[0]), count_connected_rests(ends[1])};
  constexpr double in_case_low = 2;
  const bool end = rests[1] < rests[0];
  return {{.seconds = rests[end] * costs::connected_rest,
           .memory_bytes = in_case_low * rests[end] * bytes_per_rest},
          [cones = ends[end]](const Model&, const Budget& budget) {
            return std::log(Peeling(cones, budget).probability(cones.all, cones.tops(cones.all, cones.all)));
          },
          sizeof(Cones)};
}

std::vector<Item> narrow_order(const Relations& relations) {
  const auto size = int_size(relations.index);
  std::vector<Group> neighbours(size);
  const auto join = [&](Item a, Item b) { neighbours[a].push_back(b), neighbours[b].push_back(a); };
  for (const auto& [winner, loser] : relations.hasse_diagram()) join(winner, loser);
  for (const Report& report : relations.reports) join(report.winner, report.loser);

  constexpr double most_steps = 3e5;
  const int stride = static_cast<int>(std::ceil(std::pow(size, 3) / most_steps));
  std::vector<Item> best = all_items(size);
  std::vector<Item> place;
  double least = HUGE_VAL;
  for (Item start = 0; start < size; start += stride)
    if (const double cells = grow_from(start, neighbours, place); cells < least) least = cells, best = place;
  return best;
}

}  // namespace mallownet
