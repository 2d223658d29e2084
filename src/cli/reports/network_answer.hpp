#pragma once

#include "mallownet/manifest.hpp"

namespace mallownet::cli {

/// What `solve` and `decode` print.
struct NetworkAnswer {
  const Network& network;
  const Manifest* manifest;  ///< Null for another program's network.
  const Result& result;
  bool has_probability;
  Ranking ranking{};
};

void print_answer(const NetworkAnswer& answer, bool json);

}  // namespace mallownet::cli
