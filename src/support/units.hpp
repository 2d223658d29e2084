#pragma once

#include <string>

// Quantities as a message or a report shows them.
namespace mallownet {

std::string show_bytes(double bytes);      // "1.2 GB"
std::string show_seconds(double seconds);  // "3.5 hours"
std::string show_count(double count);      // "12,345", or "1.2e+12"

}  // namespace mallownet
