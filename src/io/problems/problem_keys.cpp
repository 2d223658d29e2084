#include "mallownet/problem_keys.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/sequences.hpp"
#include "support/text.hpp"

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

// `owner` is what has the keys, at `place`.
Model model_of(const ModelKeys& keys, std::string_view owner, const Place& place) {
  const auto missing = [&](const std::string& what, std::string_view choices) {
    if (place.source.empty()) throw InputError("the problem has no " + what, Setting::model);
    place.fail(fmt::format("{} has no {}: give {}", owner, what, choices));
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

void require_same_items(const ItemNames& names, const ItemNames& first, const Place& place) {
  for (Item item = 0; item < names.size(); ++item)
    if (!first.find(names[item]))
      place.fail(fmt::format("this cluster has the item {}, and the first does not", excerpt(names[item])));
  for (Item item = 0; item < first.size(); ++item)
    if (!names.find(first[item]))
      place.fail(fmt::format("this cluster lacks the item {}, which the first has", excerpt(first[item])));
}

Model mixture_of(const ProblemKeys& keys) {
  constexpr double rounding = 1e-6;
  for (const Place* place : {keys.structure ? &keys.structure->place : nullptr,
                             keys.dispersion ? &keys.dispersion->place : nullptr})
    if (place) place->fail("a mixture states its items and dispersion in each [[cluster]], and nowhere else");
  std::vector<Cluster> clusters;
  double total = 0;
  for (const ClusterKeys& cluster : keys.clusters) {
    if (!cluster.weight) cluster.place.fail("this cluster has no weight");
    const auto& [weight, place] = *cluster.weight;
    if (!(weight > 0 && weight <= 1)) place.fail(fmt::format("weight is {}, but must be in (0, 1]", weight));
    total += weight;
    clusters.push_back({weight, model_of(cluster, "this cluster", cluster.place)});
    require_same_items(clusters.back().model.names(), clusters.front().model.names(),
                       cluster.structure->place);
  }
  if (std::abs(total - 1) > rounding * clusters.size())
    keys.clusters.back().weight->place.fail(
        fmt::format("the clusters' weights sum to {:.9g}, but must sum to 1", total));
  return Model::mixture(std::move(clusters));
}

}  // namespace

double checked_noise(const StatedNumber& noise) {
  if (!(noise.value >= 0 && noise.value < 0.5))
    noise.place.fail(
        fmt::format("noise is {}, but must be in [0, 0.5): at 0.5 a report says nothing", noise.value));
  return std::abs(noise.value);
}

void ModelKeys::set(Structure value) {
  if (structure)
    value.place.fail(
        fmt::format("both {} and {} state the items; keep one", key_of(*structure), key_of(value)));
  structure = std::move(value);
}

void ModelKeys::set(Dispersion value) {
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
  if (!others.certain.empty()) certain = std::move(others.certain);
  if (!others.clusters.empty()) clusters = std::move(others.clusters);
  if (others.noise) noise = std::move(others.noise);
}

Problem ProblemKeys::to_problem(const std::filesystem::path& file) const {
  if (!file.empty()) {
    ProblemKeys keys = read_problem_keys(file);
    keys.override_with(*this);
    return keys.to_problem();
  }
  Model model = clusters.empty() ? model_of(*this, "the problem", {source}) : mixture_of(*this);
  return under(noise ? model.with_noise(checked_noise(*noise)) : std::move(model));
}

Problem ProblemKeys::under(Model model) const {
  Problem problem{std::move(model)};
  const bool is_noisy = problem.model.noise() > 0;
  std::vector<Passage> chains = is_noisy ? std::vector<Passage>() : evidence;
  append(chains, certain);
  try {
    problem.evidence = parse_evidence(chains, problem.names());
  } catch (InputError& error) {
    if (!certain.empty()) error.remedy = Setting::none;  // No noise mends a cycle there.
    throw;
  }
  if (is_noisy) problem.evidence = problem.evidence.joined(parse_reports(evidence, problem.names()));
  return problem;
}

}  // namespace mallownet
