#include <doctest/doctest.h>

#include <cmath>

#include "io/refusal.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/score.hpp"

namespace mallownet {
namespace {

using doctest::Approx;
using Names = std::vector<std::string>;
using testing::check_refusal;

constexpr Family all_families[] = {Family::mallows, Family::generalized_mallows, Family::tree};

// The voters favour the reverse of the order in which the items are declared.
Dataset diners(double scale, bool with_pairs) {
  Dataset data{"diners", Names{"egg", "roe", "eel", "tuna, fatty"}};
  data.add_list({"tuna, fatty", "eel", "roe", "egg"}, Unlisted::unknown, 7 * scale);
  data.add_list({"eel"}, Unlisted::last, 3 * scale);
  data.add("{roe, 'tuna, fatty'} > *", 2 * scale);
  data.add_list({"egg", "tuna, fatty"}, Unlisted::last, scale);
  if (with_pairs) data.add("eel > egg", 4 * scale, "ana");
  return data;
}

TEST_CASE("a data set scores under the model fitted to it as the fit says, however the fit renumbers") {
  for (const bool with_pairs : {false, true})
    for (const Family family : all_families) {
      const Dataset data = diners(1, with_pairs);
      const Fit result = fit(data, {.family = family});
      REQUIRE(result.model.names() != data.names);
      CHECK(score(result.model, data).log_likelihood == Approx(result.log_likelihood).epsilon(1e-10));
      CHECK(score(parse_problem(format_problem(result.model)).model, data).log_likelihood ==
            Approx(result.log_likelihood).epsilon(1e-10));
    }
}

TEST_CASE("a model meets a data set by name") {
  Dataset data{"pair", Names{"b", "a"}};
  data.add("a > b", 2.5);
  const Model model = Model::mallows(2, std::log(3.0));
  const Score result = score(model.with_names(Names{"a", "b"}), data);
  CHECK(result.log_likelihood == Approx(2.5 * std::log(0.75)).epsilon(1e-14));
  CHECK(result.observations == 2.5);

  check_refusal([&] { score(model, data); }, "unknown item \"b\"; the items are 1 to 2");
  check_refusal([&] { score(model.with_names(Names{"a", "c"}), data); }, "unknown item \"b\"");
  // Under phi = 1/3, neighbours in the reference keep their order three times in four, whatever else there
  // is.
  for (const Names& names : {Names{"a", "b", "c"}, Names{"c", "a", "b"}})
    CHECK(score(Model::mallows(3, std::log(3.0)).with_names(names), data).log_likelihood ==
          Approx(result.log_likelihood).epsilon(1e-14));
  data.ranks_all_items = true;
  check_refusal(
      [&] {
        score(Model::mallows(3, 1).with_names(Names{"a", "b", "c"}), data);
      },
      "do not say where those go");
  data.has_numbering = true;
  CHECK(score(model, data).log_likelihood == Approx(2.5 * std::log(0.25)).epsilon(1e-14));
}

TEST_CASE("weights that are not whole scale the likelihood, and leave the model as it was") {
  for (const Family family : all_families) {
    const Fit whole = fit(diners(1, false), {.family = family});
    const Fit tenths = fit(diners(0.1, false), {.family = family});
    CHECK(tenths.model.names() == whole.model.names());
    CHECK(tenths.log_likelihood == Approx(whole.log_likelihood / 10).epsilon(1e-9));
    for (std::size_t t = 0; t < whole.parameters.size(); ++t)
      CHECK(tenths.parameters[t].status == whole.parameters[t].status);
  }
  const Fit split = fit(diners(1.3, false), {.holdout = 0.3});
  CHECK(split.observations + split.held_out->observations == Approx(13 * 1.3).epsilon(1e-14));
}

TEST_CASE("bad rows and names are refused where they enter, with their place as data") {
  Dataset data{"rows", Names{"a", "b", "c"}};
  data.add("a > b");
  check_refusal([&] { data.add("a > b > a"); }, "rows:2: the evidence has a cycle: a > b > a");
  check_refusal([&] { data.add_list({"a", "d"}, Unlisted::last); }, "rows:2: unknown item \"d\"");
  check_refusal([] { return ItemNames(Names{"a", " a"}); }, "duplicate item \"a\"");
  for (const Row& row :
       {Row{PartialOrder(3), -1, "", 9}, Row{PartialOrder(3), NAN, "", 9}, Row{PartialOrder(4), 1, "", 9}}) {
    data.rows.back() = row;
    Place place;
    try {
      fit(data);
    } catch (const InputError& error) {
      place = error.place;
    }
    CHECK(place.text() == "rows:9");
  }
}

}  // namespace

}  // namespace mallownet
