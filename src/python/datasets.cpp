#include "mallownet/problem_file.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

using Codes = nb::ndarray<nb::numpy, const int, nb::c_contig>;
using FrameColumn = std::tuple<std::string, decltype(DataFrame::Column::values), Codes>;

// A frame's columns, and how many of them are its index.
using Frame = std::pair<std::vector<FrameColumn>, int>;

// A row of indices for each draw, and the items that those stand for.
using Rankings = std::pair<Codes, Words>;

Dataset read_data(const std::variant<Path, Frame, Rankings>& source, const Model* model,
                  const Keywords& keywords, bool reports) {
  auto options = read<DatasetOptions>(keywords);
  options.reports = reports;
  options.warn = [](const InputError& doubt) { warn(with_advice(doubt)); };
  const nb::gil_scoped_release release;
  if (const auto* path = std::get_if<Path>(&source))
    return model ? read_dataset_for(*model, *path, options) : read_dataset(*path, options);
  if (const auto* draws = std::get_if<Rankings>(&source))
    return read_rankings({draws->first.data(), draws->first.size()}, draws->second, model, options);
  const auto& [columns, index_columns] = std::get<Frame>(source);
  DataFrame frame{{}, index_columns};
  for (const auto& [heading, values, codes] : columns)
    frame.columns.push_back({heading, values, {codes.data(), codes.data() + codes.size()}});
  return read_frame(frame, model, options);
}

Dict evidence_table(const Dataset& data) {
  TableOf<Row> table(data.rows);
  table.add("evidence", [&](const Row& row) { return format_evidence(row.order, data.names); });
  return to_dict(table);
}

// What a pickle holds. The names are empty if the items are numbered.
using RowState =
    std::tuple<std::vector<Chain>, std::vector<std::tuple<Item, Item, int>>, double, std::string, int>;
using State = std::tuple<std::string, int, Words, bool, bool, std::vector<RowState>>;

State state_of(const Dataset& data) {
  std::vector<RowState> rows;
  for (const auto& [order, count, voter, line] : data.rows) {
    std::tuple_element_t<1, RowState> reports;
    for (const auto& [winner, loser, times] : order.reports()) reports.emplace_back(winner, loser, times);
    rows.emplace_back(order.chains(), reports, count, voter, line);
  }
  return {data.source,        data.names.size(),    data.names.is_numbered() ? Words() : data.names.all(),
          data.has_numbering, data.ranks_all_items, rows};
}

void restore(Dataset& blank, const State& state) {
  const auto& [source, items, names, has_numbering, ranks_all_items, rows] = state;
  Dataset& data = *new (&blank) Dataset{
      source, names.empty() ? ItemNames(items) : names, {}, has_numbering, {}, ranks_all_items};
  for (const auto& [chains, said, count, voter, line] : rows) {
    std::vector<Report> reports;
    for (const auto& [winner, loser, times] : said) reports.push_back({winner, loser, times});
    data.rows.push_back({PartialOrder(items, chains, reports), count, voter, line});
  }
}

}  // namespace

void bind_datasets(nb::module_& module) {
  nb::class_<Dataset>(module, "Dataset")
      .def_prop_ro("items", [](const Dataset& data) { return data.names.all(); })
      .def_prop_ro("observations", &Dataset::voters)
      .def("__len__", [](const Dataset& data) { return data.rows.size(); })
      .def("__getstate__", state_of)
      .def("__setstate__", restore)
      .def("reading", [](const Dataset& data) { return to_dict(reading_record(data)); })
      .def("column",
           [](const Dataset& data, std::string_view key) { return to_dict(voters_table(data).only({key})); })
      .def("evidence", evidence_table);

  module.def("read_data", read_data, "source"_a, "model"_a.none(), "keywords"_a, "reports"_a);
  module.def("only_voter", [](const Model& model, const Dataset& data) {
    if (data.rows.size() != 1)
      Place{data.source}.fail("it has several voters; pick one by name, or with row=");
    return Problem{model, matched(data, model.names())->rows.front().order};
  });
  module.def("as_dataset", [](const Problem& problem) {
    return Dataset{"the problem", problem.names(), {{problem.evidence}}};
  });
}

}  // namespace mallownet::python
