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
  shell.check_refusal("mallownet fit pairs.csv --tree '((a,b),c)' --family gmm", 2, "--family tree");
  shell.check_refusal("mallownet fit pairs.csv --tree '((a,b),c)' --reference a,b,c", 2, "only one of");
  shell.check_refusal("mallownet fit pairs.csv --reference a,b,x", 2, "\"c\"");
  shell.check_refusal("mallownet fit pairs.csv --method direct", 2, "pairs.csv:2");
  shell.check_refusal("mallownet fit pairs.csv --holdout 20", 2, "below 1");
  shell.check_refusal("mallownet fit pairs.csv -o pairs.csv", 2, "pairs.csv");
}
