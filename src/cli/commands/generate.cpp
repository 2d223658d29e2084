#include "mallownet/generate.hpp"

#include <algorithm>

#include "cli/invocation.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

void run_generate(Invocation& call) {
  SuiteOptions suite;
  std::filesystem::path folder;
  NetworkRequest network{suite.networks.compile};
  Option& family =
      call.add("FAMILY", "FAMILY", suite.family,
               "The kind of evidence, where N is --size: pairs (N comparisons that share no item), "
               "subranking (an order of N items), click (one item beats N others), twolabel (N items beat N "
               "others), nested (N nested pairs), linear (a chain of N items along or against the "
               "reference), local (N pairs of near neighbours), topk (a top-N list), ratings (N grades), "
               "survey (N comparisons that may share items), chains (N chains that together hold all items), "
               "noisy (N reports, one in ten of them wrong), or all of these in turn");
  family.is_required = true;
  family.choices = evidence_families();
  family.choices.emplace_back("all");
  call.add("output", "DIR", folder, "The folder to write to").letter = 'o';
  declare(call, suite);
  declare(call, network);
  call.parse();

  if (folder.empty() && !suite.dry_run) throw InputError("generate needs --output, or --dry-run");
  suite.networks.compile = network.over(ItemNames(suite.items));
  const std::vector<SuiteEntry> entries = write_suite(folder, suite, call.resources);
  const Table table = suite_table(entries);
  if (call.json) return print_json(Record{{"problems", table}});
  double bytes = 0;
  for (const SuiteEntry& entry : entries) bytes += entry.file_bytes;
  print("{}\nThe networks take {}{}. {}\n",
        to_text(table.only({"name", "phi", "Treewidth", "junction_tree_cells", "file_bytes", "ln P",
                            suite.dry_run ? "-" : "marginals"})),
        suite.dry_run && !suite.cells ? "at least " : "", show_bytes(bytes),
        suite.dry_run ? "Nothing was written" : "The index is " + (folder / "index.csv").string());
}

}  // namespace

const Command generate_command{
    "generate", "Write a benchmark set of networks with known answers",
    "Each problem gets a problem file, and a UAI network with its evidence and manifest. The exact answers "
    "that can be computed in time go into .PR, .MAR, .MPE and .MMAP files. index.csv lists the networks' "
    "widths and sizes. With --cells, the range is cut into steps of difficulty, and problems are drawn until "
    "each step has one whose answers are known.",
    R"(mallownet generate pairs --items 30 --size 4 --count 3 --seed 7 -o suite
mallownet generate all --cells 1e3:1e6 --count 3 --max-bytes 1MB --dry-run)",
    run_generate};

}  // namespace mallownet::cli
