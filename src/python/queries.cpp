#include "mallownet/drawings.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

using Draws = nb::ndarray<nb::numpy, Item, nb::ndim<2>>;

Dict find_probability(const Problem& problem, const Keywords& keywords) {
  const auto request = read<ProbabilityRequest>(keywords);
  return to_dict(to_record(answer(problem, request, Call()), request.estimates));
}

// The matrices move into numpy arrays first, so that the record does not copy them into lists.
Dict find_marginals(const Problem& problem, const Keywords& keywords) {
  const auto request = read<MarginalRequest>(keywords);
  Answer<Marginals> found = estimate_marginals(problem.model, problem.evidence, request.over(problem.names()),
                                               request.estimates, Call());
  std::vector<Array> tables;
  for (Matrix* table :
       {&found.value.rank, &found.value.pairwise, &found.standard_error.rank, &found.standard_error.pairwise})
    tables.push_back(to_array(std::exchange(*table, {})));
  Dict record = to_dict(to_record(found, problem.names(), request.estimates));
  record["_tables"] = tables;
  return record;
}

Picture heat_map(const Words& items, const Array& rank, const Array& pairwise, bool is_exact) {
  return picture([&](std::ostream& out) {
    const auto to_matrix = [](const Array& array) {
      require_drawable(array.size());
      Matrix matrix(array.shape(0), array.shape(1));
      std::copy_n(array.data(), array.size(), matrix.cells().begin());
      return matrix;
    };
    Marginals labels;
    while (labels.items.size() < items.size()) labels.items.push_back(static_cast<Item>(labels.items.size()));
    write_heat_map(out, to_grids({labels.items, to_matrix(rank), to_matrix(pairwise)}, items,
                                 is_exact ? Marginals() : labels));
  });
}

// Exact draws go straight into an array of numpy's own, since that asks for large pages.
std::pair<Draws, bool> draw(const Problem& problem, const Keywords& keywords) {
  const auto request = read<SampleRequest>(keywords);
  const double array_bytes = 1.0 * request.count * problem.model.size() * sizeof(Item);
  Call().require({.memory_bytes = array_bytes}, "holding the draws");
  auto rows = nb::cast<Draws>(
      nb::module_::import_("numpy").attr("empty")(std::pair(request.count, problem.model.size()), "int32"));
  Call call;
  call.memory_bytes -= array_bytes;
  const bool is_exact = estimate_sample_into({rows.data(), rows.size()}, problem.model, problem.evidence,
                                             request.estimates, call);
  return {std::move(rows), is_exact};
}

}  // namespace

void bind_queries(nb::module_& module) {
  module.def("probability", find_probability);
  module.def("marginals", find_marginals);
  module.def("heat_map", heat_map);
  module.def("sample", draw);
  module.def("mode", [](const Problem& problem) {
    return to_dict(to_record(mode(problem.model, problem.evidence, Call()), problem.names()));
  });
  module.def("gradient", [](const Problem& problem) {
    const Gradient found = gradient(problem.model, problem.evidence, Call());
    return std::tuple(found.log_probability, found.slopes, found.wrong_reports);
  });
}

}  // namespace mallownet::python
