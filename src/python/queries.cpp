#include "mallownet/drawings.hpp"
#include "mallownet/estimate.hpp"
#include "mallownet/problem_keys.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

using Draws = nb::ndarray<nb::numpy, Item, nb::ndim<2>>;

double exact_log_probability(const Problem& problem, const Words& given) {
  const auto work = [&](const Resources& resources) {
    if (given.empty()) return log_probability(problem.model, problem.evidence, resources);
    return log_conditional(problem.model, problem.evidence,
                           parse_statements(passages_of(given, {"given"}), problem.model), resources);
  };
  return released(work, {}, "estimate()");
}

std::tuple<double, double, std::vector<double>, std::vector<double>> estimate(const Problem& problem,
                                                                              const Words& given,
                                                                              double effort,
                                                                              std::uint64_t seed) {
  const auto [value, error] = released(
      [&](const Resources& resources) -> EstimatedMemberships {
        if (given.empty())
          return estimate_memberships(problem.model, problem.evidence, {seed, effort}, resources);
        const Estimate found = estimate_log_conditional(
            problem.model, problem.evidence, parse_statements(passages_of(given, {"given"}), problem.model),
            {seed, effort}, resources);
        return {{found.log_probability}, {found.standard_error}};
      },
      effort);
  return {value.log_probability, error.log_probability, value.clusters, error.clusters};
}

struct NamedMarginals : EstimatedMarginals {
  ItemNames names;
};

NamedMarginals find_marginals(const Problem& problem, const Words& items, std::string_view kind,
                              Effort effort, std::uint64_t seed) {
  const int tables = choice<int>("kind", kind, {"both", "rank", "pairwise"});
  const MarginalQuery query{items_named(items, problem.names(), "items"), tables != 2, tables != 1};
  const auto work = [&](const Resources& resources) -> EstimatedMarginals {
    if (effort) return estimate_marginals(problem.model, problem.evidence, query, {seed, *effort}, resources);
    return {marginals(problem.model, problem.evidence, query, resources), {}, true};
  };
  return {released(work, effort), problem.names()};
}

// It keeps the marginals alive.
auto view_of(Marginals EstimatedMarginals::*part, Matrix Marginals::*table) {
  return [=](NamedMarginals& marginals) -> std::optional<Table> {
    Matrix& matrix = marginals.*part.*table;
    if (matrix.rows() == 0) return std::nullopt;
    return Table(matrix.cells().data(),
                 {static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.columns())},
                 nb::find(marginals));
  };
}

std::string heat_map(const NamedMarginals& marginals) {
  for (const Matrix* table : {&marginals.value.rank, &marginals.value.pairwise})
    require_drawable(table->cells().size());
  const auto grids =
      to_grids(marginals.value, marginals.names, marginals.exact ? Marginals() : marginals.standard_error);
  return text_of([&](std::ostream& out) { write_heat_map(out, grids); });
}

// The array is numpy's own, since that asks for large pages.
std::pair<Draws, bool> draw(const Problem& problem, std::size_t count, Effort effort, std::uint64_t seed) {
  const double array_bytes = 1.0 * count * problem.model.size() * sizeof(Item);
  Call().resources().require({.memory_bytes = array_bytes}, "holding the draws");
  const auto rows = nb::cast<Draws>(
      nb::module_::import_("numpy").attr("empty")(std::pair(count, problem.model.size()), "int32"));
  const auto work = [&](Resources resources) {
    resources.memory_bytes -= array_bytes;
    if (!effort)
      return sample_into({rows.data(), rows.size()}, problem.model, problem.evidence, seed, resources), true;
    const EstimatedSample drawn =
        estimate_sample(problem.model, problem.evidence, count, {seed, *effort}, resources);
    for (Item* next = rows.data(); const Ranking& ranking : drawn.rankings)
      next = std::ranges::copy(ranking, next).out;
    return drawn.exact;
  };
  return {rows, released(work, effort)};
}

}  // namespace

void bind_queries(nb::module_& module) {
  nb::class_<NamedMarginals>(module, "Marginals")
      .def_prop_ro("items", [](const NamedMarginals& found) { return found.names.of(found.value.items); })
      .def_prop_ro("exact", [](const NamedMarginals& found) { return found.exact; })
      .def_prop_ro("clusters", [](const NamedMarginals& found) { return found.value.clusters; })
      .def("rank", view_of(&EstimatedMarginals::value, &Marginals::rank))
      .def("pairwise", view_of(&EstimatedMarginals::value, &Marginals::pairwise))
      .def("rank_error", view_of(&EstimatedMarginals::standard_error, &Marginals::rank))
      .def("pairwise_error", view_of(&EstimatedMarginals::standard_error, &Marginals::pairwise))
      .def("svg", heat_map);

  module.def("log_probability", exact_log_probability);
  module.def("estimate", estimate);
  module.def("marginals", find_marginals, "problem"_a, "items"_a, "kind"_a, "effort"_a.none(), "seed"_a);
  module.def("sample", draw, "problem"_a, "count"_a, "effort"_a.none(), "seed"_a);
  module.def("memberships", [](const Problem& problem) {
    return released(
        [&](const Resources& resources) {
          return memberships(problem.model, problem.evidence, resources).clusters;
        },
        {}, "estimate()");
  });
  module.def("mode", [](const Problem& problem) {
    const Mode best = released(
        [&](const Resources& resources) { return mode(problem.model, problem.evidence, resources); });
    return std::tuple(problem.names().of(best.ranking), best.log_probability,
                      problem.model.is_mixture() ? std::optional(best.cluster) : std::nullopt);
  });
  module.def("gradient", [](const Problem& problem) {
    const Gradient found = released(
        [&](const Resources& resources) { return gradient(problem.model, problem.evidence, resources); });
    return std::tuple(found.log_probability, found.slopes, found.wrong_reports);
  });
}

}  // namespace mallownet::python
