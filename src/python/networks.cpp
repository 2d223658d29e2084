#include "mallownet/check.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/suite.hpp"
#include "python/call.hpp"

namespace mallownet::python {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

template <class Enum, std::size_t count>
Enum named(const std::string& keyword, std::string_view word, const Enum (&all)[count]) {
  std::vector<std::string_view> words;
  for (const Enum each : all) words.push_back(name_of(each));
  return all[choice<int>(keyword, word, words)];
}

Task task_named(std::string_view word) { return choice<Task>("task", word, {"PR", "MAR", "MPE"}); }

CompileOptions compile_options(const Problem& problem, std::string_view encoding, const Words& ranks,
                               const Pairs& pairs, bool full, double max_entries) {
  const ItemNames& names = problem.names();
  CompileOptions options{named("encoding", encoding, all_encodings), {}, {}, full, max_entries};
  for (const Item item : items_named(ranks, names, "rank"))
    if (std::ranges::count(options.ranks, item) == 0) options.ranks.push_back(item);
  for (const auto& [item, rival] : pairs) {
    const std::pair pair(names.at(item, {"pair"}), names.at(rival, {"pair"}));
    if (pair.first == pair.second) Place{"pair"}.fail("expected two different items");
    if (std::ranges::count(options.pairs, pair) == 0) options.pairs.push_back(pair);
  }
  return options;
}

Record width_record(const WidthReport& width) {
  Record record;
  for (const auto& [key, value] : figures_of(width))
    record[nb::cast(key)] = value == std::floor(value) && value < 0x1p53
                                ? nb::cast(static_cast<std::int64_t>(value))
                                : nb::cast(value);
  return record;
}

std::string drawn(const std::function<void(std::ostream&)>& dot) {
  return text_of([&](std::ostream& out) { required_format("x.svg").write_structure(out, {{}, {}, dot}); });
}

Words export_files(const Problem& problem, const std::vector<Path>& paths, const CompileOptions& compile,
                   bool rescale, bool bayes, std::string_view draw) {
  const ExportOptions options{compile, !bayes, rescale,
                              choice<Drawing>("draw", draw, {"network", "junction-tree", "evidence"})};
  Words written;
  for (const WrittenFile& file : released([&](const Resources& resources) {
                                   return export_problem(problem, paths, options, resources);
                                 }).files)
    written.push_back(file.path);
  return written;
}

std::vector<std::pair<std::string_view, Record>> widths(const Problem& problem, CompileOptions options) {
  options.names_states = false;
  std::vector<std::pair<std::string_view, Record>> rows;
  for (const MeasuredNetwork& network : released([&](const Resources& resources) {
         return compare_encodings(problem, options, {.effort = compiled_effort}, resources);
       }))
    rows.emplace_back(name_of(*network.encoding), network.width ? width_record(*network.width) : Record());
  return rows;
}

auto check_problem(const Problem& problem, const CompileOptions& compile, const Words& engines,
                   const std::optional<Path>& network, double time_limit) {
  CheckOptions options{compile, network.value_or(""), {}, time_limit};
  for (const std::string& engine : engines) options.engines.push_back(named("engines", engine, all_engines));
  const CheckSummary summary =
      released([&](const Resources& resources) { return check(problem, options, resources); });
  std::vector<std::tuple<std::string, std::string_view, std::optional<double>, std::optional<double>, double,
                         std::string>>
      rows;
  for (const Finding& finding : summary.findings)
    rows.emplace_back(finding.source, name_of(finding.outcome), finding.log_probability, finding.difference,
                      finding.seconds, finding.note);
  return std::tuple(summary.agree(), summary.bare_product, rows);
}

// The fields of Python's Solution.
Record solution_record(const Network& network, const Manifest* manifest, const Solution& solution,
                       std::optional<double> log_probability) {
  nb::dict marginals, queries, assignment;
  for (std::size_t v = 0; v < solution.marginals.size(); ++v)
    if (!solution.marginals[v].empty()) marginals[network.variables[v].name.c_str()] = solution.marginals[v];
  for (std::size_t v = 0; v < solution.assignment.size(); ++v)
    assignment[network.variables[v].name.c_str()] = network.variables[v].state_name(solution.assignment[v]);
  Words ranking;
  if (manifest && !solution.marginals.empty())
    for (const Query& query : manifest->queries) {
      const std::vector<double>& row = solution.marginals[query.variable];
      queries[query_name(query, manifest->items).c_str()] =
          query.rival < 0 ? nb::cast(row) : nb::cast(row[0]);
    }
  if (manifest && !manifest->placements.empty() && !solution.assignment.empty())
    for (const Item item : replay(manifest->placements, solution.assignment))
      ranking.push_back(manifest->items[item]);
  Record record;
  record["log_probability"] = log_probability;
  record["marginals"] = marginals;
  record["queries"] = queries;
  record["assignment"] = assignment;
  record["ranking"] = ranking;
  return record;
}

Record solve_network(const LoadedNetwork& loaded, std::string_view word) {
  const Task task = task_named(word);
  const auto [solution, improper] = released([&](const Resources& resources) {
    return std::pair(solve(loaded.network, task, resources, loaded.sweep_order()),
                     loaded.manifest ? "" : improper_row(loaded.network, resources));
  });
  if (!improper.empty()) note(improper + ", so this is no Bayesian network, and its total is no probability");
  return solution_record(loaded.network, loaded.manifest ? &*loaded.manifest : nullptr, solution,
                         solution.log_probability + loaded.log_scale());
}

Record decode_result(const Path& manifest_file, const Path& result_file, std::optional<std::string_view> log,
                     std::optional<std::string_view> task) {
  ResultOptions options;
  if (log) options.base = choice<LogBase>("log", *log, {"e", "10"});
  if (task) options.task = task_named(*task);
  const Manifest manifest = read_manifest(manifest_file);
  const Result result = decode(manifest, result_file, options).result;
  return solution_record(
      manifest.outline, &manifest, result.solution,
      result.task == Task::probability ? std::optional(result.solution.log_probability) : std::nullopt);
}

std::vector<std::tuple<std::string, Words, Words, std::string>> variables_of(const LoadedNetwork& loaded) {
  const Network& network = loaded.network;
  const bool has_parents = has_a_table_for_each_variable(network);
  std::vector<std::tuple<std::string, Words, Words, std::string>> rows;
  for (const Variable& variable : network.variables) {
    Words parents;
    for (const int member : has_parents ? network.factors[rows.size()].scope : std::vector<int>())
      parents.push_back(network.variables[member].name);
    if (has_parents) parents.pop_back();
    rows.emplace_back(variable.name, variable.state_names(), parents, variable.meaning);
  }
  return rows;
}

void bind_network(nb::module_& module) {
  nb::class_<LoadedNetwork>(module, "Network")
      .def_prop_ro("log_scale", &LoadedNetwork::log_scale)
      .def("variables", variables_of)
      .def("evidence",
           [](const LoadedNetwork& loaded) {
             Pairs observed;
             for (const auto& [v, state] : loaded.network.observations)
               observed.emplace_back(loaded.network.variables[v].name,
                                     loaded.network.variables[v].state_name(state));
             return observed;
           })
      .def("queries",
           [](const LoadedNetwork& loaded) {
             Pairs asked;
             for (const Query& query : loaded.manifest ? loaded.manifest->queries : std::vector<Query>())
               asked.emplace_back(query_name(query, loaded.manifest->items),
                                  loaded.network.variables[query.variable].name);
             return asked;
           })
      .def("table",
           [](const LoadedNetwork& loaded, std::string_view name) {
             auto [variable, table] = released(
                 [&](const Resources& resources) { return table_of(loaded.network, name, resources); });
             return std::pair(variable, to_array(std::move(table)));
           })
      .def("width",
           [](const LoadedNetwork& loaded) {
             return width_record(released([&](const Resources&) {
               return measure_width(
                   loaded.network,
                   {loaded.sweep_order(), 1, loaded.manifest ? compiled_effort : WidthOptions().effort});
             }));
           })
      .def("solve", solve_network)
      .def(
          "svg",
          [](const LoadedNetwork& loaded) {
            return drawn([&](std::ostream& out) { write_network_dot(out, loaded.network); });
          },
          nb::call_guard<nb::gil_scoped_release>());
}

Words write_problems(const Path& folder, const std::string& family, int items, int size, int count,
                     std::uint64_t seed, std::optional<double> phi,
                     std::optional<std::pair<double, double>> cells, double max_bytes,
                     std::string_view encoding, bool full) {
  SuiteOptions options{
      family,   items, size,
      count,    seed,  {.compile = {.encoding = named("encoding", encoding, all_encodings), .full = full}},
      {},       phi,   {},
      max_bytes};
  if (cells) options.cells = {cells->first, cells->second};
  Words names;
  for (const SuiteEntry& entry :
       released([&](const Resources& resources) { return write_suite(folder, options, resources); }))
    names.push_back(entry.name);
  return names;
}

}  // namespace

void bind_networks(nb::module_& module) {
  const nb::class_<CompileOptions> options_type(module, "CompileOptions");
  bind_network(module);
  module.def("compile_options", compile_options);
  module.def("network_of", [](const Problem& problem, const CompileOptions& options) {
    return released([&](const Resources& resources) { return network_of(problem, options, resources); });
  });
  module.def(
      "read_network",
      [](const Path& path, const std::optional<Path>& observe) {
        return released(
            [&](const Resources& resources) { return load_network(path, observe.value_or(""), resources); });
      },
      "path"_a, "observe"_a.none());
  module.def(
      "evidence_svg",
      [](const Problem& problem) {
        return drawn([&](std::ostream& out) { write_hasse_diagram(out, problem); });
      },
      nb::call_guard<nb::gil_scoped_release>());
  module.def("export", export_files);
  module.def("widths", widths);
  module.def("check", check_problem, "problem"_a, "options"_a, "engines"_a, "network"_a.none(),
             "time_limit"_a);
  module.def("decode", decode_result, "manifest"_a, "result"_a, "log"_a.none(), "task"_a.none());
  module.def("write_suite", write_problems, "folder"_a, "family"_a, "items"_a, "size"_a, "count"_a, "seed"_a,
             "phi"_a.none(), "cells"_a.none(), "max_bytes"_a, "encoding"_a, "full"_a);
}

}  // namespace mallownet::python
