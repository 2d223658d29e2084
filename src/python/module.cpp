#include "python/binding.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own.
  using namespace mallownet::python;
  bind_errors(module);
  bind_limits(module);
  bind_problems(module);
  bind_queries(module);
  bind_networks(module);
  bind_datasets(module);
  bind_learning(module);
}
