#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <sstream>

#include "mallownet/dataset_file.hpp"
#include "mallownet/matrix.hpp"
#include "mallownet/problem.hpp"

// The module mallownet._core. It turns names and words into the library's numbers and enums, and back. The
// Python files beside it give that its keywords, its documentation and its data frames.
namespace mallownet::python {

namespace nb = nanobind;
using namespace nb::literals;

using Words = std::vector<std::string>;
using Path = std::filesystem::path;
/// Values of any type, by name.
using Record = nb::typed<nb::dict, nb::str, nb::any>;
using Table = nb::ndarray<nb::numpy, double, nb::ndim<2>>;

void bind_errors(nb::module_& module);
void bind_limits(nb::module_& module);
void bind_problems(nb::module_& module);
void bind_queries(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_datasets(nb::module_& module);
void bind_learning(nb::module_& module);

/// Issues a mallownet.Note. The caller holds the GIL.
void note(const std::string& message);
/// The message, and the keywords that could mend it.
std::string with_advice(const Error& error);
/// Those that differ from the defaults, as a call spells them.
std::string keywords_for(const DatasetOptions& options);

/// The enum whose word it is, where `words` follow its declaration. Throws InputError.
template <class Enum, class Choices = std::initializer_list<std::string_view>>
Enum choice(const std::string& keyword, std::string_view word, const Choices& words) {
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return static_cast<Enum>(found - words.begin());
  std::string cause = "expected one of";
  for (const std::string_view each : words) cause.append(" '").append(each) += "',";
  Place{keyword}.fail(cause.append(" found '").append(word) += '\'');
}

inline std::vector<Item> items_named(const Words& words, const ItemNames& names, const std::string& keyword) {
  std::vector<Item> items;
  for (const std::string& word : words) items.push_back(names.at(word, {keyword}));
  return items;
}

/// An array that takes over the matrix's cells.
inline Table to_array(Matrix matrix) {
  auto* owned = new Matrix(std::move(matrix));
  const nb::capsule owner(owned, [](void* cells) noexcept { delete static_cast<Matrix*>(cells); });
  return {owned->cells().data(),
          {static_cast<std::size_t>(owned->rows()), static_cast<std::size_t>(owned->columns())},
          owner};
}

/// What write(stream) writes.
template <class Write>
std::string text_of(const Write& write) {
  std::ostringstream out;
  write(out);
  return std::move(out).str();
}

}  // namespace mallownet::python
