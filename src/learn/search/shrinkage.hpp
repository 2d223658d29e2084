#pragma once

#include "learn/search/surrogate.hpp"

// Maximum likelihood puts a player with one win above everyone, and then fits theta to that order. The shrunk
// model instead sorts the items by their Bradley-Terry strengths under a ridge, and takes the ridge and the
// theta that best predict the voters who are left out in cross-validation.
namespace mallownet {

struct CrossValidation {
  Shrinkage shrinkage;
  Model model;  ///< It has the theta and the noise.
  bool prefers_shrinking;
};

/// It takes fewer folds if the stage has no time for all. The surrogate scores them.
CrossValidation cross_validate(const TrainingData& data, Surrogate& surrogate, const FitOptions& options,
                               const Clock& stage);

}  // namespace mallownet
