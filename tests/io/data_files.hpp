#pragma once

#include <fmt/format.h>

#include <string>

#include "fixtures/test_folder.hpp"
#include "io/refusal.hpp"
#include "mallownet/dataset_file.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::testing {

inline const DatasetOptions last{Unlisted::last};
inline const DatasetOptions unknown{Unlisted::unknown};
inline const DatasetOptions ranks{Unlisted::unknown, Layout::ranks};
inline const DatasetOptions ratings{Unlisted::unknown, Layout::ratings};
inline const DatasetOptions orders{Unlisted::unknown, Layout::orders};

/// Each row as evidence, after its count unless that is 1.
inline std::string describe(const Dataset& data) {
  std::string text;
  for (const Row& row : data.rows)
    text += (row.count == 1 ? "" : fmt::format("{}x ", row.count)) + format_evidence(row.order, data.names) +
            " | ";
  return text;
}

inline Dataset read(const std::string& name, const std::string& text, const DatasetOptions& options = {}) {
  return read_dataset(TestFolder().write(name, text), options);
}

inline void check_refuses(const std::string& name, const std::string& text, const DatasetOptions& options,
                          const std::string& cause) {
  check_refusal([&] { read(name, text, options); }, cause);
}

inline void check_forms(std::initializer_list<const char*> forms, const DatasetOptions& options,
                        const std::string& expected) {
  for (const std::string text : forms) {
    INFO(text);
    CHECK(describe(read("d.csv", text, options)) == expected);
  }
}

}  // namespace mallownet::testing
