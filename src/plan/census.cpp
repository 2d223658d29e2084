#include "plan/census.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <numbers>
#include <numeric>
#include <utility>

#include "numeric/random.hpp"
#include "numeric/spans.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// Ideals are counted by deciding on each item in turn, winners first. An item may be picked unless one of its
// winners was left out. So all that matters of the decisions so far is which items they have blocked, and
// decisions that block the same ones are counted together. Past `kinds` of them, a sample stands for the
// rest.
class Counter {
 public:
  // `growth` is the guess of how many times as many ideals one more unblocked item makes.
  Counter(const Lattice& lattice, std::size_t kinds, double growth)
      : lattice_(lattice),
        sets_(lattice.sets()),
        kinds_(kinds),
        log_growth_(std::log(growth)),
        blocked_(sets_.words) {}

  Census run(double enough) {
    constexpr double far_past = 1e9;  // So that a refusal tells a near miss from a hopeless case.
    for (int bit = lattice_.size() - 1; bit >= 0 && total()[0] <= far_past * enough; --bit) {
      decide(bit);
      merge_equal();
      if (prefixes_.size() > kinds_) thin();
    }
    // The sizes of the ideals are about normal.
    const auto [ideals, sizes, squares] = total();
    const double variance = std::max(squares / ideals - std::pow(sizes / ideals, 2), 0.0);
    Census census{ideals, ideals / std::sqrt(1 + 2 * std::numbers::pi * variance)};
    constexpr double most_samples = 96;
    const double samples = std::max(ideals / costs::ideals_per_sample / lattice_.size(), std::log2(ideals));

    for (int s = 0; s < std::min(samples, most_samples) && ideals <= enough; ++s) draw(census.samples);
    return census;
  }

 private:
  using Moments = std::array<double, 3>;  // The sums of 1, of the items picked, and of their square.
  struct Prefix {
    std::size_t at;  // In blocked_.
    Moments ways;
    int history;
  };
  // The decisions behind a prefix. Where two were merged, `share` of the ways come from `before`, and the
  // rest from `other`.
  struct History {
    int before;
    int picked_bit = -1;
    int other = -1;
    double share = 1;
  };

  int record(const History& history) {
    histories_.push_back(history);
    return int_size(histories_) - 1;
  }

  void draw(std::vector<Word>& samples) {
    samples.resize(samples.size() + sets_.words);
    for (int at = prefixes_[0].history; at >= 0;) {
      const History& history = histories_[at];
      if (history.picked_bit >= 0) SetOps::flip(&samples[samples.size() - sets_.words], history.picked_bit);
      at = random_.uniform() < history.share ? history.before : history.other;
    }
  }

  Moments total() const {
    Moments sum{};
    for (const Prefix& prefix : prefixes_) add_scaled(sum, 1, prefix.ways);
    return sum;
  }

  void decide(int bit) {
    std::vector<Word> blocked;
    std::vector<Prefix> prefixes;
    blocked.reserve(2 * prefixes_.size() * sets_.words);
    prefixes.reserve(2 * prefixes_.size());
    const auto extend = [&](const Prefix& prefix, const Moments& ways, int history) {
      prefixes.push_back({blocked.size(), ways, history});
      std::copy_n(&blocked_[prefix.at], sets_.words, std::back_inserter(blocked));
      return &blocked[prefixes.back().at];
    };
    for (const Prefix& prefix : prefixes_) {
      Word* left_out = extend(prefix, prefix.ways, prefix.history);
      if (SetOps::has(left_out, bit)) {
        SetOps::flip(left_out, bit);
        continue;
      }
      sets_.add(left_out, lattice_.losers(lattice_.item(bit)));
      const auto [ways, sizes, squares] = prefix.ways;
      extend(prefix, {ways, sizes + ways, squares + 2 * sizes + ways}, record({prefix.history, bit}));
    }
    blocked_ = std::move(blocked);
    prefixes_ = std::move(prefixes);
  }

  void merge_equal() {
    const auto less = [&](const Prefix& a, const Prefix& b) {
      return sets_.less(&blocked_[a.at], &blocked_[b.at]);
    };
    std::ranges::sort(prefixes_, less);
    for (std::size_t p = prefixes_.size(); p-- > 1;) {
      Prefix& kept = prefixes_[p - 1];
      if (less(kept, prefixes_[p])) continue;
      kept.history = record(
          {kept.history, -1, prefixes_[p].history, kept.ways[0] / (kept.ways[0] + prefixes_[p].ways[0])});
      add_scaled(kept.ways, 1, std::exchange(prefixes_[p].ways, {}));
    }
    std::erase_if(prefixes_, [](const Prefix& prefix) { return prefix.ways[0] == 0; });
  }

  // Systematic sampling, by the ideals that each prefix is predicted to lead to. One that is kept by chance
  // counts for more.
  void thin() {
    std::vector<double> importances;
    vectorised([&] {
      for (const Prefix& prefix : prefixes_)
        importances.push_back(std::log(prefix.ways[0]) - log_growth_ * sets_.count(&blocked_[prefix.at]));
    });
    const double top = std::ranges::max(importances);
    for (double& importance : importances) importance = std::exp(importance - top);
    const auto kept_at = [&](double scale) {
      return std::accumulate(importances.begin(), importances.end(), 0.0, [=](double sum, double importance) {
        return sum + std::min(importance * scale, 1.0);
      });
    };
    double scale = 1;
    for (int round = 0; round < 6; ++round) scale *= static_cast<double>(kinds_) / kept_at(scale);
    double credit = random_.uniform();
    for (std::size_t p = 0; p < prefixes_.size(); ++p) {
      const double chance = std::min(importances[p] * scale, 1.0);
      const bool kept = (credit += chance) >= 1;
      credit -= kept;
      for (double& moment : prefixes_[p].ways) moment = kept ? moment / chance : 0;
    }
    std::erase_if(prefixes_, [](const Prefix& prefix) { return prefix.ways[0] == 0; });
  }

  const Lattice& lattice_;
  SetOps sets_;
  std::size_t kinds_;
  double log_growth_;
  std::vector<Word> blocked_;
  std::vector<Prefix> prefixes_{{0, {1, 0, 0}, -1}};
  std::vector<History> histories_;
  Random random_{1};
};

}  // namespace

Census take_census(const Lattice& lattice, double enough) {
  constexpr double fewest_kinds = 32;
  constexpr double most_words = 1e5;  // This is over all the items, and bounds the time.
  constexpr double first_growth = 1.15;
  const double most_kinds = std::max(most_words / lattice.size() / lattice.sets().words, fewest_kinds);
  Census rough = Counter(lattice, fewest_kinds, first_growth).run(enough);
  const double kinds = std::min(rough.ideals / lattice.size() / costs::ideals_per_kind, most_kinds);
  if (kinds < 2 * fewest_kinds || rough.ideals > 4 * enough) return rough;
  return Counter(lattice, static_cast<std::size_t>(kinds), std::pow(rough.ideals, 1.0 / lattice.size()))
      .run(enough);
}

}  // namespace mallownet
