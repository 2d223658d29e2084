// What a compiled network says of its variables must be true.
#include <doctest/doctest.h>

#include <map>
#include <regex>
#include <set>

#include "fixtures/odd_names.hpp"
#include "fixtures/random_problems.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/solve.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

constexpr std::array constructions{Encoding::insertion, Encoding::selection, Encoding::paper};

// The items are A, B, C and so on, so every capital in a meaning is one.
Problem lettered_problem(int items, Random& random) {
  std::vector<std::string> letters(items);
  for (Item item = 0; item < items; ++item) letters[item].push_back(static_cast<char>('A' + item));
  return {random_model(items, random).with_names(letters), random_order(items, random, 5)};
}

std::vector<Item> letters_in(const std::string& text) {
  std::vector<Item> items;
  for (const unsigned char c : text)
    if (std::isupper(c) != 0) items.push_back(c - 'A');
  return items;
}

// Reads a meaning as a person would, and gives the state that a ranking is in. Empty if it is of another
// kind.
using Reader = std::function<std::string(const std::vector<int>& rank)>;

int rank_of(const std::string& subject, const std::vector<int>& rank) {
  std::set<int> ranks;
  for (const Item item : letters_in(subject)) ranks.insert(rank[item]);
  return subject.starts_with("the worst") ? *ranks.rbegin() : *ranks.begin();
}

int count_above(const std::string& list, const std::string& subject, const std::vector<int>& rank,
                const Group& piece) {
  int count = 0;
  for (Item item = letters_in(list).front(); item <= letters_in(list).back(); ++item)
    if (!list.starts_with("this piece's") || std::ranges::count(piece, item) > 0)
      count += rank[item] < rank_of(subject, rank);
  return count;
}

std::pair<std::string, Reader> reader_of(const std::string& meaning, const Group& piece) {
  static const std::map<std::string, std::regex> kinds{
      {"slot", std::regex("where ([A-Z]) lands among ([^,]*)")},
      {"position", std::regex("the position of (.*) among ([^,]*)")},
      {"flag", std::regex("whether ([A-Z]) (?:lands above|beats) (.*)")},

      {"rank", std::regex("the final rank of (.*)()")}};
  for (const auto& [name, pattern] : kinds)
    if (std::smatch parts;
        std::regex_match(meaning, parts, pattern) && meaning.find("stand-in") == std::string::npos)
      return {name,
              [piece, kind = name, a = parts.str(1),
               b = parts.str(2)](const std::vector<int>& rank) -> std::string {
                if (kind == "flag") return rank_of(a, rank) < rank_of(b, rank) ? "yes" : "no";

                return kind == "rank" ? 'r' + std::to_string(1 + rank_of(a, rank))
                                      : 'p' + std::to_string(1 + count_above(b, a, rank, piece));
              }};
  return {};
}

std::map<std::string, double> enumerated(const Problem& problem, const Reader& read) {
  std::map<std::string, double> weights;
  double total = 0;
  Ranking ranking = identity(problem.model.size());
  do {
    if (!obeys(ranking, problem.evidence)) continue;
    const double weight = std::exp(-penalty(problem.model, ranking));
    weights[read(ranks_of(ranking))] += weight;
    total += weight;
  } while (std::ranges::next_permutation(ranking).found);
  for (auto& [state, weight] : weights) weight /= total;
  return weights;
}

TEST_CASE("each state has the posterior probability of what its label and its variable's meaning say") {
  Random random(31);
  std::map<std::string, int> tested;
  for (int trial = 0; trial < 500; ++trial) {
    const Problem problem = lettered_problem(3 + random.below(4), random);
    CompileOptions options{trial % 4 == 0 ? Encoding::paper : Encoding::insertion};
    if (trial % 5 == 0) options.ranks = {1};
    if (trial % 7 == 0) options.pairs = {{2, 0}};
    const Compiled compiled = compile(problem, options);
    const Network& network = compiled.network;
    const Solution solution = solve(network, Task::marginals);
    for (int v = 0; v < std::ssize(network.variables); ++v) {
      const Variable& variable = network.variables[v];
      const auto piece = std::ranges::upper_bound(compiled.pieces, v, {}, &PieceSummary::end_variable);
      const auto found = reader_of(variable.meaning, piece->items);
      if (!found.second) continue;
      ++tested[found.first];
      INFO(format_problem(problem), variable.meaning, " in trial ", trial);
      auto truth = enumerated(problem, found.second);
      for (int state = 0; state < variable.size; ++state)
        REQUIRE(std::abs(solution.marginals[v][state] - truth[variable.state_name(state)]) < 1e-11);
    }
  }
  for (const char* kind : {"slot", "position", "flag", "rank"}) CHECK(tested[kind] > 10);
}

// Counts appear only beyond the reach of enumeration.
TEST_CASE("the mean of a count is the sum of its items' chances to land above") {
  const std::regex pattern(R"(how many of the \d+ items from (\d+) to (\d+) land above (\d+))");
  int tested = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const Problem problem = generate_problem("subranking", 16, 3, seed);
    const Network network = compile(problem, {Encoding::insertion, {seed % 16}}).network;
    for (std::size_t v = 0; v < network.variables.size(); ++v) {
      const Variable& variable = network.variables[v];
      std::smatch parts;
      if (!std::regex_match(variable.meaning, parts, pattern)) continue;
      ++tested;
      const Matrix beats = marginals(problem.model, problem.evidence).pairwise;
      double mean = 0;
      for (Item item = std::stoi(parts[1]) - 1; item < std::stoi(parts[2]); ++item)
        mean += beats[item][std::stoi(parts[3]) - 1];
      const std::vector<double> found = solve(network, Task::marginals).marginals[v];
      for (int state = 0; state < variable.size; ++state)
        mean -= std::stoi(variable.state_name(state).substr(1)) * found[state];
      REQUIRE(std::abs(mean) < 1e-10);
    }
  }
  CHECK(tested > 0);
}

TEST_CASE("selection's states are labelled with their sets") {
  const Problem problem =
      parse_problem("reference = ['a', 'b', 'c', 'd']\nphi = 0.5\nevidence = 'd>a, c>b, d>b'");
  const Network network = compile(problem, {Encoding::selection}).network;
  const auto [v, table] = table_of(network, "top_2_of_a_to_d");
  const std::vector<std::string>& states = network.variables[v].states;
  CHECK(std::set(states.begin(), states.end()) == std::set<std::string>{"set_a_and_d", "set_c_and_d"});
  // The allowed rankings are dacb, dcab, dcba, cdab and cdba, with 4, 5, 6, 4 and 5 inversions.
  const auto first = std::ranges::find(states, "set_a_and_d") - states.begin();
  CHECK(solve(network, Task::marginals).marginals[v].at(first) == doctest::Approx(4.0 / 13));
}

TEST_CASE(
    "names are plain words, and no two names, meanings or states are alike, whatever the items are called") {
  const std::regex plain("[A-Za-z][A-Za-z0-9_]*");
  Random random(32);
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<std::string> names = testing::odd_names;
    names.insert(names.end(), {"a b", "a-b", "a_b_2", "item7", "slot_a_b", std::string(300, 'x')});
    std::vector<std::string> picked;
    for (const Item item : shuffled(static_cast<int>(names.size()), random))
      if (picked.size() < 8) picked.push_back(names[item]);
    const Problem problem{random_model(8, random).with_names(picked), random_order(8, random, 5)};
    std::set<std::string> seen;
    for (const Variable& variable :
         compile(problem, {constructions[trial % 3], {3}, {{1, 2}}, trial % 5 == 0}).network.variables) {
      INFO(variable.name, ": ", variable.meaning);
      REQUIRE(std::regex_match(variable.name, plain));
      REQUIRE(variable.name.size() < 200);
      REQUIRE(seen.insert(variable.name).second);
      REQUIRE(seen.insert(variable.meaning).second);
      const std::vector<std::string> states = variable.state_names();
      REQUIRE(std::set(states.begin(), states.end()).size() == variable.size);
      for (const std::string& state : states) REQUIRE(std::regex_match(state, plain));
    }
  }
}

TEST_CASE("a piece has a hidden variable for each item that its evidence names, but one") {
  Random random(33);
  for (int trial = 0; trial < 1500; ++trial) {
    const Problem problem = lettered_problem(2 + random.below(9), random);
    const Compiled compiled = compile(problem, {constructions[trial % 3]});
    INFO(format_problem(problem), name_of(constructions[trial % 3]));
    for (int start = 0; const PieceSummary& piece : compiled.pieces) {
      std::set<Item> named;
      for (const Chain& chain : piece.evidence.chains())
        for (const Group& group : chain) named.insert(group.begin(), group.end());
      const auto observed = std::ranges::count_if(compiled.network.observations, [&](Observation seen) {
        return seen.variable >= start && seen.variable < piece.end_variable;
      });
      REQUIRE(piece.end_variable - start - observed >= std::ssize(named) - 1);
      start = piece.end_variable;
    }
  }
}

}  // namespace
}  // namespace mallownet
