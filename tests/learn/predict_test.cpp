#include "mallownet/predict.hpp"

#include <doctest/doctest.h>

#include "estimate/coverage.hpp"
#include "estimate/random_evidence.hpp"
#include "learn/surveys.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;
using doctest::Approx;

namespace {

double mean_rank(const auto& truth, Item item, int items) {
  double mean = 0;
  for (int rank = 0; rank < items; ++rank) mean += rank * truth.rank[item][rank];
  return mean;
}

}  // namespace

TEST_CASE("expected ranks equal enumeration under any tree") {
  Random random(1);
  for (int m = 1; m <= 7; ++m) {
    const Model model = random_tree(m, random, [&] { return random.below(3) * random.uniform(); });
    const auto truth = posterior(model, PartialOrder(m));
    const std::vector<double> ranks = expected_ranks(model);
    for (Item item = 0; item < m; ++item) CHECK(ranks[item] == Approx(mean_rank(truth, item, m)));
  }
  CHECK(by_expected_rank(expected_ranks(Model::mallows(200, 0))) == identity(200));
}

TEST_CASE("predictions equal enumeration, voter by voter") {
  Random random(2);
  const int m = 6;
  const Model model = random_tree(m, random, [&] { return random.uniform(); });
  const Dataset data = surveys::ask(model, identity(m), 25, random, surveys::subsets(2, 3));
  const PartialOrder event(m, {{{4}, {1, 2}}});
  const std::vector<Prediction> all = predict(model, data, {.top = 2, .events = {event}, .next = true});
  const std::vector<Prediction> by_pairs = predict(model, data, {.next = true});
  for (std::size_t r = 0; r < data.rows.size(); ++r) {
    const PartialOrder& said = data.rows[r].order;
    const auto truth = posterior(model, said);
    for (Item item = 0; item < m; ++item) {
      CHECK(all[r].expected_ranks[item] == Approx(mean_rank(truth, item, m)));
      CHECK(by_pairs[r].expected_ranks[item] == Approx(mean_rank(truth, item, m)));
      CHECK(all[r].top[item] == Approx(truth.rank[item][0] + truth.rank[item][1]));
      for (Item other = 0; other < item; ++other)
        CHECK(std::abs(all[r].next->probability - 0.5) <= std::abs(truth.pairwise[item][other] - 0.5) + 1e-9);
    }
    CHECK(all[r].next->probability == Approx(truth.pairwise[all[r].next->first][all[r].next->second]));
    const double both =
        event.cycle_with(said).empty() ? posterior(model, event.joined(said)).log_probability : -HUGE_VAL;
    CHECK(all[r].events[0] == Approx(std::exp(both - truth.log_probability)));
  }
}

TEST_CASE("estimated predictions lie within their errors, in a catalogue and under a mixture") {
  Random random(3);
  const int m = 90;
  for (const Model& model : {Model::mallows(m, 0.06), random_evidence::two_clusters(m, 0.06, random)}) {
    Dataset data{"shopper", model.names()};
    data.add("60 > 20 > 75, 40 > 10");
    PredictOptions options{.top = 10, .events = {PartialOrder(m, {{{9}, {19}}})}, .next = true};
    const Prediction truth = predict(model, data, options)[0];
    options.approximate = {.effort = 0.02, .always_sample = true};
    const Prediction found = predict(model, data, options)[0];
    REQUIRE(!found.exact);
    Coverage coverage;
    for (const auto part :
         {&Expectations::expected_ranks, &Expectations::top, &Expectations::events, &Expectations::clusters})
      for (std::size_t i = 0; i < (truth.*part).size(); ++i)
        coverage.add((found.*part).at(i), (found.standard_error.*part).at(i), (truth.*part)[i]);
    CHECK(coverage.share() > 0.8);
    CHECK(coverage.worst < 5);
    CHECK(std::ranges::max(found.standard_error.expected_ranks) < 2);
    CHECK(std::abs(found.next->probability - 0.5) < 0.1);
  }
}
