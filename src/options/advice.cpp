#include <fmt/format.h>

#include "io/datasets/layouts.hpp"
#include "mallownet/options.hpp"
#include "mallownet/table.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

struct Advice {
  Setting remedy;
  std::string_view option;
  std::string_view value;
  std::string_view effect;
};

constexpr Advice advice[] = {
    {Setting::memory, "memory", "", "raises the memory limit"},
    {Setting::seconds, "seconds", "", "raises the time limit"},
    {Setting::time_limit, "time_limit", "", "allows more time"},
    {Setting::effort, "effort", "", "gives it more time"},
    {Setting::max_entries, "max_entries", "", "raises the limit"},
    {Setting::full, "full", "on", "exports a network whose MPE is the mode"},
    {Setting::rescale, "rescale", "on", "brings the entries of a UAI or XMLBIF file into range"},
    {Setting::items_asked_for, "item", "", "asks about some of the items"},
    {Setting::unlisted, "unlisted", "last", "ranks the others below those listed, as on a top-k ballot"},
    {Setting::unlisted, "unlisted", "unknown", "leaves them uncompared, as when each voter saw a subset"},
    {Setting::columns, "columns", "", "names the columns of items or places, by heading, number or range"},
    {Setting::columns, "role", "count=COLUMN", "says what another column is for, as does voter=COLUMN"},
    {Setting::roles, "role", "ROLE=COLUMN",
     "says which column plays a role, by heading or number, or that none does"},
    {Setting::no_voters, "role", "voter=COLUMN", "joins the rows of each voter"},
    {Setting::no_voters, "role", "voter=none", "takes each row as a voter of its own"},
    {Setting::cyclic_voter, "noise", "0.1",
     "takes each comparison as a report that is wrong one time in ten"},
    {Setting::cyclic_voter, "noise", "fit", "lets a fit estimate that probability"},
    {Setting::cyclic_voter, "reports", "on", "reads the data as such reports, for either of those"},
    {Setting::cyclic_voter, "role", "voter=none", "takes each row as a voter of its own"},
    {Setting::ignore, "ignore", "", "names the values that mean no item"},
    {Setting::repeats, "repeats", "first", "counts an item where it comes first"},
    {Setting::worst_first, "worst_first", "on", "reads the last as the best"},
    {Setting::row, "row", "", "picks one row"},
    {Setting::charset, "charset", "windows-1252",
     "reads Excel's plain CSV from Western Europe or the Americas"},
    {Setting::charset, "charset", "utf-16",
     "reads Excel's Unicode text; any other name that iconv knows works too"},
    {Setting::header, "header", "yes", "takes the first row as a header"},
    {Setting::header, "header", "no", "takes the first row as data"},
    {Setting::evidence_file, "observe", "", "says which evidence to use"},
    {Setting::suite_bytes, "max_bytes", "", "raises the limit"},
    {Setting::log_base, "log", "10", "is for the UAI competitions and mallownet solve"},
    {Setting::log_base, "log", "e", "is for Merlin"},
    {Setting::task, "task", "", "says which result to read"},
    {Setting::noise, "noise", "0.1", "takes each comparison as a report that is wrong one time in ten"},
    {Setting::model, "items", "", "gives the number of items"},
    {Setting::model, "reference", "", "names them instead"},
    {Setting::model, "phi", "", "gives the dispersion"},
    {Setting::model, "tree", "", "gives both, as a problem file does"},
};

std::string columns_text(std::span<const ColumnSample> columns) {
  constexpr std::size_t most_shown = 60;
  const auto quoted = [](const std::string& text) { return text.empty() ? "" : excerpt(text); };
  Grid grid{{"", "column", "heading", "first value"}};
  for (const auto& [heading, value] : columns.first(std::min(columns.size(), most_shown)))
    grid.push_back({"", std::to_string(grid.size()), quoted(heading), quoted(value)});
  if (columns.size() > most_shown)
    grid.push_back({"", "...", fmt::format("{} more", columns.size() - most_shown)});
  std::string text = "\n\n" + to_text(grid, "lrl");
  text.pop_back();
  return text;
}

}  // namespace

std::string with_advice(const Error& error, Spelling spell) {
  std::string message = error.what();
  const auto add = [&](const std::string& option, std::string_view effect) {
    if (!option.empty()) message += fmt::format("\n  {} {}", option, effect);
  };
  for (const auto& [remedy, option, value, effect] : advice)
    if (remedy == error.remedy) add(spell(option, value), effect);
  if (error.remedy == Setting::layout)
    for (const LayoutEntry& entry : layouts()) add(spell("layout", entry.name), entry.summary);
  if (const auto* limit = dynamic_cast<const LimitError*>(&error); limit && limit->has_estimate)
    add(spell("approximate", "on"), "gives an estimate with a standard error instead");
  if (const auto* doubt = dynamic_cast<const ReadingError*>(&error)) message += columns_text(doubt->columns);
  return message;
}

}  // namespace mallownet
