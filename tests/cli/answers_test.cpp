// prob, marginals, sample and mode, as a user runs them.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/shell.hpp"
#include "fixtures/odd_names.hpp"
#include "support/text.hpp"

namespace mallownet::testing {
namespace {

using doctest::Approx;
using nlohmann::json;

json ask(const Shell& shell, const std::string& words) {
  return json::parse(shell.output("mallownet " + words + " --json"));
}
double probability(const Shell& shell, const std::string& words) {
  return ask(shell, "prob " + words)["probability"];
}
bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

TEST_CASE("a problem may be flags, a file, both, or a voter") {
  const Shell shell;
  CHECK(contains(shell.output("mallownet prob" + example), "P(evidence) = 0.279365079365\n"));
  CHECK(probability(shell, "\"$samples\"/paper-example-1.toml") == Approx(88.0 / 315));
  CHECK(probability(shell, "\"$samples\"/paper-example-1.toml --theta 0") == Approx(0.25));
  CHECK(probability(shell, "\"$samples\"/paper-example-1.toml --evidence ''") == 1);
  CHECK(probability(shell, "\"$samples\"/paper-example-1.toml --tree '(a,b)0' --evidence 'b>a'") ==
        Approx(0.5));
  CHECK(probability(shell, "--items 3 --phi 0.2,0.9 --evidence '1>2'") == Approx(0.8829).epsilon(1e-4));
  const double ben = probability(shell, "\"$samples\"/pairs.toml");
  const std::string data = "\"$samples\"/comparisons.csv --model \"$samples\"/sushi-model.toml ";
  CHECK(probability(shell, data + "--voter ben") == ben);
  CHECK(probability(shell, data + "--row 2") == ben);
  shell.check_refusal("mallownet prob " + data, 2, "--voter ID or --row N");
  shell.check_refusal("mallownet prob " + data + "--voter benn", 2, "did you mean \"ben\"?");
  shell.check_refusal("mallownet prob " + data + "--row 5", 2, "rows 1 to 4");
}

TEST_CASE("a probability below the range of a double is still shown") {
  CHECK(contains(Shell().output("mallownet prob --items 3 --phi 2e-200 --evidence '3>2>1'"), "= 8e-600\n"));
}

TEST_CASE("--given conditions on other evidence") {
  const Shell shell;
  CHECK(probability(shell, "--items 3 --phi 1 --evidence '1>2' --given '1>3'") == Approx(2.0 / 3));
  const json impossible = ask(shell, "prob --items 3 --phi 1 --evidence '1>2' --given '2>3>1'");
  CHECK(impossible["probability"] == 0);
  CHECK(impossible["log_probability"].is_null());
}

TEST_CASE("marginals of named items are rows of the whole answer") {
  const Shell shell;
  const json all = ask(shell, "marginals" + example);
  const json two = ask(shell, "marginals --item 4,2" + example);
  CHECK(all["pairwise"][0][3].get<double>() == Approx(1));
  CHECK(two["items"] == json{"2", "4"});
  CHECK(two["rank"][1][2].get<double>() == Approx(all["rank"][3][2].get<double>()));
  CHECK(two["pairwise"][0][1].get<double>() == Approx(all["pairwise"][1][3].get<double>()));
  CHECK(shell.output("mallownet marginals --items 2 --phi 1 --format csv") ==
        "kind,item,rank,beats,probability\nrank,1,1,,0.5\nrank,1,2,,0.5\nrank,2,1,,0.5\nrank,2,2,,0.5\n"
        "pairwise,1,,2,0.5\npairwise,2,,1,0.5\n");
}

TEST_CASE("an estimate is labelled in every output") {
  const Shell shell;
  shell.output("mallownet generate pairs --items 50 --size 25 -o hard");
  const std::string options = " hard/*.toml --approximate --effort 0.01";
  for (const std::string command : {"prob", "marginals", "marginals --format csv", "marginals --format svg"})
    CHECK(contains(lower_case(shell.output(fmt::format("mallownet {}{}", command, options))), "estimate"));
  CHECK(contains(shell.run("mallownet sample" + options).err, "approximate"));
  CHECK(ask(shell, "marginals" + options).contains("rank_standard_error"));
  const json estimate = ask(shell, "prob" + options);
  CHECK(estimate["approximate"] == true);
  CHECK(estimate["standard_error"] > 0);
}

TEST_CASE("an exact answer is given where it fits the effort, under the keys of an estimate") {
  const Shell shell;
  const json answer = ask(shell, "prob --approximate" + example);
  CHECK(answer["approximate"] == false);
  CHECK(answer["standard_error"] == 0);
  CHECK(answer["probability"].get<double>() == doctest::Approx(88.0 / 315).epsilon(1e-12));
  CHECK(ask(shell, "marginals --approximate" + example)["rank_standard_error"][0][0] == 0);
  const Transcript text = shell.run("mallownet marginals --approximate" + example);
  CHECK(contains(text.err, "exact"));
  CHECK(!contains(text.out, "Estimate"));
}

TEST_CASE("draws depend on the seed and not on the threads") {
  const Shell shell;
  const std::string draw = "mallownet sample --items 30 --phi 0.8 --evidence '20>3, 9>25' -n 5000";
  CHECK(shell.output(draw + " --threads 1") == shell.output(draw + " --threads 2"));
  CHECK(shell.output(draw + " --seed 1") != shell.output(draw + " --seed 2"));
}

TEST_CASE("odd names survive every output") {
  const Shell shell;
  shell.write("odd.toml", "reference = " + json(odd_names).dump() + "\ntheta = 100\n");
  CHECK(ask(shell, "mode odd.toml")["ranking"] == json(odd_names));
  CHECK(ask(shell, "sample odd.toml")["rankings"][0] == json(odd_names));
  CHECK(ask(shell, "marginals odd.toml")["items"] == json(odd_names));
  CHECK(contains(shell.output("mallownet marginals odd.toml --format csv"), "\nrank,'=SUM(A1),1,,"));
  CHECK(contains(shell.output("mallownet marginals odd.toml --format svg"), ">R&amp;D &lt;b&gt;</text>"));
  CHECK(contains(shell.output("mallownet marginals odd.toml --kind rank --item 東京,007"), "\n東京  "));

  shell.output(
      "mallownet sample odd.toml -o d.soc && mallownet sample odd.toml -o orders.csv && "
      "mallownet sample odd.toml --format ranks -o ranks.csv");
  for (const std::string data : {"d.soc", "orders.csv", "ranks.csv --layout ranks"})
    for (const std::string family : {"mallows", "tree"}) {
      shell.output(fmt::format("mallownet fit {} --family {} -o fitted.toml --reference ", data, family) +
                   R"sh("$(sed -n 's/^reference = .\(.*\).$/\1/p' odd.toml)")sh");
      CHECK(ask(shell, "mode fitted.toml")["ranking"] == json(odd_names));
    }
}

TEST_CASE("a generated suite holds each network's true answer") {
  const Shell shell;
  shell.output("mallownet generate pairs --items 12 --size 3 --count 2 --seed 5 -o a/suite");
  const std::string stem = "a/suite/pairs-12-3-s5-002";
  const double answer = std::stod(shell.read(stem + ".uai.PR").substr(2)) * std::log(10);
  CHECK(ask(shell, "solve " + stem + ".uai")["log_probability"].get<double>() == Approx(answer));
  CHECK(ask(shell, "prob " + stem + ".toml")["log_probability"].get<double>() == Approx(answer));

  shell.output("mallownet generate pairs --items 60 --size 20 --answer-seconds 0.01 -o a/suite");
  CHECK(shell.files().contains("a/suite/pairs-60-20-s1-001.uai.evid"));
  CHECK_FALSE(shell.files().contains("a/suite/pairs-60-20-s1-001.uai.PR"));
  shell.output("mallownet generate pairs --items 12 --size 3 --count 2 --seed 5 -o a/suite");
  CHECK(shell.output("wc -l < a/suite/index.csv") == "4\n");
}

}  // namespace
}  // namespace mallownet::testing
