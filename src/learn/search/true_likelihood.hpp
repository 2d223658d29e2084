#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "learn/search/likelihood.hpp"

namespace mallownet {

/// The clusters as one model. A single one stays as it is.
Candidate joined(const Dataset& data, const Mixture& mixture);

/// The likelihood by inference on each row: exact, or estimated where the options allow that.
class TrueLikelihood : public Likelihood {
 public:
  using Likelihood::Likelihood;

  /// Plans a sample of the rows, and predicts the seconds that `total` needs for all of them. It must come
  /// before any other call for a new family. Throws LimitError if a row is beyond `seconds` or the memory.
  double price(const Mixture& mixture, double seconds);
  /// Predicts the time of one cluster's `terms`.
  double seconds() const { return seconds_; }
  /// Whether `terms` are rough estimates, which serve only to tune the parameters.
  bool is_rough() const { return rough_.has_value(); }

  /// Scores as many rows as the predicted `seconds` and the guard allow, and estimates the rest from those.
  /// The log-likelihood is NaN if it could not be had.
  Score total(const Mixture& mixture, double seconds, const Budget& guard);

  /// Whether an estimate is worth advising. It tries the rows that name the most items, which are the ones
  /// that exact inference is likeliest to leave to the estimator.
  bool is_estimable(const Mixture& mixture) const;

  Criterion criterion(const Mixture& mixture, Voters voters) override;
  RowTerms terms(const Candidate& cluster, Voters voters) override;
  Matrix residuals(const Candidate& cluster, Voters voters) override;
  /// Walks single items along their orders.
  double move_items(Mixture& mixture, Voters voters, const Clock& stage) override;

 private:
  struct Plans {
    std::vector<std::optional<Prepared<Gradient>>> queries;
    std::vector<Cost> costs;
  };
  struct Known {
    Candidate cluster;
    RowTerms terms;
    std::shared_ptr<const Plans> plans;
  };

  Resources resources() const { return clock_.guard().share(0, {limit_, HUGE_VAL}); }
  // Each row gets at least a hundredth of the effort, however many there are.
  std::optional<EstimateOptions> estimates() const {
    constexpr std::size_t most_sharers = 300;
    return shared_among(std::min(data_.rows.size(), most_sharers), options_.approximate);
  }
  std::vector<double> logs_of(const Ranking& order, const Model& model, const DistinctRows& rows) const;
  std::shared_ptr<const Plans> plan(const Candidate& cluster) const;
  // Both fill in a row of derivatives for each row, and return the rows' ln P.
  std::vector<double> by_plans(const Plans& plans, const Model& model, Matrix& gradients) const;
  std::vector<double> by_differences(const Candidate& cluster, Matrix& gradients) const;

  double limit_ = 0;
  double total_seconds_ = 0;
  double seconds_ = 0;
  bool reuses_plans_ = false;
  std::optional<EstimateOptions> rough_;
  std::deque<Known> recent_;  // A step often changes one cluster alone, or only its weight.
};

}  // namespace mallownet
