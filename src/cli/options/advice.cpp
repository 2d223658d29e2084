#include <fmt/format.h>

#include "cli/options/options.hpp"

namespace mallownet::cli {
namespace {

struct Advice {
  Setting remedy;
  std::string_view flag;
  std::string_view text;
};

constexpr std::string_view estimate = "gives an estimate with a standard error instead";

constexpr Advice advice[] = {
    {Setting::memory, "--memory", "raises the memory limit"},
    {Setting::memory, "--approximate", estimate},
    {Setting::seconds, "--approximate", estimate},
    {Setting::effort, "--effort", "gives it more time"},
    {Setting::max_entries, "--max-entries", "raises the limit"},
    {Setting::full, "--full", "exports a network whose MPE is the mode"},
    {Setting::items_asked_for, "--item", "asks about some of the items"},
    {Setting::unlisted, "--unlisted", "last     the others rank below those listed, as on a top-k ballot"},
    {Setting::unlisted, "--unlisted",
     "unknown  the others were not compared, as when each voter saw a subset"},
    {Setting::layout, "--layout", "ranks       a column is an item, and a cell its rank (1 is best)"},
    {Setting::layout, "--layout", "orders      a row lists items, best first"},
    {Setting::layout, "--layout",
     "ratings     a column is an item, and a cell its rating (higher is better)"},
    {Setting::layout, "--layout", "pairs       a row is a voter, a winner and a loser"},
    {Setting::layout, "--layout", "long        a row is a voter, an item, and its rank or rating"},
    {Setting::layout, "--layout", "matches     a row is two sides, and the winner or both scores"},
    {Setting::layout, "--layout", "best-worst  a row is the items shown, and the best and worst of them"},
    {Setting::layout, "--layout", "lists       one cell holds a whole order, as a;b;c"},
    {Setting::columns, "--columns", "LIST names the columns of items or places, by heading, number or range"},
    {Setting::columns, "--role", "count=COLUMN or --role voter=COLUMN says what another column is for"},
    {Setting::roles, "--role",
     "ROLE=COLUMN gives a column its role, by heading or number; ROLE=none gives it to none"},
    {Setting::no_voters, "--role", "voter=COLUMN joins the rows of each voter"},
    {Setting::no_voters, "--role", "voter=none takes each row as a voter of its own"},
    {Setting::cyclic_voter, "--noise",
     "0.1 takes each comparison as a report that is wrong one time in ten; fit also takes --noise fit"},
    {Setting::cyclic_voter, "--role", "voter=none takes each row as a voter of its own"},
    {Setting::ignore, "--ignore", "TEXT,... names the values that mean no item"},
    {Setting::repeats, "--repeats", "first counts an item where it comes first"},
    {Setting::worst_first, "--worst-first", "reads the last as the best"},
    {Setting::row, "--row", "N picks one row"},
    {Setting::header, "--header", "yes or --header no says whether the first row is a header"},
    {Setting::evidence_file, "--observe", "FILE says which evidence to use"},
    {Setting::suite_bytes, "--max-bytes", "raises the limit"},
    {Setting::log_base, "--log",
     "10 is for the UAI competitions and mallownet solve, and --log e for Merlin"},
    {Setting::task, "--task", "picks one"},
    {Setting::noise, "--noise", "0.1 takes each comparison as a report that is wrong one time in ten"},
    {Setting::model, "--items",
     "or --reference with --phi, --theta or --norm-phi states one, as does --tree or a file"},
};

}  // namespace

std::string with_advice(const Error& error, bool can_estimate) {
  std::string message = error.what();
  for (const auto& [remedy, flag, text] : advice)
    if (remedy == error.remedy && (can_estimate || text != estimate))
      message += fmt::format("\n  {} {}", flag, text);
  return message;
}

}  // namespace mallownet::cli
