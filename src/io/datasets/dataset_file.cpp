#include "mallownet/dataset_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "io/datasets/ballots.hpp"
#include "io/datasets/csv.hpp"
#include "io/datasets/words.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

bool ends_in(const std::filesystem::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0;
}

bool has_preflib_extension(const std::filesystem::path& path) {
  return ends_in(path, {".soc", ".soi", ".toc", ".toi", ".cat"});
}

// The numbers of candidates and seats, then ballots, and last of all names in quotes.
bool looks_like_blt(std::string_view text) {
  const std::vector<std::string> first = words_of(take_line(text));
  text = trimmed(text);
  return first.size() == 2 && to_integer(first[0]) && to_integer(first[1]) &&
         text.find_first_of("0123456789-(") == 0 &&
         text.substr(text.find_last_of("\r\n") + 1).starts_with('"');
}

void refuse_other_formats(const std::filesystem::path& path, std::string_view bytes) {
  constexpr std::string_view zip = "PK\x03\x04", compound_file = "\xD0\xCF\x11\xE0";
  const Place place{path.string()};
  if (path.extension() == ".toml")
    throw InputError(
        fmt::format("{} is a problem file, but a data set is needed here: PrefLib or CSV", path.string()));
  if (bytes.starts_with(zip) && ends_in(path, {".zip"}))
    place.fail("this is a zip archive; unpack it, and give the file inside");
  if (bytes.starts_with(zip) || bytes.starts_with(compound_file))
    place.fail("this is a workbook, which is not read; save the sheet as CSV in UTF-8");
  if (ends_in(path, {".blt"}) || looks_like_blt(bytes))
    place.fail(
        "this is a BLT file of ballots, which is not read; convert it to PrefLib, or to CSV with the header "
        "count,rank_1,rank_2,...");
  if (ends_in(path, {".wmd"}) || bytes.substr(0, 4096).find("# DATA TYPE: wmd") != bytes.npos)
    place.fail(
        "this is a PrefLib .wmd file, which holds a weighted graph and no voters; take a .soc, .soi, .toc, "
        ".toi or .cat file of the same data");
}

Cells split(std::string text, const std::string& source, const DatasetOptions& options) {
  return read_csv(std::exchange(text, {}), source, options.layout == Layout::lists);
}

DatasetOptions under(const Model& model, DatasetOptions options) {
  options.reports |= model.noise() > 0;
  return options;
}

Dataset read(const Cells& cells, const ItemNames* model, const DatasetOptions& options) try {
  return to_dataset(read_cells(cells, options), model, options);
} catch (ReadingError& error) {
  if (!error.columns.empty() || error.remedy == Setting::header)
    if (auto likely = likely_options(cells, options)) error.likely = std::move(likely);
  throw;
}

Dataset read(const std::filesystem::path& path, const ItemNames* model, const DatasetOptions& options) {
  constexpr double max_bytes = 5e8;
  const std::string source = path.string();
  std::string text = read_file(path == "-" ? "/dev/stdin" : path, max_bytes);
  refuse_other_formats(path, text);
  text = as_text(text, source);
  if (has_preflib_extension(path) || has_preflib_header(text)) {
    if (options.layout || !options.columns.empty() || !options.roles.empty())
      Place{source}.fail("layouts, columns and roles are for CSV, and this is a PrefLib file");
    return to_dataset(parse_preflib(text, source, options), model, options);
  }
  return read(split(std::move(text), source, options), model, options);
}

}  // namespace

bool has_dataset_extension(const std::filesystem::path& path) {
  return has_preflib_extension(path) || ends_in(path, {".csv", ".tsv"});
}

Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options) {
  return read(path, nullptr, options);
}

Dataset read_dataset_for(const Model& model, const std::filesystem::path& path,
                         const DatasetOptions& options) {
  return read(path, &model.names(), under(model, options));
}

Dataset read_table(const TextTable& table, const Model* model, const DatasetOptions& options) {
  const std::size_t rows = table.columns.empty() ? 0 : table.columns.front().size();
  for (const auto& column : table.columns)
    if (column.size() != rows) throw std::invalid_argument("the columns differ in length");
  Cells cells(table.source);
  for (std::size_t row = 0; row < rows; ++row) {
    for (const auto& column : table.columns) cells.add(column[row]);
    cells.end_record(static_cast<int>(row) + 1);
  }
  cells.finish();
  return model ? read(cells, &model->names(), under(*model, options)) : read(cells, nullptr, options);
}

}  // namespace mallownet
