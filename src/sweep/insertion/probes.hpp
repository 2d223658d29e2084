#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "mallownet/inference.hpp"
#include "sweep/insertion/program.hpp"
#include "sweep/range.hpp"

// MARGINALS. A probe is one more bound, last in each pattern, that follows a single item. Each item x gets
// one pass with a probe on it, from its own step to the end, where the probe is x's rank. The stages do not
// depend on which item that is.
//
// Two items keep the order that they get at the step that joins their lists. So the probability that an old
// item x and a new item y invert is
//
//     backward . finish(the layer with a probe on x, the merged layer with a probe on y) / P(evidence),
//
// where `finish` is the step with one more check, and `backward` the plain backward layer after it. That is
// linear in x's layer. So a merge takes one transposed pass for each y, and then a dot product for each pair.
// A single new item has no layer of its own, and there each x runs `finish` forwards, which stores nothing.
namespace mallownet {

/// Places in a query's list of items. Those of an interval of items are adjacent.
struct RowRange {
  int begin = 0;
  int end = 0;

  int count() const { return end - begin; }
};

/// The passes through one step. Those that the query does not need are empty. Each takes one list as its
/// layer, and the other, if the step merges, as its only end.
struct ProbeStep {
  int branch = -1;  ///< The one that it merges, if any.
  RowRange old_rows{};
  RowRange new_rows{};
  std::vector<Stage> plain{};
  std::vector<Stage> start{};     ///< It puts a probe on one of the step's own items.
  bool start_is_flipped = false;  ///< Then the merged list is the layer, and the old list the end.
  std::vector<Stage> carry{};     ///< It carries a probe on an old item.
  std::vector<Stage> finish{};    ///< It takes both probes, which must invert, into the plain layer.
};

struct ProbeProgram {
  Plan plan;
  std::deque<Step> variants{};  ///< What the stages refer to.
  std::vector<std::vector<ProbeStep>> branches{};
  int widest = 0;
  Cost cost{};              ///< If it is past the limit, the rest may be incomplete.
  double shared_bytes = 0;  ///< The part of that memory which all threads share.
  double plan_bytes = 0;
};

/// `query` lists its items.
std::shared_ptr<const ProbeProgram> make_probe_program(const SweepInput& input, const MarginalQuery& query);

}  // namespace mallownet
