#include "cli/options/problem_input.hpp"

#include <algorithm>

#include "cli/reports/console.hpp"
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

const Row& row_of_voter(const Dataset& data, const std::string& voter) {
  const auto is_voter = [&](const Row& row) { return row.voter == composed(voter); };
  const auto found = std::ranges::find_if(data.rows, is_voter);
  if (found == data.rows.end() || voter.empty()) {
    std::vector<std::string> voters;
    for (const Row& row : data.rows)
      if (!row.voter.empty()) voters.push_back(row.voter);
    if (voters.empty()) throw InputError(fmt::format("{} names no voters; pick one with --row", data.source));
    throw InputError(
        fmt::format("{} has no voter {}{}", data.source, excerpt(voter), suggestion(voter, voters)));
  }
  if (const auto again = std::find_if(found + 1, data.rows.end(), is_voter); again != data.rows.end())
    throw InputError(fmt::format("{}: voter {} is on lines {} and {}; pick one with --row", data.source,
                                 excerpt(voter), found->line, again->line));
  return *found;
}

const Row& row_at(const Dataset& data, int row) {
  if (row < 1 || row > std::ssize(data.rows))
    throw InputError(fmt::format("--row {}: {} has the rows 1 to {}", row, data.source, data.rows.size()));
  return data.rows[row - 1];
}

}  // namespace

void declare_dataset_options(Options& options, DatasetOptions& target) {
  options.choice("--unlisted", target.unlisted, {{"last", Unlisted::last}, {"unknown", Unlisted::unknown}},
                 "An item that a row leaves out is ranked below the rest, or is not compared");
  options.choice("--layout", target.layout,
                 {{"pairs", Layout::pairs},
                  {"ranks", Layout::ranks},
                  {"orders", Layout::orders},
                  {"ratings", Layout::ratings}},
                 "What the cells of a CSV file hold");
  options.choice("--header", target.header, {{"yes", true}, {"no", false}},
                 "Whether a CSV file starts with a header, where the file leaves that in doubt");
  target.warn = [](const InputError& doubt) { note(with_advice(doubt)); };
}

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
}

void ProblemInput::declare(Options& options, std::string help) {
  options.positional("PROBLEM", path_, std::move(help)).input();
  declare_model(options);
  options.value("--evidence", "TEXT", evidence_, "Statements such as \"a > {b, c} > *, d > e\"");
  declare_rows(options);
}

void ProblemInput::declare_population(Options& options) {
  options.positional("DATA", path_, "A PrefLib or CSV file").input().required();
  declare_model(options);
  declare_rows(options);
}

void ProblemInput::declare_rows(Options& options) {
  options.section("Data set");
  options.value("--voter", "ID", voter_, "Take only this voter");
  options.value("--row", "N", row_, "Take only row N, counted from 1");
  declare_dataset_options(options, dataset_options_);
  options.section("Options");
}

bool ProblemInput::is_dataset() const {
  return !path_.empty() && (!model_path_.empty() || voter_ || row_ || has_dataset_extension(path_));
}

bool ProblemInput::has_flags() const {
  return items_ || reference_ || tree_ || phi_ || theta_ || norm_phi_ || !evidence_.empty() ||
         !model_path_.empty();
}

bool ProblemInput::is_population() const { return is_dataset() && !voter_ && !row_; }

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
  for (const std::string& text : evidence_) flags.evidence.push_back({text, {"--evidence"}});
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
  if (voter_ || row_ || dataset_options_.unlisted || dataset_options_.layout)
    throw InputError("--voter, --row, --unlisted and --layout need a data set: DATA --model FILE");
  return load_with_flags(path_.empty() ? model_path_ : path_);
}

Population ProblemInput::load_population() const {
  if (model_path_.empty() && !items_ && !reference_ && !tree_)
    throw InputError(
        fmt::format("the data set {} needs a model: give --model FILE, which fit can write", path_));
  if (!evidence_.empty())
    throw InputError("--evidence cannot go with a data set, whose rows are the evidence");
  if (voter_ && row_) throw InputError("give --voter or --row, not both");
  auto [model, evidence] = load_with_flags(model_path_);
  if (!evidence.chains().empty()) note(model_path_ + " is read as a model: its evidence is not used");

  Dataset data = read_dataset_for(model, path_, dataset_options_);
  if (voter_) data.rows = {row_of_voter(data, *voter_)};
  if (row_) data.rows = {row_at(data, *row_)};
  return {std::move(model), std::move(data)};
}

}  // namespace mallownet::cli
