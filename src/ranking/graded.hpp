#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"
#include "ranking/groups.hpp"

// Closed forms for a partial ranking under any tree. `grades` holds every item, best grade first, and each
// grade ascends. A single grade gives the prior.
namespace mallownet {

double graded_log_probability(const Model& model, const Chain& grades);

/// Returns the same, and adds its derivative in each of the model's parameters to `gradient`.
double add_graded_gradient(const Model& model, const Chain& grades, std::span<double> gradient);

/// result[i][j] = P(items[i] beats items[j]). `items` ascend.
Matrix graded_pairwise(const Model& model, const Chain& grades, std::span<const Item> items);

/// Replaces a value for each rank by each item's expected value under the model alone, in O(m^2).
void average_over_ranks(const Model& model, std::span<double> values);

/// Writes draw d into room_for(d), and tells `drawn` of each share of the draws. It calls both from any
/// thread.
void draw_graded(const Model& model, const Chain& grades, std::size_t count, std::uint64_t seed,
                 const std::function<Item*(std::size_t)>& room_for,
                 const std::function<void(std::size_t)>& drawn);

std::vector<Ranking> graded_sample(const Model& model, const Chain& grades, std::size_t count,
                                   std::uint64_t seed, const std::function<void(std::size_t)>& drawn = {});

/// ln P(ranking).
double ranking_log_probability(const Model& model, const Ranking& ranking);

}  // namespace mallownet
