#pragma once

#include "mallownet/compile.hpp"

namespace mallownet {

/// Puts networks side by side in one: those of a model's pieces, or of a mixture's clusters.
class NetworkJoiner {
 public:
  Compiled whole;

  /// The part's variables follow those so far, and its item i is the whole's items[i]. Placements and the
  /// pieces' summaries keep their item numbers.
  void add(Compiled part, std::span<const Item> items);

  Compiled finish(Encoding encoding) &&;

 private:
  int peak_width_ = 0;
};

/// Splits a problem into its independent pieces, and joins their networks. The model is no mixture.
Compiled compile_pieces(const Problem& problem, const CompileOptions& options, const Resources& resources);

}  // namespace mallownet
