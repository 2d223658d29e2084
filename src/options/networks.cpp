// The options that shape a network, and those of the commands that write, solve and check one.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "mallownet/problem_file.hpp"
#include "mallownet/requests.hpp"
#include "options/values.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

template <class Target>
void declare_task(Options& options, Target& task, const char* help) {
  Options::Meanings<Target> tasks;
  for (const Task each : all_tasks) tasks.emplace_back(name_of(each), each);
  options.choice("task", task, tasks, help);
}

void declare_file_options(Options& options, ExportOptions& exporting) {
  const auto take_bayes = [&](const Passage& value) {
    parse(value, exporting.markov);
    exporting.markov = !exporting.markov;
  };
  options.add("markov", "", exporting.markov, "Write UAI under the MARKOV header, which is the default");
  options.add("bayes", "", take_bayes, "Write UAI under the BAYES header, which toulbar2 1.3 can misread");
  options.add("rescale", "", exporting.rescale,
              "Scale the tables so that solvers do not underflow, and record the factor in the manifest");
}

void require_no_layout(const std::filesystem::path& network, const NetworkRequest& request) {
  if (request.shapes_the_network())
    Place{network}.fail("this network is already built, so it takes no encoding and no queries");
}

}  // namespace

void declare(Options& options, NetworkRequest& request) {
  options.section = "Network";
  const auto take_kind = [&request](NetworkKind kind) {
    return [&request, kind](const Passage& value) {
      bool is_on = false;
      parse(value, is_on);
      if (!is_on) return;
      if (request.options.kind.value_or(kind) != kind)
        value.place.fail("a network is open or sealed, not both");
      request.options.kind = kind;
    };
  };
  options.add("open", "", take_kind(NetworkKind::open),
              "Make each comparison one observed variable, which can be left out or reversed in a solver. "
              "This is the default for a format that shows names, such as XMLBIF, if the table entries and "
              "junction-tree cells come to at most 1e7");
  options.add(
      "sealed", "", take_kind(NetworkKind::sealed),
      "Make the smallest network. It gives the right answer only when all of its observations are set");
  Options::Meanings<Encoding> encodings;
  for (const Encoding encoding : all_encodings) encodings.emplace_back(name_of(encoding), encoding);
  options.choice("encoding", request.options.encoding, encodings,
                 fmt::format("How the network is constructed. auto takes the cheapest construction for each "
                             "independent part of the problem (default {})",
                             name_of(request.options.encoding)));
  options.add("rank", "ITEM", request.ranks, "Add a variable for the item's final rank");
  options.add("pair", "A,B", request.pairs, "Add a variable for whether A beats B; all adds every pair");
  options.add("top", "ITEM,K", request.tops, "Add a variable for whether the item is among the first K");
  options.add("full", "", request.options.full,
              "Make each assignment stand for one whole ranking, so that the most probable assignment (MPE) "
              "is the most probable ranking");
  options.add("max_entries", "N", request.options.max_entries,
              "Refuse a network with more table entries than this (default 5e8)");
}

CompileOptions NetworkRequest::over(const ItemNames& names) const {
  CompileOptions result = options;
  result.ranks = items_named(ranks, names);
  const auto add_once = [](auto& queries, int first, int second) {
    if (!contains(queries, std::pair(first, second))) queries.emplace_back(first, second);
  };
  for (const Passage& value : pairs) {
    if (value.text == "all") {
      constexpr int most_items = 100;  // Every position is then tracked, so engines stop near 8.
      if (names.size() > most_items)
        value.place.fail(fmt::format("all pairs can be asked of at most {} items", most_items));
      for (Item item = 0; item < names.size(); ++item)
        for (Item rival = item + 1; rival < names.size(); ++rival) add_once(result.pairs, item, rival);
      continue;
    }
    const std::vector<std::string> two = names_in(value);
    if (two.size() != 2 || two[0] == two[1]) expected("two different items, or all", value);
    add_once(result.pairs, names.at(two[0], value.place), names.at(two[1], value.place));
  }
  for (const Passage& value : tops) {
    const std::vector<std::string> two = names_in(value);
    const auto top = two.size() == 2 ? to_integer(two[1]).value_or(0) : 0;
    if (top < 1 || top > names.size())
      expected(fmt::format("an item and a number from 1 to {}", names.size()), value);
    add_once(result.tops, names.at(two[0], value.place), static_cast<int>(top));
  }
  return result;
}

bool NetworkRequest::shapes_the_network() const {
  return options.encoding != Encoding::automatic || options.kind || options.full || !ranks.empty() ||
         !pairs.empty() || !tops.empty();
}

void declare(Options& options, Drawing& drawing) {
  options.choice("draw", drawing,
                 {{"network", Drawing::network},
                  {"meanings", Drawing::meanings},
                  {"junction-tree", Drawing::junction_tree},
                  {"evidence", Drawing::evidence}},
                 "What a .dot or .svg output shows. meanings is the network with each variable described "
                 "(default network)");
}

void declare(Options& options, WidthOptions& search) {
  options.add("seed", "S", search.seed, "The seed of the search for a narrow elimination order (default 1)");
  options.add("effort", "SECONDS", search.effort,
              "Roughly the most time to spend on each network's treewidth (default 0.15, or 0.6 for a "
              "network that another program wrote)");
}

void declare(Options& options, Task& task) {
  declare_task(options, task,
               "PR is P(evidence), MAR all marginals, MPE a most probable assignment, and MMAP a most "
               "probable assignment of the query variables alone (default PR)");
}

void declare(Options& options, ResultOptions& result) {
  options.choice("log", result.base, {{"e", LogBase::e}, {"10", LogBase::ten}},
                 "The base of the logarithm in a PR result. The UAI competitions use 10, and Merlin uses e");
  declare_task(options, result.task,
               "The result to read, if the file holds several. By default the file's extension says which");
}

void declare(Options& options, ExportOptions& exporting) {
  declare_file_options(options, exporting);
  declare(options, exporting.drawing);
  options.add("skip_large", "", exporting.skip_large,
              "When a whole data set is exported, leave out the rows that are past a limit, and list them");
}

void declare(Options& options, CheckOptions& checking) {
  options.add("network", "FILE", checking.network, "Check this file instead of a fresh export").is_input =
      true;
  const auto take_engine = [&](const Passage& value) {
    checking.asks_installed |= value.text == "all";
    for (const Engine engine : all_engines)
      if (name_of(engine) == value.text) checking.engines.push_back(engine);
  };
  Option& engines =
      options.add("engine", "NAME", take_engine, "Also ask an outside solver, or all that are installed");
  engines.repeats = true;
  for (const Engine engine : all_engines) engines.choices.emplace_back(name_of(engine));
  engines.choices.emplace_back("all");
  options.add("engine_command", "WORDS", checking.engine_commands,
              "Also ask the solver that this command runs. In it, {uai}, {evid}, {query} and {result} stand "
              "for paths, and {task} for the task. The solver must write the UAI result format, to {result} "
              "or to standard output");
  declare_task(options, checking.task,
               "What the solvers are asked. By default it is PR, and for a single problem also the marginals "
               "of its queries");
  options.add("tolerance", "X", checking.tolerance,
              "How far the ln P or a marginal from a solver that a command runs may be off (default 0.001)");
  options.add("time_limit", "SECONDS", checking.engine_seconds,
              "The time that each solver gets for each problem (default 60)");
}

bool is_network_file(const std::filesystem::path& path) {
  const Format* format = format_of(path);
  return format != nullptr && format->write_network != nullptr;
}

std::vector<std::filesystem::path> files_in(std::span<const std::filesystem::path> paths,
                                            bool (*is_wanted)(const std::filesystem::path&)) {
  std::vector<std::filesystem::path> files;
  for (const auto& path : paths) {
    std::set<std::filesystem::path> found;
    std::error_code is_no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(path, is_no_folder))
      if (is_wanted(entry)) found.insert(entry);
    if (is_no_folder) found = {path};
    if (found.empty()) Place{path}.fail("the folder holds no problem file and no network");
    append(files, found);
  }
  return files;
}

std::vector<CheckCase> cases_in(std::span<const std::filesystem::path> paths, const NetworkRequest& request) {
  const auto is_case = [](const std::filesystem::path& file) {
    return is_network_file(file) ||
           (file.extension() == ".toml" && !exists(std::filesystem::path(file).replace_extension(".uai")));
  };
  return transformed(files_in(paths, is_case), [&](const auto& file) -> CheckCase {
    if (is_network_file(file)) {
      require_no_layout(file, request);
      return {file, file};
    }
    const Problem problem = read_problem(file);
    return {file, {}, problem, request.over(problem.names())};
  });
}

CheckSummary answer(const Problem& problem, const NetworkRequest& request, CheckOptions options,
                    const Resources& resources) {
  if (!options.network.empty()) require_no_layout(options.network, request);
  options.compile = request.over(problem.names());
  return check(problem, options, resources);
}

void declare(Options& options, SuiteOptions& suite) {
  const auto take_cells = [&](const Passage& value) {
    const auto [low, high] = parse_range<double>(value, ':');
    suite.cells = {low, high};
  };
  options.add("items", "M", suite.items, "The number of items");
  options.add("size", "N", suite.size,
              "The amount of evidence, which is the N in the description of each family");
  options.add("cells", "LOW:HIGH", take_cells,
              "Make a graded suite, whose problems are spread over this range of junction-tree cells. Each "
              "problem's number of items and amount of evidence are drawn at random, unless they are given");
  options.add("count", "K", suite.count, "The number of problems (default 1)");
  options.add("phi", "X", suite.phi, "The dispersion (default: drawn for each problem)");
  options.add("seed", "S", suite.seed, "The seed (default 1)");
  options.add("dry_run", "", suite.dry_run, "List the problems, and write nothing");
  options.add(
      "max_bytes", "SIZE", [&](const Passage& value) { suite.max_bytes = parse_size(value); },
      "The most that all the .uai files may take together");
  options.add("answer_seconds", "S", suite.answer_seconds,
              "Leave out an answer that is predicted to take longer (default 10, or 1 in a graded suite)");
  declare_file_options(options, suite.networks);
}

}  // namespace mallownet
