#include "mallownet/problem_file.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

using Codes = nb::ndarray<nb::numpy, const std::ptrdiff_t, nb::ndim<1>>;
using Columns = std::vector<std::pair<Words, Codes>>;

DatasetOptions reading_options(const Keywords& keywords, bool reports) {
  auto options = read<DatasetOptions>(keywords);
  options.reports = reports;
  options.warn = [](const InputError& doubt) {
    const nb::gil_scoped_acquire acquire;
    note(with_advice(doubt), 3);
  };
  return options;
}

Dataset read_file(const Path& path, const Model* model, const Keywords& keywords, bool reports) {
  const DatasetOptions options = reading_options(keywords, reports);
  const nb::gil_scoped_release release;
  return model ? read_dataset_for(*model, path, options) : read_dataset(path, options);
}

// A column is its different texts, and an index into those for each cell, or -1. `headings` may be empty.
Dataset read_frame(const Words& headings, const Columns& columns, const Model* model,
                   const Keywords& keywords, bool reports) {
  const DatasetOptions options = reading_options(keywords, reports);
  const nb::gil_scoped_release release;
  TextTable table{"the data frame", {}};
  for (const auto& [texts, codes] : columns) {
    std::vector<std::string_view> cells;
    cells.reserve(codes.size() + 1);
    if (!headings.empty()) cells.emplace_back(headings.at(table.columns.size()));
    for (std::size_t row = 0; row < codes.size(); ++row)
      cells.push_back(codes(row) < 0 ? std::string_view() : texts.at(codes(row)));
    table.columns.push_back(std::move(cells));
  }
  return read_table(table, model, options);
}

Dict evidence_table(const Dataset& data) {
  TableOf<Row> table(data.rows);
  table.add("evidence", "", [&](const Row& row) { return format_evidence(row.order, data.names); });
  return to_dict(voters_table(data).only({"voter", "count"}).join(table));
}

// What a pickle holds. The names are empty if the items are numbered.
using RowState =
    std::tuple<std::vector<Chain>, std::vector<std::tuple<Item, Item, int>>, double, std::string, int>;
using State = std::tuple<std::string, int, Words, bool, std::vector<RowState>>;

State state_of(const Dataset& data) {
  std::vector<RowState> rows;
  for (const auto& [order, count, voter, line] : data.rows) {
    std::tuple_element_t<1, RowState> reports;
    for (const auto& [winner, loser, times] : order.reports()) reports.emplace_back(winner, loser, times);
    rows.emplace_back(order.chains(), reports, count, voter, line);
  }
  return {data.source, data.names.size(), data.names.is_numbered() ? Words() : data.names.all(),
          data.has_numbering, rows};
}

void restore(Dataset& blank, const State& state) {
  const auto& [source, items, names, has_numbering, rows] = state;
  Dataset& data = *new (&blank) Dataset{source, names.empty() ? ItemNames(items) : names, {}, has_numbering};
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
      .def("evidence", evidence_table);

  module.def("read_file", read_file, "path"_a, "model"_a.none(), "keywords"_a, "reports"_a);
  module.def("read_table", read_frame, "headings"_a, "columns"_a, "model"_a.none(), "keywords"_a,
             "reports"_a);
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
