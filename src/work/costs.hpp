#pragma once

// Every constant that turns a count of operations into seconds, on one core of a 2024 server. They pick
// methods and decide refusals, and no clock does, so both are the same on every machine.
// `tests/benchmarks/run costs` prints the times that they predict beside measured ones.
namespace mallownet::costs {

// Closed forms.
constexpr double graded_item = 30e-9;     // A probability or a draw takes this for each item.
constexpr double marginal_term = 0.3e-9;  // One product in a table of marginals.

// Planning a sweep.
constexpr double plan = 30e-6;
constexpr double bound_to_price = 10;      // How far above its first lower bound a price mostly ends up.
constexpr double plan_pair = 1.5e-6;       // For each pair of linked items.
constexpr double beam_entry = 15e-9;       // In the search for early items, for each pair of steps.
constexpr double beam_share = 1.0 / 10;    // That search takes at most this share of the plain sweep's time.
constexpr double plans_for_marginals = 6;  // Their probes, in plans of the probability.

// The insertion sweep.
constexpr double stencil_term = 0.15e-9;  // For each cell.
constexpr double kernel_cell = 1.2e-9;    // Any other kernel takes this for each cell.
constexpr double run_move = 60e-9;
constexpr double make_move = 400e-9;
constexpr double passes_to_measure = 2;       // A backward pass that counts inversions, in forward passes.
constexpr double wide_pass = 6;               // A pass in Wide, likewise.
constexpr double descent_step = 5e-9;         // For each item, as the search for a likely ranking moves one.
constexpr double worth_forecasting = 0.5e-3;  // The range of a sweep.
constexpr double forecast_share = 1.0 / 20;   // A forecast takes at most this share of the sweep's time.
constexpr double insertion_step_back = 100e-9;  // For each draw and item.
constexpr double passes_to_draw = 3;            // Forward passes, with those from checkpoints.
constexpr double passes_for_mode = 8;           // The same, in a scalar without vector instructions.

// The selection sweep.
constexpr double lattice_level = 1e-6;
constexpr double outer_ideal = 25e-9;
constexpr double outer_pick = 11e-9;
constexpr double pick_weight = 1.2e-9;  // For each word, and each node that an item's weight passes.
constexpr double tile_cell = 0.5e-9;
constexpr double tile_pick = 0.22e-9;  // For each cell.
// The census and the choice of a tile take more care where the sweep will be long. For a lattice of N ideals
// over m items, the census keeps N / m / ideals_per_kind kinds of prefix, and draws N / m / ideals_per_sample
// ideals to try tiles on.
constexpr double ideals_per_kind = 1500;
constexpr double ideals_per_sample = 500;
constexpr double tile_trial = 2e-6;  // For each cell: the pass that makes it worth trying a tile.
constexpr double worth_tiling = 150e-6;
constexpr double selection_step_back = 60e-9;
constexpr double passes_to_keep = 1.3;
constexpr double passes_for_best = 3;
constexpr double passes_to_join = 3.3;
constexpr double passes_per_rival = 1.0 / 100;  // More, for the pairwise table.

// Peeling, under the uniform distribution.
constexpr double connected_rest = 400e-9;

// Estimates.
constexpr double particle_step = 150e-9;
constexpr double particle_item = 1.3e-9;     // In each step.
constexpr double logistic_cell = 60e-9;      // For each named item.
constexpr double halving_item = 1.8e-6;      // A particle takes this for each named item,
constexpr double halving_deviation = 50e-9;  // this more for each standard deviation of a gap's count,
constexpr double halving_pair = 5e-9;        // and this more for each other named item.
constexpr double sampled_item = 100e-9;      // A draw takes this for each item.
constexpr double gibbs_slot = 6e-9;
constexpr double tally_share = 1.0 / 3;  // This share of the effort makes and uses draws.
constexpr double guide_point = 14e-9;    // For each time, and each item or link.
constexpr double guide_pair = 0.6e-9;    // For each draw.

// Networks.
constexpr double table_entry = 10e-9;  // To fill it.
constexpr double clique_cell = 1e-9;
constexpr double wide_clique_cell = 5e-9;
constexpr double elimination_step = 1e-9;

// Fitting.
constexpr double interval = 1e-6;  // StructByDP takes this for each interval.
constexpr double interval_split = 80e-9;
constexpr double interval_pair = 100e-9;
constexpr double tie_step = 2e-9;
constexpr double subset = 2e-6;
constexpr double subset_split = 150e-9;
constexpr double kemeny_step = 1e-9;
constexpr double descent = 10e-6;  // By insertions, under Mallows.
constexpr double descent_pair = 12e-9;
constexpr double stage_fit = 1.5e-6;
constexpr double stage_fit_item = 30e-9;
constexpr double link_cell = 2e-9;  // The surrogate takes this for each cell of a link that it visits.
constexpr double density_cell = 50e-9;
constexpr double cluster_step = 10e-6;  // A step of EM on partial rankings takes at least this.
constexpr double cluster_sign = 0.15e-9;
constexpr double cluster_tie = 3e-9;
constexpr double cluster_tied_pair = 30e-9;  // In a wider family.
constexpr double membership = 4e-9;
constexpr double row_plan = 20e-6;  // This plans a data set's row, most of which are small.
constexpr double row_plan_item = 0.1e-6;
constexpr double row_plan_pair = 1e-6;
constexpr double row_pair = 1e-6;  // A single comparison under Mallows.

// Work below these is not worth more effort.
constexpr double worth_splitting = 100e-6;  // One stage, over threads.
constexpr double worth_threads = 1e-3;      // Separate tasks.
constexpr double worth_planning = 5e-3;     // Another method.
constexpr double worth_checkpoints = 32e6;  // In bytes of layers, which a second pass would save.

// What an export spends on the width that it reports.
constexpr double width_in_export = 1e-3;
constexpr double width_per_entry = 1e-9;

}  // namespace mallownet::costs
