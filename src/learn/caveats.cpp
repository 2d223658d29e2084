#include <fmt/format.h>

#include <algorithm>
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

}  // namespace

std::string describe_node(const Model& model, int node) {
  const auto side = [&](Item first, Item last) {
    return format_name(model.names()[first]) +
           (first == last ? "" : " .. " + format_name(model.names()[last]));
  };
  return side(model.node(node).first, node) + " | " + side(node + 1, model.node(node).last);
}

std::vector<std::string> caveats(const Fit& fit) {
  std::vector<std::string> sentences;
  const auto say = [&](const std::string& lead, const std::string& subjects) {
    if (!subjects.empty()) sentences.push_back(lead + subjects);
  };
  const auto name = [&](Item item) { return format_name(fit.model.names()[item]); };
  say(fmt::format("the likelihood rises without end, so the fit stops at the bound {} for ",
                  max_fitted_theta),
      name_thetas(fit, at_maximum));
  say("the voters do not favour the reference order, so the fit is at the bound 0 for ",
      name_thetas(fit, at_zero));
  say("the data do not identify ", name_thetas(fit, unidentified));

  std::vector<std::string> parts(fit.never_compared.size());
  std::ranges::transform(fit.never_compared, parts.begin(), name);
  say("no voter compares these items, so their places say nothing of them: ", first_few(parts));
  parts.clear();
  for (const auto& [a, b] : fit.interchangeable) parts.push_back(name(a) + " and " + name(b));
  say("the data do not identify the order of ", first_few(parts));

  const auto lacks_error = [](const Parameter& p) {
    return p.status == interior && std::isnan(p.standard_error);
  };
  if (std::ranges::any_of(fit.parameters, lacks_error))
    sentences.emplace_back("standard errors are left out, since the limits did not allow for them");
  const EmSummary em = fit.em.value_or(EmSummary());
  if (em.sampled_rows > 0)
    sentences.push_back(
        fmt::format("exact E steps were too slow for {} distinct rows, so EM used exact posterior draws "
                    "for them; the log-likelihood is exact",
                    em.sampled_rows));
  if (em.models_out_of_reach > 0)
    sentences.push_back(
        fmt::format("{} models were passed over as too costly to score exactly", em.models_out_of_reach));
  if (em.errors_from_scores)
    sentences.emplace_back(
        "the standard errors come from the spread of the voters' scores, since the exact Hessian was too "
        "slow");
  return sentences;
}

}  // namespace mallownet
