#include "cli/options/problem_input.hpp"

#include <algorithm>

#include "cli/options/dataset_options.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/error.hpp"
#include "mallownet/names.hpp"
#include "mallownet/problem_keys.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

// "0.5", "0.2,0.9" or "[0.2, 0.9]".
Dispersion parse_dispersion(Scale scale, const std::string& flag, std::string_view text) {
  Dispersion dispersion{scale, {}, false, {flag}};
  text = trimmed(text);
  const bool in_brackets = text.starts_with('[') && text.ends_with(']');
  for (const std::string& word : parse_names(in_brackets ? text.substr(1, text.size() - 2) : text, flag)) {
    const auto value = to_number(word);
    if (!value) dispersion.place.fail("expected a number, found " + excerpt(word));
    dispersion.values.push_back(*value);
  }
  if (dispersion.values.empty()) dispersion.place.fail("expected a number");
  dispersion.is_list = in_brackets || dispersion.values.size() > 1;
  return dispersion;
}

}  // namespace

std::vector<Item> items_named(std::span<const std::string> values, const ItemNames& names,
                              const std::string& flag) {
  std::vector<Item> items;
  for (const std::string& value : values)
    for (const std::string& name : names.find(value) ? std::vector{value} : parse_names(value, flag))
      if (const Item item = names.at(name, {flag}); std::ranges::count(items, item) == 0)
        items.push_back(item);
  if (items.empty() && !values.empty()) Place{flag}.fail("expected an item");
  return items;
}

void ProblemInput::declare_model(Options& options) {
  options.section("Problem (flags win over the file)");
  options.value("--model", "FILE", model_path_, "A model file, as fit writes it").input();
  options.value("--items", "M", items_, "M items, named 1 to M");
  options.value("--reference", "A,B,...", reference_, "The items' names, best first");
  options.value("--phi", "X", phi_,
                "Dispersion in (0, 1]. A list of M-1 values makes a generalized Mallows model");
  options.value("--theta", "X", theta_, "The same as -ln phi");
  options.value("--norm-phi,--norm_phi", "X", norm_phi_,
                "The same as the mean distance over that of a uniform ranking");
  options.value("--tree", "NEWICK", tree_, "A recursive inversion model: \"((a,b)0.5,c)1.2\"");
  options.value("--noise", "E", noise_,
                "Each comparison is a report that is wrong with this probability, below 0.5");
}

void ProblemInput::declare(Options& options, std::string help) {
  options.positional("PROBLEM", path_, std::move(help)).input();
  declare_model(options);
  options.value("--evidence", "TEXT", evidence_, "Statements such as \"a > {b, c} > *, d > e\"");
  options.value("--certain", "TEXT", certain_, "Statements that hold whatever the noise");
  declare_rows(options);
}

void ProblemInput::declare_population(Options& options) {
  options.positional("DATA", path_, "A PrefLib or CSV file").input().required();
  declare_model(options);
  declare_rows(options);
}

void ProblemInput::declare_rows(Options& options) {
  options.section("Data set");
  options.value("--voter", "ID", dataset_options_.voter, "Take only this voter");
  options.value("--row", "N", dataset_options_.row, "Take only row N, counted from 1");
  declare_dataset_options(options, dataset_options_);
  options.section("Options");
}

bool ProblemInput::is_dataset() const {
  return !path_.empty() && (!model_path_.empty() || picks_row() || has_dataset_extension(path_));
}

bool ProblemInput::has_flags() const {
  return items_ || reference_ || tree_ || phi_ || theta_ || norm_phi_ || noise_ || !evidence_.empty() ||
         !certain_.empty() || !model_path_.empty();
}

bool ProblemInput::is_population() const { return is_dataset() && !picks_row(); }

Problem ProblemInput::load_with_flags(const std::string& file) const {
  ProblemKeys flags;

  if (items_) {
    const auto count = to_number(trimmed(*items_));
    if (!count) throw InputError("--items: expected a number; give names with --reference");
    flags.set(Structure{*count, {"--items"}});
  }
  if (reference_) flags.set(Structure{parse_names(*reference_, "--reference"), {"--reference"}});
  if (tree_) flags.set(Structure{*tree_, {"--tree"}});
  if (phi_) flags.set(parse_dispersion(Scale::phi, "--phi", *phi_));
  if (theta_) flags.set(parse_dispersion(Scale::theta, "--theta", *theta_));
  if (norm_phi_) flags.set(parse_dispersion(Scale::norm_phi, "--norm-phi", *norm_phi_));
  if (noise_) {
    const auto noise = to_number(trimmed(*noise_));
    if (!noise) throw InputError("--noise: expected a number, found " + excerpt(*noise_));
    flags.noise = {*noise, {"--noise"}};
  }
  flags.certain = passages_of(certain_, {"--certain"});
  flags.evidence = passages_of(evidence_, {"--evidence"});
  if (file.empty()) return flags.to_problem();

  ProblemKeys keys = read_problem_keys(file);
  keys.override_with(std::move(flags));
  return keys.to_problem();
}

Problem ProblemInput::load() const {
  if (is_population())
    throw InputError(fmt::format("{} is a data set: pick one voter with --voter ID or --row N", path_));
  if (is_dataset()) {
    Population population = load_population();
    return {std::move(population.model), std::move(population.data.rows.front().order)};
  }
  if (const std::vector<std::string> flags = flags_for(dataset_options_); picks_row() || !flags.empty())
    throw InputError(
        fmt::format("{} needs a data set: DATA --model FILE", picks_row() ? "--voter or --row" : flags[0]));
  return load_with_flags(path_.empty() ? model_path_ : path_);
}

Population ProblemInput::load_population() const {
  if (model_path_.empty() && !items_ && !reference_ && !tree_)
    throw InputError(
        fmt::format("the data set {} needs a model: give --model FILE, which fit can write", path_));
  if (dataset_options_.voter && dataset_options_.row) throw InputError("give --voter or --row, not both");
  ProblemInput alone = *this;
  alone.evidence_.clear();
  alone.certain_.clear();
  auto [model, evidence] = alone.load_with_flags(model_path_);
  if (!evidence.says_nothing()) note(model_path_ + " is read as a model: its evidence is not used");

  Dataset data = read_dataset_for(model, path_, dataset_options_);
  note_reading(data);
  if (!evidence_.empty())
    data = data.with_evidence(parse_statements(passages_of(evidence_, {"--evidence"}), model));
  if (!certain_.empty())
    data = data.with_evidence(parse_evidence(passages_of(certain_, {"--certain"}), model.names()));
  return {std::move(model), std::move(data)};
}

Population ProblemInput::load_voters() const {
  if (is_problem()) {
    const Problem problem = load();
    return {problem.model, {path_.empty() ? "the problem" : path_, problem.names(), {{problem.evidence}}}};
  }
  Population population = load_population();
  if (dataset_options_.row && population.data.rows.front().voter.empty())
    population.data.rows.front().voter = std::to_string(*dataset_options_.row);
  return population;
}

}  // namespace mallownet::cli
