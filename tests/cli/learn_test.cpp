#include <nlohmann/json.hpp>

#include "cli/shell.hpp"

using mallownet::testing::Shell;
using nlohmann::json;

TEST_CASE("score gives the total and each row") {
  const Shell shell;
  shell.write("pairs.csv", "voter,winner,loser\nann,a,b\nbob,b,a\ncyd,a,b\n");
  const json result =
      json::parse(shell.output("mallownet score pairs.csv --reference a,b --phi 0.5 --rows --json"));
  CHECK(result["log_likelihood"].get<double>() == doctest::Approx(std::log(4.0 / 27)));
  CHECK(result["observations"] == 3);
  CHECK(result["rows"][1]["voter"] == "bob");
  CHECK(result["rows"][1]["log_probability"].get<double>() == doctest::Approx(std::log(1.0 / 3)));
}

TEST_CASE("fit writes a model that scores what it reported, and names stay text in its drawing") {
  const Shell shell;
  shell.write("pairs.csv",
              "voter,winner,loser\n1,<a&b>,\"c, d\"\n1,(e),f\n2,f,<a&b>\n3,(e),\"c, d\"\n4,\"c, d\",f\n");
  for (const std::string family : {"mallows", "gmm", "tree"}) {
    const json fitted =
        json::parse(shell.output("mallownet fit pairs.csv -o m.toml -o m.svg --json --family " + family));
    const json scored = json::parse(shell.output("mallownet score pairs.csv --model m.toml --json"));
    CHECK(fitted["family"] == family);
    CHECK(scored["log_likelihood"].get<double>() == doctest::Approx(fitted["log_likelihood"].get<double>()));
    CHECK(shell.read("m.svg").find(">&lt;a&amp;b&gt;</text>") != std::string::npos);
  }
}

TEST_CASE("fit draws a fixed tree, and says which theta hit its bound") {
  const Shell shell;
  shell.write("orders.csv", "first,second,third\na,b,c\na,b,c\nb,a,c\n");
  const auto [status, out, err] =
      shell.run("mallownet fit orders.csv --layout orders --header yes --tree '((a,b),c)'");
  CHECK(status == 0);
  CHECK(out.find("θ = 20 (at the bound)\n├─ θ = 0.6931 ± 1.2\n│  ├─ a\n│  └─ b\n└─ c\n") !=
        std::string::npos);
  CHECK(err.find("a .. b | c") != std::string::npos);
}

TEST_CASE(
    "fit takes the shape of a tree with branch lengths and labels, and writes one that ends as Newick does") {
  const Shell shell;
  shell.write("orders.csv", "first,second,third\na,b,c\na,c,b\nb,a,c\n");
  const std::string command = "mallownet fit orders.csv --json --tree ";
  const std::string tree = json::parse(shell.output(command + "'((a:0.1,b:2e-1)fish:1,c:3)-95:0;'"))["tree"];
  CHECK(tree == json::parse(shell.output(command + "'((a,b),c)'"))["tree"]);
  CHECK(tree.ends_with(';'));
}

TEST_CASE("fit refuses options that contradict the data or each other") {
  const Shell shell;
  shell.write("pairs.csv", "voter,winner,loser\n1,a,b\n2,b,c\n");
  shell.check_refusal("mallownet fit pairs.csv --tree '((a,b),c)' --family gmm", 2, "needs the family tree");
  shell.check_refusal("mallownet fit pairs.csv --tree '((a,b),c)' --reference a,b,c", 2, "only one of");
  shell.check_refusal("mallownet fit pairs.csv --reference a,b,x", 2, "\"c\"");
  shell.check_refusal("mallownet fit pairs.csv --method direct", 2, "pairs.csv:2");
  shell.check_refusal("mallownet fit pairs.csv --holdout 20", 2, "below 1");
  shell.check_refusal("mallownet fit pairs.csv -o pairs.csv", 2, "pairs.csv");
}

TEST_CASE("a report leads with the items by expected rank, whatever the structure says") {
  const Shell shell;
  shell.output("mallownet sample --reference x,a,b,c,d --theta 0,2,2,2 -n 600 -o votes.soc");
  const std::string command = "mallownet fit votes.soc --family gmm --reference x,a,b,c,d --bootstrap 50";
  const json fitted = json::parse(shell.output(command + " --json -o ranks.csv -o ranks.svg"));
  CHECK(fitted["reference"][0] == "x");
  CHECK(fitted["consensus"] == json({"a", "b", "x", "c", "d"}));
  CHECK(fitted["rank_intervals"]["a"] == json({1, 1}));
  CHECK(shell.read("ranks.csv").starts_with("rank,item,expected_rank,low,high\n1,a,"));
  const std::string report = shell.output(command);
  CHECK(report.find("expected rank") < report.find("stage"));
  CHECK(shell.read("ranks.svg").find(">a<") < shell.read("ranks.svg").find(">x<"));
}

TEST_CASE("fit says when it has shrunk the model, and --shrink no gives maximum likelihood") {
  const Shell shell;
  std::string games = "winner,loser\n";
  for (int game = 0; game < 120; ++game)
    games += "p" + std::to_string(game * 7 % 41) + ",q" + std::to_string(game * 11 % 37) + "\n" + "q" +
             std::to_string(game * game % 37) + ",p" + std::to_string(game * 3 % 29) + "\n";
  shell.write("games.csv", games);
  const json shrunk = json::parse(shell.output("mallownet fit games.csv --shrink yes --json"));
  const json likeliest = json::parse(shell.output("mallownet fit games.csv --shrink no --json"));
  CHECK(shrunk["shrunk"] == true);
  CHECK(shrunk["shrinkage_gain"] > 0);
  CHECK(likeliest["shrunk"] == false);
  CHECK(likeliest["log_likelihood"] > shrunk["log_likelihood"]);
  shell.check_refusal("mallownet fit games.csv --shrink yes --family tree", 2, "one Mallows model");
}

TEST_CASE("figures serve at 100 items") {
  const Shell shell;
  shell.output("mallownet sample --items 100 --phi 0.5 -n 50 -o votes.soc");
  CHECK(shell.output("mallownet fit votes.soc | awk 'length > 100'").empty());
  const std::string map =
      shell.output("mallownet marginals --items 100 --phi 0.9 --evidence '100 > *' --kind rank --format svg");
  std::size_t last = map.find("end\">100<");
  for (int item = 1; item < 100; ++item) {
    const std::size_t label = map.find("end\">" + std::to_string(item) + '<');
    REQUIRE(label != std::string::npos);
    REQUIRE(label > std::exchange(last, label));
  }
}

TEST_CASE("fit --family all tabulates the families, and writes the best") {
  const Shell shell;
  shell.output("mallownet sample --tree '((a,b)1.5,(c,d)1.5)0.1' -n 500 -o votes.soc");
  const json fitted = json::parse(shell.output("mallownet fit votes.soc --family all --json -o m.toml"));
  CHECK(fitted["family"] == "tree");
  CHECK(fitted["observations"] == 500);
  const json& mallows = fitted["comparison"][0];
  CHECK(mallows["holdout_difference"] < -2 * mallows["holdout_difference_error"].get<double>());
  CHECK(mallows["bic"] == json::parse(shell.output("mallownet fit votes.soc --json"))["bic"]);
  CHECK(mallownet::testing::holds(shell.read("m.toml"), "tree = "));
}

TEST_CASE("a refusal of rows beyond exact reach names --approximate") {
  const Shell shell;
  shell.output(
      "mallownet sample --items 150 --phi 0.95 -n 4 | tail -n +2 | tr , '\\n' | "
      "awk 'BEGIN { print \"voter,item,rank\" } NR % 5 > 1 { print int((NR - 1) / 150) \",\" $0 \",\" NR }' "
      "> long.csv");
  const std::string command = "mallownet fit long.csv --layout long --unlisted unknown";
  shell.check_refusal(command, 3, "--approximate");
  const json fitted = json::parse(shell.output(command + " --approximate --effort 0.1 --json"));
  CHECK(fitted["standard_error"] > 0);
  CHECK(fitted["estimated_rows"] == 4);
}

TEST_CASE("predict answers for every voter, or for a problem") {
  const Shell shell;
  shell.write("pairs.csv", "voter,winner,loser\nann,egg,eel\n=bob,tuna,eel\n=bob,eel,egg\n");
  const std::string model = " --reference tuna,eel,egg --phi 0.5 --top 1 --next --event 'egg > tuna'";
  const json voters = json::parse(shell.output("mallownet predict pairs.csv --json" + model))["voters"];
  CHECK(voters[0]["voter"] == "ann");
  CHECK(voters[0]["expected_rank"]["tuna"].get<double>() == doctest::Approx(11.0 / 7));
  CHECK(voters[0]["top"]["egg"].get<double>() == doctest::Approx(3.0 / 7));
  CHECK(voters[0]["events"][0].get<double>() == doctest::Approx(3.0 / 7));
  CHECK(voters[0]["next"] == json({"tuna", "egg"}));
  CHECK(voters[1]["events"][0] == 0);
  CHECK(voters[1]["next"].is_null());
  const json alone = json::parse(shell.output("mallownet predict --evidence 'egg > eel' --json" + model));
  CHECK(alone["voters"][0]["top"] == voters[0]["top"]);
  CHECK(
      shell.output("mallownet predict pairs.csv --format csv" + model).ends_with("\n'=bob,1,egg,3,0,0,,,\n"));

  const std::string more = "mallownet predict pairs.csv --evidence 'egg > tuna'" + model;
  CHECK(json::parse(shell.output(more + " --voter ann --json"))["voters"][0]["top"]["egg"] == 1);
  shell.check_refusal(more, 2, "pairs.csv:3");
  shell.check_refusal("mallownet predict --items 3 --phi 1 --top 4", 2, "top 4");
}

TEST_CASE("score writes its checks as CSV") {
  const Shell shell;
  shell.write("pairs.csv", "voter,winner,loser\nann,a,b\nbob,b,a\ncyd,a,b\ndan,a,b\n");
  const std::string command = "mallownet score pairs.csv --reference a,b --phi 1 --format csv";
  CHECK(shell.output(command + " --pairs") ==
        "first,second,comparisons,observed,expected,standard_error\na,b,4,0.75,0.5,0.25\n");
  CHECK(shell.output(command + " --rows").starts_with("voter,line,count,log_probability\nann,2,1,-0.6931"));
  CHECK(shell.output(command + " --usual").starts_with("voter,line,count,log_probability,usual_mean,"));
  shell.check_refusal(command + " --rows --pairs", 2, "one table");
}

TEST_CASE("a cyclic voter's refusal names --noise, under which every command reads the file") {
  const Shell shell;
  shell.write("pairs.csv",
              "voter,winner,loser\nann,a,b\nann,b,c\nann,c,a\nann,a,b\nbob,a,b\nbob,a,c\nbob,b,c\n");
  shell.check_refusal("mallownet fit pairs.csv", 2, "--noise fit");
  shell.check_refusal("mallownet fit pairs.csv --noise 0", 2, "pairs.csv:4");
  const json fitted = json::parse(shell.output("mallownet fit pairs.csv --noise fit --json -o m.toml"));
  CHECK(fitted["noise"] > 0.1);
  const json scored = json::parse(shell.output("mallownet score pairs.csv --model m.toml --json"));
  CHECK(scored["log_likelihood"].get<double>() == doctest::Approx(fitted["log_likelihood"].get<double>()));

  const std::string model = " --reference a,b,c --phi 0.5 --noise 0.1 --json";
  const std::string said = "--evidence 'a > b, a > b, b > c, c > a'";
  CHECK(shell.output("mallownet prob pairs.csv --voter ann" + model) ==
        shell.output("mallownet prob " + said + model));
  const json event = json::parse(shell.output("mallownet predict pairs.csv --event 'c > a'" + model));
  const json table = json::parse(shell.output("mallownet marginals " + said + model));
  CHECK(event["voters"][0]["events"][0].get<double>() ==
        doctest::Approx(table["pairwise"][2][0].get<double>()));

  shell.check_refusal("mallownet fit pairs.csv --noise 0.5", 2, "--noise");
  shell.check_refusal("mallownet fit pairs.csv --noise some", 2, "`fit`");
  shell.check_refusal("mallownet fit $samples/ballots.soi --unlisted last --noise 0.1", 2,
                      "compares two items");
}

TEST_CASE("fit --clusters writes a mixture that scores what it reported, its memberships and its plot") {
  const Shell shell;
  shell.output("mallownet sample --reference a,b,c,d,e --phi 0.3 -n 200 > votes.csv");
  shell.output("mallownet sample --reference e,d,c,b,a --phi 0.3 -n 100 | tail -n +2 >> votes.csv");
  const json fitted =
      json::parse(shell.output("mallownet fit votes.csv --clusters 1-3 --json -o m.toml -o m.csv -o m.svg"));
  REQUIRE(fitted["clusters"].size() == 2);
  CHECK(fitted["clusters"][1]["consensus"] == json({"e", "d", "c", "b", "a"}));
  CHECK(fitted["clusters"][1]["weight"].get<double>() == doctest::Approx(1.0 / 3).epsilon(0.02));
  CHECK(fitted["comparison"].size() == 3);
  const json scored = json::parse(shell.output("mallownet score votes.csv --model m.toml --json"));
  CHECK(scored["log_likelihood"].get<double>() == doctest::Approx(fitted["log_likelihood"].get<double>()));
  CHECK(shell.read("m.csv").starts_with("voter,line,count,cluster,cluster_1,cluster_2\n1,2,1,1,0.9"));
  CHECK(mallownet::testing::holds(shell.read("m.svg"), "Held-out"));

  for (const std::string clusters : {"0", "3-2", "2-", "two"})
    shell.check_refusal("mallownet fit votes.csv --clusters " + clusters, 2, "--clusters");
  shell.check_refusal("mallownet fit votes.csv --clusters 1-200", 2, "distinct rows");
  shell.check_refusal("mallownet fit votes.csv --structure m.toml", 2, "mixture");
}
