#include "io/problems/problem_keys.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/names.hpp"
#include "io/problems/evidence.hpp"
#include "io/problems/newick.hpp"

namespace mallownet {
namespace {

std::string_view key_of(const Structure& structure) {
  constexpr std::string_view keys[] = {"items", "reference", "tree"};
  return keys[structure.value.index()];
}

bool is_tree(const Structure& structure) { return std::holds_alternative<std::string>(structure.value); }

std::vector<std::string> names_of(const Structure& structure) {
  if (const auto* names = std::get_if<std::vector<std::string>>(&structure.value)) {
    if (names->empty()) structure.place.fail("the reference has no items");
    require_good_names(*names, structure.place);
    return *names;
  }
  const double count = std::get<double>(structure.value);
  if (!(count >= 1) || count != std::floor(count))
    structure.place.fail(fmt::format("items is {}, but must be a whole number, 1 or more", count));
  require_item_count(count, structure.place.text());
  return numerals(static_cast<int>(count));
}

Problem model_of(const ProblemKeys& keys) {
  const auto missing = [&](std::string_view what, std::string_view in_file, std::string_view as_flags) {
    if (keys.source.empty()) return InputError(fmt::format("the problem has no {}: give {}", what, as_flags));
    return InputError(fmt::format("{}: the problem has no {}: give {}", keys.source, what, in_file));
  };
  if (!keys.structure)
    throw missing("items", "reference, items or tree", "a problem file, or --items, --reference or --tree");
  const Structure& structure = *keys.structure;
  if (is_tree(structure)) {
    if (keys.dispersion)
      keys.dispersion->place.fail(fmt::format("{} cannot go with a tree, which has a theta at each node",
                                              key_of(keys.dispersion->scale)));
    return parse_tree({std::get<std::string>(structure.value), structure.place, structure.spans_lines});
  }
  std::vector<std::string> names = names_of(structure);
  if (!keys.dispersion) throw missing("dispersion", "phi, theta or norm_phi", "--phi, --theta or --norm-phi");
  Model model = keys.dispersion->to_model(static_cast<int>(names.size()));
  return {std::move(names), std::move(model), {}, std::holds_alternative<double>(structure.value)};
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

void ProblemKeys::override_with(ProblemKeys flags) {
  if (flags.structure && is_tree(*flags.structure)) dispersion.reset();
  if (flags.structure) structure = std::move(flags.structure);
  if (flags.dispersion) dispersion = std::move(flags.dispersion);
  if (!flags.evidence.empty()) evidence = std::move(flags.evidence);
}

Problem ProblemKeys::to_problem() const {
  Problem problem = model_of(*this);
  problem.evidence = parse_evidence(evidence, problem.names);
  return problem;
}

}  // namespace mallownet
