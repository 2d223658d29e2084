#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mallownet/partial_order.hpp"

namespace mallownet {

/// What one voter said, or `count` voters who said the same.
struct Row {
  PartialOrder order;  ///< Has no cycle.
  std::int64_t count = 1;
  std::string voter{};  ///< Empty where the file names no voters.
  int line = 0;
};

struct Dataset {
  std::string source;  ///< The file's name, for messages.
  std::vector<std::string> names;
  std::vector<Row> rows;
};

}  // namespace mallownet
