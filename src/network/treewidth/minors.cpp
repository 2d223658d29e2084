#include "network/treewidth/minors.hpp"

#include <algorithm>
#include <climits>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

#include "support/sequences.hpp"

namespace mallownet {
namespace {

class Contractor {
 public:
  Contractor(const MoralGraph& graph, Effort& effort)
      : graph_(graph),
        effort_(effort),
        near_(num_vertices(graph)),
        is_gone_(near_.size()),
        mark_(near_.size(), -1) {
    for (int v = 0; v < num_vertices(graph); ++v) {
      const auto [first, last] = adjacent_vertices(v, graph);
      near_[v].assign(first, last);
      enqueue(v);
    }
  }

  Minor reduce(int width) {
    for (int v = 0; (v = next_vertex()) >= 0 && degree(v) <= width;) {
      const auto [into, leaves_clique] = best_neighbour(v);
      if (!leaves_clique) continue;
      // A new edge can make any vertex beside both its ends almost simplicial.
      for (const int u : near_[v])
        if (u != into && degree(u) < hub_degree)
          for (const int w : near_[u]) enqueue(w);
      contract(v, into);
    }
    return finish();
  }

  Minor contract_to(int vertices) {
    for (int v = 0; int_size(near_) - int_size(minor_.removed) > vertices && (v = next_vertex()) >= 0;)
      contract(v, best_neighbour(v).first);
    return finish();
  }

 private:
  /// To look at all the neighbours of such a vertex whenever it gains one would take quadratic time.
  static constexpr int hub_degree = 64;

  int degree(int v) const { return int_size(near_[v]); }
  void enqueue(int v) { queue_.emplace(degree(v), v); }

  /// Takes a vertex of least degree off the queue. It is -1 if there is none, or no effort is left.
  int next_vertex() {
    constexpr int steps_to_queue = 100;
    while (!queue_.empty() && effort_.spend(steps_to_queue)) {
      const auto [old_degree, v] = queue_.top();
      queue_.pop();
      const bool repeats = !queue_.empty() && queue_.top() == std::pair(old_degree, v);
      if (!repeats && !is_gone_[v] && old_degree == degree(v)) return v;
    }
    return -1;
  }

  // An edge goes only with one of its ends, so an old mark that equals `v` is still true.
  void mark_neighbours(int v) {
    for (const int u : near_[v]) mark_[u] = v;
  }

  /// The neighbour that is joined to the fewest others, since merging into it loses the fewest edges, and
  /// whether that leaves them all as a clique. It is -1 if there is none.
  std::pair<int, bool> best_neighbour(int v) {
    mark_neighbours(v);
    std::tuple best(0, INT_MAX, -1);  // The edges that it lacks, negated; its degree; and itself.
    int all_lacking = 0;              // This counts each missing edge from both its ends.
    for (const int u : near_[v]) {
      int lacking = degree(v) - 1;
      for (const int w : near_[u]) lacking -= mark_[w] == v;
      best = std::min(best, {-lacking, degree(u), u});
      all_lacking += lacking;
      effort_.spend(2.0 * degree(u));
    }
    return {std::get<2>(best), all_lacking == -2 * std::get<0>(best)};
  }

  void contract(int v, int into) {
    is_gone_[v] = true;
    minor_.removed.push_back(graph_[v].variable);
    minor_.largest_degree = std::max(minor_.largest_degree, degree(v));
    if (into < 0) return;
    mark_neighbours(into);
    for (const int u : std::exchange(near_[v], {})) {
      std::erase(near_[u], v);
      if (u != into && mark_[u] != into) {
        near_[u].push_back(into);
        near_[into].push_back(u);
      }
      enqueue(u);
    }
    enqueue(into);
  }

  Minor finish() {
    std::vector<int> kept;
    for (int v = 0; v < int_size(near_); ++v)
      if (!is_gone_[v]) kept.push_back(v);
    std::vector<std::pair<int, int>> arcs;
    for (int a = 0; a < int_size(kept); ++a)
      for (const int u : near_[kept[a]]) arcs.emplace_back(a, count_less(kept, u));
    minor_.graph = MoralGraph(boost::edges_are_sorted, arcs.begin(), arcs.end(), int_size(kept));
    for (int a = 0; a < int_size(kept); ++a) minor_.graph[a] = graph_[kept[a]];
    return std::move(minor_);
  }

  const MoralGraph& graph_;
  Effort& effort_;
  std::vector<std::vector<int>> near_;
  std::vector<bool> is_gone_;
  std::vector<int> mark_;
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> queue_;
  Minor minor_;
};

}  // namespace

Minor reduce(const MoralGraph& graph, int width, Effort& effort) {
  return Contractor(graph, effort).reduce(width);
}

Minor contract_to(const MoralGraph& graph, int vertices, Effort& effort) {
  return Contractor(graph, effort).contract_to(vertices);
}

}  // namespace mallownet
