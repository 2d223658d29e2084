#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>

#include "learn/methods.hpp"

namespace mallownet {

// A partial ranking places every item, so there an item that only wins is simply the first. Shrinkage holds
// such an item back itself.
void note_open_order(Fit& fit, const Ranking& order, const Dataset& data) {
  const int m = data.names.size();
  boost::disjoint_sets_with_storage<> joined(m);
  std::vector<bool> wins(m);
  std::vector<bool> loses(m);
  const auto compare = [&](Item winner, Item loser) {
    joined.union_set(winner, loser);
    wins[winner] = loses[loser] = true;
  };
  for (const Row& row : data.rows) {
    for (const Report& report : row.order.reports()) compare(report.winner, report.loser);
    for (const Chain& chain : row.order.chains())
      for (std::size_t g = 1; g < chain.size(); ++g) {
        for (const Item winner : chain[g - 1]) compare(winner, chain[g][0]);
        for (const Item loser : chain[g]) compare(chain[g - 1][0], loser);
      }
    if (!fit.search && !row.order.says_nothing()) break;  // One partial ranking joins all the items.
  }

  std::vector<Group> parts(m);
  for (Item place = 0; const Item item : order) {
    (wins[item] || loses[item] ? parts[joined.find_set(item)] : fit.never_compared).push_back(place);
    if (fit.search && !fit.shrinkage && wins[item] != loses[item])
      (wins[item] ? fit.only_win : fit.only_lose).push_back(place);
    ++place;
  }
  std::erase(parts, Group());
  std::ranges::stable_sort(parts, std::greater(), &Group::size);
  if (parts.size() > 1) fit.parts = parts;
}

void note_even_neighbours(Fit& fit, const Ranking& order, const Matrix& beats) {
  for (Item place = 0; place + 1 < beats.rows(); ++place) {
    const double wins = beats[order[place]][order[place + 1]];
    const bool is_even = wins == beats[order[place + 1]][order[place]];
    if (is_even && (wins == 0 || fit.model.family() == Family::mallows))
      fit.interchangeable.emplace_back(place, place + 1);
  }
}

}  // namespace mallownet
