#include <benchmark/benchmark.h>

#include <string>

#include "estimate/coverage.hpp"
#include "mallownet/generate.hpp"
#include "ranking/brute_force.hpp"

// How often estimates cover the exact answer, at a twentieth of the default effort. `worst` is in standard
// errors.
namespace mallownet {
namespace {

struct Kind {
  const char* name;
  int items;
  int size;
};

// Near the reach of the exact sweeps. Top-k lists and ratings have closed forms, and are never estimated.
constexpr Kind families[] = {
    {"pairs", 80, 6},    {"subranking", 200, 6}, {"click", 60, 12},  {"twolabel", 60, 8}, {"nested", 150, 20},
    {"linear", 100, 30}, {"local", 100, 60},     {"survey", 30, 40}, {"chains", 72, 6},   {"chains", 200, 2},
    {"chains", 160, 4},  {"noisy", 18, 60},      {"noisy", 50, 5}};
constexpr double thetas[] = {0, 0.02, 0.1, 0.4, 1, 3, 10};
constexpr int variants = 4;  // As drawn, reversed, with the items shuffled, and that under a tree.

Problem problem_of(const Kind& family, int index) {
  Random random(2, index);
  const double theta = thetas[index % std::size(thetas)];
  const int variant = index % variants;
  auto [drawn, evidence] = generate_problem(family.name, family.items, family.size, 2, index);
  if (variant == 1) evidence = reversed(evidence);
  if (variant >= 2) evidence = evidence.relabelled(brute_force::shuffled(family.items, random), family.items);
  const Model model = variant < 3 ? Model::mallows(family.items, theta)
                                  : brute_force::random_tree(family.items, random,
                                                             [&] { return 2 * theta * random.uniform(); });
  return {model.with_noise(drawn.noise()), evidence};
}

// `check` throws LimitError if it gives no estimate, and returns false if the truth is out of reach.
template <class Check>
void add(const std::string& query, Check check) {
  for (const Kind& family : families) {
    const auto run = [=](benchmark::State& state) {
      Coverage coverage;
      for (int index = 0; [[maybe_unused]] auto round : state) {
        const EstimateOptions options{
            .seed = static_cast<std::uint64_t>(index), .effort = 0.1, .always_sample = true};
        const auto checked =
            unless_refused([&] { return check(problem_of(family, index), options, coverage); });
        ++state.counters[!checked ? "refused" : *checked ? "answered" : "no_truth"];
        ++index;
      }
      state.counters["within_two"] = coverage.share();
      state.counters["worst"] = coverage.worst;
      state.counters["error"] = coverage.errors / coverage.estimates;
    };
    benchmark::RegisterBenchmark((query + '/' + family.name + '/' + std::to_string(family.items)).c_str(),
                                 run)
        ->Iterations(variants * std::size(thetas))
        ->Unit(benchmark::kMillisecond);
  }
}

const Resources for_truth{.memory_bytes = 5e8, .seconds = 1};

bool check_probability(const Problem& problem, const EstimateOptions& options, Coverage& coverage) {
  const auto truth = try_log_probability(problem.model, problem.evidence, for_truth);
  if (!truth) return false;
  const auto [value, error] = estimate_log_probability(problem.model, problem.evidence, options);
  coverage.add(value, error, *truth);
  return true;
}

bool check_conditional(const Problem& problem, const EstimateOptions& options, Coverage& coverage) {
  // Two items that are near each other in a draw, so that either order is likely enough.
  const auto truth = unless_refused([&] {
    const Ranking draw = sample(problem.model, problem.evidence, 1, options.seed, for_truth)[0];
    const int rank = Random(options.seed).below(problem.model.size() - 3);
    const PartialOrder event(problem.model.size(), {{{draw[rank + 3]}, {draw[rank]}}});
    return std::pair(event, log_conditional(problem.model, event, problem.evidence, for_truth));
  });
  if (!truth || std::isinf(truth->second)) return false;
  const auto [value, error] =
      estimate_log_conditional(problem.model, truth->first, problem.evidence, options);
  coverage.add(value, error, truth->second);
  return true;
}

bool check_marginals(const Problem& problem, const EstimateOptions& options, Coverage& coverage) {
  const auto truth =
      unless_refused([&] { return marginals(problem.model, problem.evidence, {}, for_truth); });
  if (truth) coverage.add(estimate_marginals(problem.model, problem.evidence, {}, options), *truth);
  return truth.has_value();
}

}  // namespace

}  // namespace mallownet

int main(int count, char** words) {
  using namespace mallownet;
  benchmark::Initialize(&count, words);
  add("probability", check_probability);
  add("conditional", check_conditional);
  add("marginals", check_marginals);
  benchmark::RunSpecifiedBenchmarks();
}
