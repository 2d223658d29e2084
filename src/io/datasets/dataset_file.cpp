#include "mallownet/dataset_file.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <utility>

#include "io/datasets/ballots.hpp"
#include "io/datasets/csv.hpp"
#include "io/datasets/words.hpp"
#include "support/contract.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

bool ends_in(const std::filesystem::path& path, std::string_view extensions) {
  return is_among(lower_case(path.extension().string()), extensions);
}

constexpr std::string_view preflib_extensions = ".soc .soi .toc .toi .cat";

// An object with a key, or an array of objects or arrays.
bool looks_like_json(std::string_view text) {
  text = trimmed(text);
  return (text.starts_with('{') || text.starts_with('[')) &&
         trimmed(text.substr(1)).substr(0, 1).find_first_of(text[0] == '{' ? "\"" : "{[") == 0;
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
  const std::pair<bool, std::string_view> formats[] = {
      {ends_in(path, ".toml"), "this is a problem file, but a data set is needed here: PrefLib or CSV"},
      {ends_in(path, ".zip"), "this is a zip archive; unpack it, and give the file inside"},
      {bytes.starts_with(zip) || bytes.starts_with(compound_file),
       "this is a workbook, which is not read; save the sheet as CSV"},
      {ends_in(path, ".json .jsonl .ndjson") || looks_like_json(bytes),
       "this is JSON, which is not read; save it as CSV, or read it into a data frame in Python"},
      {ends_in(path, ".blt") || looks_like_blt(bytes),
       "this is a BLT file of ballots, which is not read; convert it to PrefLib, or to CSV with the header "
       "count,rank_1,rank_2,..."},
      {ends_in(path, ".wmd") || bytes.substr(0, 4096).find("# DATA TYPE: wmd") != bytes.npos,
       "this is a PrefLib .wmd file, which holds a weighted graph and no voters; take a .soc, .soi, .toc, "
       ".toi or .cat file of the same data"}};
  for (const auto& [is_it, cause] : formats)
    if (is_it) Place{path}.fail(cause);
}

std::string to_utf8(std::string bytes, const std::string& charset, const std::string& source) {
  constexpr std::size_t most_bytes_per_character = 4;
  std::string text(most_bytes_per_character * bytes.size(), '\0');
  iconv_t converter = iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(excerpt(charset) + " is not a character set; iconv -l lists them", Setting::charset);
  char *in = bytes.data(), *out = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread > 0)
    Place{source, 1 + static_cast<int>(std::ranges::count(text, '\n'))}.fail("this is not text in " + charset,
                                                                             Setting::charset);
  return text.substr(text.starts_with("\uFEFF") ? 3 : 0);
}

std::string text_of(const std::filesystem::path& path, const DatasetOptions& options) {
  constexpr double max_bytes = 5e8;
  std::string bytes = read_file(path == "-" ? "/dev/stdin" : path, max_bytes);
  refuse_other_formats(path, bytes);
  if (options.charset) bytes = to_utf8(std::move(bytes), *options.charset, path);
  try {
    return as_text(bytes, path.string());
  } catch (InputError& error) {
    error.remedy = Setting::charset;
    throw;
  }
}

Ballots read_ballots(const std::filesystem::path& path, const DatasetOptions& options) {
  std::string text = text_of(path, options);
  if (ends_in(path, preflib_extensions) || has_preflib_header(text)) {
    if (options.layout || !options.columns.empty() || !options.roles.empty())
      Place{path}.fail("layouts, columns and roles are for CSV, and this is a PrefLib file");
    return parse_preflib(text, path, options);
  }
  const Cells cells = read_csv(std::exchange(text, {}), path, options);
  return read_cells(cells, options);
}

std::string cell_of(const std::variant<std::string, DataFrame::List>& value) {
  const auto* places = std::get_if<DataFrame::List>(&value);
  if (!places) return std::get<std::string>(value);
  std::string cell;
  for (const auto& names : *places) cell += name_mark + joined(names, {&name_mark, 1}) + place_mark;
  return cell;
}

}  // namespace

bool has_dataset_extension(const std::filesystem::path& path) {
  return ends_in(path, preflib_extensions) || ends_in(path, ".csv .tsv");
}

Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options) {
  return to_dataset(read_ballots(path, options), nullptr, options);
}

Dataset read_dataset_for(const Model& model, const std::filesystem::path& path,
                         const DatasetOptions& options) {
  return to_dataset(read_ballots(path, options), &model, options);
}

Dataset read_frame(const DataFrame& frame, const Model* model, const DatasetOptions& options) {
  Cells cells("the data frame");
  cells.is_frame = true;
  cells.index_columns = frame.index_columns;
  const int rows = frame.columns.empty() ? 0 : int_size(frame.columns[0].codes);
  if (rows == 0) throw InputError("the data frame is empty");
  std::vector<std::vector<std::string>> values;
  for (const DataFrame::Column& column : frame.columns) {
    misuse_if(int_size(column.codes) != rows, "the columns differ in length");
    values.push_back(
        transformed(column.values, [&](const auto& value) { return as_text(cell_of(value), cells.source); }));
    cells.add(column.heading);
  }
  cells.end_record(1);
  for (int row = 0; row < rows; ++row) {
    for (std::size_t c = 0; c < values.size(); ++c) {
      const int code = frame.columns[c].codes[row];
      cells.add(code < 0 ? std::string_view() : values[c].at(code));
    }
    cells.end_record(row + 2);
  }
  cells.finish();
  return to_dataset(read_cells(cells, options), model, options);
}

Dataset read_rankings(std::span<const Item> rankings, const ItemNames& names, const Model* model,
                      const DatasetOptions& options) {
  const int m = names.size();
  misuse_if(m == 0 || rankings.size() % m != 0, "a ranking must list all the items");
  Ballots ballots{.source = "the draws", .reading = {.layout = "orders"}};
  ballots.name_in_order(names.all());
  for (; !rankings.empty(); rankings = rankings.subspan(m)) {
    ballots.rows.push_back({.line = int_size(ballots.rows) + 1});
    ballots.rows.back().chains.push_back(transformed(rankings.first(m), [&](Item item) {
      misuse_if(item < 0 || item >= m, "no such item");
      return Group{item};
    }));
  }
  return to_dataset(std::move(ballots), model, options);
}

}  // namespace mallownet
