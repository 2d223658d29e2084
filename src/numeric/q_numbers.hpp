#pragma once

#include <algorithm>
#include <cmath>

// With q = exp(-theta), [n] = 1 + q + ... + q^(n-1).
namespace mallownet {

/// [n], to full precision even near q = 1.
inline double q_number(int n, double theta) {
  return theta == 0 ? n : std::expm1(-theta * n) / std::expm1(-theta);
}

/// ln([n]! / [n - k]!), in time k.
inline double log_q_falling(int n, int k, double theta) {
  constexpr int batch = 32;  // So many factors below 2^31 cannot overflow.
  const double q = k > 1 ? std::exp(-theta) : 0;
  double sum = 0;
  for (int from = std::max(n - k + 1, 2); from <= n; from += batch) {
    double factor = q_number(from, theta);
    double product = factor;
    for (int i = std::min(n - from, batch - 1); i > 0; --i) product *= factor = 1 + q * factor;
    sum += std::log(product);
  }
  return sum;
}

/// ln C(l, r) = ln([l + r]! / ([l]! [r]!)), the sum of q^inversions over the interleavings of l and r items.
inline double log_interleavings(int l, int r, double theta) {
  const int fewer = std::min(l, r);
  return log_q_falling(l + r, fewer, theta) - log_q_falling(fewer, fewer, theta);
}

/// -d ln [n] / d theta: the mean of j = 0..n-1 under the weights q^j.
inline double q_mean(int n, double theta) {
  if (n < 2) return 0;
  if (n * theta > 0.25) return 1 / std::expm1(theta) - n / std::expm1(n * theta);
  // Near q = 1 the poles of those two terms cancel. This is the series of 1 / (e^x - 1) - 1 / x.
  const auto smooth = [](double x) {
    const double s = x * x;
    return x * (1.0 / 12 - s * (1.0 / 720 - s * (1.0 / 30240 - s * (1.0 / 1209600 - s / 47900160)))) - 0.5;
  };
  return smooth(theta) - n * smooth(n * theta);
}

/// Calls visit(q_mean(n, theta)) for n = first..last, where first is at least 1.
template <class Visit>
void for_each_q_mean(int first, int last, double theta, const Visit& visit) {
  if (first > last) return;
  const double mean = q_mean(first, theta);
  visit(mean);
  if (first == last) return;
  const double q = std::exp(-theta);
  double number = first == 1 ? 1 : q_number(first, theta);
  double moment = mean * number;
  for (int n = first; n < last; ++n) {
    moment = q * (moment + number);
    number = 1 + q * number;
    visit(moment / number);
  }
}

/// -d log_q_falling(n, k, theta) / d theta.
inline double q_falling_mean(int n, int k, double theta) {
  double sum = 0;
  for_each_q_mean(std::max(n - k + 1, 2), n, theta, [&](double mean) { sum += mean; });
  return sum;
}

/// -d ln C(l, r) / d theta: the expected inversions of an interleaving.
inline double mean_inversions(int l, int r, double theta) {
  const int fewer = std::min(l, r);
  return q_falling_mean(l + r, fewer, theta) - q_falling_mean(fewer, fewer, theta);
}

}  // namespace mallownet
