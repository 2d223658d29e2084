#include "mallownet/generate.hpp"

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/reports/console.hpp"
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
               {"log_probability", or_null(entry.log_probability)}});
}

class Generate : public Command {
 public:
  Description describe() const override {
    return {"generate",
            "Write a benchmark set of networks with known answers",
            "Each problem gets a problem file, a UAI network with its evidence file and manifest, and, where "
            "it is in reach, "
            "the exact answer as a .PR file. index.csv lists their widths and sizes.",
            {"mallownet generate pairs --items 30 --size 4 --count 3 --seed 7 -o suite"}};
  }

  void declare(Options& options) override {
    options
        .positional("FAMILY", suite_.family,
                    "The kind of evidence. With --size N: pairs (N disjoint ones), subranking (of N items), "
                    "click (one item beats N), "
                    "twolabel (N beat N), nested (N pairs), linear (a chain of N along or against the "
                    "reference), local (N pairs of near neighbours), "
                    "topk (a top-N list), ratings (N grades), survey (N pairs that may overlap), chains (N "
                    "that hold all items)")
        .required()
        .choices = evidence_families();
    options.value("--items", "M", suite_.items, "The number of items").required();
    options.value("--size", "N", suite_.size, "The amount of evidence").required();
    options.value("--count", "K", suite_.count, "The number of problems (default 1)");
    options.value("--seed", "S", suite_.seed, "The seed (default 1)");
    options.value("-o,--output", "DIR", folder_, "The folder to write to").required();
    declare_encoding(options, suite_.networks.compile.encoding,
                     "The construction (default insertion, whose files are small but hard to solve)");
    options.flag("--markov", suite_.networks.markov, "Write the MARKOV header");
    options.value("--max-entries", "N", suite_.networks.compile.max_entries,
                  "The size limit, in table entries of all the networks (default 5e8)");
    options.value("--answer-seconds", "S", suite_.answer_seconds,
                  "Leave out an answer that is predicted to take longer (default 10)");
  }

  Status run(const Context& context) override {
    const std::vector<SuiteEntry> entries = write_suite(folder_, suite_, context.resources);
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
  void report(const std::vector<SuiteEntry>& entries) const {
    std::vector<std::vector<std::string>> rows{{"problem", "phi", "treewidth", "cells", "file", "ln P"}};
    for (const SuiteEntry& entry : entries)
      rows.push_back(
          {entry.name, fmt::format("{:g}", entry.phi), show_treewidth(entry.width),
           show_count(entry.width.junction_tree_cells), show_bytes(entry.file_bytes),
           entry.log_probability ? fmt::format("{:.6f}", *entry.log_probability) : "out of reach"});
    print_table(rows);
    print("\nThe index is {}\n", (std::filesystem::path(folder_) / "index.csv").string());
  }

  SuiteOptions suite_;
  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<Generate>(); }

}  // namespace mallownet::cli
