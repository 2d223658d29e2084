#include "cli/options/destination.hpp"

#include <algorithm>

#include "cli/reports/console.hpp"
#include "mallownet/error.hpp"
#include "mallownet/output_files.hpp"
#include "support/text.hpp"

namespace mallownet::cli {

void Destination::declare(Options& options, std::string format_help) {
  options.value("-o,--output", "FILE", path_,
                "Write to a file, whose extension picks the format. - is standard output");
  Option& format = options.value("--format", "NAME", format_, std::move(format_help));
  for (const Format& known : formats_) format.choices.push_back(known.name);
}

std::string Destination::choose_format(const Context& context) const {
  OutputFiles(context.inputs).require_writable(path_);
  if (context.json && !format_.empty() && format_ != "json")
    throw InputError("give --json or --format, not both");
  if (!format_.empty()) return format_;
  const std::string extension = lower_case(std::filesystem::path(path_).extension().string());
  const auto found = std::ranges::find(formats_, extension, &Format::extension);
  if (context.json && found != formats_.end() && found->name != "json")
    throw InputError(
        fmt::format("--json would write JSON into {}; leave it out, or name the file .json", path_));
  if (context.json) return "json";
  if (extension.empty()) return formats_.front().name;
  if (found == formats_.end())
    throw InputError(fmt::format("-o {}: no format has the extension {}; give --format", path_, extension));
  return found->name;
}

void Destination::write(const Context& context, const std::function<void(std::ostream&)>& writer) const {
  show_progress(1);
  OutputFiles files(context.inputs);
  files.write(path_, writer);
  files.commit();
}

}  // namespace mallownet::cli
