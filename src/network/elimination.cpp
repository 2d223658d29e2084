#include "network/elimination.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory_resource>
#include <optional>
#include <tuple>

#include "mallownet/error.hpp"
#include "network/junction_tree.hpp"
#include "network/moral_graph.hpp"
#include "numeric/random.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

enum Heuristic { min_fill, weighted_min_fill, min_degree };
constexpr std::array heuristic_names{"min-fill", "weighted min-fill", "min-degree"};

/// The least of n keys, any of which may change: each node of a binary tree holds its subtree's winner.
class Tournament {
 public:
  using Key = std::tuple<double, double, int>;  // Score, tie-break, vertex.
  static constexpr Key out{HUGE_VAL, HUGE_VAL, -1};

  explicit Tournament(int size) : size_(size), nodes_(2 * size, out) {}

  int winner() const { return std::get<2>(nodes_[1]); }

  void set(int vertex, const Key& key) {
    int node = size_ + vertex;
    nodes_[node] = key;
    for (; node > 1; node /= 2) {
      const Key& least = std::min(nodes_[node], nodes_[node ^ 1]);
      if (least == nodes_[node / 2]) break;
      nodes_[node / 2] = least;
    }
  }

 private:
  int size_;
  std::vector<Key> nodes_;
};

/// The graph that is left, with each vertex's fill kept up to date edge by edge: the sum of
/// weight(a) * weight(b) over the pairs of its neighbours that are not joined.
class ShrinkingGraph {
 public:
  struct Vertex {
    std::pmr::vector<int> near;
    double size;
    std::int64_t weight;
    std::int64_t near_weight = 0;
    std::int64_t fill = 0;
    double cells = 0;  // Eliminating it would form a clique of so many cells.
  };

  ShrinkingGraph(const MoralGraph& graph, bool weighted)
      : mark_(num_vertices(graph), -1), is_changed_(num_vertices(graph)) {
    constexpr int heaviest = 4096;  // This keeps every sum of products within 64 bits.
    vertices_.reserve(num_vertices(graph));
    for (int v = 0; v < num_vertices(graph); ++v) {
      const int size = graph[v].size;
      vertices_.push_back(
          {std::pmr::vector<int>(&arena_), 1.0 * size, weighted ? std::min(size, heaviest) : 1});
      vertices_[v].near.reserve(2 * out_degree(v, graph));
    }
    // Each edge is added from its end of higher degree, since join() walks the other end's neighbours.
    const auto rank = [&](int v) { return std::pair(out_degree(v, graph), v); };
    for (int a = 0; a < num_vertices(graph); ++a) {
      mark_neighbours(a);
      for (const int b : neighbours_of(a, graph))
        if (rank(b) < rank(a)) join(a, b);
    }
    for (int v = 0; v < num_vertices(graph); ++v) recount(v);
  }

  const Vertex& operator[](int v) const { return vertices_[v]; }
  std::int64_t take_steps() { return std::exchange(steps_, 0); }

  void eliminate(int v) {
    const Vertex& gone = vertices_[v];
    for (auto a = gone.near.begin(); a != gone.near.end() && gone.fill > 0; ++a) {
      mark_neighbours(*a);
      for (auto b = a + 1; b != gone.near.end(); ++b)
        if (mark_[*b] != *a) join(*a, *b);
    }
    for (int u : gone.near) {
      Vertex& left = vertices_[u];
      left.near_weight -= gone.weight;
      left.fill -= gone.weight * (left.near_weight - (gone.near_weight - left.weight));
      *std::ranges::find(left.near, v) = left.near.back();
      left.near.pop_back();
      recount(u);
    }
  }

  template <class Visit>
  void take_changes(Visit visit) {
    constexpr int steps_to_rescore = 50;
    for (int v : changed_) {
      is_changed_[v] = 0;
      visit(v);
    }
    steps_ += steps_to_rescore * std::ssize(changed_);
    changed_.clear();
  }

 private:
  // Edges only come, and vertices only go, so an old mark that equals `a` is still true.
  void mark_neighbours(int a) {
    for (int u : vertices_[a].near) mark_[u] = a;
    steps_ += std::ssize(vertices_[a].near);
  }

  // The neighbours of `a` must be marked.
  void join(int a, int b) {
    const std::int64_t pair_weight = vertices_[a].weight * vertices_[b].weight;
    std::int64_t common_weight = 0;
    for (int u : vertices_[b].near)
      if (mark_[u] == a) {
        common_weight += vertices_[u].weight;
        vertices_[u].fill -= pair_weight;
        note_change(u);
      }
    steps_ += 10 + 2 * std::ssize(vertices_[b].near);
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      Vertex& end = vertices_[from];
      end.fill += vertices_[to].weight * (end.near_weight - common_weight);
      end.near_weight += vertices_[to].weight;
      end.near.push_back(to);
    }
    mark_[b] = a;
  }

  void recount(int v) {
    Vertex& vertex = vertices_[v];
    double cells = vertex.size;
    for (int u : vertex.near)
      if ((cells *= vertices_[u].size) == HUGE_VAL) break;
    vertex.cells = cells;
    steps_ += std::ssize(vertex.near) / (cells == HUGE_VAL ? 4 : 1);
    note_change(v);
  }

  void note_change(int v) {
    if (std::exchange(is_changed_[v], 1) == 0) changed_.push_back(v);
  }

  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Vertex> vertices_;
  std::vector<int> mark_;
  std::vector<char> is_changed_;
  std::vector<int> changed_;
  std::int64_t steps_ = 0;
};

void add_clique(Elimination& elimination, int variable, int neighbours, double cells) {
  elimination.order.push_back(variable);
  elimination.width = std::max(elimination.width, neighbours);
  elimination.cells += cells;
  elimination.largest_clique = std::max(elimination.largest_clique, cells);
}

/// A run is abandoned once it has passed both `width` and `cells`, or has used up `steps`.
struct Cutoff {
  int width = -1;
  double cells = HUGE_VAL;
  double steps = HUGE_VAL;  ///< Counted down.
};

/// Always eliminates the vertex that the heuristic scores lowest. With `noise`, scores are perturbed.
std::optional<Elimination> eliminate_greedily(const MoralGraph& graph, Heuristic heuristic, Cutoff& cutoff,
                                              Random* noise = nullptr, bool ties_by_degree = false) {
  const int vertices = num_vertices(graph);
  std::vector<double> biases(vertices, 1);
  double degree_discount = 0;
  if (noise != nullptr) {
    // Each vertex's score gets a factor near 1. The spread varies from run to run, down to mere tie-breaking.
    const double spread = noise->uniform() * noise->uniform();
    for (double& bias : biases) bias += spread * noise->uniform();
    // Fill counts for less at a vertex of high degree, whose elimination also removes many edges.
    degree_discount = std::max(0.0, 2 * noise->uniform() - 0.5);
  }
  ShrinkingGraph left(graph, heuristic == weighted_min_fill);
  Tournament queue(vertices);
  const auto rescore = [&](int v) {
    const double fill = left[v].fill;
    const double degree = left[v].near.size();
    if (heuristic == min_degree) {
      queue.set(v, {biases[v] * degree, fill, v});
    } else {
      queue.set(v, {biases[v] * fill / (1 + degree_discount * degree),
                    ties_by_degree ? -degree : left[v].cells, v});
    }
  };

  Elimination result{heuristic_names[heuristic]};
  left.take_changes(rescore);
  while (std::ssize(result.order) < vertices) {
    const int v = queue.winner();
    add_clique(result, graph[v].variable, int_size(left[v].near), left[v].cells);
    cutoff.steps -= left.take_steps();
    if (cutoff.steps < 0 || (result.width > cutoff.width && result.cells > cutoff.cells)) return std::nullopt;
    left.eliminate(v);
    left.take_changes(rescore);
    queue.set(v, Tournament::out);
  }
  return result;
}

constexpr double most_cells = std::numeric_limits<double>::max();

Elimination follow_order(const Network& network, std::span<const int> order) {
  Elimination result{"sweep order"};
  for (const Bucket& bucket : junction_tree(network, order))
    add_clique(result, bucket.variable, int_size(bucket.separator), clique_cells(network, bucket));
  return result;
}

Elimination first_order(const MoralGraph& graph) {
  // In a very large graph most steps miss the cache, so fewer are allowed.
  Cutoff cutoff{.steps = num_vertices(graph) > 100'000 ? 1.5e9 : 5e9};
  if (auto found = eliminate_greedily(graph, min_fill, cutoff)) return *std::move(found);
  throw LimitError(fmt::format("the graph of {} variables is too large and too wide to triangulate",
                               show_count(num_vertices(graph))));
}

void keep_if_better(BestOrders& best, const Elimination& found) {
  if (std::tie(found.width, found.cells) < std::tie(best.narrowest.width, best.narrowest.cells))
    best.narrowest = found;
  if (found.cells < best.cheapest.cells) best.cheapest = found;
}

}  // namespace

double min_fill_cells(const Network& network, double give_up_above) {
  Cutoff cutoff{.cells = std::min(give_up_above, most_cells)};
  const auto found = eliminate_greedily(moral_graph(network), min_fill, cutoff);
  return found ? found->cells : HUGE_VAL;
}

std::vector<int> toulbar2_order(const Network& network) {
  Cutoff cutoff{.steps = 1e8};
  const auto found = eliminate_greedily(moral_graph(network), min_fill, cutoff, nullptr, true);
  return found ? found->order : std::vector<int>();
}

BestOrders search_orders(const Network& network, const WidthOptions& options, const Budget& budget,
                         int least_width) {
  constexpr int heuristics = heuristic_names.size();
  constexpr int most_runs = 3000;
  // The steps for each cell of the best order. The first keeps the search shorter than the solving that it
  // can save. The second gives the exact search a good start.
  constexpr double steps_for_cells = 0.4;
  constexpr double steps_for_width = 200;
  const double most_steps = options.seconds() / 2 / costs::elimination_step;
  const MoralGraph graph = moral_graph(network);
  const bool known = !options.known_order.empty();
  const Elimination first = known ? follow_order(network, options.known_order) : first_order(graph);
  BestOrders best{first, first};

  for (int run = known ? 0 : 1; run < most_runs && !first.order.empty(); ++run) {
    const bool restart = run >= heuristics;
    const double per_cell = best.narrowest.width > least_width ? steps_for_width : steps_for_cells;
    const double allowed =
        (restart ? std::min(most_steps, per_cell * best.cheapest.cells) : most_steps) - best.steps;
    if (allowed <= 0) break;
    Cutoff cutoff{best.narrowest.width - 1, std::min(best.cheapest.cells, most_cells), allowed};
    Random noise(options.seed, run);
    if (auto found =
            eliminate_greedily(graph, Heuristic(run % heuristics), cutoff, restart ? &noise : nullptr))
      keep_if_better(best, *found);
    best.steps += allowed - cutoff.steps;
    budget.advance(allowed - cutoff.steps);
  }
  return best;
}

}  // namespace mallownet
