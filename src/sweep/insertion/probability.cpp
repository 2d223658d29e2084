#include <optional>

#include "sweep/insertion/forward.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/range.hpp"

namespace mallownet {

Job<double> insertion_probability(const Model& model, const Relations& relations, const Cost& limit) {
  const auto program = make_program(model, relations, {}, limit);
  const auto attempt = [program]<class S>(S, const Model& now, const Budget& budget) {
    const Simplex simplex(now.size(), program->tally.widest());
    const S total = Forward<S>(now, simplex, budget).ends_of(program->branches).back()[LayerLayout::margin];
    return is_safe(program->plan, total) ? std::optional(log(total)) : std::nullopt;
  };
  return job_in_range<double>(model, relations, least_safe_log_for(program->plan),
                              {program->tally.cost(), program->tally.plan_bytes()}, limit, attempt);
}

}  // namespace mallownet
