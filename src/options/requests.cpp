// The options of each question, and the checks that need several of them or the items.
#include "mallownet/requests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mallownet/generate.hpp"
#include "mallownet/problem_file.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// A value is one name if there is such an item, and else a list of names.
std::vector<Item> items_named(std::span<const Passage> values, const ItemNames& names) {
  std::vector<Item> items;
  std::vector<bool> is_named(values.empty() ? 0 : names.size());
  for (const auto& [text, place, spans_lines] : values)
    for (const std::string& name : names.find(text) ? std::vector{text} : parse_names(text, place.text()))
      if (const Item item = names.at(name, place); !is_named[item]) is_named[items.emplace_back(item)] = true;
  if (items.empty() && !values.empty()) values[0].place.fail("expected an item");
  return items;
}

template <class Count>
auto positive(Count& target) {
  return [&target](const Passage& value) {
    parse(value, target);
    if (target == 0) value.place.fail("expected 1 or more");
  };
}

// "3", or "1-8" if the mark is a hyphen.
template <class Number>
std::pair<Number, Number> parse_range(const Passage& value, char mark) {
  const std::size_t at = value.text.find(mark);
  std::pair<Number, Number> range;
  parse({value.text.substr(0, at), value.place}, range.first);
  parse({value.text.substr(at == std::string::npos ? 0 : at + 1), value.place}, range.second);
  if (range.first < 1 || range.second < range.first)
    value.place.fail("a range starts at 1 or more, and ascends");
  return range;
}

template <class Target>
void declare_task(Options& options, Target& task, const char* help) {
  options.choice("task", task,
                 {{"PR", Task::probability}, {"MAR", Task::marginals}, {"MPE", Task::most_probable}}, help);
}

void declare_header(Options& options, ExportOptions& exporting) {
  const auto take_bayes = [&](const Passage& value) {
    parse(value, exporting.markov);
    exporting.markov = !exporting.markov;
  };
  options.add("markov", "", exporting.markov, "Write UAI under the MARKOV header, which is the default");
  options.add("bayes", "", take_bayes, "Write UAI under the BAYES header, which toulbar2 1.3 can misread");
}

void declare_structure(Options& options, FitRequest& request) {
  options.section = "Fixed structure";
  const auto keep_order = [&](const Passage& value) {
    const Structure order{parse_names(value.text, value.place.text()), value.place};
    request.keep(ProblemKeys{{order, Dispersion{Scale::theta, {0}}}}.to_problem().model);
  };
  options.add("reference", "A,B,...", keep_order,
              "Keep this reference order. A tree's shape is still fitted");
  options.add(
      "tree", "NEWICK", [&](const Passage& value) { request.keep(parse_tree(value, Thetas::optional)); },
      "Keep the shape of this tree, such as \"((a,b),c)\". Labels and branch lengths are not used");
  options
      .add(
          "structure", "FILE", [&](const Passage& value) { request.keep(read_problem(value.text).model); },
          "Keep the reference order or the tree of a model")
      .is_input = true;
}

}  // namespace

void declare(Options& options, EstimateOptions& estimates) {
  options.section = "Sampling";
  options.add("approximate", "", estimates.may_sample,
              "Estimate by sampling where the exact answer would take more than the effort");
  options.add("effort", "SECONDS", estimates.effort,
              "Roughly the processor time for one answer or one row, over all cores (default 2)");
  options.add("seed", "S", estimates.seed, "The seed of all that is random (default 1)");
}

void declare(Options& options, ProbabilityRequest& request) {
  options.add("given", "TEXT", request.given, "Condition on this other evidence");
  declare(options, request.estimates);
}

Answer<Memberships> answer(const Problem& problem, const ProbabilityRequest& request,
                           const Resources& resources) {
  const auto& [model, evidence] = problem;
  if (request.given.empty()) return estimate_memberships(model, evidence, request.estimates, resources);
  const PartialOrder given = parse_statements(request.given, model);
  if (const std::vector<Item> cycle = evidence.cycle_with(given); !cycle.empty())
    resources.note("the evidence contradicts what is given: " + format_ranking(cycle, model.names()));
  const auto [value, error] = estimate_log_conditional(model, evidence, given, request.estimates, resources);
  return {{value}, {error}, error == 0};
}

void declare(Options& options, MarginalRequest& request) {
  options.add("item", "A,B,...", request.items, "Only these items (default: all), which can save much work");
  options.add("kind", "NAME", request.kind, "Which marginals to compute (default both)").choices = {
      "rank", "pairwise", "both"};
  declare(options, request.estimates);
}

MarginalQuery MarginalRequest::over(const ItemNames& names) const {
  return {items_named(items, names), kind != "pairwise", kind != "rank"};
}

void declare(Options& options, SampleRequest& request) {
  options.add("count", "N", positive(request.count), "How many rankings to draw (default 1)").letter = 'n';
  declare(options, request.estimates);
}

void declare(Options& options, ScoreRequest& request) {
  options.add("draws", "N", request.draws, "The simulated voters behind what is usual (default 100)");
  declare(options, request.estimates);
}

void declare(Options& options, PredictRequest& request) {
  options.add("top", "K", positive(request.options.top),
              "Each item's chance of being among the voter's best K");
  options.add("event", "STATEMENTS", request.events,
              "The probability that the voter's ranking obeys them. It may be repeated");
  options.add("next", "", request.options.next,
              "The comparison whose answer would say most about the ranking");
}

Predictions answer(const Model& model, const Dataset& data, const PredictRequest& request,
                   const Resources& resources) {
  Predictions result{model.names(), data, request.options, {}, {}};
  for (const Passage& event : request.events) {
    result.options.events.push_back(parse_evidence({&event, 1}, model.names()));
    result.events.push_back(event.text);
  }
  result.voters = predict(model, data, result.options, resources);
  return result;
}

void declare(Options& options, FitRequest& request) {
  FitOptions& fitting = request.options;
  using enum Family;
  options.choice("family", request.families,
                 {{"mallows", {mallows}},
                  {"gmm", {generalized_mallows}},
                  {"tree", {tree}},
                  {"all", {mallows, generalized_mallows, tree}}},
                 "One theta (the default), one for each item, a tree with one for each node, or the best of "
                 "the three by BIC");
  options.add(
      "clusters", "K", [&](const Passage& value) { request.clusters = parse_range<int>(value, '-'); },
      "Fit a mixture. A range, such as 1-8, gives the best by BIC");
  const auto take_noise = [&](const Passage& value) {
    fitting.fits_noise = value.text == "fit";
    const std::optional<double> noise = fitting.fits_noise ? 0 : to_number(trimmed(value.text));
    if (!noise) value.place.fail("expected a number or `fit`, found " + excerpt(value.text));
    fitting.noise = checked_noise({*noise, value.place});
  };
  options.add("noise", "E", take_noise,
              "Each comparison is wrong with this probability, or with a fitted one under `fit`");
  options.add("bootstrap", "N", fitting.bootstrap,
              "Refit to N resamples of the voters, for a 95% interval of each item's rank");
  const auto take_holdout = [&](const Passage& value) {
    parse(value, fitting.holdout);
    if (fitting.holdout >= 1) value.place.fail("expected a share below 1, such as 0.2");
  };
  options.add("holdout", "SHARE", take_holdout, "Set this share of the voters aside, and score them");
  options.choice("method", fitting.method,
                 {{"auto", FitMethod::automatic},
                  {"direct", FitMethod::direct},
                  {"search", FitMethod::search},
                  {"em", FitMethod::search}},
                 "auto, the default, searches only if some row is not a partial ranking. em means search");
  options.add("time_limit", "SECONDS", fitting.time_limit, "Return the best model by then (default 60)");
  declare_structure(options, request);
  declare(options, request.estimates);
}

void FitRequest::keep(const Model& model) {
  if (structure) throw InputError("give only one of a reference, a tree and a structure");
  if (model.is_mixture()) throw InputError("a mixture has no one structure to keep");
  structure = model.with_noise(0);
}

ModelComparison answer(const Dataset& data, const FitRequest& request, const Resources& resources) {
  const auto& [asked, families, clusters, structure, estimates] = request;
  const auto [fewest, most] = clusters.value_or(std::pair(1, 1));
  if (families.size() > 1 && most > fewest)
    throw InputError("compare families or numbers of clusters, not both");
  FitOptions options = asked;
  options.family = !families.empty() ? families[0] : structure ? structure->family() : Family::mallows;
  options.clusters = fewest;
  options.seed = estimates.seed;
  options.approximate = estimates.if_allowed();
  if (structure) options.keep(*structure, data);

  ModelComparison comparison = families.size() > 1 ? compare_families(data, options, resources)
                               : most > fewest     ? compare_clusters(data, fewest, most, options, resources)
                                                   : ModelComparison{{{fit(data, options, resources)}}};
  for (const std::string& caveat : caveats(comparison.best_fit())) resources.note(caveat);
  return comparison;
}

void declare(Options& options, NetworkRequest& request) {
  options.section = "Network";
  Options::Meanings<Encoding> encodings;
  for (const Encoding encoding : all_encodings) encodings.emplace_back(name_of(encoding), encoding);
  options.choice("encoding", request.options.encoding, encodings,
                 fmt::format("The construction; auto is the cheapest for each piece (default: {})",
                             name_of(request.options.encoding)));
  options.add("rank", "ITEM", request.ranks, "Add a variable for the item's final rank");
  options.add("pair", "A,B", request.pairs, "Add a variable for whether A beats B");
  options.add("full", "", request.options.full,
              "Make assignments stand for whole rankings, so that the MPE is the mode");
  options.add("max_entries", "N", request.options.max_entries,
              "The size limit, in table entries (default: 5e8)");
}

CompileOptions NetworkRequest::over(const ItemNames& names) const {
  CompileOptions result = options;
  result.ranks = items_named(ranks, names);
  for (const auto& [text, place, spans_lines] : pairs) {
    const std::vector<std::string> two = parse_names(text, place.text());
    if (two.size() != 2 || two[0] == two[1])
      place.fail("expected two different items, found " + excerpt(text));
    const std::pair pair(names.at(two[0], place), names.at(two[1], place));
    if (std::ranges::count(result.pairs, pair) == 0) result.pairs.push_back(pair);
  }
  return result;
}

bool NetworkRequest::shapes_the_network() const {
  return options.encoding != Encoding::automatic || options.full || !ranks.empty() || !pairs.empty();
}

void declare(Options& options, Drawing& drawing) {
  options.choice("draw", drawing,
                 {{"network", Drawing::network},
                  {"junction-tree", Drawing::junction_tree},
                  {"evidence", Drawing::evidence}},
                 "What a .dot or .svg output shows (default: network)");
}

void declare(Options& options, Task& task) {
  declare_task(options, task, "P(evidence), all marginals, or a most probable assignment (default: PR)");
}

void declare(Options& options, ResultOptions& result) {
  options.choice("log", result.base, {{"e", LogBase::e}, {"10", LogBase::ten}},
                 "The base of a PR: 10 in the UAI competitions, e from Merlin");
  declare_task(options, result.task,
               "The part to read, where the file has several (default: by its extension)");
}

void declare(Options& options, ExportOptions& exporting) {
  declare_header(options, exporting);
  options.add("rescale", "", exporting.rescale,
              "Move a constant into the manifest, for solvers that underflow");
  declare(options, exporting.drawing);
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
  options.add("time_limit", "SECONDS", checking.engine_seconds, "The time for each engine (default: 60)");
}

CheckSummary answer(const Problem& problem, const NetworkRequest& request, CheckOptions options,
                    const Resources& resources) {
  if (!options.network.empty() && request.shapes_the_network())
    Place{options.network.string()}.fail(
        "this network is taken as it stands, so it takes no encoding and no queries");
  options.compile = request.over(problem.names());
  return check(problem, options, resources);
}

void declare(Options& options, SuiteOptions& suite) {
  const auto take_cells = [&](const Passage& value) {
    const auto [low, high] = parse_range<double>(value, ':');
    suite.cells = {low, high};
  };
  options.add("items", "M", suite.items, "The number of items");
  options.add("size", "N", suite.size, "The amount of evidence");
  options.add("cells", "LOW:HIGH", take_cells,
              "Spread the problems over this range of junction-tree cells, and draw the items and the size "
              "unless they are given");
  options.add("count", "K", suite.count, "The number of problems (default 1)");
  options.add("phi", "X", suite.phi, "The dispersion (default: drawn for each problem)");
  options.add("seed", "S", suite.seed, "The seed (default 1)");
  options.add("dry_run", "", suite.dry_run, "List the problems, and write nothing");
  options.add(
      "max_bytes", "SIZE", [&](const Passage& value) { suite.max_bytes = parse_size(value); },
      "The most that all the .uai files may take together");
  options.add("answer_seconds", "S", suite.answer_seconds,
              "Leave out an answer that is predicted to take longer (default 10, or 1 in a graded suite)");
  declare_header(options, suite.networks);
}

}  // namespace mallownet
