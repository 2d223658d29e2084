#include "mallownet/drawings.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

Picture rendered(const std::function<void(std::ostream&)>& dot) {
  return picture([&](std::ostream& out) { required_format("x.svg").write_structure(out, {{}, {}, dot}); });
}

ExportOptions export_options(const Keywords& keywords, const ItemNames& names) {
  NetworkRequest network;
  ExportOptions options;
  read(keywords, network, options);
  options.compile = network.over(names);
  return options;
}

// Its kind, the variable of each query, and the comparison that each observed variable stands for.
Dict meaning_of(const LoadedNetwork& loaded) {
  const Manifest none;
  const Manifest& manifest = loaded.manifest ? *loaded.manifest : none;
  const std::vector<Variable>& variables = loaded.network.variables;
  Record asked;
  Record stated;
  for (const Query& query : manifest.queries)
    asked.emplace_back(query_name(query, manifest.items), variables[query.variable].name);
  for (const Query& query : manifest.comparisons)
    stated.emplace_back(variables[query.variable].name,
                        List{manifest.items[query.item], manifest.items[query.rival]});
  return to_dict(Record{{"kind", manifest.kind}, {"queries", asked}, {"comparisons", stated}});
}

void bind_network(nb::module_& module) {
  using Loaded = const LoadedNetwork&;
  nb::class_<LoadedNetwork>(module, "Network")
      .def_prop_ro("log_scale", &LoadedNetwork::log_scale)
      .def("variables", [](Loaded loaded) { return to_dict(variables_table(loaded.network, true)); })
      .def("meaning", meaning_of)
      .def("table",
           [](Loaded loaded, std::string_view name) {
             auto [variable, table] = table_of(loaded.network, name, Call());
             return std::pair(variable, to_array(std::move(table)));
           })
      .def("width",
           [](Loaded loaded, const Keywords& keywords) {
             return to_dict(to_record(measure_width(loaded, read<WidthOptions>(keywords), Call())));
           })
      .def("solve",
           [](Loaded loaded, const Keywords& keywords) {
             return to_dict(to_record(solve(loaded, read<Task>(keywords), Call()), loaded.network,
                                      loaded.manifest ? &*loaded.manifest : nullptr));
           })
      .def("export",
           [](Loaded loaded, const Paths& paths, const Keywords& keywords) {
             export_network(loaded, paths, read<ExportOptions>(keywords), Call());
           })
      .def("svg", [](Loaded loaded) {
        return rendered([&](std::ostream& out) { write_network_dot(out, loaded.network); });
      });
}

}  // namespace

void bind_networks(nb::module_& module) {
  bind_network(module);
  module.def("network_of", [](const Problem& problem, const Keywords& keywords) {
    return network_of(problem, read<NetworkRequest>(keywords).over(problem.names()), Call());
  });
  module.def(
      "read_network",
      [](const Path& path, const Path& observe, const std::optional<NamedStates>& named) {
        return load_network(path, observe, Call(), named);
      },
      "path"_a, "observe"_a, "named"_a.none());
  module.def("evidence_svg", [](const Problem& problem) {
    return rendered([&](std::ostream& out) { write_hasse_diagram(out, problem); });
  });
  module.def("export", [](const Problem& problem, const Paths& paths, const Keywords& keywords) {
    return to_dict(
        to_record(export_problem(problem, paths, export_options(keywords, problem.names()), Call())));
  });
  module.def("export_rows", [](const Model& model, const Dataset& data, const Paths& paths,
                               const Keywords& keywords) {
    const auto rows = export_rows(model, data, paths, export_options(keywords, model.names()), Call());
    std::vector<Dict> records;
    records.reserve(rows.size());
    for (const ExportSummary& row : rows) records.push_back(to_dict(to_record(row)));
    return records;
  });
  module.def("widths", [](const Problem& problem, const Keywords& keywords) {
    NetworkRequest network{{.names_states = false}};
    WidthOptions search;
    read(keywords, network, search);
    return to_dict(widths_table(compare_encodings(problem, network.over(problem.names()), search, Call())));
  });
  module.def("check", [](const std::variant<Problem, Paths>& subject, const Keywords& keywords) {
    NetworkRequest network;
    CheckOptions options;
    read(keywords, network, options);
    const Call call;
    const auto* paths = std::get_if<Paths>(&subject);
    return to_dict(to_record(paths ? check(cases_in(*paths, network), options, call)
                                   : answer(std::get<Problem>(subject), network, options, call)));
  });
  module.def("decode", [](const Path& manifest_file, const Path& result_file, const Keywords& keywords) {
    const Manifest manifest = read_manifest(manifest_file);
    const Decoded decoded = decode(manifest, result_file, read<ResultOptions>(keywords), Call());
    return to_dict(to_record(decoded, manifest.outline, &manifest));
  });
  module.def("write_suite", [](const Path& folder, const std::string& family, const Keywords& keywords) {
    SuiteOptions suite{family};
    NetworkRequest network{suite.networks.compile};
    read(keywords, suite, network);
    suite.networks.compile = network.over(ItemNames(suite.items));
    return to_dict(suite_table(write_suite(folder, suite, Call())));
  });
}

}  // namespace mallownet::python
