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

TEST_CASE("check takes any solver through a suite, in each task") {
  const Shell shell;
  shell.output(graded);
  const auto results = [&](const std::string& options, int status) {
    const Transcript transcript = shell.run("mallownet check suite --json " + options);
    CHECK_MESSAGE(transcript.status == status, options, transcript.err);
    const json answer = json::parse(transcript.out);
    std::string words;
    for (const json& row : answer.at("rows")) words += row.at("result").get<std::string>() + ' ';
    return words;
  };
  const std::string agrees = "agrees agrees agrees ";
  const std::string differs = "differs differs differs ";
  // This solver forgets the evidence. Its MMAP may still be right by chance.
  shell.write("wrong", R"(echo 0 > "$2"; mallownet solve "$1" --observe "$2" --task $4 --uai > "$5")");
  for (const std::string task : {"PR", "MAR", "MPE", "MMAP"}) {
    const std::string option = "--task " + task;
    CHECK(results(option, 0) == agrees);
    CHECK(results(option + " --engine-command 'mallownet solve {uai} --task {task} --uai'", 0) == agrees);
    CHECK(holds(results(option + " --engine-command 'sh wrong {uai} {evid} {query} {task} {result}'", 1),
                task == "MMAP" ? "differs" : differs));
    CHECK(results(option + " --engine-command 'echo {task} junk'", 2) == "failed failed failed ");
  }
  CHECK(results("--engine-command 'sleep 20' --engine-command false --time-limit 0.5", 2) ==
        "timeout failed timeout failed timeout failed ");
  CHECK(results("--task MPE --engine-command 'echo PR 0'", 2) == "failed failed failed ");

  // The stored answers are the reference, and the problems stand in for those that are gone.
  shell.output("for answer in suite/*.PR; do echo PR -9 > $answer; done");
  CHECK(results("", 1) == differs);
  shell.output("rm suite/*.PR");
  CHECK(results("", 0) == agrees);
  shell.output("rm suite/*.json");
  CHECK(results("", 3) == "skipped skipped skipped ");
}

TEST_CASE("assignments that tie agree, and the marginals of the queries alone are no MAR") {
  const Shell shell;
  shell.write("x.uai", "MARKOV 2 2 2 1 2 0 1 4 3 1 1 3");
  shell.write("x.uai.query", "1 1");
  const auto status = [&](const std::string& task, const std::string& numbers) {
    return shell
        .run("mallownet check x.uai --task " + task + " --engine-command 'echo {task} " + numbers + "'")
        .status;
  };
  CHECK(status("MPE", "2 0 0") == 0);
  CHECK(status("MPE", "2 1 1") == 0);
  CHECK(status("MPE", "2 0 1") == 1);
  CHECK(status("MMAP", "1 1 0") == 0);
  CHECK(status("MMAP", "1 1 1") == 0);
  CHECK(status("MAR", "2 2 0.5 0.5 2 0.5 0.5") == 0);
  CHECK(status("MAR", "2 2 0.4 0.6 2 0.5 0.5") == 1);
  CHECK(status("MAR", "1 2 0.5 0.5") == 2);
}

TEST_CASE("the rows that check has finished survive its end") {
  const Shell shell;
  shell.output(graded);
  shell.output(R"(mallownet check suite -o rows.csv --engine-command 'mallownet solve {uai} --uai' \
                    --engine-command 'sh -c "touch started; sleep 60"' > printed &
                  until [ -e started ] || ((SECONDS > 60)); do sleep 0.01; done; kill -TERM $!; wait; true)");
  CHECK(shell.read("rows.csv").starts_with("file,engine,task,result,seconds,difference\nsuite/"));
  CHECK(holds(shell.read("rows.csv"), ",PR,agrees,"));
  CHECK(shell.read("printed").starts_with("agrees"));
}

TEST_CASE("a data set has a row of results for each voter, and its export can skip the large ones") {
  const Shell shell;
  shell.write("model.toml", "items = 30\nphi = 0.8");
  shell.write("votes.csv", "voter,winner,loser\na,2,1\nb,20,1\nb,29,12\nb,18,3\nc,3,5\n");
  const std::string data = " votes.csv --model model.toml ";
  CHECK(json::parse(shell.output("mallownet check --json" + data)).at("rows").size() == 3);
  const std::string exporting = "mallownet export" + data + "--max-entries 500 -o x.uai";
  shell.check_refusal(exporting, 3, "--skip-large");
  CHECK(holds(shell.output(exporting + " --skip-large"), "Skipped row 2"));
  CHECK(shell.output("ls x*.uai") == "x-1.uai\nx-3.uai\n");
}

TEST_CASE("generate warns of totals below the range of doubles, and rescales them") {
  const Shell shell;
  const std::string generate = "mallownet generate topk --items 60 --size 20 --phi 0.1 -o suite ";
  CHECK(holds(shell.output(generate + "2>&1"), "write the suite rescaled"));
  CHECK(!holds(shell.output(generate + "--rescale 2>&1"), "write the suite rescaled"));
  CHECK(std::abs(numbers_after_header(shell.output("cat suite/*rescaled.uai.PR")).at(0)) < 1);
  CHECK(shell.output("tail -n +2 suite/index.csv | cut -d, -f12 | uniq | wc -l") == "1\n");
  for (const std::string task : {"PR", "MPE"}) shell.output("mallownet check suite --task " + task);
}

TEST_CASE("a wide problem's file of marginals says by its name that it holds only the queries" *
          doctest::test_suite("long")) {
  const Shell shell;
  shell.output("mallownet generate pairs --items 30 --size 8 --rank 2 --answer-seconds 0.2 -o .");
  CHECK(shell.output("ls *MAR") == "pairs-30-8-s1-001-queries.uai.query.MAR\n");
  CHECK(holds(shell.output("mallownet decode *.json *.MAR"), "P(rank(2) = 30)"));
}

TEST_CASE("a graded suite spreads over the families") {
  CHECK(std::stoi(Shell().output("mallownet generate all --cells 1e2:1e4 --count 12 --items 8 --dry-run | "
                                 "grep -o '^[a-z]*-8' | sort -u | wc -l")) >= 10);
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
  for (const std::string rows : {"grep uai,insertion uai.csv", "grep toml,insertion toml.csv"})
    CHECK(shell.output(rows + " | sort | awk -F, '{print $3, $4, $5, $9, $10}'") == indexed);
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
