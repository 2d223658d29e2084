// Open and sealed networks, and those that are too unlikely for doubles, as the program writes them.
#include <doctest/doctest.h>

#include "cli/shell.hpp"

using mallownet::testing::holds;
using mallownet::testing::Shell;

TEST_CASE("a network is open where its names are shown and it is cheap, and export says so") {
  const Shell shell;
  const std::string small = "mallownet export --items 5 --phi 0.5 --evidence '1>4, 3>{2,5}' ";
  CHECK(holds(shell.output(small + "-o x.uai"), "is sealed"));
  CHECK(holds(shell.read("x.uai.json"), R"("kind": "sealed")"));
  CHECK(holds(shell.output(small + "-o x.uai x.svg"), "is open"));
  CHECK(holds(shell.read("x.uai.json"), R"("item_3_beats_5": ["3","5"])"));
  CHECK(holds(shell.output(small + "-o x.bif --sealed"), "is sealed"));
  CHECK(holds(shell.output(small + "-o x.bif --encoding selection"), "is sealed"));
  CHECK(holds(shell.output("mallownet export --items 300 --phi 0.9 --evidence '9>7>200>*' -o x.bif"),
              "is sealed"));
  CHECK(holds(shell.output("mallownet export --items 5 --phi 0.5 -o x.bif"), "is empty"));
  shell.check_refusal(small + "-o x.uai --open --sealed", 2, "not both");
  shell.check_refusal(small + "-o x.uai --open --encoding selection", 2, "cannot be open");
  shell.check_refusal(small + "-o x.uai --top 3,6", 2, "from 1 to 5");
}

// With phi = 1/2, the rankings in which 1 beats 3 weigh 2 of the total of 21/8.
TEST_CASE("without its evidence, an open network gives the prior, and a sealed one says that it cannot") {
  const Shell shell;
  const auto solved = [&](const std::string& options, const std::string& observe) {
    return shell.output(
        "echo 0 > none.evid; mallownet export --items 3 --phi 0.5 --evidence '3>1' -o r.uai " + options +
        " > /dev/null; mallownet solve r.uai --task MAR " + observe);
  };
  CHECK(holds(solved("--pair all --open", "--observe none.evid"), "P(1 > 3) = 0.761904762"));
  CHECK(holds(solved("--top 3,1 --open", "--observe none.evid"), "P(rank(3) <= 1) = 0.142857143"));
  CHECK(holds(solved("--pair 1,3", "--observe none.evid"), "P(evidence_fails) = 0.761904762"));
  CHECK(holds(solved("--pair 1,3", "--observe none.evid --json"), R"("evidence_fails")"));
  CHECK(!holds(solved("--rank 3", "--json"), "evidence_fails"));
  CHECK(holds(solved("--top 3,1", ""), "P(rank(3) <= 1) = 0.6\n"));
}

TEST_CASE("rescaling saves tables whose entries span more than the range of doubles") {
  const Shell shell;
  for (const std::string problem : {"--items 200 --theta 7 --evidence '190>10'",
                                    "--items 150 --theta 9 --evidence '140>70>5, 149>142'"}) {
    shell.check_refusal("mallownet export -o x.uai " + problem, 3, "--rescale");
    shell.output("mallownet export -o x.uai x.bifxml --rescale " + problem);
    CHECK(holds(shell.output("mallownet check --network x.bifxml " + problem), "agrees"));
  }
}
