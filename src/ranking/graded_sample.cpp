#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "numeric/random.hpp"
#include "ranking/graded.hpp"
#include "ranking/node_counts.hpp"
#include "support/sequences.hpp"
#include "work/parallel.hpp"

// A node hands its ranks down to its children. If each left item in turn takes the j-th free rank with
// probability proportional to q^j, the set that they take has probability q^inversions / C(l, r), and so has
// that of the right items if they count from the end. Only the smaller child draws, and the larger one
// inherits what is left, so a ranking takes O(m log m) draws at most and m - 1 under Mallows.
namespace mallownet {
namespace {

// Both decoders take picks that each name the j-th of the numbers 0, 1, ... that are still free, and
// replace them by those numbers.

constexpr int few = 127;

// A pick moves up past each earlier one that it reaches. That is quadratic, but runs 16 picks at a time.
void decode_few(std::span<int> picks) {
  using Lanes = std::int8_t __attribute__((vector_size(16)));
  constexpr int lanes = sizeof(Lanes);
  std::array<std::int8_t, lanes + few + 1> bytes{};
  std::int8_t* const code = bytes.data() + lanes;
  std::fill(bytes.data(), code, few);  // No pick reaches these.
  std::ranges::copy(picks, code);
  std::array<std::int8_t, few + 1> decoded{};
  for (int first = 0; first < std::ssize(picks); first += lanes) {
    Lanes numbers;
    Lanes earlier;
    std::memcpy(&numbers, code + first, lanes);
    for (int back = 1; back < std::min<int>(first + lanes, picks.size()); ++back) {
      std::memcpy(&earlier, code + first - back, lanes);
      numbers -= numbers >= earlier;  // True is -1.
    }
    std::memcpy(&decoded[first], &numbers, lanes);
  }
  std::copy_n(decoded.begin(), picks.size(), picks.begin());
}

// By descent through a Fenwick tree of the free numbers.
void decode_many(std::span<int> picks) {
  std::vector<int> free(std::bit_ceil(picks.size()));
  const int size = int_size(free);
  for (int i = 0; i < size; ++i) free[i] = i & -i;
  for (int& pick : picks) {
    int number = 0;
    for (int step = size / 2; step > 0; step /= 2) {
      const int passed = -(pick >= free[number + step]);  // A mask, since a branch would be a coin toss.
      pick -= free[number + step] & passed;
      free[number + step] += ~passed;
      number += step & passed;
    }
    pick = number;
  }
}

// Places count along the mode: grade by grade, in reference order within each.
class Sampler {
 public:
  Sampler(const Model& model, const Chain& grades) : mode_(flattened(grades)) {
    const std::vector<Tie> ties = find_ties(model, grades);
    auto tie = ties.begin();
    int offset = 0;
    for (const Group& grade : grades) {
      std::vector<Model::Node> nodes;
      for (int k = 0; k + 1 < std::ssize(grade); ++k, ++tie)
        nodes.push_back({k + 1 - tie->left, k + tie->right, model.node(tie->node).theta});
      const Model tree = Model::tree(std::move(nodes));
      if (tree.size() > 1)
        add_paths(tree.has_one_theta() ? Model::mallows(tree.size(), tree.node(0).theta) : tree, offset);
      offset += tree.size();
    }
  }

  void draw(std::size_t begin, std::size_t end, Random random,
            const std::function<Item*(std::size_t)>& room_for) const {
    std::vector<int> rank(mode_.size());
    std::vector<int> numbers(picks_.size());
    for (std::size_t d = begin; d < end; ++d) {
      std::iota(rank.begin(), rank.end(), 0);
      std::ranges::transform(picks_, numbers.begin(), [&](const Pick& pick) { return pick.draw(random); });
      std::size_t next = 0;
      for (const Path& path : paths_) {
        const auto ranks = std::span(rank).subspan(path.first, path.size);
        const auto taken = std::span(numbers).subspan(next, path.size);
        if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
        path.size <= few ? decode_few(taken) : decode_many(taken);
        for (int& number : taken) number = ranks[number];
        for (const int r : taken) rank[picks_[next++].place] = r;
      }
      Item* const ranking = room_for(d);
      for (std::size_t place = 0; place < mode_.size(); ++place) ranking[rank[place]] = mode_[place];
    }
  }

 private:
  // One item's choice among n free ranks: a truncated geometric, by inversion.
  struct Pick {
    double mass;   // 1 - q^n
    double scale;  // -1 / theta
    int n;
    int place;
    bool from_end;

    int draw(Random& random) const {
      const double u = random.uniform() * mass;
      const double logarithm = mass > 0.01 ? std::log(1 - u) : std::log1p(-u);  // log is twice as fast.
      const int j = std::min(static_cast<int>(logarithm * scale), n - 1);
      return from_end ? n - 1 - j : j;
    }
  };

  // From a subtree's root down through the larger children. Each of its items makes a pick.
  struct Path {
    int first;
    int size;
  };

  void add_paths(const Model& tree, int offset) {
    for (std::vector<int> tops{tree.root()}; !tops.empty();) {
      int k = tops.back();
      tops.pop_back();
      Path path{offset + tree.node(k).first, tree.node(k).last + 1 - tree.node(k).first};
      for (int free = path.size; k != Model::leaf;) {
        const Model::Node& node = tree.node(k);
        const bool from_end = node.last - k < k + 1 - node.first;
        const double theta = std::max(node.theta, 1e-100);  // Uniform to the last bit, with no 0 / 0.
        for (Item item = from_end ? k + 1 : node.first; item <= (from_end ? node.last : k); ++item)
          picks_.push_back({-std::expm1(-theta * free), -1 / theta, free--, offset + item, from_end});
        if (const int smaller = from_end ? node.right : node.left; smaller != Model::leaf)
          tops.push_back(smaller);
        k = from_end ? node.left : node.right;
        if (k == Model::leaf)
          picks_.push_back({1, 0, 1, offset + (from_end ? node.first : node.last), false});
      }
      paths_.push_back(path);
    }
  }

  Ranking mode_;
  std::vector<Path> paths_;  // Each after the one that it branches off.
  std::vector<Pick> picks_;
};

}  // namespace

void draw_graded(const Model& model, const Chain& grades, std::size_t count, std::uint64_t seed,
                 const std::function<Item*(std::size_t)>& room_for,
                 const std::function<void(std::size_t)>& drawn) {
  const Sampler sampler(model, grades);
  const std::size_t share = 1 + (1 << 17) / model.size();
  parallel_for((count + share - 1) / share, [&](std::size_t s) {
    const std::size_t end = std::min((s + 1) * share, count);
    sampler.draw(s * share, end, Random(seed, s), room_for);
    if (drawn) drawn(end - s * share);
  });
}

std::vector<Ranking> graded_sample(const Model& model, const Chain& grades, std::size_t count,
                                   std::uint64_t seed, const std::function<void(std::size_t)>& drawn) {
  std::vector<Ranking> rankings(count);
  const auto room_for = [&](std::size_t d) { return (rankings[d] = Ranking(model.size())).data(); };
  draw_graded(model, grades, count, seed, room_for, drawn);
  return rankings;
}

}  // namespace mallownet
