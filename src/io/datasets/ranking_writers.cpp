#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ostream>
#include <utility>

#include "io/datasets/ballots.hpp"
#include "io/datasets/csv.hpp"
#include "io/datasets/words.hpp"
#include "mallownet/dataset_file.hpp"
#include "mallownet/names.hpp"
#include "ranking/groups.hpp"
#include "support/contract.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// Writes many lists of the same few words. A short word is copied as one fixed-size block, which is several
// times faster than appending it.
class ListWriter {
 public:
  // Each word must be spelled as the format needs it.
  ListWriter(std::ostream& out, std::span<const std::string> words) : out_(out) {
    for (const std::string& word : words) starts_.push_back(words_.append(word).append(",").size());
    words_.append(block, ' ');
  }

  // `before`, the words that `list` picks with commas between them, and `after`. The list is not empty,
  // and picks no word twice.
  void write(std::string_view before, std::span<const int> list, std::string_view after) {
    buffer_.resize(std::max(buffer_.size(), used_ + before.size() + words_.size() + after.size()));
    char* end = std::ranges::copy(before, &buffer_[used_]).out;
    const char* const words = words_.data();
    const std::size_t* const starts = starts_.data();
    for (const int word : list) {
      const std::size_t size = starts[word + 1] - starts[word];
      if (size <= block)
        std::memcpy(end, words + starts[word], block);
      else
        std::memcpy(end, words + starts[word], size);
      end += size;
    }
    used_ = std::ranges::copy(after, end - 1).out - buffer_.data();
    if (used_ >= 1 << 16) flush();
  }

  // Call it after the last list.
  void flush() { out_.write(buffer_.data(), static_cast<std::streamsize>(std::exchange(used_, 0))); }

 private:
  static constexpr std::size_t block = 16;
  std::ostream& out_;
  std::string words_;  // Each with its comma, end to end.
  std::vector<std::size_t> starts_{0};
  std::string buffer_;
  std::size_t used_ = 0;
};

struct Tally {
  const Ranking* ranking;
  std::size_t count = 1;
};

// The most frequent come first, as PrefLib lists them.
std::vector<Tally> tally(std::span<const Ranking> rankings) {
  auto sorted = transformed(rankings, [](const Ranking& ranking) { return Tally{&ranking}; });
  std::ranges::sort(sorted, [](Tally a, Tally b) { return *a.ranking < *b.ranking; });
  std::vector<Tally> tallies;
  for (const Tally one : sorted)
    if (!tallies.empty() && *tallies.back().ranking == *one.ranking)
      ++tallies.back().count;
    else
      tallies.push_back(one);
  std::ranges::stable_sort(tallies, std::greater(), &Tally::count);
  return tallies;
}

// Quotes tell a header of numerals from a row of ranks.
std::string guarded_cell(const std::string& name, bool is_heading) {
  if (is_heading && to_number(name)) return '"' + csv_cell(name) + '"';
  const bool is_mistakable = is_heading ? is_mistakable_heading(name) : is_mistakable_item(name);
  return csv_cell(is_mistakable && !looks_like_formula(name) ? '\'' + name : name);
}

}  // namespace

void write_preflib(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& items,
                   const std::filesystem::path& path) {
  const std::vector<std::string> names = items.all();
  const std::vector<Tally> tallies = tally(rankings);
  // Items that are named 1..m keep those numbers, so that matching by name and by number agree.
  const std::vector<std::string> ids = ItemNames(items.size()).all();
  const bool keep_numbers = are_numerals(names);
  const std::string file = path.filename().string();
  const bool is_fit = path.extension() == ".soc" && composed(file) && std::ranges::none_of(file, is_control);
  out << fmt::format(
      "# FILE NAME: {}\n# TITLE: Rankings drawn by mallownet\n# DESCRIPTION: \n# DATA TYPE: soc\n"
      "# MODIFICATION TYPE: synthetic\n# RELATES TO: \n# RELATED FILES: \n# PUBLICATION DATE: \n# "
      "MODIFICATION DATE: \n"
      "# NUMBER ALTERNATIVES: {}\n# NUMBER VOTERS: {}\n# NUMBER UNIQUE ORDERS: {}\n",
      is_fit ? file : "rankings.soc", names.size(), rankings.size(), tallies.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    out << fmt::format("# ALTERNATIVE NAME {}: {}\n", ids[i], keep_numbers ? ids[i] : names[i]);
  ListWriter writer(out, keep_numbers ? names : ids);
  for (const auto& [ranking, count] : tallies) writer.write(std::to_string(count) + ": ", *ranking, "\n");
  writer.flush();
}

void write_csv(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names, Layout layout) {
  const bool as_ranks = layout == Layout::ranks;
  misuse_if(!as_ranks && layout != Layout::orders, "rankings are written as orders or ranks");
  const std::vector<std::string> places = ItemNames(names.size()).all();
  const auto cells =
      transformed(names.all(), [&](const std::string& name) { return guarded_cell(name, as_ranks); });
  out << (as_ranks ? joined(cells, ",") : "rank_" + joined(places, ",rank_")) << '\n';
  ListWriter writer(out, as_ranks ? places : cells);
  for (const Ranking& ranking : rankings)
    as_ranks ? writer.write("", places_in(ranking), "\n") : writer.write("", ranking, "\n");
  writer.flush();
}

void write_json(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names) {
  out << "{\"rankings\":[";
  ListWriter writer(out, transformed(names.all(), string_literal));
  for (const Ranking& ranking : rankings)
    writer.write(&ranking == rankings.data() ? "[" : ",[", ranking, "]");
  writer.flush();
  out << "]}\n";
}

}  // namespace mallownet
