#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <set>

#include "io/problems/evidence.hpp"
#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/names.hpp"
#include "numeric/random.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using Chains = std::vector<Chain>;

constexpr int local_reach = 6;
constexpr double noise_of_reports = 0.1;

// `count` different items, in random order.
std::vector<Item> pick(Random& random, int items, int count) {
  std::vector<Item> all = all_items(items);
  for (int i = 0; i < count; ++i) std::swap(all[i], all[i + random.below(items - i)]);
  all.resize(count);
  return all;
}

std::vector<Item> pick_sorted(Random& random, int items, int count) {
  std::vector<Item> picked = pick(random, items, count);
  std::ranges::sort(picked);
  return picked;
}

Chain in_order(const std::vector<Item>& items) {
  return transformed(items, [](Item item) { return Group{item}; });
}

Chain split_after(const std::vector<Item>& items, int first) {
  return {{items.begin(), items.begin() + first}, {items.begin() + first, items.end()}};
}

// All items, shuffled and dealt round into hands.
std::vector<Group> deal(Random& random, int items, int hands) {
  std::vector<Group> dealt(hands);
  int next = 0;
  for (const Item item : pick(random, items, items)) dealt[next++ % hands].push_back(item);
  return dealt;
}

// Draws until there are `count` different pairs.
template <class Draw>
Chains distinct_pairs(int count, Draw draw) {
  std::set<std::pair<Item, Item>> pairs;
  while (std::ssize(pairs) < count) pairs.insert(draw());
  Chains chains;
  for (const auto& [winner, loser] : pairs) chains.push_back(in_order({winner, loser}));
  return chains;
}

Chains pairs(Random& random, int m, int n) {
  const std::vector<Item> items = pick(random, m, 2 * n);
  Chains chains;
  for (int i = 0; i < n; ++i) chains.push_back(in_order({items[i], items[n + i]}));
  return chains;
}

Chains subranking(Random& random, int m, int n) { return {in_order(pick(random, m, n))}; }

Chains click(Random& random, int m, int n) { return {split_after(pick(random, m, n + 1), 1)}; }

Chains twolabel(Random& random, int m, int n) { return {split_after(pick(random, m, 2 * n), n)}; }

Chains nested(Random& random, int m, int n) {
  const std::vector<Item> items = pick_sorted(random, m, 2 * n);
  Chains chains;
  for (int i = 0; i < n; ++i) {
    chains.push_back(in_order({items[i], items[2 * n - 1 - i]}));
    if (random.below(2) == 0) std::ranges::reverse(chains.back());
  }
  return chains;
}

Chains linear(Random& random, int m, int n) {
  std::vector<Item> items = pick_sorted(random, m, n);
  if (random.below(2) == 0) std::ranges::reverse(items);
  return {in_order(items)};
}

// Near neighbours in the reference, compared by a voter whose view of each place has normal noise.
Chains local(Random& random, int m, int n) {
  std::vector<double> seen_at(m);
  for (Item item = 0; item < m; ++item) seen_at[item] = item + 3 * random.normal();

  return distinct_pairs(n, [&] {
    const Item a = random.below(m - 1);
    const Item b = std::min(m - 1, a + 1 + random.below(local_reach));
    return seen_at[a] <= seen_at[b] ? std::pair(a, b) : std::pair(b, a);
  });
}

Chains topk(Random& random, int m, int n) {
  const Chain parts = split_after(pick(random, m, m), n);
  Chain chain = in_order(parts.front());
  chain.push_back(parts.back());
  return {chain};
}

Chains ratings(Random& random, int m, int n) { return {deal(random, m, n)}; }

// A random pair, in the order of the ranking.
std::pair<Item, Item> pair_under(const Ranking& ranking, Random& random) {
  const int m = int_size(ranking);
  const int a = random.below(m);
  const int b = (a + 1 + random.below(m - 1)) % m;
  return {ranking[std::min(a, b)], ranking[std::max(a, b)]};
}

Chains survey(Random& random, int m, int n) {
  const Ranking hidden = pick(random, m, m);
  return distinct_pairs(n, [&] { return pair_under(hidden, random); });
}

// Pairs may come up again, and each answer is wrong by chance.
Chains noisy(Random& random, int m, int n) {
  const Ranking hidden = pick(random, m, m);
  Chains reports;
  while (std::ssize(reports) < n) {
    auto [winner, loser] = pair_under(hidden, random);
    if (random.uniform() < noise_of_reports) std::swap(winner, loser);
    reports.push_back(in_order({winner, loser}));
  }
  return reports;
}

Chains chains(Random& random, int m, int n) { return transformed(deal(random, m, n), in_order); }

double all(double m) { return m; }
double all_but_one(double m) { return m - 1; }
double half(double m) { return std::floor(m / 2); }
double every_pair(double m) { return m * (m - 1) / 2; }
double near_pairs(double m) { return every_pair(m) - every_pair(std::max(0.0, m - local_reach)); }

struct EvidenceFamily {
  std::string_view name;
  Chains (*draw)(Random&, int items, int size);
  double (*largest_size)(double items);
  double noise = 0;  // Above 0, it draws reports.
};

constexpr EvidenceFamily families[] = {
    {"pairs", pairs, half},        {"subranking", subranking, all},
    {"click", click, all_but_one}, {"twolabel", twolabel, half},
    {"nested", nested, half},      {"linear", linear, all},
    {"local", local, near_pairs},  {"topk", topk, all},
    {"ratings", ratings, all},     {"survey", survey, every_pair},
    {"chains", chains, all},       {"noisy", noisy, every_pair, noise_of_reports},
};

const EvidenceFamily& family_named(std::string_view name) {
  const auto* found = std::ranges::find(families, name, &EvidenceFamily::name);
  if (found == std::end(families))
    throw InputError(
        fmt::format("unknown family {}{}", excerpt(name), suggestion(name, evidence_families())));
  return *found;
}

}  // namespace

int largest_size(std::string_view family, int items) {
  return static_cast<int>(std::min<double>(family_named(family).largest_size(items), INT_MAX));
}

std::vector<std::string> evidence_families() {
  std::vector<std::string> names;
  for (const EvidenceFamily& family : families) names.emplace_back(family.name);
  return names;
}

Problem generate_problem(std::string_view family, int items, int size, std::uint64_t seed,
                         std::uint64_t index) {
  const EvidenceFamily& found = family_named(family);
  if (items < 2) throw InputError(fmt::format("{} needs 2 items or more", family));
  require_item_count(items, family);
  if (size < 1 || size > found.largest_size(items))
    throw InputError(fmt::format("{} on {} items needs a size from 1 to {:.0f}", family, items,
                                 found.largest_size(items)));
  require_mention_count(2.0 * size, family);

  Random random(seed, index);
  constexpr double phis[] = {0.5, 0.7, 0.8, 0.9, 0.95};
  const double theta = -std::log(phis[random.below(std::size(phis))]);
  const Model model = Model::mallows(items, theta).with_noise(found.noise);
  Chains drawn = found.draw(random, items, size);
  if (found.noise == 0) return {model, PartialOrder(items, std::move(drawn))};
  std::vector<Report> reports;
  for (const Chain& pair : drawn) reports.push_back({pair[0][0], pair[1][0]});
  return {model, PartialOrder(items, {}, std::move(reports))};
}

}  // namespace mallownet
