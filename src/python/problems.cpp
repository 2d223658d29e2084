#include "mallownet/drawings.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/output_files.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/problem_keys.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

using Numbers = std::optional<std::variant<double, std::vector<double>>>;

// `owner` starts the name of each key in messages.
ClusterKeys tree_keys(const std::string& owner, std::optional<double> weight, std::optional<double> items,
                      const std::optional<std::variant<std::string, Words>>& reference,
                      const std::optional<std::string>& tree, const Numbers& phi, const Numbers& theta,
                      const Numbers& norm_phi) {
  const auto place = [&](std::string_view key) {
    return Place{(owner.empty() ? "" : owner + ", ").append(key)};
  };
  ClusterKeys keys;
  keys.place = {owner};
  if (weight) keys.weight = {*weight, place("weight")};
  if (items) keys.set(Structure{*items, place("items")});
  if (reference) {
    const auto* list = std::get_if<std::string>(&*reference);
    keys.set(Structure{list ? parse_names(*list, place("reference").text()) : std::get<Words>(*reference),
                       place("reference")});
  }
  if (tree) keys.set(Structure{*tree, place("tree")});
  for (const auto& [scale, numbers] :
       {std::pair(Scale::phi, &phi), {Scale::theta, &theta}, {Scale::norm_phi, &norm_phi}}) {
    if (!*numbers) continue;
    const auto* one = std::get_if<double>(&**numbers);
    keys.set(Dispersion{scale, one ? std::vector{*one} : std::get<1>(**numbers), one == nullptr,
                        place(key_of(scale))});
  }
  return keys;
}

Problem make_problem(const std::optional<Path>& path, const ClusterKeys& own,
                     const std::vector<ClusterKeys>& clusters, std::optional<double> noise,
                     const Words& evidence, const Words& certain) {
  ProblemKeys keys{
      own, "", clusters, {}, passages_of(evidence, {"evidence"}), passages_of(certain, {"certain"})};
  if (noise) keys.noise = {*noise, {"noise"}};
  if (!path) return keys.to_problem();
  ProblemKeys file = read_problem_keys(*path);
  file.override_with(std::move(keys));
  return file.to_problem();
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
      .def("svg", [](const Model& model) {
        return text_of([&](std::ostream& out) { write_tree_svg(out, model); });
      });

  nb::class_<Problem>(module, "Problem")
      .def_ro("model", &Problem::model)
      .def_prop_ro("evidence",
                   [](const Problem& problem) { return format_evidence(problem.evidence, problem.names()); })
      .def("toml", [](const Problem& problem) { return format_problem(problem); });

  const nb::class_<ClusterKeys> keys(module, "Keys");
  module.def("keys", tree_keys, "owner"_a, "weight"_a.none(), "items"_a.none(), "reference"_a.none(),
             "tree"_a.none(), "phi"_a.none(), "theta"_a.none(), "norm_phi"_a.none());
  module.def("problem", make_problem, "path"_a.none(), "own"_a, "clusters"_a, "noise"_a.none(), "evidence"_a,
             "certain"_a, nb::call_guard<nb::gil_scoped_release>());
  module.def("parse_problem", [](std::string_view toml) { return parse_problem(toml); });
  module.def("given", [](const Model& model, const Words& evidence, const Words& certain) {
    const PartialOrder chains = parse_evidence(passages_of(certain, {"certain"}), model.names());
    return Problem{model, parse_statements(passages_of(evidence, {"evidence"}), model).joined(chains)};
  });
  module.def("generate", generate_problem);
  module.def("write_file", [](const Path& path, std::string_view text) {
    OutputFiles files;
    files.write(path, text);
    files.commit();
  });
}

}  // namespace mallownet::python
