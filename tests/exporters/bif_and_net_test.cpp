#include <doctest/doctest.h>

#include <sstream>

#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "network/network_text.hpp"
#include "network/random_network.hpp"

using namespace mallownet;
using namespace mallownet::test;
using doctest::Contains;

namespace {

Network bif(const std::string& text, const Resources& resources = {}) {
  std::istringstream in(text);
  return read_bif(in, "x.bif", resources);
}

Network net(const std::string& text, const Resources& resources = {}) {
  std::istringstream in(text);
  return read_net(in, "x.net", resources);
}

const std::string yard_bif = R"(network yard { }  // A comment.
variable rain { type discrete [ 2 ] { yes, no }; }
variable road { type discrete [ 3 ] { dry, <5, >=5 }; }
probability ( rain ) { table 0.25, 0.75; }
probability ( road | rain ) {
  (no) 0.2, 0.1, 0.7;
  (yes) 1, 0, 0;
})";

const std::string yard_net = R"(net { node_size = (80 40); }  % A comment.
node rain { states = ("yes" "no"); }
discrete node road { label = "the road"; states = ("dry" "damp" "wet"); }
potential ( rain | ) { data = ( 0.25 0.75 ); }
potential ( road | rain ) {
  data = (( 1 0 0 )  % yes
          ( 0.2 0.1 0.7 )) ;
})";

}  // namespace

TEST_CASE("any network survives BIF and NET, to the last bit") {
  Random random(41);
  for (int trial = 0; trial < 200; ++trial) {
    Network network = random_network(random, {.zeros = 0.3, .decades = 200});
    network.variables[0].meaning = "the slot of eel, among 3";
    for (const Network& again : {bif(written(write_bif, network)), net(written(write_net, network))}) {
      REQUIRE(written(write_uai, again) == written(write_uai, network));
      REQUIRE(again.variables[0].meaning == network.variables[0].meaning);
      REQUIRE(again.variables.back().state_names() == network.variables.back().state_names());
    }
  }
}

TEST_CASE("a description cannot break out of its quotes, and a name that needs quotes is refused") {
  Network network = bif(yard_bif);
  network.variables[1].states[0] = "(0,5]";
  CHECK_THROWS_WITH_AS(written(write_net, network), Contains("(0,5]"), InputError);
  network.variables[1].states.clear();
  network.variables[0].meaning = "\"; }\nvariable x { /* % \\";
  CHECK(written(write_uai, bif(written(write_bif, network))) == written(write_uai, network));
  CHECK(written(write_uai, net(written(write_net, network))) == written(write_uai, network));
}

TEST_CASE("rows in any order, a default row, a whole table and NET all give one table") {
  for (const Network& network :
       {bif(yard_bif), bif(edited(yard_bif, "(no)", "default")),
        bif(edited(edited(yard_bif, "(no) 0.2, 0.1, 0.7;", "table 1 0.2 0 0.1 0 0.7;"), "(yes) 1, 0, 0;",
                   "")),
        bif("\xEF\xBB\xBF" + edited(yard_bif, "\n", "\r\n\r\n")), net(yard_net)})
    CHECK(entries_of(network, network.factors.at(1)) == std::vector<double>{1, 0, 0, 0.2, 0.1, 0.7});
}

TEST_CASE("states may hold brackets, signs, slashes and spaces, as bnlearn writes them") {
  const std::vector<std::string> rain{"very", "very high"};
  const std::vector<std::string> road{"[0_41.5]", "_41.5_77]", ">=7/8"};
  const Network network = bif(R"(network unknown { }
    variable rain { type discrete [ 2 ] { very, very high }; }
    variable road { type discrete[3] { [0_41.5] _41.5_77] >=7/8/* blanks separate these */ }; }
    variable mud { type discrete [ 1 ] { "so deep" }; }
    probability ( rain | road ) { (_41.5_77]) 0,1; ([0_41.5]) 1,0; (>=7/8) 0.5,0.5; }
    probability ( road ) { table 1, 0, 0; }
    probability ( mud | rain, road ) { default 1; (very high, [0_41.5]) 0; (very, >=7/8) 0; })");
  for (const Network& read : {network, bif(written(write_bif, network))}) {
    CHECK(entries_of(read, read.factors[0]) == std::vector<double>{1, 0, 0, 1, 0.5, 0.5});
    CHECK(entries_of(read, read.factors[2]) == std::vector<double>{1, 1, 0, 0, 1, 1});
  }
  for (const Network& read : {network, bif(written(write_bif, network)), net(written(write_net, network))}) {
    CHECK(read.variables[0].states == rain);
    CHECK(read.variables[1].states == road);
  }
}

TEST_CASE("a NET row is divided by its sum, and a potential without data is uniform") {
  const auto road = [](const std::string& text) {
    const Network network = net(text);
    return entries_of(network, network.factors.at(1));
  };
  CHECK(road(edited(yard_net, "1 0 0", "2 1 1")) == std::vector{0.5, 0.25, 0.25, 0.2, 0.1, 0.7});
  CHECK(road(edited(yard_net, "data = ((", "experience = ((")) == std::vector(6, 1.0 / 3));
  CHECK_THROWS_WITH_AS(net(edited(yard_net, "data = ((", "model_data = ((")), Contains("expressions"),
                       InputError);
}

TEST_CASE("a token, a comment or a text may lie across two blocks, and lines are still counted") {
  const std::string good_bif = edited(yard_bif, "{ }", "{ property \"a \\\" b\"; /* c\n*/ }");
  constexpr std::size_t block = 1 << 16;
  for (std::size_t before = 0; before < good_bif.size(); ++before) {
    const std::string blanks = std::string(9, '\n') + std::string(block - before - 9, ' ');
    REQUIRE(written(write_uai, bif(blanks + good_bif)) == written(write_uai, bif(yard_bif)));
    REQUIRE(written(write_uai, net(blanks + yard_net)) == written(write_uai, net(yard_net)));
    REQUIRE_THROWS_WITH(bif(blanks + edited(good_bif, "0.1", "x")), Contains("x.bif:16:"));
  }
}

TEST_CASE("evidence for SamIam names each variable and state, as text") {
  Network network = bif(yard_bif);
  network.observations = {{1, 1}};
  std::ostringstream out;
  write_instantiation(out, network);
  CHECK(out.str().ends_with("<instantiation>\n<inst id=\"road\" value=\"&lt;5\"/>\n</instantiation>\n"));
}

TEST_CASE("a bad BIF or NET file names the line and the cause") {
  const auto refuses = [](auto read, const std::string& good, const char* from, const char* to,
                          const char* cause) {
    CHECK_THROWS_WITH_AS(read(edited(good, from, to), {}), Contains(cause), InputError);
  };
  refuses(bif, yard_bif, "0.1, ", "", "x.bif:6: expected 3 entries");
  refuses(bif, yard_bif, "0.1", "-0.1", "x.bif:6:");
  refuses(bif, yard_bif, "(no)", "(maybe)", "\"maybe\"");
  refuses(bif, yard_bif, "(no)", "(yes)", "has a row twice");
  refuses(bif, yard_bif, "(yes) 1, 0, 0;", "", "should have 2 rows, but has 1");
  refuses(bif, yard_bif, "[ 3 ]", "[ 4 ]", "x.bif:3:");
  refuses(bif, yard_bif, "| rain", "| snow", "x.bif:5: no variable is named \"snow\"");
  refuses(net, yard_net, "0.1 ", "", "should have 6 entries, but has 5");
  refuses(net, yard_net, "0.1", "NaN", "x.net:7:");
  refuses(net, yard_net, "discrete node", "continuous node", "x.net:3: only networks of discrete");
  refuses(net, yard_net, "rain | ) { data = ( 0.25 0.75", "rain | road) { data = ( 1 0 1 0 1 0", "cycle");
  for (std::size_t size = yard_bif.find("variable") + 1; size < yard_bif.size(); ++size)
    CHECK_THROWS_AS(bif(yard_bif.substr(0, size)), InputError);
  for (std::size_t size = yard_net.find("node rain") + 1; size < yard_net.size(); ++size)
    CHECK_THROWS_AS(net(yard_net.substr(0, size)), InputError);
}

TEST_CASE("BIF and NET keep to the limit on memory") {
  Random random(42);
  const Network large = random_network(random, {.variables = 30, .largest_size = 12});
  CHECK_THROWS_AS(bif(written(write_bif, large), {.memory_bytes = 1000}), LimitError);
  CHECK_THROWS_AS(net(written(write_net, large), {.memory_bytes = 1000}), LimitError);

  std::string text = "network n {} variable x { type discrete [2] {a, b}; }";
  std::string parents;
  for (int p = 0; p < 60; ++p) {
    const std::string name = 'p' + std::to_string(p);
    text.append("variable ").append(name) += " { type discrete [2] {a, b}; }";
    parents.append(" ") += name;
  }
  CHECK_THROWS_AS(bif(text + "probability (x |" + parents + ") { default 0.5 0.5; }"), LimitError);
}
