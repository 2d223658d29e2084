// The manifest as JSON. docs/manifest.md is its specification. A reader ignores keys that it does not know,
// so the version rises only when a key changes its meaning.
#include "mallownet/manifest.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <nlohmann/json.hpp>
#include <ostream>

#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "mallownet/names.hpp"
#include "support/input_file.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name_in_file = "mallownet manifest";
constexpr int format_version = 1;
constexpr std::array<std::string_view, 5> placement_kinds{"open", "insert", "interleave", "select",
                                                          "cluster"};

/// Writes `"key": [` and a line for each value, so that the file reads well and is never held whole.
template <class Values, class Show>
void write_lines(std::ostream& out, std::string_view key, std::string_view brackets, const Values& values,
                 Show show) {
  out << fmt::format(",\n  \"{}\": {}", key, brackets[0]);
  const char* separator = "\n    ";
  for (const auto& value : values) out << std::exchange(separator, ",\n    ") << show(value);
  out << (values.empty() ? "" : "\n  ") << brackets[1];
}

// There can be a million of these, so no tree is built for them.
std::string show_variable(const Variable& variable) {
  std::string text = fmt::format(R"({{"name":{},"size":{},"meaning":{})", string_literal(variable.name),
                                 variable.size, string_literal(variable.meaning));
  if (!variable.symbol.empty()) text.append(R"(,"symbol":)") += string_literal(variable.symbol);
  text += R"(,"states":[)";
  for (const std::string& state : variable.states) text.append(string_literal(state)) += ',';
  // The numbered states are most of a large manifest, so they are written straight into place.
  constexpr std::size_t longest_state = 16;
  const std::size_t start = text.size();
  text.resize(start + longest_state * (variable.size - variable.states.size()));
  char* end = &text[start];
  for (int state = int_size(variable.states); state < variable.size; ++state)
    end = fmt::format_to(end, FMT_COMPILE("\"{}{}\","), variable.letter, variable.first_number + state);
  text.resize(end - text.data());
  text.back() = ']';
  return text += '}';
}

Json query_json(const Query& query) {
  Json json{{"variable", query.variable}};
  if (!query.is_membership()) json["item"] = query.item;
  if (query.rival >= 0) json["rival"] = query.rival;
  if (query.top > 0) json["top"] = query.top;
  return json;
}

Json placement_json(const Placement& placement) {
  Json readings = Json::array();
  for (const auto& [variable, offset] : placement.readings) readings.push_back({variable, offset});
  return {{"do", placement_kinds[static_cast<int>(placement.kind)]},
          {"item", placement.item},
          {"readings", readings},
          {"sets", placement.sets}};
}

/// Checks every index, so that what uses a manifest need not.
class ManifestReader {
 public:
  explicit ManifestReader(const Place& source) : source_(source) {}

  Manifest read(const Json& json) {
    if (!json.is_object() || json.value("format", "") != format_name_in_file)
      fail("this is not a manifest that mallownet export wrote");
    if (integer(json.at("version"), "the version", 1, INT_MAX) > format_version)
      fail("this manifest is from a later release of mallownet");
    json.at("items").get_to(manifest_.items);
    json.at("problem").get_to(manifest_.problem);
    json.at("log_scale").get_to(manifest_.log_scale);
    for (const Encoding encoding : all_encodings)
      if (json.value("encoding", "") == name_of(encoding)) manifest_.encoding = encoding;
    for (const NetworkKind kind : {NetworkKind::open, NetworkKind::sealed})
      if (json.value("kind", "") == name_of(kind)) manifest_.kind = kind;
    if (json.contains("digest")) read_digest(json.at("digest"));
    for (const auto& variable : json.at("variables")) read_variable(variable);
    read_evidence(json.at("evidence"));
    if (manifest_.kind == NetworkKind::open) read_comparisons(json.at("comparisons"));
    for (const auto& query : json.at("query_variables")) read_query(query);
    for (const auto& placement : json.at("placements")) read_placement(placement);
    return std::move(manifest_);
  }

 private:
  [[noreturn]] void fail(std::string_view message) const { source_.fail(message); }

  int integer(const Json& json, std::string_view what, std::ptrdiff_t least, std::ptrdiff_t end) const {
    if (!json.is_number_integer() || json.get<double>() < least || json.get<double>() >= end)
      fail(fmt::format("{} is not a whole number from {} to {}", what, least, end - 1));
    return json.get<int>();
  }
  Item item(const Json& json, int least = 0) const {
    return integer(json, "an item", least, std::ssize(manifest_.items));
  }
  int variable(const Json& json, int least = 0) const {
    return integer(json, "a variable", least, std::ssize(manifest_.outline.variables));
  }

  void read_digest(const std::string& hex) {
    const auto [end, error] =
        std::from_chars(hex.data(), hex.data() + hex.size(), manifest_.digest.emplace(), 16);
    if (error != std::errc() || *end != '\0') fail("the digest is not a hexadecimal number");
  }

  void read_variable(const Json& json) {
    Variable read{json.at("name"), integer(json.at("size"), "a size", 1, INT_MAX),
                  json.value("states", std::vector<std::string>()), json.at("meaning"),
                  json.value("symbol", "")};
    if (!read.states.empty() && std::ssize(read.states) != read.size)
      fail(fmt::format("the states of {} do not match its size", excerpt(read.name)));
    manifest_.outline.variables.push_back(std::move(read));
  }

  void read_evidence(const Json& json) {
    Network& outline = manifest_.outline;
    for (int v = 0; v < std::ssize(outline.variables); ++v) {
      const Variable& observed = outline.variables[v];
      if (!json.contains(observed.name)) continue;
      const std::string name = json.at(observed.name);
      std::int64_t state = index_in(observed.states, name);
      if (observed.states.empty())
        state = name.starts_with('s') ? to_integer(name.substr(1)).value_or(-1) : -1;
      if (state < 0 || state >= observed.size)
        fail(fmt::format("{} has no state {}", excerpt(observed.name), excerpt(name)));
      outline.observations.push_back({v, static_cast<int>(state)});
    }
    if (outline.observations.size() != json.size()) fail("the evidence names an unknown variable");
  }

  void read_comparisons(const Json& json) {
    const ItemNames names(manifest_.items);
    for (const auto& [variable, state] : manifest_.outline.observations) {
      const std::array<std::string, 2> pair = json.at(manifest_.outline.variables[variable].name);
      manifest_.comparisons.push_back({variable, names.at(pair[0], source_), names.at(pair[1], source_)});
    }
  }

  void read_query(const Json& json) {
    const auto item_at = [&](const char* key) { return json.contains(key) ? item(json.at(key)) : -1; };
    manifest_.queries.push_back({variable(json.at("variable")), item_at("item"), item_at("rival"),
                                 integer(json.value("top", Json(0)), "a top", 0, INT_MAX)});
  }

  void read_placement(const Json& json) {
    const auto kind = std::ranges::find(placement_kinds, json.at("do").get<std::string>());
    if (kind == placement_kinds.end()) fail("a placement is of an unknown kind");
    Placement placement{static_cast<Placement::Kind>(kind - placement_kinds.begin())};
    placement.item = item(json.at("item"), placement.kind == Placement::Kind::insert ? 0 : -1);
    const std::ptrdiff_t most = std::ssize(manifest_.items) + std::ssize(manifest_.outline.variables);
    for (const auto& reading : json.at("readings"))
      placement.readings.push_back(
          {variable(reading.at(0), -1), integer(reading.at(1), "an offset", -most, most + 1)});
    if (placement.kind != Placement::Kind::open && placement.readings.empty())
      fail("a placement has no reading");
    for (const auto& set : json.at("sets"))
      placement.sets.push_back(transformed(set, [&](const Json& member) { return item(member); }));
    manifest_.placements.push_back(std::move(placement));
  }

  const Place& source_;
  Manifest manifest_;
};

}  // namespace

std::string query_name(const Query& query, std::span<const std::string> items) {
  if (query.is_membership()) return "cluster";
  const std::string item = format_name(items[query.item]);
  if (query.top > 0) return fmt::format("rank({}) <= {}", item, query.top);
  return query.rival < 0 ? fmt::format("rank({})", item)
                         : fmt::format("{} > {}", item, format_name(items[query.rival]));
}

double chance_of_broken_evidence(const Manifest& manifest, const Solution& solution) {
  if (manifest.kind != NetworkKind::sealed || manifest.queries.empty() || solution.marginals.empty())
    return 0;
  return solution.marginals[manifest.queries[0].variable].back();
}

std::span<const double> shown_marginal(const Query& query, const Manifest& manifest,
                                       const Solution& solution) {
  const std::span row(solution.marginals[query.variable]);
  return row.first(row.size() - (manifest.kind == NetworkKind::sealed && row.back() == 0));
}

void write_manifest(std::ostream& out, const Manifest& manifest) {
  const std::vector<Variable>& variables = manifest.outline.variables;
  const auto member = [](std::string_view key, std::string_view value) {
    return fmt::format("{}: {}", string_literal(key), string_literal(value));
  };
  out << fmt::format("{{\n  {},\n  \"version\": {},\n  {},\n  \"items\": {},\n  \"log_scale\": {}",
                     member("format", format_name_in_file), format_version,
                     member("problem", manifest.problem), Json(manifest.items).dump(), manifest.log_scale);
  if (manifest.encoding) out << ",\n  " << member("encoding", name_of(*manifest.encoding));
  if (manifest.kind) out << ",\n  " << member("kind", name_of(*manifest.kind));
  if (manifest.digest) out << ",\n  " << member("digest", fmt::format("{:016x}", *manifest.digest));
  write_lines(out, "evidence", "{}", manifest.outline.observations, [&](const Observation& observation) {
    const Variable& variable = variables[observation.variable];
    return member(variable.name, variable.state_name(observation.state));
  });
  if (manifest.kind == NetworkKind::open)
    write_lines(out, "comparisons", "{}", manifest.comparisons, [&](const Query& stated) {
      return fmt::format("{}: {}", string_literal(variables[stated.variable].name),
                         Json(looked_up(manifest.items, std::array{stated.item, stated.rival})).dump());
    });
  write_lines(out, "queries", "{}", manifest.queries, [&](const Query& query) {
    return member(query_name(query, manifest.items), variables[query.variable].name);
  });
  write_lines(out, "query_variables", "[]", manifest.queries, query_json);
  write_lines(out, "variables", "[]", variables, show_variable);
  write_lines(out, "placements", "[]", manifest.placements, placement_json);
  out << "\n}\n";
}

Manifest parse_manifest(std::string_view json, std::string_view source) {
  const Place place{std::string(source)};
  try {
    return ManifestReader(place).read(Json::parse(json));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.kind] cause"
    place.fail(fmt::format("this is not a whole manifest: {}", message.substr(message.find(' ') + 1, 200)));
  }
}

Manifest read_manifest(const std::filesystem::path& path) {
  if (format_of(path) != nullptr)
    Place{path.string()}.fail("this is no manifest; a network's is beside it, as " +
                              manifest_path(path).string());
  return parse_manifest(read_file(path), path.string());
}

}  // namespace mallownet
