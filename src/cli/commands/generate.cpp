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
  Option& family = call.add(
      "FAMILY", "FAMILY", suite.family,
      "The kind of evidence. With --size N: pairs (N disjoint ones), subranking (of N items), click (one "
      "item beats N), twolabel (N beat N), nested (N pairs), linear (a chain of N along or against the "
      "reference), local (N pairs of near neighbours), topk (a top-N list), ratings (N grades), survey (N "
      "pairs that may "
      "overlap), chains (N that hold all items), noisy (N reports, one in ten of them wrong), or all of "
      "these");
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
  if (std::ranges::any_of(entries, &SuiteEntry::underflows))
    print("Some P(evidence) is below the range of doubles. Add --rescale for solvers such as Merlin.\n");
}

}  // namespace

const Command generate_command{"generate", "Write a benchmark set of networks with known answers",
                               "Each problem gets a problem file, a UAI network with what belongs beside it, "
                               "and the exact answers that are in "
                               "reach, as .PR, .MAR, .MPE and .MMAP files. index.csv lists their widths and "
                               "sizes. With --cells, problems are "
                               "drawn until each step of difficulty has one whose answers are known.",
                               R"(mallownet generate pairs --items 30 --size 4 --count 3 --seed 7 -o suite
mallownet generate all --cells 1e3:1e6 --count 3 --max-bytes 1MB --dry-run)",
                               run_generate};

}  // namespace mallownet::cli
