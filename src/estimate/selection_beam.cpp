#include "estimate/samplers.hpp"

#include <numeric>
#include <utility>

#include "estimate/beam.hpp"
#include "numeric/vectorised.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// std::transform_reduce may reorder the sum, which lets it use vectors.
double dot(std::span<const double> a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

SelectionBeam::SelectionBeam(const Model& model, const Relations& relations,
                             const std::vector<Ranking>& draws)
    : model_(model),
      lattice_(model, relations, Lattice::Twins::apart),
      sets_{lattice_.words()},
      penalty_(model.size(), model.size()),
      expected_penalty_(model.size(), model.size()) {
  for (Item late = 0; late < model.size(); ++late)
    model.for_each_earlier(late, [&](Item first, Item last, double theta) {
      std::ranges::fill(penalty_[late].subspan(first, last + 1 - first), theta);
    });

  for (const Ranking& ranking : draws) {
    std::vector<Word> picked(sets_.words());
    for (auto winner = ranking.begin(); winner != ranking.end();
         sets_.flip(picked.data(), lattice_.bit(*winner++)))
      for (auto loser = winner; loser != ranking.end(); ++loser) {
        expected_penalty_[*loser][*winner] = expected_penalty_[*winner][*loser] +=
            penalty_[*winner][*loser] / draws.size();
        choices_ +=
            lattice_.is_unblocked(sets_, lattice_.bit(*loser), picked.data()) ? 1.0 / draws.size() : 0;
      }
  }
}

double SelectionBeam::seconds_per_particle() const {
  return choices_ * (costs::beam_pick + costs::beam_pick_item * model_.size()) +
         model_.size() * model_.size() * (costs::beam_candidate + costs::beam_candidate_word * sets_.words());
}

double SelectionBeam::bytes_per_particle() const {
  return 4.0 * model_.size() * (sets_.words() * sizeof(Word) + 3 * sizeof(Wide));
}

double SelectionBeam::run(std::size_t particles, Random& random) const {
  const int size = model_.size();
  std::vector<Word> picked(sets_.words());
  Beam<Word> beam;
  Beam<Word> next;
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
          if (const Word* key = beam.key(state).data();
              !sets_.has(key, lattice_.bit(item)) && lattice_.is_unblocked(sets_, lattice_.bit(item), key))
            picks.emplace_back(state, item);
      next.reset(picked.size(), picks.size());
      std::size_t loaded = beam.size();
      for (const auto& [state, item] : picks) {
        if (std::exchange(loaded, state) != state) {
          std::ranges::copy(beam.key(state), picked.begin());
          for (Item other = 0; other < size; ++other)
            unpicked[other] = sets_.has(picked.data(), lattice_.bit(other)) ? 0 : 1;
        }
        sets_.flip(picked.data(), lattice_.bit(item));
        if (next.add(picked, beam.weight(state) * Wide::exp(-dot(penalty_[item].first(item), unpicked))))
          next_promise.push_back(promise[state] + dot(expected_penalty_[item], unpicked));
        sets_.flip(picked.data(), lattice_.bit(item));
      }
    });
    std::swap(beam, next);
    promise = std::move(next_promise);
  }
  return log(beam.weight(0)) + ranking_log_probability(model_, all_items(size));  // Which has weight 1.
}

}  // namespace mallownet
