// Every command as a whole process, as a library call and from Python, on a small and a large input, and the
// installed outside solvers on the networks that `solve` gets. MALLOWNET_SEED repeats an earlier run's
// inputs.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "fixtures/test_folder.hpp"
#include "mallownet/check.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/dataset_file.hpp"
#include "mallownet/estimate.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/formats.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/requests.hpp"
#include "mallownet/score.hpp"
#include "mallownet/suite.hpp"
#include "numeric/random.hpp"
#include "ranking/groups.hpp"
#include "support/process.hpp"
#include "verify/ask.hpp"

namespace mallownet {
namespace {

struct Shape {
  std::string family;
  int items;
  int size;
};

struct Scale {
  std::string name;
  Shape sweep;    // For the direct answers.
  Shape network;  // For what goes through a file.
  Shape reports;
  Shape beyond;  // For the estimates.
  int draws;
  int data_items;
  int voters;  // Of a survey of pairs.
  int prior_items;
  int prior_draws;
  Shape open;       // For open networks, which are far wider.
  Shape catalogue;  // A few pairs among many items.
  Shape subset;     // What each of `voters` ranks.
  int players;      // Of a sparse league.
};

// Each voter ranks by the model, and reports on a few pairs, of which a share is the wrong way round.
std::string survey_csv(const Model& model, int voters, double noise, std::uint64_t seed) {
  constexpr int pairs_each = 4;
  Random random(seed);
  std::string text = "voter,winner,loser\n";
  for (int voter = 0; const Ranking& ranking : sample(model, PartialOrder(model.size()), voters, seed)) {
    for (int pair = 0; pair < pairs_each; ++pair) {
      const int a = random.below(model.size());
      const int b = (a + 1 + random.below(model.size() - 1)) % model.size();
      const bool a_wins = (a < b) != (random.uniform() < noise);
      text += fmt::format("v{},{},{}\n", voter, ranking[a_wins ? a : b] + 1, ranking[a_wins ? b : a] + 1);
    }
    ++voter;
  }
  return text;
}

// The same pairs, as a voter of the model would order them. The estimator refuses answers that are random.
Problem answered_by_model(const Problem& problem, std::uint64_t seed) {
  const int items = problem.model.size();
  const std::vector<int> rank = places_in(sample(problem.model, PartialOrder(items), 1, seed)[0]);
  std::vector<Chain> pairs = problem.evidence.chains();
  for (Chain& pair : pairs) std::ranges::sort(pair, {}, [&](const Group& side) { return rank[side[0]]; });
  return {problem.model, PartialOrder(items, pairs)};
}

// Each player has about six games, and the one with the lower number tends to win.
std::string league_csv(int players, std::uint64_t seed) {
  Random random(seed);
  std::string text = "home,away,winner\n";
  for (int game = 0; game < 3 * players; ++game) {
    const int home = random.below(players);
    const int away = (home + 1 + random.below(players - 1)) % players;
    const bool home_wins = random.uniform() < 1 / (1 + std::exp(4.0 * (home - away) / players));
    text += fmt::format("p{},p{},{}\n", home, away, home_wins ? "1-0" : "0-1");
  }
  return text;
}

// Each voter ranks a random subset of the items, by the model.
std::string subsets_csv(const Model& model, int ranked, int voters, std::uint64_t seed) {
  Random random(seed);
  std::string text;
  for (Ranking& ranking : sample(model, PartialOrder(model.size()), voters, seed)) {
    while (std::ssize(ranking) > ranked)
      ranking.erase(ranking.begin() + random.below(static_cast<int>(ranking.size())));
    text += fmt::format("{}\n", fmt::join(model.names().of(ranking), ","));
  }
  return text;
}

PartialOrder along_the_reference(const PartialOrder& pairs) {
  std::vector<Chain> chains = pairs.chains();
  for (Chain& chain : chains) std::ranges::sort(chain);
  return PartialOrder(pairs.size(), chains);
}

// Runs `work` under the clock. What it throws is reported in the table.
void add(const std::string& name, const std::function<void()>& work) {
  const auto run = [work](benchmark::State& state) {
    try {
      for ([[maybe_unused]] auto turn : state) work();
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->UseRealTime()->Unit(benchmark::kMillisecond);
}

// Spawned directly, since run_program's keeper would be timed too.
void run_command(std::vector<std::string> words) {
  words.insert(words.begin(), MALLOWNET_PROGRAM);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {1, 2})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
    waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) throw std::runtime_error("it failed");
}

class Inputs {
 public:
  Inputs(Scale scale, std::uint64_t seed)
      : scale_(std::move(scale)),
        seed_(seed),
        sweep_(draw(scale_.sweep)),
        network_(draw(scale_.network)),
        reports_(draw(scale_.reports)),
        beyond_(answered_by_model(draw(scale_.beyond), seed)),
        prior_{Model::mallows(scale_.prior_items, 0.1)},
        model_(parse_problem(fmt::format("items = {}\nnorm_phi = 0.5", scale_.data_items))),
        mixture_{Model::mixture({{0.6, sweep_.model}, {0.4, Model::mallows(sweep_.model.size(), 0.02)}}),
                 sweep_.evidence},
        open_(draw(scale_.open)),
        far_apart_(draw(scale_.catalogue)),
        catalogue_{Model::mallows(far_apart_.model.size(), 5.0 / far_apart_.model.size()),
                   far_apart_.evidence},
        menu_(Model::mallows(scale_.subset.items, 0.04)) {
    far_apart_.evidence = along_the_reference(far_apart_.evidence);
    folder_.write("open.toml", format_problem(open_));
    folder_.write("far_apart.toml", format_problem(far_apart_));
    folder_.write("catalogue.toml", format_problem(catalogue_));
    folder_.write("menu.toml", format_problem(menu_));
    folder_.write("subsets.csv", subsets_csv(menu_, scale_.subset.size, scale_.voters, seed));
    folder_.write("league.csv", league_csv(scale_.players, seed));
    write_suite(file("given"), {scale_.open.family, scale_.open.items, scale_.open.size, 5, seed});
    folder_.write("sweep.toml", format_problem(sweep_));
    folder_.write("network.toml", format_problem(network_));
    folder_.write("model.toml", format_problem(model_));
    folder_.write("reports.toml", format_problem(reports_));
    folder_.write("beyond.toml", format_problem(beyond_));
    folder_.write("prior.toml", format_problem(prior_));
    folder_.write("mixture.toml", format_problem(mixture_));
    folder_.write("survey.csv", survey_csv(model_.model, scale_.voters, 0, seed));
    folder_.write("noisy.csv", survey_csv(model_.model, scale_.voters, 0.1, seed));
    export_problem(network_, {file("given.uai"), file("given.bifxml")}, {.compile = {.ranks = {0}}});
    std::ofstream result(file("given.MAR"));
    write_result(result, {Task::marginals, solve(load_network(file("given.uai")).network, Task::marginals)});
    std::ofstream data(file("data.soc"));
    write_preflib(data, sample(model_.model, PartialOrder(scale_.data_items), scale_.draws, seed),
                  model_.names());
  }

  void add_answers() const {
    const std::string problem = file("sweep.toml");
    const Model& model = sweep_.model;
    const PartialOrder& evidence = sweep_.evidence;
    add_both("prob", {"prob", problem}, [&] { log_probability(model, evidence); });
    add_both("prob_noisy", {"prob", file("reports.toml")},
             [&] { log_probability(reports_.model, reports_.evidence); });
    add_both("prob_mixture", {"prob", file("mixture.toml")},
             [&] { log_probability(mixture_.model, evidence); });
    add_both("prob_far_apart", {"prob", file("far_apart.toml")},
             [&] { log_probability(far_apart_.model, far_apart_.evidence); });
    add_both("estimate_catalogue", {"prob", file("catalogue.toml"), "--approximate", "--effort", "0.4"},
             [&] { estimate_log_probability(catalogue_.model, catalogue_.evidence, {.effort = 0.4}); });
    add_both("predict_catalogue",
             {"predict", file("catalogue.toml"), "--approximate", "--effort", "0.4", "--json"}, [&] {
               predict(catalogue_.model, {"shopper", catalogue_.names(), {{catalogue_.evidence}}},
                       {.approximate = {{.effort = 0.4}}});
             });
    add_both("gradient", {}, [&] { gradient(model, evidence); });
    add_both("estimate", {"prob", file("beyond.toml"), "--approximate", "--effort", "0.4"},
             [&] { estimate_log_probability(beyond_.model, beyond_.evidence, {.effort = 0.4}); });
    add_both("estimate_marginals",
             {"marginals", file("beyond.toml"), "--approximate", "--effort", "0.4", "--json"},
             [&] { estimate_marginals(beyond_.model, beyond_.evidence, {}, {.effort = 0.4}); });
    add_both("marginals", {"marginals", problem, "--json"}, [&] { marginals(model, evidence); });
    add_both("mode", {"mode", problem}, [&] { mode(model, evidence); });
    add_both("sample", {"sample", problem, "-n", std::to_string(scale_.draws), "-o", file("draws.csv")},
             [&] { sample(model, evidence, scale_.draws, 1); });
    add_both("sample_prior", {"sample", file("prior.toml"), "-n", std::to_string(scale_.prior_draws)},
             [&] { sample(prior_.model, prior_.evidence, scale_.prior_draws, 1); });
  }

  void add_networks() const {
    const std::string problem = file("network.toml");
    add_both("export", {"export", problem, "-o", file("out.uai")},
             [&] { export_problem(network_, {file("out.uai")}); });
    add_both("export_open", {"export", file("open.toml"), "--open", "-o", file("out.bifxml")},
             [&] { export_problem(open_, {file("out.bifxml")}, {.compile = {.kind = NetworkKind::open}}); });
    add_both("convert", {"export", file("given.bifxml"), "-o", file("out.net")},
             [&] { export_network(load_network(file("given.bifxml")), {file("out.net")}); });
    add_both("width", {"width", problem},
             [&] { compare_encodings(network_, {.names_states = false}, {}, {}); });
    add_both("check_suite", {"check", file("given")},
             [&] { check(cases_in(std::vector<std::filesystem::path>{file("given")}, {})); });
    add_both("solve_mmap", {"solve", file("given.uai"), "--task", "MMAP"},
             [&] { solve(load_network(file("given.uai")), Task::marginal_map); });
    add_both("check", {"check", problem}, [&] { check(network_); });
    add_both("solve", {"solve", file("given.uai")}, [&] { solve(load_network(file("given.uai")).network); });
    for (const Engine engine : {Engine::toulbar2, Engine::merlin, Engine::pyagrum, Engine::pgmpy})
      add_solver(engine);
    add_both("decode", {"decode", file("given.uai.json"), file("given.MAR")}, [&] {
      std::ifstream result(file("given.MAR"));
      read_result(result, "given.MAR", read_manifest(file("given.uai.json")).outline);
    });
    const auto& [family, items, size] = scale_.network;
    add_both("generate",
             {"generate", family, "--items", std::to_string(items), "--size", std::to_string(size), "--seed",
              std::to_string(seed_), "-o", file("suite")},
             [&] {
               write_suite(file("suite"),
                           {scale_.network.family, scale_.network.items, scale_.network.size, 1, seed_});
             });
  }

  void add_data_sets() const {
    const std::string data = file("data.soc");
    add_both("score", {"score", data, "--model", file("model.toml")},
             [=, this] { score(model_.model, read_dataset_for(model_.model, data)); });
    add_both("fit_mallows", {"fit", data, "--family", "mallows"}, [=] { fit(read_dataset(data)); });
    add_both("fit_tree", {"fit", data, "--family", "tree"},
             [=] { fit(read_dataset(data), {.family = Family::tree}); });
    add_both("fit_clusters", {"fit", data, "--clusters", "3"},
             [=] { fit(read_dataset(data), {.clusters = 3}); });
  }

  void add_surveys() const {
    const std::string survey = file("survey.csv");
    const std::string noisy = file("noisy.csv");
    const std::string model = file("model.toml");
    const auto voters = [=, this] { return read_dataset_for(model_.model, survey); };
    add_both("predict", {"predict", survey, "--model", model, "--top", "3", "--next", "--json"},
             [=, this] { predict(model_.model, voters(), {.top = 3, .next = true}); });
    add_both("score_usual", {"score", survey, "--model", model, "--usual", "--draws", "10", "--json"},
             [=, this] {
               const Dataset data = voters();
               usual_rows(model_.model, data, score(model_.model, data), {.draws = 10});
             });
    add_both(
        "score_subsets",
        {"score", file("subsets.csv"), "--model", file("menu.toml"), "--layout", "orders", "--unlisted",
         "unknown"},
        [this] {
          score(menu_, read_dataset_for(menu_, file("subsets.csv"), {Unlisted::unknown, Layout::orders}));
        });
    add_both("fit_league", {"fit", file("league.csv"), "--layout", "matches"},
             [this] { fit(read_dataset(file("league.csv"), {.layout = Layout::matches})); });
    add_both("fit_search", {"fit", survey}, [=] { fit(read_dataset(survey)); });
    add_both("fit_bootstrap", {"fit", survey, "--bootstrap", "40"},
             [=] { fit(read_dataset(survey), {.bootstrap = 40}); });
    add_both("fit_noise", {"fit", noisy, "--noise", "fit"},
             [=] { fit(read_dataset(noisy, {.reports = true}), {.fits_noise = true}); });
  }

 private:
  Problem draw(const Shape& shape) const {
    return generate_problem(shape.family, shape.items, shape.size, seed_);
  }
  std::string file(const std::string& name) const { return folder_.path() / name; }

  void add_both(const std::string& name, const std::vector<std::string>& words,
                const std::function<void()>& call) const {
    if (!words.empty()) add(fmt::format("{}/{}/process", name, scale_.name), [words] { run_command(words); });
    add(fmt::format("{}/{}/library", name, scale_.name), call);
    if (name != "generate") add_python(name);
  }

  // The script times itself, so that starting the interpreter does not count.
  void add_python(const std::string& name) const {
    const auto run = [=, this](benchmark::State& state) {
      const char* python = std::getenv("MALLOWNET_PYTHON");
      const ProgramRun timed =
          run_program({python ? python : "python3", MALLOWNET_PYTHON_CALLS, folder_.path(), name,
                       std::to_string(name == "sample" ? scale_.draws : scale_.prior_draws)},
                      600);
      if (!timed.succeeded()) return state.SkipWithError(timed.failure().c_str());
      for ([[maybe_unused]] auto turn : state) state.SetIterationTime(std::stod(timed.output));
    };
    benchmark::RegisterBenchmark(fmt::format("{}/{}/python", name, scale_.name).c_str(), run)
        ->UseManualTime()
        ->Iterations(1)
        ->Unit(benchmark::kMillisecond);
  }

  void add_solver(Engine engine) const {
    add(fmt::format("solve/{}/{}", scale_.name, name_of(engine)), [=, this] {
      const Solver& solver = built_in_solvers()[static_cast<int>(engine)];
      const std::filesystem::path path = file("given" + solver.extension);
      LoadedNetwork outline{read_manifest(manifest_path(path)).outline};
      double seconds = 0;
      ask(solver, Task::probability, path, outline, 60, seconds, {});
    });
  }

  testing::TestFolder folder_;
  Scale scale_;
  std::uint64_t seed_;
  Problem sweep_;
  Problem network_;
  Problem reports_;
  Problem beyond_;
  Problem prior_;
  Problem model_;
  Problem mixture_;
  Problem open_;
  Problem far_apart_;
  Problem catalogue_;
  Model menu_;
};

}  // namespace
}  // namespace mallownet

int main(int count, char** words) try {
  using namespace mallownet;
  benchmark::Initialize(&count, words);
  const char* given_seed = std::getenv("MALLOWNET_SEED");
  const std::uint64_t seed = given_seed ? std::stoull(given_seed) : std::random_device()();
  benchmark::AddCustomContext("MALLOWNET_SEED", std::to_string(seed));

  const Inputs small({.name = "small",
                      .sweep = {"pairs", 12, 3},
                      .network = {"pairs", 12, 3},
                      .reports = {"noisy", 8, 10},
                      .beyond = {"pairs", 12, 3},
                      .draws = 100,
                      .data_items = 6,
                      .voters = 30,
                      .prior_items = 10,
                      .prior_draws = 10,
                      .open = {"pairs", 8, 2},
                      .catalogue = {"pairs", 1000, 2},
                      .subset = {"subranking", 12, 4},
                      .players = 20},
                     seed);
  const Inputs large({.name = "large",
                      .sweep = {"chains", 60, 5},
                      .network = {"chains", 45, 3},
                      .reports = {"noisy", 23, 200},
                      .beyond = {"survey", 150, 400},
                      .draws = 100'000,
                      .data_items = 14,
                      .voters = 5000,
                      .prior_items = 100,
                      .prior_draws = 1'000'000,
                      .open = {"pairs", 30, 4},
                      .catalogue = {"pairs", 10'000, 10},
                      .subset = {"subranking", 100, 10},
                      .players = 1000},
                     seed);
  add("start_up/process", [] { run_command({"--version"}); });
  for (const Inputs* inputs : {&small, &large}) {
    inputs->add_answers();
    inputs->add_networks();
    inputs->add_data_sets();
    inputs->add_surveys();
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
