#include "mallownet/generate.hpp"

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/reports/console.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/suite.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

Json to_json(const SuiteEntry& entry) {
  return Json({{"name", entry.name},
               {"treewidth_lower", entry.width.treewidth_lower},
               {"treewidth_upper", entry.width.treewidth_upper},
               {"table_entries", count_json(entry.width.table_entries)},
               {"junction_tree_cells", count_json(entry.width.junction_tree_cells)},
               {"file_bytes", count_json(entry.file_bytes)},
               {"log_probability", or_null(entry.log_probability)},
               {"in_reach", entry.in_reach},
               {"marginals", name_of(entry.marginals)},
               {"mpe", entry.has_mpe}});
}

class Generate : public Command {
 public:
  Description describe() const override {
    return {
        "generate",
        "Write a benchmark set of networks with known answers",
        "Each problem gets a problem file, a UAI network with its evidence file and manifest, and the exact "
        "answers that are in reach, as .PR and .MAR files, and .MPE under --full. index.csv lists their "
        "widths and "
        "sizes. With --cells, problems are drawn until each step of difficulty has one whose answers are "
        "known.",
        {"mallownet generate pairs --items 30 --size 4 --count 3 --seed 7 -o suite",
         "mallownet generate all --cells 1e3:1e6 --count 3 --max-bytes 1MB --dry-run"}};
  }

  void declare(Options& options) override {
    std::vector<std::string> families = evidence_families();
    families.emplace_back("all");
    options
        .positional(
            "FAMILY", suite_.family,
            "The kind of evidence. With --size N: pairs (N disjoint ones), subranking (of N items), "
            "click (one item beats N), "
            "twolabel (N beat N), nested (N pairs), linear (a chain of N along or against the "
            "reference), local (N pairs of near neighbours), "
            "topk (a top-N list), ratings (N grades), survey (N pairs that may overlap), chains (N "
            "that hold all items), noisy (N reports, one in ten of them wrong), or all of these in turn")
        .required()
        .choices = families;
    options.value("--items", "M", suite_.items, "The number of items");
    options.value("--size", "N", suite_.size, "The amount of evidence");
    options.value("--cells", "LOW:HIGH", cells_,
                  "Spread the problems over this range of junction-tree cells, and draw --items and --size "
                  "unless they are given");
    options.value("--count", "K", suite_.count, "The number of problems (default 1)");
    options.value("--phi", "X", suite_.phi, "The dispersion (default: drawn for each problem)");
    options.value("--seed", "S", suite_.seed, "The seed (default 1)");
    options.value("-o,--output", "DIR", folder_, "The folder to write to");
    options.flag("--dry-run", suite_.dry_run, "List the problems, and write nothing");
    options.value("--max-bytes", "SIZE", max_bytes_, "The most that all the .uai files may take together");
    options.value("--answer-seconds", "S", suite_.answer_seconds,
                  "Leave out an answer that is predicted to take longer (default 10, or 1 with --cells)");
    declare_header(options, suite_.networks);
    network_.declare(options, Encoding::insertion);
  }

  Status run(const Context& context) override {
    if (folder_.empty() && !suite_.dry_run) throw InputError("generate needs --output, or --dry-run");
    if (!cells_ && (suite_.items == 0 || suite_.size == 0))
      throw InputError("generate needs --items and --size, or --cells");
    if (cells_) suite_.cells = parse_range(*cells_);
    suite_.max_bytes = max_bytes_.count;
    suite_.networks.compile = network_.resolve(ItemNames(suite_.items));
    const std::vector<SuiteEntry> entries = write_suite(folder_, suite_, context.resources);
    if (const auto gaps = std::ranges::count(entries, true, &SuiteEntry::shares_step); gaps > 0)
      note(fmt::format("no problem was found for {} of the {} steps, so others have more than one", gaps,
                       suite_.count));
    if (context.json) {
      Json problems = Json::array();
      for (const SuiteEntry& entry : entries) problems.push_back(to_json(entry));
      print_json(Json({{"problems", problems}}));
    } else {
      report(entries);
    }
    return Status::done;
  }

 private:
  static CellRange parse_range(std::string_view text) {
    const std::size_t colon = text.find(':');
    const auto low = to_number(text.substr(0, colon));
    const auto high = colon == text.npos ? std::nullopt : to_number(text.substr(colon + 1));
    if (!low || !high) throw InputError("--cells: expected a range such as 1e4:1e12, found " + excerpt(text));
    return {*low, *high};
  }

  void report(const std::vector<SuiteEntry>& entries) const {
    const bool is_least = suite_.dry_run && !suite_.cells;
    std::vector<std::vector<std::string>> rows{
        {"problem", "phi", "treewidth", "cells", is_least ? "file, at least" : "file", "ln P"}};
    if (!suite_.dry_run) rows[0].emplace_back("marginals");
    double bytes = 0;
    for (const SuiteEntry& entry : entries) {
      bytes += entry.file_bytes;
      rows.push_back({entry.name, fmt::format("{:g}", entry.phi), show_treewidth(entry.width),
                      show_count(entry.width.junction_tree_cells), show_bytes(entry.file_bytes),
                      entry.log_probability ? fmt::format("{:.6f}", *entry.log_probability)
                      : entry.in_reach      ? "in reach"
                                            : "out of reach"});
      if (!suite_.dry_run) rows.back().emplace_back(name_of(entry.marginals));
    }
    print_table(rows);
    print("\nThe networks take {}{}. {}\n", is_least ? "at least " : "", show_bytes(bytes),
          suite_.dry_run ? "Nothing was written"
                         : "The index is " + (std::filesystem::path(folder_) / "index.csv").string());
  }

  SuiteOptions suite_;
  NetworkOptions network_;
  std::optional<std::string> cells_;
  Bytes max_bytes_{HUGE_VAL};
  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<Generate>(); }

}  // namespace mallownet::cli
