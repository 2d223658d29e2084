// Benchmark sets, and tables of their treewidths.
#include <doctest/doctest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "shell.hpp"

using namespace mallownet::testing;
using nlohmann::json;

namespace {

const std::string graded = "mallownet generate all --cells 1e2:1e5 --count 3 --items 9 -o suite ";

std::vector<double> numbers_after_header(const std::string& text) {
  std::istringstream in(text.substr(text.find('\n')));
  return {std::istream_iterator<double>(in), {}};
}

}  // namespace

TEST_CASE("a graded suite has a problem for each step, and solve confirms its answers") {
  const Shell shell;
  CHECK(holds(shell.output(graded + "--dry-run"), "cells"));
  CHECK(shell.files().empty());
  shell.output(graded + "--phi 0.6 --full");
  std::istringstream index(shell.output("tail -n +2 suite/index.csv | cut -d, -f1,5,10 | tr , ' '"));
  int step = 0;
  double phi = 0;
  double cells = 0;
  for (std::string name; index >> name >> phi >> cells; ++step) {
    CHECK(phi == 0.6);
    CHECK(std::floor(std::log10(cells)) == 2 + step);
    const std::string network = "suite/" + name + ".uai";
    const std::string solve = "mallownet solve " + network + " --task ";
    for (const std::string task : {"PR", "MAR"})
      CHECK(
          std::ranges::equal(numbers_after_header(shell.output(std::string(solve).append(task) += " --uai")),
                             numbers_after_header(shell.read(std::string(network).append(".") += task)),
                             [](double a, double b) { return std::abs(a - b) < 1e-9; }));
    // Modes can tie, so the MPE is observed and its probability compared.
    const std::vector<double> states = numbers_after_header(shell.read(network + ".MPE"));
    std::ostringstream seen;
    seen << states.at(0);
    for (std::size_t v = 1; v < states.size(); ++v) seen << ' ' << v - 1 << ' ' << states[v];
    shell.write("seen", seen.str());
    CHECK(
        json::parse(shell.output(solve + "PR --observe seen --json")).at("log_probability") ==
        doctest::Approx(json::parse(shell.output(solve + "MPE --json")).at("log_probability").get<double>()));
  }
  CHECK(step == 3);
  shell.check_refusal(graded + "--max-bytes 100 --seed 2", 3, "were found");
}

TEST_CASE("generate never replaces another network") {
  const Shell shell;
  const std::string generate = "mallownet generate pairs --items 8 --size 3 --count 1 -o suite ";
  shell.output(generate + "&& cp suite/*.uai first.uai && " + generate + "--encoding paper && " + generate);
  shell.output("cmp first.uai suite/pairs-8-3-s1-001.uai");
  CHECK(shell.output("cut -d, -f13 suite/index.csv | sort") == "encoding\ninsertion\npaper\n");
  shell.output(generate + "--rank 1");
  shell.check_refusal(generate + "--rank 2", 2, "another network has this name");
}

TEST_CASE("width gives a folder's networks and problems the figures of its index") {
  const Shell shell;
  shell.output(graded +
               "&& mallownet width suite -o uai.csv w.tex && mallownet width suite/*.toml -o toml.csv");
  const std::string indexed =
      shell.output("tail -n +2 suite/index.csv | sort | awk -F, '{print $7, $8, $6, $9, $10}'");
  for (const std::string kind : {"uai", "toml"})
    CHECK(shell.output("grep " + kind + ",insertion " + kind +
                       ".csv | sort | awk -F, '{print $3, $4, $5, $9, $10}'") == indexed);
  CHECK(std::ranges::count(indexed, '\n') == 3);
  // Each instance has one row, with no cell left blank.
  CHECK(shell.output("grep -c 'times 10' w.tex") == "3\n");
  CHECK_FALSE(holds(shell.read("w.tex"), "& -"));
}

TEST_CASE("a file's name stays text in every table of widths") {
  const Shell shell;
  shell.output(R"(cp "$samples/pairs.toml" '=a|b_<c>&%.toml'; cp "$samples/pairs.toml" plain.toml
                  mallownet width *.toml -o w.csv w.md w.tex w.svg)");
  CHECK(holds(shell.read("w.csv"), "'=a|b"));
  CHECK(holds(shell.read("w.md"), R"(a\|b\_\<c\>)"));
  CHECK(holds(shell.read("w.tex"), R"(b\_\textless{}c\textgreater{}\&\%)"));
  CHECK(holds(shell.read("w.svg"), "&lt;c&gt;&amp;"));
}
