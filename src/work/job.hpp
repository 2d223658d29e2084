#pragma once

#include <cstdint>
#include <functional>

#include "mallownet/model.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// Work that is planned and priced. It runs under the model that it was planned for, or under that model with
/// other thetas. If the cost is past the limit that it was planned under, the cost is a lower bound and the
/// work may be missing.
template <class Answer>
struct Job {
  Cost cost{HUGE_VAL, HUGE_VAL};
  std::function<Answer(const Model&, const Budget&)> run{};  ///< It advances by predicted seconds.
  double plan_bytes = 0;                                     ///< What `run` holds on to.
};

struct DrawRequest {
  std::size_t count = 1;
  std::uint64_t seed = 0;
  bool likeliest = false;  ///< The mode instead of draws.
};

}  // namespace mallownet
