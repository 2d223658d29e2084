#include "mallownet/drawings.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

Picture rendered(const std::function<void(std::ostream&)>& dot) {
  return picture([&](std::ostream& out) { required_format("x.svg").write_structure(out, {{}, {}, dot}); });
}

Dict export_files(const Problem& problem, const std::vector<Path>& paths, const Keywords& keywords) {
  NetworkRequest network;
  ExportOptions options;
  read(keywords, network, options);
  options.compile = network.over(problem.names());
  return to_dict(to_record(released(
      [&](const Resources& resources) { return export_problem(problem, paths, options, resources); })));
}

Dict widths(const Problem& problem, const Keywords& keywords) {
  NetworkRequest network;
  WidthOptions search;
  read(keywords, network, search);
  CompileOptions options = network.over(problem.names());
  options.names_states = false;
  return to_dict(widths_table(released(
      [&](const Resources& resources) { return compare_encodings(problem, options, search, resources); })));
}

Dict check_problem(const Problem& problem, const Keywords& keywords) {
  NetworkRequest network;
  CheckOptions options;
  read(keywords, network, options);
  return to_dict(to_record(
      released([&](const Resources& resources) { return answer(problem, network, options, resources); })));
}

Dict check_files(const std::vector<Path>& paths, const Keywords& keywords) {
  NetworkRequest network;
  CheckOptions options;
  read(keywords, network, options);
  return to_dict(to_record(released(
      [&](const Resources& resources) { return check(cases_in(paths, network), options, resources); })));
}

Dict decode_result(const Path& manifest_file, const Path& result_file, const Keywords& keywords) {
  const auto options = read<ResultOptions>(keywords);
  const Manifest manifest = read_manifest(manifest_file);
  const Decoded decoded =
      released([&](const Resources& resources) { return decode(manifest, result_file, options, resources); });
  return to_dict(to_record(decoded, manifest.outline, &manifest));
}

Dict write_problems(const Path& folder, const std::string& family, const Keywords& keywords) {
  SuiteOptions suite{family};
  NetworkRequest network{suite.networks.compile};
  read(keywords, suite, network);
  suite.networks.compile = network.over(ItemNames(suite.items));
  return to_dict(suite_table(
      released([&](const Resources& resources) { return write_suite(folder, suite, resources); })));
}

void bind_network(nb::module_& module) {
  using Loaded = const LoadedNetwork&;
  nb::class_<LoadedNetwork>(module, "Network")
      .def_prop_ro("log_scale", &LoadedNetwork::log_scale)
      .def("variables", [](Loaded loaded) { return to_dict(variables_table(loaded.network, true)); })
      .def(
          "meaning",
          [](Loaded loaded) {
            const Manifest none;
            const Manifest& manifest = loaded.manifest ? *loaded.manifest : none;
            const auto name = [&](const Query& query) {
              return loaded.network.variables[query.variable].name;
            };
            Record asked;
            Record stated;
            for (const Query& query : manifest.queries)
              asked.emplace_back(query_name(query, manifest.items), name(query));
            for (const Query& query : manifest.comparisons)
              stated.emplace_back(name(query), List{manifest.items[query.item], manifest.items[query.rival]});
            return to_dict(Record{{"kind", manifest.kind ? name_of(*manifest.kind) : Value()},
                                  {"queries", asked},
                                  {"comparisons", stated}});
          })
      .def("table",
           [](Loaded loaded, std::string_view name) {
             auto [variable, table] = released(
                 [&](const Resources& resources) { return table_of(loaded.network, name, resources); });
             return std::pair(variable, to_array(std::move(table)));
           })
      .def("width",
           [](Loaded loaded, const Keywords& keywords) {
             const auto search = read<WidthOptions>(keywords);
             return to_dict(to_record(released(
                 [&](const Resources& resources) { return measure_width(loaded, search, resources); })));
           })
      .def("solve",
           [](Loaded loaded, const Keywords& keywords) {
             const auto task = read<Task>(keywords);
             return to_dict(to_record(
                 released([&](const Resources& resources) { return solve(loaded, task, resources); }),
                 loaded.network, loaded.manifest ? &*loaded.manifest : nullptr));
           })
      .def("export",
           [](Loaded loaded, const std::vector<Path>& paths, const Keywords& keywords) {
             const auto options = read<ExportOptions>(keywords);
             released([&](const Resources& resources) {
               return export_network(loaded, paths, options, resources);
             });
           })
      .def("svg", [](Loaded loaded) {
        return rendered([&](std::ostream& out) { write_network_dot(out, loaded.network); });
      });
}

}  // namespace

void bind_networks(nb::module_& module) {
  bind_network(module);
  module.def("network_of", [](const Problem& problem, const Keywords& keywords) {
    const CompileOptions options = read<NetworkRequest>(keywords).over(problem.names());
    return released([&](const Resources& resources) { return network_of(problem, options, resources); });
  });
  module.def(
      "read_network",
      [](const Path& path, const Path& observe, const std::optional<NamedStates>& named) {
        return released(
            [&](const Resources& resources) { return load_network(path, observe, resources, named); });
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def("evidence_svg", [](const Problem& problem) {
    return rendered([&](std::ostream& out) { write_hasse_diagram(out, problem); });
  });
  module.def("export", export_files);
  module.def("widths", widths);
  module.def("check", check_problem);
  module.def("check_files", check_files);
  module.def("decode", decode_result);
  module.def("write_suite", write_problems);
}

}  // namespace mallownet::python
