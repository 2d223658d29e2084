#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "exporters/exporter.hpp"
#include "generate/draft.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "network/tables.hpp"
#include "numeric/random.hpp"
#include "support/text.hpp"
#include "work/parallel.hpp"

// A graded suite. Cells are hard to foresee from the items and the size, so both are drawn over their whole
// ranges, and a problem is kept if it falls into a step that is still empty. It also takes the place of one
// whose family has two more problems than its own, which evens the families out.
namespace mallownet {
namespace {

constexpr int fewest_items = 5;
constexpr int most_items = 100;
// So many draws are tried in parallel. Their results are taken in order, so the threads change nothing.
constexpr int batch = 64;
constexpr double default_bytes_each = 2e7;

// Counts what is written to it.
class ByteCounter : public std::streambuf {
 public:
  double bytes = 0;

 private:
  std::streamsize xsputn(const char*, std::streamsize count) override { return bytes += count, count; }
  int overflow(int c) override { return ++bytes, c; }
};

int log_uniform(int low, int high, Random& random) {
  return static_cast<int>(low * std::pow((high + 1.0) / low, random.uniform()));
}

// One item's rank, and its comparison with another, which the evidence leaves open if a few tries find such a
// pair.
void add_queries(Draft& draft, Random& random) {
  const int items = draft.problem.model.size();
  const auto is_open = [&](Item a, Item b) {
    return draft.problem.evidence.cycle_with(PartialOrder(items, {{{a}, {b}}})).empty();
  };
  for (int tries = 0; tries < 20; ++tries) {
    const Item item = random.below(items);
    const Item rival = (item + 1 + random.below(items - 1)) % items;
    draft.compile.ranks = {item};
    draft.compile.pairs = {{item, rival}};
    if (is_open(item, rival) && is_open(rival, item)) return;
  }
}

class Grader {
 public:
  Grader(const SuiteOptions& options, const Resources& resources)
      : options_(options),
        range_(*options.cells),
        budget_(resources, options.count),
        bytes_each_(options.max_bytes < HUGE_VAL ? options.max_bytes / options.count : default_bytes_each),
        entries_each_(std::min(bytes_each_ / 2, options.networks.compile.max_entries / options.count)),
        answers_(budget_.share(0, answer_limit(options, resources))),
        steps_(options.count) {
    for (const std::string& family : evidence_families()) uses_[family] = 0;
  }

  std::vector<Draft> run() && {
    const int patience = 1500 + 10 * options_.count;
    // Once every step is filled, draws go on only while they keep finding a more even suite.
    const int patience_when_full = options_.family == "all" ? 2 * batch : 0;
    int filled = 0;
    for (int first = 0, last_find = 0;
         first < last_find + (filled < options_.count ? patience : patience_when_full); first += batch) {
      std::vector<std::optional<Draft>> drafts(batch);
      parallel_for(batch, [&](std::size_t d) { drafts[d] = try_draw(first + d, false); });
      for (std::optional<Draft>& draft : drafts) {
        if (!draft) continue;
        std::optional<Draft>& step = steps_[step_of(draft->width.junction_tree_cells)];
        if (!would_take(step, draft->family)) continue;
        if (step) {
          --uses_[step->family];
        } else {
          ++filled;
          budget_.advance(1);
        }
        ++uses_[draft->family];
        step = std::move(draft);
        last_find = first;
      }
    }
    std::vector<Draft> found;
    for (std::optional<Draft>& draft : steps_)
      if (draft) found.push_back(std::move(*draft));
    substitute(found, patience);
    std::ranges::stable_sort(found, {}, [](const Draft& draft) { return draft.width.junction_tree_cells; });
    return found;
  }

 private:
  // A count outside the range goes to the first or the last step.
  int step_of(double cells) const {
    const double share = std::log(cells / range_.low) / std::log(range_.high / range_.low);
    return static_cast<int>(std::clamp(share * options_.count, 0.0, options_.count - 1.0));
  }

  // A step that nothing was found for gets a second problem of another.
  void substitute(std::vector<Draft>& found, int patience) {
    std::set<std::uint64_t> taken;
    for (const Draft& draft : found) taken.insert(draft.index);
    for (int index = 0; std::ssize(found) < options_.count && !taken.empty() && index < patience; ++index)
      if (auto draft = taken.contains(index) ? std::nullopt : try_draw(index, true))
        found.push_back(std::move(*draft));
    if (std::ssize(found) < options_.count)
      throw LimitError(
          fmt::format("only {} of {} problems were found with {} to {} cells, exact answers, and files of at "
                      "most {} each; try another range, or more families",
                      found.size(), options_.count, show_count(range_.low), show_count(range_.high),
                      show_bytes(bytes_each_)));
  }

  bool would_take(const std::optional<Draft>& step, const std::string& family) const {
    return !step || uses_.at(step->family) > uses_.at(family) + 1;
  }

  bool is_wanted(const Draft& draft, double least_cells, double most_cells, bool any_step) const {
    if (most_cells < range_.low || least_cells > range_.high) return false;
    const auto first = steps_.begin() + step_of(least_cells);
    return any_step || std::any_of(first, steps_.begin() + step_of(most_cells) + 1,
                                   [&](const auto& step) { return would_take(step, draft.family); });
  }

  // The cheap tests come first.
  std::optional<Draft> try_draw(std::uint64_t index, bool any_step) const try {
    constexpr double most_gain = 10;  // Restarts seldom save a larger factor of cells than this.
    Random random(~options_.seed, index);
    const int items = options_.items > 0 ? options_.items : log_uniform(fewest_items, most_items, random);
    const int largest = largest_size(family_at(options_, index), items);
    if (options_.size > largest) return std::nullopt;
    Draft draft = draft_problem(options_, index, items,
                                options_.size > 0 ? options_.size : log_uniform(1, largest, random));
    if (!draft.compile.has_queries()) add_queries(draft, random);
    if (!probability_cost(draft.problem.model, draft.problem.evidence, answers_).fits(answers_.limit()))
      return std::nullopt;

    const Compiled compiled = draft.compiled(budget_.share(0));
    if (table_entries(compiled.network) > entries_each_) return std::nullopt;
    const double rough =
        measure_width(compiled.network, {.known_order = compiled.sweep_order, .effort = 1e-3})
            .junction_tree_cells;
    if (!is_wanted(draft, rough / most_gain, rough, any_step) || !has_answers(draft, compiled))
      return std::nullopt;
    draft.width = measured(compiled);
    if (!is_wanted(draft, draft.width.junction_tree_cells, draft.width.junction_tree_cells, any_step))
      return std::nullopt;

    require_no_harmful_underflow(draft.problem, compiled);
    Network network = compiled.network;
    network.bayesian = !options_.networks.markov;
    ByteCounter counter;
    std::ostream out(&counter);
    write_uai(out, network);
    draft.file_bytes = counter.bytes;
    draft.shares_step = any_step;
    return counter.bytes <= bytes_each_ ? std::optional(std::move(draft)) : std::nullopt;
  } catch (const LimitError&) {
    return std::nullopt;
  }

  // The answers must fit with memory to spare for a rerun in the wide scalar.
  bool has_answers(const Draft& draft, const Compiled& compiled) const {
    const auto fits = [&](const Cost& cost) {
      return cost.fits({answers_.seconds, answers_.memory_bytes / 4});
    };
    const Model& model = draft.problem.model;
    const PartialOrder& evidence = draft.problem.evidence;
    return std::ranges::all_of(
               compiled.queries,
               [&](const Query& query) {
                 return fits(marginals_cost(model, evidence, marginal_query(query), answers_));
               }) &&
           (!draft.compile.full || fits(prepare_mode(model.tied(), evidence, answers_).cost()));
  }

  const SuiteOptions& options_;
  CellRange range_;
  Budget budget_;
  double bytes_each_;
  double entries_each_;
  Resources answers_;
  std::vector<std::optional<Draft>> steps_;
  std::map<std::string, int> uses_;  // The steps that each family holds.
};

}  // namespace

std::vector<Draft> draft_graded(const SuiteOptions& options, const Resources& resources) {
  return Grader(options, resources).run();
}

}  // namespace mallownet
