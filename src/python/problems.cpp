#include "mallownet/drawings.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/problem_file.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

Problem make_problem(const Path& path, const Keywords& keywords, const std::vector<Keywords>& clusters) {
  auto keys = read<ProblemKeys>(keywords);
  for (const Keywords& own : clusters) {
    ClusterKeys& cluster = keys.clusters.emplace_back();
    cluster.place = {"cluster " + std::to_string(keys.clusters.size())};
    Options options;
    declare(options, cluster);
    give(options, own, cluster.place.source + ", ");
  }
  const nb::gil_scoped_release release;
  return keys.to_problem(path);
}

}  // namespace

void bind_problems(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_prop_ro("items", [](const Model& model) { return model.names().all(); })
      .def_prop_ro(
          "family",
          [](const Model& model) { return model.is_mixture() ? "mixture" : name_of(model.family()); })
      .def_prop_ro("thetas", &Model::thetas)
      .def_prop_ro("noise", &Model::noise)
      .def_prop_ro("clusters",
                   [](const Model& model) {
                     std::vector<std::pair<double, Model>> clusters;
                     for (const Cluster& cluster : model.clusters())
                       clusters.emplace_back(cluster.weight, cluster.model);
                     return clusters;
                   })
      .def("__getstate__", [](const Model& model) { return format_problem(model); })
      .def("__setstate__",
           [](Model& blank, std::string_view toml) { new (&blank) Model(parse_problem(toml).model); })
      .def("svg", [](const Model& model) {
        return picture([&](std::ostream& out) { write_tree_svg(out, model); });
      });

  nb::class_<Problem>(module, "Problem")
      .def(nb::init<Model>())
      .def_ro("model", &Problem::model)
      .def_prop_ro("evidence",
                   [](const Problem& problem) { return format_evidence(problem.evidence, problem.names()); })
      .def("toml", [](const Problem& problem) { return format_problem(problem); });

  module.def("problem", make_problem);
  module.def("parse_problem", [](std::string_view toml) { return parse_problem(toml); });
  module.def("given", [](const Model& model, const Keywords& keywords) {
    return read<ProblemKeys>(keywords).under(model);
  });
  module.def("generate", generate_problem);
  module.def("write_file", [](const Path& path, std::string_view text) {
    OutputFiles files;
    files.write(path, text);
    files.commit();
  });
}

}  // namespace mallownet::python
