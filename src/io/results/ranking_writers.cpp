#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <stdexcept>

#include "io/datasets/ballots.hpp"
#include "io/datasets/csv.hpp"
#include "io/results/list_writer.hpp"
#include "mallownet/dataset_file.hpp"
#include "mallownet/names.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

struct Tally {
  const Ranking* ranking;
  std::size_t count;
};

// Most frequent first, as PrefLib lists them.
std::vector<Tally> tally(std::span<const Ranking> rankings) {
  std::vector<const Ranking*> sorted;
  for (const Ranking& ranking : rankings) sorted.push_back(&ranking);
  std::ranges::sort(sorted, [](const Ranking* a, const Ranking* b) { return *a < *b; });
  std::vector<Tally> tallies;
  for (const Ranking* ranking : sorted)
    if (!tallies.empty() && *tallies.back().ranking == *ranking)
      ++tallies.back().count;
    else
      tallies.push_back({ranking, 1});
  std::ranges::stable_sort(tallies, std::greater(), &Tally::count);
  return tallies;
}

void write_orders(std::ostream& out, std::span<const Ranking> rankings, std::span<const std::string> names) {
  std::vector<std::string> cells(names.size());
  std::ranges::transform(names, cells.begin(), csv_cell);
  out << "rank_" << joined(ItemNames(static_cast<int>(names.size())).all(), ",rank_") << '\n';
  ListWriter writer(out, cells, ",");
  for (const Ranking& ranking : rankings) writer.write("", ranking, "\n");
  writer.flush();
}

void write_ranks(std::ostream& out, std::span<const Ranking> rankings, std::span<const std::string> names) {
  std::vector<std::string> headings;  // Quotes tell a header of numerals from a row of ranks.
  for (const std::string& name : names)
    headings.push_back(to_integer(name) ? '"' + csv_cell(name) + '"' : csv_cell(name));
  out << joined(headings, ",") << '\n';
  ListWriter writer(out, ItemNames(static_cast<int>(names.size())).all(), ",");
  std::vector<int> ranks(names.size());
  for (const Ranking& ranking : rankings) {
    for (int rank = 0; rank < std::ssize(ranking); ++rank) ranks[ranking[rank]] = rank;
    writer.write("", ranks, "\n");
  }
  writer.flush();
}

}  // namespace

void write_preflib(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& items) {
  const std::vector<std::string> names = items.all();
  const std::vector<Tally> tallies = tally(rankings);
  // Items that are named 1..m keep those numbers, so that matching by name and by number agree.
  const std::vector<std::string> ids = ItemNames(static_cast<int>(names.size())).all();
  const bool keep_numbers = are_numerals(names);
  out << fmt::format(
      "# FILE NAME: \n# TITLE: Rankings drawn by mallownet\n# DESCRIPTION: \n# DATA TYPE: soc\n"
      "# MODIFICATION TYPE: synthetic\n# RELATES TO: \n# RELATED FILES: \n# PUBLICATION DATE: \n# "
      "MODIFICATION DATE: \n"
      "# NUMBER ALTERNATIVES: {}\n# NUMBER VOTERS: {}\n# NUMBER UNIQUE ORDERS: {}\n",
      names.size(), rankings.size(), tallies.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    out << fmt::format("# ALTERNATIVE NAME {}: {}\n", ids[i], keep_numbers ? ids[i] : names[i]);
  ListWriter writer(out, keep_numbers ? names : ids, ",");
  for (const auto& [ranking, count] : tallies) writer.write(std::to_string(count) + ": ", *ranking, "\n");
  writer.flush();
}

void write_csv(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names, Layout layout) {
  if (layout != Layout::orders && layout != Layout::ranks)
    throw std::invalid_argument("rankings are written as orders or ranks");
  layout == Layout::orders ? write_orders(out, rankings, names.all())
                           : write_ranks(out, rankings, names.all());
}

void write_json(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names) {
  std::vector<std::string> literals = names.all();
  std::ranges::transform(literals, literals.begin(), string_literal);
  out << "{\"rankings\":[";
  ListWriter writer(out, literals, ",");
  for (const Ranking& ranking : rankings)
    writer.write(&ranking == rankings.data() ? "[" : ",[", ranking, "]");
  writer.flush();
  out << "]}\n";
}

}  // namespace mallownet
