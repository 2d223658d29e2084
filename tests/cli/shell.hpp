#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "fixtures/test_folder.hpp"

namespace mallownet::testing {

inline const std::string example = " --items 5 --phi 0.5 --evidence '1>4, 3>2' ";

inline bool holds(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

struct Transcript {
  int status;
  std::string out;
  std::string err;
};

/// Runs command lines as a user types them: in bash, in an empty folder, with mallownet on the PATH and
/// $samples naming the project's samples.
class Shell : public TestFolder {
 public:
  Transcript run(const std::string& commands) const {
    const TestFolder streams;
    const std::string setup =
        "set -o pipefail; PATH=\"" MALLOWNET_PROGRAM_FOLDER ":$PATH\" samples=\"" MALLOWNET_SAMPLES "\"\n";
    streams.write("script", setup + "cd '" + path().string() + "'\n" + commands + '\n');
    const int result =
        std::system(("cd '" + streams.path().string() + "' && bash script >out 2>err </dev/null").c_str());
    return {WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result), streams.read("out"),
            streams.read("err")};
  }

  /// What a command that must succeed prints.
  std::string output(const std::string& commands) const {
    const Transcript transcript = run(commands);
    INFO(commands, "\n", transcript.err);
    REQUIRE(transcript.status == 0);
    return transcript.out;
  }

  /// Checks that it exits with `status`, prints no result, and says `cause`.
  void check_refusal(const std::string& commands, int status, const std::string& cause) const {
    const Transcript transcript = run(commands);
    INFO(commands, "\n", transcript.err);
    CHECK(transcript.status == status);
    CHECK(transcript.out.empty());
    CHECK(transcript.err.find(cause) != std::string::npos);
  }
};

}  // namespace mallownet::testing
