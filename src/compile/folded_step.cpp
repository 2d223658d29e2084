
#include <cassert>

#include "compile/odds.hpp"
#include "compile/steps.hpp"

namespace mallownet {
namespace {

// What is tracked afterwards, if the item lands on one side of the tracked position.
enum class Outcome { forbidden, old_position, slot };

struct Fold {
  Interleaving run;
  Insertion insertion;
  Outcome above;
  Outcome below;
};

// Computes P(the evidence holds, and the new tracked position is y | the position before the run). A row
// takes time linear in the length of the list.
class FoldedRows {
 public:
  explicit FoldedRows(const Fold& fold) : fold_(fold), counts_(fold.run), odds_(fold.insertion) {}

  Wide holds(int start) {
    const Slots open = fold_.insertion.open;
    Wide allowed;
    Wide total;
    for (int position = start; const Wide count : counts_.above(start)) {
      allowed += count *
                 odds_.of(fold_.above == Outcome::forbidden ? open.from(position + 1) : open.up_to(position));
      total += count;
      ++position;
    }
    return allowed / total;
  }

  // The weight of each new position, up to a constant.
  const std::vector<Wide>& joint(int start) {
    const std::vector<Wide>& counts = counts_.above(start);
    const auto chance = [&](int position) {
      return position < start || position - start >= std::ssize(counts) ? Wide{} : counts[position - start];
    };
    const Slots open = fold_.insertion.open;
    joint_.assign(fold_.insertion.size + 1, Wide{});
    for (int position = start; position <= start + fold_.run.count; ++position) {
      if (fold_.above == Outcome::old_position)
        joint_[position + 1] += chance(position) * odds_.of(open.up_to(position));
      if (fold_.below == Outcome::old_position)
        joint_[position] += chance(position) * odds_.of(open.from(position + 1));
    }
    const auto add_slot = [&](int slot, Wide passed) {
      joint_[slot] += passed * odds_.of(open.from(slot).up_to(slot));
    };
    Wide passed;
    if (fold_.above == Outcome::slot)
      for (int slot = start + fold_.run.count; slot >= 0; --slot) add_slot(slot, passed += chance(slot));
    passed = {};
    if (fold_.below == Outcome::slot)
      for (int slot = start + 1; slot <= fold_.insertion.size; ++slot)
        add_slot(slot, passed += chance(slot - 1));
    return joint_;
  }

 private:
  Fold fold_;
  CountOdds counts_;
  SlotOdds odds_;
  std::vector<Wide> joint_;
};

Outcome outcome_of(const Step& insert, Landing landing) {
  if (!(landing == Landing::before ? insert.after : insert.before).empty()) return Outcome::forbidden;
  if (insert.bounds.empty() || !insert.bounds[0].takes_item) return Outcome::old_position;
  const Bound& bound = insert.bounds[0];
  return bound.sources.empty() || bound.worst == (landing == Landing::after) ? Outcome::slot
                                                                             : Outcome::old_position;
}

}  // namespace

// A run beside a constant position is not folded, since the table would then hold nothing but the answer.
bool can_fold(const Step& run, const Step& insert, const ListState& list) {
  return run.kind == Step::Kind::run && insert.kind == Step::Kind::insert && run.bounds.size() == 1 &&
         insert.bounds.size() <= 1 && insert.reports.empty() &&
         !list.positions[run.bounds[0].sources[0]].is_constant();
}

std::vector<Quantity> compile_folded(const StepContext& context, const Step& run, const Step& insert,
                                     const ListState& list) {
  const Fold fold{{context.theta(run), run.side, run.size, run.count},
                  {context.theta(insert), insert.side, insert.size, {insert.lowest, insert.highest}},
                  outcome_of(insert, Landing::before),
                  outcome_of(insert, Landing::after)};
  assert(can_fold(run, insert, list));
  const Quantity start = list.positions[run.bounds[0].sources[0]];
  std::vector<Quantity> positions;
  for (const Bound& bound : insert.bounds)
    positions.push_back(
        context.builder.draw(label::position(bound, insert), bound.low, bound.high, {start}, [fold] {
          return [rows = FoldedRows(fold)](Values values, TableRow row) mutable {
            row.add_in_proportion(0, rows.joint(values[0]));
          };
        }));
  if (fold.above == Outcome::forbidden || fold.below == Outcome::forbidden)
    context.builder.require(
        label::allowed(insert), {start},
        [fold] { return [rows = FoldedRows(fold)](Values values) mutable { return rows.holds(values[0]); }; },
        positions.empty());
  return positions;
}

}  // namespace mallownet
