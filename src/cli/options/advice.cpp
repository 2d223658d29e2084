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
    {Setting::max_entries, "--max-entries", "raises the limit"},
    {Setting::full, "--full", "exports a network whose MPE is the mode"},
    {Setting::items_asked_for, "--item", "asks about some of the items"},
    {Setting::unlisted, "--unlisted", "last     the others rank below those listed, as on a top-k ballot"},
    {Setting::unlisted, "--unlisted",
     "unknown  the others were not compared, as when each voter saw a subset"},
    {Setting::layout, "--layout", "ranks    a column is an item, and a cell its rank (1 is best)"},
    {Setting::layout, "--layout", "orders   a row lists items, best first"},
    {Setting::layout, "--layout", "ratings  a column is an item, and a cell its rating (higher is better)"},
    {Setting::layout, "--layout", "pairs    a row is a voter, a winner and a loser"},
    {Setting::header, "--header", "yes or --header no says whether the first row is a header"},
    {Setting::evidence_file, "--observe", "FILE says which evidence to use"},
    {Setting::suite_bytes, "--max-bytes", "raises the limit"},
    {Setting::log_base, "--log",
     "10 is for the UAI competitions and mallownet solve, and --log e for Merlin"},
    {Setting::task, "--task", "picks one"},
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
