#include "verify/enumerate.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "support/contract.hpp"

namespace mallownet {
namespace {

// The sum of exp(-penalty), relative to its largest term so that it cannot underflow.
class WeightSum {
 public:
  void add(double penalty) {
    if (penalty < least_) sum_ *= std::exp(penalty - std::exchange(least_, penalty));
    sum_ += std::exp(least_ - penalty);
  }
  double log() const { return static_cast<double>(std::log(sum_) - least_); }

 private:
  double least_ = HUGE_VAL;
  long double sum_ = 0;
};

class Enumeration {
 public:
  Enumeration(const Model& model, const PartialOrder& evidence)
      : size_(model.size()),
        cost_(size_, std::vector<double>(size_)),
        report_penalty_(cost_),
        must_follow_(size_) {
    for (const auto& [winner, loser, count] : evidence.reports()) {
      report_penalty_[winner][loser] -= count * std::log1p(-model.noise());
      report_penalty_[loser][winner] -= count * std::log(model.noise());
    }
    for (int k = 0; k + 1 < size_; ++k)
      for (Item early = model.node(k).first; early <= k; ++early)
        for (Item late = k + 1; late <= model.node(k).last; ++late) cost_[late][early] = model.node(k).theta;
    for (const Chain& chain : evidence.chains())
      for (std::size_t g = 1; g < chain.size(); ++g)
        for (const Item winner : chain[g - 1])
          for (const Item loser : chain[g]) must_follow_[loser] |= 1U << winner;
    extend((1U << size_) - 1, 0, 0);
  }

  double log_probability() const { return allowed_.log() - all_.log(); }

 private:
  void extend(unsigned unranked, double penalty, double report_penalty) {
    if (unranked == 0) {
      all_.add(penalty);
      if (report_penalty < HUGE_VAL) allowed_.add(penalty + report_penalty);
    }
    for (Item item = 0; item < size_ && unranked != 0; ++item) {
      if ((unranked >> item & 1) == 0) continue;
      double more = 0;
      double more_report_penalty = (must_follow_[item] & unranked) == 0 ? 0 : HUGE_VAL;
      for (Item beaten = 0; beaten < size_; ++beaten) {
        if ((unranked >> beaten & 1) == 0) continue;
        more += cost_[item][beaten];
        more_report_penalty += report_penalty_[item][beaten];
      }
      extend(unranked ^ (1U << item), penalty + more, report_penalty + more_report_penalty);
    }
  }

  int size_;
  std::vector<std::vector<double>> cost_;            // [a][b], paid if a beats b.
  std::vector<std::vector<double>> report_penalty_;  // Likewise, -ln P(the reports on the two).
  std::vector<unsigned> must_follow_;
  WeightSum all_;
  WeightSum allowed_;
};

}  // namespace

double enumerated_log_probability(const Model& model, const PartialOrder& evidence) {
  misuse_if(model.size() > 12, "too many items to enumerate");
  if (!model.is_mixture()) return Enumeration(model, evidence).log_probability();
  WeightSum sum;
  for (const auto& [weight, tree, places] : model.clusters())
    sum.add(-std::log(weight) -
            Enumeration(tree, evidence.relabelled(places, tree.size())).log_probability());
  return sum.log();
}

}  // namespace mallownet
