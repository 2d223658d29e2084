#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "plan/census.hpp"
#include "support/sequences.hpp"
#include "sweep/selection/tiling.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// What a pass takes for each ideal of the whole lattice.
struct Usage {
  double seconds = 0;
  double cells = 0;
  double index_bytes = 0;
};

// Items that follow each other in the Hasse diagram, at the bits low..high.
struct Strand {
  int low;
  int high;
  double gain = 0;  // ln of how many times fewer ideals there are without it.

  double cells() const { return high - low + 2; }
};

// Estimates the cost of a tile from a sample of the ideals. An ideal that shares its row with n - 1 others is
// charged 1 / n of the row's cost.
class TileChooser {
 public:
  TileChooser(const Model& model, const Lattice& whole, const Census& census, std::span<const Report> reports)
      : whole_(whole),
        sets_(whole.sets()),
        ideals_(census.ideals),
        count_(int_size(census.samples) / sets_.words),
        samples_(census.samples) {
    for (int k = 0; k + 1 < model.size() && !model.is_tied(); ++k)
      nodes_passed_ += (model.node(k).last - k) / 2.0 / model.size();
    if (!reports.empty())
      nodes_passed_ += std::bit_width(unsigned(std::ranges::max(reports, {}, &Report::count).count));
    best_.resize(whole.size());
    usage_ = usage_of(Tile(whole, best_));
  }

  // Loose items fill a small tile well. Long chains suit a narrow order, where a row needs only part of the
  // tile.
  void search() {
    std::vector<Strand> strands = candidates();
    std::ranges::stable_sort(strands, std::greater(),
                             [](const Strand& s) { return s.gain / std::log(s.cells()); });
    grow(strands);
    std::erase_if(strands, [](const Strand& s) { return s.low == s.high; });
    std::ranges::stable_sort(strands, std::greater(), &Strand::gain);
    grow(strands);
  }

  const std::vector<bool>& best() const { return best_; }
  const Usage& usage() const { return usage_; }

 private:
  const Word* sample(int s) const { return &samples_[std::size_t{1} * s * sets_.words]; }

  double gain_of(const Strand& strand) const {
    double shares = 0;
    std::vector<Word> picked(sets_.words);
    for (int s = 0; s < count_; ++s) {
      std::copy_n(sample(s), sets_.words, picked.begin());
      int bit = strand.low;
      while (bit <= strand.high && !SetOps::has(picked.data(), bit)) ++bit;
      for (; bit <= strand.high && !sets_.meet(whole_.losers(whole_.item(bit)), picked.data()); ++bit)
        SetOps::flip(picked.data(), bit);
      int states = 1;
      for (; --bit >= strand.low && whole_.is_unblocked(whole_.item(bit), picked.data()); ++states)
        SetOps::flip(picked.data(), bit);
      shares += 1.0 / states;
    }
    return std::log(count_ / shares);
  }

  std::vector<Strand> candidates() const {
    std::vector<Strand> strands;
    for (int low = 0, bit = 0; bit < whole_.size(); ++bit) {
      strands.push_back({bit, bit});
      if (bit + 1 < whole_.size() && SetOps::has(whole_.winners(whole_.item(bit)), bit + 1)) continue;
      if (low < bit) strands.push_back({low, bit});
      low = bit + 1;
    }
    for (Strand& strand : strands) strand.gain = gain_of(strand);
    return strands;
  }

  // Adds each strand in turn to the inner items if that saves time, and stops after a few that do not.
  void grow(const std::vector<Strand>& strands) {
    constexpr double most_cells = 1500;  // More would not stay in the cache. A first strand may have more.
    constexpr double least_saving = 0.03;
    std::vector<bool> is_inner(whole_.size());
    double seconds = HUGE_VAL;
    double cells = 1;
    for (int patience = 3; const Strand& strand : strands) {
      std::vector<bool> more = is_inner;
      for (int bit = strand.low; bit <= strand.high; ++bit) more[whole_.item(bit)] = true;
      const double grown = cells * strand.cells();
      if (more == is_inner || (cells > 1 && grown > most_cells) ||
          grown * costs::tile_trial > ideals_ * usage_.seconds)
        continue;
      const Tile tile(whole_, more);
      const Usage usage = usage_of(tile);
      const bool saves = usage.seconds < (1 - least_saving) * seconds;
      if (!saves && --patience == 0) return;
      if (!saves) continue;
      is_inner = more, seconds = usage.seconds, cells = tile.size();
      if (seconds < usage_.seconds) best_ = more, usage_ = usage;
    }
  }

  Usage usage_of(const Tile& tile) const {
    const SetOps inner = tile.lattice.sets();
    const int outer_words = (whole_.size() - tile.lattice.size() + 63) / 64;
    const auto weighing = [&](int words) {
      return costs::pick_weight * (words + 1) / 2 * (1 + nodes_passed_);
    };
    const double inner_picks = static_cast<double>(tile.arrivals.all.size()) / tile.size();
    Usage usage{.seconds = (whole_.size() - tile.lattice.size() + 4 * inner_picks) * tile.size() *
                           weighing(inner.words) / ideals_};
    for (int s = 0; s < count_; ++s) {
      std::vector<Word> needed(inner.words);
      std::vector<Word> barred(inner.words);
      CellSpan row{0, tile.width()};
      double picks = 0;
      for (int bit = 0; bit < whole_.size(); ++bit) {
        const Item item = whole_.item(bit);
        if (tile.lattice.bit(item) >= 0) continue;
        if (SetOps::has(sample(s), bit)) {
          inner.add(needed.data(), tile.lattice.winners(item));
          row.first = std::max(row.first, tile.cells_of[item].first);
        } else {
          inner.add(barred.data(), tile.lattice.losers(item));
          row.end = std::min(row.end, tile.cells_of[item].end);
          picks += whole_.is_unblocked(item, sample(s));
        }
      }
      double sharers = 0;
      for (int cell = row.first; cell < std::min(row.end, tile.size()); ++cell)
        sharers +=
            inner.includes(tile.picked(cell), needed.data()) && !inner.meet(barred.data(), tile.picked(cell));
      double live_items = 0;
      for (int bit = 0; bit < tile.lattice.size(); ++bit)
        live_items += row.within(tile.cells_of[tile.lattice.item(bit)]).count() > 0;

      const double share = 1 / sharers / count_;
      usage.cells += share * row.count();
      usage.index_bytes += share * (24 + 2 * sizeof(Word) * outer_words + picks * sizeof(Pick));
      usage.seconds += share * (costs::outer_ideal * (outer_words + 1) / 2 + picks * costs::outer_pick +
                                (picks + live_items) * weighing(outer_words) +
                                row.count() * (costs::tile_cell + (picks + inner_picks) * costs::tile_pick));
    }
    return usage;
  }

  const Lattice& whole_;
  SetOps sets_;
  double ideals_;
  int count_;
  const std::vector<Word>& samples_;
  double nodes_passed_ = 0;  // Beyond the first, in weighing a pick.
  std::vector<bool> best_;
  Usage usage_;
};

}  // namespace

std::shared_ptr<const Tiling> plan_tiling(const SweepInput& input) {
  const Model& model = input.model;
  if (model.size() > Lattice::max_items) return nullptr;
  const Lattice whole(model, input.relations, Lattice::Twins::chained);
  constexpr double least_per_ideal = costs::tile_cell + 4 * costs::tile_pick;
  const double most_ideals = input.limit.seconds / least_per_ideal;
  const Census census = take_census(whole, most_ideals);
  const double ideals = census.ideals;

  // A lattice that is far too large gets the price of a perfect tile, which is a lower bound.
  std::vector<bool> is_inner(whole.size());
  Usage usage{least_per_ideal, 1, 0};
  if (ideals <= most_ideals) {
    TileChooser chooser(model, whole, census, input.relations.reports);
    if (ideals * chooser.usage().seconds > costs::worth_tiling) chooser.search();
    is_inner = chooser.best();
    usage = chooser.usage();
  }

  Tiling tiling = split_lattice(whole, is_inner);
  tiling.reports = input.relations.reports;
  const double bytes = usage.cells * sizeof(double) + usage.index_bytes;
  // Each share has tables of its own, which should take far less time and room than its part of the pass.
  constexpr double most_shares = 32;
  const double table_cells = model.size() * (model.size() + 8.0 * tiling.tile.width());
  tiling.shares =
      static_cast<int>(std::clamp(std::min(ideals * usage.cells / table_cells / 8,
                                           census.widest_level * usage.seconds / costs::worth_splitting),
                                  1.0, most_shares));
  tiling.shares += tiling.shares % 2;
  const double tables = (model.size() + 16.0 * tiling.shares) * tiling.tile.width() * sizeof(double);
  constexpr double levels_at_once = 3;
  tiling.seconds_per_cell = usage.seconds / usage.cells;
  tiling.pass = {ideals * usage.seconds + model.size() * costs::lattice_level,
                 levels_at_once * census.widest_level * bytes + tables};
  tiling.kept_bytes = ideals * bytes;
  return std::make_shared<Tiling>(std::move(tiling));
}

}  // namespace mallownet
