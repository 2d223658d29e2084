#pragma once

#include "mallownet/inference.hpp"

// The queries on a mixture, each from those on its clusters.
namespace mallownet::mixed {

Prepared<Memberships> memberships(const Model& model, const PartialOrder& evidence,
                                  const Resources& resources);
Prepared<Gradient> gradient(const Model& model, const PartialOrder& evidence, const Resources& resources);
Prepared<Marginals> marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                              const Resources& resources);
Prepared<std::vector<Ranking>> sample(const Model& model, const PartialOrder& evidence, std::size_t count,
                                      std::uint64_t seed, const Resources& resources);
Prepared<Mode> mode(const Model& model, const PartialOrder& evidence, const Resources& resources);

}  // namespace mallownet::mixed
