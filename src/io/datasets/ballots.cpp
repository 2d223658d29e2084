#include "io/datasets/ballots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "io/datasets/words.hpp"
#include "io/problems/evidence.hpp"
#include "mallownet/names.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

void count_voters(Ballots& ballots) {
  constexpr double max_voters = 1e15;  // A double still counts these exactly.
  ballots.reading.rows += static_cast<std::int64_t>(
      std::erase_if(ballots.rows, [](const Ballot& ballot) { return ballot.count == 0; }));
  for (const Ballot& ballot : ballots.rows)
    if ((ballots.reading.voters += ballot.count) > max_voters)
      throw LimitError(fmt::format("{}:{}: past the limit of {} voters", ballots.source, ballot.line,
                                   show_count(max_voters)));
}

Ballot& ballot_of(Ballots& ballots, const std::string& voter) {
  const auto is_voter = [name = composed(voter)](const Ballot& ballot) { return ballot.voter == name; };
  const auto found = std::ranges::find_if(ballots.rows, is_voter);
  if (found == ballots.rows.end() || voter.empty()) {
    std::vector<std::string> voters;
    for (const Ballot& ballot : ballots.rows)
      if (!ballot.voter.empty()) voters.push_back(ballot.voter);
    if (voters.empty()) throw InputError(ballots.source + " names no voters", Setting::row);
    throw InputError(
        fmt::format("{} has no voter {}{}", ballots.source, excerpt(voter), suggestion(voter, voters)));
  }
  if (const auto again = std::find_if(found + 1, ballots.rows.end(), is_voter); again != ballots.rows.end())
    Place{ballots.source}.fail(
        fmt::format("voter {} is on lines {} and {}", excerpt(voter), found->line, again->line),
        Setting::row);
  return *found;
}

std::span<Ballot> needed_ballots(Ballots& ballots, const DatasetOptions& options) {
  if (options.voter && options.row) throw InputError("pick a voter or a row, not both");
  if (options.voter) return {&ballot_of(ballots, *options.voter), 1};
  if (!options.row) return ballots.rows;
  if (*options.row < 1 || *options.row > std::ssize(ballots.rows))
    throw InputError(fmt::format("{} has the rows 1 to {}, and no row {}", ballots.source,
                                 ballots.rows.size(), *options.row));
  return {&ballots.rows[*options.row - 1], 1};
}

// Gathers faults, so that one refusal names many.
class FaultList {
 public:
  bool has_room() const { return shown_.size() < screenful; }

  void add(Fault fault) {
    ++count_;
    remedies_.insert(fault.remedy);
    if (fault.remedy == Setting::ignore && cells_.size() <= screenful) cells_.insert(fault.cell);
    if (has_room()) shown_.push_back(std::move(fault));
  }

  void refuse_if_any(const std::string& source, const DatasetOptions& options) const {
    if (count_ == 0) return;
    std::string text = fmt::format("{}: {} voters cannot be read:", source, show_count(count_));
    for (const Fault& fault : shown_) text += fmt::format("\n  {}:{}: {}", source, fault.line, fault.cause);
    if (count_ > screenful) text += fmt::format("\n  and {} more", show_count(count_ - screenful));
    const Place place{source, shown_[0].line};
    ReadingError error(count_ == 1 ? place.error(shown_[0].cause) : InputError(text));
    error.place = place;
    error.remedy = shown_[0].remedy;
    error.likely = mended(options);
    throw error;
  }

 private:
  static constexpr std::size_t screenful = 20;

  std::optional<DatasetOptions> mended(DatasetOptions options) const {
    // Such as "about 3", which is an answer to mend and no marker.
    const auto is_slip = [](const std::string& cell) {
      return !cell_number(cell) && heading_number(cell) >= 0;
    };
    // Noise and separate voters both mend a cycle, and only the user knows which fits.
    if (std::ranges::any_of(cells_, is_slip) || remedies_.contains(Setting::cyclic_voter) ||
        remedies_.contains(Setting::none) || remedies_.contains(Setting::roles) || cells_.size() > screenful)
      return std::nullopt;
    append(options.ignore, cells_);
    if (remedies_.contains(Setting::repeats)) options.repeats = Repeats::first;
    if (remedies_.contains(Setting::no_voters)) options.roles[Role::voter] = no_column;
    return options;
  }

  std::size_t count_ = 0;
  std::vector<Fault> shown_;
  std::set<Setting> remedies_;
  std::set<std::string> cells_;
};

bool is_pair(const Chain& chain) { return chain.size() == 2 && chain[0].size() == 1 && chain[1].size() == 1; }

Setting remedy_for_cycle(const Ballot& ballot) {
  return std::ranges::all_of(ballot.chains, is_pair) ? Setting::cyclic_voter : Setting::no_voters;
}

// The first of the ballot's lines after which no ranking obeys it, and that cycle.
Fault cycle_in(const Ballot& ballot, const ItemNames& names) {
  std::vector<Item> cycle;
  std::size_t sound = 0, cyclic = ballot.chains.size() + 1;  // Numbers of chains.
  while (cyclic - sound > 1) {
    const std::size_t middle = (sound + cyclic) / 2;
    try {
      const PartialOrder order(names.size(), {ballot.chains.begin(), ballot.chains.begin() + middle});
      sound = middle;
    } catch (const CycleError& error) {
      cyclic = middle;
      cycle = error.cycle;
    }
  }
  return {cyclic > 1 ? ballot.later_lines[cyclic - 2] : ballot.line,
          fmt::format("the comparisons of voter {} have a cycle: {}", excerpt(ballot.voter),
                      format_ranking(cycle, names)),
          remedy_for_cycle(ballot)};
}

// Turns ballots into rows, in steps that each may reject one.
class RowMaker {
 public:
  RowMaker(Dataset& data, const DatasetOptions& options)
      : data_(data), options_(options), last_chain_(data.names.size()) {}

  void add(Ballot& ballot, bool is_comparisons) {
    int listed = 0;
    for (Chain& chain : ballot.chains) {
      listed = drop_repeats(chain, ballot);
      if (options_.worst_first) std::ranges::reverse(chain);
    }
    if (ballot.fault) return faults_.add(std::move(*ballot.fault));
    if (!is_comparisons && listed < data_.names.size()) place_unlisted(ballot, listed);
    options_.reports ? add_reports(ballot) : add_unless_cyclic(ballot);
  }

  void finish() const {
    faults_.refuse_if_any(data_.source, options_);
    if (first_gap_) Place{data_.source, first_gap_->line}.fail(first_gap_->cause, Setting::unlisted);
  }

 private:
  // Returns how many items are left.
  int drop_repeats(Chain& chain, Ballot& ballot) {
    ++chains_;
    std::size_t listed = 0;
    for (Group& group : chain) {
      std::erase_if(group, [&](Item item) {
        if (std::exchange(last_chain_[item], chains_) != chains_) return false;
        ++data_.reading.repeats;
        if (options_.repeats == Repeats::refuse && !ballot.fault)
          ballot.reject({ballot.line,
                         fmt::format("{} lists {} twice",
                                     ballot.voter.empty() ? "the row" : "voter " + excerpt(ballot.voter),
                                     excerpt(data_.names[item])),
                         Setting::repeats});
        return true;
      });
      listed += group.size();
    }
    return static_cast<int>(listed);
  }

  void place_unlisted(Ballot& ballot, int listed) {
    if (options_.unlisted == Unlisted::last)
      ballot.chains[0].push_back(items_left_out(ballot.chains[0], data_.names.size()));
    if (!options_.unlisted && !first_gap_)
      first_gap_ = {ballot.line,
                    fmt::format("the row lists {} of the {} items, and the file does not say what that means",
                                listed, data_.names.size())};
  }

  void add_reports(Ballot& ballot) {
    std::vector<Report> reports;
    for (std::size_t c = 0; c < ballot.chains.size(); ++c) {
      Chain& chain = ballot.chains[c];
      std::erase_if(chain, [](const Group& group) { return group.empty(); });
      if (is_pair(chain)) reports.push_back({chain[0][0], chain[1][0]});
      if (is_pair(chain) || chain.size() < 2) continue;
      return faults_.add(
          {c > 0 ? ballot.later_lines[c - 1] : ballot.line,
           "under noise a statement compares two items, and this longer one does not say which "
           "comparisons were made"});
    }
    data_.rows.push_back({PartialOrder(data_.names.size(), {}, std::move(reports)), ballot.count,
                          std::move(ballot.voter), ballot.line});
    ballot.chains = {};
  }

  // One chain without repeats has no cycle. Several are copied, so that the line that closes one can be
  // found.
  void add_unless_cyclic(Ballot& ballot) {
    try {
      PartialOrder order(data_.names.size(),
                         ballot.chains.size() > 1 ? ballot.chains : std::move(ballot.chains));
      data_.rows.push_back({std::move(order), ballot.count, std::move(ballot.voter), ballot.line});
      ballot.chains = {};
    } catch (const CycleError&) {
      faults_.add(faults_.has_room() ? cycle_in(ballot, data_.names)
                                     : Fault{ballot.line, "", remedy_for_cycle(ballot)});
    }
  }

  Dataset& data_;
  const DatasetOptions& options_;
  std::size_t chains_ = 0;
  std::vector<std::size_t> last_chain_;  // For each item, the last that listed it.
  FaultList faults_;
  std::optional<Fault> first_gap_;
};

}  // namespace

Dataset to_dataset(Ballots ballots, const ItemNames* model, const DatasetOptions& options) {
  const Place place{ballots.source};
  count_voters(ballots);
  if (ballots.rows.empty()) place.fail("the data set has no rows");
  if (ballots.comparisons && options.unlisted == Unlisted::last)
    place.fail(fmt::format("unlisted items cannot come last in {}, where a row says nothing of other items",
                           ballots.reading.layout));
  Dataset data{
      ballots.source, {std::move(ballots.names), place}, {}, ballots.numbered, std::move(ballots.reading)};
  data.reading.worst_first = options.worst_first;
  const std::vector<Item> matched =
      model ? data.matches_in(*model, model->is_numbered()) : all_items(data.names.size());
  if (model) data.names = *model, data.has_numbering = false;

  const std::span<Ballot> needed = needed_ballots(ballots, options);
  if (options.unlisted == Unlisted::last)
    require_mention_count(1.0 * data.names.size() * needed.size(), data.source);
  data.rows.reserve(needed.size());
  RowMaker maker(data, options);
  for (Ballot& ballot : needed) {
    if (model) ballot.relabel(matched);
    maker.add(ballot, ballots.comparisons);
  }
  maker.finish();
  if (matched.empty()) place.fail("the data set has no items");
  return data;
}

}  // namespace mallownet
