#include "learn/information.hpp"

#include <utility>

#include "numeric/spans.hpp"

namespace mallownet {
namespace {

// Goodnight's sweep operator. Once all of a block is swept, it holds that block's inverse.
void sweep(Matrix& a, int k) {
  const double pivot = std::exchange(a[k][k], 1);
  for (double& cell : a[k]) cell /= pivot;
  for (int i = 0; i < a.rows(); ++i) {
    if (i == k) continue;
    add_scaled(a[i], -std::exchange(a[i][k], 0), a[k]);
  }
}

}  // namespace

void add_outer_product(Matrix& sum, double voters, std::span<const double> gradient) {
  for (int s = 0; s < sum.rows(); ++s) add_scaled(sum[s], voters * gradient[s], gradient.first(sum.rows()));
}

// A parameter is not identified if the earlier ones leave it next to none of its own information, or if its
// standard error would dwarf the whole range of theta.
Matrix covariance_of(Matrix information, const std::vector<bool>& is_on_bound) {
  std::vector<double> own(information.rows());
  for (int t = 0; t < information.rows(); ++t) own[t] = information[t][t];
  for (int t = 0; t < information.rows(); ++t) {
    if (!is_on_bound[t] && information[t][t] > 1e-3 * (std::abs(own[t]) + 1)) {
      sweep(information, t);
      continue;
    }
    for (int s = 0; s < information.rows(); ++s) information[s][t] = information[t][s] = 0;
  }
  for (int t = 0; t < information.rows(); ++t)
    if (is_on_bound[t]) information[t][t] = NAN;
  return information;
}

}  // namespace mallownet
