#include "io/datasets/ballots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/problems/evidence.hpp"
#include "mallownet/names.hpp"
#include "ranking/groups.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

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
  if (options.layout) Place{path.string()}.fail("a layout is for CSV, and this is a PrefLib file");
  return parse_preflib(text, path.string(), options);
}

// Checks a row of one chain, and places the items that it leaves out. `seen_on` holds each item's last line.
void complete(Chain& chain, std::vector<int>& seen_on, const Dataset& data, int line,
              const DatasetOptions& options) {
  int listed = 0;
  for (const Group& group : chain)
    for (const Item item : group) {
      if (std::exchange(seen_on[item], line) == line)
        Place{data.source, line}.fail(fmt::format("the row lists {} twice", excerpt(data.names[item])));
      ++listed;
    }
  if (listed == data.names.size() || options.unlisted == Unlisted::unknown) return;
  if (!options.unlisted)
    Place{data.source, line}.fail(
        fmt::format("the row lists {} of the {} items, and the file does not say what that means", listed,
                    data.names.size()),
        Setting::unlisted);
  chain.push_back(items_left_out(chain, data.names.size()));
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

Dataset to_dataset(Ballots ballots, const ItemNames* model, const DatasetOptions& options) {
  Place place{ballots.source};
  if (ballots.rows.empty() || ballots.names.empty()) place.fail("the data set has no rows");
  Dataset data{ballots.source, {std::move(ballots.names), place}, {}, ballots.numbered};
  if (ballots.comparisons && options.unlisted == Unlisted::last)
    place.fail("unlisted items cannot come last in pairs, which say nothing of other items");
  const std::vector<Item> matched =
      model ? data.matches_in(*model, model->is_numbered()) : all_items(data.names.size());
  if (model) data = {ballots.source, *model};
  if (options.unlisted == Unlisted::last)
    require_mention_count(1.0 * data.names.size() * ballots.rows.size(), data.source);

  std::vector<int> seen_on(data.names.size());
  data.rows.reserve(ballots.rows.size());
  for (Ballot& ballot : ballots.rows) {
    ballot.relabel(matched);
    if (!ballots.comparisons) complete(ballot.chains.front(), seen_on, data, ballot.line, options);
    place.line = ballot.line;
    const std::string subject = ballot.voter.empty()
                                    ? "the row has"
                                    : fmt::format("the comparisons of voter {} have", excerpt(ballot.voter));
    data.rows.push_back({checked_order(std::move(ballot.chains), data.names, place, subject),
                         static_cast<double>(ballot.count), std::move(ballot.voter), ballot.line});
  }
  return data;
}

bool has_dataset_extension(const std::filesystem::path& path) {
  return has_preflib_extension(path) || is_one_of(path, {".csv", ".tsv"});
}

Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options) {
  return to_dataset(read_ballots(path, options), nullptr, options);
}

Dataset read_dataset_for(const Model& model, const std::filesystem::path& path,
                         const DatasetOptions& options) {
  return to_dataset(read_ballots(path, options), &model.names(), options);
}

}  // namespace mallownet
