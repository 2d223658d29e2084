#pragma once

#include <cstdint>
#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"
#include "mallownet/resources.hpp"

// Exact answers about a ranking drawn from `model`, given that it obeys `evidence`.
namespace mallownet {

/// ln P(evidence).
double log_probability(const Model& model, const PartialOrder& evidence, const Resources& resources = {});

struct MarginalQuery {
  std::vector<Item> items{};  ///< Empty means all.
  bool rank = true;
  bool pairwise = true;
};

struct Marginals {
  std::vector<Item> items;  ///< Ascending. Rows of both matrices, and columns of `pairwise`, follow it.
  Matrix rank;              ///< rank[i][r] = P(items[i] has rank r), counted from 0. Empty if not asked.
  Matrix pairwise;          ///< pairwise[i][j] = P(items[i] beats items[j]). Empty if not asked.
};

Marginals marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& query = {},
                    const Resources& resources = {});

/// Independent draws.
std::vector<Ranking> sample(const Model& model, const PartialOrder& evidence, std::size_t count,
                            std::uint64_t seed, const Resources& resources = {});

struct Mode {
  Ranking ranking;
  double log_probability;  ///< Given the evidence.
};

Mode mode(const Model& model, const PartialOrder& evidence, const Resources& resources = {});

/// Predicted from operation counts, for one thread.
struct Cost {
  double seconds = 0;
  double memory_bytes = 0;
};

/// What log_probability would take. Past `resources` the figures are lower bounds.
Cost probability_cost(const Model& model, const PartialOrder& evidence, const Resources& resources = {});

/// What marginals would take.
Cost marginals_cost(const Model& model, const PartialOrder& evidence, const MarginalQuery& query = {},
                    const Resources& resources = {});

}  // namespace mallownet
