#include "mallownet/solve.hpp"

#include <fmt/format.h>

#include <array>
#include <cfenv>
#include <numeric>

#include "network/contraction.hpp"
#include "network/elimination.hpp"
#include "network/junction_tree.hpp"
#include "network/tables.hpp"
#include "numeric/semiring.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"

// Each table carries one scale factor, and the work is done in plain doubles. That is exact unless entries of
// one table lie too far apart, which the processor's underflow flag tells. Then it is all done again in Wide.
namespace mallownet {
namespace {

struct Larger {
  template <class Scalar>
  Scalar operator()(Scalar a, Scalar b) const {
    return std::max(a, b);
  }
};

template <class Scalar>
class Propagation {
 public:
  Propagation(const Network& network, std::span<const Bucket> tree, Task task, std::size_t summed,
              const Resources& resources)
      : network_(network),
        tree_(tree),
        task_(task),
        summed_(summed),
        states_(fixed_states(network)),
        inputs_(tree.size()),
        messages_(tree.size()),
        budget_(resources, passes() * cells()) {
    const double each = std::is_same_v<Scalar, double> ? costs::clique_cell : costs::wide_clique_cell;
    resources.require(
        {passes() * cells() * each, sizeof(Scalar) * peak_entries(network, tree, task == Task::probability)},
        fmt::format("the junction tree of {} cells", show_count(cells())));
  }

  /// Throws OutOfRange if the range of the scalar is too small.
  Solution run() {
    Solution solution{collect()};
    if (solution.log_probability == -HUGE_VAL) return solution;
    if (task_ == Task::marginals) solution.marginals = distribute();
    if (task_ >= Task::most_probable) solution.assignment = trace_back();
    return solution;
  }

 private:
  using Potential = ScaledTable<Scalar>;
  using Operands = std::vector<const Potential*>;

  double cells() const {
    double sum = 0;
    for (const Bucket& bucket : tree_) sum += clique_cells(network_, bucket);
    return sum;
  }

  int passes() const { return task_ == Task::marginals ? 2 : 1; }

  Potential load(const Factor& factor) const {
    Potential table;
    if constexpr (std::is_same_v<Scalar, double>) {
      fill_table(network_, factor, table.values);
    } else {
      std::vector<double> entries;
      fill_table(network_, factor, entries);
      table.values.assign(entries.begin(), entries.end());
    }
    std::size_t stride = table.values.size();
    for (int variable : factor.scope) {
      const int size = network_.variables[variable].size;
      stride /= size;
      if (states_[variable] == hidden) {
        table.axes.push_back({variable, size, stride});
      } else {
        table.origin += stride * states_[variable];
      }
    }
    table.measure();
    return table;
  }

  template <class Add = std::plus<>>
  Potential contract(const Operands& operands, std::span<const int> kept) const {
    return within_range([&] { return Contraction<Scalar, Add>(operands, kept, budget_).run(); });
  }

  template <class Work>
  static Potential within_range(Work work) {
    constexpr int range_faults = FE_UNDERFLOW | FE_OVERFLOW;
    if (std::fetestexcept(range_faults) != 0) std::feclearexcept(range_faults);
    Potential result = work();
    if (std::is_same_v<Scalar, double> && std::fetestexcept(range_faults) != 0) throw OutOfRange();
    return result;
  }

  Operands operands_of(std::size_t b) const {
    Operands operands;
    for (const Potential& table : inputs_[b]) operands.push_back(&table);
    for (int child : tree_[b].children) operands.push_back(&messages_[child]);
    return operands;
  }

  /// Sends messages up to the roots, and returns the logarithm of the total.
  double collect() {
    Wide total = 1;
    for (const Factor& factor : network_.factors)
      if (std::ranges::none_of(factor.scope, [&](int v) { return states_[v] == hidden; })) {
        const Potential constant = load(factor);
        total *= constant.values[constant.origin];
      }
    for (std::size_t b = 0; b < tree_.size() && total != Wide(); ++b) {
      const Bucket& bucket = tree_[b];
      for (int f : bucket.factors) inputs_[b].push_back(load(network_.factors[f]));
      if (bucket.factors.empty() && bucket.children.empty())
        inputs_[b].push_back(load(table_of_ones({bucket.variable})));
      for (const Potential& table : inputs_[b]) total *= table.peak;
      if (total == Wide()) break;
      messages_[b] = b >= summed_ ? contract<Larger>(operands_of(b), bucket.separator)
                                  : contract(operands_of(b), bucket.separator);
      total *= messages_[b].peak;
      if (task_ != Task::probability) continue;
      inputs_[b].clear();
      for (int child : bucket.children) messages_[child] = {};
    }
    return log(total);
  }

  /// Replaces each bucket's message up by its parent's message down, from the roots.
  std::vector<std::vector<double>> distribute() {
    std::vector<std::vector<double>> marginals(states_.size());
    for (std::size_t v = 0; v < states_.size(); ++v) {
      marginals[v].resize(network_.variables[v].size);
      if (states_[v] != hidden) marginals[v][states_[v]] = 1;
    }
    for (std::size_t b = tree_.size(); b-- > 0;) {
      const Bucket& bucket = tree_[b];
      Operands operands = operands_of(b);
      operands.push_back(&messages_[b]);
      Potential belief;
      if (bucket.children.size() > 2) {  // Multiply once, rather than once for each child.
        std::vector<int> clique = bucket.separator;
        clique.push_back(bucket.variable);
        belief = contract(operands, clique);
        operands = {&belief};
      }
      std::vector<Potential> shared;
      for (int child : bucket.children) shared.push_back(contract(operands, tree_[child].separator));
      if (!shared.empty()) operands = {&shared.front()};
      normalise(contract(operands, {&bucket.variable, 1}), marginals[bucket.variable]);
      for (std::size_t c = 0; c < shared.size(); ++c) divide(std::move(shared[c]), bucket.children[c]);
      inputs_[b].clear();
      messages_[b] = {};
    }
    return marginals;
  }

  /// The belief on a child's separator holds the child's own message, so that is divided out, with 0/0 = 0.
  void divide(Potential shared, int child) {
    const Potential inverse = within_range([&] {
      Potential table = std::move(messages_[child]);
      for (Scalar& value : table.values)
        if (value != Scalar()) value = table.peak / value;
      table.peak = 1;
      return table;
    });
    messages_[child] = contract({&shared, &inverse}, tree_[child].separator);
  }

  static void normalise(const Potential& table, std::span<double> marginal) {
    const Scalar sum = std::accumulate(table.values.begin(), table.values.end(), Scalar());
    for (std::size_t s = 0; s < marginal.size(); ++s)
      marginal[s] = static_cast<double>(table.values[s] / sum);
  }

  std::vector<int> trace_back() const {
    std::vector<int> assignment = states_;
    for (std::size_t b = tree_.size(); b-- > summed_;) {
      const int variable = tree_[b].variable;
      std::vector<Wide> products(network_.variables[variable].size, 1.0);
      assignment[variable] = 0;
      for (const Potential* table : operands_of(b)) {
        std::size_t offset = table->origin;
        for (const Axis& axis : table->axes) offset += axis.stride * assignment[axis.variable];
        const std::size_t stride = table->stride_of(variable);
        for (std::size_t s = 0; s < products.size(); ++s) products[s] *= table->values[offset + s * stride];
      }
      assignment[variable] = static_cast<int>(std::ranges::max_element(products) - products.begin());
    }
    return assignment;
  }

  const Network& network_;
  std::span<const Bucket> tree_;
  Task task_;
  std::size_t summed_;  // The buckets before this one are summed out, and the others maximised.
  std::vector<int> states_;
  std::vector<std::vector<Potential>> inputs_;
  std::vector<Potential> messages_;
  Budget budget_;
};

}  // namespace

std::string_view name_of(Task task) {
  return std::array{"PR", "MAR", "MPE", "MMAP"}.at(static_cast<std::size_t>(task));
}

Solution solve(const Network& network, Task task, const Resources& resources,
               std::span<const int> known_order, std::span<const int> queries) {
  std::vector<int> order = search_orders(network, {known_order}).cheapest.order;
  // A sum and a maximum do not commute, so the variables that are maximised go last.
  std::vector<bool> is_summed(network.variables.size(), task != Task::most_probable);
  if (task == Task::marginal_map)
    for (const int variable : queries) is_summed.at(variable) = false;
  const std::size_t summed =
      std::stable_partition(order.begin(), order.end(), [&](int v) -> bool { return is_summed[v]; }) -
      order.begin();
  const std::vector<Bucket> tree = junction_tree(network, order);
  Solution solution;
  try {
    solution = Propagation<double>(network, tree, task, summed, resources).run();
  } catch (const OutOfRange&) {
    solution = Propagation<Wide>(network, tree, task, summed, resources).run();
  }
  for (std::size_t v = 0; v < solution.assignment.size(); ++v)
    if (is_summed[v]) solution.assignment[v] = hidden;
  return solution;
}

}  // namespace mallownet
