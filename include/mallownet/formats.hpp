#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mallownet/network.hpp"
#include "mallownet/resources.hpp"
#include "mallownet/solve.hpp"
#include "mallownet/treewidth.hpp"

// Networks, graphs and results as other programs read and write them. Writers hold one table at a time.
// Readers throw InputError, which starts with `source` and the line.
namespace mallownet {

/// What a graph, a decomposition, an order or a drawing is made from.
struct NetworkStructure {
  const Network& network;
  const WidthReport& width;
  std::function<void(std::ostream&)> draw;  ///< Writes the drawing that is wanted, in DOT.
};

/// A kind of file. It has one of the two writers, and a reader unless it holds no graph.
struct Format {
  std::string_view name;
  std::vector<std::string_view> extensions;  ///< The usual one first.
  Network (*read)(std::istream&, std::string_view source, const Resources&) = nullptr;
  void (*write_network)(std::ostream&, const Network&, const Resources&) = nullptr;
  void (*write_structure)(std::ostream&, const NetworkStructure&) = nullptr;
  bool takes_scaled_rows = false;  ///< Whether its usual readers take rows that do not sum to 1.
  bool shows_names = false;
};

std::span<const Format> formats();
/// By the extension, in any letter case. Null if no format has it.
const Format* format_of(const std::filesystem::path& path);
/// The same, but it throws InputError, which lists the extensions.
const Format& required_format(const std::filesystem::path& path);

/// In any format that has a reader. It has only the observations that the file itself marks.
Network read_network(const std::filesystem::path& path, const Resources& resources = {});

/// Under the header BAYES if the network is Bayesian, and MARKOV if not.
void write_uai(std::ostream& out, const Network& network, const Resources& resources = {});
Network read_uai(std::istream& in, std::string_view source, const Resources& resources = {});

/// A UAI evidence file, which is written on one line.
void write_observations(std::ostream& out, const Network& network);
std::vector<Observation> read_observations(std::istream& in, std::string_view source, const Network& network);

/// A UAI query file: the number of variables, and their indexes.
std::string format_query(std::span<const int> variables);
std::vector<int> read_query(std::istream& in, std::string_view source, const Network& network);

/// XMLBIF 0.3. Factor i must end in variable i.
void write_xmlbif(std::ostream& out, const Network& network, const Resources& resources = {});
Network read_xmlbif(std::istream& in, std::string_view source, const Resources& resources = {});

/// The Bayesian Interchange Format, and Hugin's NET. Factor i must end in variable i. The writers throw
/// InputError for a name that holds the formats' own punctuation. The NET reader divides each row by its sum.
void write_bif(std::ostream& out, const Network& network, const Resources& resources = {});
Network read_bif(std::istream& in, std::string_view source, const Resources& resources = {});
void write_net(std::ostream& out, const Network& network, const Resources& resources = {});
Network read_net(std::istream& in, std::string_view source, const Resources& resources = {});
/// The observations, as SamIam and Ace take them beside a NET file.
void write_instantiation(std::ostream& out, const Network& network);

/// The moral graph. Its vertices are the variables that are neither observed nor one-valued, in order.
void write_pace_graph(std::ostream& out, const Network& network);
/// A binary variable for each vertex, and a table of ones for each edge.
Network read_pace_graph(std::istream& in, std::string_view source, const Resources& resources = {});
/// Numbers vertices as write_pace_graph does.
void write_pace_decomposition(std::ostream& out, const Network& network, const TreeDecomposition& tree);

/// Every variable once, first eliminated first, as toulbar2's -O reads it. Those that `order` lacks lead.
void write_elimination_order(std::ostream& out, const Network& network, std::span<const int> order);

/// The variable that for_outside_solvers adds.
inline constexpr std::string_view guard_name = "toulbar2_guard";

/// Drawings, in Graphviz's DOT language. They leave the guard out.
void write_network_dot(std::ostream& out, const Network& network, bool with_meanings = false);
void write_junction_tree_dot(std::ostream& out, const Network& network, const TreeDecomposition& tree);

enum class LogBase { e, ten };

/// What a solver's result file says. Only the part of `solution` that the task asks for is filled.
struct Result {
  Task task;
  Solution solution;
};

struct ResultOptions {
  std::optional<LogBase> base{};  ///< Needed for a PR, since solvers differ and the file does not say.
  std::optional<Task> task{};     ///< Needed where a file has several parts and its extension names none.
  std::vector<int> queries{};     ///< Those of an MMAP. A MAR may hold only these variables, in this order.
};

/// The result format of the UAI competitions, with PR in log10.
void write_result(std::ostream& out, const Result& result);
/// Also reads Merlin's files, and toulbar2's solution files and -logz output.
Result read_result(std::istream& in, std::string_view source, const Network& network,
                   const ResultOptions& options = {});

}  // namespace mallownet
