#include "mallownet/predict.hpp"
#include "mallownet/problem_file.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

using Word = std::optional<std::string_view>;
using Codes = nb::ndarray<nb::numpy, const std::ptrdiff_t, nb::ndim<1>>;
using Columns = std::vector<std::pair<Words, Codes>>;

// A column is its different texts, and an index into those for each cell, or -1. `headings` may be empty.
Dataset read_frame(const Words& headings, const Columns& columns, const Model* model,
                   const DatasetOptions& options) {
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

DatasetOptions reading_options(Word unlisted, Word layout, std::optional<bool> header, const Words& columns,
                               const std::map<std::string, std::optional<std::string>>& roles,
                               const Words& ignore, std::string_view repeats, bool worst_first, bool reports,
                               const std::optional<std::string>& voter, std::optional<int> row) {
  DatasetOptions options{.header = header,
                         .columns = columns,
                         .ignore = ignore,
                         .repeats = choice<Repeats>("repeats", repeats, {"refuse", "first"}),
                         .worst_first = worst_first,
                         .reports = reports,
                         .voter = voter,
                         .row = row};
  if (voter && row) throw InputError("give voter or row, not both");
  if (unlisted) options.unlisted = choice<Unlisted>("unlisted", *unlisted, {"last", "unknown"});
  if (layout) options.layout = choice<Layout>("layout", *layout, layout_names);
  for (const auto& [role, column] : roles)
    options.roles[choice<Role>("roles", role, role_names)] = column.value_or(std::string(no_column));
  options.warn = [](const InputError& doubt) {
    const nb::gil_scoped_acquire acquire;
    note(with_advice(doubt));
  };
  return options;
}

Record reading_of(const Dataset& data) {
  const FileReading& reading = data.reading;
  nb::list columns;
  for (const auto& [heading, use] : reading.columns)
    columns.append(std::pair(heading, use.empty() ? std::nullopt : std::optional(use)));
  Record record;
  record["layout"] = reading.layout;
  record["columns"] = columns;
  record["categories"] = reading.categories;
  record["left_out"] = std::map<std::string, std::int64_t>{{"ties", reading.ties},
                                                           {"markers", reading.markers},
                                                           {"repeats", reading.repeats},
                                                           {"rows", reading.rows}};
  return record;
}

template <class Field>
auto by_row(Field field) {
  return [field](const Dataset& data) {
    std::vector<decltype(field(data, 0))> values(data.rows.size());
    for (std::size_t r = 0; r < values.size(); ++r) values[r] = field(data, r);
    return values;
  };
}

Problem only_voter(const Model& model, const Dataset& data) {
  if (data.rows.size() != 1) Place{data.source}.fail("it has several voters; pick one by name, or with row=");
  return {model, data.over(model.names()).rows.front().order};
}

}  // namespace

std::string keywords_for(const DatasetOptions& options) {
  nb::dict keywords;
  if (options.layout) keywords["layout"] = name_of(*options.layout);
  if (options.header) keywords["header"] = *options.header;
  if (!options.columns.empty()) keywords["columns"] = options.columns;
  std::map<std::string_view, Word> roles;
  for (const auto& [role, column] : options.roles)
    roles[name_of(role)] = column == no_column ? Word() : column;
  if (!roles.empty()) keywords["roles"] = roles;
  if (!options.ignore.empty()) keywords["ignore"] = options.ignore;
  if (options.repeats == Repeats::first) keywords["repeats"] = "first";
  if (options.worst_first) keywords["worst_first"] = true;
  if (options.unlisted) keywords["unlisted"] = options.unlisted == Unlisted::last ? "last" : "unknown";
  std::string text;
  for (const auto& [key, value] : keywords)
    text.append(text.empty() ? "" : ", ").append(nb::str(key).c_str()).append("=") += nb::repr(value).c_str();
  return text;
}

void bind_datasets(nb::module_& module) {
  const nb::class_<DatasetOptions> options_type(module, "ReadingOptions");
  nb::class_<Dataset>(module, "Dataset")
      .def_prop_ro("items", [](const Dataset& data) { return data.names.all(); })
      .def_prop_ro("observations", &Dataset::voters)
      .def("__len__", [](const Dataset& data) { return data.rows.size(); })
      .def("reading", reading_of)
      .def("voters", by_row(voter_of))
      .def("counts", by_row([](const Dataset& data, std::size_t row) { return data.rows[row].count; }))
      .def("evidence", by_row([](const Dataset& data, std::size_t row) {
             return format_evidence(data.rows[row].order, data.names);
           }));

  module.def("reading_options", reading_options, "unlisted"_a.none(), "layout"_a.none(), "header"_a.none(),
             "columns"_a, "roles"_a, "ignore"_a, "repeats"_a, "worst_first"_a, "reports"_a, "voter"_a.none(),
             "row"_a.none());
  module.def(
      "read_file",
      [](const Path& path, const Model* model, const DatasetOptions& options) {
        return model ? read_dataset_for(*model, path, options) : read_dataset(path, options);
      },
      "path"_a, "model"_a.none(), "options"_a, nb::call_guard<nb::gil_scoped_release>());
  module.def("read_table", read_frame, "headings"_a, "columns"_a, "model"_a.none(), "options"_a,
             nb::call_guard<nb::gil_scoped_release>());
  module.def("only_voter", only_voter);
  module.def("as_dataset", [](const Problem& problem) {
    return Dataset{"the problem", problem.names(), {{problem.evidence}}};
  });
}

}  // namespace mallownet::python
