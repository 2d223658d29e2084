#pragma once

#include <string_view>
#include <vector>

#include "io/place.hpp"
#include "mallownet/model.hpp"

namespace mallownet {

/// Keeps theta times the largest distance within the exponent of the wide scalar.
constexpr double max_theta = 1e6;

enum class Scale { phi, theta, norm_phi };

/// The scale's key in a problem file.
std::string_view key_of(Scale scale);

/// How far rankings stray from the reference, as the user stated it.
struct Dispersion {
  Scale scale;
  std::vector<double> values;
  bool is_list;
  Place place;

  /// Mallows, or generalized Mallows for a list. Throws InputError.
  Model to_model(int items) const;
};

}  // namespace mallownet
