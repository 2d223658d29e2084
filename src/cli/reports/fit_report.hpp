#pragma once

#include <string>
#include <vector>

#include "cli/reports/json.hpp"
#include "mallownet/fit.hpp"

namespace mallownet::cli {

void print_fit(const Fit& fit, const FitOptions& options);

Json fit_json(const Fit& fit);

/// What a reader should know before relying on the fit, a sentence each.
std::vector<std::string> fit_caveats(const Fit& fit);

}  // namespace mallownet::cli
