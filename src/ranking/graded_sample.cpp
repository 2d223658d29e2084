#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "numeric/random.hpp"
#include "ranking/graded.hpp"
#include "ranking/node_counts.hpp"
#include "support/parallel.hpp"

// A node hands its ranks down to its children. If each left item in turn takes the j-th free rank with
// probability proportional to q^j, the set that they take has probability q^inversions / C(l, r), and so has
// that of the right items if they count from the end. Only the smaller child draws, and the larger one
// inherits what is left, so a ranking takes O(m log m) draws at most and m - 1 under Mallows.
namespace mallownet {
namespace {

// An ascending list that gives up its j-th element in logarithmic time: short blocks under a Fenwick tree.
class FreeRanks {
 public:
  void assign(std::span<const int> ranks) {
    ranks_.assign(ranks.begin(), ranks.end());
    const int count = static_cast<int>(ranks.size());
    const int blocks = static_cast<int>(std::bit_ceil((ranks.size() + block - 1) / block));
    taken_.assign(blocks, 0);
    sums_.resize(blocks);
    for (int b = 1; b < blocks; ++b)
      sums_[b] = std::min(b * block, count) - std::min((b & (b - 1)) * block, count);
  }

  int take(int j) {
    int b = 0;
    for (int step = static_cast<int>(sums_.size()) / 2; step > 0; step /= 2) {
      if (int& sum = sums_[b + step]; j < sum) {
        --sum;
      } else {
        j -= sum;
        b += step;
      }
    }
    int* const first = &ranks_[b * block + taken_[b]++];
    const int rank = first[j];
    std::copy_backward(first, first + j, first + j + 1);
    return rank;
  }

 private:
  static constexpr int block = 512;
  std::vector<int> ranks_;
  std::vector<int> taken_;
  std::vector<int> sums_;
};

// Places count along the mode: grade by grade, in reference order within each.
class Sampler {
 public:
  Sampler(const Model& model, const Chain& grades) : mode_(graded_mode(grades)) {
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

  void draw(std::span<Ranking> rankings, Random random) const {
    std::vector<int> rank(mode_.size());
    FreeRanks free;
    for (Ranking& ranking : rankings) {
      std::iota(rank.begin(), rank.end(), 0);
      auto pick = picks_.begin();
      for (const Path& path : paths_) {
        const auto ranks = std::span(rank).subspan(path.first, path.size);
        if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
        free.assign(ranks);
        for (int left = path.size; left > 1; --left, ++pick)
          rank[pick->place] = free.take(pick->draw(left, random));
        rank[path.leaf] = free.take(0);
      }
      ranking.resize(mode_.size());
      for (std::size_t place = 0; place < mode_.size(); ++place) ranking[rank[place]] = mode_[place];
    }
  }

 private:
  // One item's choice among n free ranks: a truncated geometric, by inversion.
  struct Pick {
    double mass;   // 1 - q^n
    double scale;  // -1 / theta
    int place;
    bool from_end;

    int draw(int n, Random& random) const {
      const double u = random.uniform() * mass;
      const double logarithm = mass > 0.01 ? std::log(1 - u) : std::log1p(-u);  // log is twice as fast.
      const int j = std::min(static_cast<int>(logarithm * scale), n - 1);
      return from_end ? n - 1 - j : j;
    }
  };

  // From a subtree's root down through the larger children. Each item but the leaf makes a pick.
  struct Path {
    int first;
    int size;
    int leaf;
  };

  void add_paths(const Model& tree, int offset) {
    for (std::vector<int> tops{tree.root()}; !tops.empty();) {
      int k = tops.back();
      tops.pop_back();
      Path path{offset + tree.node(k).first, tree.node(k).last + 1 - tree.node(k).first, 0};
      for (int free = path.size; k != Model::leaf;) {
        const Model::Node& node = tree.node(k);
        const bool from_end = node.last - k < k + 1 - node.first;
        const double theta = std::max(node.theta, 1e-100);  // Uniform to the last bit, with no 0 / 0.
        for (Item item = from_end ? k + 1 : node.first; item <= (from_end ? node.last : k); ++item)
          picks_.push_back({-std::expm1(-theta * free--), -1 / theta, offset + item, from_end});
        if (const int smaller = from_end ? node.right : node.left; smaller != Model::leaf)
          tops.push_back(smaller);
        path.leaf = offset + (from_end ? node.first : node.last);
        k = from_end ? node.left : node.right;
      }
      paths_.push_back(path);
    }
  }

  Ranking mode_;
  std::vector<Path> paths_;  // Each after the one that it branches off.
  std::vector<Pick> picks_;
};

}  // namespace

std::vector<Ranking> graded_sample(const Model& model, const Chain& grades, std::size_t count,
                                   std::uint64_t seed) {
  const Sampler sampler(model, grades);
  const std::size_t share = 1 + (1 << 17) / model.size();
  std::vector<Ranking> rankings(count);
  parallel_for((count + share - 1) / share, [&](std::size_t s) {
    sampler.draw(std::span(rankings).subspan(s * share, std::min(share, count - s * share)), Random(seed, s));
  });
  return rankings;
}

}  // namespace mallownet
