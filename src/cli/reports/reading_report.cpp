#include <algorithm>
#include <array>

#include "cli/reports/reports.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::string counted(double count, std::string_view thing) {
  return fmt::format("{} {}{}", show_count(count), thing, count == 1 ? "" : "s");
}

// The columns of one use, with each run of neighbours as its two ends.
std::string columns_used_as(const FileReading& reading, std::string_view use) {
  constexpr std::size_t most_runs = 4;
  const std::vector<ColumnUse>& columns = reading.columns;
  const auto title = [&](std::size_t c) {
    return columns[c].heading.empty() ? fmt::format("column {}", c + 1) : excerpt(columns[c].heading);
  };
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < columns.size(); first = ++last) {
    if (columns[first].use != use) continue;
    if (runs.size() == most_runs) return joined(runs, ", ") + " and more";
    while (last + 1 < columns.size() && columns[last + 1].use == use) ++last;
    runs.push_back(first == last
                       ? title(first)
                       : fmt::format("{}{}{}", title(first), last == first + 1 ? ", " : " to ", title(last)));
  }
  return joined(runs, ", ");
}

std::array<std::pair<std::string, std::int64_t>, 4> left_out(const FileReading& reading) {
  return {{{"tie", reading.ties},
           {"marker", reading.markers},
           {"repeat", reading.repeats},
           {"row", reading.rows}}};
}

}  // namespace

void note_reading(const Dataset& data) {
  const FileReading& reading = data.reading;
  std::vector<std::string> parts, uses, omitted;
  for (const ColumnUse& column : reading.columns)
    if (!column.use.empty() && std::ranges::count(uses, column.use) == 0) {
      uses.push_back(column.use);
      parts.push_back(fmt::format("{} in {}", column.use, columns_used_as(reading, column.use)));
    }
  std::vector<std::string> categories(reading.categories.size());
  std::ranges::transform(reading.categories, categories.begin(), excerpt);
  if (!categories.empty()) parts.push_back("categories " + joined(categories, " > "));
  if (reading.worst_first && categories.empty()) parts.emplace_back("worst first");
  for (const auto& [thing, count] : left_out(reading))
    if (count > 0) omitted.push_back(counted(static_cast<double>(count), thing));
  if (const std::string unread = columns_used_as(reading, ""); !unread.empty())
    omitted.push_back(unread.starts_with('"') ? "what is under " + unread : unread);
  if (parts.empty() && omitted.empty()) return;

  parts.insert(parts.begin(),
               fmt::format("{}, {}", counted(reading.voters, "voter"), counted(data.names.size(), "item")));
  note(fmt::format("read {} as {}: {}", data.source, reading.layout, joined(parts, "; ")));
  if (!omitted.empty()) note("left out: " + joined(omitted, "; "));
}

Json reading_json(const Dataset& data) {
  const FileReading& reading = data.reading;
  Json columns = Json::array(), omitted = Json::object();
  for (const auto& [heading, use] : reading.columns)
    columns.push_back(Json::object({{"heading", heading}, {"use", use.empty() ? Json() : Json(use)}}));
  for (const auto& [thing, count] : left_out(reading)) omitted[thing + 's'] = count;
  return {{"layout", reading.layout},
          {"voters", count_json(reading.voters)},
          {"items", data.names.size()},
          {"header_rows", reading.header_rows},
          {"columns", columns},
          {"categories", reading.categories},
          {"worst_first", reading.worst_first},
          {"left_out", omitted}};
}

}  // namespace mallownet::cli
