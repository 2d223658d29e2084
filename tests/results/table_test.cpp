#include "mallownet/table.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

namespace mallownet {
namespace {

struct Dish {
  std::string name;
  double share;
  double error;
};

Table dishes() {
  TableOf table(std::vector<Dish>{{"=eel, \"raw\"", 0.25, 0.01}, {"a|b_c", NAN, 0}});
  table.add("name", "Dish", &Dish::name);
  table.add("place", [](std::size_t row) { return row + 1; });
  table.add("share", "Share", &Dish::share, "{:.3f}");
  table.add("error", " ± ", &Dish::error, "{}").continues = true;
  return table;
}

template <class Written>
std::string text_of(void (*write)(std::ostream&, const Written&), const Written& value) {
  std::ostringstream out;
  write(out, value);
  return out.str();
}

TEST_CASE("programs get the keys and every digit, and names stay text") {
  CHECK(text_of(write_csv, dishes()) ==
        "name,place,share,error\n\"'=eel, \"\"raw\"\"\",1,0.25,0.01\na|b_c,2,,0\n");
  CHECK(nlohmann::json::parse(text_of<Value>(write_json, dishes())) ==
        R"([{"name": "=eel, \"raw\"", "place": 1, "share": 0.25, "error": 0.01},
            {"name": "a|b_c", "place": 2, "share": null, "error": 0}])"_json);
}

TEST_CASE("JSON is valid whatever the bytes and the numbers") {
  const Record record{{"path", "caf\xE9\n"}, {"log", -HUGE_VAL}, {"zero", -0.0}, {"seed", ~std::uint64_t{0}}};
  CHECK(text_of<Value>(write_json, record) ==
        R"({"path":"caf?\n","log":null,"zero":0,"seed":18446744073709551615})"
        "\n");
}

TEST_CASE("people get the headings, with each error beside its value") {
  CHECK(to_text(dishes()) ==
        "Dish                Share\n"
        "=eel, \"raw\"  0.250 ± 0.01\n"
        "a|b_c                   -\n");
  CHECK(text_of(write_markdown, dishes())
            .ends_with("| --- | ---: |\n| =eel, \"raw\" | 0.250 ± 0.01 |\n| a\\|b\\_c | - |\n"));
  CHECK(text_of(write_latex, dishes()).ends_with("a\\textbar{}b\\_c & - \\\\\n\\hline\n\\end{tabular}\n"));
}

}  // namespace
}  // namespace mallownet
