#include "estimate/samplers.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "numeric/semiring.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

constexpr int moves_per_item = 2;

using Entry = std::uint16_t;

// How one item stands to each of the others.
template <class S>
struct Standing {
  Item item;
  bool is_free;
  std::vector<double> gain;        // In log weight, as the item moves down past the other.
  std::vector<S> factor;           // exp(gain)
  std::vector<std::int8_t> limit;  // -1 if the other must come before, and 1 if after.

  Standing(const Model& model, const Relations& relations, Item own)
      : item(own),
        is_free(relations.index[own] < 0),
        gain(model.size()),
        factor(model.size()),
        limit(model.size()) {
    const auto fill = [&](Item first, Item last, double value) {
      std::fill(&gain[first], &gain[last] + 1, value);
      std::fill(&factor[first], &factor[last] + 1, from_log<S>(value));
    };
    if (model.has_one_theta()) {
      fill(0, item, model.node(0).theta);
      fill(item, model.size() - 1, -model.node(0).theta);
    } else {
      model.for_each_earlier(item, fill);
      model.for_each_later(item, [&](Item first, Item last, double theta) { fill(first, last, -theta); });
    }
    if (is_free) return;
    for_each_bit(relations.winners[relations.index[item]].all,
                 [&](int other) { limit[relations.linked[other]] = -1; });
    for_each_bit(relations.losers[relations.index[item]].all,
                 [&](int other) { limit[relations.linked[other]] = 1; });
  }
};

}  // namespace

template <class S>
class GrowingSampler::Population {
 public:
  Population(const GrowingSampler& sampler, std::size_t particles, Random& random)
      : sampler_(sampler),
        random_(random),
        stride_(sampler.model_.size()),
        lists_(particles * stride_),
        spare_(lists_.size()),
        log_weights_(particles),
        totals_(stride_) {}

  double run(std::vector<Ranking>* draws) {
    for (const Item item : sampler_.order_) {
      add(Standing<S>(sampler_.model_, sampler_.relations_, item));
      resample(size_ == stride_);
      for (int m = 0; m < (size_ < stride_ ? moves_per_item : draws ? stride_ : 0); ++m)
        move(Standing<S>(sampler_.model_, sampler_.relations_,
                         sampler_.order_[size_ < stride_ ? random_.below(size_) : m]));
    }
    for (std::size_t p = 0; draws && p < log_weights_.size(); ++p)
      draws->emplace_back(list(p), list(p) + size_);
    return log_total_;
  }

 private:
  Entry* list(std::size_t particle) { return &lists_[particle * stride_]; }

  // Puts the item into a list of `size` others, at a slot from `first` on. Returns the slots' weight relative
  // to that one.
  S insert(const Standing<S>& standing, Entry* entries, int size, int first) {
    S weight = from_log<S>(0);
    S total = totals_[0] = weight;
    int last = first;
    for (; last < size && standing.limit[entries[last]] == 0; ++last) {
      weight *= standing.factor[entries[last]];
      totals_[last + 1 - first] = total += weight;
    }
    const int slot = first + static_cast<int>(pick<S>(std::span(totals_).first(last + 1 - first), random_));
    std::copy_backward(entries + slot, entries + size, entries + size + 1);
    entries[slot] = static_cast<Entry>(standing.item);
    return total;
  }

  static int first_slot(const Standing<S>& standing, const Entry* entries, int from) {
    if (standing.is_free) return 0;
    while (from > 0 && standing.limit[entries[from - 1]] >= 0) --from;
    return from;
  }

  void add(const Standing<S>& standing) {
    for (int i = 0; i < size_; ++i)
      log_total_ -= std::max(standing.gain[sampler_.order_[i]], 0.0);  // At the top.
    for (std::size_t p = 0; p < log_weights_.size(); ++p) {
      const int first = first_slot(standing, list(p), size_);
      double passed = 0;
      for (int i = 0; i < first; ++i) passed += standing.gain[list(p)[i]];
      log_weights_[p] += passed + log(insert(standing, list(p), size_, first));
    }
    ++size_;
  }

  void move(const Standing<S>& standing) {
    for (std::size_t p = 0; p < log_weights_.size(); ++p) {
      Entry* entries = list(p);
      Entry* found = std::find(entries, entries + size_, standing.item);
      std::copy(found + 1, entries + size_, found);
      insert(standing, entries, size_ - 1, first_slot(standing, entries, static_cast<int>(found - entries)));
    }
  }

  // Systematic resampling, once the weights are worth under `enough` of as many equal ones.
  void resample(bool regardless) {
    constexpr double enough = 0.7;
    const double top = std::ranges::max(log_weights_);
    weights_.resize(log_weights_.size());
    std::ranges::transform(log_weights_, weights_.begin(), [&](double w) { return std::exp(w - top); });
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    const double mean = total / weights_.size();
    if (!regardless &&
        total * mean > enough * std::inner_product(weights_.begin(), weights_.end(), weights_.begin(), 0.0))
      return;

    log_total_ += top + std::log(mean);
    double ahead = weights_[0] - random_.uniform() * mean;
    for (std::size_t to = 0, from = 0; to < weights_.size(); ++to, ahead -= mean) {
      while (ahead <= 0 && from + 1 < weights_.size()) ahead += weights_[++from];
      std::copy_n(list(from), size_, &spare_[to * stride_]);
    }
    lists_.swap(spare_);
    std::ranges::fill(log_weights_, 0);
  }

  const GrowingSampler& sampler_;
  Random& random_;
  int stride_;
  int size_ = 0;
  std::vector<Entry> lists_;
  std::vector<Entry> spare_;
  std::vector<double> log_weights_;
  std::vector<double> weights_;
  std::vector<S> totals_;
  double log_total_ = 0;
};

GrowingSampler::GrowingSampler(const Model& model, const Relations& relations)
    : model_(model), relations_(relations), order_(all_items(model.size())) {
  // Multiples of the golden ratio leave no long stretch of the reference empty.
  std::ranges::sort(order_, {},
                    [&](Item item) { return std::pair(relations.index[item] < 0, item * 0x9E3779B9U); });
}

double GrowingSampler::seconds_per_particle() const {
  return (1 + moves_per_item) * model_.size() *
         (costs::growing_insertion + costs::growing_slot * model_.size());
}

double GrowingSampler::bytes_per_particle() const {
  return 2.0 * (model_.size() * sizeof(Entry) + sizeof(double));
}

double GrowingSampler::run(std::size_t particles, Random& random, std::vector<Ranking>* draws) const {
  const double steepest = std::ranges::max(model_.nodes(), {}, &Model::Node::theta).theta;
  const double log_total = -steepest * model_.size() > least_safe_log
                               ? Population<double>(*this, particles, random).run(draws)
                               : Population<Wide>(*this, particles, random).run(draws);
  return log_total + ranking_log_probability(model_, all_items(model_.size()));  // Which has weight 1.
}

}  // namespace mallownet
