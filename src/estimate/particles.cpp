#include "estimate/particles.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

#include "numeric/quick_math.hpp"
#include "numeric/vectorised.hpp"
#include "numeric/wide.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

// Each state's weight is an unbiased estimate of the exact sweep's, since whatever is kept by chance has its
// weight divided by that chance. With the guide's lookahead, a weight gives the state's share of the answer.
// A heavy state tries many picks, a light one is mostly dropped, and those between go on as they are, which
// adds no noise. Equal states merge, so a narrow problem is covered whole.
namespace mallownet {
namespace {

constexpr int lanes = Guide::lanes;
constexpr double picked = HUGE_VAL;   // An item that is picked has this penalty.
constexpr float blocker = -0x1p100F;  // Added to an item's log rate for each leader that is left.
constexpr double light = -1.1;        // A state that is worth less than this, as a logarithm, may be dropped.
constexpr double heavy = 0.7;         // One that is worth more makes several picks.
constexpr double boundless = 100;     // One that is worth this makes every pick.

// A set of picked items.
struct State {
  std::uint64_t hash;  // The sum of their random keys, which stands for the set.
  Wide weight;
  double lookahead;
  int parent;  // The row of a state that has all but `item`.
  Item item;
  int last_way = -1;
};

// One of the picks that led to a state.
struct Way {
  Item item;
  int from;     // The last way of the state before.
  int earlier;  // The way to the same state that was found before this one.
  float share;  // This way has that share of its own weight and all earlier ones'.
};

// By item, for each state that is expanded.
struct Rows {
  std::vector<double> penalties;
  std::vector<float> blocks;
};

class Particles {
 public:
  Particles(const Guide& guide, End end, double particles, Random& random)
      : course_(guide.course(end)),
        size_(guide.size()),
        width_(course_.penalty.columns()),
        particles_(particles),
        random_(random),
        cut_(-std::log(particles)),
        chains_(guide.chains()),
        keys_(size_),
        rates_(width_) {
    std::ranges::generate(keys_, [&] { return random.bits(); });
    rows_ = {course_.opening_penalties, std::vector<float>(width_)};
    std::fill(rows_.penalties.begin() + size_, rows_.penalties.end(), picked);
    for (const auto& followers : course_.followers)
      for (const Item follower : followers) rows_.blocks[follower] += blocker;
  }

  // The total weight of the rankings.
  Wide run(const Budget& budget) {
    const double seconds_per_level = particles_ * particle_cost(size_).seconds / size_;
    vectorised([&] {
      expand({0, 1, 0, 0, 0}, 0, 0, chains_ <= particles_ ? std::exp(boundless) : particles_);
    });
    for (int level = 1; level < size_; ++level) {
      vectorised([&] { advance(level); });
      budget.advance(seconds_per_level);
    }
    return next_[0].weight;
  }

  // In the order of picking.
  Ranking draw() {
    Ranking order(size_);
    int way = next_[0].last_way;
    for (int level = size_ - 1; level >= 0; --level) {
      while (ways_[way].earlier >= 0 && random_.uniform() >= ways_[way].share) way = ways_[way].earlier;
      order[level] = ways_[way].item;
      way = ways_[way].from;
    }
    return order;
  }

 private:
  void advance(int level) {
    states_.swap(next_);
    next_.clear();
    index_.clear();
    std::swap(rows_, old_rows_);
    set_shares();
    move_cut();
    const bool all_fit = states_.size() * chains_ <= particles_;

    int row = 0;
    double credit = random_.uniform();
    for (std::size_t s = 0; s < states_.size(); ++s) {
      State& state = states_[s];
      const double log_worth = all_fit ? boundless : std::min(shares_[s] - cut_, boundless);
      if (log_worth < light) {
        const double worth = quick_exp(static_cast<float>(log_worth));
        if ((credit += worth) < 1) continue;
        credit -= 1;
        state.weight /= worth;
      }
      fill_row(state, row);

      expand(state, row++, level, log_worth > heavy ? std::exp(log_worth) : 1);
    }
  }

  // The logarithm of each state's guessed share of the answer.
  void set_shares() {
    shares_.clear();
    for (const State& state : states_) shares_.push_back(log(state.weight) + state.lookahead);
    const double top = std::ranges::max(shares_);
    double total = 0;
    for (const double share : shares_) total += quick_exp(static_cast<float>(share - top));
    for (const double log_total = top + std::log(total); double& share : shares_) share -= log_total;
  }

  // Adjusts the share that is worth one particle, so that about `particles_` states are kept. Where the
  // shares fall off steeply it gets very small, and the states then cover nearly all the weight.
  void move_cut() {
    const auto load = [&] {
      double kept = 0;
      for (const double share : shares_)
        kept += share - cut_ < light ? quick_exp(static_cast<float>(share - cut_)) : 1;
      return kept / particles_;
    };
    const double shallowest = -std::log(particles_);
    const double deepest = std::ranges::min(shares_);
    const auto deepen = [&](double now) {
      cut_ += std::log(std::max(now, 0.3)) * (1 + (shallowest - cut_) / 3);
    };
    double now = load();
    if (now < 0.8) {
      // Past the lightest state it goes a step at a time, since the next level can be many times larger.
      for (deepen(now); cut_ > deepest && (now = load()) < 0.8;) deepen(now);
      cut_ = std::max(cut_, 2 * deepest + shallowest - boundless);
    }
    for (double step = 0.2; cut_ < shallowest && load() > 1.25; step *= 1.3)
      cut_ = std::min(cut_ + step, shallowest);
  }

  void fill_row(const State& state, int row) {
    if (const std::size_t needed = (row + std::size_t{1}) * width_; rows_.penalties.size() < needed) {
      rows_.penalties.resize(needed);
      rows_.blocks.resize(needed);
    }
    const std::span penalties = row_of(rows_.penalties, row);
    const std::span blocks = row_of(rows_.blocks, row);
    const std::span old_penalties = row_of(old_rows_.penalties, state.parent);
    std::transform(old_penalties.begin(), old_penalties.end(), course_.penalty[state.item].begin(),
                   penalties.begin(), std::minus());
    std::ranges::copy(row_of(old_rows_.blocks, state.parent), blocks.begin());
    penalties[state.item] = picked;
    for (const Item follower : course_.followers[state.item]) blocks[follower] -= blocker;
  }

  // Makes each pick with a chance in proportion to its rate, or for certain, so that about `wanted` are made.
  void expand(const State& state, int row, int level, double wanted) {
    const std::span<const double> penalties = row_of(rows_.penalties, row);
    const std::span<const double> lookahead = course_.lookahead[level + 1];
    const double total_lookahead =
        set_rates(penalties.data(), row_of(rows_.blocks, row).data(), lookahead.data());
    constexpr double never_none = 1.001;
    const double scale = never_none * wanted / sum_of(lane_rates_);
    double credit = random_.uniform();
    for (int lane = 0; lane < lanes; ++lane) {
      if (const double after = credit + scale * lane_rates_[lane]; after < 1) {
        credit = after;
        continue;
      }
      for (Item item = lane; item < size_; item += lanes) {
        const double chance = std::min(scale * rates_[item], 1.0);
        if ((credit += chance) < 1) continue;
        credit -= 1;
        add({state.hash + keys_[item], state.weight * Wide::exp(-penalties[item]) / chance,
             total_lookahead - lookahead[item], row, item},
            state.last_way);
      }
    }
  }

  // An item's rate is exp(-centred penalty - lookahead) over the largest such, and 0 if it cannot be picked.
  // Returns the lookahead of all that are left.
  double set_rates(const double* __restrict penalties, const float* __restrict blocks,
                   const double* __restrict lookahead) {
    float* __restrict rates = rates_.data();
    std::array<double, lanes> total_lookahead{};
    std::array<float, lanes> tops;
    tops.fill(blocker);
    for (int from = 0; from < width_; from += lanes)
#pragma GCC unroll 1
      for (int lane = 0; lane < lanes; ++lane) {
        const int a = from + lane;
        const double own = lookahead[a];
        const float rate = blocks[a] - static_cast<float>(penalties[a] + own);
        total_lookahead[lane] +=
            std::bit_cast<double>(std::bit_cast<std::int64_t>(own) & -std::int64_t{penalties[a] != picked});
        rates[a] = rate;
        tops[lane] = tops[lane] > rate ? tops[lane] : rate;
      }
    const float top = std::ranges::max(tops);
    std::array<float, lanes> sums{};
    for (int from = 0; from < width_; from += lanes)
#pragma GCC unroll 1
      for (int lane = 0; lane < lanes; ++lane) {
        float& rate = rates[from + lane];
        rate = std::bit_cast<float>(std::bit_cast<std::int32_t>(quick_exp(rate - top)) &
                                    -std::int32_t{rate > blocker / 2});
        sums[lane] += rate;
      }
    lane_rates_ = sums;
    return sum_of(total_lookahead);
  }

  void add(const State& found, int from) {
    const auto [entry, is_new] = index_.try_emplace(found.hash, next_.size());
    State& state = is_new ? next_.emplace_back(found) : next_[entry->second];
    if (!is_new) state.weight += found.weight;

    ways_.push_back({found.item, from, state.last_way,
                     static_cast<float>(static_cast<double>(found.weight / state.weight))});
    state.last_way = int_size(ways_) - 1;
  }

  template <class Number>
  std::span<Number> row_of(std::vector<Number>& cells, std::size_t row) const {
    return std::span(cells).subspan(row * width_, width_);
  }

  const Course& course_;
  int size_;
  int width_;
  double particles_;

  Random& random_;
  double cut_;     // The logarithm of the share that is worth one particle.
  double chains_;  // No state has more picks than this.
  std::vector<std::uint64_t> keys_;
  std::vector<State> states_;
  std::vector<State> next_;
  tsl::robin_map<std::uint64_t, std::size_t> index_;  // Into next_.
  std::vector<double> shares_;
  Rows rows_;
  Rows old_rows_;
  std::vector<float> rates_;
  std::array<float, lanes> lane_rates_{};
  std::vector<Way> ways_;
};

}  // namespace

Cost particle_cost(int items) {
  const double row_bytes = (items + lanes) * (sizeof(double) + sizeof(float));
  return {items * (costs::particle_step + costs::particle_item * items),
          5 * row_bytes + 20 * sizeof(State) + 6.0 * items * sizeof(Way)};
}

Run run_particles(const Guide& guide, End end, double particles, std::size_t draws, Random& random,
                  const Budget& budget) {
  Particles sweep(guide, end, particles, random);
  Run run{guide.log_scale() + log(sweep.run(budget)), std::vector<Ranking>(draws)};
  for (Ranking& ranking : run.draws) {
    ranking = sweep.draw();
    if (end == from_bottom) std::ranges::reverse(ranking);
  }
  return run;
}

}  // namespace mallownet
