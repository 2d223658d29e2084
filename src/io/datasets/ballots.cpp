#include "io/datasets/ballots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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
  std::vector<std::string> voters = transformed(ballots.rows, &Ballot::voter);
  const std::string name = composed(voter).value_or("");
  const auto found = std::ranges::find(voters, name);
  if (found == voters.end() || name.empty()) {
    std::erase(voters, "");
    if (voters.empty()) throw InputError(ballots.source + " names no voters", Setting::row);
    throw InputError(
        fmt::format("{} has no voter {}{}", ballots.source, excerpt(voter), suggestion(voter, voters)));
  }
  Ballot& ballot = ballots.rows[found - voters.begin()];
  if (const auto again = std::find(found + 1, voters.end(), name); again != voters.end())
    Place{ballots.source}.fail(fmt::format("voter {} is on lines {} and {}", excerpt(voter), ballot.line,
                                           ballots.rows[again - voters.begin()].line),
                               Setting::row);
  return ballot;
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

bool is_pair(const Chain& chain) { return chain.size() == 2 && chain[0].size() == 1 && chain[1].size() == 1; }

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
  return {ballot.line_of(cyclic - 1),
          fmt::format("the comparisons of voter {} have a cycle: {}", excerpt(ballot.voter),
                      format_ranking(cycle, names)),
          std::ranges::all_of(ballot.chains, is_pair) ? Setting::cyclic_voter : Setting::no_voters};
}

// Turns ballots into rows. It gathers their faults, so that one refusal names many.
struct RowMaker {
  static constexpr std::size_t screenful = 20;

  Dataset& data;
  const DatasetOptions& options;
  std::size_t chains = 0;
  std::vector<std::size_t> last_chain =
      std::vector<std::size_t>(data.names.size());  // The last to list each item.
  std::vector<Fault> faults{};
  std::optional<Fault> first_gap{};

  void add(Ballot& ballot, bool is_comparisons) {
    std::size_t listed = 0;
    for (Chain& chain : ballot.chains) {
      listed = drop_repeats(chain, ballot);
      if (options.worst_first) std::ranges::reverse(chain);
    }
    if (!ballot.fault && !is_comparisons && listed < last_chain.size()) place_unlisted(ballot, listed);
    PartialOrder order = ballot.fault      ? PartialOrder()
                         : options.reports ? reports_of(ballot)
                                           : order_of(ballot);
    if (ballot.fault) return faults.push_back(std::move(*ballot.fault));
    data.rows.push_back({std::move(order), ballot.count, std::move(ballot.voter), ballot.line});
    ballot.chains = {};
  }

  // Returns how many items are left.
  std::size_t drop_repeats(Chain& chain, Ballot& ballot) {
    ++chains;
    std::size_t listed = 0;
    for (Group& group : chain) {
      std::erase_if(group, [&](Item item) {
        if (std::exchange(last_chain[item], chains) != chains) return false;
        ++data.reading.repeats;
        if (options.repeats == Repeats::refuse && !ballot.fault)
          ballot.reject({ballot.line,
                         fmt::format("{} lists {} twice",
                                     ballot.voter.empty() ? "the row" : "voter " + excerpt(ballot.voter),
                                     excerpt(data.names[item])),
                         Setting::repeats});
        return true;
      });
      listed += group.size();
    }
    return listed;
  }

  void place_unlisted(Ballot& ballot, std::size_t listed) {
    if (options.unlisted == Unlisted::last)
      ballot.chains[0].push_back(items_left_out(ballot.chains[0], data.names.size()));
    if (!options.unlisted && !first_gap)
      first_gap = {ballot.line,
                   fmt::format("the row lists {} of the {} items, and the file does not say what that means",
                               listed, data.names.size()),
                   Setting::unlisted};
  }

  PartialOrder reports_of(Ballot& ballot) const {
    std::vector<Report> reports;
    for (std::size_t c = 0; c < ballot.chains.size(); ++c) {
      Chain& chain = ballot.chains[c];
      std::erase(chain, Group());
      if (is_pair(chain))
        reports.push_back({chain[0][0], chain[1][0]});
      else if (chain.size() > 1)
        ballot.reject({ballot.line_of(c),
                       "under noise a statement compares two items, and this longer one does not say which "
                       "comparisons were made"});
    }
    return PartialOrder(data.names.size(), {}, std::move(reports));
  }

  // One chain without repeats has no cycle. Several are copied, so that the line that closes one can be
  // found. That is worth its time only for the faults that are shown.
  PartialOrder order_of(Ballot& ballot) const try {
    return PartialOrder(data.names.size(),
                        ballot.chains.size() > 1 ? ballot.chains : std::move(ballot.chains));
  } catch (const CycleError&) {
    ballot.reject(faults.size() < screenful ? cycle_in(ballot, data.names) : Fault{});
    return {};
  }

  void refuse_faults() {
    if (faults.empty() && first_gap) faults = {*first_gap};
    if (faults.empty()) return;
    const Place place{data.source, faults[0].line};
    if (faults.size() == 1) place.fail(faults[0].cause, faults[0].remedy);
    std::string text = fmt::format("{}: {} voters cannot be read:", data.source, show_count(faults.size()));
    for (std::size_t f = 0; f < std::min(faults.size(), screenful); ++f)
      text += fmt::format("\n  {}:{}: {}", data.source, faults[f].line, faults[f].cause);
    if (faults.size() > screenful)
      text += fmt::format("\n  and {} more", show_count(faults.size() - screenful));
    InputError error(text, faults[0].remedy);
    error.place = place;
    throw error;
  }
};

}  // namespace

Dataset to_dataset(Ballots ballots, const Model* model, DatasetOptions options) {
  options.reports |= model && model->noise() > 0;
  const Place place{ballots.source};
  count_voters(ballots);
  if (ballots.rows.empty()) place.fail("the data set has no rows");
  if (ballots.comparisons && options.unlisted == Unlisted::last)
    place.fail(fmt::format("unlisted items cannot come last in {}, where a row says nothing of other items",
                           ballots.reading.layout));
  Dataset data{
      ballots.source, {std::move(ballots.names), place}, {}, ballots.numbered, std::move(ballots.reading)};
  data.reading.worst_first = options.worst_first;
  data.ranks_all_items = !ballots.comparisons && options.unlisted != Unlisted::unknown;
  const std::vector<Item> matched =
      model ? data.matches_in(model->names(), true) : all_items(data.names.size());
  if (model) data.names = model->names(), data.has_numbering = false;

  const std::span<Ballot> needed = needed_ballots(ballots, options);
  if (options.unlisted == Unlisted::last)
    require_mention_count(1.0 * data.names.size() * needed.size(), data.source);
  data.rows.reserve(needed.size());
  RowMaker maker{data, options};
  for (Ballot& ballot : needed) {
    if (model) ballot.relabel(matched);
    maker.add(ballot, ballots.comparisons);
  }
  maker.refuse_faults();
  if (matched.empty()) place.fail("the data set has no items");
  return data;
}

}  // namespace mallownet
