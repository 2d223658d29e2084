#include <nlohmann/json.hpp>

#include "cli/shell.hpp"

using mallownet::testing::holds;
using mallownet::testing::Shell;
using nlohmann::json;

TEST_CASE("a refusal shows the columns") {
  const Shell shell;
  shell.write("my race.csv",
              "$(touch x),Position,Who's in\nA,1,eel\nA,2,roe\nB,1,eel\nB,-,roe\nC,1,roe\nC,2,eel\n");
  const auto [status, out, err] =
      shell.run("mallownet fit 'my race.csv' --json --layout=ranks --unlisted last");
  CHECK(status == 2);
  CHECK(holds(err, R"(3  "Who's in"    "eel")"));
  const json fitted =
      json::parse(shell.output("mallownet fit 'my race.csv' --json --unlisted last --layout long --role "
                               "voter=1 --role item=3 --ignore=-"));
  CHECK(fitted["reference"] == json{"eel", "roe"});
  CHECK(fitted["log_likelihood"].get<double>() == doctest::Approx(std::log(4.0 / 27)));
  CHECK_FALSE(std::filesystem::exists(shell.path() / "x"));
}

TEST_CASE("a refusal says what each layout needs, and suggests none") {
  const Shell shell;
  shell.write("g.csv", "White,Black,Result\nan,bo,0-1\nbo,cy,1-0\n");
  const std::string err = shell.run("mallownet fit g.csv").err;
  for (const char* layout : {"pairs", "ranks", "orders", "ratings", "long", "matches", "best-worst", "lists"})
    CHECK(holds(err, std::string("\n  --layout ") + layout + " reads"));
  CHECK(holds(err, "Roles: first, second"));
  CHECK_FALSE(holds(err, "mallownet fit"));
  shell.write("w.csv", "winner,loser\ncaf\xE9,tea\n");
  shell.check_refusal("mallownet fit w.csv", 2, "--charset windows-1252");
  CHECK(holds(shell.output("mallownet fit w.csv --charset windows-1252"), "café"));
}

TEST_CASE("an old model scores and predicts matches among some of its items") {
  const Shell shell;
  shell.write("week.csv", "home,away,winner\nc,b,0-2\n");
  const std::string data = " week.csv --layout matches --phi 0.5 --json --reference ";
  CHECK(json::parse(shell.output("mallownet score" + data + "a,b,c,d"))["log_likelihood"].get<double>() ==
        doctest::Approx(std::log(2.0 / 3)));
  CHECK(holds(shell.output("mallownet predict" + data + "a,b,c,d"), "expected_rank"));
  shell.check_refusal("mallownet score" + data + "a,b,d", 2, "unknown item \"c\"");
}

TEST_CASE("fit and score say how the file was read") {
  const Shell shell;
  shell.write("m.csv", "left,right,winner,hall\na,b,left,N\na,b,tie,N\nb,a,a,S\nb,a,b,S\n");
  CHECK(holds(shell.run("mallownet fit m.csv --layout matches").err,
              "mallownet: read m.csv as matches: 3 voters, 2 items; first in \"left\"; second in \"right\"; "
              "winner in \"winner\"\n"
              "mallownet: left out: 1 tie; what is under \"hall\"\n"));
  for (const std::string command : {"fit", "score --reference a,b --phi 0.5"}) {
    const json reading =
        json::parse(shell.output("mallownet " + command + " m.csv --layout matches --json"))["reading"];
    CHECK(reading["voters"] == 3);
    CHECK(reading["left_out"]["ties"] == 1);
    CHECK(reading["columns"][2]["use"] == "winner");
    CHECK(reading["columns"][3]["use"].is_null());
  }
}

TEST_CASE("PrefLib comes through a pipe") {
  const std::string draw = "mallownet sample --reference a,b,c --phi 0.2 -n 50 --format preflib";
  CHECK(json::parse(Shell().output(draw + " | mallownet fit - --json"))["observations"] == 50);
  CHECK(holds(Shell().output("mallownet sample --items 2 --phi 1 -o v.soc && cat v.soc"),
              "# FILE NAME: v.soc\n"));
}

TEST_CASE("one voter is answered though another has a cycle") {
  const Shell shell;
  shell.write("p.csv", "voter,winner,loser\nan,a,b\nbo,a,b\nbo,b,a\n");
  const std::string command = "mallownet prob p.csv --reference a,b --phi 0.5 --json --voter ";
  CHECK(json::parse(shell.output(command + "an"))["log_probability"].get<double>() ==
        doctest::Approx(std::log(2.0 / 3)));
  shell.check_refusal(command + "bo", 2, "p.csv:4: the comparisons of voter \"bo\" have a cycle");
}

TEST_CASE("mistyped options for a data set are named") {
  const Shell shell;
  shell.write("p.csv", "winner,loser\na,b\n");
  shell.check_refusal("mallownet fit p.csv --role votr=1", 2, "did you mean \"voter\"?");
  shell.check_refusal("mallownet fit p.csv --role voter", 2, "expected ROLE=COLUMN");
  shell.check_refusal("mallownet prob --items 2 --phi 1 --worst-first", 2, "--worst-first needs a data set");
  shell.check_refusal("mallownet prob --items 2 --alpha 3", 2, "--theta");
}
