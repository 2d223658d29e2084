#include "mallownet/model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <tsl/robin_map.h>

#include "support/contract.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

std::vector<Model::Node> caterpillar(std::span<const double> thetas) {
  const int last = int_size(thetas);
  std::vector<Model::Node> nodes;
  nodes.reserve(last);
  for (int k = 0; k < last; ++k) nodes.push_back({k, last, thetas[k]});
  return nodes;
}

std::vector<Model::Node> untied(std::vector<Model::Node> nodes) {
  for (int k = 0; k < std::ssize(nodes); ++k) nodes[k].parameter = k;
  return nodes;
}

// Not far above this limit, the powers of q leave the range of every scalar.
void require_theta(double theta) {
  misuse_if(!(theta >= 0 && theta <= 1e12), "theta must be from 0 to 1e12");
}

int span_of(const Model::Node& node) { return node.last - node.first; }

// The same mixture, with change(model) for each cluster's.
template <class Change>
Model with_each_cluster(const Model& mixture, const Change& change) {
  return Model::mixture(transformed(mixture.clusters(), [&](const Cluster& cluster) {
    return Cluster{cluster.weight, change(cluster)};
  }));
}

std::vector<Item> places_by_name(const ItemNames& cluster, const ItemNames& mixture) {
  std::vector<Item> places;
  for (Item item = 0; item < mixture.size(); ++item) {
    const std::optional<Item> place = cluster.find(mixture[item]);
    misuse_if(!place || cluster.size() != mixture.size(), "clusters differ in their items");
    places.push_back(*place);
  }
  return places;
}

}  // namespace

Model Model::mallows(int items, double theta) {
  misuse_if(items < 1, "a model needs an item");
  return {Family::mallows, caterpillar(std::vector(items - 1, theta)), 1};
}

Model Model::generalized_mallows(std::span<const double> thetas) {
  return {Family::generalized_mallows, untied(caterpillar(thetas)), int_size(thetas)};
}

Model Model::tree(std::vector<Node> nodes) {
  const int count = int_size(nodes);
  return {Family::tree, untied(std::move(nodes)), count};
}

Model Model::mixture(std::vector<Cluster> clusters) {
  misuse_if(clusters.empty(), "a mixture needs a cluster");
  Model model = clusters.front().model;
  double total = 0;
  model.parameters_ = 0;
  for (Cluster& cluster : clusters) {
    misuse_if(cluster.model.is_mixture(), "a cluster cannot be a mixture");
    misuse_if(cluster.model.noise_ != model.noise_, "clusters differ in their noise");
    misuse_if(!(cluster.weight > 0) || std::isinf(cluster.weight), "weights must be positive");
    cluster.places = places_by_name(cluster.model.names_, model.names_);
    total += cluster.weight;
    model.parameters_ += cluster.model.parameters_;
  }
  if (std::abs(total - 1) > 1e-14)  // Otherwise rounding would change them with every copy.
    for (Cluster& cluster : clusters) cluster.weight /= total;
  model.clusters_ = std::make_shared<const std::vector<Cluster>>(std::move(clusters));
  return model;
}

// The links are those of the Cartesian tree on the nodes' spans, widest on top.
Model::Model(Family family, std::vector<Node> nodes, int parameters)
    : family_(family), nodes_(std::move(nodes)), parameters_(parameters), names_(size()) {
  std::vector<int> spine;
  for (int k = 0; k + 1 < size(); ++k) {
    nodes_[k].left = nodes_[k].right = leaf;
    for (; !spine.empty() && span_of(nodes_[spine.back()]) < span_of(nodes_[k]); spine.pop_back())
      nodes_[k].left = spine.back();
    if (!spine.empty()) nodes_[spine.back()].right = k;
    spine.push_back(k);
  }
  if (!spine.empty()) root_ = spine.front();

  const auto covers = [&](int k, Item first, Item last) {
    return k == leaf ? first == last : nodes_[k].first == first && nodes_[k].last == last;
  };
  for (int k = 0; k + 1 < size(); ++k) {
    const Node& n = nodes_[k];
    require_theta(n.theta);
    misuse_if(!covers(n.left, n.first, k) || !covers(n.right, k + 1, n.last),
              "the nodes' spans do not form a binary tree");
  }
}

std::vector<int> Model::bottom_up() const {
  std::vector<int> order;
  order.reserve(nodes_.size());
  if (root_ != leaf) order.push_back(root_);
  for (std::size_t next = 0; next < order.size(); ++next)
    for (const int child : {nodes_[order[next]].left, nodes_[order[next]].right})
      if (child != leaf) order.push_back(child);
  std::ranges::reverse(order);
  return order;
}

bool Model::has_one_theta() const {
  return !is_mixture() &&
         std::ranges::all_of(nodes_, [&](const Node& n) { return n.theta == nodes_.front().theta; });
}

bool Model::is_tied() const {
  return !is_mixture() &&
         std::ranges::all_of(nodes_, [&](const Node& n) { return n.parameter == nodes_.front().parameter; });
}

std::vector<double> Model::thetas() const {
  std::vector<double> values(parameters_);
  auto next = values.begin();
  for (const Cluster& cluster : clusters()) next = std::ranges::copy(cluster.model.thetas(), next).out;
  if (is_mixture()) return values;
  for (const Node& n : nodes_)
    if (n.parameter != fixed_at_zero) values[n.parameter] = n.theta;
  return values;
}

Model Model::with_names(ItemNames names) const {
  misuse_if(names.size() != size(), "a model needs one name for each item");
  if (is_mixture())
    return with_each_cluster(*this, [&](const Cluster& cluster) {
      std::vector<std::string> own(size());
      for (Item item = 0; item < size(); ++item) own[cluster.places[item]] = names[item];
      return cluster.model.with_names(std::ranges::is_sorted(cluster.places) ? names : ItemNames(own));
    });
  Model model = *this;
  model.names_ = std::move(names);
  return model;
}

Model Model::with_noise(double noise) const {
  misuse_if(!(noise >= 0 && noise < 0.5), "noise must be in [0, 0.5)");
  if (is_mixture())
    return with_each_cluster(*this, [&](const Cluster& cluster) { return cluster.model.with_noise(noise); });
  Model model = *this;
  model.noise_ = noise;
  return model;
}

Model Model::with_thetas(std::span<const double> thetas) const {
  misuse_if(std::ssize(thetas) != parameters_, "each parameter needs one theta");
  if (is_mixture())
    return with_each_cluster(*this, [&](const Cluster& cluster) {
      const int own = cluster.model.parameters_;
      return cluster.model.with_thetas(std::exchange(thetas, thetas.subspan(own)).first(own));
    });
  Model model = *this;
  for (Node& n : model.nodes_)
    if (n.parameter != fixed_at_zero) require_theta(n.theta = thetas[n.parameter]);
  return model;
}

Model Model::tied() const {
  if (is_mixture())
    return with_each_cluster(*this, [](const Cluster& cluster) { return cluster.model.tied(); });
  Model model = *this;
  tsl::robin_map<double, int> parameter_of;
  for (Node& n : model.nodes_)
    n.parameter =
        n.theta == 0 ? fixed_at_zero : parameter_of.try_emplace(n.theta, parameter_of.size()).first->second;
  model.parameters_ = int_size(parameter_of);
  return model;
}

Model Model::restricted_to(std::span<const Item> items) const {
  misuse_if(is_mixture(), "only one cluster of a mixture can be restricted");
  misuse_if(items.empty() || items.front() < 0 || items.back() >= size() ||
                std::ranges::adjacent_find(items, std::greater_equal()) != items.end(),
            "a restriction takes some of the model's items, ascending");

  std::vector<Node> nodes;
  for (std::size_t i = 1; i < items.size(); ++i) {
    // The widest node between two leaves is their lowest common ancestor.
    const Node& top =
        *std::ranges::max_element(nodes_.begin() + items[i - 1], nodes_.begin() + items[i], {}, span_of);
    nodes.push_back({count_less(items, top.first), count_less(items, top.last + 1) - 1, top.theta, leaf, leaf,
                     top.parameter});
  }
  Model model(family_, std::move(nodes), parameters_);
  model.noise_ = noise_;
  if (!names_.is_numbered()) model.names_ = names_.of(items);
  return model;
}

}  // namespace mallownet
