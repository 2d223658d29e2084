#include "mallownet/generate.hpp"

#include <algorithm>
#include <set>

#include "io/refusal.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::testing {
namespace {

using Shape = std::multiset<std::vector<std::size_t>>;

// The sizes of each statement's groups.
Shape shape_of(const PartialOrder& order) {
  Shape shape;
  for (const Chain& chain : order.chains()) {
    std::vector<std::size_t> sizes;
    for (const Group& group : chain) sizes.push_back(group.size());
    shape.insert(sizes);
  }
  for (const Report& report : order.reports())
    for (int time = 0; time < report.count; ++time) shape.insert({1, 1});
  return shape;
}

TEST_CASE("each family has its shape") {
  const Shape three_pairs{{1, 1}, {1, 1}, {1, 1}};
  const std::pair<std::string, Shape> expected[] = {
      {"pairs", three_pairs},  {"subranking", {{1, 1, 1}}}, {"click", {{1, 3}}},
      {"twolabel", {{3, 3}}},  {"nested", three_pairs},     {"linear", {{1, 1, 1}}},
      {"local", three_pairs},  {"topk", {{1, 1, 1, 5}}},    {"ratings", {{3, 3, 2}}},
      {"survey", three_pairs}, {"noisy", three_pairs},      {"chains", {{1, 1, 1}, {1, 1, 1}, {1, 1}}}};
  CHECK(std::size(expected) == evidence_families().size());
  for (const auto& [family, shape] : expected)
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
      const PartialOrder order = generate_problem(family, 8, 3, seed).evidence;
      CHECK(shape_of(order) == shape);
    }
}

TEST_CASE("nested pairs nest, linear ones follow the reference, and local ones are near") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const auto span_of = [](const Chain& pair) {
      return std::pair<Item, Item>(std::minmax(pair[0][0], pair[1][0]));
    };
    const auto nested = generate_problem("nested", 30, 2, seed).evidence.chains();
    CHECK((span_of(nested[0]).first < span_of(nested[1]).first) ==
          (span_of(nested[0]).second > span_of(nested[1]).second));
    const Chain linear = generate_problem("linear", 30, 6, seed).evidence.chains()[0];
    CHECK((std::ranges::is_sorted(linear) || std::ranges::is_sorted(linear, std::greater())));
    const Problem local = generate_problem("local", 30, 20, seed);
    for (const Chain& pair : local.evidence.chains()) CHECK(span_of(pair).second - span_of(pair).first <= 6);
  }
}

TEST_CASE("a seed and an index fix the problem") {
  const auto draw = [](int seed, int index) {
    return format_problem(generate_problem("pairs", 50, 5, seed, index));
  };
  CHECK(draw(1, 0) == draw(1, 0));
  CHECK(std::set{draw(1, 0), draw(1, 1), draw(2, 0), draw(2, 1)}.size() == 4);
}

TEST_CASE("the largest size is drawn, and the next refused") {
  CHECK(generate_problem("survey", 10, 45, 1).evidence.grades().value_or(Chain{}).size() == 10);
  CHECK(generate_problem("local", 10, 39, 1).evidence.chains().size() == 39);
  check_refusal([] { generate_problem("local", 10, 40, 1); }, "a size from 1 to 39");
  check_refusal([] { generate_problem("pairs", 9, 5, 1); }, "a size from 1 to 4");
  check_refusal([] { generate_problem("top-k", 9, 5, 1); }, "did you mean \"topk\"?");
}

}  // namespace
}  // namespace mallownet::testing
