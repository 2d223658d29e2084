#pragma once

#include "cli/inputs.hpp"

// The text that several commands print, or that is too long for its command's file.
namespace mallownet::cli {

/// Names the method and the seed of an estimate.
inline std::string label_of(const EstimateOptions& estimates) {
  return "sequential importance sampling, seed " + std::to_string(estimates.seed);
}

/// Says so where an estimate was allowed, and none was needed.
inline void note_if_exact(bool is_exact, const EstimateOptions& estimates) {
  if (is_exact && estimates.may_sample) note("the answer is exact, so no estimate was needed");
}

/// The clusters' table, after an empty line. It is empty unless there are memberships.
inline std::string clusters_text(const Model& model, std::span<const double> memberships,
                                 std::span<const double> errors = {}) {
  return memberships.empty() ? "" : '\n' + to_text(clusters_table(model, memberships, errors));
}

/// Each row's number, voter and count.
Table numbered_rows(const Dataset& data);

/// `manifest` is null for another program's network.
void print_solution(const Decoded& answer, const Network& network, const Manifest* manifest);

void print_fit(const Fit& fit, const FitRequest& request);

/// A column for each network. A bare graph has no tables. A `file` is the title of a lone column.
void print_widths(std::span<const MeasuredNetwork> networks, bool has_tables, const std::string& file = "");
/// Why the default picked what it did, and where the insertion sweep is widest.
void print_causes(std::span<const MeasuredNetwork> networks, const Compiled& sweep, const ItemNames& names);

}  // namespace mallownet::cli
