#include "cli/commands/reports.hpp"

namespace mallownet::cli {
namespace {

void run_decode(Invocation& call) {
  std::string manifest_file;
  std::string result_file;
  ResultOptions options;
  call.add_input("MANIFEST", manifest_file, "The .json file that export wrote");
  call.add_input("RESULT", result_file, "The solver's result");
  declare(call, options);
  call.parse();

  const Manifest manifest = read_manifest(manifest_file);
  const Decoded decoded = decode(manifest, result_file, options, call.resources);
  if (call.json) return print_json(to_record(decoded, manifest.outline, &manifest));
  print_solution(decoded, manifest.outline, &manifest);
}

}  // namespace

const Command decode_command{
    "decode", "Translate an outside solver's result back into items and ranks",
    "It reads PR, MAR, MPE and MMAP results in the UAI format or Merlin's, and toulbar2's -logz output and "
    "solution files. An MPE stands for a ranking only if the network was exported with --full.",
    R"(mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" --full -o example.uai
mallownet solve example.uai --task MPE --uai > example.MPE
mallownet decode example.uai.json example.MPE)",
    run_decode};

}  // namespace mallownet::cli
