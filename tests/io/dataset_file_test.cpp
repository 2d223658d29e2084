#include "mallownet/dataset_file.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fixtures/odd_names.hpp"
#include "fixtures/test_folder.hpp"
#include "io/data_files.hpp"
#include "io/refusal.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::testing {
namespace {

TEST_CASE("an accent is the same whether or not it is a character of its own") {
  const Dataset data =
      read("d.csv", "voter,winner,loser\nZo\u00eb,caf\u00e9,tea\nZoe\u0308,milk,cafe\u0301\n");
  CHECK(data.rows.size() == 1);
  CHECK(data.names.size() == 3);
}

const std::string header =
    "# NUMBER ALTERNATIVES: 3\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: http://b\n# ALTERNATIVE NAME "
    "3: c\n";

TEST_CASE("PrefLib in both layouts") {
  CHECK(describe(read("d.toi", header + "5: 3,{1,2}\n1: 2,1\n", unknown)) == "5x c > * | http://b > a | ");
  CHECK(describe(read("d.soi", header + "1: 2,1\n", last)) == "http://b > a > c | ");
  CHECK(describe(read("d.cat", header + "2: {}, {1, 3}, 2\n")) == "2x * > http://b | ");
  CHECK(describe(read("d.SOC", "\uFEFFMy poll\r\n#number alternatives : 2\r\n\r\n 4 : 2 ;\t1 \r\n")) ==
        "4x 2 > 1 | ");
  CHECK(describe(read("d.soi", "3\n0,a \n1,b, c\n2,d\n3,3,2\n2,1,0\n1,2,{0,1}\n", unknown)) ==
        "2x \"b, c\" > a | d > * | ");
}

TEST_CASE("items that share a name are told apart, with a warning") {
  int warnings = 0;
  const Dataset data =
      read("d.soc", "2\n1,x\n2,x\n1,1,1\n1,2,1\n", {.warn = [&](const InputError&) { ++warnings; }});
  CHECK(describe(data) == "x (2) > x (1) | ");
  CHECK(warnings == 2);
}

TEST_CASE("PrefLib is known by its header, under any name") {
  CHECK(describe(read("d.txt", header + "1e+05: 3,1,2\n0.5: 1,2,3\n")) ==
        "100000x c > a > http://b | 0.5x a > http://b > c | ");
  CHECK(describe(read("d", "2\n1,a\n2,b\n4,4,1\n4,2,1\n")) == "4x b > a | ");
  CHECK(describe(read("d.soc", header + "1: 3,2,1\n", {.ignore = {"C"}})) == "http://b > a | ");
}

TEST_CASE("categories that start with the worst need saying so") {
  const std::string text =
      "# CATEGORY NAME 0: Rejected\n# CATEGORY NAME 1: Liked\n" + header + "1: {1,2},3\n";
  check_refuses("d.cat", text, {}, R"(d.cat:1: the categories are "Rejected", "Liked")");
  const Dataset data = read("d.cat", text, {.worst_first = true});
  CHECK(describe(data) == "c > * | ");
  CHECK(data.reading.categories == std::vector<std::string>{"Liked", "Rejected"});
}

TEST_CASE("formats that are not read are refused by name") {
  check_refuses("d.csv", "PK\x03\x04zipped", {}, "save the sheet as CSV");
  check_refuses("d.xls", "\xD0\xCF\x11\xE0old", {}, "workbook");
  check_refuses("d.txt", "2 1\n4 2 1 0\n0\n\"a\"\n\"b\"\n\"Board\"\n", orders, "BLT");
  check_refuses("d.txt", "# DATA TYPE: wmd\n" + header + "1,2,1.0\n", {}, ".wmd");
  for (const char* text : {"{\"a\": 1}\n{\"a\": 2}\n", "[\n  {\"a\": 1}\n]\n", "[[1, 2], [2, 1]]"})
    check_refuses("d.txt", text, orders, "this is JSON");
}

TEST_CASE("another character set is read when it is named") {
  const std::string windows = "winner,loser\ntea,x\ncaf\xE9,\x80\n";
  check_refuses("d.csv", windows, {}, "d.csv:3: this is not UTF-8");
  CHECK(describe(read("d.csv", windows, {.charset = "windows-1252"})) == "tea > x | café > € | ");
  check_refuses("d.csv", windows, {.charset = "ascii"}, "d.csv:3: this is not text in ascii");
  check_refuses("d.csv", windows, {.charset = "excel"}, "is not a character set");
  const std::string wide(
      "\xFF\xFE"
      "a\0,\0b\0",
      8);
  for (const char* charset : {"utf-16", "utf-16le"})
    CHECK(describe(read("d.csv", wide, {.layout = Layout::orders, .charset = charset})) == "a > b | ");
}

TEST_CASE("a written PrefLib file gives its own name") {
  const auto first_line = [](const std::string& path) {
    std::ostringstream text;
    write_preflib(text, std::vector<Ranking>{{1, 0}}, ItemNames(2), path);
    return text.str().substr(0, text.str().find('\n'));
  };
  CHECK(first_line("runs/votes.soc") == "# FILE NAME: votes.soc");
  CHECK(first_line("-") == "# FILE NAME: rankings.soc");
}

TEST_CASE("a bad PrefLib file names the line") {
  check_refuses("d.soi", header + "1: 1,2,3\n1: 2\n", {}, "d.soi:6: the row lists 1 of the 3 items");
  check_refuses("d.soi", header + "1: 2\n", {}, "d.soi:5: the row lists 1 of the 3 items");
  check_refuses("d.soi", "0\n1,1,1\n1,1\n", last, "d.soi:1: the header says that there are no items");
  check_refuses("d.soi", header + "1: 1,4\n", last, "d.soi:5: item 4 is not declared");
  check_refuses("d.soi", header + "1: {1,1},2\n", last, "lists \"a\" twice");
  check_refuses("d.soi", header + "1: 1,2,1\n", last, "d.soi:5: the row lists \"a\" twice");
  check_refuses("d.toi", header + "1: {1,2\n", last, "never closed");
  check_refuses("d.soi", header + "-1: 1\n", last, "expected a count");
  check_refuses("d.soi", "# NUMBER VOTERS: 9\n" + header + "4: 1\n", last,
                "says 9 voters, but the rows hold 4");
  check_refuses("d.soi", header, last, "no rows");
  check_refusal<LimitError>([] { read("d.soc", "# NUMBER ALTERNATIVES: 99999999999\n"); }, "limit");
}

TEST_CASE("pairs, as people save them") {
  check_forms(
      {"voter,winner,loser\n1,a,é\n2,é,a\n1,é,z\n",
       "\"assessor\",\"bottom_item\",\"top_item\"\n1,é,a\n1,z,é\n2,a,é",
       "\uFEFFTaste test, May\r\n\r\n Voter ; WINNER ; Loser;\r\n1; a ;é;\r\n;;;\r\n1;é;z;\r\n2;é;a;\r\n",
       "sep=;\nvoter;winner;loser\n1;a;é\n1;é;z\n2;é;a\n",
       "\tUser\tTop item\tBottom item\twhen\n1\tx\ta\té\tMon\n2\tx\té\tz\tTue\n3\ty\té\ta\tMon\n",
       "voter,winner,loser\r1,a,é\r1,é,z\r2,é,a\r"},
      {}, "a > é, é > z | é > a | ");
  check_forms({"winner,loser\na,b\nb,a\n", "a,b\nb,a\n"}, {.layout = Layout::pairs}, "a > b | b > a | ");
  check_forms({"item2,item1\nitem1,item2\n"}, {.layout = Layout::pairs}, "item2 > item1 | item1 > item2 | ");
}

TEST_CASE("ranks, as people save them") {
  check_forms({"a,b,c\n2,1,3\n1,,2\n", "\"\",\"a\",\"b\",\"c\"\n\"1\",2,1,3\n\"2\",1,NA,2\n",
               "a\tb\tc\nr1\t2\t1\t3\nr2\t1\tNA\t2\n", "Survey, 2nd wave;;\n\na;b;c\n2,0;1,0;3,0\n1;;2\n",
               "a,b,Voter ID,c,,\n2,1,7,3,,\n1,,8,2,,\n", "a,b,c,remarks\n2,1,3,late\n1,,2,unsure\n",
               "who,a,b,c\nAnn,2,1,3\nBo,1,NaN,2\n", "Title\n a , b , c \n 2 , 1 , 3 \n1, ,2"},
              ranks, "b > a > c | a > c | ");
  check_forms({"2,1,3\n1,1,3\n", "Title\n2,1,3\n1.5,1.5,3\n", "\"1\",\"2\",\"3\"\n2,1,3\n1,1,3\n",
               ",1,2,3\n0,2,1,3\n1,1,1,3\n", "voter,1,2,3\n1,2,1,3\n2,1,1,3\n"},
              ranks, "2 > 1 > 3 | * > 3 | ");
  check_forms({"voter,a,b\nann,,\nbo,2,1\n", "voter,a,b\nann,NA,NA\nbo,2,1\n"}, ranks, " | b > a | ");
  check_forms({"a,b,c,count\n4.5,-1,4.5,3\n"}, ratings, "3x * > b | ");
}

TEST_CASE("orders, as people save them") {
  check_forms({"b,a,c\nc,a\n", "rank_2,rank_1,rank_3,note\na,b,c,x\na,c,,y\n", "1st,2nd,3rd\nb,a,c\nc,a,\n",
               "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",b,a,c\n\"2\",c,a,NA\n",
               "Poll\nVoter;best;next;worst\n1;b;a;c\n2;c;a;\n",
               "First choice,Second choice,Third choice\nb,a,c\nc,a"},
              orders, "b > a > c | c > a | ");
  check_forms({"x1,x2,x3\nx2,x1,x3\n"}, orders, "x1 > x2 > x3 | x2 > x1 > x3 | ");
  CHECK(read("d.csv", "10,9,2\n", orders).names.all() == std::vector<std::string>{"2", "9", "10"});
}

TEST_CASE("a CSV file in doubt, or at fault, is refused") {
  check_refuses("d.csv", "a,b\n1,2\n", {}, "does not say what its cells hold");
  check_refuses("d.csv", "gold,silver\na,b\nb,a\n", orders, "d.csv:1: nothing in this row comes up again");
  check_refuses("d.csv", "voter,winner,loser\n1,a,b\n\n2,a,b\n2,b,a\n", {},
                "d.csv:5: the comparisons of voter \"2\" have a cycle: a > b > a");
  check_refuses("d.csv", "taster,winner,loser\n1,a,b\n", {}, "\"taster\" could be the voter");
  check_refuses("d.csv", "voter,winner,loser\n1,a,NA\n", {}, "d.csv:2: a comparison needs");
  check_refuses("d.csv", "voter,winner,loser\n1,a,b\n", last, "cannot come last in pairs");
  check_refuses("d.csv", "a,b\n1,2\n0,1\n", ranks, "d.csv:3: \"0\" under \"a\" is not a rank from 1 to 2");
  check_refuses("d.csv", "a,b\n1,2\n1,two\n", ranks, "d.csv:3: \"two\" under \"b\" is not a number");
  check_refuses("d.csv", "a,b,c\n1,2,3\n1,2", ranks, "d.csv:3: the row has 2 cells");
  check_refuses("d.csv", "a,b\n1,2\n1,2,3\n", ranks, "d.csv:3: \"3\" is to the right");
  check_refuses("d.csv", "voter,a,b,c\nann,#REF!,2,3\nbo,3,2,1\n", ranks, "d.csv:2: \"#REF!\" under \"a\"");
  check_refuses("d.csv", "a,b,c\n-,-,-\n3,2,1\n", ranks, R"(d.csv:2: "-" under "a" is not a number)");
  check_refuses("d.csv", "a,a\n1,2\n", ranks, "duplicate item \"a\"");
  check_refuses("d.csv", "a;b\n1,200;900\n", ratings, "thousands separator");
  check_refuses("d.csv", "a,b\n1,\"2\n", ranks, "d.csv:2: a quote is never closed");
  check_refuses("d.csv", "a,b\n\"a\"x,b\nb,\"a\"\n", orders, "d.csv:2: a stray quote");
  check_refuses("d.csv", "\n", ranks, "empty");
}

TEST_CASE("a first row of 1, 2, 3 is a voter unless the user says otherwise") {
  std::string warning;
  DatasetOptions options{.layout = Layout::ranks,
                         .warn = [&](const InputError& doubt) { warning = doubt.what(); }};
  CHECK(read("d.csv", "1,2,3\n2,1,3\n", options).rows.size() == 2);
  CHECK(warning.find("could be a header") != std::string::npos);
  options.header = true;
  CHECK(describe(read("d.csv", "1,2,3\n2,1,3\n", options)) == "2 > 1 > 3 | ");
}

TEST_CASE("names that differ only in case bring a warning") {
  std::string warning;
  read("d.csv", "voter,winner,loser\nAna,a,b\nana,b,c\n",
       {.warn = [&](const InputError& doubt) { warning = doubt.what(); }});
  CHECK(warning.ends_with(R"("Ana" and "ana" are read as two voters)"));
  read("d.csv", "winner,loser\nfig,b\nｆｉｇ,b\n",
       {.warn = [&](const InputError& doubt) { warning = doubt.what(); }});
  CHECK(warning.ends_with("are read as two items"));
}

TEST_CASE("a model's items match by name, or by number under items = N") {
  const TestFolder folder;
  const auto dots = folder.write("d.soc", "2\n1,200\n2,203\n1,1,1\n1,2,1\n");
  const auto read_for = [](const std::string& items, const auto& path, const DatasetOptions& options = {}) {
    return read_dataset_for(parse_problem(items + "\nphi = 1").model, path, options);
  };
  CHECK(read_for("reference = [203, 200]", dots).rows[0].order == PartialOrder(2, {{{0}, {1}}}));
  CHECK(describe(read_for("items = 2", dots)) == "2 > 1 | ");
  CHECK(describe(read_for("items = 4", folder.write("d.csv", "4,2\n"), {Unlisted::last, Layout::orders})) ==
        "4 > 2 > * | ");
  check_refusal([&] { read_for("reference = [200, 204]", dots); }, "unknown item \"203\"");
  check_refusal([&] { read_for("reference = [200, 203, 7]", dots); }, "lists 2 of the 3 items");
  CHECK(describe(read_for("reference = [200, 7, 203]", dots, last)) == "203 > 200 > 7 | ");
  CHECK(describe(read_for("reference = [200, 7, 203]", dots, unknown)) == "203 > 200 | ");
  check_refusal([&] { read_for("items = 3", dots); }, "unknown item \"200\"; the items are 1 to 3");
}

TEST_CASE("written rankings are read back, whatever the names") {
  using Names = std::vector<std::string>;
  for (const auto& names :
       {odd_names, Names{"3", "1", "2"}, Names{"NA", "count", "id"},
        Names{"name", "weight", "skipped", "'NA"}, Names{"2.0", "2", "1e+05"}, Names{"a|b", "{a, b}", "#"},
        Names{"1st", "2nd", "4 - good"}, Names{"rank_1", "rank_2", "rank_3"}, Names{"1", "2", "Total"},
        Names{"winner", "loser", "date"}, Names{"0.5", "1.5", "-2"}, Names{"voter", "item", "rank"}}) {
    const int items = static_cast<int>(names.size());
    const Model model = Model::mallows(items, 1).with_names(names);
    std::vector<Ranking> rankings(2, Ranking(items));
    std::iota(rankings[0].begin(), rankings[0].end(), 0);
    std::ranges::rotate_copy(rankings[0], rankings[0].begin() + 2, rankings[1].begin());

    for (const auto layout : {std::optional<Layout>(), {Layout::orders}, {Layout::ranks}}) {
      std::ostringstream text;
      layout ? write_csv(text, rankings, names, *layout) : write_preflib(text, rankings, names);
      INFO(text.str());
      CHECK(text.str().find(",=") == std::string::npos);
      const Dataset data = read_dataset_for(model, TestFolder().write(layout ? "d.csv" : "d.soc", text.str()),
                                            {.layout = layout});
      REQUIRE(data.rows.size() == 2);
      for (int r = 0; r < 2; ++r)
        for (int rank = 0; rank < items; ++rank)
          CHECK(data.rows[r].order.chains()[0][rank] == Group{rankings[r][rank]});
    }
  }
}

}  // namespace
}  // namespace mallownet::testing
