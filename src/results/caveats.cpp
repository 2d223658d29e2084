#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mallownet/fit.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using enum Parameter::Status;

std::string first_few(const std::vector<std::string>& parts) {
  constexpr std::size_t most = 5;
  if (parts.size() <= most) return joined(parts, "; ");
  return fmt::format("{}; and {} more", joined(std::span(parts).first(most), "; "), parts.size() - most);
}

// "theta", or "theta at a .. c | d; e | f".
std::string name_thetas(const Fit& fit, Parameter::Status status) {
  std::vector<std::string> nodes;
  for (int k = 0; k < std::ssize(fit.parameters); ++k)
    if (fit.parameters[k].status == status) nodes.push_back(describe_node(fit.model, k));
  if (nodes.empty()) return "";
  return fit.model.family() == Family::mallows ? "theta" : "theta at " + first_few(nodes);
}

using Sentences = std::vector<std::string>;

// Adds the sentence, unless it would have no subjects.
void say(Sentences& sentences, const std::string& lead, const std::string& subjects) {
  if (!subjects.empty()) sentences.push_back(lead + subjects);
}

void on_thetas(Sentences& sentences, const Fit& fit) {
  say(sentences,
      fmt::format("the likelihood rises without end, so the fit stops at the bound {} for ",
                  max_fitted_theta),
      name_thetas(fit, at_maximum));
  say(sentences, "the voters do not favour the reference order, so the fit is at the bound 0 for ",
      name_thetas(fit, at_zero));
  say(sentences, "the data do not identify ", name_thetas(fit, unidentified));
}

void on_clusters(Sentences& sentences, const Fit& fit) {
  for (std::size_t k = 0; k < fit.clusters.size(); ++k) {
    const Fit& cluster = fit.clusters[k];
    const std::string name = fmt::format("cluster {}", k + 1);
    const auto is_same = [&](const Fit& other) {
      return other.model.names() == cluster.model.names() &&
             std::ranges::equal(other.model.thetas(), cluster.model.thetas(),
                                [](double a, double b) { return std::abs(a - b) <= 0.02 * a; });
    };
    const std::size_t twin = std::ranges::find_if(fit.clusters, is_same) - fit.clusters.begin();
    if (cluster.observations < 0.5 * std::min(1.0, fit.observations / 100)) {
      sentences.push_back(name + " has emptied, so fewer clusters fit as well");
    } else if (twin < k) {
      sentences.push_back(
          fmt::format("{} repeats cluster {}, so fewer clusters fit as well", name, twin + 1));
    } else if (std::ranges::min(cluster.model.thetas()) > 10) {
      sentences.push_back(
          fmt::format("{} has collapsed onto one ranking, which about {:.3g} of the voters obey", name,
                      cluster.observations));
    } else {
      Sentences own;
      on_thetas(own, cluster);
      for (const std::string& sentence : own) sentences.push_back(fmt::format("in {}, {}", name, sentence));
    }
  }
}

void on_noise(Sentences& sentences, const Fit& fit) {
  if (!fit.noise) return;
  if (fit.noise->status == at_zero)
    sentences.push_back(
        fmt::format("the reports need no noise, so the fit stops at the bound {}", least_fitted_noise));
  if (fit.noise->status == at_maximum)
    sentences.push_back(fmt::format("the reports look like coin flips, so the noise stops at the bound {}",
                                    most_fitted_noise));
  if (fit.reports_per_voter < 2 || fit.noise->status == unidentified)
    sentences.push_back(fmt::format(
        "with {:.3g} comparison{} for each voter, noise and theta can hardly be told apart: a wrong "
        "report looks like a voter who disagrees",
        fit.reports_per_voter, std::abs(fit.reports_per_voter - 1) < 0.005 ? "" : "s"));
}

void on_open_order(Sentences& sentences, const Fit& fit) {
  const auto name = [&](Item item) { return format_name(fit.model.names()[item]); };
  const auto list = [&](std::span<const Item> items) {
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), name);
    return first_few(names);
  };
  say(sentences,
      "no voter compares these items, so their places say nothing of them: ", list(fit.never_compared));
  std::vector<std::string> parts;
  for (const Group& part : fit.parts)
    parts.push_back(fmt::format("the {} items with {}", part.size(), name(part.front())));
  say(sentences,
      fmt::format("the comparisons fall into {} parts that none joins, so the data do not say how the parts "
                  "rank against each other: ",
                  parts.size()),
      first_few(parts));
  say(sentences, "these items only win, so the data do not say how far above their rivals they belong: ",
      list(fit.only_win));
  say(sentences, "these items only lose, so the data do not say how far below their rivals they belong: ",
      list(fit.only_lose));
  parts.clear();
  for (const auto& [a, b] : fit.interchangeable) parts.push_back(name(a) + " and " + name(b));
  say(sentences, "the data do not identify the order of ", first_few(parts));
}

// A theta within a few errors of 0 could as well have come out the other way round, with another structure.
bool has_open_structure(const Fit& fit) {
  constexpr double settled = 4;
  if (fit.has_fixed_order || fit.model.family() == Family::mallows) return false;
  return std::ranges::any_of(fit.parameters, [](const Parameter& p) {
    return p.status == interior && p.value < settled * p.standard_error;
  });
}

void on_errors(Sentences& sentences, const Fit& fit) {
  constexpr double few_voters = 20;
  const auto lacks_error = [](const Parameter& p) {
    return p.status == interior && std::isnan(p.standard_error);
  };
  if (std::ranges::any_of(fit.parameters, lacks_error))
    sentences.emplace_back(
        "standard errors are left out, since the data are too few to settle the order or the time was too "
        "short");
  if (has_open_structure(fit))
    sentences.emplace_back(
        "some thetas are near 0, so the data do not settle the structure; each standard error is for a theta "
        "of this structure, and another may fit as well");
  if (fit.search && fit.search->errors == ErrorSource::stand_in)
    sentences.emplace_back(
        "the standard errors come from an approximation to the likelihood, since the true one was too "
        "slow");
  if (constexpr int fewest = 39; fit.resamples > 0 && fit.resamples < fewest)
    sentences.push_back(
        fmt::format("a 95% interval takes at least {} resamples, so these cover less", fewest));
  if (!fit.rank_intervals.empty() && fit.observations < few_voters)
    sentences.emplace_back("with so few voters to resample, the rank intervals are likely to be too narrow");
}

}  // namespace

std::string describe_node(const Model& model, int node) {
  const auto side = [&](Item first, Item last) {
    return format_name(model.names()[first]) +
           (first == last ? "" : " .. " + format_name(model.names()[last]));
  };
  return side(model.node(node).first, node) + " | " + side(node + 1, model.node(node).last);
}

std::string_view name_of(Family family) {
  return std::array{"mallows", "gmm", "tree"}[static_cast<int>(family)];
}

std::string_view name_of(Parameter::Status status) {
  return std::array{"interior", "at_zero", "at_maximum", "unidentified"}[static_cast<int>(status)];
}

std::string describe_family(Family family) {
  return std::array{"Mallows", "generalized Mallows", "recursive inversion"}[static_cast<int>(family)];
}

std::vector<std::string> caveats(const Fit& fit) {
  Sentences sentences;
  if (fit.model.family() != fit.family_asked)
    sentences.push_back(
        fmt::format("the limits allowed for no {} model, so this is the best {} one; more time, more memory "
                    "or an estimated likelihood may reach it",
                    describe_family(fit.family_asked), describe_family(fit.model.family())));
  if (fit.shrinkage)
    sentences.push_back(
        fmt::format("rarely seen items are drawn towards the middle; in cross-validation that changes ln P "
                    "of a new voter by {:+.2g} ± {:.2g} against maximum likelihood",
                    fit.shrinkage->gain, fit.shrinkage->standard_error));
  if (std::isnan(fit.log_likelihood))
    sentences.emplace_back(
        "the log-likelihood is unknown, since the time ran out or the estimator refused some rows");
  fit.model.is_mixture() ? on_clusters(sentences, fit) : on_thetas(sentences, fit);
  if (fit.search && fit.search->has_stand_in_thetas)
    sentences.emplace_back(
        "the true likelihood was too slow to tune the thetas on, so they are near its peak and not on it");
  on_noise(sentences, fit);
  on_open_order(sentences, fit);
  on_errors(sentences, fit);
  return sentences;
}

}  // namespace mallownet
