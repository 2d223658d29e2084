#include "query/tree_marginals.hpp"

#include <algorithm>

#include "ranking/marginal_tables.hpp"
#include "sweep/insertion/insertion.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// One sweep: an item's rank if the rows are equal, and otherwise the inversion of two.
struct Question {
  int row;
  int later_row;
};

std::vector<Question> questions_of(const PartialOrder& evidence, const MarginalQuery& query) {
  const Relations relations(evidence, query.items);
  std::vector<Question> questions;
  for (int a = 0; a < std::ssize(query.items); ++a) {
    if (query.rank) questions.push_back({a, a});
    for (int b = a + 1; query.pairwise && b < std::ssize(query.items); ++b)
      if (!relations.comparable(relations.index[query.items[a]], relations.index[query.items[b]]))
        questions.push_back({a, b});
  }
  return questions;
}

PartialOrder with_inversion(const PartialOrder& evidence, const MarginalQuery& query, Question question) {
  return evidence.joined(
      PartialOrder(evidence.size(), {{{query.items[question.later_row]}, {query.items[question.row]}}}));
}

Job<std::vector<double>> rank_job(const Model& model, const PartialOrder& evidence, Item item,
                                  const Cost& limit) {
  return insertion_rank(model, Relations(evidence, {item}), item, limit);
}

}  // namespace

Job<Marginals> marginals_by_repeated_sweeps(const Model& model, const PartialOrder& evidence,
                                            const MarginalQuery& query, const Cost& limit) {
  constexpr std::size_t questions_priced = 12;
  const std::vector<Question> questions = questions_of(evidence, query);
  const std::size_t priced = std::min(questions.size(), questions_priced);
  const Cost each{limit.seconds * priced / std::max<std::size_t>(questions.size(), 1), limit.memory_bytes};
  Cost cost;
  Random random(0);
  for (std::size_t p = 0; p < priced && fits(cost, limit); ++p) {
    const Question question = questions[priced == questions.size() ? p : random.bits() % questions.size()];
    const Cost one = question.row == question.later_row
                         ? rank_job(model, evidence, query.items[question.row], each).cost
                         : probability_cost(model, with_inversion(evidence, query, question),
                                            {each.memory_bytes, each.seconds});
    cost = {cost.seconds + one.seconds * questions.size() / priced,
            std::max(cost.memory_bytes, one.memory_bytes)};
  }

  return {cost, [&model, &evidence, query, questions, cost](Meter& meter) {
            const Resources resources{meter.memory_bytes(), HUGE_VAL};
            const double log_evidence = log_probability(model, evidence, resources);
            Marginals result = blank_marginals(model, query);
            const auto answer = [&](std::size_t index) {
              const auto [row, later_row] = questions[index];
              if (row == later_row) {
                const auto job =
                    rank_job(model, evidence, query.items[row], {resources.seconds, resources.memory_bytes});
                Meter own(job.cost, resources);
                std::ranges::copy(job.run(own), result.rank[row].begin());
              } else {
                const double log_joint =
                    log_probability(model, with_inversion(evidence, query, questions[index]), resources);
                set_inversion(result, row, later_row, std::exp(log_joint - log_evidence));
              }
              meter.advance(cost.seconds / questions.size());
            };
            if (2 * cost.memory_bytes * thread_count() < resources.memory_bytes) {
              parallel_for(questions.size(), answer);
            } else {
              for (std::size_t index = 0; index < questions.size(); ++index) answer(index);
            }
            return result;
          }};
}

}  // namespace mallownet
