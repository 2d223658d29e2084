#include "mallownet/drawings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "results/svg.hpp"

namespace mallownet {
namespace {

std::vector<int> node_heights(const Model& model) {
  std::vector<int> heights(model.size() - 1);
  const auto height = [&](int k) { return k == Model::leaf ? 0 : heights[k]; };
  for (const int k : model.bottom_up())
    heights[k] = 1 + std::max(height(model.node(k).left), height(model.node(k).right));
  return heights;
}

// The lines of node k, or of `item` if k is a leaf. All but the first start with `indent`.
std::string outline_below(const Model& model, std::span<const std::string> labels, int k, Item item,
                          const std::string& indent) {
  if (k == Model::leaf) return model.names()[item] + '\n';
  const Model::Node& node = model.node(k);
  return fmt::format("{0}\n{1}├─ {2}{1}└─ {3}", labels[k], indent,
                     outline_below(model, labels, node.left, node.first, indent + "│  "),
                     outline_below(model, labels, node.right, node.last, indent + "   "));
}

// Shows a node's theta. It is darker as phi falls, on one scale for every drawing.
void add_badge(svg::Picture& picture, double x, double y, double theta) {
  const double strength = -std::expm1(-theta);
  const auto mix = [&](int weak, int strong) { return std::lround(std::lerp(weak, strong, strength)); };
  const int decimals = theta < 0.0995 ? 3 : theta < 9.995 ? 2 : 0;
  picture.add(
      R"svg(<g transform="translate({},{:.1f})"><title>theta = {}</title>)svg"
      R"(<rect x="-19" y="-9" width="38" height="18" rx="9" fill="#{:02x}{:02x}{:02x}" stroke="#46627f"/>)"
      R"(<text y="4" font-size="11" text-anchor="middle" fill="{}">{:.{}f}</text></g>)",
      x, y, theta, mix(244, 13), mix(248, 66), mix(253, 128), strength > 0.55 ? "white" : "black", theta,
      decimals);
}

}  // namespace

int tree_depth(const Model& model) { return model.size() == 1 ? 0 : node_heights(model)[model.root()]; }

std::string tree_outline(const Model& model, std::span<const std::string> labels) {
  return outline_below(model, labels, model.root(), 0, "");
}

svg::Picture svg::tree_picture(const Model& model) {
  constexpr double top = 60, leaf_height = 26, column_width = 48, caption_width = 420;
  const std::vector<int> heights = node_heights(model);
  const double items_x = margin + column_width * tree_depth(model) + 20;
  Picture picture{std::max(items_x + widest(model.names().all()) + 2 * margin, caption_width),
                  top + leaf_height * model.size() + margin};
  picture.text(margin, 24, "Each node favours its upper branch. This is not the consensus.", caption);
  picture.text(margin, 40, "Its number is θ, the price of one inversion.", caption);

  // A child is a node, or else the leaf of an item. A node is level with the middle of its children.
  std::vector<double> levels(heights.size());
  const auto x = [&](int k) { return items_x - (k == Model::leaf ? 0 : column_width * heights[k]); };
  const auto y = [&](int k, Item item) {
    return k == Model::leaf ? top + leaf_height * (item + 0.5) : levels[k];
  };
  for (const int k : model.bottom_up()) {
    const Model::Node& node = model.node(k);
    const double upper = y(node.left, node.first), lower = y(node.right, node.last);
    levels[k] = (upper + lower) / 2;
    picture.add(R"(<path d="M{} {:.1f}H{}V{:.1f}H{}" fill="none" stroke="#46627f"/>)", x(node.left), upper,
                x(k), lower, x(node.right));
  }
  for (const int k : model.bottom_up()) add_badge(picture, x(k), levels[k], model.node(k).theta);
  for (Item item = 0; item < model.size(); ++item)
    picture.text(items_x + 6, y(Model::leaf, item) + 4, model.names()[item]);
  return picture;
}

void write_tree_svg(std::ostream& out, const Model& model) { svg::tree_picture(model).write(out); }

}  // namespace mallownet
