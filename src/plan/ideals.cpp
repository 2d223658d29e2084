#include "plan/ideals.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "mallownet/error.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

bool are_twins(const Relations& relations, Item a, Item b) {
  const int i = relations.index[a];
  const int j = relations.index[b];
  if (i < 0 || j < 0) return i == j;
  return relations.rivals[i].empty() && relations.rivals[j].empty() &&
         relations.losers[i].direct == relations.losers[j].direct &&
         relations.winners[i].direct == relations.winners[j].direct;
}

std::vector<Interval> find_twins(const Model& model, const Relations& relations) {
  const bool are_all_closed = model.is_tied();  // Asking for each interval would take quadratic time.
  std::vector<Interval> twins;
  for (Item first = 0, last = 0; first < model.size(); first = ++last) {
    for (Item next = first + 1; next < model.size() && are_twins(relations, first, next); ++next) {
      const Interval closed = are_all_closed ? Interval{first, next} : closed_around(model, {first, next});
      if (closed.first < first) break;
      if (closed.last == next) last = next;
    }
    if (last > first) twins.push_back({first, last});
  }
  return twins;
}

}  // namespace

Picks Level::departures(const Level& next) const {
  const SetOps ops{words};
  Picks result{std::vector<std::uint32_t>(size() + 1), std::vector<Pick>(next.arrivals.all.size())};
  vectorised([&] {
    for (std::size_t i = 0; i < size(); ++i) result.starts[i + 1] = result.starts[i] + ops.count(addable(i));
    for (std::uint32_t to = 0; to < next.size(); ++to)
      for (const auto [from, bit] : next.arrivals.at(to))
        result.all[result.starts[from] + SetOps::count_below(addable(from), bit)] = {to, bit};
  });
  return result;
}

Lattice::Lattice(const Model& model, const Relations& relations, Twins twins) {
  std::vector<std::vector<Item>> losers(model.size());
  std::vector<bool> follows_twin(model.size());
  if (twins == Twins::chained) twins_ = find_twins(model, relations);
  for (const Interval& interval : twins_)
    for (Item item = interval.first; item < interval.last; ++item)
      losers[item] = {item + 1}, follows_twin[item + 1] = true;
  for (const Item item : relations.linked)
    if (losers[item].empty())
      for_each_bit(relations.losers[relations.index[item]].direct, [&](int loser) {
        if (!follows_twin[relations.linked[loser]]) losers[item].push_back(relations.linked[loser]);
      });

  // Depth first, so that a chain takes adjacent bits.
  std::vector<int> waiting(model.size());
  for (const auto& group : losers)
    for (const Item loser : group) ++waiting[loser];
  std::vector<Item> ready;
  for (Item item = 0; item < model.size(); ++item)
    if (waiting[item] == 0) ready.push_back(item);
  while (!ready.empty()) {
    const Item item = item_.emplace_back(ready.back());
    ready.pop_back();
    for (const Item loser : losers[item]) {
      arcs_.emplace_back(item, loser);
      if (--waiting[loser] == 0) ready.push_back(loser);
    }
  }
  std::ranges::reverse(item_);
  link(model.size());
}

Lattice Lattice::restricted_to(const std::vector<bool>& kept) const {
  Lattice part;
  std::ranges::copy_if(item_, std::back_inserter(part.item_), [&](Item item) { return kept[item]; });
  part.arcs_ = arcs_;
  part.link(int_size(kept));
  return part;
}

void Lattice::link(int model_size) {
  sets_ = {std::max((size() + 63) / 64, 1)};
  bit_.assign(model_size, -1);
  for (int bit = 0; bit < size(); ++bit) bit_[item_[bit]] = bit;

  const std::size_t words = sets_.words;
  const auto inherit = [&](std::vector<Word>& reach, Item item, Item neighbour) {
    sets_.add(&reach[item * words], &reach[neighbour * words]);
    if (const int bit = bit_[neighbour]; bit >= 0) reach[item * words + bit / 64] |= Word{1} << bit % 64;
  };
  winners_.resize(model_size * words);
  losers_.resize(model_size * words);
  for (const auto& [winner, loser] : arcs_) inherit(winners_, loser, winner);
  for (auto arc = arcs_.rbegin(); arc != arcs_.rend(); ++arc) inherit(losers_, arc->first, arc->second);

  children_.resize(size());
  std::vector<Word> covered(words);
  for (int bit = 0; bit < size(); ++bit) {
    std::ranges::fill(covered, 0);
    for (int w = bit / 64; w >= 0; --w)
      while (const Word open = losers(item_[bit])[w] & ~covered[w]) {
        const int child = children_[bit].emplace_back(64 * w + 63 - std::countl_zero(open));
        sets_.add(covered.data(), losers(item_[child]));
        SetOps::flip(covered.data(), child);
      }
  }
}

Level Lattice::first_level() const {
  Level level{sets_.words, std::vector<Word>(std::size_t{2} * sets_.words), {{0, 0}}};
  for (int bit = 0; bit < size(); ++bit)
    if (is_unblocked(item_[bit], level.picked(0))) SetOps::flip(&level.sets[sets_.words], bit);
  count_extensions(level);
  return level;
}

// An ideal's lowest bit beats nothing else in it. So each ideal J is one ideal I of the last level with a new
// lowest bit b, and they come out in order. Any other last pick h of J is one of I too, and J - h is I - h
// with the same b. That gives every index without a search.
Level Lattice::level_after(const Level& last, const Level& before) const {
  constexpr std::size_t most_picks = std::numeric_limits<std::uint32_t>::max();
  const std::size_t count = last.first_extension.back();
  const std::size_t words = sets_.words;
  Level next{sets_.words, std::vector<Word>(2 * words * count), {std::vector<std::uint32_t>(count + 1)}};
  vectorised([&] {
    std::size_t picks = 0;
    for (std::size_t i = 0; i < last.size(); ++i) picks += sets_.count(last.addable(i));
    if (picks > most_picks) throw LimitError("a level of the selection sweep has too many states to number");
    next.arrivals.all.resize(picks + 1);  // One to spare, for a write that is taken back.

    Pick* pick = next.arrivals.all.data();
    for (std::uint32_t i = 0, j = 0; i < last.size(); ++i) {
      const Word* addable = last.addable(i);
      for (std::size_t w = 0; j < last.first_extension[i + 1]; ++w)
        for (Word rest = addable[w]; rest != 0 && j < last.first_extension[i + 1]; rest &= rest - 1) {
          const int bit = static_cast<int>(64 * w) + std::countr_zero(rest);
          Word* to = &next.sets[2 * words * j];
          for (std::size_t x = 0; x < words; ++x) to[x] = last.picked(i)[x], to[words + x] = addable[x];
          SetOps::flip(to, bit);
          SetOps::flip(to + words, bit);
          for (const int child : children_[bit])
            to[words + child / 64] |= Word{is_unblocked(item_[child], to)} << child % 64;

          *pick++ = {i, bit};
          const Word* needed = winners(item_[bit]);
          for (const auto [other, later] : last.arrivals.at(i)) {
            *pick = {before.first_extension[other] + SetOps::count_below(before.addable(other), bit), later};
            pick += !SetOps::has(needed, later);
          }
          next.arrivals.starts[++j] = static_cast<std::uint32_t>(pick - next.arrivals.all.data());
        }
    }
    next.arrivals.all.pop_back();
    count_extensions(next);
  });
  return next;
}

}  // namespace mallownet
