#pragma once

#include "mallownet/inference.hpp"
#include "plan/plan.hpp"
#include "sweep/range.hpp"
#include "work/job.hpp"

// Answers by the insertion sweep. The relations have no grades.
//
// THE MODEL AS INSERTIONS. A Mallows ranking can be built by inserting the items in reference order. An item
// that joins t others takes slot s = 0..t, passes t - s earlier items, and so has weight q^(t-s) / [t+1].
// Insertions never reorder the items that are in, so a comparison is settled when its second item arrives.
//
// THE STATE. All that the future needs of the list is where the items are that still wait for a comparison.
// Their positions are the plan's bounds. A layer holds a weight for each placement of the bounds: the
// probability of that placement, together with every comparison settled so far. The last layer has no bounds,
// and its one weight is P(evidence).
//
// PATTERNS. A layer over w bounds is not stored as a w-dimensional array, most of which would be impossible.
// The distinct items under the bounds are called marks, in the order of the list, and a pattern says which
// mark each bound is on. The marks cut the list into gaps. A comparison only says which gaps the new item may
// take, so the evidence allows or forbids whole patterns, and within one, every ascending tuple of positions
// is possible. Each pattern therefore owns a dense block (simplex.hpp), and an insertion is a few moves from
// block to block (patterns.hpp). A move takes a range of gaps, may mark the new item, and sums out the marks
// that are no longer needed (stencil.hpp, mark_kernels.hpp). None of this depends on q.
//
// EXAMPLE. Items a, b, c with q = 1/2, and the evidence c > a.
//
//     insert   pattern   block, by the mark's position   move
//     a        a on 0    [1]                             mark the item
//     b        a on 0    [2/3, 1/3]                      gap 1 keeps a at 0; gap 0 pushes it
//     c        none      [5/21]                          gap 0 only; sum the mark out
//
// The slots of c weigh 1/7, 2/7 and 4/7. Above a at position 0 lies one slot, and at position 1 lie two, so
// P(c > a) = 2/3 * 1/7 + 1/3 * 3/7 = 5/21.
//
// REPORTS. An item with a report to come is a mark of its own. The gap that its rival takes then says whether
// the report is wrong, so a report forbids no move, but weighs some by r (ranking/reports.hpp).
//
// EARLY ITEMS. Under Mallows an item may go in ahead of its turn (plan/early_items.cpp). It stays marked
// until the list has grown up to it. Suppose that e such items lie beyond a new item in the reference, and
// that the new item overtakes k of them. The weight of its slot counts the other e - k as inversions, when in
// truth those k are. So the gap's slots get the factor q^k / q^(e-k) = q^2k / q^e.
//
// backward.hpp derives the gradient from this, and probes.hpp the marginals.
namespace mallownet {

Job<double> insertion_probability(const SweepInput& input);

Job<Gradient> insertion_gradient(const SweepInput& input);

Job<std::vector<Ranking>> insertion_draws(const SweepInput& input, const DrawRequest& request);

/// `query` lists its items.
Job<Marginals> insertion_marginals(const SweepInput& input, const MarginalQuery& query);

}  // namespace mallownet
