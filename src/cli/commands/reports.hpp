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

/// Whether the path is one that `write_table` can serve.
inline bool is_table_file(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".csv" || extension == ".md" || extension == ".tex" || is_standard_output(path);
}

/// Markdown and LaTeX are for people, and anything else is CSV for programs.
inline void write_table(std::ostream& out, std::string_view extension, const Table& for_people,
                        const Table& for_programs) {
  if (extension == ".md") return write_markdown(out, for_people);
  if (extension == ".tex") return write_latex(out, for_people);
  write_csv(out, for_programs);
}

/// Each row's number, voter and count.
Table numbered_rows(const Dataset& data);

/// Prints the record of each row, with the keys of that table.
void print_rows_json(const Dataset& data, const std::function<Record(std::size_t)>& record_of);

/// `manifest` is null for another program's network.
void print_solution(const Decoded& answer, const Network& network, const Manifest* manifest);

void print_fit(const Fit& fit, const FitRequest& request);

/// Prints a column of figures for each network. A graph has no tables, so it has fewer figures. `file` is the
/// title of the column, where there is only one.
void print_widths(std::span<const MeasuredNetwork> networks, bool has_tables, const std::string& file = "");
/// Why the default picked what it did, and where the insertion sweep is widest.
void print_causes(std::span<const MeasuredNetwork> networks, const Compiled& sweep, const ItemNames& names);

}  // namespace mallownet::cli
