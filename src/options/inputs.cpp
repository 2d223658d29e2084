// The options that state a problem, and those that say how to read a data set.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/datasets/layouts.hpp"
#include "mallownet/requests.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

double number_at(const Place& place, std::string_view text, std::string_view hint = "") {
  const std::optional<double> number = to_number(trimmed(text));
  if (!number) place.fail(fmt::format("expected a number, found {}{}", excerpt(text), hint));
  return *number;
}

// "0.5", "0.2,0.9" or "[0.2, 0.9]".
auto dispersion_taker(ModelKeys& keys, Scale scale) {
  return [&keys, scale](const Passage& value) {
    const std::string_view text = trimmed(value.text);
    const bool in_brackets = text.starts_with('[') && text.ends_with(']');
    std::vector<double> numbers;
    for (const std::string& word :
         parse_names(text.substr(in_brackets, text.size() - 2 * in_brackets), value.place.text()))
      numbers.push_back(number_at(value.place, word));
    if (numbers.empty() && !in_brackets) value.place.fail("expected a number");
    keys.set(Dispersion{scale, numbers, in_brackets || numbers.size() > 1, value.place});
  };
}

auto number_taker(std::optional<StatedNumber>& target) {
  return [&target](const Passage& value) { target = {number_at(value.place, value.text), value.place}; };
}

auto names_taker(std::vector<std::string>& target) {
  return [&target](const Passage& value) {
    std::ranges::move(parse_names(value.text, value.place.text()), std::back_inserter(target));
  };
}

void declare_model(Options& options, ModelKeys& keys) {
  options.section = problem_section;
  const auto take_count = [&](const Passage& value) {
    keys.set(Structure{number_at(value.place, value.text, "; names go in the reference"), value.place});
  };
  const auto take_names = [&](const Passage& value) {
    keys.set(Structure{parse_names(value.text, value.place.text()), value.place});
  };
  options.add("items", "M", take_count, "The number of items, which are named 1 to M");
  options.add("reference", "A,B,...", take_names, "The items' names, best first");
  options.add("phi", "X", dispersion_taker(keys, Scale::phi),
              "The dispersion, in (0, 1]. A list of M-1 values makes a generalized Mallows model");
  options.add("theta", "X", dispersion_taker(keys, Scale::theta), "The dispersion as -ln phi");
  options.add("norm_phi", "X", dispersion_taker(keys, Scale::norm_phi),
              "The dispersion as the mean distance over that of a uniform ranking");
  options.add(
      "tree", "NEWICK",
      [&](const Passage& value) {
        keys.set(Structure{value.text, value.place});
      },
      "A recursive inversion model, such as \"((a,b)0.5,c)1.2\"");
}

void take_role(const Passage& value, DatasetOptions& reading) {
  std::string_view column = value.text;
  const std::string role(trimmed(take_until(column, '=')));
  if (column.empty())
    value.place.fail("expected ROLE=COLUMN, such as voter=user, found " + excerpt(value.text));
  require_choice({role, value.place}, std::vector<std::string>(role_names.begin(), role_names.end()));
  reading.roles.emplace(static_cast<Role>(index_in(role_names, role)), column);
}

}  // namespace

void declare(Options& options, ClusterKeys& keys) {
  declare_model(options, keys);
  options.add("weight", "W", number_taker(keys.weight), "The cluster's share of the voters");
}

void declare(Options& options, ProblemKeys& keys) {
  declare_model(options, keys);
  options.add("noise", "E", number_taker(keys.noise),
              "Each comparison is a report that is wrong with this probability, below 0.5");
  options.add("evidence", "TEXT", keys.evidence, "Statements such as \"a > {b, c} > *, d > e\"");
  options.add("certain", "TEXT", keys.certain, "Statements that hold whatever the noise");
}

void declare(Options& options, DatasetOptions& reading) {
  options.section = dataset_section;
  options.add("voter", "ID", reading.voter, "Take only this voter");
  options.add("row", "N", reading.row, "Take only row N, counted from 1");
  options.choice("unlisted", reading.unlisted, {{"last", Unlisted::last}, {"unknown", Unlisted::unknown}},
                 "An item that a row leaves out is ranked below the rest, or is not compared");
  Options::Meanings<std::optional<Layout>> names;
  for (const LayoutEntry& entry : layouts())
    names.emplace_back(entry.name, static_cast<Layout>(names.size()));
  options.choice("layout", reading.layout, names, "What the cells of a table hold");
  options.choice("header", reading.header, {{"yes", true}, {"no", false}},
                 "Whether a table starts with a header, where it leaves that in doubt");
  options
      .add("columns", "LIST", names_taker(reading.columns),
           "The columns of items or places: headings, numbers from 1, or ranges such as 4-6")
      .repeats = true;
  options
      .add(
          "role", "ROLE=COLUMN", [&](const Passage& value) { take_role(value, reading); },
          fmt::format("The column, or {}, that plays a role: {}. Several may name the voter together",
                      no_column, fmt::join(role_names, ", ")))
      .repeats = true;
  options
      .add("ignore", "TEXT,...", names_taker(reading.ignore),
           "More cell values that mean no item. undervote, overvote and skipped always do")
      .repeats = true;
  options.choice("repeats", reading.repeats, {{"refuse", Repeats::refuse}, {"first", Repeats::first}},
                 "An item that a row lists twice is an error, or counts where it comes first");
  options.add("worst_first", "", reading.worst_first, "The data list the worst first");
  options.add("charset", "NAME", reading.charset,
              "The file's character set, such as windows-1252, if it is not UTF-8");
}

}  // namespace mallownet
