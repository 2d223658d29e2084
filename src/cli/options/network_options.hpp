#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/options/problem_input.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/export.hpp"
#include "mallownet/solve.hpp"

namespace mallownet::cli {

/// The options that shape a network: --encoding, --rank, --pair, --full and --max-entries.
class NetworkOptions {
 public:
  void declare(Options& options, Encoding encoding = Encoding::automatic);
  /// With the queries' items looked up among `names`.
  CompileOptions resolve(const ItemNames& names) const;
  /// Whether they ask for a layout, which a network that is already in a file cannot take.
  bool shape_the_network() const;

 private:
  CompileOptions options_;
  std::vector<std::string> ranks_;
  std::vector<std::string> pairs_;
};

/// Throws InputError if flags describe a problem or a layout, which the network in `file` cannot take.
void require_as_it_stands(const std::string& file, const ProblemInput& problem,
                          const NetworkOptions& network);

void declare_drawing(Options& options, Drawing& target);
void declare_task(Options& options, std::optional<Task>& target, std::string help);

/// "insertion", or "insertion, selection" where pieces differ.
std::string show_encodings(std::span<const PieceSummary> pieces);
/// --bayes and --markov.
void declare_header(Options& options, ExportOptions& target);

}  // namespace mallownet::cli
