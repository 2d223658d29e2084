#include <utility>
#include <vector>

#include "numeric/packet.hpp"
#include "numeric/vectorised.hpp"
#include "ranking/marginal_tables.hpp"
#include "sweep/insertion/backward.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/insertion/probes.hpp"
#include "sweep/range.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

template <class S>
class ProbePasses {
 public:
  ProbePasses(const Model& model, const ProbeProgram& program, const MarginalQuery& query,
              const Budget& budget)
      : model_(model),
        program_(program),
        query_(query),
        budget_(budget),
        simplex_(model.size(), program.widest),
        forward_(program.branches.size()),
        backward_(program.branches.size()),
        probed_(query.items.size()),
        rivals_(query.items.size()) {}

  Marginals run(const Attempt<S>& attempt) {
    sweep_forward();
    attempt.checked(log(total()));
    if (query_.pairwise) sweep_backward();
    result_ = blank_marginals(model_, query_);
    for (std::size_t b = 0; b < program_.branches.size(); ++b) {
      for_each_row(
          b, [&](std::size_t s, int row, Lane& lane) { prepare_rival(b, s, row, lane); }, is_rival);
      for_each_row(
          b, [&](std::size_t s, int row, Lane& lane) { follow(b, s, row, lane); }, has_start);
      for (const ProbeStep& step : program_.branches[b])
        for (int row = step.new_rows.begin; row < step.new_rows.end; ++row) rivals_[row] = Layer<S>();
    }
    return std::move(result_);
  }

 private:
  struct Lane {  // What one thread keeps from item to item.
    Forward<S> forward;
    Backward<S> backward;
    Layer<S> layer{};
    Layer<S> finished{};
  };

  static bool is_rival(const ProbeStep& step) { return step.branch >= 0 && !step.finish.empty(); }
  static bool has_start(const ProbeStep& step) { return !step.start.empty(); }
  static Ends<S> only(const Layer<S>& layer) { return {&layer, 1}; }

  S total() const { return forward_.back().back()[LayerLayout::margin]; }
  Ends<S> plain_end(const ProbeStep& step) const {
    return step.branch < 0 ? Ends<S>() : only(forward_[step.branch].back());
  }

  void sweep_forward() {
    Forward<S> sweep(model_, simplex_, budget_);
    for (std::size_t b = 0; b < forward_.size(); ++b) {
      forward_[b].push_back(Forward<S>::unit_layer());
      for (const ProbeStep& step : program_.branches[b])
        forward_[b].push_back(sweep.through(step.plain, forward_[b].back(), plain_end(step)));
    }
  }

  void sweep_backward() {
    Backward<S> sweep(model_, simplex_, budget_);
    const double room = spare_cells<S>(budget_, program_.cost.memory_bytes);
    for (std::size_t b = 0; b < forward_.size(); ++b) backward_[b].resize(forward_[b].size());
    backward_.back().back() = Forward<S>::unit_layer();
    for (std::size_t b = forward_.size(); b-- > 0;) {
      Layer<S> layer = backward_[b].back();
      for (std::size_t s = program_.branches[b].size(); s-- > 0;) {
        const ProbeStep& step = program_.branches[b][s];
        if (step.branch < 0) {
          sweep.retreat(step.plain, layer, {}, layer);
        } else {
          sweep.measure(step.plain, forward_[b][s], plain_end(step), room, layer,
                        {&backward_[step.branch].back(), 1},
                        [](const Stage&, double, const StageCounts<S>&) {});
        }
        backward_[b][s] = trimmed(layer, step.plain.front().sources(simplex_));
      }
    }
  }

  // Calls task(step, row, lane) for the new rows of the branch's steps that are `wanted`, in parallel.
  template <class Task>
  void for_each_row(std::size_t b, const Task& task, bool (*wanted)(const ProbeStep&)) {
    std::vector<std::pair<std::size_t, int>> tasks;
    for (std::size_t s = 0; s < program_.branches[b].size(); ++s)
      if (const ProbeStep& step = program_.branches[b][s]; wanted(step))
        for (int row = step.new_rows.begin; row < step.new_rows.end; ++row) tasks.emplace_back(s, row);
    const Cost pass{program_.cost.seconds / query_.items.size(),
                    program_.cost.memory_bytes - program_.shared_bytes};
    std::vector lanes(thread_count(), Lane{{model_, simplex_, budget_}, {model_, simplex_, budget_}});
    run_within_memory(std::vector(tasks.size(), pass),
                      spare_cells<S>(budget_, program_.shared_bytes) * sizeof(double),
                      [&](std::size_t t, int lane) { task(tasks[t].first, tasks[t].second, lanes[lane]); });
  }

  void prepare_rival(std::size_t b, std::size_t s, int row, Lane& lane) {
    const ProbeStep& step = program_.branches[b][s];
    lane.backward.retreat(step.finish, backward_[b][s + 1], only(probed_[row]), lane.layer);
    rivals_[row] = trimmed(lane.layer, step.finish.front().sources(simplex_));
  }

  // Takes one item from its step to the end of the branch, or for as long as the query needs.
  void follow(std::size_t b, std::size_t first, int row, Lane& lane) {
    const std::vector<ProbeStep>& steps = program_.branches[b];
    const Layer<S> merged = std::exchange(probed_[row], {});
    const Layer<S>& old = forward_[b][first];
    const bool flips = steps[first].start_is_flipped;
    lane.forward.advance(steps[first].start, flips ? merged : old, only(flips ? old : merged), lane.layer);
    for (std::size_t s = first + 1; s < steps.size(); ++s) {
      if (!steps[s].finish.empty()) compare(steps[s], backward_[b][s + 1], row, lane);
      if (steps[s].carry.empty()) return;
      lane.forward.advance(steps[s].carry, lane.layer, plain_end(steps[s]), lane.layer);
    }
    if (b + 1 < program_.branches.size()) {
      const ProbeStep& last = steps.back();
      probed_[row] =
          trimmed(lane.layer, (first + 1 == steps.size() ? last.start : last.carry).back().targets(simplex_));
      return;
    }
    for (int rank = 0; rank < result_.rank.columns(); ++rank)
      result_.rank[row][rank] = static_cast<double>(lane.layer[LayerLayout::margin + rank] / total());
  }

  void compare(const ProbeStep& step, const Layer<S>& backward, int row, Lane& lane) {
    const bool merges = step.branch >= 0;
    if (!merges) lane.forward.advance(step.finish, lane.layer, {}, lane.finished);
    for (int rival = step.new_rows.begin; rival < step.new_rows.end; ++rival) {
      const Layer<S>& behind = merges ? rivals_[rival] : backward;
      S joint{};
      vectorised(
          [&] { joint = dot((merges ? lane.layer : lane.finished).data(), behind.data(), behind.size()); });
      set_inversion(result_, row, rival, static_cast<double>(joint / total()));
    }
  }

  const Model& model_;
  const ProbeProgram& program_;
  const MarginalQuery& query_;
  const Budget& budget_;
  Simplex simplex_;
  std::vector<std::vector<Layer<S>>> forward_;  // By branch: before each step, and after the last.
  std::vector<std::vector<Layer<S>>> backward_;
  std::vector<Layer<S>> probed_;  // By row: the end of the last branch that its probe went through.
  std::vector<Layer<S>> rivals_;  // By row: the backward layer before the `finish` that merges it.
  Marginals result_;
};

}  // namespace

Job<Marginals> insertion_marginals(const SweepInput& input, const MarginalQuery& query) {
  const auto program = make_probe_program(input, query);
  const auto sweep = [program, query]<class S>(const Attempt<S>& attempt) {
    return ProbePasses<S>(attempt.model, *program, query, attempt.budget).run(attempt);
  };
  return job_in_range<Marginals>(
      input, {program->cost, program->plan_bytes, least_safe_log_for(program->plan)}, sweep);
}

}  // namespace mallownet
