#include <algorithm>

#include "io/results/svg.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/fit.hpp"

namespace mallownet {
namespace {

constexpr double margin = 16;
constexpr double row_height = 17;
constexpr double plot_width = 480;
constexpr double letter_width = 7.6;

// A row for each item, best first, against an axis of ranks.
class ConsensusPlot {
 public:
  explicit ConsensusPlot(const Fit& fit) : fit_(fit), top_(fit.rank_intervals.empty() ? 70 : 86) {
    for (const std::string& name : fit.model.names().all())
      left_ = std::max(left_, margin + letter_width * display_width(name) + 14);
  }

  svg::Size size() const {
    return {left_ + plot_width + 2 * margin + (lists_stages() ? 150 : 0), y(fit_.model.size()) + margin};
  }

  void draw(std::ostream& out) const {
    std::string title = "Items by expected rank";
    if (fit_.model.family() == Family::mallows)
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
  bool lists_stages() const { return fit_.model.family() == Family::generalized_mallows; }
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
  double left_ = 0;
};

}  // namespace

void write_fit_svg(std::ostream& out, const Fit& fit) {
  const ConsensusPlot plot(fit);
  const bool has_tree = fit.model.family() == Family::tree;
  const svg::Size tree = has_tree ? svg::tree_size(fit.model) : svg::Size{0, 0};
  svg::open(out, {std::max(plot.size().width, tree.width), plot.size().height + tree.height});
  plot.draw(out);
  if (has_tree) {
    out << fmt::format("<g transform=\"translate(0 {:g})\">\n", plot.size().height);
    svg::draw_tree(out, fit.model);
    out << "</g>\n";
  }
  out << "</svg>\n";
}

}  // namespace mallownet
