#include <algorithm>
#include <cmath>

#include "mallownet/drawings.hpp"
#include "mallownet/fit.hpp"
#include "results/svg.hpp"

namespace mallownet {
namespace {

constexpr svg::Size chart{360, 250};

struct CurvePoint {
  double value;  // NaN if there is none.
  double error;
};

// One value for each entry, with the best entry's filled in.
class Curve {
 public:
  Curve(const ModelComparison& comparison, std::vector<CurvePoint> points)
      : comparison_(comparison), points_(std::move(points)) {
    for (const auto [value, error] : points_) {
      low_ = std::fmin(low_, value - error);
      high_ = std::fmax(high_, value + error);
    }
    low_ -= 1;
    high_ += 1;
  }

  void draw(std::ostream& out, std::string_view title) const {
    if (!(low_ < high_)) return;
    svg::text(out, 16, 24, title, R"(font-weight="bold")");
    draw_axes(out);
    std::string line;
    for (std::size_t e = 0; e < points_.size(); ++e) {
      const auto [value, error] = points_[e];
      if (std::isnan(value)) continue;
      line += fmt::format("{}{:g} {:g}", line.empty() ? 'M' : 'L', x(e), y(value));
      out << fmt::format(R"(<path d="M{0:g} {1:g}V{2:g}" stroke="#9cc4e4" stroke-width="4"/>)"
                         R"(<circle cx="{0:g}" cy="{3:g}" r="4" stroke="#10245c" fill="{4}"/>)"
                         "\n",
                         x(e), y(value - error), y(value + error), y(value),
                         e == comparison_.best ? "#c2571a" : "none");
    }
    out << fmt::format("<path d=\"{}\" fill=\"none\" stroke=\"#10245c\"/>\n", line);
  }

 private:
  double x(std::size_t entry) const {
    return std::lerp(left, right, (static_cast<double>(entry) + 0.5) / static_cast<double>(points_.size()));
  }
  double y(double value) const { return std::lerp(bottom, top, (value - low_) / (high_ - low_)); }

  void draw_axes(std::ostream& out) const {
    double step = std::pow(10, std::floor(std::log10((high_ - low_) / 2)));
    if (high_ - low_ > 7 * step) step *= high_ - low_ > 14 * step ? 5 : 2;
    for (auto tick = std::llround(std::ceil(low_ / step)); tick * step <= high_; ++tick) {
      out << fmt::format("<path d=\"M{} {:g}H{}\" stroke=\"#ddd\"/>\n", left, y(tick * step), right);
      svg::text(out, left - 6, y(tick * step) + 4, fmt::format("{:.10g}", tick * step),
                R"(font-size="11" text-anchor="end")");
    }
    const std::size_t stride = points_.size() / 14 + 1;
    for (std::size_t e = 0; e < points_.size(); e += stride)
      svg::text(out, x(e), bottom + 18, comparison_.label(e), R"(font-size="11" text-anchor="middle")");
    svg::text(out, (left + right) / 2, bottom + 36, comparison_.is_of_families() ? "family" : "clusters",
              R"(font-size="12" text-anchor="middle" fill="#555")");
  }

  static constexpr double left = 84;
  static constexpr double right = chart.width - 16;
  static constexpr double top = 44;
  static constexpr double bottom = chart.height - 44;

  const ModelComparison& comparison_;
  std::vector<CurvePoint> points_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

}  // namespace

void write_comparison_svg(std::ostream& out, const ModelComparison& comparison) {
  const Fit& best = comparison.best_fit();
  if (comparison.entries.size() == 1) return write_fit_svg(out, best);
  std::vector<CurvePoint> bic;
  std::vector<CurvePoint> held_out;
  for (const ModelComparison::Entry& entry : comparison.entries) {
    bic.push_back({entry.is_fitted() ? entry.fit.bic : NAN, 0});
    held_out.push_back({entry.is_fitted() && entry.held_out ? entry.held_out->log_likelihood : NAN,
                        std::isnan(entry.standard_error) ? 0 : 2 * entry.standard_error});
  }
  const svg::Size rest = svg::fit_size(best);
  svg::open(out, {std::max(2 * chart.width, rest.width), chart.height + 20 + rest.height});
  Curve(comparison, bic).draw(out, "BIC: lower is better");
  svg::shifted(out, chart.width, 0,
               [&] { Curve(comparison, held_out).draw(out, "Held-out log-likelihood: higher is better"); });
  svg::text(out, 16, chart.height + 10,
            "The filled one is best by BIC. A bar is two standard errors of the difference from it.",
            svg::caption);
  svg::shifted(out, 0, chart.height + 20, [&] { svg::draw_fit(out, best); });
  out << "</svg>\n";
}

}  // namespace mallownet
