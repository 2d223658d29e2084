#include "sweep/insertion/probes.hpp"

#include <algorithm>
#include <utility>

#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

int bounds_of(const Patterns& patterns) { return int_size(patterns[0].marks); }
int widest_of(const Patterns& patterns) { return std::ranges::max(patterns.widths()); }

// The step over other numbers for the bounds that it starts from.
template <class Renumber>
Step renumbered(Step step, const Renumber& renumber) {
  for (Bound& bound : step.bounds)
    for (int& source : bound.sources) source = renumber(source);
  for (auto& [early, late] : step.checks) early = renumber(early), late = renumber(late);
  for (SettledReport& report : step.reports)
    report.winner = renumber(report.winner), report.loser = renumber(report.loser);
  return step;
}

// The same merge, as the old list's items going into the merged one.
Step flipped(const Step& merge, int old_bounds, int merged_bounds) {
  Step step = renumbered(merge, [&](int b) { return b < old_bounds ? b + merged_bounds : b - old_bounds; });
  step.side = merge.side == Side::left ? Side::right : Side::left;
  std::swap(step.size, step.count);
  return step;
}

// Passes that end in the same patterns must agree on their layout.
void extend_targets(std::vector<Stage>& stages, const Patterns& targets) {
  if (stages.empty() || std::ssize(stages.back().transition->targets.widths) == targets.size()) return;
  auto transition = std::make_shared<Transition>(*stages.back().transition);
  transition->targets = {targets.widths(), transition->moves, &Move::target};
  stages.back().transition = std::move(transition);
}

double seconds_of(const std::vector<Stage>& stages) {
  double seconds = 0;
  for (const Stage& stage : stages) seconds += stage.seconds;
  return seconds;
}

class ProbeSpeller {
 public:
  ProbeSpeller(ProbeProgram& program, const MarginalQuery& query, const Cost& limit)
      : program_(program), query_(query), limit_(limit), plain_(limit), probed_(limit) {}

  void run() {
    for (const Branch& branch : program_.plan)
      if (!add_branch(branch)) break;
    program_.widest = std::max(probed_.widest(), plain_.widest());
    program_.shared_bytes = (kept_cells_ + peak_waiting_cells_) * sizeof(double);
    program_.plan_bytes = plain_.plan_bytes() + probed_.plan_bytes();
    const bool retraces = query_.pairwise && program_.plan.size() > 1;
    const double backward_passes = retraces ? 1 + costs::passes_to_measure : query_.pairwise;
    const double plain_bytes =
        plain_.cost().memory_bytes + retraces * (plain_.cost().memory_bytes + plain_.checkpoint_bytes());
    program_.cost = {plain_.cost().seconds + backward_passes * plain_.pass_seconds() +
                         probed_.cost().seconds + probe_seconds_,
                     std::max(probed_.cost().memory_bytes, plain_bytes) + program_.shared_bytes};
  }

 private:
  struct List {
    Patterns plain = opening_patterns();
    Patterns probed{};        // None until it holds an item that is asked about.
    double probed_cells = 0;  // One layer with a probe has so many cells.
  };

  RowRange rows_in(Interval items) const {
    return {count_less(query_.items, items.first), count_less(query_.items, items.last + 1)};
  }

  bool add_branch(const Branch& branch) {
    std::vector<ProbeStep>& steps = program_.branches.emplace_back();
    List list;
    RowRange rows;
    double freed_cells = 0;
    for (const Step& step : branch) {
      ProbeStep& here = steps.emplace_back(ProbeStep{step.branch, rows, rows_in(step.items())});
      List next{.plain = {}};
      rows = rows_in(step.list());
      const bool goes_on = query_.rank || rows.count() < std::ssize(query_.items);
      if (!add_passes(here, step, list, goes_on, next) || probe_seconds_ > limit_.seconds) return false;
      if (step.branch >= 0) {
        const double rivals = here.finish.empty() ? 0 : list.probed_cells;
        waiting_cells_ += here.new_rows.count() * rivals;
        freed_cells += here.new_rows.count() * (rivals + ends_[step.branch].probed_cells);
        ends_[step.branch] = {};
      }
      list = std::move(next);
    }
    if (&branch != &program_.plan.back()) waiting_cells_ += rows.count() * list.probed_cells;
    peak_waiting_cells_ = std::max(peak_waiting_cells_, waiting_cells_);
    waiting_cells_ -= freed_cells;
    ends_.push_back(std::move(list));
    return true;
  }

  bool add_passes(ProbeStep& here, const Step& step, const List& list, bool goes_on, List& next) {
    const Patterns* merged = step.branch < 0 ? nullptr : &ends_[step.branch].plain;
    if (!add(here.plain, step, list.plain, merged, next.plain, plain_)) return false;
    kept_cells_ += (1 + query_.pairwise) * here.plain.back().cells;

    const int old_rows = here.old_rows.count();
    const int new_rows = here.new_rows.count();
    if (goes_on && old_rows > 0 && !add_carry(here, step, list, merged, next.probed)) return false;
    if (goes_on && new_rows > 0 && !add_start(here, step, list, next.probed)) return false;
    if (query_.pairwise && old_rows > 0 && new_rows > 0 && !add_finish(here, step, list, next.plain))
      return false;
    extend_targets(here.carry, next.probed);

    for (const auto* pass : {&here.carry, &here.start})
      if (!pass->empty()) next.probed_cells = pass->back().cells;

    probe_seconds_ += new_rows * seconds_of(here.start) + old_rows * seconds_of(here.carry) +
                      (merged == nullptr ? old_rows : new_rows) * seconds_of(here.finish);
    if (merged != nullptr && query_.pairwise)
      probe_seconds_ += list.probed_cells * old_rows * new_rows * costs::marginal_term;
    return true;
  }

  // The old list's probe comes after its own bounds, and so before those of a merged list.
  static Step beside_probe(const Step& step, int probe) {
    return renumbered(step, [&](int b) { return b < probe ? b : b + 1; });
  }

  bool add_carry(ProbeStep& here, const Step& step, const List& list, const Patterns* merged,
                 Patterns& targets) {
    const int probe = bounds_of(list.plain);
    Step carry = beside_probe(step, probe);
    carry.bounds.push_back({.sources = {probe}});
    return add(here.carry, std::move(carry), list.probed, merged, targets, probed_);
  }

  bool add_start(ProbeStep& here, Step start, const List& list, Patterns& targets) {
    if (start.branch < 0) {
      start.bounds.push_back({.takes_item = true});
      return add(here.start, std::move(start), list.plain, nullptr, targets, probed_);
    }
    const Patterns& merged = ends_[start.branch].probed;
    start.bounds.push_back({.sources = {bounds_of(list.plain) + bounds_of(merged) - 1}});
    // A merge costs least when the list that it brings tracks least.
    here.start_is_flipped = widest_of(merged) > widest_of(list.plain);
    if (!here.start_is_flipped)
      return add(here.start, std::move(start), list.plain, &merged, targets, probed_);
    return add(here.start, flipped(start, bounds_of(list.plain), bounds_of(merged)), merged, &list.plain,
               targets, probed_);
  }

  bool add_finish(ProbeStep& here, const Step& step, const List& list, Patterns& targets) {
    const int probe = bounds_of(list.plain);
    Step finish = beside_probe(step, probe);
    const Patterns* merged = step.branch < 0 ? nullptr : &ends_[step.branch].probed;
    if (merged == nullptr) {
      (step.side == Side::left ? finish.after : finish.before).push_back(probe);
    } else {
      const int rival = probe + bounds_of(*merged);
      finish.checks.push_back(step.side == Side::left ? std::pair(probe, rival) : std::pair(rival, probe));
    }
    return add(here.finish, std::move(finish), list.probed, merged, targets, probed_);
  }

  // A list without bounds goes in as a run, which needs no cursor.
  bool add(std::vector<Stage>& stages, Step step, const Patterns& sources, const Patterns* merged,
           Patterns& targets, Tally& tally) {
    if (merged != nullptr) step.branch = 0;
    if (merged != nullptr && bounds_of(*merged) == 0) step.kind = Step::Kind::run;
    return add_step(stages, program_.variants.emplace_back(std::move(step)), sources, merged, targets, tally);
  }

  ProbeProgram& program_;
  const MarginalQuery& query_;
  Cost limit_;
  Tally plain_;
  Tally probed_;
  std::vector<List> ends_;  // By branch.
  double probe_seconds_ = 0;
  double kept_cells_ = 0;     // The plain layers between steps take these.
  double waiting_cells_ = 0;  // The layers with a probe that wait for a merge take these.
  double peak_waiting_cells_ = 0;
};

}  // namespace

std::shared_ptr<const ProbeProgram> make_probe_program(const SweepInput& input, const MarginalQuery& query) {
  Tally estimate(input.limit);
  auto program = std::make_shared<ProbeProgram>(ProbeProgram{plan_sweep(input, query.items, estimate)});
  program->cost = estimate.cost();
  if (!program->plan.empty()) ProbeSpeller(*program, query, input.limit).run();
  return program;
}

}  // namespace mallownet
