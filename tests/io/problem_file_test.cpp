#include "mallownet/problem_file.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fixtures/odd_names.hpp"
#include "fixtures/test_folder.hpp"
#include "io/refusal.hpp"

namespace mallownet::testing {
namespace {

using Names = std::vector<std::string>;

void check_bad_problem(const std::string& toml, const std::string& cause) {
  check_refusal([&] { parse_problem(toml, "p.toml"); }, cause);
}

void check_round_trip(const Problem& problem) {
  const Problem again = parse_problem(format_problem(problem));
  CHECK(again.names() == problem.names());
  CHECK(again.names().is_numbered() == problem.names().is_numbered());
  CHECK(again.evidence == problem.evidence);
  CHECK(again.model.family() == problem.model.family());
  CHECK(std::ranges::equal(again.model.nodes(), problem.model.nodes(), [](const auto& a, const auto& b) {
    return a.first == b.first && a.last == b.last && a.theta == b.theta;
  }));
}

double enumerated_mean_distance(int items, double theta) {
  Ranking ranking(items);
  std::iota(ranking.begin(), ranking.end(), 0);
  double total = 0;
  double moment = 0;
  do {
    int distance = 0;
    for (int i = 0; i < items; ++i)
      for (int j = 0; j < i; ++j) distance += ranking[j] > ranking[i];
    total += std::exp(-theta * distance);
    moment += distance * std::exp(-theta * distance);
  } while (std::ranges::next_permutation(ranking).found);
  return moment / total;
}

TEST_CASE("noise, reports, certain evidence and clusters are written as they were read") {
  const std::string text =
      "format = 1\nnoise = 0.1\nevidence = [\"a > b\", \"a > b\", \"b > a\"]\ncertain = [\"c > *\"]\n"
      "\n[[cluster]]\nweight = 0.1\nreference = [\"a\", \"b\", \"c\"]\nphi = 0.5\n"
      "\n[[cluster]]\nweight = 0.9\nreference = [\"c\", \"a\", \"b\"]\nphi = [0.2, 0.9]\n";
  const Problem problem = parse_problem(text);
  CHECK(format_problem(problem) == text);
  CHECK(problem.evidence.reports() == std::vector<Report>{{0, 1, 2}, {1, 0, 1}});
  CHECK(problem.model.clusters()[1].places == std::vector{1, 2, 0});
  CHECK(problem.model.clusters()[1].model.noise() == 0.1);
}

TEST_CASE("the three families") {
  const Problem mallows =
      parse_problem("reference = ['x', ' y ', 3]\nphi = 0.5\nevidence = ['3 > x', 'y > x']");
  CHECK(mallows.names().all() == Names{"x", "y", "3"});
  CHECK(mallows.model.node(1).theta == doctest::Approx(std::log(2)));
  CHECK(mallows.evidence == PartialOrder(3, {{{2}, {0}}, {{1}, {0}}}));

  const Problem generalized = parse_problem("items = 3\ntheta = [2, 0.25]");
  CHECK(generalized.model.family() == Family::generalized_mallows);
  CHECK(generalized.model.node(0).theta == 2);
  CHECK(generalized.model.node(1).theta == 0.25);

  const Problem tree = parse_problem(R"(tree = "((a, 'b''s')0.5, [note] c d)1.2;")");
  CHECK(tree.names().all() == Names{"a", "b's", "c d"});
  CHECK(tree.model.root() == 1);
  CHECK(tree.model.node(0).theta == 0.5);
  CHECK(tree.model.node(1).theta == 1.2);
}

TEST_CASE("norm_phi gives the stated mean distance") {
  for (const std::string share : {"1e-9", "0.1", "0.5", "0.97", "0.999999999", "1.0"}) {
    const double theta = parse_problem("items = 6\nnorm_phi = " + share).model.node(0).theta;
    CHECK(enumerated_mean_distance(6, theta) / (std::stod(share) * 7.5) == doctest::Approx(1).epsilon(1e-12));
  }
  // With two slots the mean is q / (1 + q), and a uniform one is 1/2.
  CHECK(parse_problem("items = 3\nnorm_phi = [1, 0.5]").model.node(1).theta == doctest::Approx(std::log(3)));
}

TEST_CASE("a problem file reads the same as Windows saves it") {
  const TestFolder folder;
  const auto path = folder.write(
      "p.toml", "\uFEFFReference = [\"é\", \"b\"]\r\n\r\nPHI = 0.5 \r\nevidence = '''\r\nb > é\r\n'''\r\n");
  CHECK(format_problem(read_problem(path)) ==
        "format = 1\nreference = [\"é\", \"b\"]\nphi = 0.5\nevidence = [\"b > é\"]\n");
}

TEST_CASE("a bad problem names the cause and the line") {
  check_bad_problem("reference = ['a',\n'b',\n'a']\nphi = 1", "p.toml:3: duplicate item \"a\"");
  check_bad_problem("items = 3\nphy = 1", "p.toml:2: unknown key \"phy\"; did you mean \"phi\"?");
  check_bad_problem("items = 3\nphi = 1.5", "p.toml:2: phi is 1.5, but must be in (0, 1]");
  check_bad_problem("items = 3\nphi = 0", "p.toml:2: phi is 0");
  check_bad_problem("items = 3\nphi = nan", "p.toml:2: phi is nan");
  check_bad_problem("items = 3\ntheta = -1", "p.toml:2: theta is -1");
  check_bad_problem("items = 3\ntheta = 1\nphi = 1", "p.toml:3: both theta and phi");
  check_bad_problem("items = 3\nphi = [0.5]", "a list of 2");
  check_bad_problem("items = 3\nphi = 0,5", "p.toml:2: not valid TOML");
  check_bad_problem("items = 0\nphi = 1", "p.toml:1: items is 0");
  check_bad_problem("items = 3", "no dispersion");
  check_bad_problem("phi = 1", "no items");
  check_bad_problem("tree = '(a,b)1'\nphi = 1", "p.toml:2: phi cannot go with a tree");
  check_bad_problem("format = 2\nnew_key = 1", "later release");
  check_bad_problem("items = 3\nphi = 1\nevidence = '''\n1 > 2\n2 > 9\n'''", "p.toml:5: unknown item \"9\"");
  check_bad_problem("items = 3\nphi = 1\nevidence = [\n'1 > 2',\n'2 > 9']", "p.toml:5: unknown item");
  check_bad_problem("items = 3\nphi = 1\n# caf\xE9", "p.toml:3: this is not UTF-8");
  check_refusal<LimitError>([] { parse_problem("items = 1000001\nphi = 1"); }, "limit of 1,000,000");
}

TEST_CASE("a bad tree names the place and the mend") {
  check_bad_problem("tree = '(x,(a,b,c)1)1'", "at character 4, \"(a,b,c)1)1\": the tree is not binary");
  check_bad_problem("tree = '((a)1,b)1'", "remove its parentheses");
  check_bad_problem("tree = '((a,b)1,a)1'", "duplicate item \"a\"");
  check_bad_problem("tree = '(a,b)-0.5'", "swap the node's two children and write 0.5");
  check_bad_problem("tree = '(a,b)'", "expected this node's theta");
  check_bad_problem("tree = '(a:1,b:2)1'", "branch length");
  check_bad_problem("tree = '((a,b)1,c'", "never closed");
  check_bad_problem("tree = '(a,b)1,c'", "after the end");
}

TEST_CASE("models with odd names are written and read back exactly") {
  const int items = static_cast<int>(odd_names.size());
  const PartialOrder evidence(items, {{{8}, {1, 2}}, {{3}, {9}}});
  std::vector<double> thetas;
  std::vector<Model::Node> nodes;
  for (int k = 0; k + 1 < items; ++k) nodes.push_back({0, k + 1, thetas.emplace_back(k * 100.0 / 3)});
  check_round_trip({Model::mallows(items, 1e-12).with_names(odd_names), evidence});
  check_round_trip({Model::generalized_mallows(thetas).with_names(odd_names), evidence});
  check_round_trip({Model::tree(nodes).with_names(odd_names), evidence});
  for (const auto* toml :
       {"items = 4\nphi = 0.95", "items = 1\nphi = 1", "items = 3\ntheta = 1e6", "tree = 'a'"})
    check_round_trip(parse_problem(toml));
}

TEST_CASE("a tree may be as deep as it has leaves") {
  std::string tree = std::string(100000, '(') + "x";
  for (int leaf = 0; leaf < 100000; ++leaf) tree.append(",").append(std::to_string(leaf)).append(")0.5");
  const Problem problem = parse_problem("tree = '" + tree + "'");
  CHECK(problem.model.size() == 100001);
  CHECK(format_tree(problem.model) == tree + ';');
  const Problem mallows = parse_problem("items = 10000\nphi = 0.5");
  check_round_trip(parse_problem("tree = '" + format_tree(mallows.model) + "'"));
}

}  // namespace
}  // namespace mallownet::testing
