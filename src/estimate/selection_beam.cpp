#include "estimate/selection_beam.hpp"

#include <numeric>
#include <utility>

#include "estimate/beam.hpp"
#include "numeric/vectorised.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"

namespace mallownet {
namespace {

constexpr int key_bits = 16;

bool has(Beam::Key set, Item item) { return (set[item / key_bits] >> item % key_bits & 1) != 0; }
void flip(std::vector<std::uint16_t>& set, Item item) { set[item / key_bits] ^= 1U << item % key_bits; }

bool includes(Beam::Key set, Beam::Key part) {
  int missing = 0;
  for (std::size_t w = 0; w < set.size(); ++w) missing |= part[w] & ~set[w];
  return missing == 0;
}

// std::transform_reduce may reorder the sum, which lets it use vectors.
double dot(std::span<const double> a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

SelectionBeam::SelectionBeam(const Model& model, const Relations& relations,
                             const std::vector<Ranking>& draws)
    : model_(model),
      parents_(model.size(), std::vector<std::uint16_t>((model.size() + key_bits - 1) / key_bits)),
      penalty_(model.size(), model.size()),
      expected_penalty_(model.size(), model.size()) {
  for (const Item item : relations.linked)
    for_each_bit(relations.winners[relations.index[item]].direct,
                 [&](int winner) { flip(parents_[item], relations.linked[winner]); });
  for (Item late = 0; late < model.size(); ++late)
    for (int k = late - 1; k >= 0; k = model.node(k).first - 1)
      std::fill(&penalty_[late][model.node(k).first], &penalty_[late][k] + 1, model.node(k).theta);

  for (const Ranking& ranking : draws) {
    std::vector<std::uint16_t> picked(parents_[0].size());
    for (auto winner = ranking.begin(); winner != ranking.end(); flip(picked, *winner++))
      for (auto loser = winner; loser != ranking.end(); ++loser) {
        expected_penalty_[*loser][*winner] = expected_penalty_[*winner][*loser] +=
            penalty_[*winner][*loser] / draws.size();
        choices_ += includes(picked, parents_[*loser]) ? 1.0 / draws.size() : 0;
      }
  }
}

double SelectionBeam::seconds_per_particle() const {
  return choices_ * (45e-9 + 0.4e-9 * model_.size()) +
         model_.size() * model_.size() * (2e-9 + 0.1e-9 * parents_[0].size());
}

double SelectionBeam::bytes_per_particle() const {
  return 4.0 * model_.size() * (2 * parents_[0].size() + 3 * sizeof(Wide));
}

double SelectionBeam::run(std::size_t particles, Random& random) const {
  const int size = model_.size();
  std::vector<std::uint16_t> picked(parents_[0].size());
  Beam beam;
  Beam next;
  beam.reset(picked.size(), 1);
  beam.add(picked, 1);
  std::vector<double> promise{0};
  std::vector<double> unpicked(size);
  std::vector<std::pair<std::size_t, Item>> picks;
  for (int rank = 0; rank < size; ++rank) {
    std::vector<double> next_promise;
    vectorised([&] {
      picks.clear();
      for (const std::size_t state : beam.thin(promise, particles, random))
        for (Item item = 0; item < size; ++item)
          if (!has(beam.key(state), item) && includes(beam.key(state), parents_[item]))
            picks.emplace_back(state, item);
      next.reset(picked.size(), picks.size());
      std::size_t loaded = beam.size();
      for (const auto& [state, item] : picks) {
        if (std::exchange(loaded, state) != state) {
          std::ranges::copy(beam.key(state), picked.begin());
          for (Item other = 0; other < size; ++other) unpicked[other] = has(picked, other) ? 0 : 1;
        }
        flip(picked, item);
        if (next.add(picked, beam.weight(state) * Wide::exp(-dot(penalty_[item].first(item), unpicked))))
          next_promise.push_back(promise[state] + dot(expected_penalty_[item], unpicked));
        flip(picked, item);
      }
    });
    std::swap(beam, next);
    promise = std::move(next_promise);
  }
  return log(beam.weight(0)) +
         ranking_log_probability(model_, items_between(0, size - 1));  // Which has weight 1.
}

}  // namespace mallownet
