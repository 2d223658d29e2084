#include "mallownet/model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

#include <tsl/robin_map.h>

namespace mallownet {
namespace {

std::vector<Model::Node> caterpillar(std::span<const double> thetas) {
  const int last = static_cast<int>(thetas.size());
  std::vector<Model::Node> nodes;
  nodes.reserve(last);
  for (int k = 0; k < last; ++k) nodes.push_back({k, last, thetas[k]});
  return nodes;
}

std::vector<Model::Node> untied(std::vector<Model::Node> nodes) {
  for (int k = 0; k < std::ssize(nodes); ++k) nodes[k].parameter = k;
  return nodes;
}

void require_theta(double theta) {
  if (!std::isfinite(theta) || theta < 0) throw std::invalid_argument("theta must be finite and >= 0");
}

int span_of(const Model::Node& node) { return node.last - node.first; }

// The same mixture, with change(model) for each cluster's.
template <class Change>
Model with_each_cluster(const Model& mixture, const Change& change) {
  std::vector<Cluster> clusters;
  for (const Cluster& cluster : mixture.clusters()) clusters.push_back({cluster.weight, change(cluster)});
  return Model::mixture(std::move(clusters));
}

std::vector<Item> places_by_name(const ItemNames& cluster, const ItemNames& mixture) {
  std::vector<Item> places;
  for (Item item = 0; item < mixture.size(); ++item) {
    const std::optional<Item> place = cluster.find(mixture[item]);
    if (!place || cluster.size() != mixture.size())
      throw std::invalid_argument("clusters differ in their items");
    places.push_back(*place);
  }
  return places;
}

}  // namespace

Model Model::mallows(int items, double theta) {
  if (items < 1) throw std::invalid_argument("a model needs an item");
  return {Family::mallows, caterpillar(std::vector(items - 1, theta)), 1};
}

Model Model::generalized_mallows(std::span<const double> thetas) {
  return {Family::generalized_mallows, untied(caterpillar(thetas)), static_cast<int>(thetas.size())};
}

Model Model::tree(std::vector<Node> nodes) {
  const int count = static_cast<int>(nodes.size());
  return {Family::tree, untied(std::move(nodes)), count};
}

Model Model::mixture(std::vector<Cluster> clusters) {
  if (clusters.empty()) throw std::invalid_argument("a mixture needs a cluster");
  Model model = clusters.front().model;
  double total = 0;
  model.parameters_ = 0;
  for (Cluster& cluster : clusters) {
    if (cluster.model.is_mixture()) throw std::invalid_argument("a cluster cannot be a mixture");
    if (cluster.model.noise_ != model.noise_) throw std::invalid_argument("clusters differ in their noise");
    if (!(cluster.weight > 0) || std::isinf(cluster.weight))
      throw std::invalid_argument("weights must be positive");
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
    if (!covers(n.left, n.first, k) || !covers(n.right, k + 1, n.last))
      throw std::invalid_argument("the nodes' spans do not form a binary tree");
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
  if (names.size() != size()) throw std::invalid_argument("a model needs one name for each item");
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
  if (!(noise >= 0 && noise < 0.5)) throw std::invalid_argument("noise must be in [0, 0.5)");
  if (is_mixture())
    return with_each_cluster(*this, [&](const Cluster& cluster) { return cluster.model.with_noise(noise); });
  Model model = *this;
  model.noise_ = noise;
  return model;
}

Model Model::with_thetas(std::span<const double> thetas) const {
  if (std::ssize(thetas) != parameters_) throw std::invalid_argument("each parameter needs one theta");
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
  model.parameters_ = static_cast<int>(parameter_of.size());
  return model;
}

Model Model::restricted_to(std::span<const Item> items) const {
  if (is_mixture()) throw std::invalid_argument("only one cluster of a mixture can be restricted");
  if (items.empty() || items.front() < 0 || items.back() >= size() ||
      std::ranges::adjacent_find(items, std::greater_equal()) != items.end())
    throw std::invalid_argument("a restriction takes some of the model's items, ascending");
  const auto kept_before = [&](Item item) {
    return static_cast<Item>(std::ranges::lower_bound(items, item) - items.begin());
  };
  std::vector<Node> nodes;
  for (std::size_t i = 1; i < items.size(); ++i) {
    // The widest node between two leaves is their lowest common ancestor.
    const Node& top =
        *std::ranges::max_element(nodes_.begin() + items[i - 1], nodes_.begin() + items[i], {}, span_of);
    nodes.push_back(
        {kept_before(top.first), kept_before(top.last + 1) - 1, top.theta, leaf, leaf, top.parameter});
  }
  Model model(family_, std::move(nodes), parameters_);
  model.noise_ = noise_;
  if (!names_.is_numbered()) model.names_ = names_.of(items);
  return model;
}

}  // namespace mallownet
