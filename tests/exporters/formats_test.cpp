#include "mallownet/formats.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <sstream>

#include "mallownet/error.hpp"
#include "network/network_text.hpp"
#include "network/random_network.hpp"

using namespace mallownet;
using namespace mallownet::test;
using doctest::Contains;

namespace {

Network uai(const std::string& text, const Resources& resources = {}) {
  std::istringstream in(text);
  return read_uai(in, "x.uai", resources);
}

Network xmlbif(const std::string& text) {
  std::istringstream in(text);
  return read_xmlbif(in, "x.xml");
}

Network rain() {
  return {true,
          {{"rain", 2, {"yes", "no"}}, {"road", 3}},
          {table({0}, {0.25, 0.75}), table({0, 1}, {1, 0, 0, 1e-300, 0.1, 0.9})},
          {{1, 2}}};
}

constexpr auto rain_uai = "BAYES\n2\n2 3\n2\n1 0\n2 0 1\n\n2\n0.25 0.75\n\n6\n1 0 0\n1e-300 0.1 0.9\n";

std::string observations(const std::string& text) {
  std::istringstream in(text);
  Network network = rain();
  network.observations = read_observations(in, "x.evid", network);
  std::ostringstream out;
  write_observations(out, network);
  return out.str();
}

Result result(const std::string& text, const ResultOptions& options = {}, std::string_view source = "out") {
  std::istringstream in(text);
  return read_result(in, source, rain(), options);
}

}  // namespace

TEST_CASE("UAI is written a row a line, with the last variable fastest") {
  CHECK(written(write_uai, rain()) == rain_uai);
}

TEST_CASE("every entry survives both formats bit for bit, across block boundaries") {
  Random random(3);
  for (int round = 0; round < 40; ++round) {
    const Network network = random_network(
        random,
        {.largest_size = 1 + round, .most_parents = 2, .zeros = round % 2 * 0.97, .decades = 8.0 * round});
    for (const Network& read : {uai(written(write_uai, network)), xmlbif(written(write_xmlbif, network))})
      for (std::size_t f = 0; f < network.factors.size(); ++f) {
        REQUIRE(read.factors.at(f).scope == network.factors[f].scope);
        REQUIRE(entries_of(read, read.factors[f]) == entries_of(network, network.factors[f]));
      }
  }
}

TEST_CASE("UAI files may have a byte order mark, CRLF, signs, and tables in any order") {
  CHECK(written(write_uai,
                uai("\uFEFFbayes\r\n2 2 3 2\r\n2 0 1\t1 0\r\n6 1.0 0.0 -0 1E-300 .1 +0.9 2 0.25 7.5e-1")) ==
        rain_uai);
}

TEST_CASE("a bad UAI file names the line and the cause") {
  const auto refuses = [](std::string_view from, std::string_view to, const char* message) {
    CHECK_THROWS_WITH_AS(uai(edited(rain_uai, from, to)), Contains(message), InputError);
  };
  refuses("BAYES", "BAYS", "x.uai:1: a UAI file starts with BAYES or MARKOV");
  refuses("2 3", "2 0", "x.uai:3: expected a domain size");
  refuses("2 0 1", "2 0 2", "x.uai:6: expected a variable's index from 0 to 1");
  refuses("2 0 1", "2 1 1", "x.uai:6: the scope of table 1 names variable 1 twice");
  refuses("2 0 1", "2 1 0", "x.uai:6: variable 0 ends two scopes");
  refuses("\n6\n", "\n5\n", "x.uai:11: table 1 should have 6 entries");
  refuses("0.75", "nan", "x.uai:9: in table 0, the entry \"nan\" is not a finite number");
  refuses("0.75", "0,75", "x.uai:9: in table 0, the entry \"0,75\"");
  refuses("0.1", "-0.1", "x.uai:13: in table 1, the entry \"-0.1\" is negative");
  refuses("1e-300", "1e-400", "beyond the range of a double");
  refuses(" 0.9\n", "\n", "x.uai:13: the file ends after 5 of the 6 entries of table 1");
  refuses("0.9\n", "0.9 1\n", "follows the last table");
  CHECK_THROWS_WITH(uai("BAYES 3 1 1 1 3 2 2 0 2 0 1 2 1 2 1 1 1 1 1 1"),
                    "x.uai: the network has a cycle: x0 -> x1 -> x2 -> x0");
}

TEST_CASE("memory follows what a file holds, not what its header claims") {
  CHECK_THROWS_AS(uai("MARKOV 2000000000 2 2"), InputError);
  CHECK_THROWS_AS(uai("MARKOV 2 2000000000 2000000000 1 2 0 1 4000000000000000000 0.5"), InputError);
  CHECK_THROWS_AS(uai(rain_uai, {.memory_bytes = 40}), LimitError);
}

TEST_CASE("evidence is read in all three spellings") {
  for (const char* text : {"2\n1 2\n0 0\n", "2 1 2 0 0", "1\r\n2 1 2 0 0\r\n"})
    CHECK(observations(text) == "2 1 2 0 0\n");
  for (const char* text : {"0", "1\n0\n"}) CHECK(observations(text) == "0\n");
  for (const char* text : {"", "2 1 2", "1 2 0", "1 1 3", "2 1 0 1 1", "1 -1 0", "2\n1 0 0\n1 0 1"})
    CHECK_THROWS_WITH_AS(observations(text), Contains("x.evid"), InputError);
}

TEST_CASE("any meaning survives XMLBIF, in a property with one equals sign") {
  Network network = rain();
  network.variables[0].meaning = "=A1 & <b> \"x\", 50%3D \x01 寿司";
  const std::string text = written(write_xmlbif, network);
  CHECK(xmlbif(text).variables[0].meaning == network.variables[0].meaning);
  CHECK(xmlbif(text).variables[0].states == network.variables[0].states);
  CHECK(std::ranges::count(
            text.substr(text.find("<PROPERTY>"), text.find("</PROPERTY>") - text.find("<PROPERTY>")), '=') ==
        1);
}

TEST_CASE("XMLBIF may have a DTD, a namespace, lower-case tags, comments, and definitions first") {
  const Network network = xmlbif(R"(<?xml version="1.0" encoding="ISO-8859-1"?>
    <!DOCTYPE bif [ <!ELEMENT bif (network)*> ]>
    <b:bif xmlns:b="urn:example"><b:network>
      <definition><for> a </for><table>0.25 <!-- half way --> <![CDATA[0.75]]></table></definition>
      <variable><name>a</name><outcome>x</outcome><outcome>y</outcome></variable>
    </b:network></b:bif>)");
  CHECK(entries_of(network, network.factors.at(0)) == std::vector{0.25, 0.75});
}

TEST_CASE("a bad XMLBIF file names the line and the cause") {
  const std::string good = written(write_xmlbif, rain());
  const auto refuses = [&](std::string_view from, std::string_view to, const char* cause) {
    CHECK_THROWS_WITH_AS(xmlbif(edited(good, from, to)), Contains(cause), InputError);
  };
  const auto line = 1 + std::ranges::count(good.substr(0, good.find("0.9")), '\n');
  refuses("0.9", "NaN", fmt::format("x.xml:{}: the entry \"NaN\"", line).c_str());
  refuses(" 0.9", "", "should have 6 entries, but has 5");
  refuses("<GIVEN>rain", "<GIVEN>snow", "no variable is named \"snow\"");
  refuses("<NAME>road", "<NAME>rain", "two variables are named");
  refuses("<TABLE>0.25 0.75", "<GIVEN>road</GIVEN><TABLE>1 0 1 0 1 0", "cycle: rain -> road -> rain");
  refuses("<BIF", "<!DOCTYPE BIF [<!ENTITY e SYSTEM \"other.txt\">]><BIF", "declares an entity");
  for (std::size_t size = 0; size + 2 < good.size(); size += 7)
    CHECK_THROWS_AS(xmlbif(good.substr(0, size)), InputError);
}

TEST_CASE("results are read as the competitions, Merlin and toulbar2 write them") {
  CHECK(result("PR\n-2\n", {LogBase::ten}).solution.log_probability == doctest::Approx(std::log(0.01)));
  CHECK(result("PR\n1\n-9\n-BEGIN-\n1\n-2\n", {LogBase::e}).solution.log_probability == -2);
  CHECK(result("c toulbar2\n-2.5 <= Log(Z) <= -2.5 in 0 nodes\n-1 <= Log10(Z) <= -1\n")
            .solution.log_probability == -2.5);
  for (const char* text : {"MPE\n2 1 2\n", "MAP\n1\n2 1 2", "1 2\n"})
    CHECK(result(text).solution.assignment == std::vector{1, 2});

  const std::string merlin =
      "PR\n-0.4 (6.7e-01)\nSTATUS\ntrue: Consistent evidence\nMAR\n2 2 0.5 0.5 3 0 0 1\n";
  CHECK(result(merlin, {LogBase::e}, "out.PR").solution.log_probability == -0.4);
  CHECK(result(merlin, {}, "out.MAR").solution.marginals.at(1) == std::vector<double>{0, 0, 1});
  CHECK_THROWS_WITH(result(merlin), Contains("several results"));
  CHECK_THROWS_WITH(result("PR\n-2\n"), Contains("which logarithm"));
  for (const char* text :
       {"", "MPE\n2 1 3", "MPE\n3 0 0 0", "MAR\n2 2 0.5 0.1 3 0 0 1", "c\n-3 <= Log(Z) <= -2"})
    CHECK_THROWS_AS(result(text), InputError);
}

TEST_CASE("an MMAP is written as pairs, and is also read as Merlin's bare states") {
  std::ostringstream out;
  write_result(out, {Task::marginal_map, {.assignment = {-1, 2}}});
  CHECK(out.str() == "MMAP\n1 1 2\n");
  for (const char* text : {"MMAP\n1 1 2\n", "MMAP\n1 2", "MMAP\n1\n1 1 2"})
    CHECK(result(text, {.queries = {1}}).solution.assignment == std::vector{-1, 2});
  for (const char* text : {"MMAP 2 1 2 0 1", "MMAP 2 1 2"})
    CHECK(result(text, {.queries = {1, 0}}).solution.assignment == std::vector{1, 2});
  for (const char* text :
       {"MMAP", "MMAP 1 0", "MMAP 2 0 1 0 1", "MMAP 2 0 1 2 1", "MMAP 2 2 1", "MMAP 2 0 0.5"})
    CHECK_THROWS_AS(result(text, {.queries = {1, 0}}), InputError);
}

TEST_CASE("a PR is written in log10") {
  std::ostringstream out;
  write_result(out, {Task::probability, {std::log(0.001)}});
  CHECK(std::stod(out.str().substr(3)) == doctest::Approx(-3));
}
