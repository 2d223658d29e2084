#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "learn/candidate.hpp"
#include "learn/moments.hpp"
#include "learn/rows.hpp"
#include "mallownet/score.hpp"
#include "numeric/random.hpp"
#include "support/contract.hpp"
#include "support/text.hpp"

// Both checks put a voter's questions to rankings that are drawn from the model. A statement's question is
// its set of items and the sizes of its groups: "rank these", "pick the best three", "which of the two".
namespace mallownet {
namespace {

// The answer to the statement's question from a ranking in which item i has rank[i].
Chain answer(Chain statement, std::span<const int> rank) {
  Group items = flattened(statement);
  std::ranges::sort(items, {}, [&](Item item) { return rank[item]; });
  auto next = items.begin();
  for (Group& group : statement) {
    for (Item& item : group) item = *next++;
    std::ranges::sort(group);
  }
  return statement;
}

// A whole row's answers. Each report is wrong with the probability `noise`.
PartialOrder answers(const PartialOrder& row, std::span<const int> rank, double noise, Random& random) {
  std::vector<Chain> chains = row.chains();
  for (Chain& statement : chains) statement = answer(std::move(statement), rank);
  std::vector<Report> reports;
  for (const auto& [a, b, count] : row.reports())
    for (int time = 0; time < count; ++time)
      reports.push_back((rank[a] < rank[b]) != (random.uniform() < noise) ? Report{a, b} : Report{b, a});
  return PartialOrder(row.size(), std::move(chains), std::move(reports));
}

// Each as the rank of each item.
std::vector<std::vector<int>> draw_ranks(const Model& model, std::size_t count, std::uint64_t seed,
                                         const Resources& resources) {
  std::vector<Ranking> draws =
      sample(model, PartialOrder(model.size()), count, seed, {resources.memory_bytes, resources.seconds});
  for (Ranking& draw : draws) draw = places_in(draw);
  return draws;
}

void count_pairs(Matrix& beats, const Chain& statement, double voters) {
  for (auto better = statement.begin(); better != statement.end(); ++better)
    for (auto worse = better + 1; worse != statement.end(); ++worse)
      for (const Item a : *better)
        for (const Item b : *worse) beats[a][b] += voters;
}

struct Asked {
  double voters = 0;
  double statements = 0;
};

// Where items may tie, whether two are compared depends on the ranking. So those questions are simulated, far
// more often than they were asked.
Matrix expected_wins(const Model& model, const std::map<Chain, Asked>& questions, const Matrix& reports,
                     std::uint64_t seed, const Resources& resources) {
  constexpr double draws_for_a_voter = 100;
  const int m = model.size();
  const Matrix prior = marginals(model, PartialOrder(m), {.rank = false}, resources).pairwise;
  std::vector<std::vector<int>> pool;
  std::size_t next = 0;
  Matrix wins(m, m);
  for (Item a = 0; a < m; ++a)
    for (Item b = 0; b < m; ++b)
      wins[a][b] = (reports[a][b] + reports[b][a]) * (model.noise() + (1 - 2 * model.noise()) * prior[a][b]);
  const Budget budget(resources, static_cast<double>(questions.size()));
  for (const auto& [question, asked] : questions) {
    budget.advance(1);
    if (mentions_in(question) == question.size()) {  // It has no ties.
      for (const Group& a : question)
        for (const Group& b : question) wins[a[0]][b[0]] += a == b ? 0 : asked.voters * prior[a[0]][b[0]];
      continue;
    }
    if (pool.empty()) pool = draw_ranks(model, std::clamp(10'000'000 / m, 1000, 500'000), seed, resources);
    const double draws =
        std::min(draws_for_a_voter * std::max(asked.voters, asked.statements), 1.0 * pool.size());
    for (int draw = 0; draw < std::floor(draws); ++draw)
      count_pairs(wins, answer(question, pool[next++ % pool.size()]), asked.voters / std::floor(draws));
  }
  return wins;
}

UsualRow place_among(double own, std::span<const double> drawn) {
  Moments moments;
  double no_likelier = 1;  // The voter counts as one more draw.
  for (const double other : drawn) {
    moments.add(other);
    no_likelier += other <= own + 1e-9;
  }
  return {moments.mean, std::sqrt(moments.variance()), no_likelier / (moments.count + 1)};
}

}  // namespace

std::vector<PairShare> pair_shares(const Model& model, const Dataset& given, std::uint64_t seed,
                                   const Resources& resources) {
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const int m = model.size();
  resources.require({.memory_bytes = (4.0 * sizeof(double) + sizeof(PairShare) / 2.0) * m * m},
                    data.source + ": the table of pairs");
  const Ranking reference = all_items(m);
  Matrix observed(m, m);
  for (const Row& row : data.rows)
    for (const auto& [winner, loser, count] : row.order.reports())
      observed[winner][loser] += count * row.count;
  const Matrix reports = observed;
  std::map<Chain, Asked> questions;
  for (const Row& row : data.rows)
    for (const Chain& statement : row.order.chains()) {
      count_pairs(observed, statement, row.count);
      Asked& asked = questions[answer(statement, reference)];
      asked = {asked.voters + row.count, asked.statements + 1};
    }
  const Matrix expected = expected_wins(model, questions, reports, seed, resources);

  std::vector<PairShare> shares;
  for (Item a = 0; a < m; ++a)
    for (Item b = a + 1; b < m; ++b) {
      const double comparisons = observed[a][b] + observed[b][a];
      if (comparisons == 0) continue;
      const double share = expected[a][b] / (expected[a][b] + expected[b][a]);
      shares.push_back({a, b, comparisons, observed[a][b] / comparisons, share,
                        std::sqrt(share * (1 - share) / comparisons)});
    }
  return shares;
}

std::vector<UsualRow> usual_rows(const Model& model, const Dataset& given, const Score& scored,
                                 const UsualOptions& options, const Resources& resources) {
  misuse_if(scored.rows.size() != given.rows.size(), "the score is of other data");
  if (options.draws < 2) throw InputError("what is usual takes at least 2 draws");
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const int m = model.size();
  const Ranking reference = all_items(m);
  Random random(~options.seed);
  Dataset questions{data.source, model.names()};
  for (const Row& row : data.rows)
    questions.rows.push_back({answers(row.order, reference, 0, random), 1, row.voter, row.line});
  const DistinctRows distinct(questions);
  resources.require(
      {.memory_bytes = 1.0 * sizeof(double) * options.draws * static_cast<double>(distinct.size())},
      data.source + ": holding the draws");

  // A round asks each set of questions once, of a ranking of its own.
  Matrix drawn(distinct.size(), options.draws);
  const Budget budget(resources, options.draws);
  for (int round = 0; round < options.draws; ++round) {
    const auto ranks = draw_ranks(model, distinct.size(), Random(options.seed, round).bits(), resources);
    Dataset simulated{data.source + ", answered afresh", model.names()};
    for (std::size_t q = 0; q < distinct.size(); ++q) {
      const Row& row = *distinct.rows[q];
      simulated.rows.push_back({answers(row.order, ranks[q], model.noise(), random), 1, row.voter, row.line});
    }
    const Score values = score(model, simulated, options.scoring, budget.share(1));
    for (std::size_t q = 0; q < distinct.size(); ++q) drawn[q][round] = values.rows[q].log_probability;
  }
  std::vector<UsualRow> usual;
  for (std::size_t r = 0; r < data.rows.size(); ++r)
    usual.push_back(place_among(scored.rows[r].log_probability, drawn[distinct.kind_of_row[r]]));
  return usual;
}

}  // namespace mallownet
