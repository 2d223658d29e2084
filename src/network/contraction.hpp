#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <list>
#include <span>
#include <utility>
#include <vector>

#include "mallownet/resources.hpp"
#include "support/sequences.hpp"

// The one operation of a junction tree: multiply some tables, and sum or maximise variables out.
namespace mallownet {

struct Axis {
  int variable;
  int size;
  std::size_t stride = 0;
};

/// Observed variables have no axis: they are part of `origin`, so evidence copies nothing.
template <class Scalar>
struct ScaledTable {
  std::vector<Axis> axes{};  ///< Slowest first.
  std::size_t origin = 0;
  std::vector<Scalar> values{};
  Scalar peak = 0;     ///< The largest value. Products are taken of values / peak.
  double density = 1;  ///< The share of values that are not 0.

  std::size_t stride_of(int variable) const {
    const auto axis = std::ranges::find(axes, variable, &Axis::variable);
    return axis == axes.end() ? 0 : axis->stride;
  }

  void measure() {
    std::size_t positive = 0;
    std::array<Scalar, 4> largest{};  // Several, so that no comparison waits for the one before.
    for (std::size_t i = 0; i < values.size(); i += largest.size())
      for (std::size_t lane = 0; lane < largest.size() && i + lane < values.size(); ++lane) {
        positive += values[i + lane] > Scalar() ? 1 : 0;
        largest[lane] = std::max(largest[lane], values[i + lane]);
      }
    peak = std::ranges::max(largest);
    density = static_cast<double>(positive) / values.size();
  }
};

/// Walks the joint states of some tables' variables. Each table is multiplied in at the outermost loop that
/// knows all its variables, and a 0 there skips the loops inside. So the sparsest tables' variables go
/// outermost, which makes a deterministic table cost its nonzeros rather than its size. The innermost
/// variables form one block with precomputed offsets, so that small domains still give long loops.
template <class Scalar, class Add>
class Contraction {
 public:
  using Operands = std::vector<const ScaledTable<Scalar>*>;

  /// It advances the budget by cells, every million or so.
  Contraction(Operands operands, std::span<const int> kept, const Budget& budget)
      : operands_(std::move(operands)), budget_(budget) {
    combine_small_operands();
    const std::size_t sparse_axes = order_axes();
    lay_out_result(kept);
    lay_out_loops(sparse_axes);
  }

  ScaledTable<Scalar> run() && {
    Scalar weight = 1;
    for (const ScaledTable<Scalar>* operand : operands_) {
      offsets_.push_back(operand->origin);
      if (operand->axes.empty()) weight *= operand->values[operand->origin];
      weight /= operand->peak;
    }
    walk(0, weight, 0);
    budget_.advance(unreported_cells_);
    result_.measure();
    return std::move(result_);
  }

 private:
  static constexpr double most_combined_cells = 1 << 16;

  struct Move {
    std::size_t operand;
    std::size_t stride;
    bool completes;  // This is the operand's innermost loop.
  };
  struct Loop {
    int size;
    std::size_t result_stride;
    std::vector<Move> moves{};
  };
  struct Gather {
    std::size_t operand;
    std::vector<std::size_t> offsets;
  };

  /// Adds the table's variables to `variables`, and returns by what factor their joint states grow.
  static double extend(std::vector<int>& variables, const ScaledTable<Scalar>& table) {
    double growth = 1;
    for (const Axis& axis : table.axes)
      if (!contains(variables, axis.variable)) {
        variables.push_back(axis.variable);
        growth *= axis.size;
      }
    return growth;
  }

  /// Tables that span only a small part of the clique are multiplied beforehand, and then count as one.
  void combine_small_operands() {
    std::vector<int> variables;
    double cells = 1;
    for (const ScaledTable<Scalar>* operand : operands_) cells *= extend(variables, *operand);
    if (cells < 4096 || operands_.size() < 3) return;
    std::ranges::stable_sort(operands_, {},
                             [](const ScaledTable<Scalar>* table) { return table->values.size(); });
    for (Operands left = std::exchange(operands_, {}); !left.empty();) {
      Operands group;
      double group_cells = 1;
      variables.clear();
      std::erase_if(left, [&](const ScaledTable<Scalar>* operand) {
        std::vector<int> joined = variables;
        const double joined_cells = group_cells * extend(joined, *operand);
        if (!group.empty() && joined_cells > std::min(cells / 8, most_combined_cells)) return false;
        group.push_back(operand);
        group_cells = joined_cells;
        variables = std::move(joined);
        return true;
      });
      if (group.size() > 1) {
        combined_.push_back(Contraction(group, variables, Budget()).run());
        combined_.back().peak = 1;  // Its operands' peaks are already divided out.
      }
      operands_.push_back(group.size() > 1 ? &combined_.back() : group[0]);
    }
  }

  /// Returns how many of the axes belong to sparse tables.
  std::size_t order_axes() {
    const auto rank =
        [](const ScaledTable<Scalar>* table) {  // Sparse ones by size, then the others from the largest.
          const double size = table->values.size();
          return is_sparse(*table) ? std::pair(0, size) : std::pair(1, -size);
        };
    std::ranges::stable_sort(operands_, {}, rank);
    std::size_t sparse_axes = 0;
    for (const ScaledTable<Scalar>* operand : operands_) {
      std::vector<Axis> fresh;
      for (const Axis& axis : operand->axes)
        if (std::ranges::find(axes_, axis.variable, &Axis::variable) == axes_.end()) fresh.push_back(axis);
      // The largest dense table stays innermost, where it is read in order.
      axes_.insert(axes_.begin() + sparse_axes, fresh.begin(), fresh.end());
      if (is_sparse(*operand)) sparse_axes = axes_.size();
    }
    return sparse_axes;
  }

  static bool is_sparse(const ScaledTable<Scalar>& table) { return table.density < 0.1; }

  void lay_out_result(std::span<const int> kept) {
    for (const Axis& axis : axes_)
      if (contains(kept, axis.variable)) result_.axes.push_back(axis);
    std::size_t cells = 1;
    for (auto axis = result_.axes.rbegin(); axis != result_.axes.rend(); ++axis) {
      axis->stride = cells;
      cells *= axis->size;
    }
    result_.values.resize(cells);
  }

  void lay_out_loops(std::size_t sparse_axes) {
    std::size_t outer = axes_.size();
    std::size_t block = 1;
    while (outer > 0 && block < (outer > sparse_axes ? 256 : 16) &&
           (block == 1 || block * axes_[outer - 1].size <= 4096))
      block *= axes_[--outer].size;
    const std::span<const Axis> inner = std::span(axes_).subspan(outer);

    for (const Axis& axis : std::span(axes_).first(outer))
      loops_.push_back({axis.size, result_.stride_of(axis.variable)});
    for (std::size_t t = 0; t < operands_.size(); ++t) {
      Move* last = nullptr;
      for (std::size_t depth = 0; depth < outer; ++depth)
        if (const std::size_t stride = operands_[t]->stride_of(axes_[depth].variable))
          last = &loops_[depth].moves.emplace_back(Move{t, stride, false});
      if (std::vector<std::size_t> offsets = block_offsets(*operands_[t], inner); offsets.back() > 0) {
        gathers_.push_back({t, std::move(offsets)});
      } else if (last != nullptr) {
        last->completes = true;
      }
    }
    scatter_ = block_offsets(result_, inner);
    products_.resize(block);
  }

  static std::vector<std::size_t> block_offsets(const ScaledTable<Scalar>& table,
                                                std::span<const Axis> inner) {
    std::vector<std::size_t> offsets{0};
    for (std::size_t a = inner.size(); a-- > 0;) {
      const std::size_t stride = table.stride_of(inner[a].variable);
      const std::size_t faster = offsets.size();
      offsets.resize(faster * inner[a].size);
      for (std::size_t i = faster; i < offsets.size(); ++i) offsets[i] = offsets[i - faster] + stride;
    }
    return offsets;
  }

  void walk(std::size_t depth, Scalar weight, std::size_t result_offset) {
    if (depth == loops_.size()) return add_block(weight, result_.values.data() + result_offset);
    const Loop& loop = loops_[depth];
    for (int state = 0; state < loop.size; ++state) {
      Scalar product = weight;
      for (const Move& move : loop.moves)
        if (move.completes) product *= operands_[move.operand]->values[offsets_[move.operand]];
      if (product != Scalar()) walk(depth + 1, product, result_offset + state * loop.result_stride);
      for (const Move& move : loop.moves) offsets_[move.operand] += move.stride;
    }
    for (const Move& move : loop.moves) offsets_[move.operand] -= loop.size * move.stride;
  }

  void add_block(Scalar weight, Scalar* result) {
    const std::size_t block = products_.size();
    Scalar* const products = products_.data();
    if (gathers_.empty()) products[0] = weight;
    for (const Gather& gather : gathers_) {
      const Scalar* values = operands_[gather.operand]->values.data() + offsets_[gather.operand];
      const std::size_t* offsets = gather.offsets.data();
      if (&gather == gathers_.data()) {
        for (std::size_t i = 0; i < block; ++i) products[i] = weight * values[offsets[i]];
      } else {
        for (std::size_t i = 0; i < block; ++i) products[i] *= values[offsets[i]];
      }
    }
    if (scatter_.back() == 0) {
      Scalar total = *result;
      for (std::size_t i = 0; i < block; ++i) total = Add()(total, products[i]);
      *result = total;
    } else {
      for (std::size_t i = 0; i < block; ++i) result[scatter_[i]] = Add()(result[scatter_[i]], products[i]);
    }
    if ((unreported_cells_ += block) > 1e6) budget_.advance(std::exchange(unreported_cells_, 0));
  }

  Operands operands_;
  std::list<ScaledTable<Scalar>> combined_;
  const Budget& budget_;
  std::vector<Axis> axes_;  // Outermost first.
  std::vector<Loop> loops_;
  std::vector<Gather> gathers_;
  std::vector<std::size_t> scatter_;
  std::vector<std::size_t> offsets_;
  std::vector<Scalar> products_;
  double unreported_cells_ = 0;
  ScaledTable<Scalar> result_;
};

}  // namespace mallownet
