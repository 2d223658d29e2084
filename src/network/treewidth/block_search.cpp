#include "network/treewidth/block_search.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <deque>
#include <map>
#include <unordered_map>

#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

template <std::size_t bits>
void for_each_vertex(const std::bitset<bits>& set, const auto& visit) {
  for (std::size_t v = set._Find_first(); v < bits; v = set._Find_next(v)) visit(v);
}

/// The neighbours of one feasible block or of several.
template <class Set>
struct Separator {
  Set vertices;
  Set behind;  ///< The blocks, and whatever else lies outside the full component that the search goes on in.
  Set pivots;  ///< The vertices that lie beside all the blocks.
};

/// Separators, in a binary tree that sorts them by their vertices. Each node has a summary that fits any
/// block that a separator below it fits, so a query skips most of the tree.
template <class Set>
class SeparatorIndex {
 public:
  using Entry = Separator<Set>;

  void insert(const Entry& added) {
    constexpr int leaf_size = 32;
    Node* node = &nodes_[0];
    for (;; node = node->children[added.vertices[node->vertex]]) {
      node->summary.vertices &= added.vertices;
      node->summary.behind &= added.behind;
      node->summary.pivots |= added.pivots;
      if (node->vertex < 0) break;
    }
    node->entries.push_back(added);
    if (node->entries.size() % leaf_size > 0) return;

    // The leaf is split by the commonest vertex that not all its separators have.
    std::vector<int> counts(added.vertices.size());
    for (const Entry& entry : node->entries)
      for_each_vertex(entry.vertices & ~node->summary.vertices, [&](int v) { ++counts[v]; });
    const auto commonest = std::ranges::max_element(counts);
    if (*commonest == 0) return;
    node->vertex = commonest - counts.begin();
    node->children = {&nodes_.emplace_back(), &nodes_.emplace_back()};
    for (const Entry& entry : std::exchange(node->entries, {})) insert(entry);
  }

  /// The separators that have the block in their component, share a pivot with it, and fit into one bag with
  /// its neighbours. Adds the entries that it looks at to `visits`.
  std::vector<Entry> fitting(const Entry& block, std::size_t bag_size, double& visits) const {
    const Set closed = block.behind | block.vertices;
    const auto fits = [&](const Entry& entry) {
      ++visits;
      return (entry.vertices | block.vertices).count() <= bag_size && (entry.behind & closed).none() &&
             (entry.pivots & block.pivots).any();
    };
    std::vector<Entry> found;
    vectorised([&] {
      for (std::vector stack{&nodes_[0]}; !stack.empty();) {
        const Node& node = *stack.back();
        stack.pop_back();
        if (!fits(node.summary)) continue;
        if (node.vertex >= 0)
          for (const Node* child : node.children) stack.push_back(child);
        std::ranges::copy_if(node.entries, std::back_inserter(found), fits);
      }
    });
    return found;
  }

 private:
  struct Node {
    Entry summary{~Set(), ~Set(), {}};
    int vertex = -1;  ///< The second child has the separators that hold it. A leaf has none.
    std::array<Node*, 2> children{};
    std::vector<Entry> entries{};
  };

  std::deque<Node> nodes_{1};
};

template <std::size_t bits>
class BlockSearch {
 public:
  BlockSearch(const MoralGraph& graph, int width, Effort& effort)
      : graph_(graph), bag_size_(width + 1), effort_(effort), near_(num_vertices(graph)) {
    for (int v = 0; v < num_vertices(graph); ++v) {
      all_.set(v);
      for (const int u : neighbours_of(v, graph)) near_[v].set(u);
    }
  }

  Verdict run(std::vector<int>& order) try {
    for_each_vertex(all_, [&](int v) { examine({Set(near_[v]).set(v), {}, Set().set(v)}); });
    // A large block is closest to a yes, but cannot grow without small ones. So the two take turns.
    for (bool takes_largest = true; !bag_of_.contains(all_); takes_largest = !takes_largest) {
      if (queue_.empty()) return Verdict::no;
      const Entry block = queue_.extract(takes_largest ? --queue_.end() : queue_.begin()).mapped();
      if (const auto waiting = waiting_.extract(block.behind))
        for (const Entry& bag : waiting.mapped()) examine(bag);
      for (const Entry& other : index_.fitting(block, bag_size_, visits_))
        examine({other.vertices | block.vertices, other.behind | block.behind, other.pivots & block.pivots});
      examine(block);
    }
    append_order(all_, order);
    return Verdict::yes;
  } catch (const Exhausted&) {
    return Verdict::unknown;
  }

 private:
  using Set = std::bitset<bits>;
  using Entry = Separator<Set>;
  struct Component {
    Set inside;
    Set boundary;
  };
  struct Exhausted {};

  static constexpr int root = 0;

  /// Pays for the work so far, and for one more entry if it is to be stored.
  void pay(bool stores) {
    // The steps were fitted to timings. The bytes allow for vectors' room to grow, and for nodes.
    constexpr double steps_per_visit = 9 + bits / 64.0;
    constexpr double visits_per_call = 20;
    constexpr double bytes_per_entry = 3 * sizeof(Entry) + 64;
    entries_ += stores;
    if (!effort_.spend(steps_per_visit * (visits_per_call + std::exchange(visits_, 0))) ||
        entries_ * bytes_per_entry > effort_.budget.limit().memory_bytes)
      throw Exhausted();
  }

  /// A set with a full component can still grow into a bag. Any other is tried as one.
  void examine(const Entry& set) {
    const std::size_t size = set.vertices.count();
    if (size > bag_size_) return;
    pay(false);
    std::vector<Component> parts = components(all_ & ~set.vertices & ~set.behind);
    bool is_bag = true;
    for (const auto& [inside, boundary] : parts)
      if (boundary == set.vertices) {
        is_bag = false;
        if (size < bag_size_) add_separator(boundary, inside, set.pivots);
      }
    if (!is_bag) return;
    append(parts, components(set.behind));
    try_bag(set, parts);
  }

  /// Keeps it for the blocks to come, and examines the bag of each pivot that is new to it.
  void add_separator(const Set& vertices, const Set& component, Set pivots) {
    Set& known = pivots_of_[component];
    if ((pivots &= ~known).none()) return;
    known |= pivots;
    pay(true);
    const Set behind = all_ & ~vertices & ~component;
    index_.insert({vertices, behind, pivots});
    for_each_vertex(pivots, [&](int v) {
      examine({vertices | (near_[v] & component), behind, Set().set(v)});
    });
  }

  /// Any component that lacks some pivot as a neighbour can be the one above the bag. That decides which
  /// others are its children.
  void try_bag(const Entry& bag, const std::vector<Component>& parts) {
    const auto try_block = [&](const Set& separator, bool is_root) {
      Set block = bag.vertices & ~separator;
      for (const Component& child : parts)
        if (is_root || (child.boundary & ~separator).any()) block |= child.inside;
      if (block[root] != is_root) return;
      pay(true);
      for (const Component& child : parts)
        if ((child.inside & block).any() && !bag_of_.contains(child.inside))
          return waiting_[child.inside].push_back(bag);
      if (bag_of_.emplace(block, bag.vertices).second)
        queue_.emplace(block.count(), Entry{separator, block, separator});
    };
    for (const Component& above : parts)
      if ((bag.pivots & ~above.boundary).any()) try_block(above.boundary, false);
    if (bag.vertices[root]) try_block({}, true);
  }

  std::vector<Component> components(Set left) {
    visits_ += left.count();
    std::vector<Component> parts;
    while (left.any()) {
      Set inside;
      Set reached;
      for (Set front = Set().set(left._Find_first()); front.any(); front = reached & left) {
        inside |= front;
        left ^= front;
        for_each_vertex(front, [&](int v) { reached |= near_[v]; });
      }
      parts.push_back({inside, reached & ~inside});
    }
    return parts;
  }

  void append_order(const Set& block, std::vector<int>& order) {
    const Set& bag = bag_of_.at(block);
    for (const Component& child : components(block & ~bag)) append_order(child.inside, order);
    for_each_vertex(block & bag, [&](int v) { order.push_back(graph_[v].variable); });
  }

  const MoralGraph& graph_;
  std::size_t bag_size_;
  Effort& effort_;
  std::vector<Set> near_;
  Set all_;

  std::unordered_map<Set, Set> bag_of_;                  ///< The top bag of each feasible block.
  std::unordered_map<Set, Set> pivots_of_;               ///< By the full component of each separator.
  std::unordered_map<Set, std::vector<Entry>> waiting_;  ///< The bags that lack this block as a child.
  std::multimap<int, Entry> queue_;  ///< New blocks by size, each behind its own separator.
  SeparatorIndex<Set> index_;
  double visits_ = 0;
  double entries_ = 0;
};

/// Runs the search on the shortest sets that hold the graph.
template <std::size_t bits>
Verdict search_with_sets(const MoralGraph& graph, int width, Effort& effort, std::vector<int>& order) {
  if (std::cmp_less_equal(num_vertices(graph), bits))
    return BlockSearch<bits>(graph, width, effort).run(order);
  if constexpr (bits < largest_searched_graph) return search_with_sets<4 * bits>(graph, width, effort, order);
  return Verdict::unknown;
}

}  // namespace

Verdict search_blocks(const MoralGraph& graph, int width, Effort& effort, std::vector<int>& order) {
  return num_vertices(graph) == 0 ? Verdict::yes : search_with_sets<128>(graph, width, effort, order);
}

}  // namespace mallownet
