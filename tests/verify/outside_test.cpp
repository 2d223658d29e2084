// Real solvers on our files. A missing one is a visible skip, and a failure where CI=true.
#include <doctest/doctest.h>

#include <algorithm>
#include <ranges>

#include "fixtures/test_folder.hpp"
#include "mallownet/check.hpp"
#include "mallownet/export.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/manifest.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "verify/ask.hpp"
#include "verify/problems.hpp"

using namespace mallownet;
using namespace mallownet::testing;

namespace {

std::string environment(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

bool available(std::string_view name, bool installed) {
  if (installed) return true;
  if (environment("CI", "") == "true") FAIL_CHECK(name, " is not installed");
  MESSAGE("SKIPPED: ", name, " is not installed");
  return false;
}

bool runs(const std::vector<std::string>& words) { return run_program(words, 60).succeeded(); }

bool has_toulbar2() {
  return available("toulbar2", run_program({environment("MALLOWNET_TOULBAR2", "toulbar2")}, 60).ending !=
                                   ProgramRun::Ending::missing);
}

/// False if the engine is missing.
bool require_agreement(Engine engine, const Problem& problem, const CompileOptions& options = {},
                       std::optional<Task> task = {}) {
  const CheckSummary summary = check(problem, {.compile = options, .engines = {engine}, .task = task});
  if (summary.has(Outcome::missing)) return false;
  INFO(format_problem(problem), summary.findings.back().note);
  REQUIRE(summary.findings.back().source.find(name_of(engine)) != std::string::npos);
  for (const Finding& finding : std::span(summary.findings).subspan(1))
    REQUIRE_MESSAGE(finding.outcome == Outcome::agrees, finding.source, ": ", finding.note);
  return true;
}

}  // namespace

TEST_CASE("toulbar2 agrees on every family and encoding") {
  if (!has_toulbar2()) return;
  for (const std::string& family : evidence_families())
    for (Encoding encoding : {Encoding::insertion, Encoding::selection, Encoding::paper})
      REQUIRE(require_agreement(Engine::toulbar2, generate_problem(family, 6, 2, 1), {.encoding = encoding}));
  REQUIRE(require_agreement(Engine::toulbar2, reversal()));
  REQUIRE(require_agreement(Engine::toulbar2, parse_problem("items = 3\nphi = 0.5")));
}

TEST_CASE("toulbar2 and pyAgrum agree on noisy and mixed networks, and on their queries") {
  const std::string reports = "noise = 0.1\nevidence = 'b>d, d>e, e>b, b>d, c>a, a>c'\n";
  const std::string clusters =
      "[[cluster]]\nweight = 0.7\nreference = 'a,b,c,d,e'\nphi = 0.6\n"
      "[[cluster]]\nweight = 0.3\ntree = '((e,c)0.2,(a,(d,b)0.1)0.8)1.1'\n";
  for (const Engine engine : {Engine::toulbar2, Engine::pyagrum})
    for (const std::string& text : {reports + "reference = 'a,b,c,d,e'\nphi = 0.6",
                                    "evidence = 'e>a, d>c'\n" + clusters, reports + clusters})
      for (const Encoding encoding : {Encoding::insertion, Encoding::selection})
        if (!available(name_of(engine),
                       require_agreement(engine, parse_problem(text), {encoding, {3}, {{0, 4}}})))
          return;
}

TEST_CASE("toulbar2 is right at a small phi, and about queries with impossible states") {
  if (!has_toulbar2()) return;
  REQUIRE(require_agreement(Engine::toulbar2, parse_problem("items = 18\nphi = 0.01\nevidence = '15>3'")));
  REQUIRE(require_agreement(Engine::toulbar2, example(), {.ranks = {3}, .pairs = {{3, 0}, {1, 4}}}));
}

TEST_CASE("pyAgrum agrees in all four tasks, and toulbar2 in the three that it has") {
  const CompileOptions queries{.ranks = {3}, .pairs = {{0, 1}}};
  for (const Task task : all_tasks) {
    available("pyAgrum", require_agreement(Engine::pyagrum, example(), queries, task));
    if (task != Task::marginal_map && has_toulbar2())
      REQUIRE(require_agreement(Engine::toulbar2, example(), queries, task));
  }
  CHECK(!check(example(), {.compile = queries, .engines = {Engine::toulbar2}, .task = Task::marginal_map})
             .agree());
}

TEST_CASE("a command is split as a shell would, but its placeholders stay whole and nothing is expanded") {
  CHECK(
      command_words(R"( a  'b "c' "d\" \e" f\ g '' -x={uai},{task} {other} $HOME;* )",
                    {{"{uai}", "my {task}"}, {"{task}", "PR"}}) ==
      std::vector<std::string>{"a", "b \"c", "d\" \\e", "f g", "", "-x=my {task},PR", "{other}", "$HOME;*"});
  for (const char* command : {"", " ", "a 'b"}) CHECK_THROWS_AS(command_words(command, {}), InputError);
}

TEST_CASE("toulbar2 takes our elimination order, and its MPE is the mode") {
  if (!has_toulbar2()) return;
  const TestFolder folder;
  const std::string network = folder.path() / "x.uai";
  const std::string order = folder.path() / "x.order";
  const std::string solution = folder.path() / "solution";
  const Problem problem = parse_problem("items = 6\nphi = [0.2, 0.7, 0.5, 0.9, 0.3]\nevidence = '5>2, 6>3'");
  export_problem(problem, {network, order}, {.compile = {.full = true}});
  REQUIRE(runs({"toulbar2", network, evidence_path(network), "-B=1", "-O=" + order, "-w=" + solution}));
  CHECK(decode(read_manifest(manifest_path(network)), solution).ranking ==
        mode(problem.model, problem.evidence).ranking);
}

TEST_CASE("the pyAgrum lines that export prints give the marginals") {
  const std::string python = environment("MALLOWNET_PYTHON", "python3");
  if (!available("pyAgrum", runs({python, "-c", "import pyagrum"}))) return;
  const TestFolder folder;
  const Problem problem = odd_problem();
  const auto network = folder.path() / "it's \"x\".bifxml";
  export_problem(problem, {network}, {.compile = {.ranks = {3}, .pairs = {{0, 3}}}});
  const ProgramRun run =
      run_program({python, folder.write("lines.py", solver_script(Engine::pyagrum, network))}, 60);
  REQUIRE_MESSAGE(run.succeeded(), run.errors);

  const Marginals truth = marginals(problem.model, problem.evidence, {{0, 3}});
  const auto require_printed = [&](const Query& query, std::span<const double> expected) {
    const std::string label = query_name(query, problem.names().all()) + " [";
    std::istringstream numbers(run.output.substr(run.output.find(label)).substr(label.size()));
    for (const double probability : expected) {
      double printed = -1;
      (numbers >> printed).ignore();
      REQUIRE(printed == doctest::Approx(probability).epsilon(1e-9));
    }
  };
  require_printed({0, 3}, truth.rank[1]);
  require_printed({0, 0, 3}, truth.pairwise[0].subspan(1));
  REQUIRE(require_agreement(Engine::pyagrum, example()));
  REQUIRE(require_agreement(Engine::pyagrum, reversal()));
  // Parts of such unequal probability that one constant, spread evenly, would leave the range of a double.
  const Problem ratings = generate_problem("ratings", 150, 5, 1);
  REQUIRE(require_agreement(Engine::pyagrum, {Model::mallows(150, 3), ratings.evidence}));
}

TEST_CASE("pyAgrum reads BIF and NET as it does XMLBIF, and shows the descriptions") {
  const std::string python = environment("MALLOWNET_PYTHON", "python3");
  if (!available("pyAgrum", runs({python, "-c", "import pyagrum"}))) return;
  const TestFolder folder;
  const Problem problem = odd_problem();
  const Marginals truth = marginals(problem.model, problem.evidence, {{3}});
  const auto script = folder.write("read.py", R"(import json, math, sys, pyagrum as gum
manifest = json.load(open(sys.argv[1] + ".json", encoding="utf-8"))
network = gum.loadBN(sys.argv[1])
engine = gum.LazyPropagation(network)
engine.setEvidence(manifest["evidence"])
(rank,) = manifest["queries"].values()
print(math.log(engine.evidenceProbability()), *engine.posterior(rank).tolist(), network.variable(rank).description())
)");
  for (const std::string name : {"x.bif", "x.net", "x.bifxml"}) {
    export_problem(problem, {folder.path() / name}, {.compile = {.ranks = {3}}});
    const ProgramRun run = run_program({python, script, folder.path() / name}, 60);
    REQUIRE_MESSAGE(run.succeeded(), name, run.errors);
    std::istringstream printed(run.output);
    const auto next = [&] {
      double number = NAN;
      return printed >> number, number;
    };
    constexpr double single_precision = 1e-6;
    CHECK(std::abs(next() - log_probability(problem.model, problem.evidence)) < single_precision);
    for (const double probability : truth.rank[0]) CHECK(std::abs(next() - probability) < single_precision);
    if (name == "x.bifxml") CHECK(run.output.find("the final rank of") != std::string::npos);
  }
}

TEST_CASE("bnlearn reads every table of BIF and NET, and its lines find the evidence") {
  const std::string rscript = environment("MALLOWNET_RSCRIPT", "Rscript");
  if (!available("bnlearn", runs({rscript, "-e", "library(bnlearn)"}))) return;
  REQUIRE(require_agreement(Engine::bnlearn, odd_problem(), {Encoding::insertion, {3}, {{0, 3}}}));
  const Problem keywords = parse_problem(
      "reference = ['table', 'states', 'data', 'discrete', 'node', 'NA']\nphi = 0.4\n"
      "evidence = 'node > table, discrete > states, NA > data'");
  for (const Encoding encoding : {Encoding::insertion, Encoding::selection, Encoding::paper})
    REQUIRE(require_agreement(Engine::bnlearn, keywords, {encoding}));

  const TestFolder folder;
  const auto network = folder.path() / "it's \"x\".net";
  export_problem(example(), {network});
  const std::string lines = solver_script(Engine::bnlearn, network) + "cat(paste(names(evidence), evidence))";
  const Network outline = read_manifest(manifest_path(network)).outline;
  std::vector<std::string> expected;
  for (const Observation seen : outline.observations)
    expected.push_back(outline.variables[seen.variable].name + " yes");
  CHECK(run_program({rscript, folder.write("lines.R", lines)}, 60).output == joined(expected, " "));
}

TEST_CASE("Weka reads our XMLBIF and gives the marginals") {
  const std::string weka = "/usr/share/java/weka.jar";
  if (!available("Weka with a JDK", std::filesystem::exists(weka) && runs({"javac", "-version"}))) return;
  const TestFolder folder;
  const Problem problem =
      parse_problem("reference = ['R&D', '=b', '東京', 'd']\nphi = 0.5\nevidence = 'd > \"=b\"'");
  const auto network = folder.path() / "x.xml";
  export_problem(problem, {network}, {.compile = {.encoding = Encoding::selection, .ranks = {2}}});
  const ProgramRun run =
      run_program({"java", "-cp", weka, MALLOWNET_WEKA_DRIVER, network, evidence_path(network)}, 120);
  REQUIRE_MESSAGE(run.succeeded(), run.errors);

  const Manifest manifest = read_manifest(manifest_path(network));
  const Solution solution = decode(manifest, folder.write("weka.MAR", run.output)).result.solution;
  const Marginals truth = marginals(problem.model, problem.evidence, {{2}});
  for (int rank = 0; rank < 4; ++rank)
    CHECK(solution.marginals[manifest.queries[0].variable].at(rank) ==
          doctest::Approx(truth.rank[0][rank]).epsilon(1e-9));
}

// CI installs neither of these. `verify_test --no-skip` runs them.
TEST_CASE("Merlin agrees" * doctest::skip()) {
  for (const Problem& problem : {example(), reversal()}) CHECK(require_agreement(Engine::merlin, problem));
  for (const std::string& family : evidence_families())
    for (const Task task : all_tasks)
      CHECK(require_agreement(Engine::merlin, generate_problem(family, 7, 2, 1),
                              {.ranks = {3}, .pairs = {{0, 5}}}, task));
}

TEST_CASE("pgmpy agrees" * doctest::skip()) { CHECK(require_agreement(Engine::pgmpy, example())); }
