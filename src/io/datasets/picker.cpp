#include "io/datasets/picker.hpp"

#include <algorithm>

namespace mallownet {

Picker::Picker(const Sheet& sheet, ColumnList shown, const ColumnList& answers) : shown_(std::move(shown)) {
  constexpr int alphabet = 26;
  const std::vector<std::string> headings = looked_up(sheet.headings, shown_);
  Labels headed;  // A heading stands for its column, and so does a word that no other heading has.
  for (int i = 0; i < int_size(headings); ++i)
    for (const std::string& word : words_of(headings[i]))
      if (int& owner = headed.try_emplace(word, i).first.value(); owner != i) owner = unknown;
  for (int i = 0; i < int_size(headings); ++i) headed[folded(headings[i])] = i;

  std::vector<Labels> spellings{{}, headed};
  for (int i = 0; i < std::min(int_size(headings), alphabet); ++i)
    spellings[1].emplace(std::string(1, 'a' + i), i);
  if (sheet.options.layout == Layout::matches && !headed.contains("a")) {
    const int home =
        has_word(headings[1], "home hometeam host") || has_word(headings[0], "away awayteam visitor guest");
    spellings.emplace_back(headed).insert({{"h", home}, {"a", 1 - home}, {"d", draw}});
  }

  std::ptrdiff_t most = 0;
  std::vector<int> chosen;
  bool is_in_doubt = false;
  for (const Labels& labels : spellings) {
    std::vector<int> picks;
    for (const CellRow& row : sheet.sample)
      for (const int column : answers) picks.push_back(pick(row, column, labels));
    const std::ptrdiff_t explained = std::ssize(picks) - std::ranges::count(picks, unknown);
    if (explained > most) most = explained, chosen = picks, labels_ = labels, is_in_doubt = false;
    is_in_doubt |= explained == most && most > 0 && picks != chosen;
  }
  if (is_in_doubt)
    sheet.doubt(
        answers[0],
        "can be read in two ways: as names, as the columns' headings or letters, or as H, D and A; write "
        "the answers as whole headings",
        Setting::none);
}

int Picker::pick(const CellRow& row, int column, const Labels& labels) const {
  const std::string_view answer = row[column];
  if (answer.empty()) return unknown;
  if (!labels.empty()) {
    const auto found = labels.find(folded(plain_spelling(answer)));
    return found == labels.end() || answer.starts_with('-') ? unknown : found->second;
  }
  for (const bool is_exact : {true, false})
    for (int i = 0; i < int_size(shown_); ++i)
      if (is_exact ? row[shown_[i]] == answer : plain_spelling(row[shown_[i]]) == plain_spelling(answer))
        return i;
  return unknown;
}

}  // namespace mallownet
