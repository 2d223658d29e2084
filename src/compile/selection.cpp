#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "compile/encodings.hpp"
#include "mallownet/error.hpp"
#include "numeric/q_numbers.hpp"
#include "numeric/q_table.hpp"
#include "plan/census.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// A chain with one variable for each rank, whose states are the sets of items that can fill the ranks so far.
namespace mallownet {
namespace {

// Part of a set: so many of some interchangeable items.
struct Share {
  Interval items;
  int count;
};

class Levels {
 public:
  Levels(Model model, Lattice lattice, const std::vector<Report>& reports)
      : model_(std::move(model)),
        lattice_(std::move(lattice)),
        sets_(lattice_.sets()),
        levels_(lattice_.all_levels()),
        top_down_(model_.bottom_up()),
        q_(model_.size() > 1 ? model_.node(0).theta : 0, model_.size()) {
    std::ranges::reverse(top_down_);
    if (!reports.empty()) reports_.resize(model_.size());
    for (const auto& [winner, loser, count] : reports) {
      reports_[winner].emplace_back(loser, Wide::exp(count * std::log1p(-model_.noise())));
      reports_[loser].emplace_back(winner, Wide::exp(count * std::log(model_.noise())));
    }
    for (int level = 0; level < model_.size(); ++level)
      departures_.push_back(levels_[level].departures(levels_[level + 1]));
  }

  Interval all_items() const { return {0, model_.size() - 1}; }
  bool has_reports() const { return !reports_.empty(); }
  int states(int level) const { return int_size(levels_[level]); }
  bool has(int level, int state, Item item) const {
    return SetOps::has(levels_[level].picked(state), lattice_.bit(item));
  }

  /// The picked items, or only those that can have come last. A chain of twins stands for as many of them.
  std::vector<Share> members(int level, int state, bool all) const {
    std::vector<Share> shares;
    shares.reserve(most_members_named);
    const std::vector<Interval>& chains = lattice_.chained_twins();
    const auto name = [&](int bit) {
      const Item item = lattice_.item(bit);
      const auto twins = std::ranges::lower_bound(chains, item, {}, &Interval::last);
      if (twins == chains.end() || item < twins->first) return shares.push_back({{item, item}, 1});
      if (item == twins->last || !has(level, state, item + 1))
        shares.push_back({*twins, item + 1 - twins->first});
    };
    if (all)
      sets_.for_each(levels_[level].picked(state), name);
    else
      for (const Pick& pick : levels_[level].arrivals.at(state)) name(pick.bit);
    std::ranges::sort(shares, {}, [](const Share& share) { return share.items.first; });
    return shares;
  }

  /// The probability of each state of the next level. What is missing from 1 breaks the evidence. A pick
  /// settles the reports on its item and those that are left.
  std::vector<std::pair<int, Wide>> successors(int level, int state) const {
    std::vector<Wide> chance = chances_to_be_next(level, state);
    for (const Interval& twins : lattice_.chained_twins())  // The next of a chain stands for any of them.
      for (Item item = twins.last; item > twins.first; --item) chance[item - 1] += chance[item];
    for (Item item = 0; item < std::ssize(reports_); ++item)
      for (const auto& [rival, probability] : reports_[item])
        if (!has(level, state, item) && !has(level, state, rival)) chance[item] *= probability;
    std::vector<std::pair<int, Wide>> result;
    for (const Pick& pick : departures_[level].at(state))
      result.emplace_back(pick.other, chance[lattice_.item(pick.bit)]);
    return result;
  }

 private:
  // From the root, with l and r items left: go left with probability [l] / [l + r], and right with q^l [r] /
  // [l + r]. Under one theta that multiplies out to q^k / [n], for the item with k of the n others before it.
  std::vector<Wide> chances_to_be_next(int level, int state) const {
    std::vector<int> left_before(model_.size() + 1);
    for (Item item = 0; item < model_.size(); ++item)
      left_before[item + 1] = left_before[item] + !has(level, state, item);
    std::vector<Wide> at_item(model_.size(), q_.power[0]);
    if (is_tied_) {
      const Wide share = Wide(1) / q_.number[left_before.back()];
      for (Item item = 0; item < model_.size(); ++item)
        at_item[item] = has(level, state, item) ? Wide{} : q_.power[left_before[item]] * share;
      return at_item;
    }
    std::vector<Wide> at_node = at_item;
    for (const int k : top_down_) {
      const Model::Node& node = model_.node(k);
      const int l = left_before[k + 1] - left_before[node.first];
      const int r = left_before[node.last + 1] - left_before[k + 1];
      Wide& left = node.left == Model::leaf ? at_item[k] : at_node[node.left];
      Wide& right = node.right == Model::leaf ? at_item[k + 1] : at_node[node.right];
      left = l > 0 ? at_node[k] : Wide{};
      right = r > 0 ? at_node[k] : Wide{};
      if (l == 0 || r == 0) continue;
      const Wide all = q_number(l + r, node.theta);
      left *= q_number(l, node.theta) / all;
      right *= Wide::exp(-node.theta * l) * q_number(r, node.theta) / all;
    }
    return at_item;
  }

  Model model_;
  bool is_tied_ = model_.is_tied();
  Lattice lattice_;
  SetOps sets_;
  std::vector<Level> levels_;
  std::vector<Picks> departures_;
  // By item: each rival, and the probability of a report on the two if the item wins.
  std::vector<std::vector<std::pair<Item, Wide>>> reports_;
  std::vector<int> top_down_;
  QTable<Wide> q_;  // It is used only where every node has the same theta.
};

Wide total_of(const std::vector<std::pair<int, Wide>>& successors) {
  Wide total;
  for (const auto& successor : successors) total += successor.second;
  return total;
}

// A state is named by its whole set, or past most_members_named by the items that can come last in it.
Label top_label(const std::shared_ptr<const Levels>& levels, int picked) {
  const bool is_whole = std::cmp_less_equal(picked, most_members_named);
  const auto name_sets = [=](Variable& variable, const Vocabulary& words) {
    if (!words.names_states) return;
    std::string text;
    for (int state = 0; state < variable.size; ++state) {
      text = is_whole ? "set" : "down_to";
      for (std::string_view separator = "_";
           const auto& [items, count] : levels->members(picked, state, is_whole)) {
        text += std::exchange(separator, "_and_");
        if (count < size_of(items)) text += std::to_string(count) + "_of_";
        text += size_of(items) > 1 || has_stand_in(words, items) ? phrase(words, items).word
                                                                 : words.items[items.first].word;
      }
      variable.states.push_back(text);
    }
    tell_apart(variable.states);
  };
  return amended(describe(states::named_elsewhere, "top_{0}_of_{1}",
                          "the set that makes the top {0} of {1}{2}", Number{picked}, levels->all_items(),
                          is_whole ? "" : ", by the items that can come last in it"),
                 name_sets);
}

// chain[t] is the state once t items are picked.
std::vector<Quantity> add_chain(NetworkBuilder& builder, const std::shared_ptr<const Levels>& levels,
                                int items) {
  std::vector<Quantity> chain{Quantity::constant(0)};
  for (int level = 0; level < items; ++level) {
    const Quantity state = chain.back();
    chain.push_back(
        builder.draw(top_label(levels, level + 1), 0, levels->states(level + 1) - 1, {state}, [=] {
          return [=](Values values, TableRow row) {
            const auto successors = levels->successors(level, values[0]);
            const Wide total = total_of(successors);
            if (total == Wide{}) return row.add(0, 1);
            for (const auto& [next, chance] : successors) row.add(next, chance / total);
          };
        }));
    if (level + 1 == items) break;
    builder.require(
        describe(states::named_elsewhere, "check_rank_{0}_of_{1}",
                 "the evidence allows the item of rank {0} among {1}{2}", Number{level + 1},
                 levels->all_items(),
                 levels->has_reports() ? ", and the reports on it and those below it are made" : ""),
        {state},
        [=] { return [=](Values values) { return total_of(levels->successors(level, values[0])); }; },
        chain.back().is_constant());
  }
  return chain;
}

void add_queries(NetworkBuilder& builder, const QueriedPiece& piece,
                 const std::shared_ptr<const Levels>& levels, const std::vector<Quantity>& chain) {
  const int items = piece.model.size();
  const Group ranked = ranked_items(piece.options);
  std::vector<Quantity> ranks;
  for (const Item item : ranked) {
    Quantity& rank = ranks.emplace_back();
    for (int level = 1; level < items; ++level)
      rank = builder.compute(describe(states::counts, "count_above_{0}_in_top_{1}",
                                      "how many of the top {1} beat {0}", item, Number{level}),
                             0, level, {rank, chain[level]},
                             [=](Values values) { return values[0] + !levels->has(level, values[1], item); });
  }
  std::vector<Quantity> losses;
  for (const std::pair<Item, Item>& pair : piece.options.pairs) {
    Quantity& lost = losses.emplace_back();
    for (int level = 1; level < items; ++level)
      lost = builder.compute(describe(states::no_yes, "{0}_above_{1}_in_top_{2}",
                                      "whether {0} is in the top {2} of {3}, and above {1}", pair.second,
                                      pair.first, Number{level}, levels->all_items()),
                             0, 1, {lost, chain[level]}, [=](Values values) {
                               return values[0] == 1 || (levels->has(level, values[1], pair.second) &&
                                                         !levels->has(level, values[1], pair.first));
                             });
  }
  for (std::size_t p = 0; const auto& [item, rival] : piece.options.pairs)
    builder.compiled.queries.push_back(
        builder.add_comparison(item, rival, losses[p++], Quantity::constant(1)));
  for (std::size_t r = 0; const Item item : ranked)
    builder.add_rank_queries(piece.options, item, ranks[r++], items);
}

void add_placements(NetworkBuilder& builder, const Levels& levels, const std::vector<Quantity>& chain) {
  const int items = int_size(chain) - 1;
  builder.compiled.placements.push_back({Placement::Kind::open});
  for (int level = 1; level <= items; ++level) {
    Placement placement{
        Placement::Kind::select, -1, {{chain[level].variable, 0}}, std::vector<Group>(levels.states(level))};
    for (int state = 0; state < levels.states(level); ++state)
      for (Item item = 0; item < items; ++item)
        if (levels.has(level, state, item)) placement.sets[state].push_back(item);
    builder.compiled.placements.push_back(std::move(placement));
  }
}

}  // namespace

PieceNetwork lay_out_selection(const QueriedPiece& piece, double cost_to_beat) {
  const Model& model = piece.model;
  const double max_entries = std::min(piece.options.max_entries, cost_to_beat);
  const auto refusal = [&](double entries) {
    return LimitError(fmt::format("the selection network would have {} table entries; the limit is {}",
                                  entries == HUGE_VAL ? "too many" : "at least " + show_count(entries),
                                  show_count(max_entries)),
                      Setting::max_entries, entries, max_entries);
  };
  if (model.size() > Lattice::max_items) throw refusal(HUGE_VAL);
  const bool names_items = piece.options.full || piece.options.has_queries();
  Lattice lattice(model, Relations(piece.evidence),
                  names_items ? Lattice::Twins::apart : Lattice::Twins::chained);
  // Levels of equal size would give the fewest entries. The margin is for the error of the count.
  constexpr double margin = 4;
  const double ideals = take_census(lattice, std::sqrt(margin * max_entries * model.size())).ideals;
  if (const double entries = ideals * ideals / model.size(); entries > margin * max_entries)
    throw refusal(entries);

  const auto levels = std::make_shared<const Levels>(model, std::move(lattice), piece.evidence.reports());
  NetworkBuilder builder(piece.room);
  const std::vector<Quantity> chain = add_chain(builder, levels, model.size());
  add_queries(builder, piece, levels, chain);
  if (builder.entries() > max_entries) throw refusal(builder.entries());
  if (piece.options.full) add_placements(builder, *levels, chain);
  return {std::move(builder), Encoding::selection};
}

}  // namespace mallownet
