#include "mallownet/drawings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <vector>

#include "results/svg.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

std::vector<int> node_heights(const Model& model) {
  std::vector<int> heights(model.size() - 1);
  const auto height = [&](int k) { return k == Model::leaf ? 0 : heights[k]; };
  for (const int k : model.bottom_up())
    heights[k] = 1 + std::max(height(model.node(k).left), height(model.node(k).right));
  return heights;
}

using svg::margin;

constexpr double caption_height = 44;
constexpr double leaf_height = 26;
constexpr double column_width = 48;

double items_left(const Model& model) { return margin + column_width * tree_depth(model) + 20; }

struct Point {
  double x;
  double y;
};

// Darker as phi falls, on one scale for every drawing.
std::string node_badge(Point at, double theta) {
  const double strength = -std::expm1(-theta);
  const auto mix = [&](int weak, int strong) { return std::lround(weak + strength * (strong - weak)); };
  return fmt::format(
      R"svg(<g transform="translate({},{:.1f})"><title>theta = {}</title>)svg"
      R"(<rect x="-19" y="-9" width="38" height="18" rx="9" fill="#{:02x}{:02x}{:02x}" stroke="#46627f"/>)"
      R"(<text y="4" font-size="11" text-anchor="middle" fill="{}">{:.{}f}</text></g>)"
      "\n",
      at.x, at.y, theta, mix(244, 13), mix(248, 66), mix(253, 128), strength > 0.55 ? "white" : "black",
      theta,
      theta < 0.0995  ? 3
      : theta < 9.995 ? 2
                      : 0);
}

}  // namespace

int tree_depth(const Model& model) { return model.size() == 1 ? 0 : node_heights(model)[model.root()]; }

std::string tree_outline(const Model& model, std::span<const std::string> labels) {
  struct Line {
    int node;
    Item item;
    std::string own_prefix;
    std::string children_prefix;
  };
  std::string text;
  for (std::vector<Line> open{{model.root(), 0, "", ""}}; !open.empty();) {
    const Line line = std::move(open.back());
    open.pop_back();
    text +=
        line.own_prefix + (line.node == Model::leaf ? model.names()[line.item] : labels[line.node]) + '\n';
    if (line.node == Model::leaf) continue;
    const Model::Node& node = model.node(line.node);
    open.push_back({node.right, node.last, line.children_prefix + "└─ ", line.children_prefix + "   "});
    open.push_back({node.left, node.first, line.children_prefix + "├─ ", line.children_prefix + "│  "});
  }
  return text;
}

svg::Size svg::tree_size(const Model& model) {
  return {std::max(items_left(model) + widest(model.names().all()) + 2 * margin, 420.0),
          caption_height + leaf_height * model.size() + 2 * margin};
}

void svg::draw_tree(std::ostream& out, const Model& model) {
  const std::vector<int> heights = node_heights(model);
  const double items_x = items_left(model);
  text(out, margin, 24, "Each node favours its upper branch. That is no order of merit.", caption);
  text(out, margin, 40, "It shows θ, the price of one inversion.", caption);

  std::vector<Point> points(heights.size());
  const auto point = [&](int k, Item item) {
    return k == Model::leaf ? Point{items_x, caption_height + margin + leaf_height * (item + 0.5)}
                            : points[k];
  };
  for (const int k : model.bottom_up()) {
    const Point left = point(model.node(k).left, model.node(k).first);
    const Point right = point(model.node(k).right, model.node(k).last);
    points[k] = {items_x - column_width * heights[k], (left.y + right.y) / 2};
    out << fmt::format(R"(<path d="M{} {:.1f}H{}V{:.1f}H{}" fill="none" stroke="#46627f"/>)"
                       "\n",
                       left.x, left.y, points[k].x, right.y, right.x);
  }
  for (int k = 0; k + 1 < model.size(); ++k) out << node_badge(points[k], model.node(k).theta);
  for (Item item = 0; item < model.size(); ++item)
    text(out, items_x + 6, point(Model::leaf, item).y + 4, model.names()[item]);
}

void write_tree_svg(std::ostream& out, const Model& model) {
  svg::open(out, svg::tree_size(model));
  svg::draw_tree(out, model);
  out << "</svg>\n";
}

}  // namespace mallownet
