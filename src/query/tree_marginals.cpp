#include "query/piecewise.hpp"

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
  for (std::size_t p = 0; p < priced && cost.fits(limit); ++p) {
    const Question question = questions[priced == questions.size() ? p : random.bits() % questions.size()];
    const Cost one = question.row == question.later_row
                         ? rank_job(model, evidence, query.items[question.row], each).cost
                         : prepare_probability(model, with_inversion(evidence, query, question),
                                               {.memory_bytes = each.memory_bytes, .seconds = each.seconds})
                               .cost();
    cost = cost.then({one.seconds * questions.size() / priced, one.memory_bytes});
  }

  // Only a sample was priced, so each sweep is given twice the memory that the largest of those needs.
  const Cost typical{cost.seconds / questions.size(), 2 * cost.memory_bytes};
  return {
      cost, [&evidence, query, questions, typical](const Model& now, const Budget& budget) {
        const double log_evidence = log_probability(now, evidence, budget.share(0));
        Marginals result = blank_marginals(now, query);
        run_within_memory(
            std::vector(questions.size(), typical), budget.limit().memory_bytes, [&](std::size_t index, int) {
              const auto [row, later_row] = questions[index];
              const Resources share = budget.share(typical.seconds);
              if (row == later_row) {
                const auto job = rank_job(now, evidence, query.items[row], share.limit());
                share.require(job.cost, "the exact answer");
                std::ranges::copy(job.run(now, Budget(share, job.cost.seconds)), result.rank[row].begin());
              } else {
                const double log_joint =
                    log_probability(now, with_inversion(evidence, query, questions[index]), share);
                set_inversion(result, row, later_row, std::exp(log_joint - log_evidence));
              }
            });
        return result;
      }};
}

}  // namespace mallownet
