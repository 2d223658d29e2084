#pragma once

#include <boost/core/noncopyable.hpp>
#include <utility>
#include <vector>

#include "support/large_pages.hpp"

namespace mallownet {

/// The cells of a LayerLayout. Any beyond it are stale.
template <class S>
using Layer = std::vector<S, LargePages<S>>;

/// Makes room for so many cells, and may lose those that were there.
template <class S>
S* fit_layer(Layer<S>& layer, std::size_t cells) {
  if (layer.capacity() < cells) layer = Layer<S>();
  if (layer.size() < cells) layer.resize(cells);
  return layer.data();
}

/// A buffer that this thread has used before, if there is one. A data set takes thousands of short sweeps,
/// and fresh memory costs more to map and clear than a pass over it does.
template <class S>
class Borrowed : boost::noncopyable {
 public:
  Layer<S> layer;

  Borrowed() {
    if (spares().empty()) return;
    layer = std::move(spares().back());
    spares().pop_back();
  }
  ~Borrowed() {
    constexpr std::size_t most_bytes_kept = 100'000'000;
    std::size_t cells = layer.capacity();
    for (const Layer<S>& spare : spares()) cells += spare.capacity();
    if (cells * sizeof(S) <= most_bytes_kept) spares().push_back(std::move(layer));
  }

 private:
  static std::vector<Layer<S>>& spares() {
    thread_local std::vector<Layer<S>> kept;
    return kept;
  }
};

}  // namespace mallownet
