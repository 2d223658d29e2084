#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/shell.hpp"

namespace mallownet::testing {
namespace {

using Json = nlohmann::json;

// P(b > a) is 1/3 in the first cluster, and 4/5 in the second.
const std::string clusters =
    "[[cluster]]\nweight = 0.6\nreference = 'a,b'\nphi = 0.5\n[[cluster]]\nweight = 0.4\nreference = "
    "'b,a'\nphi = 0.25\n";
constexpr double first_term = 0.6 / 3;
constexpr double total = first_term + 0.4 * 0.8;

TEST_CASE("reports repeat, contradict each other, and go beside certain evidence") {
  const Shell shell;
  const auto probability = [&](const std::string& flags) {
    return Json::parse(
               shell.output("mallownet prob --json --items 2 --phi 0.5 --noise 0.1 " + flags))["probability"]
        .get<double>();
  };
  CHECK(probability("--evidence '1>2, 2<1, 2>1'") == doctest::Approx(0.09 * (0.9 * 2 / 3 + 0.1 / 3)));
  CHECK(probability("--evidence '1>2' --certain '2>1'") == doctest::Approx(0.1 / 3));
  CHECK(probability("--evidence '1>2' --given '1>2'") ==
        doctest::Approx((0.81 * 2 + 0.01) / (0.9 * 2 + 0.1)));
}

TEST_CASE("every answer on a mixture gives the memberships") {
  const Shell shell;
  shell.write("mix.toml", "evidence = 'b > a'\n" + clusters);
  shell.output("mallownet export mix.toml --full -o x.uai && mallownet solve x.uai --task MAR --uai > x.MAR");
  for (const std::string command :
       {"prob mix.toml", "marginals mix.toml", "mode mix.toml", "prob mix.toml --approximate",
        "marginals mix.toml --approximate", "solve x.uai --task MAR", "decode x.uai.json x.MAR"}) {
    CAPTURE(command);
    CHECK(Json::parse(shell.output("mallownet " + command + " --json"))["clusters"][0].get<double>() ==
          doctest::Approx(first_term / total));
    CHECK(holds(shell.output("mallownet " + command), "0.3846"));
  }
  for (const std::string command : {"mode mix.toml", "solve x.uai --task MPE"}) {
    const Json best = Json::parse(shell.output("mallownet " + command + " --json"));
    CHECK(best["cluster"] == 2);
    CHECK(best["ranking"] == Json{"b", "a"});
  }
  CHECK(holds(shell.output("mallownet mode mix.toml"), "pair of a cluster and a ranking"));
}

TEST_CASE("the network commands take noise and mixtures") {
  const Shell shell;
  for (const std::string problem :
       {"$samples/noisy.toml", "$samples/mixture.toml --noise 0.2 --certain 'roe > egg'"}) {
    shell.output(
        fmt::format("mallownet width {0} && mallownet export {0} -o x.bif x.dot --draw evidence", problem));
    CHECK(holds(shell.read("x.dot"), "dashed"));
    CHECK(holds(shell.output("mallownet show --encoding insertion " + problem),
                "the voter reports that shrimp beats"));
    shell.output("mallownet check " + problem + " --rank egg --pair roe,tuna");
  }
  shell.output("mallownet generate noisy --items 8 --size 9 --count 2 --phi 0.6 --full -o suite");
  CHECK(holds(shell.output("cat suite/*.toml"), "noise = 0.1"));
}

TEST_CASE("bad noise and bad clusters are refused with the cause and the line") {
  const Shell shell;
  const auto refuses = [&](const std::string& text, const std::string& cause) {
    shell.write("p.toml", text);
    shell.check_refusal("mallownet prob p.toml", 2, "p.toml:" + cause);
  };
  const std::string model = "items = 3\nphi = 0.5\n";
  for (const char* noise : {"0.5", "-0.1", "nan"}) refuses(model + "noise = " + noise, "3: noise is");
  refuses(model + "noise = '0.1'", "3: noise must be a number");
  refuses(model + "noise = 0.1\nevidence = ['1>2',\n'1>2>3']",
          R"(5: at character 1, "1>2>3": under noise each statement is one report)");
  refuses(model + "noise = 0.1\nevidence = '1>1'",
          R"(4: at character 1, "1>1": this compares an item with itself)");
  refuses(model + "noise = 0.1\ncertain = '1>2, 2>1'", "4: the evidence has a cycle");

  const std::string first = "[[cluster]]\nweight = 0.5\n" + model + "[[cluster]]\n";
  refuses(first + model, "5: this cluster has no weight");
  refuses(first + "weight = 0\n" + model, "6: weight is 0");
  refuses(first + "weight = 0.4\n" + model, "6: the clusters' weights sum to 0.9");
  refuses(first + "weight = 0.5\nitems = 2\nphi = 1", "7: this cluster lacks the item");
  refuses(first + "weight = 0.5\nreference = '1,2,x'\nphi = 1", "7: this cluster has the item");
  refuses(first + "weight = 0.5\nitems = 3", "5: this cluster has no dispersion");
  refuses(first + "weight = 0.5\n" + model + "evidence = '1>2'", "9: evidence belongs to the whole problem");
  refuses("phi = 0.5\n" + clusters, "1: a mixture states its items and dispersion in each");
  refuses("[cluster]\nweight = 1", "1: start each cluster with a line [[cluster]]");

  shell.check_refusal("mallownet prob --items 3 --phi 0.5 --noise 0.7", 2, "--noise: noise is 0.7");
  shell.check_refusal("mallownet prob --items 3 --phi 0.5 --evidence '1>2, 2>3, 3>1'", 2, "--noise 0.1");
}

}  // namespace
}  // namespace mallownet::testing
