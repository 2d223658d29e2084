#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "mallownet/requests.hpp"

// The module mallownet._core. Keywords come in as text, for the library's own options, and results go out as
// plain values, from the library's own records. The Python files beside it add types and data frames.
namespace mallownet::python {

namespace nb = nanobind;
using namespace nb::literals;

using Words = std::vector<std::string>;
using Path = std::filesystem::path;
using Paths = std::vector<Path>;
/// The values of each option, as a command line would spell them.
using Keywords = std::map<std::string, Words>;
using Dict = nb::typed<nb::dict, nb::str, nb::any>;
using Array = nb::ndarray<nb::numpy, double, nb::ndim<2>>;

void bind_errors(nb::module_& module);
void bind_limits(nb::module_& module);
void bind_problems(nb::module_& module);
void bind_queries(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_datasets(nb::module_& module);
void bind_learning(nb::module_& module);

/// Issues a mallownet.Note. It takes the GIL.
void warn(const std::string& message);
/// The message, and the keywords that could mend it.
std::string with_advice(const Error& error);

/// `owner` starts the name of each keyword in messages. One that is unknown raises TypeError.
void give(Options& options, const Keywords& keywords, const std::string& owner = "");

/// Fills in each set of options from the keywords.
template <class... Sets>
void read(const Keywords& keywords, Sets&... sets) {
  if (keywords.empty()) return;
  Options options;
  (declare(options, sets), ...);
  give(options, keywords);
}

template <class Set>
Set read(const Keywords& keywords) {
  Set set{};
  read(keywords, set);
  return set;
}

/// A table becomes a list for each of its columns. It takes the GIL.
Dict to_dict(const Value& record_or_table);
/// An array that takes over the matrix's cells.
Array to_array(Matrix matrix);

/// Nothing where a picture is too large or Graphviz is missing, so that a notebook shows text instead.
using Picture = std::optional<std::string>;
Picture picture(const std::function<void(std::ostream&)>& write);

}  // namespace mallownet::python
