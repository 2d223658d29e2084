#include "plan/odds.hpp"

#include "numeric/q_numbers.hpp"

namespace mallownet {

SlotOdds::SlotOdds(const Insertion& insertion)
    : side_(insertion.side), open_(insertion.open), q_(insertion.theta, open_.last - open_.first + 1) {
  const int passed = side_ == Side::left ? open_.first : insertion.size - open_.last;
  nearest_ = Wide::exp(-insertion.theta * passed) / q_number(insertion.size + 1, insertion.theta);
}

CountOdds::CountOdds(const Interleaving& interleaving)
    : interleaving_(interleaving),
      factorial_(QTable<Wide>(interleaving.theta, interleaving.size + interleaving.count).number) {
  factorial_[0] = 1;
  for (std::size_t n = 1; n < factorial_.size(); ++n) factorial_[n] *= factorial_[n - 1];
  for (int n = 0; n <= interleaving.count; ++n) reciprocal_.push_back(Wide(1) / factorial_[n]);
}

const std::vector<Wide>& CountOdds::above(int position, int size, int count) {
  weights_.resize(count + 1);
  const bool on_right = interleaving_.side == Side::right;
  const Wide crossing = Wide::exp(-interleaving_.theta * (on_right ? size - position : position + 1));
  Wide crossings = 1;
  for (int crossed = 0; crossed <= count; ++crossed, crossings *= crossing) {
    const int k = on_right ? crossed : count - crossed;
    weights_[k] = (factorial_[position + k] * factorial_[size - 1 - position + count - k]) *
                  (reciprocal_[k] * reciprocal_[count - k]) * crossings;
  }
  return weights_;
}

}  // namespace mallownet
