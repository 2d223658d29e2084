#include "fixtures/odd_names.hpp"
#include "io/refusal.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::testing {
namespace {

const std::vector<std::string> names{"a", "b", "c", "ice cream", "a > b, the film"};

void check_reads(const std::string& text, std::vector<Chain> chains) {
  INFO(text);
  CHECK(parse_evidence(text, names) == PartialOrder(5, std::move(chains)));
}

void check_bad_evidence(const std::string& text, const std::string& cause) {
  check_refusal([&] { parse_evidence(text, names); }, cause);
}

TEST_CASE("each kind of statement") {
  check_reads("", {});
  check_reads(" ,;\n", {});
  check_reads("a > b > c", {{{0}, {1}, {2}}});
  check_reads("a>{b,c}>ice cream", {{{0}, {1, 2}, {3}}});
  check_reads("b > a > *", {{{1}, {0}, {2, 3, 4}}});
  check_reads("b > * > a", {{{1}, {2, 3, 4}, {0}}});
  check_reads("* < c < b", {{{1}, {2}, {0, 3, 4}}});
  check_reads(R"("a > b, the film" > c)", {{{4}, {2}}});
  check_reads("'a > b, the film' > c", {{{4}, {2}}});
  check_reads("a > b; b > c\r\na > b,", {{{0}, {1}}, {{1}, {2}}});
  check_reads("a >\n {b,\n c}\n > ice cream", {{{0}, {1, 2}, {3}}});
}

TEST_CASE("bad evidence names its cause") {
  check_bad_evidence("a > b, b > c, c > a", "cycle: a > b > c > a");
  check_bad_evidence("a > a", "cycle: a > a");
  check_bad_evidence("a > ice craem", R"(unknown item "ice craem"; did you mean "ice cream"?)");
  check_bad_evidence("a > B", R"(did you mean "b"?)");
  check_bad_evidence("a > b, c", "compares nothing");
  check_bad_evidence("a > b < c", "both > and <");
  check_bad_evidence("a >", "expected an item");
  check_bad_evidence("a > {b, c", "never closed");
  check_bad_evidence("a > \"b", "never closed");
  check_bad_evidence("* > a > *", "only one *");
  check_bad_evidence("a > {*}", "inside braces");
  check_bad_evidence("a > b = c", "tied items");
  check_bad_evidence("a > {b} c", "expected >");
}

TEST_CASE("evidence of every family survives being written with odd names") {
  for (const std::string& family : evidence_families())
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      const PartialOrder order =
          generate_problem(family, static_cast<int>(odd_names.size()), 5, seed).evidence;
      const std::string text = format_evidence(order, odd_names);
      CHECK((order.reports().empty() ? parse_evidence(text, odd_names) : parse_reports(text, odd_names)) ==
            order);
    }
}

}  // namespace
}  // namespace mallownet::testing
