// Random votes are written in each layout and spelling, with names that invite a misreading. Each table must
// read back as the same votes, or be refused.
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <set>

#include "io/data_files.hpp"

namespace mallownet::testing {
namespace {

using Texts = std::vector<std::string>;
using Vote = std::vector<Texts>;  // Groups of tied items, best first.
using Wins = std::set<std::pair<std::string, std::string>>;

const Texts item_pool{"eel",    "roe",  "egg",   "cod",    "0",    "1",    "2",      "3",    "10",
                      "2024",   "A",    "B",     "H",      "D",    "T2",   "V1",     "V2",   "1st",
                      "left",   "home", "draw",  "winner", "rank", "item", "weight", "date", "first",
                      "second", "best", "Total", "Mean",   "SD",   "é"};
const Texts voter_pool{"ana", "ben", "cy",  "0", "1",  "2",     "3",   "1001", "T1",      "T2",
                       "V1",  "id",  "eel", "A", "SD", "Total", "Sum", "Mean", "Average", "voter"};

// A table, the options that its owner would give, and what each of its voters said.
struct Written {
  std::vector<Texts> rows;
  DatasetOptions options{.unlisted = Unlisted::unknown};
  std::vector<Wins> said{};
};

class Poll {
 public:
  explicit Poll(unsigned seed)
      : random_(seed), items_(some_of(item_pool, 3 + below(3))), voters_(some_of(voter_pool, 3 + below(6))) {}

  int below(int count) { return static_cast<int>(random_() % count); }

  Written write(Layout layout) {
    table_ = {};
    table_.options.layout = layout;
    spelling_ = below(60);
    switch (layout) {
      case Layout::pairs:
      case Layout::matches:
        write_comparisons(layout == Layout::pairs);
        break;
      case Layout::best_worst:
        write_choices();
        break;
      default:
        write_votes(layout);
    }
    return table_;
  }

 private:
  Texts some_of(Texts pool, int count) {
    for (int i = 0; i < count; ++i) std::swap(pool[i], pool[i + below(static_cast<int>(pool.size()) - i)]);
    pool.resize(count);
    return pool;
  }

  void record(const Vote& vote) {
    Wins& wins = table_.said.emplace_back();
    for (std::size_t above = 0; above < vote.size(); ++above)
      for (std::size_t under = above + 1; under < vote.size(); ++under)
        for (const std::string& winner : vote[above])
          for (const std::string& loser : vote[under]) wins.emplace(winner, loser);
  }

  Vote draw_vote() {
    Vote vote;
    for (const std::string& item : some_of(items_, static_cast<int>(items_.size()) - below(2))) {
      if (vote.empty() || below(5) > 0) vote.emplace_back();
      vote.back().push_back(item);
    }
    record(vote);
    return vote;
  }

  // The item's rank or rating, or nothing if the vote leaves it out.
  std::string score_of(const std::string& item, const Vote& vote, bool is_rating) const {
    for (std::size_t rank = 1; const Texts& group : vote) {
      const std::size_t end = rank + group.size() - 1;
      if (std::ranges::count(group, item) > 0) {
        if (is_rating) return std::to_string(6 - rank) + (spelling_ % 3 == 0 ? ".5" : "");
        const char* const tied[] = {"{0}", "={0}", "{0}=", "T{0}", "{0}-{1}"};
        return fmt::format(fmt::runtime(tied[end > rank ? spelling_ % 5 : 0]), rank, end);
      }
      rank = end + 1;
    }
    return "";
  }

  void write_votes(Layout layout) {
    const bool is_rating = layout == Layout::ratings || (layout == Layout::long_form && spelling_ % 2 == 0);
    const std::string mark = Texts{";", " > ", ", ", " "}[spelling_ % 4];
    Texts headings{"voter"};
    for (const std::string& item : items_)
      headings.push_back(layout == Layout::orders
                             ? fmt::format("{}{}", spelling_ % 2 ? "rank " : "V", headings.size())
                             : item);
    if (layout == Layout::lists) headings = {"voter", "answer"};
    if (layout == Layout::lists && mark == " ") table_.options.columns = {"answer"};
    if (layout == Layout::long_form) headings = {"voter", "item", is_rating ? "rating" : "rank"};
    table_.rows = {headings};
    for (const std::string& voter : voters_) {
      const Vote vote = draw_vote();
      Texts row{voter}, places;
      for (const Texts& group : vote) places.push_back(fmt::format("{}", fmt::join(group, "|")));
      if (layout == Layout::orders) row.insert(row.end(), places.begin(), places.end());
      if (layout == Layout::lists) row.push_back(fmt::format("{}", fmt::join(places, mark)));
      for (const std::string& item : items_) {
        const std::string score = score_of(item, vote, is_rating);
        if (layout == Layout::ranks || layout == Layout::ratings) row.push_back(score);
        if (layout == Layout::long_form) table_.rows.push_back({voter, item, score});
      }
      row.resize(headings.size());
      if (layout != Layout::long_form) table_.rows.push_back(row);
    }
  }

  void write_comparisons(bool as_pairs) {
    const std::vector<Texts> results{{"home", "away"}, {"1-0", "0-1"},  {"H", "A"},
                                     {"A", "B"},       {"3:1", "9:10"}, {}};
    const Texts& words = results[spelling_ % results.size()];
    table_.rows = {as_pairs ? Texts{"voter", "winner", "loser"} : Texts{"voter", "home", "away", "winner"}};
    for (const std::string& voter : voters_) {
      const Texts sides = some_of(items_, 2);
      const int side = as_pairs ? 0 : below(2);
      record({{sides[side]}, {sides[1 - side]}});
      table_.rows.push_back({voter, sides[0], sides[1]});
      if (!as_pairs) table_.rows.back().push_back((words.empty() ? sides : words)[side]);
    }
  }

  void write_choices() {
    const Texts headings{"voter", "option1", "option2", "option3", "best", "worst"};
    table_.rows = {headings};
    for (const std::string& voter : voters_) {
      const Texts shown = some_of(items_, 3);
      const Texts words = std::vector<Texts>{
          shown, {"A", "B", "C"}, {"1", "2", "3"}, {"option1", "option2", "option3"}}[spelling_ % 4];
      const int best = below(3), worst = (best + 1 + below(2)) % 3;
      record({{shown[best]}, {shown[3 - best - worst]}, {shown[worst]}});
      table_.rows.push_back({voter, shown[0], shown[1], shown[2], words[best], words[worst]});
    }
  }

  std::mt19937 random_;
  Texts items_, voters_;
  Written table_;
  int spelling_ = 0;
};

std::string as_csv(const Written& table, Poll& poll) {
  const char separator = ",;\t"[poll.below(3)];
  std::string text = poll.below(4) == 0 ? "Our poll\n\n" : "";
  for (const Texts& row : table.rows)
    for (const std::string& cell : row)
      text += (cell.find_first_of(",;") == std::string::npos ? cell : '"' + cell + '"') +
              (&cell == &row.back() ? '\n' : separator);
  return text;
}

DataFrame as_frame(const Written& table, Poll& poll) {
  DataFrame frame{{}, poll.below(2)};
  for (std::size_t c = 0; c < table.rows[0].size(); ++c) {
    DataFrame::Column& column = frame.columns.emplace_back(DataFrame::Column{table.rows[0][c], {}, {}});
    for (std::size_t r = 1; r < table.rows.size(); ++r) {
      column.codes.push_back(table.rows[r][c].empty() ? -1 : static_cast<int>(r) - 1);
      column.values.emplace_back(table.rows[r][c]);
    }
  }
  return frame;
}

std::vector<Wins> wins_in(const Dataset& data) {
  std::vector<Wins> all;
  for (const Row& row : data.rows) {
    Wins& wins = all.emplace_back();
    for (const Chain& chain : row.order.chains())
      for (auto above = chain.begin(); above != chain.end(); ++above)
        for (auto under = above + 1; under != chain.end(); ++under)
          for (const Item winner : *above)
            for (const Item loser : *under) wins.emplace(data.names[winner], data.names[loser]);
  }
  return all;
}

TEST_CASE("random votes read back the same or are refused, from files and from frames") {
  constexpr unsigned polls = 150;
  const TestFolder folder;
  for (const Layout layout : {Layout::pairs, Layout::ranks, Layout::orders, Layout::ratings,
                              Layout::long_form, Layout::matches, Layout::best_worst, Layout::lists})
    for (const bool is_frame : {false, true}) {
      unsigned refused = 0;
      for (unsigned seed = 0; seed < polls; ++seed) {
        Poll poll(seed);
        const Written table = poll.write(layout);
        const std::string text = as_csv(table, poll);
        INFO("layout ", static_cast<int>(layout), ", as a frame: ", is_frame, "\n", text);
        try {
          const Dataset data = is_frame ? read_frame(as_frame(table, poll), nullptr, table.options)
                                        : read_dataset(folder.write("d.csv", text), table.options);
          CHECK((wins_in(data) == table.said));
        } catch (const InputError&) {
          ++refused;
        }
      }
      // Refusing everything would be no reader. Items such as "date" among ranks or ratings are refused.
      const bool has_item_headings = layout == Layout::ranks || layout == Layout::ratings;
      INFO("layout ", static_cast<int>(layout));
      CHECK(refused < polls * (has_item_headings ? 0.75 : 0.1));
    }
}

}  // namespace
}  // namespace mallownet::testing
