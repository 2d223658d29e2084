#include <sstream>

#include "cli/shell.hpp"

namespace mallownet::testing {
namespace {

TEST_CASE("--version and --help") {
  const Shell shell;
  CHECK(shell.output("mallownet --version").starts_with("mallownet 0."));
  CHECK(shell.output("mallownet help prob") == shell.output("mallownet prob -h"));
  shell.check_refusal("mallownet", 2, "Usage: mallownet COMMAND");
}

TEST_CASE("every command's help has examples that run") {
  std::istringstream commands(
      Shell().output(R"(mallownet --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p')"));
  int count = 0;
  for (std::string command; commands >> command; ++count) {
    const Shell shell;
    const std::string examples = shell.output("mallownet " + command + " --help | sed '1,/^Example/d'");
    CHECK(examples.find("mallownet " + command) != std::string::npos);
    shell.output("set -e\n" + examples);
  }
  CHECK(count == 14);
}

TEST_CASE("a slip on the command line is named") {
  const Shell shell;
  const auto check_slip = [&](const std::string& words, const std::string& cause) {
    shell.check_refusal("mallownet " + words, 2, cause);
  };
  check_slip("marginal", "did you mean \"marginals\"?");
  check_slip("prob --items 3 --phi 1 --evidense '1>2'", "did you mean \"--evidence\"?");
  check_slip("prob --items 3 --phi", "--phi");
  check_slip("prob --items 3 --phi 1 --phi 0.5", "--phi is given twice");
  check_slip("prob --items 3 --phi 1 --theta 0", "both phi and theta");
  check_slip("prob --items 3 --phi half", "--phi: expected a number");
  check_slip("prob --items 3 --phi 1 --memory lots", "--memory: expected a size");
  check_slip("prob --items 3 --phi 1 --threads 0", "--threads");
  check_slip("prob a.toml b.toml", "unexpected argument \"b.toml\"");
  check_slip("prob missing.toml", "cannot read missing.toml");
  check_slip("prob", "--items");
  check_slip("sample --items 3 --phi 1 -n -5", "--count: expected a whole number");
  check_slip("sample --items 3 --phi 1 -o draws.png", "no format has the extension .png");
  check_slip("marginals --items 3 --phi 1 --format cvs", "did you mean \"csv\"?");
  check_slip("generate pairs --items 9 --size 2", "needs --output");
}

TEST_CASE("a value may follow its flag in any of the usual ways") {
  const Shell shell;
  const std::string plain = shell.output("mallownet sample \"$samples\"/pairs.toml --count 3 --norm-phi 0.5");
  CHECK(shell.output("mallownet sample -n3 --norm_phi=0.5 \"$samples\"/pairs.toml") == plain);
  CHECK(shell.output(
            "cp \"$samples\"/pairs.toml ./-p.toml; mallownet sample -n 3 -o - --norm-phi .5 -- -p.toml") ==
        plain);
}

TEST_CASE("the problem may follow a list of outputs") {
  const Shell shell;
  shell.output("mallownet export -o a.uai a.gr \"$samples\"/pairs.toml");
  CHECK(shell.files().contains("a.gr"));
}

TEST_CASE("every sample problem checks out") {
  Shell().output("set -e; for problem in \"$samples\"/*.toml; do mallownet check \"$problem\"; done");
}

}  // namespace
}  // namespace mallownet::testing
