#pragma once

#include <bitset>
#include <string_view>

#include "mallownet/dataset_file.hpp"

namespace mallownet {

/// What the table of known headings says of one.
class HeadingMeaning {
 public:
  explicit HeadingMeaning(std::string_view heading);

  /// It can mean little else.
  bool is(Role role) const { return sure_[static_cast<int>(role)]; }
  /// Also where it could name an item, as "judge" or "weight" could.
  bool may_be(Role role) const { return possible_[static_cast<int>(role)]; }
  /// It tells of the voter or the occasion, as "timestamp" does.
  bool is_aside() const { return possible_[role_names.size()]; }
  bool is_known() const { return possible_.any(); }

 private:
  std::bitset<role_names.size() + 1> sure_, possible_;
};

/// What R and pandas write above their row names.
bool names_rows(std::string_view heading);

}  // namespace mallownet
