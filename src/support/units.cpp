#include "support/units.hpp"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>

namespace mallownet {
namespace {

struct Unit {
  double size;
  const char* name;
};

std::string in_largest_unit(double value, std::initializer_list<Unit> ascending) {
  Unit best = *ascending.begin();
  for (const Unit& unit : ascending)
    if (value >= unit.size * 0.9995) best = unit;
  return fmt::format("{:.3g} {}", value / best.size, best.name);
}

}  // namespace

std::string show_bytes(double bytes) {
  return in_largest_unit(bytes, {{1, "bytes"}, {1e3, "kB"}, {1e6, "MB"}, {1e9, "GB"}, {1e12, "TB"}});
}

std::string show_seconds(double seconds) {
  return in_largest_unit(seconds, {{1, "s"}, {60, "min"}, {3600, "h"}, {86400, "days"}, {31557600, "years"}});
}

std::string show_count(double count) {
  if (count != std::floor(count) && count < 1e3) return fmt::format("{:g}", count);
  if (count >= 1e12) return fmt::format("{:.2g}", count);
  return fmt::format("{}", fmt::group_digits(std::llround(count)));
}

}  // namespace mallownet
