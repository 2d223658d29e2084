#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "compile/labels.hpp"
#include "compile/layout_room.hpp"
#include "mallownet/compile.hpp"
#include "network/tables.hpp"
#include "numeric/wide.hpp"
#include "support/sequences.hpp"

namespace mallownet {

/// An integer in a network: low + the state of a variable, or the constant low.
struct Quantity {
  int variable = -1;
  int low = 0;
  int size = 1;

  static Quantity constant(int value) { return {-1, value, 1}; }
  bool is_constant() const { return variable < 0; }
  int high() const { return low + size - 1; }
  Quantity plus(int shift) const { return {variable, low + shift, size}; }
};

using Parents = std::vector<Quantity>;
using Values = std::span<const int>;

// Functions of the parents' values that several kinds of step need.
inline constexpr auto copy_of_parent = [](Values values) { return values[0]; };
inline constexpr auto sum_of_parents = [](Values values) { return values[0] + values[1]; };
inline constexpr auto is_ascending = [](Values values) { return values[0] < values[1]; };

/// The distribution of a quantity, given the values of its parents. A value outside the range arises only
/// where the evidence is broken, which an observed variable rules out, so it may go anywhere.
class TableRow {
 public:
  /// The row starts at `first` in both tables of a WideFill.
  TableRow(std::span<double> table, std::span<Wide> wide, std::size_t first, int size, int low)
      : entries_(&table[first]), wide_(wide.empty() ? nullptr : &wide[first]), size_(size), low_(low) {}

  void add(int value, double probability) const { entries_[state_of(value)] += probability; }
  [[gnu::always_inline]] void add(int value, Wide probability) const {
    if (wide_ == nullptr) return add(value, static_cast<double>(probability));
    wide_[state_of(value)] += probability;
  }
  /// Gives first, first + 1, ... probabilities in proportion to `weights`.
  void add_in_proportion(int first, std::span<const Wide> weights) const;

 private:
  int state_of(int value) const { return std::clamp(value - low_, 0, size_ - 1); }

  double* entries_;
  Wide* wide_;
  int size_;
  int low_;
};

/// The table in which function(values) has probability 1.
template <class Function>
auto certainly(Function function) {
  return [function = std::move(function)] {
    return [&function](Values values, TableRow row) { row.add(function(values), 1); };
  };
}

/// The network of one independent piece, as it is being laid out.
///
/// A table is given as `prepare`, which is called when it is filled and returns the function for its rows.
class NetworkBuilder {
 public:
  Compiled compiled;

  explicit NetworkBuilder(const LayoutRoom& room = {}) : room_(room) {}

  /// Throws LimitError unless so many more variables can follow.
  void require_room(double variables) const {
    constexpr double most_variables = 2'000'000;
    if (labels_.size() + variables > most_variables)
      throw LimitError("one piece of the network would have over 2,000,000 variables");
    room_.holding(bytes() + variables * layout_bytes::variable);
  }

  /// A hidden quantity in low..high. The rows' function takes (Values, TableRow).
  template <class Prepare>
  Quantity draw(Label label, int low, int high, const Parents& parents, Prepare prepare) {
    return low == high ? Quantity::constant(low)
                       : add_table(std::move(label), low, high, parents, std::move(prepare));
  }

  /// A hidden quantity that `function` computes from the parents' values.
  template <class Function>
  Quantity compute(Label label, int low, int high, const Parents& parents, Function function) {
    return draw(std::move(label), low, high, parents, certainly(std::move(function)));
  }

  /// An observed variable. The rows' function takes Values, and returns the probability that it holds.
  /// Where an item would otherwise have no hidden variable, `with_flag` adds one, which the observed one
  /// copies.
  template <class Prepare>
  void require(const Label& allowed, const Parents& parents, Prepare prepare, bool with_flag = false) {
    const auto rows = [prepare = std::move(prepare)] {
      return [holds = prepare()](Values values, TableRow row) mutable {
        const Wide probability = std::min<Wide>(holds(values), 1);
        row.add(0, probability);
        row.add(1, 1 - static_cast<double>(probability));
      };
    };
    if (!with_flag) return observe(add_table(allowed, 0, 1, parents, rows));
    const Quantity flag = add_table(label::flag_of(allowed), 0, 1, parents, rows);

    observe(compute(allowed, 0, 1, {flag}, copy_of_parent));
  }

  void require_order(const Label& allowed, Quantity early, Quantity late) {
    require(allowed, {early, late}, [] { return is_ascending; });
  }

  /// An observed child of `flag` for each time that it was made. The report is right if the flag is
  /// `if_right`. Without noise it is a comparison of an open network, which compile_open observes.
  void add_report(const Report& report, double noise, Quantity flag, int if_right);

  /// The queries that `options` has on this item's rank.
  void add_rank_queries(const CompileOptions& options, Item item, Quantity rank, int items);
  /// A variable for whether the item beats its rival, which it does where `first` is less than `second`.
  Query add_comparison(Item item, Item rival, Quantity first, Quantity second);

  /// The network, with its variables named.
  Compiled finish(const Vocabulary& words) && {
    for (std::size_t v = 0; v < labels_.size(); ++v)
      labels_[v].first(compiled.network.variables[v], labels_[v].second, words);
    return std::move(compiled);
  }

  double bytes() const { return layout_bytes::of(compiled.network); }
  double entries() const { return table_entries(compiled.network); }

 private:
  // A counter over the states of the parents' distinct variables, which keeps their values current.
  class RowCounter {
   public:
    explicit RowCounter(const Parents& parents);

    /// Calls visit(values) for each row. The last parent has a plain loop, since many rows are only two
    /// entries.
    template <class Visit>
    void for_each_row(Visit visit) && {
      const Values values(values_.data(), values_.size() - 1);
      int& fastest = values_[fastest_];
      const int low = fastest;
      do {
        for (int value = low, end = low + fastest_size_; value < end; ++value) fastest = value, visit(values);
      } while (advance());
    }

   private:
    bool advance() {
      for (auto digit = digits_.rbegin(); digit != digits_.rend(); ++digit) {
        const int change = digit->state + 1 < digit->size ? 1 : -digit->state;
        digit->state += change;
        for (const int parent : digit->parents) values_[parent] += change;
        if (change > 0) return true;
      }
      return false;
    }

    struct Digit {
      int size;
      int state = 0;
      std::vector<int> parents{};
    };

    std::vector<Digit> digits_;  // By place in the scope.
    std::vector<int> values_;    // And a spare one, which is the fastest if no parent can be.
    std::size_t fastest_;
    int fastest_size_ = 1;
  };

  template <class Prepare>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the label is moved.
  Quantity add_table(Label label, int low, int high, const Parents& parents, Prepare prepare) {
    const int size = high - low + 1;
    const auto fill = [=](std::span<double> table, std::span<Wide> wide) {
      auto fill_row = prepare();
      RowCounter(parents).for_each_row([=, &fill_row, first = std::size_t{0}](Values values) mutable {
        fill_row(values, TableRow(table, wide, first, size, low));
        first += size;
      });
    };
    return add_variable(std::move(label), low, size, parents, WideFill{fill});
  }

  Quantity add_variable(Label label, int low, int size, const Parents& parents, Fill fill);
  void observe(Quantity check) {
    compiled.network.variables[check.variable].states = {"holds", "fails"};
    compiled.network.observations.push_back({check.variable, 0});
  }

  std::vector<std::pair<Label, int>> labels_;  // Each label comes with its variable's lowest value.
  LayoutRoom room_;
};

/// The states of the distinct variables among `quantities`, multiplied.
double joint_states(const Parents& quantities);

}  // namespace mallownet
