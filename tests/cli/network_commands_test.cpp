#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "shell.hpp"

using namespace mallownet::testing;
using nlohmann::json;

namespace {

std::string on_example(const std::string& command, const std::string& options) {
  return "mallownet " + command + " \"$samples/paper-example-1.toml\" " + options;
}

}  // namespace

TEST_CASE("export says how to solve the file, and solve gives 88/315") {
  const Shell shell;
  const std::string printed = shell.output(on_example("export", "-o 'my file.uai' x.bifxml"));
  CHECK(holds(printed, "mallownet solve 'my file.uai'"));
  CHECK(holds(printed, "misread UAI"));
  CHECK(holds(printed, "setEvidence"));
  CHECK(holds(shell.output("mallownet solve 'my file.uai'"), "0.279365079365"));
  CHECK(holds(shell.output("rm x.bifxml.evid; mallownet solve x.bifxml"), "0.279365079365"));
}

TEST_CASE("impossible evidence gives probability 0 and says so") {
  const Shell shell;
  shell.write("x.uai", "BAYES 1 2 1 1 0 2 1 0");
  shell.write("seen", "1 0 1");
  const Transcript transcript = shell.run("mallownet solve x.uai --observe seen --task MAR --json");
  CHECK(json::parse(transcript.out).at("probability") == 0);
  CHECK(holds(transcript.err, "impossible"));
}

TEST_CASE("decode names the queries, and is wary of what a solver gives") {
  const Shell shell;
  shell.output(on_example("export", "--pair 4,1 --rank 5 -o x.uai"));
  const json answer = json::parse(shell.output(
      "mallownet solve x.uai --task MAR --uai > x.MAR; mallownet decode x.uai.json x.MAR --json"));
  CHECK(answer.at("queries").at("4 > 1") == 0);
  CHECK(answer.at("queries").at("rank(5)").size() == 5);

  shell.write("bound.PR", "PR\n98\n");
  shell.check_refusal("mallownet decode x.uai.json bound.PR", 2, "--log");
  shell.check_refusal("mallownet decode x.uai bound.PR", 2, "beside it, as x.uai.json");
  CHECK(holds(shell.run("mallownet decode x.uai.json bound.PR --log e").err, "loose upper bound"));
  shell.check_refusal(
      "mallownet solve x.uai --observe <(echo 0) --task MAR --uai > prior; mallownet decode x.uai.json prior",
      2, ".evid");
}

TEST_CASE("an engine that is missing, hangs, crashes or is wrong is never agreement") {
  const Shell shell;
  const auto check_with = [&](const std::string& script, int status, std::string_view result) {
    shell.write("solver", script);
    const Transcript transcript = shell.run(
        "chmod +x solver; MALLOWNET_TOULBAR2=" + std::string(script.empty() ? "./none " : "./solver ") +
        on_example("check", "--engine toulbar2 --json --time-limit ") + (status == 3 ? "0.1" : "60"));
    const json answer = json::parse(transcript.out);
    CHECK(transcript.status == status);
    CHECK(answer.at("agree") == (status == 0));
    CHECK(answer.at("compared").back().at("result") == result);
  };
  check_with("", 2, "missing");
  check_with("#!/bin/sh\nexec sleep 20", 3, "timed out");
  check_with("#!/bin/sh\nkill -TERM $$", 2, "failed");
  check_with("#!/bin/sh\necho done", 2, "failed");
  check_with("#!/bin/sh\necho '-1.280 <= Log(Z) <= -1.280'", 1, "differs");
  check_with("#!/bin/sh\necho '-1.275 <= Log(Z) <= -1.275'", 0, "agrees");
}

TEST_CASE("width gives one treewidth for a problem, its network and its graph") {
  const Shell shell;
  const std::string problem = "--items 12 --phi 0.8 --evidence '9>2, 3>11, 7>1' --encoding insertion ";
  shell.output("mallownet export " + problem + "-o x.uai x.gr");
  const json of_problem = json::parse(shell.output("mallownet width --json " + problem));
  for (const std::string file : {"x.uai", "x.gr"}) {
    const json of_file = json::parse(shell.output("mallownet width --json " + file));
    for (const char* key : {"treewidth_lower", "treewidth_upper", "vertices", "edges"})
      CHECK(of_file.at(key) == of_problem.at(key));
  }
  CHECK(holds(shell.output("mallownet width " + problem), "9 > 2"));
  shell.check_refusal("mallownet width x.uai --evidence '1>2'", 2, "as it stands");
}

TEST_CASE("the Hasse diagram drops implied comparisons, and names stay text in it") {
  const Shell shell;
  shell.write("p.toml", R"(reference = ['a&lt;', '<b> "x"', '東京\N']
phi = 0.5
evidence = ['"a&lt;" > *', '* > "東京\\N"'])");
  shell.output("mallownet export p.toml --draw evidence -o x.dot");
  CHECK(shell.output("grep -- '->' x.dot") == "  i0 -> i1;\n  i1 -> i2;\n");
  if (shell.run("command -v dot").status != 0) {
    MESSAGE("SKIPPED: Graphviz is not installed");
    return;
  }
  shell.output("mallownet export p.toml --draw evidence -o x.svg");
  for (const char* name : {">a&amp;lt;<", ">&lt;b&gt; &quot;x&quot;<", ">東京\\N<"})
    CHECK(holds(shell.read("x.svg"), name));
}
