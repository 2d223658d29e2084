// The answers about one problem.
#include <cmath>

#include "mallownet/results.hpp"

namespace mallownet {
namespace {

// In a template, clang 14 never destroys the list in `record += {{...}}`.
template <class Result>
Record accuracy_record(const Answer<Result>& answer, const EstimateOptions& options) {
  Record record{{"approximate", !answer.exact}};
  if (options.may_sample) record.emplace_back("seed", options.seed);
  if (!answer.value.clusters.empty()) record.emplace_back("clusters", answer.value.clusters);
  if (!answer.standard_error.clusters.empty())
    record.emplace_back("clusters_standard_error", answer.standard_error.clusters);
  return record;
}

}  // namespace

Record to_record(const Answer<Memberships>& answer, const EstimateOptions& options) {
  const double value = answer.value.log_probability;
  Record record{{"log_probability", value}, {"probability", std::exp(value)}};
  if (options.may_sample) record += {{"standard_error", answer.standard_error.log_probability}};
  return record += accuracy_record(answer, options);
}

Record to_record(const Answer<Marginals>& answer, const ItemNames& names, const EstimateOptions& options) {
  Record record{{"items", names.of(answer.value.items)}};
  const auto add = [&](const char* key, const Matrix& matrix) {
    List rows;
    for (int row = 0; row < matrix.rows(); ++row) rows.emplace_back(matrix[row]);
    if (!rows.empty()) record.emplace_back(key, std::move(rows));
  };
  add("rank", answer.value.rank);
  add("rank_standard_error", answer.standard_error.rank);
  add("pairwise", answer.value.pairwise);
  add("pairwise_standard_error", answer.standard_error.pairwise);
  return record += accuracy_record(answer, options);
}

Record to_record(const Mode& mode, const ItemNames& names) {
  Record record{{"ranking", names.of(mode.ranking)}, {"log_probability", mode.log_probability}};
  if (!mode.clusters.empty()) record += {{"cluster", mode.cluster + 1}, {"clusters", mode.clusters}};
  return record;
}

Table clusters_table(const Model& model, std::span<const double> memberships,
                     std::span<const double> errors) {
  TableOf table(model.clusters());
  table.add(
      "cluster", "cluster", [](std::size_t k) { return k + 1; }, "{}");
  table.add("weight", "weight", &Cluster::weight, "{:.6g}");
  table.add(
      "membership", "P(cluster | evidence)", [=](std::size_t k) { return memberships[k]; }, "{:.6g}");
  if (!errors.empty())
    table
        .add(
            "standard_error", " ± ", [=](std::size_t k) { return errors[k]; }, "{:.2g}")
        .continues = true;
  return table;
}

}  // namespace mallownet
