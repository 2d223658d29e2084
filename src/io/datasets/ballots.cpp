#include "io/datasets/ballots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/names.hpp"
#include "io/problems/evidence.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mallownet {
namespace {

bool is_one_of(const std::filesystem::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0;
}

bool has_preflib_extension(const std::filesystem::path& path) {
  return is_one_of(path, {".soc", ".soi", ".toc", ".toi", ".cat"});
}

Ballots read_ballots(const std::filesystem::path& path, const DatasetOptions& options) {
  constexpr double max_bytes = 5e8;
  const std::string text = read_file(path, max_bytes);
  if (path.extension() == ".toml")
    throw InputError(
        fmt::format("{} is a problem file, but a data set is needed here: PrefLib or CSV", path.string()));
  if (!has_preflib_extension(path)) return parse_csv_ballots(text, path.string(), options);
  if (options.layout)
    throw InputError(fmt::format("{}: --layout is for CSV, and this is a PrefLib file", path.string()));
  return parse_preflib(text, path.string(), options);
}

// For each item of the file, the model's item.
std::vector<Item> match_items(const Ballots& ballots, const Problem* model) {
  std::vector<Item> items(ballots.names.size());
  std::iota(items.begin(), items.end(), 0);
  if (!model) return items;
  if (model->numbered && ballots.numbered) {
    if (model->names.size() != items.size())
      Place{ballots.source}.fail(
          fmt::format("the data set has {} items, but the model has {}", items.size(), model->names.size()));
    return items;
  }
  const NameIndex index(model->names);
  const std::string place = ballots.source + " does not match the model";
  for (Item& item : items) item = index.at(ballots.names[item], place);
  if (!model->numbered && items.size() < model->names.size()) {
    const NameIndex in_data(ballots.names);
    for (const std::string& name : model->names)
      if (in_data.find(name) < 0)
        Place{place}.fail(fmt::format("the model's item {} is not in the data set", excerpt(name)));
  }
  return items;
}

// Checks rows that are one chain each, and places the items that they leave out.
class ChainCompleter {
 public:
  ChainCompleter(const Dataset& data, const DatasetOptions& options)
      : data_(data), options_(options), last_seen_(data.names.size(), -1) {}

  void complete(Chain& chain, int line) {
    ++row_;
    std::size_t listed = 0;
    for (const Group& group : chain)
      for (const Item item : group) {
        if (std::exchange(last_seen_[item], row_) == row_)
          Place{data_.source, line}.fail(fmt::format("the row lists {} twice", excerpt(data_.names[item])));
        ++listed;
      }
    if (listed == last_seen_.size() || options_.unlisted == Unlisted::unknown) return;
    if (!options_.unlisted)
      Place{data_.source, line}.fail(fmt::format(
          "the row lists {} of the {} items, and the file does not say what that means. Give one of:\n"
          "  --unlisted last     the others rank below those listed, as on a top-k ballot\n"
          "  --unlisted unknown  the others were not compared, as when each voter saw a subset",
          listed, last_seen_.size()));
    Group& rest = chain.emplace_back();
    rest.reserve(last_seen_.size() - listed);
    for (Item item = 0; item < std::ssize(last_seen_); ++item)
      if (last_seen_[item] != row_) rest.push_back(item);
  }

 private:
  const Dataset& data_;
  const DatasetOptions& options_;
  std::vector<int> last_seen_;
  int row_ = 0;
};

void require_no_cycle(const Row& row, const Dataset& data) {
  if (const auto cycle = row.order.find_cycle(); !cycle.empty())
    Place{data.source, row.line}.fail(fmt::format("the comparisons{} have a cycle: {}",
                                                  row.voter.empty() ? "" : " of voter " + excerpt(row.voter),
                                                  format_cycle(cycle, data.names)));
}

}  // namespace

void Ballot::relabel(std::span<const Item> new_item) {
  for (Chain& chain : chains)
    for (Group& group : chain)
      for (Item& item : group) item = new_item[item];
}

void Ballots::add(Ballot ballot) {
  constexpr std::int64_t max_voters = 1'000'000'000'000'000;  // A double still counts these exactly.
  if (ballot.count > max_voters - voters)
    throw LimitError(
        fmt::format("{}:{}: past the limit of {} voters", source, ballot.line, show_count(max_voters)));
  voters += ballot.count;
  ++mentions;
  for (const Chain& chain : ballot.chains)
    for (const Group& group : chain) mentions += static_cast<double>(group.size());
  require_mention_count(mentions, source);
  if (ballot.count > 0) rows.push_back(std::move(ballot));
}

Dataset to_dataset(Ballots ballots, const Problem* model, const DatasetOptions& options) {
  if (ballots.rows.empty() || ballots.names.empty()) Place{ballots.source}.fail("the data set has no rows");
  require_good_names(ballots.names, {ballots.source});
  if (ballots.comparisons && options.unlisted == Unlisted::last)
    Place{ballots.source}.fail("--unlisted last cannot go with pairs, which say nothing of other items");
  const std::vector<Item> matched = match_items(ballots, model);
  Dataset data{ballots.source, model ? model->names : ballots.names, {}};
  const int items = static_cast<int>(data.names.size());
  if (options.unlisted == Unlisted::last)
    require_mention_count(1.0 * items * ballots.rows.size(), data.source);

  ChainCompleter completer(data, options);
  data.rows.reserve(ballots.rows.size());
  for (Ballot& ballot : ballots.rows) {
    ballot.relabel(matched);
    if (!ballots.comparisons) completer.complete(ballot.chains.front(), ballot.line);
    const bool may_cycle = ballot.chains.size() > 1;
    data.rows.push_back(
        {PartialOrder(items, std::move(ballot.chains)), ballot.count, std::move(ballot.voter), ballot.line});
    if (may_cycle) require_no_cycle(data.rows.back(), data);
  }
  return data;
}

bool has_dataset_extension(const std::filesystem::path& path) {
  return has_preflib_extension(path) || is_one_of(path, {".csv", ".tsv"});
}

Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options) {
  return to_dataset(read_ballots(path, options), nullptr, options);
}

Dataset read_dataset_for(const Problem& model, const std::filesystem::path& path,
                         const DatasetOptions& options) {
  return to_dataset(read_ballots(path, options), &model, options);
}

}  // namespace mallownet
