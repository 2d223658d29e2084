#pragma once

#include <string>

#include "io/scanner.hpp"
#include "mallownet/partial_order.hpp"

namespace mallownet {

/// The order that the chains state. A cycle is an InputError that reads "place: subject a cycle: a > b > a".
PartialOrder checked_order(std::vector<Chain> chains, const ItemNames& names, const Place& place,
                           std::string_view subject);

/// The chains, and then each report as often as it was made.
std::vector<std::string> format_statements(const PartialOrder& evidence, const ItemNames& names);

/// Throws LimitError past the most items that evidence or a data set may mention, repeats included.
void require_mention_count(double mentions, std::string_view place);

}  // namespace mallownet
