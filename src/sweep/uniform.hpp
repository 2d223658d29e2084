#pragma once

#include <vector>

#include "ranking/relations.hpp"
#include "work/job.hpp"

namespace mallownet {

constexpr int most_peeled_items = 64;

/// The probability of the relations if all rankings are equally likely. They have no grades, no reports, and
/// at most `most_peeled_items` linked items.
Job<double> uniform_probability(const Relations& relations);

/// A new number for each item, such that inserting them in that order tracks few at a time. Under the uniform
/// distribution any order can serve as the reference.
std::vector<Item> narrow_order(const Relations& relations);

}  // namespace mallownet
