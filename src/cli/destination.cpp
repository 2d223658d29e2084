#include "cli/destination.hpp"

#include <algorithm>

namespace mallownet::cli {

Destination::Destination(Invocation& call, std::string help, Formats formats)
    : call_(call), formats_(std::move(formats)) {
  call.add("output", "FILE", path_, "Write to a file, whose extension picks the format. - is standard output")
      .letter = 'o';
  Option& option = call.add("format", "NAME", format_, std::move(help));
  for (const auto& [name, extension] : formats_) option.choices.push_back(name);
}

std::string Destination::format() const {
  OutputFiles(call_.inputs).require_writable(path_);
  if (call_.json && !format_.empty() && format_ != "json")
    throw InputError("give --json or --format, not both");
  if (!format_.empty()) return format_;
  const std::string extension = extension_of(path_);
  const auto found = std::ranges::find(formats_, extension, &Formats::value_type::second);
  if (call_.json && found != formats_.end() && found->first != "json")
    throw InputError(
        fmt::format("--json would write JSON into {}; leave it out, or name the file .json", path_));
  if (call_.json) return "json";
  if (extension.empty()) return formats_.front().first;
  if (found == formats_.end())
    throw InputError(fmt::format("-o {}: no format has the extension {}; give --format", path_, extension));
  return found->first;
}

void Destination::write(const std::function<void(std::ostream&)>& writer) const {
  show_progress(1);
  OutputFiles files(call_.inputs);
  files.write(path_, writer);
  files.commit();
}

}  // namespace mallownet::cli
