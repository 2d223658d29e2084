#include "mallownet/export.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>

#include "fixtures/test_folder.hpp"
#include "mallownet/check.hpp"
#include "mallownet/error.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/manifest.hpp"
#include "verify/problems.hpp"

using namespace mallownet;
using namespace mallownet::testing;
using doctest::Contains;

namespace {

auto near(double value) { return doctest::Approx(value).epsilon(1e-12); }

double solved(const std::filesystem::path& path) {
  const LoadedNetwork loaded = load_network(path);
  return solve(loaded.network).log_probability + loaded.log_scale();
}

std::filesystem::path result_file(const TestFolder& folder, const std::filesystem::path& network, Task task) {
  std::ostringstream text;
  write_result(text, {task, solve(load_network(network).network, task)});
  return folder.write("result", text.str());
}

}  // namespace

TEST_CASE("the first example is 88/315 under every encoding and both formats") {
  const TestFolder folder;
  for (Encoding encoding : {Encoding::automatic, Encoding::insertion, Encoding::selection, Encoding::paper})
    for (const auto& path : {folder.path() / "x.uai", folder.path() / "x.bifxml"}) {
      export_problem(example(), {path}, {.compile = {.encoding = encoding}});
      CHECK(solved(path) == near(example_log_probability));
    }
  CHECK(folder.files() == std::set<std::string>{"x.uai", "x.uai.evid", "x.uai.json", "x.uai.order",
                                                "x.bifxml", "x.bifxml.evid", "x.bifxml.json"});
}

TEST_CASE("a rescaled file's total is near 1, and the manifest restores the rest") {
  const TestFolder folder;
  const auto path = folder.path() / "x.uai";
  export_problem(reversal(), {path}, {.rescale = true});
  CHECK(folder.read("x.uai").starts_with("MARKOV\n"));
  CHECK(std::abs(solve(load_network(path).network).log_probability) < 1);
  CHECK(solved(path) == near(reversal_log_probability()));
  const Decoded decoded = decode(read_manifest(manifest_path(path)),
                                 result_file(folder, path, Task::probability), {LogBase::ten});
  CHECK(decoded.result.solution.log_probability == near(reversal_log_probability()));
}

TEST_CASE("the predicted file size encloses the real one") {
  const TestFolder folder;
  for (const Problem& problem : {example(), reversal(), odd_problem(), parse_problem("items = 1\nphi = 1")}) {
    const ExportSummary summary = export_problem(problem, {folder.path() / "x.uai"});
    CHECK(summary.width.least_file_bytes <= folder.read("x.uai").size());
    CHECK(summary.width.most_file_bytes >= folder.read("x.uai").size());
  }
}

TEST_CASE("a failed export leaves earlier files as they were") {
  const TestFolder folder;
  const auto path = folder.write("x.uai", "earlier");
  CHECK_THROWS_WITH_AS(
      export_problem(example(), {path}, {.compile = {.encoding = Encoding::insertion, .max_entries = 5}}),
      Contains("the limit is 5"), LimitError);
  CHECK_THROWS_AS(export_problem(example(), {path, folder.path() / "x.txt"}), InputError);
  CHECK_THROWS_AS(export_problem(example(), {path}, {.inputs = {path}}), InputError);
  const Resources interrupted{.progress = [](double) { throw std::runtime_error("stop"); }};
  CHECK_THROWS_WITH(export_problem(example(), {folder.path() / "x.bifxml", path}, {}, interrupted), "stop");
  CHECK(folder.files() == std::set<std::string>{"x.uai"});
  CHECK(folder.read("x.uai") == "earlier");
}

TEST_CASE("the size limit covers all rows of a data set") {
  const TestFolder folder;
  const Problem problem = example();
  const Dataset data{"data", problem.names(), std::vector<Row>(10, {problem.evidence})};
  const auto summaries = export_rows(problem.model, data, {folder.path() / "x.uai"});
  CHECK(solved(folder.path() / "x-01.uai") == near(example_log_probability));
  CHECK(folder.files().size() == 40);
  const ExportOptions tight{.compile = {.max_entries = 9 * summaries[0].width.table_entries}};
  CHECK_THROWS_AS(export_rows(problem.model, data, {folder.path() / "y.uai"}, tight), LimitError);
  CHECK(folder.files().size() == 40);
}

TEST_CASE("entries that underflow are refused in either kind of network, unless a sealed one is rescaled") {
  const TestFolder folder;
  // The likeliest rankings that obey it, 231 and 312, have two inversions.
  const Problem problem = parse_problem("items = 3\ntheta = 400\nevidence = '3>1'");
  for (const std::optional<NetworkKind> kind :
       {std::optional(NetworkKind::open), std::optional<NetworkKind>()})
    CHECK_THROWS_AS(export_problem(problem, {folder.path() / "x.bifxml"}, {.compile = {.kind = kind}}),
                    LimitError);
  const ExportSummary summary = export_problem(problem, {folder.path() / "x.bifxml"}, {.rescale = true});
  CHECK(summary.kind == NetworkKind::sealed);
  CHECK(solved(folder.path() / "x.bifxml") == near(-800 + std::log(2)));
}

TEST_CASE("the MPE of a full network decodes to the mode, and any other MPE is refused") {
  const TestFolder folder;
  const auto path = folder.path() / "x.uai";
  const Problem problem = parse_problem("items = 6\nphi = [0.2, 0.7, 0.5, 0.9, 0.3]\nevidence = '5>2, 6>3'");
  const auto decoded = [&](const CompileOptions& options) {
    export_problem(problem, {path}, {options});
    return decode(read_manifest(manifest_path(path)), result_file(folder, path, Task::most_probable)).ranking;
  };
  for (Encoding encoding : {Encoding::insertion, Encoding::selection, Encoding::paper})
    CHECK(decoded({.encoding = encoding, .full = true}) == mode(problem.model, problem.evidence).ranking);
  CHECK_THROWS_WITH_AS(decoded({}), Contains("not the mode"), InputError);
}

TEST_CASE("a manifest carries any item name, and a damaged one is refused") {
  const TestFolder folder;
  export_problem(odd_problem(), {folder.path() / "x.bifxml"}, {.compile = {.ranks = {3}, .pairs = {{0, 1}}}});
  const LoadedNetwork loaded = load_network(folder.path() / "x.bifxml");
  const Manifest manifest = read_manifest(folder.path() / "x.bifxml.json");
  CHECK(manifest.items == odd_names);
  CHECK(parse_problem(manifest.problem).evidence == odd_problem().evidence);
  CHECK(std::ranges::equal(loaded.network.variables, manifest.outline.variables, {}, &Variable::meaning,
                           &Variable::meaning));

  const std::string text = folder.read("x.bifxml.json");
  for (const auto& [from, to] : {std::pair{R"("version": 1)", R"("version": 2)"},
                                 {R"("item":3)", R"("item":99)"},
                                 {R"("items")", R"("things")"},
                                 {"\n}", ""}})
    CHECK_THROWS_AS(parse_manifest(std::string(text).replace(text.find(from), std::strlen(from), to), "x"),
                    InputError);
}

TEST_CASE("check finds any one altered entry") {
  const TestFolder folder;
  const auto path = folder.path() / "x.uai";
  export_problem(example(), {path}, {.compile = {.encoding = Encoding::insertion}});
  REQUIRE(check(example(), {.network = path}).agree());
  const Network network = read_network(path);
  for (std::size_t f = 0; f < network.factors.size(); ++f) {
    Network altered = network;
    altered.factors[f].fill = [&](std::span<double> table) {
      network.factors[f].fill(table);
      table[table.size() / 2] += 1e-6;
    };
    std::ostringstream text;
    write_uai(text, altered);
    folder.write("x.uai", text.str());
    CHECK(check(example(), {.network = path}).has(Outcome::differs));
  }
}

TEST_CASE("check finds a well-formed network of another problem") {
  const TestFolder folder;
  export_problem(parse_problem("items = 5\nphi = 0.500001\nevidence = '1>4, 3>2'"),
                 {folder.path() / "x.xml"});
  CHECK_FALSE(check(example(), {.network = folder.path() / "x.xml"}).agree());
}
