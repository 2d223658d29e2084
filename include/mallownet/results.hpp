#pragma once

#include "mallownet/check.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/suite.hpp"
#include "mallownet/table.hpp"

// Each result as a table or a record, in the user's terms: items go by name, and ranks count from 1. The keys
// are those of the program's JSON and CSV. Tables, and records that hold them, refer to their arguments.
namespace mallownet {

// Answers about one problem. The keys for errors are there whenever `options` allowed an estimate.

Record to_record(const Answer<Memberships>& answer, const EstimateOptions& options);
Record to_record(const Answer<Marginals>& answer, const ItemNames& names, const EstimateOptions& options);
Record to_record(const Mode& mode, const ItemNames& names);
/// Each cluster's weight and membership. `errors` may be empty.
Table clusters_table(const Model& model, std::span<const double> memberships,
                     std::span<const double> errors = {});

// Data sets.

/// How its file was read.
Record reading_record(const Dataset& data);
/// Each row's voter, or where the data name none, its number from 1; its line; and its count.
Table voters_table(const Dataset& data);
Record to_record(const Score& score);
/// Each row's log-probability. It can be joined to the table of voters, and so can the next.
Table scores_table(const Score& score, bool with_errors);
Table usual_table(std::span<const UsualRow> usual);
Table pairs_table(std::span<const PairShare> shares, const ItemNames& names);
/// Each row's memberships, and its likeliest cluster.
Table memberships_table(const Dataset& data, const Matrix& memberships);

/// The result of `predict`, together with the request that the tables need for their headings.
struct Predictions {
  ItemNames names;
  const Dataset& data;
  PredictOptions options;
  std::vector<std::string> events;  ///< The text of each of the options'.
  std::vector<Prediction> voters;
};

/// A row for each voter.
Table voters_table(const Predictions& predictions);
/// A row for each item of each of these voters, best first.
Table items_table(const Predictions& predictions, std::size_t first_voter, std::size_t voters);

// Fits.

/// The items by expected rank.
Table consensus_table(const Fit& fit);
/// Each theta, weight and fitted noise.
Table parameters_table(const Fit& fit);
Table comparison_table(const ModelComparison& comparison);
/// With `lists_clusters`, a single model is listed as a mixture of one.
Record to_record(const Fit& fit, bool lists_clusters);

// Networks.

Table variables_table(const Network& network, bool with_states);
/// The figures of so many reports. A row whose report is null has none.
Table widths_table(std::size_t rows, const std::function<const WidthReport*(std::size_t)>& report);
Table widths_table(std::span<const MeasuredNetwork> networks);
Record to_record(const WidthReport& width);
/// A row for each network of each entry.
Table widths_table(std::span<const WidthEntry> entries);
/// The treewidths and cells, for people. Problems get a row each, with their encodings side by side. With any
/// other entry among them, each network gets a row.
Table summary_table(std::span<const WidthEntry> entries);
/// "3", or "3 to 5" where the bounds differ.
std::string show_treewidth(const WidthReport& width);
/// "insertion", or "insertion, selection" where pieces differ.
std::string show_encodings(std::span<const PieceSummary> pieces);

Record to_record(const ExportSummary& summary);
/// `manifest` is null for another program's network.
Record to_record(const Decoded& answer, const Network& network, const Manifest* manifest);
Table findings_table(const CheckSummary& summary);
/// "agrees", "differs", "timeout", "failed" or "skipped".
std::string_view result_of(const Finding& finding);
/// A row for each finding but the reference.
Table rows_table(const CheckSummary& summary);
/// A row for each engine, with the number of each result.
Table totals_table(const CheckSummary& summary);
Record to_record(const CheckSummary& summary);
Table suite_table(std::span<const SuiteEntry> entries);

}  // namespace mallownet
