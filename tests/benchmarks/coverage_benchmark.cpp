#include <benchmark/benchmark.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <string>

#include "estimate/coverage.hpp"
#include "estimate/random_evidence.hpp"
#include "estimate/sampling.hpp"

// How often estimates cover the exact answer, with the exact fallback off. Each estimate has a problem of its
// own, and COVERAGE_SEED picks a fresh set of them. The counters are:
//
//     within_two   the share of the answers that lie within two standard errors of the truth
//     worst        the largest miss, in standard errors
//     error        the mean standard error
//     refused      at the small efforts that the benchmark uses
//     at_default   of those, how many are refused at the default effort too (only for a voter's evidence)
//     unchecked    among the refused, the largest share of ln P by which an unchecked estimate fell short
namespace mallownet {
namespace {

using namespace random_evidence;

constexpr std::array efforts{0.002, 0.002, 0.008, 0.03};
const Resources for_truth{.memory_bytes = 5e8, .seconds = 0.25};

struct EvidenceFamily {
  std::string name;
  int count;
  std::function<Problem(Random&)> draw;
  bool is_plausible = false;
};

// Theta times the items runs from where the model hardly matters to where the evidence is hopeless.
Problem twisted_chains(Random& random, const std::function<Twist()>& twist) {
  const int count = 2 + random.below(3);
  const int items = 40 + random.below(count == 4 ? 80 : 120);
  return {Model::mallows(items, between(0.2, 40, random) / items),
          interleaved_chains(items, count, random, twist)};
}

// The voter's theta is the model's, or three times off either way.
Problem voter(const Model& model, int sets, int size, bool disjoint, Random& random) {
  std::vector<double> thetas = model.thetas();
  for (const double factor = std::pow(3, random.below(3) - 1); double& theta : thetas) theta *= factor;
  return {model, answers_from(model.with_thetas(thetas), sets, size, disjoint, random)};
}

Model mallows_for(int items, Random& random) {
  return Model::mallows(items, between(1, 100, random) / items);
}

std::vector<EvidenceFamily> all_families() {
  const auto all = [](Twist twist) {
    return [twist](Random& random) { return twisted_chains(random, [twist] { return twist; }); };
  };
  const auto mixed = [](Random& random) {
    return twisted_chains(random, [&] { return static_cast<Twist>(random.below(5)); });
  };
  const auto contradictions = [](Random& random) {
    const int items = 14 + random.below(8);
    return Problem{mallows_for(items, random).with_noise(between(1e-4, 0.45, random)),
                   random_reports(items, static_cast<int>(between(2, 10, random) * items), random)};
  };
  // These answers ignore the model, but have a single peak.
  const auto ignoring = [](int items, int sets, int size, Random& random) {
    return Problem{Model::mallows(items, between(0.05, 1, random)),
                   answers_from(Model::mallows(items, 0), sets, size, false, random)};
  };
  const auto random_pairs = [=](Random& random) {
    return random.below(2) == 0 ? ignoring(24, 10 + random.below(14), 2, random) : ignoring(60, 4, 2, random);
  };
  const auto random_chain = [=](Random& random) {
    const int items = 40 + random.below(40);
    return ignoring(items, 1, random.below(2) == 0 ? 5 : items - 12, random);
  };
  const auto chains = [](Random& random) {
    const int items = 40 + random.below(80);
    const int count = 2 + random.below(3);
    return voter(mallows_for(items, random), count, items / count, true, random);
  };
  const auto pairs = [](Random& random) {
    return voter(mallows_for(26, random), 20 + random.below(40), 2, false, random);
  };
  const auto reports = [](Random& random) {
    return voter(mallows_for(18, random).with_noise(between(0.01, 0.3, random)), 20 + random.below(100), 2,
                 false, random);
  };
  const auto catalogue = [](Random& random) {
    const int size = 2 + random.below(4);
    const Model model =
        mallows_for(60 + random.below(140), random).with_noise(size < 4 ? 0.1 * random.below(2) : 0);
    return voter(model, size == 2 ? 3 : 6 / size, size, false, random);
  };
  const auto tree = [](Random& random) {
    const double theta = between(0.02, 1, random);
    return voter(brute_force::random_tree(40, random, [&] { return 2 * theta * random.uniform(); }), 3, 13,
                 true, random);
  };
  const auto mixture = [](Random& random) {
    return voter(two_clusters(60, between(1, 60, random) / 60, random), 3, 20, true, random);
  };
  return {{"rotated", 180, all(Twist::rotated)},     {"reversed", 180, all(Twist::reversed)},
          {"zigzag", 180, all(Twist::zigzag)},       {"twisted", 240, mixed},
          {"contradictions", 240, contradictions},   {"random_pairs", 150, random_pairs},
          {"random_chain", 150, random_chain},       {"voter/chains", 150, chains, true},
          {"voter/pairs", 100, pairs, true},         {"voter/reports", 100, reports, true},
          {"voter/catalogue", 180, catalogue, true}, {"voter/tree", 75, tree, true},
          {"voter/mixture", 75, mixture, true}};
}

// Draws problems until exact(problem) is within reach.
template <class Exact>
auto solvable(const EvidenceFamily& family, Random& random, const Exact& exact) {
  while (true) {
    const Problem problem = family.draw(random);
    if (auto truth = unless_refused([&] { return exact(problem); })) return std::pair(problem, *truth);
  }
}

void check_probability(const EvidenceFamily& family, EstimateOptions options, Random& random,
                       Coverage& coverage, benchmark::UserCounters& counters) {
  const auto solved = solvable(family, random, [](const Problem& problem) {
    return log_probability(problem.model, problem.evidence, for_truth);
  });
  const Problem& problem = solved.first;
  const double truth = solved.second;
  const auto estimate = [&] { return estimate_log_probability(problem.model, problem.evidence, options); };
  if (const auto found = unless_refused(estimate))
    return coverage.add(found->log_probability, found->standard_error, truth);
  ++counters["refused"];
  const double rough = unchecked_log_probability(problem.model, problem.evidence, 0, {});
  counters["unchecked"] = std::max<double>(counters["unchecked"], 1 - truth / rough);
  options.effort = EstimateOptions().effort;
  if (family.is_plausible) counters["at_default"] += !unless_refused(estimate);
}

void check_marginals(const EvidenceFamily& family, EstimateOptions options, Random& random,
                     Coverage& coverage, benchmark::UserCounters& counters) {
  MarginalQuery query;
  const auto solved = solvable(family, random, [&](const Problem& problem) {
    query.items = {random.below(problem.model.size()), random.below(problem.model.size()),
                   problem.model.size() / 2};
    return marginals(problem.model, problem.evidence, query, for_truth);
  });
  const auto found = unless_refused(
      [&] { return estimate_marginals(solved.first.model, solved.first.evidence, query, options); });
  if (found) coverage.add(*found, solved.second);
  counters["refused"] += !found;
}

void add(const std::string& query, int thinning, decltype(check_probability)* check) {
  const char* seed = std::getenv("COVERAGE_SEED");
  for (std::uint64_t stream = 0; const EvidenceFamily& family : all_families()) {
    const auto run = [=, random = Random(seed == nullptr ? 1 : std::stoull(seed), stream++)](
                         benchmark::State& state) mutable {
      Coverage coverage;
      for (std::size_t index = 0; [[maybe_unused]] auto round : state)
        check(family, {random.bits(), efforts[index++ % efforts.size()], true}, random, coverage,
              state.counters);
      state.counters["within_two"] = coverage.share();
      state.counters["worst"] = coverage.worst;
      state.counters["error"] = coverage.errors / coverage.estimates;
    };
    benchmark::RegisterBenchmark((query + '/' + family.name).c_str(), run)
        ->Iterations(family.count / thinning)
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace

}  // namespace mallownet

int main(int count, char** words) {
  using namespace mallownet;
  benchmark::Initialize(&count, words);
  add("probability", 1, check_probability);
  add("marginals", 8, check_marginals);
  benchmark::RunSpecifiedBenchmarks();
}
