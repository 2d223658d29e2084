#include <nlohmann/json.hpp>

#include "cli/shell.hpp"

// Files that a release wrote, with the answers that it gave. They are never edited.
namespace mallownet::testing {
namespace {

using doctest::Approx;
using nlohmann::json;

json ask(const std::string& command, const std::string& release = "0.1.0") {
  return json::parse(
      Shell().output("cp " MALLOWNET_RELEASED "/" + release + "/* .; mallownet " + command + " --json"));
}

TEST_CASE("the problem, networks and manifests of 0.1.0 give its answers") {
  for (const char* command :
       {"prob problem.toml", "solve full.uai", "solve scaled.bifxml", "check problem.toml --network full.uai",
        "check problem.toml --network scaled.bifxml"})
    CHECK(ask(command).at("log_probability").get<double>() == Approx(-2.561743943683057).epsilon(1e-13));
  const json queries = ask("solve full.uai --task MAR").at("queries");
  CHECK(queries.at("plum > kiwi").get<double>() == Approx(0.136507018).epsilon(1e-9));
  CHECK(queries.at("rank(kiwi)").at(0).get<double>() == Approx(0.661280513).epsilon(1e-9));
  CHECK(ask("decode full.uai.json full.MPE").at("ranking") ==
        json{"kiwi", "lime", "plum", "fig, dried", "açaí"});
}

TEST_CASE("the models that 0.1.0 fitted score as it said") {
  for (const auto& [model, expected] : {std::pair("mallows", -156.73407179237577),
                                        {"gmm", -153.00409093312746},
                                        {"tree", -149.49874262155564}})
    CHECK(ask(std::string("score \"$samples\"/ballots.soi --unlisted last --model ") + model + ".toml")
              .at("log_likelihood")
              .get<double>() == Approx(expected).epsilon(1e-13));
}

TEST_CASE("the noisy mixture of 0.2.0, its networks and its fitted clusters give its answers") {
  for (const char* command :
       {"prob problem.toml", "solve mixed.uai", "solve mixed.net", "check problem.toml --network mixed.uai"})
    CHECK(ask(command, "0.2.0").at("log_probability").get<double>() ==
          Approx(-3.457767833180713).epsilon(1e-13));
  for (const char* command : {"solve mixed.net --task MAR", "decode mixed.uai.json mixed.MAR"}) {
    const json queries = ask(command, "0.2.0").at("queries");
    CHECK(queries.at("lime > fig").get<double>() == Approx(0.4093016346337495).epsilon(1e-12));
    CHECK(queries.at("rank(kiwi)").size() == 4);
    CHECK(queries.at("rank(kiwi)").at(3).get<double>() == Approx(0.26292475078862354).epsilon(1e-12));
    CHECK(queries.at("cluster").at(1).get<double>() == Approx(0.5655555120980049).epsilon(1e-12));
  }
  CHECK(ask("score \"$samples\"/ballots.soi --unlisted last --model clusters.toml", "0.2.0")
            .at("log_likelihood")
            .get<double>() == Approx(-141.46732562974776).epsilon(1e-13));
}

}  // namespace
}  // namespace mallownet::testing
