#include "mallownet/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/problems/evidence.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

std::vector<Item> Dataset::matches_in(const ItemNames& model, bool may_lack_items) const {
  const Place place{source + " does not match the model"};
  std::vector<Item> items = all_items(names.size());
  if (model.is_numbered() && has_numbering && model.size() == names.size()) return items;
  for (Item& item : items) item = model.at(names[item], place);
  for (Item item = 0; !may_lack_items && names.size() < model.size(); ++item)
    if (!names.find(model[item]))
      place.fail(fmt::format("the model's item {} is not in the data set", excerpt(model[item])));
  return items;
}

void Dataset::add(std::string_view evidence, double count, std::string voter) {
  const Passage passage{std::string(evidence), {source, int_size(rows) + 1}};
  rows.push_back({parse_evidence({&passage, 1}, names), count, std::move(voter), passage.place.line});
}

void Dataset::add_reports(std::string_view reports, double count, std::string voter) {
  const Passage passage{std::string(reports), {source, int_size(rows) + 1}};
  rows.push_back({parse_reports({&passage, 1}, names), count, std::move(voter), passage.place.line});
}

void Dataset::add_list(const std::vector<std::string>& listed, Unlisted others, double count,
                       std::string voter) {
  const Place place{source, int_size(rows) + 1};
  Chain chain;
  for (const std::string& name : listed) chain.push_back({names.at(name, place)});
  if (others == Unlisted::last) chain.push_back(items_left_out(chain, names.size()));
  rows.push_back({checked_order({chain}, names, place, "the list has"), count, std::move(voter), place.line});
}

double Dataset::voters() const {
  double sum = 0;
  for (const Row& row : rows) {
    if (!std::isfinite(sum += row.count) || row.count <= 0)
      Place{source, row.line}.fail("a count must be a number above 0");
    if (row.order.size() != names.size())
      Place{source, row.line}.fail("the row has other items than the data set");
  }
  return sum;
}

Dataset Dataset::with_evidence(const PartialOrder& more) const {
  Dataset data = *this;
  for (Row& row : data.rows) {
    if (const std::vector<Item> cycle = row.order.cycle_with(more); !cycle.empty())
      Place{source, row.line}.fail("this row and the added evidence have the cycle " +
                                   format_ranking(cycle, names));
    row.order = row.order.joined(more);
  }
  return data;
}

Dataset Dataset::over(const ItemNames& model) const {
  const std::vector<Item> items = matches_in(model, true);
  if (ranks_all_items && names.size() < model.size())
    Place{source}.fail(
        "these data were read without some of the model's items, so their rows do not say where those go; "
        "give the model the file or the frame itself",
        Setting::unlisted);
  Dataset data{source, model, rows, false, reading, ranks_all_items};
  for (Row& row : data.rows) row.order = row.order.relabelled(items, model.size());
  return data;
}

std::shared_ptr<const Dataset> matched(const Dataset& data, const ItemNames& model) {
  data.voters();
  if (data.matches_in(model, true) == all_items(model.size())) return {&data, [](const Dataset*) {}};
  return std::make_shared<Dataset>(data.over(model));
}

std::string voter_of(const Dataset& data, std::size_t row) {
  return data.rows[row].voter.empty() ? std::to_string(row + 1) : data.rows[row].voter;
}

}  // namespace mallownet
