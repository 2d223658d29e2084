#include <algorithm>

#include "mallownet/drawings.hpp"
#include "mallownet/fit.hpp"
#include "results/svg.hpp"

namespace mallownet {
namespace {

using svg::margin;

constexpr double row_height = 17;
constexpr double plot_width = 480;

// The structure of a mixture is that of its clusters.
bool has_own(const Fit& fit, Family family) {
  return !fit.model.is_mixture() && fit.model.family() == family;
}

// A row for each item, best first, against an axis of ranks.
class ConsensusPlot {
 public:
  explicit ConsensusPlot(const Fit& fit)
      : fit_(fit),
        top_(fit.rank_intervals.empty() ? 70 : 86),
        left_(margin + svg::widest(fit.model.names().all()) + 14) {}

  svg::Size size() const {
    return {left_ + plot_width + 2 * margin + (lists_stages() ? 150 : 0), y(fit_.model.size()) + margin};
  }

  void draw(std::ostream& out, std::string_view lead) const {
    std::string title = fmt::format("{} by expected rank", lead);
    if (has_own(fit_, Family::mallows))
      title += fmt::format(", under Mallows with θ = {:.4g}", fit_.model.node(0).theta);
    svg::text(out, margin, 24, title, R"(font-weight="bold")");
    svg::text(out, margin, 42, "A ring is the item's mean rank among the model's voters.", svg::caption);
    if (!fit_.rank_intervals.empty())
      svg::text(
          out, margin, 58,
          fmt::format("A dot is its place in this order, and a bar that place's {:g}% bootstrap interval.",
                      100 * interval_level),
          svg::caption);
    draw_axis(out);
    for (int place = 0; place < fit_.model.size(); ++place) draw_item(out, place);
  }

 private:
  bool lists_stages() const { return has_own(fit_, Family::generalized_mallows); }
  double x(double rank) const { return left_ + plot_width * rank / (fit_.model.size() - 1); }
  double y(int place) const { return top_ + row_height * (place + 0.5); }

  void draw_axis(std::ostream& out) const {
    int step = 1;
    while (fit_.model.size() > 15 * step) step *= step % 10 == 0 || step == 5 ? 2 : 5;
    for (int rank = 1; rank <= fit_.model.size(); rank = (rank / step + 1) * step) {
      out << fmt::format("<path d=\"M{:g} {:g}V{:g}\" stroke=\"#ddd\"/>\n", x(rank - 1), top_,
                         top_ + row_height * fit_.model.size());
      svg::text(out, x(rank - 1), top_ - 5, std::to_string(rank), R"(font-size="11" text-anchor="middle")");
    }
  }

  void draw_item(std::ostream& out, int place) const {
    const Item item = fit_.consensus[place];
    out << fmt::format("<path d=\"M{:g} {:g}h{}\" stroke=\"#f0f0f0\"/>\n", left_, y(place), plot_width);
    svg::text(out, left_ - 12, y(place) + 4, fit_.model.names()[item], R"(text-anchor="end")");
    if (!fit_.rank_intervals.empty())
      out << fmt::format(
          R"(<path d="M{0:g} {1:g}H{2:g}" stroke="#9cc4e4" stroke-width="9" stroke-linecap="round"/>)"
          R"(<circle cx="{3:g}" cy="{1:g}" r="2.5" fill="#10245c"/>)",
          x(fit_.rank_intervals[item].low), y(place), x(fit_.rank_intervals[item].high), x(place));
    out << fmt::format(
        R"(<circle cx="{:g}" cy="{:g}" r="4" fill="none" stroke="#c2571a" stroke-width="1.5"/>)"
        "\n",
        x(fit_.expected_ranks[item]), y(place));
    if (!lists_stages()) return;
    std::string stage = fmt::format("stage {}", item + 1);
    if (item + 1 < fit_.model.size()) stage += fmt::format(", θ = {:.3g}", fit_.model.node(item).theta);
    svg::text(out, left_ + plot_width + margin, y(place) + 4, stage, svg::caption);
  }

  const Fit& fit_;
  double top_;
  double left_;
};

}  // namespace

svg::Size svg::fit_size(const Fit& fit) {
  Size size = ConsensusPlot(fit).size();
  const auto stack = [&](Size part) { size = {std::max(size.width, part.width), size.height + part.height}; };
  if (has_own(fit, Family::tree)) stack(tree_size(fit.model));
  for (const Fit& cluster : fit.clusters) stack(fit_size(cluster));
  return size;
}

void svg::draw_fit(std::ostream& out, const Fit& fit, std::string_view title) {
  const ConsensusPlot plot(fit);
  plot.draw(out, title);
  double top = plot.size().height;
  if (has_own(fit, Family::tree)) shifted(out, 0, top, [&] { draw_tree(out, fit.model); });
  for (std::size_t k = 0; k < fit.clusters.size(); top += fit_size(fit.clusters[k++]).height)
    shifted(out, 0, top, [&] {
      draw_fit(out, fit.clusters[k], fmt::format("Cluster {} ({:.1f}%)", k + 1, 100 * fit.weights[k].value));
    });
}

void write_fit_svg(std::ostream& out, const Fit& fit) {
  svg::open(out, svg::fit_size(fit));
  svg::draw_fit(out, fit);
  out << "</svg>\n";
}

}  // namespace mallownet
