#include "cli/invocation.hpp"

#include <algorithm>
#include <thread>

#include "support/text.hpp"

namespace mallownet::cli {
namespace {

// A lone hyphen is standard input or output.
bool is_flag(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

bool names_a_problem(const std::string& word) {
  return word.ends_with(".toml") || has_dataset_extension(word);
}

}  // namespace

bool Invocation::run() try {
  std::vector<std::string> notes;
  resources.progress = show_progress;
  resources.on_note = [&](const std::string& text) { notes.push_back(text); };
  command_.run(*this);
  std::ranges::for_each(notes, note);
  return true;
} catch (HelpRequested) {
  return false;
}

Option& Invocation::add_input(std::string_view name, std::string& path, std::string help, bool is_required) {
  Option& option = add(name, name, path, std::move(help));
  option.is_input = true;
  option.is_required = is_required;
  return option;
}

Option& Invocation::add_outputs(std::string help) {
  Option& option = add("output", "FILE", outputs, std::move(help));
  option.letter = 'o';
  option.is_list = true;
  return option;
}

Option& Invocation::option_for(const std::string& flag) {
  std::vector<std::string> known;
  for (Option& option : all)
    if (known.emplace_back(flag_of(option.name)) == flag || flag == std::string{'-', option.letter} ||
        flag == std::string("--").append(option.name))
      return option;
  std::string hint = suggestion(flag, known);
  if (flag == "--alpha" && find("theta") != nullptr)
    hint =
        "; for the alpha of BayesMallows, under the Kendall distance, give --theta with alpha divided by the "
        "number of items";
  throw InputError(fmt::format("{} has no option {}{}", command_.name, flag, hint));
}

// A value follows its flag as the next word, or as in --top=3 and -n5. After "--" every word is an argument.
Invocation::Words Invocation::split_arguments() {
  Words values;
  std::vector<std::string> loose;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == "--") {
      loose.insert(loose.end(), word + 1, arguments.end());
      break;
    }
    if (!is_flag(*word)) {
      loose.push_back(*word);
      continue;
    }
    const bool is_long = word->starts_with("--");
    const std::string flag = word->substr(0, is_long ? word->find('=') : 2);
    Option& option = option_for(flag);
    if (flag != *word) {
      values.emplace_back(&option, word->substr(flag.size() + is_long));
    } else if (option.value_name.empty()) {
      values.emplace_back(&option, "yes");
    } else if (++word == arguments.end() || word->starts_with("--")) {
      throw InputError(fmt::format("{} needs a value; see mallownet {} --help", flag, command_.name));
    } else {
      values.emplace_back(&option, *word);
    }
    while (option.is_list && word + 1 != arguments.end() && !is_flag(word[1]))
      values.emplace_back(&option, *++word);
  }

  // In `-o a.uai a.svg problem.toml` the list has swallowed the argument.
  for (auto last = values.rbegin(); loose.empty() && last != values.rend(); ++last)
    if (last->first->is_list && last + 1 != values.rend() && last[1].first == last->first &&
        (last == values.rbegin() || last[-1].first != last->first) && names_a_problem(last->second)) {
      loose.push_back(last->second);
      values.erase(last.base() - 1);
    }

  auto option = all.begin();
  for (const std::string& word : loose) {
    option = std::find_if(option, all.end(), is_argument);
    if (option == all.end())
      throw InputError(
          fmt::format("unexpected argument {}; put a value that has spaces in quotes", excerpt(word)));
    values.emplace_back(&*option, word);
    if (!option->is_list) ++option;
  }
  return values;
}

void Invocation::parse() {
  int threads = 0;
  section = "General";
  add("json", "", json, "Print the result as JSON");
  add(
      "memory", "SIZE", [&](const Passage& value) { resources.memory_bytes = parse_size(value); },
      fmt::format("Refuse work that needs more memory (default {})", show_bytes(resources.memory_bytes)));
  add("threads", "N", positive(threads), "Use at most N threads (default: all)");
  add(
      "help", "", [](const Passage&) { throw HelpRequested(); }, "Print this help")
      .letter = 'h';

  for (const auto& [option, value] : split_arguments()) {
    option->give({value, {flag_of(option->name)}});
    if (option->is_input) inputs.emplace_back(value);
  }
  for (const Option& option : all)
    if (option.is_required && !option.is_given)
      throw InputError(
          fmt::format("{0} needs {1}; see mallownet {0} --help", command_.name, flag_of(option.name)));
  if (threads > 0) threads_.emplace(std::clamp<int>(std::thread::hardware_concurrency(), 1, threads));
  for (const auto& path : outputs) {
    OutputFiles(inputs).require_writable(path);
    if (is_standard_output(path)) leave_standard_output();
  }
}

void Invocation::write_outputs(const std::function<void(std::ostream&, const std::string&)>& writer,
                               bool is_final) const {
  OutputFiles files(inputs, is_final);
  for (const auto& path : outputs)
    if (is_final || path.has_extension())
      files.write(path, [&](std::ostream& out) { writer(out, extension_of(path)); });
  files.commit();
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

}  // namespace mallownet::cli
