// What lies beside a network, and what people see of one.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "shell.hpp"

using namespace mallownet::testing;
using nlohmann::json;

namespace {

constexpr auto rain_and_mud = "BAYES\nc a comment\n2 2 2 2 1 0 2 0 1 2 0.2 0.8 4 0.9 0.1 0.3 0.7";

}  // namespace

TEST_CASE("a manifest or evidence of another export is refused, in every format") {
  const Shell shell;
  for (const std::string file : {"x.uai", "x.bifxml", "x.bif", "x.net"}) {
    const std::string start = fmt::format("f={}; mallownet export{}-o $f >/dev/null; ", file, example);
    // The same variables, and other tables.
    shell.check_refusal(
        start +
            "mkdir -p old; mallownet export --items 5 --phi 0.6 --evidence '1>4, 3>2' -o old/$f "
            ">/dev/null; cp old/$f.json .; mallownet solve $f",
        2, "other tables");
    shell.check_refusal(start + "echo 0 > $f.evid; mallownet solve $f", 2, "different evidence");
    CHECK(json::parse(shell.output("f=" + file + "; mallownet solve $f --observe $f.evid --json"))
              .at("probability") == doctest::Approx(1));
  }
}

TEST_CASE("a manifest without a digest is held to its problem and its scale") {
  const Shell shell;
  const auto solve_with_manifest_of = [&](const std::string& options) {
    shell.output("mallownet export" + example + "--rescale -o x.uai; mallownet export " + options +
                 " -o y.uai");
    json manifest = json::parse(shell.read("y.uai.json"));
    REQUIRE(manifest.erase("digest") == 1);
    shell.write("x.uai.json", manifest.dump());
    return shell.run("mallownet solve x.uai");
  };
  CHECK(holds(solve_with_manifest_of(example + "--rescale").out, "0.279365079365"));
  CHECK(holds(solve_with_manifest_of(example).err, "not the manifest"));
  CHECK(holds(solve_with_manifest_of("--items 5 --phi 0.51 --evidence '1>4, 3>2' --rescale").err,
              "not the manifest"));
}

TEST_CASE("solve says which evidence it used, or that it found none") {
  const Shell shell;
  shell.write("x.uai", rain_and_mud);
  CHECK(holds(shell.run("mallownet solve x.uai").err, "no evidence was found"));
  shell.write("x.evid", "1 1 0");
  const Transcript transcript = shell.run("mallownet solve x.uai --json");
  CHECK(json::parse(transcript.out).at("probability") == doctest::Approx(0.2 * 0.9 + 0.8 * 0.3));
  CHECK(holds(transcript.err, "1 observation from x.evid"));
  shell.check_refusal("echo 1 1 1 > x.uai.evid; mallownet solve x.uai", 2, "different evidence");

  shell.write("y.xbif", R"(<BIF VERSION="0.3"><NETWORK><NAME>y</NAME>
    <VARIABLE><NAME>a</NAME><OUTCOME>u</OUTCOME><OUTCOME>v</OUTCOME><PROPERTY>observed v</PROPERTY></VARIABLE>
    <DEFINITION><FOR>a</FOR><TABLE>0.3 0.7</TABLE></DEFINITION></NETWORK></BIF>)");
  CHECK(json::parse(shell.output("mallownet solve y.xbif --json")).at("probability") == doctest::Approx(0.7));
  shell.check_refusal("sed -i s/OUTCOME/VALUE/g y.xbif; mallownet solve y.xbif", 2, "before version 0.3");
}

TEST_CASE("evidence by name takes the place of the files'") {
  const Shell shell;
  shell.write("x.uai", rain_and_mud);
  shell.write("x.evid", "1 1 0");
  const auto probability = [&](const std::string& options) {
    return json::parse(shell.output("mallownet solve x.uai --json " + options)).at("probability");
  };
  CHECK(probability("--observe x0=s1") == doctest::Approx(0.8));
  CHECK(probability("--observe x0=1 --observe x1=1") == doctest::Approx(0.8 * 0.7));
  CHECK(probability("--observe x0=1 --observe x.evid") == doctest::Approx(0.8 * 0.3));
  shell.check_refusal("mallownet solve x.uai --observe x2=0", 2, "no variable is named");
  shell.check_refusal("mallownet solve x.uai --observe x0=wet", 2, "s0, s1");
  shell.check_refusal("mallownet solve x.uai --observe x0=0 --observe x0=1", 2, "two states");
}

TEST_CASE("a network is converted with its evidence, unless the format would change its meaning") {
  const Shell shell;
  shell.write("a.uai", rain_and_mud);
  shell.write("a.evid", "1 1 0");
  shell.output(
      "mallownet export a.uai -o b.net && mallownet export b.net -o c.bif && "
      "mallownet export c.bif -o d.xml && mallownet export d.xml -o e.uai && mallownet export e.uai -o f.net "
      "f.dot");
  CHECK(json::parse(shell.output("mallownet solve f.net --json")).at("probability") == doctest::Approx(0.42));
  CHECK(holds(shell.read("f.net.inst"), R"(<inst id="x1" value="s0"/>)"));

  shell.output("mallownet export" + example + "--rank 4 -o x.uai && mallownet export x.uai -o x.net");
  CHECK(shell.output("mallownet solve x.net --task MAR") == shell.output("mallownet solve x.uai --task MAR"));
  shell.output("mallownet export" + example + "--rescale -o y.uai");
  shell.check_refusal("mallownet export y.uai -o y.net", 2, "sums to");
  shell.check_refusal("echo MARKOV 2 2 2 1 2 0 1 4 3 1 1 3 > m.uai; mallownet export m.uai -o m.xml", 2,
                      "Markov");
  shell.check_refusal("mallownet export x.uai --rank 1 -o z.net", 2, "as it stands");
}

TEST_CASE("rows that do not sum to 1 are solved as they stand, and the result says so") {
  const Shell shell;
  const auto solved = [&](const char* entries) {
    shell.write("x.uai", std::string("BAYES 2 2 2 2 1 0 2 0 1 2 0.2 0.8 4 ") += entries);
    return shell.run("mallownet solve x.uai");
  };
  CHECK(holds(solved("0.9 0.3 0.1 0.7").out, "weight(evidence) = 0.88"));
  CHECK(holds(solved("0.9 0.3 0.1 0.7").err, "transposed"));
  CHECK(holds(solved("1 1 0.3 0.7").err, "row 1 of x1 sums to 2, so"));
  CHECK(holds(solved("0.9 0.1 0.3 0.7 # mud").err, "pyAgrum"));
}

TEST_CASE("export prints only commands that can work") {
  const Shell shell;
  const std::string tiny =
      "mallownet export --items 30 --phi 0.1 --evidence \"$(seq -s '>' 30 -1 1)\" -o x.bifxml";
  CHECK(!holds(shell.output(tiny), "evidenceProbability"));
  CHECK(holds(shell.output(tiny), "--rescale"));
  CHECK(holds(shell.output(tiny + " --rescale"), "evidenceProbability"));
  shell.output("mallownet generate chains --items 40 --size 4 --count 1 --answer-seconds 0.001 -o .");
  CHECK(
      !holds(shell.output("mallownet export chains*.toml --encoding insertion -o x.uai"), "mallownet solve"));
  CHECK(shell.output("head -1 x.uai") == "MARKOV\n");
  CHECK(shell.output("mallownet export" + example + "--bayes -o x.uai >/dev/null; head -1 x.uai") ==
        "BAYES\n");
}

TEST_CASE("check says when a network is a bare product") {
  const Shell shell;
  const auto is_bare = [&](const std::string& problem) {
    return json::parse(shell.output("mallownet check --json --encoding insertion" + problem))
        .at("bare_product");
  };
  CHECK(is_bare(" --items 11 --phi 0.5 --evidence '11 > *'") == true);
  CHECK(is_bare(example) == false);
}

TEST_CASE("show prints the paper's table of insertion, and a drawing has its symbols but no guard") {
  const Shell shell;
  const std::string paper = example + "--encoding paper ";
  const json table = json::parse(shell.output("mallownet show --json --variable X_3^3" + paper));
  const auto row = table.at("rows").at(0).at("probabilities").get<std::vector<double>>();
  for (int slot = 0; slot < 3; ++slot) CHECK(row.at(slot) == doctest::Approx((1 << slot) / 7.0));
  CHECK(holds(shell.output("mallownet show" + paper), "X_1^3 (pos_1_among_3)"));
  shell.check_refusal("mallownet show --variable slot_9" + paper, 2, "no variable is named");

  shell.output("mallownet export -o x.dot x.uai" + paper);
  CHECK(holds(shell.read("x.dot"), "X<sub>1</sub><sup>3</sup>"));
  CHECK(!holds(shell.read("x.dot"), "guard"));
  CHECK(shell.output("mallownet show x.uai") == shell.output("mallownet show" + paper));
}
