#include <benchmark/benchmark.h>

#include <chrono>

#include "learn/direct/steps.hpp"
#include "learn/surveys.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/estimate.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/solve.hpp"
#include "mallownet/treewidth.hpp"
#include "network/tables.hpp"
#include "sweep/uniform.hpp"
#include "work/costs.hpp"

// The times that work/costs.hpp predicts, beside those measured on one thread. `ratio` is measured over
// predicted.
namespace mallownet {
namespace {

// `plan` returns the predicted seconds and the work. Each round gets its own index.
template <class Plan>
void add(const std::string& name, Plan plan) {
  const auto run = [plan](benchmark::State& state) {
    const ThreadLimit one(1);
    double predicted = 0;
    double measured = 0;
    for (int index = 0; [[maybe_unused]] auto round : state) {
      const auto [seconds, work] = plan(index++);
      const auto start = std::chrono::steady_clock::now();
      work();
      const double taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      state.SetIterationTime(taken);
      predicted += seconds;
      measured += taken;
    }
    state.counters["predicted_ms"] = 1e3 * predicted / static_cast<double>(state.iterations());
    state.counters["ratio"] = measured / predicted;
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(8)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

template <class Answer>
auto timed(const Prepared<Answer>& query) {
  return std::pair(query.cost().seconds, [query] { query.run(); });
}

void add_queries(const std::string& method, const char* family, int items, int size) {
  const auto add_query = [=](const std::string& name, const auto& prepare) {
    add(method + '/' + name,
        [=](int index) { return timed(prepare(generate_problem(family, items, size, 1, index))); });
  };
  add_query("probability", [](const Problem& p) { return prepare_probability(p.model, p.evidence); });
  add_query("gradient", [](const Problem& p) { return prepare_gradient(p.model, p.evidence); });
  add_query("marginals", [](const Problem& p) { return prepare_marginals(p.model, p.evidence); });
  add_query("draws", [](const Problem& p) { return prepare_sample(p.model, p.evidence, 2000, 1); });
  add_query("mode", [](const Problem& p) { return prepare_mode(p.model, p.evidence); });
}

void add_peeling() {
  add("peeling/probability", [](int index) {
    const Problem problem = generate_problem("survey", 45, 60, 1, index);
    const Job<double> job = uniform_probability(Relations(problem.evidence));
    return std::pair(job.cost.seconds, [job, problem] { job.run(problem.model, Budget()); });
  });
}

void add_estimates(const char* family, int items, int size) {
  add(std::string("estimate/") + family, [=](int index) {
    constexpr double effort = 0.2;
    return std::pair(effort, [p = generate_problem(family, items, size, 1, index)] {
      estimate_log_probability(p.model, p.evidence, {.effort = effort, .always_sample = true});
    });
  });
}

void add_networks() {
  const auto network = [](int size, int index) {
    return compile(generate_problem("pairs", 70, size, 1, index), {Encoding::insertion}).network;
  };
  add("network/fill", [=](int index) {
    return std::pair(table_entries(network(12, index)) * costs::table_entry, [tables = network(12, index)] {
      std::vector<double> table;
      for (const Factor& factor : tables.factors) fill_table(tables, factor, table);
    });
  });
  add("network/junction_tree", [=](int index) {
    return std::pair(
        measure_width(network(5, index)).junction_tree_cells * costs::clique_cell,
        [tables = network(5, index)] { solve(tables, Task::probability, {.memory_bytes = 2e10}); });
  });
  add("network/elimination", [=](int index) {
    return std::pair(0.1, [tables = compile(generate_problem("pairs", 200, 40, 1, index)).network] {
      measure_width(tables, {.effort = 0.1});
    });
  });
}

void add_fitting() {
  const auto objective_of = [](int items, int index) {
    Random random(index);
    return std::make_shared<Objective>(reduce(
        surveys::ask(Model::mallows(items, 0.1), all_items(items), 500, random, surveys::top(items / 2))));
  };
  add("fit/struct_by_dp", [=](int index) {
    const auto objective = objective_of(80, index);
    return std::pair(struct_by_dp_cost(*objective, 80).seconds,
                     [=] { struct_by_dp(*objective, all_items(80)); });
  });
  add("fit/stage_moves", [=](int index) {
    const auto objective = objective_of(80, index);
    return std::pair(move_stages_seconds(*objective), [=] {
      Ranking order = all_items(80);
      move_stages(*objective, order, Budget());
    });
  });
  add("fit/subsets", [=](int index) {
    const auto objective = objective_of(12, index);
    return std::pair(subset_cost(*objective, Family::tree).seconds, [=] {
      best_over_subsets(*objective, Family::tree, {1e9, 1e9});
    });
  });
}

}  // namespace

}  // namespace mallownet

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): a refusal should end the benchmark.
  using namespace mallownet;
  benchmark::Initialize(&count, words);
  add_queries("closed_form", "ratings", 1000, 2);
  add_queries("insertion", "subranking", 100, 7);
  add("insertion/wide", [](int index) {
    return timed(prepare_probability(Model::mallows(100, 100),
                                     generate_problem("subranking", 100, 7, 1, index).evidence));
  });
  add_queries("selection", "chains", 50, 5);
  add_estimates("pairs", 100, 20);
  add_estimates("chains", 120, 8);
  add_estimates("subranking", 600, 200);
  add_estimates("survey", 100, 150);
  add_peeling();
  add_networks();
  add_fitting();
  benchmark::RunSpecifiedBenchmarks();
}
