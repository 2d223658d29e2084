#include <algorithm>
#include <numeric>
#include <optional>

#include "ranking/marginal_tables.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/insertion/predecessors.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

// For each item x, one pass from x's own step on carries a probe on x. At the end the probe is x's rank. At
// the step of another item y, the part in which y passes the probe, times the backward layer, is P(x and y
// invert).
namespace mallownet {
namespace {

struct ProbeStep {
  Stage plain;
  int row = -1;  // The item's place in the query.
  Stage start{};
  Stage carry{};
  Stage finish{};
};

struct ProbeProgram {
  Plan plan;
  std::vector<ProbeStep> steps{};
  std::size_t carried_steps = 0;  // Passes end here.
  int widest = 0;
  Cost cost{};
  double shared_bytes = 0;
  double plan_bytes = 0;
};

std::shared_ptr<const Transition> share(TransitionBuilder& builder) {
  return std::make_shared<Transition>(std::move(builder).finish());
}

void spell_out(ProbeProgram& program, const MarginalQuery& query, const Cost& limit) {
  const Branch& branch = program.plan[0];
  const auto row_of = [&](const Step& step) {
    const auto found = std::ranges::lower_bound(query.items, step.first);
    return found != query.items.end() && *found == step.first ? static_cast<int>(found - query.items.begin())
                                                              : -1;
  };
  for (std::size_t s = 0; s < branch.size(); ++s)
    if (query.rank || row_of(branch[s]) >= 0) program.carried_steps = s + 1;

  Tally plain_tally(limit);
  Tally probe_tally(limit);
  Patterns plain = opening_patterns();
  Patterns probed;
  int passes = 0;
  double probe_seconds = 0;
  for (const Step& step : branch) {
    if (!plain_tally.can_go_on(plain) || !probe_tally.can_go_on(probed) || probe_seconds > limit.seconds)
      break;
    Patterns next_plain;
    Patterns next_probed;
    TransitionBuilder moves(plain, next_plain);
    add_insertion(moves, plain, step, Probe::none);
    ProbeStep& here =
        program.steps.emplace_back(ProbeStep{plain_tally.stage(share(moves), step, 0), row_of(step)});
    if (program.steps.size() <= program.carried_steps) {
      TransitionBuilder start(plain, next_probed);
      TransitionBuilder carry(probed, next_probed);
      TransitionBuilder finish(probed, next_plain);
      if (here.row >= 0) add_insertion(start, plain, step, Probe::start);
      add_insertion(carry, probed, step, Probe::carry);
      if (here.row >= 0 && query.pairwise) add_insertion(finish, probed, step, Probe::finish);
      here.start = probe_tally.stage(share(start), step, 0);
      here.carry = probe_tally.stage(share(carry), step, 0);
      here.finish = probe_tally.stage(share(finish), step, 0);
      probe_seconds += here.start.seconds + passes * (here.carry.seconds + here.finish.seconds);
      passes += here.row >= 0;
    }
    plain = std::move(next_plain);
    probed = std::move(next_probed);
  }

  program.widest = std::max(probe_tally.widest(), plain_tally.widest());
  program.shared_bytes = 2 * plain_tally.total_cells() * sizeof(double);
  program.plan_bytes = plain_tally.plan_bytes() + probe_tally.plan_bytes();
  program.cost = {
      plain_tally.cost().seconds + probe_tally.cost().seconds + probe_seconds +
          (query.pairwise ? plain_tally.total_cells() * costs::backward_cell : 0),
      std::max(probe_tally.cost().memory_bytes, plain_tally.cost().memory_bytes) + program.shared_bytes};
}

template <class S>
class ProbePasses {
 public:
  ProbePasses(const Model& model, const ProbeProgram& program, const Budget& budget)
      : model_(model),
        program_(program),
        budget_(budget),
        simplex_(model.size(), program.widest),
        forward_(program.steps.size() + 1) {
    budget.require_memory(program.cost.memory_bytes / sizeof(double) * sizeof(S));
    Forward<S> sweep(model, simplex_, budget);
    forward_[0] = Forward<S>::opening_layer();
    for (std::size_t s = 0; s < program.steps.size(); ++s)
      sweep.apply(program.steps[s].plain, forward_[s], nullptr, forward_[s + 1]);
  }

  S total() const { return forward_.back()[LayerLayout::margin]; }

  /// Nothing if the range of S is too small.
  std::optional<Marginals> answer(const MarginalQuery& query) {
    if (!is_safe(program_.plan, total())) return std::nullopt;
    if (query.pairwise) sweep_backward();
    Marginals result = blank_marginals(model_, query);
    const Cost pass{program_.cost.seconds / program_.steps.size(),
                    program_.cost.memory_bytes - program_.shared_bytes};
    const double room = budget_.limit().memory_bytes / sizeof(S) * sizeof(double) - program_.shared_bytes;
    std::vector<std::array<Layer<S>, 3>> layers(thread_count());
    std::vector sweeps(layers.size(), Forward<S>(model_, simplex_, budget_));
    run_within_memory(std::vector(program_.steps.size(), pass), room, [&](std::size_t s, int lane) {
      if (program_.steps[s].row >= 0) follow_item(s, sweeps[lane], layers[lane], result);
    });
    return result;
  }

 private:
  // backward[s][cell] = P(the rest of the evidence | cell). It runs once, so the plain loop over cells will
  // do.
  void sweep_backward() {
    Forward<S> sweep(model_, simplex_, budget_);
    backward_.resize(forward_.size());
    backward_.back() = Forward<S>::opening_layer();
    for (std::size_t s = program_.steps.size(); s-- > 0;) {
      const Stage& stage = program_.steps[s].plain;
      Predecessors<S> predecessors(stage, simplex_, sweep.weights_for(stage), nullptr);
      backward_[s].resize(forward_[s].size());
      for (std::size_t cell = LayerLayout::margin; cell < predecessors.targets().end(); ++cell)
        if (forward_[s + 1][cell] > S{})
          for (const Arrival<S>& arrival : predecessors.of(cell))
            backward_[s][arrival.source] += arrival.weight * backward_[s + 1][cell];
    }
  }

  void follow_item(std::size_t first, Forward<S>& sweep, std::array<Layer<S>, 3>& layers,
                   Marginals& result) const {
    auto& [layer, next, beaten] = layers;
    const int row = program_.steps[first].row;
    sweep.apply(program_.steps[first].start, forward_[first], nullptr, layer);
    for (std::size_t s = first + 1; s < program_.carried_steps; ++s) {
      const ProbeStep& step = program_.steps[s];
      if (step.row >= 0 && !backward_.empty()) {
        sweep.apply(step.finish, layer, nullptr, beaten);
        const S joint =
            std::inner_product(backward_[s + 1].begin(), backward_[s + 1].end(), beaten.begin(), S{});
        set_inversion(result, row, step.row, static_cast<double>(joint / total()));
      }
      sweep.apply(step.carry, layer, nullptr, next);
      std::swap(layer, next);
    }
    for (int rank = 0; rank < result.rank.columns(); ++rank)
      result.rank[row][rank] = static_cast<double>(layer[LayerLayout::margin + rank] / total());
  }

  const Model& model_;
  const ProbeProgram& program_;
  const Budget& budget_;
  Simplex simplex_;
  std::vector<Layer<S>> forward_;  // Before each step, and after the last.
  std::vector<Layer<S>> backward_;
};

}  // namespace

Job<Marginals> insertion_marginals(const Model& model, const Relations& relations, const MarginalQuery& query,
                                   const Cost& limit) {
  Tally estimate(limit);
  const auto program =
      std::make_shared<ProbeProgram>(ProbeProgram{plan_sweep(model, relations, {.runs = false}, estimate)});
  if (program->plan.empty()) return {estimate.cost()};
  if (program->plan.size() > 1) return {};
  spell_out(*program, query, limit);
  const auto run = [program, query](const Model& now, const Budget& budget) {
    return in_doubles_or_wide(
        [&]<class S>(S) { return ProbePasses<S>(now, *program, budget).answer(query); });
  };
  return {program->cost, run, program->plan_bytes};
}

}  // namespace mallownet
