#include "cli/inputs.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mallownet::cli {
namespace {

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

// Says how the file was read. It says nothing about a PrefLib file of orders from which nothing was left out.
void note_reading(const Dataset& data) {
  const FileReading& reading = data.reading;
  std::vector<std::string> parts, uses, omitted, categories = reading.categories;
  for (const ColumnUse& column : reading.columns)
    if (!column.use.empty() && std::ranges::count(uses, column.use) == 0)
      parts.push_back(
          fmt::format("{} in {}", uses.emplace_back(column.use), columns_used_as(reading, column.use)));
  std::ranges::transform(categories, categories.begin(), excerpt);
  if (!categories.empty()) parts.push_back("categories " + joined(categories, " > "));
  if (reading.worst_first && categories.empty()) parts.emplace_back("worst first");
  for (const auto& [count, thing] : {std::pair(reading.ties, "tie"),
                                     {reading.markers, "marker"},
                                     {reading.repeats, "repeat"},
                                     {reading.rows, "row"}})
    if (count > 0) omitted.push_back(counted(count, thing));
  if (const std::string unread = columns_used_as(reading, ""); !unread.empty())
    omitted.push_back(unread.starts_with('"') ? "what is under " + unread : unread);
  if (parts.empty() && omitted.empty()) return;

  parts.insert(parts.begin(), counted(reading.voters, "voter") + ", " + counted(data.names.size(), "item"));
  note(fmt::format("read {} as {}: {}", data.source, reading.layout, joined(parts, "; ")));
  if (!omitted.empty()) note("left out: " + joined(omitted, "; "));
}

}  // namespace

ProblemInput::ProblemInput(Invocation& call, std::string help, std::string_view name) : call_(call) {
  call.add_input(name, path, std::move(help), name == "DATA");
  call.section = problem_section;
  call.add("model", "FILE", model_path_, "A model file, as fit writes it").is_input = true;
  declare(call, keys_);
  declare(call, reading_);
}

std::vector<std::filesystem::path> ProblemInput::parse_with_more() {
  std::vector<std::filesystem::path> paths(1);
  call_.section = "";
  call_.add("MORE", "MORE", paths, "More files and folders").is_list = true;
  call_.parse();
  paths[0] = path;
  return paths;
}

bool ProblemInput::is_dataset() const {
  return !path.empty() &&
         (!model_path_.empty() || reading_.voter || reading_.row || has_dataset_extension(path));
}

void ProblemInput::require_as_it_stands(const NetworkRequest& network) const {
  if (call_.first_given(problem_section) != nullptr || network.shapes_the_network())
    throw InputError(
        path +
        " is taken as it stands, so the options that describe a problem or its network cannot go with it");
}

Problem ProblemInput::load() const {
  if (is_population()) throw InputError(path + " is a data set: pick one voter with --voter ID or --row N");
  if (is_dataset()) {
    Population population = load_population();
    return {std::move(population.model), std::move(population.data.rows.front().order)};
  }
  if (const Option* option = call_.first_given(dataset_section))
    throw InputError(flag_of(option->name) + " needs a data set: DATA --model FILE");
  return keys_.to_problem(path.empty() ? model_path_ : path);
}

Population ProblemInput::load_population() const {
  if (model_path_.empty() && !keys_.structure)
    throw InputError(
        fmt::format("the data set {} needs a model: give --model FILE, which fit can write", path));
  auto [model, evidence] =
      ProblemKeys{static_cast<const ModelKeys&>(keys_), "", {}, keys_.noise}.to_problem(model_path_);
  if (!evidence.says_nothing()) note(model_path_ + " is read as a model: its evidence is not used");

  Dataset data = load_dataset(path, &model, reading_);
  if (!keys_.evidence.empty()) data = data.with_evidence(parse_statements(keys_.evidence, model));
  if (!keys_.certain.empty()) data = data.with_evidence(parse_evidence(keys_.certain, model.names()));
  if (reading_.row && data.rows.front().voter.empty())
    data.rows.front().voter = std::to_string(*reading_.row);
  return {std::move(model), std::move(data)};
}

Dataset load_dataset(const std::string& path, const Model* model, DatasetOptions reading) {
  reading.warn = [](const InputError& doubt) { note(with_advice(doubt)); };
  Dataset data = model != nullptr ? read_dataset_for(*model, path, reading) : read_dataset(path, reading);
  note_reading(data);
  return data;
}

Record note_evidence(const LoadedNetwork& loaded) {
  const std::size_t count = loaded.network.observations.size();
  const std::string source = loaded.evidence_from.string();
  note(source.empty() && count == 0 ? "no evidence was found, so nothing is observed"
                                    : fmt::format("evidence: {} from {}", counted(count, "observation"),
                                                  source.empty() ? "--observe" : source));
  return {{"evidence_from", source.empty() ? Value() : source}, {"observations", count}};
}

}  // namespace mallownet::cli
