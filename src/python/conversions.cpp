// Keywords on their way in, and results and errors on their way out.
#include <sstream>

#include "python/call.hpp"

namespace mallownet::python {
namespace {

// The module keeps these alive.
nb::handle input_error, limit_error, note_type;

// A path or a message may hold bytes that are no UTF-8.
nb::object to_str(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

struct ToPython {
  nb::object operator()(const Value& value) const { return std::visit(*this, value.held); }
  nb::object operator()(std::monostate) const { return nb::none(); }
  nb::object operator()(const std::string& text) const { return to_str(text); }
  nb::object operator()(std::convertible_to<double> auto number) const { return nb::cast(number); }
  nb::object operator()(const std::ranges::range auto& values) const {
    nb::list list;
    for (const auto& value : values) list.append((*this)(value));
    return list;
  }
  nb::object operator()(const Record& record) const {
    nb::dict dict;
    for (const auto& [key, value] : record) dict[to_str(key)] = (*this)(value);
    return dict;
  }
  nb::object operator()(const Table& table) const {
    nb::dict dict;
    for (const Column& column : table.columns) {
      if (column.key.empty()) continue;
      nb::list cells;
      for (std::size_t row = 0; row < table.rows; ++row) cells.append((*this)(column.cell(row)));
      dict[to_str(column.key)] = cells;
    }
    return dict;
  }
};

std::string as_keyword(std::string_view name, std::string_view value) {
  const std::string keyword = std::string(name) + (name == "item" || name == "role" ? "s=" : "=");
  const std::string word(value);
  if (name == "memory" || name == "seconds") return "limits(" + keyword + "...)";
  if (name == "approximate") return "approximate=True, or for a probability estimate(),";
  if (const std::size_t mark = word.find('='); mark != word.npos)
    return keyword + "{'" + word.substr(0, mark) + "': " + (word.ends_with("none") ? "None}" : "COLUMN}");
  if (word == "on" || word == "yes" || word == "no") return keyword + (word == "no" ? "False" : "True");
  return keyword + (word.empty() || word == "0.1" ? word : '\'' + word + '\'');
}

nb::handle add_type(nb::module_& module, const std::string& name, PyObject* base, const char* doc) {
  nb::object type = nb::steal(
      PyErr_NewExceptionWithDoc((PyModule_GetName(module.ptr()) + ("." + name)).c_str(), doc, base, nullptr));
  module.attr(name.c_str()) = type;
  return type;
}

void translate(const std::exception_ptr& thrown, void*) try {
  std::rethrow_exception(thrown);
} catch (const InputError& error) {
  PyErr_SetObject(input_error.ptr(), to_str(with_advice(error)).ptr());
} catch (const LimitError& error) {
  PyErr_SetObject(limit_error.ptr(), to_str(with_advice(error)).ptr());
} catch (Interrupted) {
  if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
}

// The name and the help of each option of a set.
template <class Set>
Record help_of() {
  Options options;
  Set set{};
  declare(options, set);
  Record help;
  for (const Option& option : options.all) help.emplace_back(option.name, option.help);
  return help;
}

}  // namespace

std::string with_advice(const Error& error) { return with_advice(error, as_keyword); }

void warn(const std::string& message) {
  constexpr int frames = 2;  // The warning is shown at the line that called the package.
  const nb::gil_scoped_acquire acquire;
  if (PyErr_WarnFormat(note_type.ptr(), frames, "%s", message.c_str()) != 0) throw nb::python_error();
}

// Where a flag repeats, Python takes a list, and its keyword may be the plural.
void give(Options& options, const Keywords& keywords, const std::string& owner) {
  for (const auto& [keyword, values] : keywords) {
    Option* option = options.find(keyword);
    if (option == nullptr && keyword.ends_with('s'))
      option = options.find(keyword.substr(0, keyword.size() - 1));
    if (option == nullptr || (option->name != keyword && !option->repeats))
      throw nb::type_error(("unexpected keyword argument '" + keyword + '\'').c_str());
    for (const std::string& value : values) option->give({value, {owner + keyword}});
  }
}

Dict to_dict(const Value& record_or_table) {
  const nb::gil_scoped_acquire acquire;
  return nb::borrow<nb::dict>(ToPython()(record_or_table));
}

Array to_array(Matrix matrix) {
  auto* owned = new Matrix(std::move(matrix));
  const nb::capsule owner(owned, [](void* cells) noexcept { delete static_cast<Matrix*>(cells); });
  return {owned->cells().data(),
          {static_cast<std::size_t>(owned->rows()), static_cast<std::size_t>(owned->columns())},
          owner};
}

Picture picture(const std::function<void(std::ostream&)>& write) try {
  const nb::gil_scoped_release release;
  std::ostringstream out;
  write(out);
  return std::move(out).str();
} catch (const Error&) {
  return std::nullopt;
}

void bind_errors(nb::module_& module) {
  input_error = add_type(module, "InputError", PyExc_ValueError,
                         "Input that is wrong or in doubt. The message names the place and the cause.");
  limit_error =
      add_type(module, "LimitError", PyExc_RuntimeError, "Valid input that needs more than a limit allows.");
  note_type = add_type(module, "Note", PyExc_UserWarning, "Something to know before relying on a result.");
  nb::register_exception_translator(translate);

  module.def("help", [] {
    return to_dict(Record{{"problem", help_of<ProblemKeys>()},
                          {"reading", help_of<DatasetOptions>()},

                          {"marginals", help_of<MarginalRequest>()},
                          {"sample", help_of<SampleRequest>()},
                          {"score", help_of<ScoreRequest>()},
                          {"predict", help_of<PredictRequest>()},
                          {"fit", help_of<FitRequest>()},
                          {"network", help_of<NetworkRequest>()},
                          {"export", help_of<ExportOptions>()},
                          {"check", help_of<CheckOptions>()},

                          {"generate", help_of<SuiteOptions>()},
                          {"width", help_of<WidthOptions>()}});
  });
}

}  // namespace mallownet::python
