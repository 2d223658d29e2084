#include <algorithm>

#include "learn/methods.hpp"

namespace mallownet {
namespace {

// The sets of places that comparisons join, the largest first.
std::vector<Group> parts_of(const Ranking& order, const Matrix& beats) {
  std::vector<Group> parts;
  std::vector<bool> is_reached(order.size());
  for (Item root = 0; root < beats.rows(); ++root) {
    if (is_reached[root]) continue;
    is_reached[root] = true;
    Group& part = parts.emplace_back(1, root);
    for (std::size_t next = 0; next < part.size(); ++next)
      for (Item place = root; place < beats.rows(); ++place) {
        const Item a = order[part[next]];
        if (is_reached[place] || beats[a][order[place]] + beats[order[place]][a] == 0) continue;
        is_reached[place] = true;
        part.push_back(place);
      }
    std::ranges::sort(part);
  }
  std::ranges::stable_sort(parts, std::greater(), &Group::size);
  return parts;
}

void note_one_sided(Fit& fit, const Ranking& order, const Matrix& beats) {
  std::vector<bool> wins(order.size());
  std::vector<bool> loses(order.size());
  for (Item a = 0; a < beats.rows(); ++a)
    for (Item b = 0; b < beats.rows(); ++b)
      if (beats[a][b] > 0) wins[a] = loses[b] = true;
  for (Item place = 0; place < beats.rows(); ++place)
    if (wins[order[place]] != loses[order[place]])
      (wins[order[place]] ? fit.only_win : fit.only_lose).push_back(place);
}

void note_even_neighbours(Fit& fit, const Ranking& order, const Matrix& beats) {
  for (Item place = 0; place + 1 < beats.rows(); ++place) {
    const double wins = beats[order[place]][order[place + 1]];
    const bool is_even = wins == beats[order[place + 1]][order[place]];
    if (is_even && (wins == 0 || fit.model.family() == Family::mallows))
      fit.interchangeable.emplace_back(place, place + 1);
  }
}

}  // namespace

// A partial ranking places every item, so there an item that only wins is simply the first.
void note_open_order(Fit& fit, const Ranking& order, const Matrix& beats) {
  for (Group& part : parts_of(order, beats))
    part.size() == 1 ? fit.never_compared.push_back(part[0]) : fit.parts.push_back(std::move(part));
  if (fit.parts.size() == 1) fit.parts.clear();
  if (fit.search) note_one_sided(fit, order, beats);
  if (!fit.search && !fit.model.is_mixture()) note_even_neighbours(fit, order, beats);
}

}  // namespace mallownet
