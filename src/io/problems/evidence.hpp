#pragma once

#include <span>
#include <string>

#include "io/scanner.hpp"
#include "mallownet/partial_order.hpp"

namespace mallownet {

/// The statements of all the passages. A cycle is an InputError.
PartialOrder parse_evidence(std::span<const Passage> passages, std::span<const std::string> names);

/// One statement. Its largest group is written as * where that means the same and is shorter.
std::string format_statement(const Chain& chain, std::span<const std::string> names);

/// Throws LimitError past the most items that evidence or a data set may mention, repeats included.
void require_mention_count(double mentions, std::string_view place);

}  // namespace mallownet
