// Limits, and what the world does to a program: a full disk, a closed pipe, Ctrl-C.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/shell.hpp"

namespace mallownet::testing {
namespace {

using Files = std::set<std::string>;

const std::string many_draws = "mallownet sample --items 50 --phi 0.8 -n 20000";
const std::string hard_problem =
    " --items 200 --phi 0.9 --evidence \"$(for i in {1..40}; do echo \"$((i * 2)) > $((201 - i * 37 % "
    "100))\"; done)\"";

// ASan reserves terabytes of address space.
#ifdef MALLOWNET_SANITIZED
const std::string confined = "timeout 60 ";
#else
const std::string confined = "ulimit -v 1000000; timeout 20 ";
#endif

TEST_CASE("past a limit comes a quick refusal") {
  const Shell shell;
  const auto check_limit = [&](const std::string& words, const std::string& cause) {
    shell.check_refusal(confined + "mallownet " + words, 3, cause);
  };
  check_limit("prob --items 2000000000 --phi 0.5", "limit of 1,000,000");
  check_limit("prob" + hard_problem, "--approximate");
  check_limit("marginals" + hard_problem, "--approximate");
  check_limit("mode" + hard_problem, "--memory");
  check_limit("sample --items 1000 --phi 0.5 -n 1e12", "--memory");
  check_limit("marginals --items 100000 --phi 0.5", "--memory");
  check_limit("marginals --items 2000 --phi 0.5 -o big.svg", "heat map");
  check_limit("export --encoding paper -o big.uai" + hard_problem, "--max-entries");
  check_limit("generate pairs --items 300 --size 100 --count 1000 -o suite", "--max-entries");
  CHECK(shell.files().empty());

  shell.output(
      "truncate -s 2G huge.toml huge.csv; { echo '# NUMBER ALTERNATIVES: 100000'; yes '1: 1' | head -1000 || "
      ":; } > wide.soi");
  check_limit("prob huge.toml", "limit of 100 MB");
  check_limit("fit huge.csv --family mallows", "limit of 500 MB");
  check_limit("fit wide.soi --unlisted last --family mallows", "mentions");
  shell.write("deep.toml", "tree = '" + std::string(3'000'000, '(') + "'");
  check_limit("prob deep.toml", "limit of 1,000,000");
  shell.write("nested.toml", "items = " + std::string(100'000, '['));
  check_limit("prob nested.toml", "200 levels");
  shell.output("printf 'a.%.0s' {1..100000} > dotted.toml; echo 'a = 1' >> dotted.toml");
  check_limit("prob dotted.toml", "200 levels");
}

TEST_CASE("large problems within the limits are answered") {
  const Shell shell;
  CHECK(
      shell.output(confined + "mallownet prob --items 100000 --phi 1 --evidence '7 > *'").find("= 1e-05\n") !=
      std::string::npos);
  shell.output(
      R"sh({ printf 'evidence = "5 > *"\ntree = "'; printf '(%.0s' {1..10000}; printf 0; printf ',%s)0' {1..10000}; echo '"'; } > deep.toml)sh");
  CHECK(shell.output(confined + "mallownet prob deep.toml").find("= 9.99900009") != std::string::npos);
}

TEST_CASE("a full disk leaves earlier files as they were") {
  const Shell shell;
  shell.write("kept.csv", "before");
  shell.check_refusal("ulimit -f 64; " + many_draws + " -o kept.csv", 3, "cannot write kept.csv");
  shell.check_refusal("ulimit -f 4; mallownet generate pairs --items 40 --size 6 -o suite", 3,
                      "cannot write suite/");
  CHECK(shell.files() == Files{"kept.csv"});
  CHECK(shell.read("kept.csv") == "before");
  shell.check_refusal(many_draws + " > /dev/full", 3, "No space left on device");
  shell.check_refusal("mallownet prob --items 2 --phi 1 > /dev/full", 3, "No space left on device");
}

TEST_CASE("an unwritable folder is named") {
  const Shell shell;
  shell.check_refusal(many_draws + " -o nowhere/draws.csv", 2,
                      "cannot write nowhere/draws.csv: No such file");
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set -dac_override " : "";
  shell.check_refusal("mkdir -m 555 locked; " + as_user + many_draws + " -o locked/draws.csv", 2,
                      "Permission denied");
}

TEST_CASE("an output never replaces an input") {
  const Shell shell;
  const std::string data = shell.output("cp \"$samples\"/comparisons.csv .; cat comparisons.csv");
  shell.check_refusal(
      "mallownet sample comparisons.csv --model \"$samples\"/sushi-model.toml --row 1 -o ./comparisons.csv",
      2, "it is an input");
  CHECK(shell.read("comparisons.csv") == data);
}

TEST_CASE("a descriptor is written where it stands, and what it holds already is kept") {
  const Shell shell;
  const std::string draw = "mallownet sample --items 2 --theta 50 -o ";
  for (const std::string output : {"- >>", "/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/7 7>>", "link >>"}) {
    CAPTURE(output);
    shell.write("log", "before\n");
    CHECK(shell.output(fmt::format("ln -sf /dev/stdout link; {}{} log; cat log", draw, output)) ==
          "before\nrank_1,rank_2\n1,2\n");
  }
  CHECK(shell.output("{ echo a >&7; " + draw + "/dev/fd/7; echo b >&7; } 7> log; cat log") ==
        "a\nrank_1,rank_2\n1,2\nb\n");
  shell.output(
      "mallownet fit \"$samples\"/ballots.soi --unlisted last -o - > model.toml; mallownet prob model.toml");
  shell.check_refusal("mallownet sample model.toml -o /dev/stdout >> model.toml", 2, "it is an input");
}

TEST_CASE("a table that is sent to standard output is all that goes there") {
  const Shell shell;
  for (const std::string command : {"check", "width"})
    for (const std::string report : {"", " --json"}) {
      const Transcript transcript = shell.run(fmt::format("mallownet {}{}-o -{}", command, example, report));
      CHECK(transcript.out.starts_with("file,en"));
      CHECK(!holds(transcript.err, "file,en"));
      CHECK(holds(transcript.err, command == "check" ? "agree" : "insertion"));
    }
}

TEST_CASE("no solver outlives check, whatever wraps it and however check ends") {
  const Shell shell;
  // Each leaves the process group. The lock is held for as long as any of them lives.
  shell.write(
      "solver",
      "#!/bin/sh\nexec 9> lock; flock 9\nsetsid sleep 100 &\ntouch started\ntimeout 100 sleep $NAP\n");
  const std::string check = "chmod +x solver; rm -f started; MALLOWNET_TOULBAR2=./solver ";
  const std::string words = " mallownet check \"$samples\"/pairs.toml --engine toulbar2";
  const std::string until_started = " & until [ -e started ] || ((SECONDS > 60)); do sleep 0.01; done; ";
  const std::string napping = "NAP=100" + words + until_started;
  for (const std::string& ending : {"NAP=0" + words, "NAP=100" + words + " --time-limit 1",
                                    napping + "kill -TERM $!", napping + "kill -KILL $!"}) {
    CAPTURE(ending);
    CHECK(shell
              .run(fmt::format("export TMPDIR=$PWD; {}{}; wait; [ -e started ] && flock --wait 20 lock true",
                               check, ending))
              .status == 0);
  }
}

TEST_CASE("a refusal names the flag that could mend it") {
  const Shell shell;
  shell.write("ranks.csv", "1,2,3\n2,1,3\n");
  shell.check_refusal("mallownet fit \"$samples\"/ballots.soi", 2, "--unlisted unknown");
  shell.check_refusal("mallownet fit ranks.csv", 2, "--layout ratings");
  shell.check_refusal("mallownet prob --items 3", 2, "--phi");
  CHECK(shell.run("mallownet fit ranks.csv --layout ranks").err.find("--header yes") != std::string::npos);
}

TEST_CASE("a closed pipe ends the program quietly") {
  const Transcript transcript = Shell().run(many_draws + " | head -n 1");
  CHECK(transcript.status == 128 + SIGPIPE);
  CHECK(transcript.err.empty());
}

TEST_CASE("long work draws a progress bar on a terminal, and Ctrl-C stops it") {
  const Shell shell;
  shell.write("work",
              "exec env --default-signal=INT mallownet prob --approximate --effort 10" + hard_problem);
  // script gives the program a terminal. Ctrl-C is typed into it once the bar is there.
  const Transcript transcript = shell.run(R"sh(
    { until grep -qs ' left' screen || ((SECONDS > 60)); do sleep 0.05; done; printf '\003'; } |
      script --quiet --flush --return screen --command 'exec bash work')sh");
  CHECK(transcript.status == 128 + SIGINT);
  CHECK(transcript.out.find(" left") != std::string::npos);
  CHECK(transcript.out.find("Estimate") == std::string::npos);
}

TEST_CASE("Ctrl-C leaves no partial file") {
  const Shell shell;
  shell.write("kept.uai", "before");
  // The first network is staged, and the program then waits for a reader of the pipe.
  const Transcript transcript = shell.run(R"sh(
    mkfifo pipe.gr
    env --default-signal=INT mallownet export "$samples"/pairs.toml -o kept.uai pipe.gr &
    until compgen -G '.mallownet-*' >/dev/null || ((SECONDS > 60)); do sleep 0.01; done
    kill -INT $!
    wait $!)sh");
  CHECK(transcript.status == 128 + SIGINT);
  CHECK(shell.files() == Files{"kept.uai", "pipe.gr"});
  CHECK(shell.read("kept.uai") == "before");
}

}  // namespace
}  // namespace mallownet::testing
