#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ostream>
#include <stdexcept>
#include <utility>

#include "io/datasets/ballots.hpp"
#include "io/datasets/csv.hpp"
#include "io/datasets/words.hpp"
#include "mallownet/dataset_file.hpp"
#include "mallownet/names.hpp"
#include "ranking/groups.hpp"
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
  std::size_t count;
};

std::vector<std::string> numerals(std::size_t count) { return ItemNames(static_cast<int>(count)).all(); }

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

std::string guarded_cell(const std::string& name, bool is_mistakable) {
  return csv_cell(is_mistakable && !looks_like_formula(name) ? '\'' + name : name);
}

void write_orders(std::ostream& out, std::span<const Ranking> rankings, std::span<const std::string> names) {
  std::vector<std::string> cells(names.size());
  std::ranges::transform(names, cells.begin(), [](const std::string& name) {
    return guarded_cell(name, is_mistakable_item(name));
  });
  out << "rank_" << joined(numerals(names.size()), ",rank_") << '\n';
  ListWriter writer(out, cells);
  for (const Ranking& ranking : rankings) writer.write("", ranking, "\n");
  writer.flush();
}

void write_ranks(std::ostream& out, std::span<const Ranking> rankings, std::span<const std::string> names) {
  std::vector<std::string> headings;  // Quotes tell a header of numerals from a row of ranks.
  for (const std::string& name : names)
    headings.push_back(to_number(name) ? fmt::format("\"{}\"", csv_cell(name))
                                       : guarded_cell(name, is_mistakable_heading(name)));
  out << joined(headings, ",") << '\n';
  ListWriter writer(out, numerals(names.size()));
  for (const Ranking& ranking : rankings) writer.write("", places_in(ranking), "\n");
  writer.flush();
}

}  // namespace

void write_preflib(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& items,
                   const std::filesystem::path& path) {
  const std::vector<std::string> names = items.all();
  const std::vector<Tally> tallies = tally(rankings);
  // Items that are named 1..m keep those numbers, so that matching by name and by number agree.
  const std::vector<std::string> ids = numerals(names.size());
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
  if (layout != Layout::orders && layout != Layout::ranks)
    throw std::invalid_argument("rankings are written as orders or ranks");
  layout == Layout::orders ? write_orders(out, rankings, names.all())
                           : write_ranks(out, rankings, names.all());
}

void write_json(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names) {
  std::vector<std::string> literals = names.all();
  std::ranges::transform(literals, literals.begin(), string_literal);
  out << "{\"rankings\":[";
  ListWriter writer(out, literals);
  for (const Ranking& ranking : rankings)
    writer.write(&ranking == rankings.data() ? "[" : ",[", ranking, "]");
  writer.flush();
  out << "]}\n";
}

}  // namespace mallownet
