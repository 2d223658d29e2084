#include "estimate/catalogue_sampler.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "estimate/logistic_proposal.hpp"
#include "numeric/spans.hpp"
#include "ranking/graded.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

// A Mallows ranking can be drawn by halving. Send item j to the top half with the odds x q^j, independently
// of the others, for any x. Rank each half by Mallows again, with its items numbered afresh. This is exact,
// since a top set of a given size has a probability in proportion to q^(the sum of its items) either way.
//
// So the order of the named items depends on the others only through a count for each gap between named
// items: how many of them went to the top half. And halving can stop once no comparison joins two items of a
// part.
//
// The named items' coins are not tossed. They are read from times that obey the evidence
// (logistic_proposal.hpp): an item goes to the top half if its time is in the first half of the period. The
// particle's weight is the true probability of those coins over their probability as times, which makes the
// estimate unbiased for Mallows itself. x is chosen to make the two agree on average. They then differ by
// theta times the chance variation of the counts, so for k named items the weight has a variance of about k
// theta.
namespace mallownet {
namespace {

// Times are cheaper than their weights, so only every fourth particle of times is weighed.
constexpr int times_per_particle = 4;

// Draws the halves of one particle.
class Halving {
 public:
  Halving(double theta, const LogisticProposal& proposal, const Group& named)
      : theta_(theta), proposal_(proposal), named_(named) {}

  /// Returns ln of the particle's weight. Given all `items`, the same seed also draws the rest of its
  /// ranking.
  double run(std::span<const double> times, std::uint64_t seed, const Group& items = {},
             std::uint64_t details_seed = 0) {
    times_ = times;
    counts_ = Random(seed);
    details_ = Random(details_seed);
    while (q_numbers_.size() <= items.size()) q_numbers_.push_back(1 + std::exp(-theta_) * q_numbers_.back());
    Part all{.items = items};
    for (const Item item : named_) all.members.push_back({int_size(all.members), item});
    return halve(all, proposal_.start(), proposal_.end());
  }

  Ranking take_ranking() { return std::exchange(ranking_, {}); }

 private:
  struct Member {
    int name;   // Its index among the named items.
    int place;  // Its number in the part.
  };
  struct Part {
    std::vector<Member> members{};
    Group items{};  // Empty unless a ranking is being drawn.
    int size = 0;
  };

  double halve(Part& part, double early, double late) {
    auto& [members, items, size] = part;
    std::erase_if(members, [&](const Member& member) {
      return std::ranges::none_of(proposal_.partners(member.name),
                                  [&](int other) { return early <= times_[other] && times_[other] < late; });
    });
    if (members.empty()) {
      if (const int count = int_size(items); count > 0)
        append(ranking_, looked_up(items, graded_sample(Model::mallows(count, theta_), {all_items(count)}, 1,
                                                        details_.bits())[0]));
      return 0;
    }
    const double middle = (early + late) / 2;
    if (middle == early || middle == late) return -HUGE_VAL;  // Two times are equal.

    double log_weight = 0;
    double log_x = 0;
    for (const auto& [name, place] : members) {
      const double log_odds = proposal_.log_odds(name, early, late);
      log_weight += log1p_exp(times_[name] < middle ? -log_odds : log_odds);
      log_x += (log_odds + theta_ * place) / members.size();
    }

    // The items outside the first and the last member matter only to a ranking.
    std::array<Part, 2> halves;
    int next = items.empty() ? members[0].place : 0;
    for (const auto& [name, place] : members) {
      deal(items, next, place, log_x, name == members[0].name ? details_ : counts_, halves);
      const bool is_top = times_[name] < middle;
      log_weight -= log1p_exp((is_top ? -1 : 1) * (log_x - theta_ * place));
      Part& half = halves[is_top ? 0 : 1];
      half.members.push_back({name, half.size++});
      if (!items.empty()) half.items.push_back(items[place]);
      next = place + 1;
    }
    deal(items, next, int_size(items), log_x, details_, halves);
    log_weight += halve(halves[0], early, middle);
    return log_weight + halve(halves[1], middle, late);
  }

  // Sends the places from `first` up to `end` to the halves. With t of them still to go to the top and b to
  // the bottom, the next goes to the top with probability [t] / [t + b].
  void deal(const Group& items, int first, int end, double log_x, Random& random,
            std::array<Part, 2>& halves) {
    if (first >= end) return;
    int top = count_on_top(end - first, log_x - theta_ * first, random);
    halves[0].size += top;
    halves[1].size += end - first - top;
    for (int place = first; !items.empty() && place < end; ++place) {
      const bool is_top = details_.uniform() * q_numbers_[end - place] < q_numbers_[top];
      halves[is_top ? 0 : 1].items.push_back(items[place]);
      top -= is_top;
    }
  }

  // Of n items with the odds x, x q, x q^2, ..., the number r that go to the top has
  // P(r + 1) / P(r) = x q^r [n - r] / [r + 1]. This lists the terms outwards from the largest.
  int count_on_top(int n, double log_x, Random& random) {
    constexpr double negligible = 1e-10;
    const double q = std::exp(-theta_);
    double total = 1;
    terms_.clear();
    const auto list_above = [&](int r, double log_first) {
      double odds = std::exp(log_first - theta_ * r);
      double q_to_rest = std::exp(-theta_ * (n - r));
      double q_to_next = std::exp(-theta_ * (r + 1));
      for (double term = 1; r++ < n && term > negligible; odds *= q, q_to_rest *= 1 / q, q_to_next *= q)
        terms_.push_back(total += term *= odds * (1 - q_to_rest) / (1 - q_to_next));
    };
    const double peak = (log1p_exp(log_x + theta_) - log1p_exp(log_x - theta_ * n)) / theta_;
    const int mode = std::min(static_cast<int>(peak), n);
    list_above(mode, log_x);
    const int above = int_size(terms_);
    list_above(n - mode, theta_ * (n - 1) - log_x);  // These are the counts of the bottom half.

    const double drawn = total * random.uniform();
    const int index = count_less(terms_, drawn);
    return drawn < 1 ? mode : index < above ? mode + 1 + index : mode - 1 - (index - above);
  }

  double theta_;
  const LogisticProposal& proposal_;
  const Group& named_;
  std::span<const double> times_;
  Random counts_{0};   // It decides all that bears on the weight.
  Random details_{0};  // It decides the rest of a ranking.
  std::vector<double> q_numbers_{0};
  std::vector<double> terms_;  // Running totals.
  Ranking ranking_;
};

}  // namespace

Catalogue as_catalogue(const Model& model, const PartialOrder& evidence) {
  constexpr int items_per_named = 4;
  constexpr double smooth_variance = 2;  // Of the weights, about k theta.
  constexpr double least_theta = 1e-9;   // 1 - q^n keeps seven digits.
  constexpr double most_theta = 10;
  const int named = int_size(items_named_by(evidence));
  if (named == 0 || items_per_named * named > model.size() || !model.has_one_theta()) return Catalogue::no;
  const double theta = model.node(0).theta;
  if (theta < least_theta || theta > most_theta) return Catalogue::no;
  return named * theta > smooth_variance ? Catalogue::rough : Catalogue::smooth;
}

// A count's standard deviation, and so the number of its terms, is at most the root of 1 / theta.
SamplerCost halving_cost(const Model& model, const PartialOrder& evidence) {
  constexpr double fewest_weighed = 2;
  const double theta = model.node(0).theta;
  const Group named = items_named_by(evidence);
  const double count = named.size();
  const double cells = count * LogisticProposal::cells_for(theta, named);
  const double deviation = std::sqrt(std::min<double>(named.back() - named.front(), 4 / theta) / count);
  return {{cells * costs::logistic_cell, 2 * cells * sizeof(double)},
          {count * (costs::halving_item + costs::halving_deviation * deviation + costs::halving_pair * count),
           2 * times_per_particle * (count + 1) * sizeof(double)},
          fewest_weighed};
}

Runs sample_by_halving(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                       const Budget& budget) {
  constexpr double most_particles = 1e6;
  const double theta = model.node(0).theta;
  const Group named = items_named_by(evidence);
  const SamplerCost cost = halving_cost(model, evidence);
  const auto particles = static_cast<std::size_t>(
      std::min(cost.particles(request.seconds - cost.setup.seconds, budget), most_particles));
  const LogisticProposal proposal(theta, model.noise(), evidence, named);
  return make_runs(request.seed, particles * times_per_particle, [&](std::size_t, Random& random) {
    Matrix times(particles * times_per_particle, named.size());
    Run run{proposal.draw(times, random), {}};
    const int offset = random.below(times_per_particle);
    const std::uint64_t seed = random.bits();
    Halving halving(theta, proposal, named);
    const auto weigh = [&](std::size_t p, const Group& items) {
      return halving.run(times[p * times_per_particle + offset], seed + p, items, random.bits());
    };
    std::vector<double> shares(particles);
    for (std::size_t p = 0; p < particles; ++p) {
      shares[p] = weigh(p, {});
      budget.advance(cost.particle.seconds);
    }
    run.log_probability += to_shares(shares) - std::log(particles);
    while (run.draws.size() < request.draws) {
      weigh(random.by_share(shares), all_items(model.size()));
      run.draws.push_back(halving.take_ranking());
      budget.check();
    }
    return run;
  });
}

}  // namespace mallownet
