#include <algorithm>

#include "ranking/assembly.hpp"
#include "ranking/groups.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/insertion/predecessors.hpp"
#include "sweep/range.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

// A draw walks back from the last layer, picking each way in by its weight; the mode takes the heaviest. The
// slots that it passes, replayed forwards, give the ranking.
namespace mallownet {
namespace {

template <class S>
class Traceback {
 public:
  Traceback(const Attempt<S>& attempt, const Program& program, const DrawRequest& request)
      : program_(program),
        request_(request),
        budget_(attempt.budget),
        simplex_(attempt.model.size(), program.tally.widest()),
        forward_(attempt.model, simplex_, budget_),
        ends_(forward_.ends_of(program.branches)) {
    attempt.checked(log(ends_.back()[LayerLayout::margin]));
  }

  std::vector<Ranking> run() {
    const std::size_t branches = program_.branches.size();
    cells_.assign(branches, std::vector(request_.count, LayerLayout::margin));
    slots_.resize(branches);
    const double spare = spare_cells<S>(budget_, program_.tally.cost().memory_bytes);
    for (branch_ = branches; branch_-- > 0;) {
      slots_[branch_].resize(program_.branches[branch_].size() * request_.count);
      forward_.retrace(program_.branches[branch_], Forward<S>::unit_layer(), ends_, spare / 2,
                       [&](const Stage& stage, const S* before) { step_back(stage, before); });
    }
    std::vector<Ranking> rankings(request_.count);
    for_each_share(request_.count, 0, [&](std::size_t begin, std::size_t end, Random&) {
      for (std::size_t draw = begin; draw < end; ++draw) rankings[draw] = replay(draw);
    });
    return rankings;
  }

 private:
  void step_back(const Stage& stage, const S* before) {
    const SlotWeights<S>& weights = forward_.weights_for(stage);
    std::vector<std::size_t>& cells = cells_[branch_];
    int* slots = &slots_[branch_][(&stage - program_.branches[branch_].data()) * request_.count];
    for_each_share(request_.count, Random(request_.seed, ++steps_).bits(),
                   [&](std::size_t begin, std::size_t end, Random& random) {
                     // Draws in one cell share its list of ways in.
                     std::vector<std::pair<std::size_t, std::size_t>> by_cell;
                     for (std::size_t draw = begin; draw < end; ++draw)
                       by_cell.emplace_back(cells[draw], draw);
                     std::ranges::sort(by_cell);
                     Predecessors<S> predecessors(stage, simplex_, weights,
                                                  forward_.factors_for(merged_by<S>(stage, ends_)));
                     std::vector<S> totals;
                     for (auto next = by_cell.begin(); next != by_cell.end();) {
                       const std::size_t cell = next->first;
                       const auto& arrivals = predecessors.of(cell);
                       totals.clear();
                       for (S total{}; const Arrival<S>& arrival : arrivals)
                         totals.push_back(total += before[arrival.source] * arrival.weight);
                       for (; next != by_cell.end() && next->first == cell; ++next) {
                         const Arrival<S>& arrival = arrivals[pick<S>(totals, random)];
                         cells[next->second] = arrival.source;
                         slots[next->second] = weights.pick_slot(arrival.begin, arrival.end, random);
                         if (arrival.factor != 0) cells_[stage.step->branch][next->second] = arrival.factor;
                       }
                     }
                   });
    budget_.advance(request_.count * costs::insertion_step_back);
  }

  Ranking replay(std::size_t draw) const {
    std::vector<Ranking> lists(program_.branches.size());
    for (std::size_t b = 0; b < lists.size(); ++b) {
      const Step& opening = program_.plan[b].front();
      if (opening.kind == Step::Kind::run) lists[b] = items_between(opening.first, opening.items().last);
      lists[b].reserve(program_.plan[b].back().size + program_.plan[b].back().count);
      for (std::size_t s = 0; s < program_.branches[b].size(); ++s) {
        const Stage& stage = program_.branches[b][s];
        const Step& step = *stage.step;
        const Item item =
            step.branch >= 0
                ? lists[step.branch][stage.offset]
                : step.first + (step.side == Side::right ? stage.offset : step.count - 1 - stage.offset);
        lists[b].insert(lists[b].begin() + slots_[b][s * request_.count + draw], item);
      }
    }
    return std::move(lists.back());
  }

  const Program& program_;
  const DrawRequest& request_;
  const Budget& budget_;
  Simplex simplex_;
  Forward<S> forward_;
  std::vector<Layer<S>> ends_;
  std::vector<std::vector<std::size_t>> cells_;  // By branch and draw: how far back the walk is.
  std::vector<std::vector<int>> slots_;          // By branch, then by stage and draw.
  std::size_t branch_ = 0;
  std::uint64_t steps_ = 0;
};

// The sweep takes a run's items at its region's q, and an opening run's not at all.
std::vector<Ranking> with_runs_redrawn(std::vector<Ranking> rankings, const Model& model, const Plan& plan,
                                       const DrawRequest& request) {
  Assembly assembly(std::move(rankings));
  const bool one_theta = model.has_one_theta();
  for (const Branch& branch : plan)
    for (const Step& step : branch)
      if (step.kind == Step::Kind::run && step.count > 1 && (step.size == 0 || !one_theta))
        assembly.redraw(model, step.first, step.first + step.count - 1, request);
  return std::move(assembly).finish();
}

}  // namespace

Job<std::vector<Ranking>> insertion_draws(const SweepInput& input, const DrawRequest& request) {
  const auto program = make_program(input);
  const Tally& tally = program->tally;

  const Cost cost{
      tally.cost().seconds * (request.likeliest ? costs::passes_for_mode : costs::passes_to_draw) +
          request.count * input.model.size() * costs::insertion_step_back,
      tally.cost().memory_bytes + tally.checkpoint_bytes()};
  return draws_in_range(input, request, program->priced_at(cost), [program, request](const auto& attempt) {
    return with_runs_redrawn(Traceback(attempt, *program, request).run(), attempt.model, program->plan,
                             request);
  });
}

}  // namespace mallownet
