#include "mallownet/problem_keys.hpp"

#include <fmt/format.h>

#include <cmath>

namespace mallownet {
namespace {

std::string_view key_of(const Structure& structure) {
  constexpr std::string_view keys[] = {"items", "reference", "tree"};
  return keys[structure.value.index()];
}

bool is_tree(const Structure& structure) { return std::holds_alternative<std::string>(structure.value); }

ItemNames names_of(const Structure& structure) {
  if (const auto* names = std::get_if<std::vector<std::string>>(&structure.value)) {
    if (names->empty()) structure.place.fail("the reference has no items");
    return {*names, structure.place};
  }
  const double count = std::get<double>(structure.value);
  if (!(count >= 1) || count != std::floor(count))
    structure.place.fail(fmt::format("items is {}, but must be a whole number, 1 or more", count));
  require_item_count(count, structure.place.text());
  return ItemNames(static_cast<int>(count));
}

Model model_of(const ProblemKeys& keys) {
  const auto missing = [&](const std::string& what, std::string_view choices) {
    if (keys.source.empty()) throw InputError("the problem has no " + what, Setting::model);
    Place{keys.source}.fail(fmt::format("the problem has no {}: give {}", what, choices));
  };
  if (!keys.structure) missing("items", "reference, items or tree");
  const Structure& structure = *keys.structure;
  if (is_tree(structure)) {
    if (keys.dispersion)
      keys.dispersion->place.fail(fmt::format("{} cannot go with a tree, which has a theta at each node",
                                              key_of(keys.dispersion->scale)));
    return parse_tree({std::get<std::string>(structure.value), structure.place, structure.spans_lines});
  }
  ItemNames names = names_of(structure);
  if (!keys.dispersion) missing("dispersion", "phi, theta or norm_phi");
  return keys.dispersion->to_model(names.size()).with_names(names);
}

}  // namespace

void ProblemKeys::set(Structure value) {
  if (structure)
    value.place.fail(
        fmt::format("both {} and {} state the items; keep one", key_of(*structure), key_of(value)));
  structure = std::move(value);
}

void ProblemKeys::set(Dispersion value) {
  if (dispersion)
    value.place.fail(fmt::format("both {} and {} state the dispersion; keep one", key_of(dispersion->scale),
                                 key_of(value.scale)));
  dispersion = std::move(value);
}

void ProblemKeys::override_with(ProblemKeys others) {
  if (others.structure && is_tree(*others.structure)) dispersion.reset();
  if (others.structure) structure = std::move(others.structure);
  if (others.dispersion) dispersion = std::move(others.dispersion);
  if (!others.evidence.empty()) evidence = std::move(others.evidence);
}

Problem ProblemKeys::to_problem() const {
  Problem problem{model_of(*this)};
  problem.evidence = parse_evidence(evidence, problem.names());
  return problem;
}

}  // namespace mallownet
