#include <array>
#include <bit>
#include <cassert>
#include <optional>

#include "compile/odds.hpp"
#include "compile/steps.hpp"
#include "support/sequences.hpp"

// An insertion asks one question at a time. Does the item land where the evidence allows? Does it land at or
// above this tracked position, and that one? Which slot does it take? Each answer narrows the slots for the
// next. Asking for the slot last keeps it out of the cliques that shift the positions, or does without it.
// Asking for it first keeps every table quadratic, however many positions are tracked. A report is an
// observed child of one such answer.
//
// EXAMPLE. Item d joins the list {a, b, c} with q = 1/2, so its slots 0..3 have the probabilities 1/15, 2/15,
// 4/15 and 8/15. The evidence says a > d, and c waits for a later item. So the position A of a is a limit,
// and the position C of c is undecided: it shifts if d lands above it. Take the row where A = 0 and C = 2.
//
//   question                      variable and parents        slots left    row
//   Does d land below a?          check_d | A                 1..3          holds with 14/15
//   Does d then land above c?     d_above_c | A, C            1..2 or 3     yes with 6/14, no with 8/14
//   Where is c now?               pos_c | C, d_above_c                      3 or 2, for certain
//
// Nothing tracks d, so its slot needs no variable. Asked for first, the slot is drawn from 0..3, check_d
// compares it with A, and d_above_c is computed from the slot and C. That is the same distribution.
namespace mallownet {
namespace {

// The answer to one question. The item is above `position` if `flag` is 1, and otherwise below it.
struct Fact {
  int bound;
  Quantity position;
  Quantity flag;
  bool is_shifted = false;  // Whether it is the position after the insertion.
};

// Some facts, as the first parents of a table. Each row has only the slots that they leave open.
class Given {
 public:
  Given(const Insertion& insertion, const std::vector<Fact>& facts) : insertion_(insertion) {
    for (const Fact& fact : facts) {
      parents_.insert(parents_.end(), {fact.position, fact.flag});
      shifts_.push_back(fact.is_shifted);
    }
  }

  Parents parents(const Parents& more = {}) const {
    Parents all = parents_;
    append(all, more);
    return all;
  }

  /// Turns fill(odds, slots left, values, ...) into a table.
  template <class Fill>
  auto table(Fill fill) const {
    return [*this, fill] {
      return [this, fill, odds = SlotOdds(insertion_)](Values values, auto... row) mutable {
        Slots slots = insertion_.open;
        for (std::size_t p = 0; p < parents_.size(); p += 2)
          slots = values[p + 1] == 0 ? slots.from(values[p] + 1) : slots.up_to(values[p] - shifts_[p / 2]);
        return fill(odds, slots, values, row...);
      };
    };
  }

 private:
  Insertion insertion_;
  Parents parents_;
  std::vector<int> shifts_;
};

// Gives each of the slots its probability, as a share of `total`.
void add_slots(const SlotOdds& odds, Slots slots, Wide total, TableRow row) {
  for (int slot = slots.first; slot <= slots.last; ++slot) row.add(slot, odds.of({slot, slot}) / total);
}

// The row of a table that gives `below` if the item lands below the last parent, and otherwise one more.
void split_at_position(const SlotOdds& odds, Slots slots, int position, int below, TableRow row) {
  const Slots above = slots.up_to(position);
  if (above.empty() || above.last == slots.last) return row.add(below + !above.empty(), 1);
  row.add_in_proportion(below, std::array{odds.of(slots.from(position + 1)), odds.of(above)});
}

class InsertCompiler {
 public:
  InsertCompiler(const StepContext& context, const Step& step, const ListState& list)
      : context_(context),
        builder_(context.builder),
        step_(step),
        list_(list),

        insertion_{
            step.size == 0 ? 0 : context.theta(step), step.side, step.size, {step.lowest, step.highest}},
        moved_(list.positions),
        uses_(list.positions.size()),
        is_rival_(list.positions.size()),
        flags_(list.positions.size()) {
    for (const SettledReport& report : step.reports) is_rival_[std::max(report.winner, report.loser)] = true;
    for (const Bound& bound : step.bounds) {
      if (bound.low == bound.high) continue;
      for (const int source : bound.sources) ++uses_[source];
      if (bound.takes_item) takers_.push_back(&bound);
    }
    for (int b = 0; b < std::ssize(moved_); ++b) {
      if (step.landing[b] == Landing::before)
        moved_[b] = moved_[b].plus(1), flags_[b] = Quantity::constant(1);
      if (step.landing[b] == Landing::unknown && (uses_[b] > 0 || is_rival_[b])) undecided_.push_back(b);
    }
    std::ranges::stable_sort(undecided_, [&](int a, int b) {
      return std::popcount(list.bounds[a].precedes) > std::popcount(list.bounds[b].precedes);
    });
    // A rival that is not tracked any further is asked about first, so that it leaves the cliques before any
    // position shifts.
    std::stable_partition(undecided_.begin(), undecided_.end(), [&](int b) { return uses_[b] == 0; });
    for (const int b : step.after) add_limit(b, 0);
    for (const int b : step.before) add_limit(b, 1);
  }

  std::vector<Quantity> run() {
    assert(step_.landing.size() == moved_.size() && !insertion_.open.empty());
    if (largest_table_with_slot_last() > context_.style.largest_table) {
      ask_slot_first();
    } else {
      ask_slot_last();
    }
    for (const auto& [winner, loser, count] : step_.reports) {
      const auto item_of = [&](int b) {
        return b == SettledReport::new_item ? step_.first : list_.bounds[b].item;
      };
      builder_.add_report({item_of(winner), item_of(loser), count}, context_.model.noise(),
                          flags_[std::max(winner, loser)], winner == SettledReport::new_item);
    }
    if (context_.style.keeps_slots)
      builder_.compiled.placements.push_back(
          {Placement::Kind::insert, step_.first, {{slot_.variable, slot_.low}}});
    moved_.push_back(slot_);
    if (!absorbed_) return context_.combine(step_, moved_);
    Step rest = step_;
    rest.bounds[takers_[0] - step_.bounds.data()].takes_item = false;
    return context_.combine(rest, moved_);
  }

 private:
  void add_limit(int bound, int flag) {
    const Quantity position = list_.positions[bound];
    if (position.is_constant() && context_.style.folds_limits) {
      insertion_.open =
          flag == 0 ? insertion_.open.from(position.low + 1) : insertion_.open.up_to(position.low);
    } else {
      limits_.push_back({bound, position, Quantity::constant(flag)});
    }
  }

  // Finds a bound that the item joins and that nothing else needs. Its new position can be drawn directly,
  // without a variable for the slot.
  std::optional<int> bound_to_join() const {
    if (context_.style.keeps_slots || takers_.size() != 1 || takers_[0]->sources.size() != 1)
      return std::nullopt;
    const int source = takers_[0]->sources[0];
    return uses_[source] == 1 && !is_rival_[source] && step_.landing[source] == Landing::unknown
               ? std::optional(source)
               : std::nullopt;
  }

  bool needs_slot() const {
    return context_.style.keeps_slots || !takers_.empty() || (limits_.empty() && undecided_.empty());
  }

  // Of the facts on one side of a bound, only the nearest tell anything about it.
  std::vector<Fact> bearing_on(int bound, std::vector<Fact> facts) const {
    std::erase_if(facts, [&, all = facts](const Fact& far) {
      return std::ranges::any_of(all, [&](const Fact& near) {
        return (list_.precedes(far.bound, near.bound) && list_.precedes(near.bound, bound)) ||
               (list_.precedes(bound, near.bound) && list_.precedes(near.bound, far.bound));
      });
    });
    return facts;
  }

  double largest_table_with_slot_last() const {
    constexpr std::size_t most_facts = 8;
    if (limits_.size() + undecided_.size() > most_facts) return HUGE_VAL;
    std::vector<Fact> facts = limits_;
    // A dry run of ask_slot_last, in which each answer adds a flag and a shifted position.
    int next_variable = int_size(builder_.compiled.network.variables);
    double largest = 2 * joint_states(Given(insertion_, facts).parents());
    for (const int b : undecided_) {
      largest = std::max(
          largest, 2.0 * joint_states(Given(insertion_, bearing_on(b, facts)).parents()) * moved_[b].size);
      const Quantity flag{next_variable++, 0, 2};
      facts.push_back({b, {next_variable++, 0, moved_[b].size + 1}, flag});
    }
    return needs_slot()
               ? std::max(largest, joint_states(Given(insertion_, facts).parents()) * (step_.size + 1))
               : largest;
  }

  void require_open_slot(const std::vector<Fact>& facts, bool with_flag) {
    if (facts.empty() && insertion_.open.first == 0 && insertion_.open.last == step_.size) return;
    const Given given(insertion_, facts);
    builder_.require(label::allowed(step_), given.parents(),
                     given.table([](const SlotOdds& odds, Slots slots, Values) { return odds.of(slots); }),
                     with_flag);
  }

  void draw_slot(const std::vector<Fact>& facts) {
    const Given given(insertion_, facts);
    slot_ = builder_.draw(label::slot(step_), insertion_.open.first, insertion_.open.last, given.parents(),
                          given.table([](const SlotOdds& odds, Slots slots, Values, TableRow row) {
                            if (slots.empty()) return row.add(0, 1);
                            add_slots(odds, slots, odds.of(slots), row);
                          }));
  }

  Label flag_label(int bound) const {
    return describe(states::no_yes, "{0}_above_{1}", "whether {0} lands above {1}", Newcomer(step_),
                    Subject(list_.bounds[bound]));
  }
  Label shifted_label(int bound) const { return label::position(list_.bounds[bound], step_); }

  void shift_by_flag(int b, Quantity flag) {
    moved_[b] = builder_.compute(shifted_label(b), moved_[b].low, moved_[b].high() + 1, {moved_[b], flag},
                                 sum_of_parents);
  }

  void ask_slot_first() {
    draw_slot({});
    require_open_slot({}, slot_.is_constant());
    for (const auto& [bound, position, flag, is_shifted] : limits_) {
      const bool follows = flag.low == 0;
      builder_.require_order(
          label::allowed(step_, list_.bounds[bound], follows ? Landing::after : Landing::before),
          follows ? position : slot_, follows ? slot_ : position.plus(1));
    }
    const bool by_flags = context_.style.shifts_by_flags;
    for (const int b : undecided_) {
      const Parents parents{moved_[b], slot_};
      if (is_rival_[b] || by_flags)
        flags_[b] = builder_.compute(flag_label(b), 0, 1, parents,
                                     [](Values values) { return values[1] <= values[0]; });
      if (uses_[b] == 0) continue;
      if (by_flags) {
        shift_by_flag(b, flags_[b]);
      } else {
        moved_[b] = builder_.compute(shifted_label(b), moved_[b].low, moved_[b].high() + 1, parents,
                                     [](Values values) { return values[0] + (values[1] <= values[0]); });
      }
    }
  }

  void ask_slot_last() {
    const std::optional<int> joined = bound_to_join();
    if (joined) std::erase(undecided_, *joined);
    const bool asks_more = needs_slot();
    const std::size_t variables = builder_.compiled.network.variables.size();
    std::vector<Fact> facts = limits_;
    for (const int b : undecided_) {
      const Given given(insertion_, bearing_on(b, facts));
      const Parents parents = given.parents({moved_[b]});
      // No later question depends on the last answer, so the shifted position can be drawn without a flag.
      // That saves a variable but widens the table, so it is done only where the table is small beside its
      // clique.
      if (!asks_more && b == undecided_.back() && !is_rival_[b] &&
          joint_states(parents) <= std::max(2.0 * moved_[b].size, joint_states(moved_) / 2)) {
        moved_[b] =
            builder_.draw(shifted_label(b), moved_[b].low, moved_[b].high() + 1, parents,
                          given.table([](const SlotOdds& odds, Slots slots, Values values, TableRow row) {
                            split_at_position(odds, slots, values.back(), values.back(), row);
                          }));
        break;
      }
      flags_[b] =
          builder_.draw(flag_label(b), 0, 1, parents,
                        given.table([](const SlotOdds& odds, Slots slots, Values values, TableRow row) {
                          split_at_position(odds, slots, values.back(), 0, row);
                        }));
      if (uses_[b] > 0) shift_by_flag(b, flags_[b]);
      facts.push_back({b, moved_[b], flags_[b], uses_[b] > 0});
    }
    if (joined) {
      join(*joined, facts);
    } else if (asks_more) {
      draw_slot(facts);
    }
    require_open_slot(limits_, builder_.compiled.network.variables.size() == variables);
  }

  void join(int b, const std::vector<Fact>& facts) {
    const Bound& bound = *takers_[0];
    const Given given(insertion_, facts);
    absorbed_ = true;
    moved_[b] = builder_.draw(
        label::position(bound, step_), bound.low, bound.high, given.parents({moved_[b]}),
        given.table([worst = bound.worst](const SlotOdds& odds, Slots slots, Values values, TableRow row) {
          if (slots.empty()) return row.add(0, 1);
          const int position = values.back();
          const Wide total = odds.of(slots);
          const Slots kept = worst ? slots.up_to(position) : slots.from(position + 1);
          const Slots taken = worst ? slots.from(position + 1) : slots.up_to(position);
          row.add(position + worst, odds.of(kept) / total);
          add_slots(odds, taken, total, row);
        }));
  }

  const StepContext& context_;
  NetworkBuilder& builder_;
  const Step& step_;
  const ListState& list_;

  Insertion insertion_;
  std::vector<Quantity> moved_;  // By old bound.
  std::vector<int> uses_;        // By old bound: the new ones, other than constants, that are made of it.
  std::vector<bool> is_rival_;   // By old bound: whether it shares a report with the item.
  std::vector<Quantity> flags_;  // By old bound: whether the item lands above it.
  std::vector<const Bound*> takers_;
  std::vector<Fact> limits_;
  std::vector<int> undecided_;
  Quantity slot_;
  bool absorbed_ = false;
};

}  // namespace

std::vector<Quantity> compile_insert(const StepContext& context, const Step& step, const ListState& list) {
  return InsertCompiler(context, step, list).run();
}

}  // namespace mallownet
