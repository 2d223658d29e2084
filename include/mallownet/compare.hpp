#pragma once

#include <optional>

#include "mallownet/compile.hpp"
#include "mallownet/dataset.hpp"
#include "mallownet/treewidth.hpp"

namespace mallownet {

/// One network, laid out and measured as it would be exported. No table is filled.
struct MeasuredNetwork {
  Encoding encoding = Encoding::automatic;
  Compiled compiled{};
  std::optional<WidthReport> width{};  ///< Nothing if it is past a limit.
  std::string refusal{};               ///< Why not.
};

/// First under options.encoding, which throws if it is past a limit, and then under insertion, selection and
/// paper. They share the search's effort.
std::vector<MeasuredNetwork> compare_encodings(const Problem& problem, const CompileOptions& options = {},
                                               const WidthOptions& search = {},
                                               const Resources& resources = {});

/// One for each row of a data set, which meets the model by name. Of each `compiled`, only `pieces` is kept.
std::vector<MeasuredNetwork> compare_rows(const Model& model, const Dataset& data,
                                          const CompileOptions& options = {}, const WidthOptions& search = {},
                                          const Resources& resources = {});

}  // namespace mallownet
