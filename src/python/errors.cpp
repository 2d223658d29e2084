#include "python/binding.hpp"

namespace mallownet::python {
namespace {

constexpr std::pair<Setting, std::string_view> advice[] = {
    {Setting::memory, "limits(memory=...) raises the memory limit"},
    {Setting::seconds, "limits(seconds=...) raises the time limit"},
    {Setting::effort, "effort= raises the effort"},
    {Setting::max_entries, "max_entries= raises the limit"},
    {Setting::full, "full=True gives a network whose MPE is the mode"},
    {Setting::items_asked_for, "items= asks about some of the items"},
    {Setting::unlisted, "unlisted='last': the others rank below those listed, as on a top-k ballot"},
    {Setting::unlisted, "unlisted='unknown': the others were not compared, as when each voter saw a subset"},
    {Setting::layout,
     "layout= is 'pairs', 'ranks', 'orders', 'ratings', 'long', 'matches', 'best-worst' or 'lists'"},
    {Setting::header, "header= says whether the first row is a header"},
    {Setting::columns, "columns= names the columns of items or places, and roles= says what another is for"},
    {Setting::roles, "roles={ROLE: COLUMN} gives a column its role; None gives it to none"},
    {Setting::no_voters,
     "roles={'voter': COLUMN} joins the rows of each voter; None takes each row as a voter"},
    {Setting::cyclic_voter,
     "noise=0.1 takes each comparison as a report that may be wrong; fit also takes noise='fit', and "
     "read_dataset reports=True"},
    {Setting::cyclic_voter, "roles={'voter': None} takes each row as a voter of its own"},
    {Setting::ignore, "ignore= names the values that mean no item"},
    {Setting::repeats, "repeats='first' counts an item where it comes first"},
    {Setting::worst_first, "worst_first=True reads the last as the best"},
    {Setting::row, "row= picks one row"},
    {Setting::evidence_file, "observe= says which evidence file to use"},
    {Setting::log_base, "log='10' is for the UAI competitions, and log='e' for Merlin"},
    {Setting::task, "task= picks one"},
    {Setting::suite_bytes, "max_bytes= raises the limit"},
    {Setting::model,
     "items= or reference= with phi=, theta= or norm_phi= states one, as do tree= and cluster="},
    {Setting::noise, "noise=0.1 takes each comparison as a report that is wrong one time in ten"},
};

// The module keeps these alive.
nb::handle input_error, limit_error, note_type;

nb::handle add_type(nb::module_& module, const std::string& name, PyObject* base, const char* doc) {
  nb::object type = nb::steal(
      PyErr_NewExceptionWithDoc((PyModule_GetName(module.ptr()) + ("." + name)).c_str(), doc, base, nullptr));
  module.attr(name.c_str()) = type;
  return type;
}

// A message may quote bytes of a file that are no UTF-8.
void raise(nb::handle type, const std::string& message) {
  PyErr_SetObject(type.ptr(),
                  nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace")).ptr());
}

void translate(const std::exception_ptr& thrown, void*) try {
  std::rethrow_exception(thrown);
} catch (const ReadingError& error) {
  raise(input_error, with_advice(error) +
                         (error.likely ? "\nThis most likely reads it: " + keywords_for(*error.likely) : ""));
} catch (const InputError& error) {
  raise(input_error, with_advice(error));
} catch (const LimitError& error) {
  raise(limit_error, with_advice(error));
}

}  // namespace

std::string with_advice(const Error& error) {
  std::string message = error.what();
  for (const auto& [remedy, text] : advice)
    if (remedy == error.remedy) message.append("\n  ") += text;
  return message;
}

void note(const std::string& message) {
  if (PyErr_WarnFormat(note_type.ptr(), 3, "%s", message.c_str()) != 0) throw nb::python_error();
}

void bind_errors(nb::module_& module) {
  input_error = add_type(module, "InputError", PyExc_ValueError,
                         "Input that is wrong or in doubt. The message names the place and the cause.");
  limit_error =
      add_type(module, "LimitError", PyExc_RuntimeError, "Valid input that needs more than a limit allows.");
  note_type = add_type(module, "Note", PyExc_UserWarning, "Something to know before relying on a result.");
  nb::register_exception_translator(translate);
}

}  // namespace mallownet::python
