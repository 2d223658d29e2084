#include "learn/search/residuals.hpp"

#include <algorithm>
#include <numeric>

#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

constexpr int most_cells = 128;

int coarse_cells(int cells, int stride) { return 4 * ((cells + 4 * stride - 1) / (4 * stride)); }

}  // namespace

PairResiduals::PairResiduals(const Matrix& densities)
    : stride_((densities.columns() + most_cells - 1) / most_cells),
      densities_(densities.rows(), coarse_cells(densities.columns(), stride_)),
      later_(densities_),
      of_pairs_(densities.rows(), densities.rows()) {
  for (Item a = 0; a < densities.rows(); ++a) {
    coarsen(densities[a], densities_[a]);
    double sum = 0;
    for (int g = later_.columns() - 1; g >= 0; sum += densities_[a][g--])
      later_[a][g] = sum + densities_[a][g] / 2;
  }
}

// Both items are measured against the mean of their two curves, which a swap of the two leaves as it is.
void PairResiduals::add(const RowGraph& graph, double voters, const Beliefs& beliefs) {
  if (beliefs_.rows() < std::ssize(graph.items)) beliefs_ = Matrix(graph.items.size(), later_.columns());
  leads_.resize(graph.items.size());
  vectorised([&] {
    for (std::size_t i = 0; i < graph.items.size(); ++i) {
      coarsen(beliefs.times[i], beliefs_[i]);
      leads_[i] = dot(beliefs_[i], later_[graph.items[i]]);
    }
    const auto add_pair = [&](int i, int j, double in_order) {
      const Item a = graph.items[i];
      const Item b = graph.items[j];
      const double by_times =
          leads_[i] + dot(beliefs_[i], later_[b]) - leads_[j] - dot(beliefs_[j], later_[a]);
      const double rest = in_order - (1 + by_times) / 2;
      of_pairs_[a][b] += voters * rest;
      of_pairs_[b][a] -= voters * rest;
    };
    for (int i = 0; i < std::ssize(graph.losers); ++i)
      for_each_bit(graph.losers[i], [&](int j) { add_pair(i, j, 1); });
    for (std::size_t l = 0; l < graph.links.size(); ++l)
      if (graph.links[l].reports > 0) add_pair(graph.links[l].winner, graph.links[l].loser, beliefs.holds[l]);
  });
}

Matrix PairResiduals::in_all(const Matrix& times) const {
  Matrix sum = of_pairs_;
  std::vector<double> shift(later_.columns());
  for (Item a = 0; a < sum.rows(); ++a) {
    coarsen(times[a], shift);
    const double mentions = sum_of(shift);
    for (int g = 0; g < later_.columns(); ++g) shift[g] -= mentions * densities_[a][g];
    for (Item b = 0; b < sum.rows(); ++b) {
      const double wins = dot(shift, later_[b]);
      sum[a][b] += wins;
      sum[b][a] -= wins;
    }
  }
  return sum;
}

}  // namespace mallownet
