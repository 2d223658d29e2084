#pragma once

#include <string>

#include "cli/reports/console.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/manifest.hpp"

// The longer reports, as text and as JSON.
namespace mallownet::cli {

Json width_json(const WidthReport& width);

/// With the number, voter and count of a data set's row.
Json row_json(Json json, const Dataset& data, std::size_t row);

/// A bare graph has no tables, so those rows are left out. A `file` is the title of a lone column.
void print_widths(std::span<const MeasuredNetwork> columns, bool has_tables, const std::string& file = "");

/// A bar chart of the positions that the insertion sweep tracks, and the comparisons behind its peak.
void print_sweep(const Compiled& compiled, const ItemNames& names);

/// A table of each cluster's weight and membership, after an empty line. Empty unless it is a mixture.
std::string format_memberships(const Model& model, std::span<const double> clusters,
                               std::span<const double> standard_errors = {});

/// What `solve` and `decode` print.
struct NetworkAnswer {
  const Network& network;
  const Manifest* manifest;  ///< Null for another program's network.
  const Result& result;
  bool has_probability;
  Ranking ranking{};
  Json context = Json::object();  ///< More keys.
};

/// Says which evidence a network file got, or that none was found. Returns that as keys.
Json note_evidence(const LoadedNetwork& loaded);

void print_answer(const NetworkAnswer& answer, bool json);

/// Says how a data set's file was read, unless it is PrefLib orders and nothing was left out.
void note_reading(const Dataset& data);

Json reading_json(const Dataset& data);

void print_fit(const Fit& fit, const FitOptions& options);

Json fit_json(const Fit& fit, const FitOptions& options, const Dataset& data, bool lists_clusters);

/// A table of the entries. The best one's own report comes apart from it.
void print_contest(const Contest& contest);

Json contest_json(const Contest& contest);

}  // namespace mallownet::cli
