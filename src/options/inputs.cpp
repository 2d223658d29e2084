// The options that state a problem, and those that say how to read a data set.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/datasets/layouts.hpp"
#include "mallownet/requests.hpp"
#include "options/values.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

double number_in(const Passage& value, std::string_view what = "a number") {
  const std::optional<double> number = to_number(trimmed(value.text));
  if (!number) expected(what, value);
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
      numbers.push_back(number_in({word, value.place}));
    if (numbers.empty() && !in_brackets) value.place.fail("expected a number");
    keys.set(Dispersion{scale, numbers, in_brackets || numbers.size() > 1, value.place});
  };
}

auto number_taker(std::optional<StatedNumber>& target) {
  return [&target](const Passage& value) { target = {number_in(value), value.place}; };
}

auto names_taker(std::vector<std::string>& target) {
  return [&target](const Passage& value) { append(target, names_in(value)); };
}

void declare_model(Options& options, ModelKeys& keys) {
  options.section = problem_section;
  const auto take_count = [&](const Passage& value) {
    keys.set(Structure{number_in(value, "the number of items (names go in the reference)"), value.place});
  };
  const auto take_names = [&](const Passage& value) { keys.set(Structure{names_in(value), value.place}); };
  options.add("items", "M", take_count, "The number of items, which are named 1 to M");
  options.add("reference", "A,B,...", take_names, "The items' names, best first");
  options.add("phi", "X", dispersion_taker(keys, Scale::phi),
              "The dispersion, in (0, 1]. A list of M-1 values makes a generalized Mallows model");
  options.add("theta", "X", dispersion_taker(keys, Scale::theta), "The dispersion as -ln phi");
  options.add("norm_phi", "X", dispersion_taker(keys, Scale::norm_phi),
              "The dispersion as a ratio, in (0, 1]: the mean distance from the reference, divided by that "
              "of a uniformly random ranking");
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
  if (column.empty()) expected("ROLE=COLUMN, such as voter=user", value);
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
              "The probability, below 0.5, that a comparison in the evidence is reported wrongly");
  options.add("evidence", "TEXT", keys.evidence, "Statements such as \"a > {b, c} > *, d > e\"");
  options.add("certain", "TEXT", keys.certain, "Further statements that are certain, even if there is noise");
}

void declare(Options& options, DatasetOptions& reading) {
  options.section = dataset_section;
  options.add("voter", "ID", reading.voter, "Take only this voter");
  options.add("row", "N", reading.row, "Take only row N, counted from 1");
  options.choice("unlisted", reading.unlisted, {{"last", Unlisted::last}, {"unknown", Unlisted::unknown}},
                 "What it means that a row leaves an item out: the item ranks below those listed (last), or "
                 "it was not compared (unknown)");
  Options::Meanings<std::optional<Layout>> names;
  for (const LayoutEntry& entry : layouts())
    names.emplace_back(entry.name, static_cast<Layout>(names.size()));
  options.choice("layout", reading.layout, names, "What the cells of a table hold");
  options.choice(
      "header", reading.header, {{"yes", true}, {"no", false}},
      "Whether the first row of a table is a header. It is needed only if the file leaves that in doubt");
  options
      .add("columns", "LIST", names_taker(reading.columns),
           "The columns of items or places: headings, numbers from 1, or ranges such as 4-6")
      .repeats = true;
  options
      .add(
          "role", "ROLE=COLUMN", [&](const Passage& value) { take_role(value, reading); },
          fmt::format("Say which column plays a role, by its heading or number, or say {}. The roles are {}. "
                      "Several columns may name the voter together",
                      no_column, fmt::join(role_names, ", ")))
      .repeats = true;
  options
      .add("ignore", "TEXT,...", names_taker(reading.ignore),
           "More cell values that mean no item. undervote, overvote and skipped always do")
      .repeats = true;
  options.choice(
      "repeats", reading.repeats, {{"refuse", Repeats::refuse}, {"first", Repeats::first}},
      "What to do if a row lists an item twice: refuse the file (the default), or keep the first mention");
  options.add("worst_first", "", reading.worst_first, "The data list the worst item first");
  options.add("charset", "NAME", reading.charset,
              "The file's character set, such as windows-1252, if it is not UTF-8");
}

}  // namespace mallownet
