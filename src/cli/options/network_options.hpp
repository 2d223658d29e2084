#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/options/options.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/export.hpp"
#include "mallownet/solve.hpp"

namespace mallownet::cli {

/// The options that shape a network: --encoding, --rank, --pair, --full and --max-entries.
class NetworkOptions {
 public:
  void declare(Options& options);
  /// With the queries' items looked up among `names`.
  CompileOptions resolve(const ItemNames& names) const;
  /// Whether they ask for a layout, which a network that is already in a file cannot take.
  bool shape_the_network() const;

 private:
  CompileOptions options_;
  std::vector<std::string> ranks_;
  std::vector<std::string> pairs_;
};

void declare_encoding(Options& options, Encoding& target, std::string help);
void declare_drawing(Options& options, Drawing& target);
void declare_task(Options& options, std::optional<Task>& target, std::string help);

std::string name_of(Encoding encoding);
/// "insertion", or "insertion, selection" where pieces differ.
std::string show_encodings(std::span<const PieceSummary> pieces);
/// "3", or "3 to 5" where the bounds differ.
std::string show_treewidth(const WidthReport& width);

}  // namespace mallownet::cli
