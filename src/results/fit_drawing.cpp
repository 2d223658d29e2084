// The pictures of a fit, and of a comparison of fits.

#include <algorithm>
#include <cmath>

#include "mallownet/drawings.hpp"
#include "results/svg.hpp"

namespace mallownet {
namespace {

using svg::margin;

// The structure of a mixture is that of its clusters.
bool has_own(const Fit& fit, Family family) {
  return !fit.model.is_mixture() && fit.model.family() == family;
}

// A row for each item, best first, against an axis of ranks.
svg::Picture consensus_plot(const Fit& fit) {
  constexpr double row_height = 17, stage_width = 150;
  const int items = fit.model.size();
  const svg::PlotAxis x{1, std::max(2.0, 1.0 * items), 480};
  svg::Picture plot{x.length + margin, row_height * items};
  plot.rule_columns(x, -5);
  for (int place = 0; place < items; ++place) {
    const Item item = fit.consensus[place];
    const double y = row_height * (place + 0.5);
    plot.text(-12, y + 4, fit.model.names()[item], R"(text-anchor="end")");
    plot.add(R"(<path d="M0 {:g}h{}" stroke="#f0f0f0"/>)", y, x.length);
    if (!fit.rank_intervals.empty())
      plot.add(R"(<path d="M{0:g} {1:g}H{2:g}" stroke="#9cc4e4" stroke-width="9" stroke-linecap="round"/>)"
               R"(<circle cx="{3:g}" cy="{1:g}" r="2.5" fill="#10245c"/>)",
               x(fit.rank_intervals[item].low + 1), y, x(fit.rank_intervals[item].high + 1), x(place + 1));
    plot.add(R"(<circle cx="{:g}" cy="{:g}" r="4" fill="none" stroke="#c2571a" stroke-width="1.5"/>)",
             x(fit.expected_ranks[item] + 1), y);
    if (!has_own(fit, Family::generalized_mallows)) continue;
    std::string stage = fmt::format("stage {}", item + 1);
    if (item + 1 < items) stage += fmt::format(", θ = {:.3g}", fit.model.node(item).theta);
    plot.text(x.length + margin, y + 4, stage, svg::caption);
    plot.width = x.length + stage_width;
  }
  return plot;
}

// The consensus, and below it the tree or the picture of each cluster.
svg::Picture fit_picture(const Fit& fit, const std::string& subject = "Items") {
  std::string title = subject + " by expected rank";
  if (has_own(fit, Family::mallows))
    title += fmt::format(", under Mallows with θ = {:.4g}", fit.model.node(0).theta);
  svg::Picture picture;
  picture.text(margin, 24, title, svg::bold);
  picture.text(margin, 42, "A ring is the item's mean rank among the model's voters.", svg::caption);
  if (!fit.rank_intervals.empty())
    picture.text(
        margin, 58,
        fmt::format("A dot is its place in this order, and a bar that place's {:g}% bootstrap interval.",
                    100 * interval_level),
        svg::caption);
  picture.place(consensus_plot(fit), 2 * margin + svg::widest(fit.model.names().all()),
                fit.rank_intervals.empty() ? 70 : 86);
  if (has_own(fit, Family::tree)) picture.place(svg::tree_picture(fit.model), 0, picture.height);
  for (std::size_t k = 0; k < fit.clusters.size(); ++k)
    picture.place(
        fit_picture(fit.clusters[k], fmt::format("Cluster {} ({:.1f}%)", k + 1, 100 * fit.weights[k].value)),
        0, picture.height);
  return picture;
}

struct CurvePoint {
  double value;  // It is NaN if the entry has none.
  double error;
};

// A point for each entry of the comparison. That of the best entry is filled.
svg::Picture curve(const ModelComparison& comparison, std::span<const CurvePoint> points,
                   std::string_view title) {
  constexpr std::size_t most_labels = 14;
  svg::Picture plot{260, 162};
  svg::PlotAxis y{-HUGE_VAL, HUGE_VAL, plot.height};
  for (const auto [value, error] : points) {
    y.first = std::fmax(y.first, value + error + 1);
    y.last = std::fmin(y.last, value - error - 1);
  }
  if (!std::isnormal(y.first - y.last)) return plot;
  plot.rule_rows(y);
  plot.text(-68, -20, title, svg::bold);  // It starts above the labels.
  plot.text(plot.width / 2, plot.height + 36, comparison.is_of_families() ? "family" : "clusters",
            R"(font-size="12" text-anchor="middle" fill="#555")");
  std::string line;
  for (std::size_t e = 0; e < points.size(); ++e) {
    const double x = plot.width * (e + 0.5) / points.size();
    if (e % (points.size() / most_labels + 1) == 0)
      plot.text(x, plot.height + 18, comparison.label(e), R"(font-size="11" text-anchor="middle")");
    const auto [value, error] = points[e];
    if (std::isnan(value)) continue;
    line += fmt::format("{:g},{:g} ", x, y(value));
    plot.add(R"(<path d="M{0:g} {1:g}V{2:g}" stroke="#9cc4e4" stroke-width="4"/>)"
             R"(<circle cx="{0:g}" cy="{3:g}" r="4" stroke="#10245c" fill="{4}"/>)",
             x, y(value - error), y(value + error), y(value), e == comparison.best ? "#c2571a" : "none");
  }
  plot.add(R"(<polyline points="{}" fill="none" stroke="#10245c"/>)", line);
  return plot;
}

}  // namespace

void write_fit_svg(std::ostream& out, const Fit& fit) { fit_picture(fit).write(out); }

void write_comparison_svg(std::ostream& out, const ModelComparison& comparison) {
  if (comparison.entries.size() == 1) return write_fit_svg(out, comparison.best_fit());
  std::vector<CurvePoint> bic;
  std::vector<CurvePoint> held_out;
  for (const ModelComparison::Entry& entry : comparison.entries) {
    bic.push_back({entry.is_fitted() ? entry.fit.bic : NAN, 0});
    held_out.push_back({entry.is_fitted() && entry.held_out ? entry.held_out->log_likelihood : NAN,
                        std::isnan(entry.standard_error) ? 0 : 2 * entry.standard_error});
  }
  svg::Picture picture;
  picture.place(curve(comparison, bic, "BIC: lower is better"), 84, 44);
  picture.place(curve(comparison, held_out, "Held-out log-likelihood: higher is better"), 444, 44);
  picture.text(margin, 260,
               "The filled point is the best by BIC. A bar is two standard errors of the difference from it.",
               svg::caption);
  picture.place(fit_picture(comparison.best_fit()), 0, 270);
  picture.write(out);
}

}  // namespace mallownet
