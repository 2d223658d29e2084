#include <sstream>

#include "io/data_files.hpp"

namespace mallownet::testing {
namespace {

using enum Role;

DatasetOptions as(Layout layout, std::multimap<Role, std::string> roles = {},
                  std::vector<std::string> columns = {}) {
  return {.unlisted = Unlisted::unknown,
          .layout = layout,
          .columns = std::move(columns),
          .roles = std::move(roles)};
}

// The table is refused for `cause`, and read as `expected` once the options say more.
void check_way_on(const std::string& text, const DatasetOptions& options, const std::string& cause,
                  const DatasetOptions& more, const std::string& expected) {
  INFO(text);
  check_refuses("d.csv", text, options, cause);
  CHECK(describe(read("d.csv", text, more)) == expected);
}

DatasetOptions ignoring(DatasetOptions options, std::vector<std::string> values) {
  options.ignore = std::move(values);
  return options;
}

const std::string two_voters = "eel > roe > egg | egg > eel > roe | ";

TEST_CASE("long tables") {
  check_forms(
      {"voter,item,rank\nan,eel,1\nbo,egg,1\nan,egg,3\nan,roe,2\nbo,eel,2\nbo,roe,3\n",
       "Ratings, May\n\n;User "
       "ID;Item;Rating;date\n0;7;eel;4,5;1.5.\n1;7;roe;3;1.5.\n2;7;egg;-1;2.5.\n3;8;egg;5;2.5.\n4;8;eel;2;2."
       "5.\n5;8;roe;1;3.5.\n",
       "place,candidate,judge\n1st,eel,an\n2nd,roe,an\n3rd,egg,an\n1st,egg,bo\n2nd,eel,bo\n3rd,roe,bo\n",
       "voter,item,rank\nan,eel,1\nan,roe,2\nan,egg,3\nbo,egg,1\nbo,eel,2\nbo,roe,3\nExported in May,,\n"},
      as(Layout::long_form), two_voters);
  check_forms({"1\t10\t5\t881\n1\t20\t3\t882\n2\t10\t1\t883\n2\t20\t1\t884\n2\t30\t2\t885\n"},
              as(Layout::long_form, {{voter, "1"}, {item, "2"}, {rating, "3"}}), "10 > 20 | 30 > * | ");
  const std::string race = "Heat,Position,Runner\nA,1,eel\nA,2,roe\nA,DNS,egg\nB,1,egg\nB,2,eel\nB,DSQ,roe\n";
  check_way_on(race, last, "does not say what its cells hold",
               {.unlisted = Unlisted::last,
                .layout = Layout::long_form,
                .roles = {{voter, "Heat"}, {item, "3"}},
                .ignore = {"DNS", "DSQ"}},
               two_voters);
  check_refuses("d.csv", "voter,item,position,points\n1,a,1,9\n1,b,2,6\n", as(Layout::long_form),
                "could be the order");
  check_refuses("d.csv", "id,item,rank\n1,a,1\n2,b,2\n", as(Layout::long_form), "it is not the voter");
  check_way_on("voter,item,rank\n1,a,3\n1,b,2\n1,a,1\n", as(Layout::long_form),
               R"(voter "1" lists "a" twice)", {.layout = Layout::long_form, .repeats = Repeats::first},
               "a > b | ");
}

TEST_CASE("matches") {
  const char* league =
      "date,home_team,away_team,home_score,away_score\n"
      "1.5.,eel,roe,10,9\n2.5.,eel,egg,1,1\n3.5.,roe,egg,0,2\n4.5.,roe,eel,,\n";
  const std::initializer_list<const char*> forms{
      "model_a,model_b,winner\neel,roe,model_a\neel,egg,tie (bothbad)\nroe,egg,model_b\n",
      "Left,Right,Winner\neel,roe,eel\neel,egg,Draw\nroe,egg,egg\n",
      "left,right,winner\neel,roe,A\neel,egg,=\nroe,egg,B\n",
      "date,home,away,home_score,away_score\n1,eel,roe,10,9\n2,eel,egg,1,1\n3,roe,egg,0,2\n4,roe,eel,,\n",
      league,
      "player1,player2,winner\neel,roe,1\neel,egg,tie\nroe,egg,2\n"};
  check_forms(forms, as(Layout::matches), "eel > roe | egg > roe | ");
  for (const char* text : forms) CHECK(read("d.csv", text, as(Layout::matches)).reading.ties == 1);
  check_forms({"left,right,winner\nB,A,A\nC,B,C\nA,C,C\n"}, as(Layout::matches), "A > B | C > B | C > A | ");
  check_forms({"judge,left,right,winner\nan,a,b,left\nbo,a,b,right\nan,b,c,left\n"}, as(Layout::matches),
              "a > b, b > c | b > a | ");
  check_refuses("d.csv", "left,right,winner\nx,y,x\nx,y,z\n", as(Layout::matches),
                R"(d.csv:3: the winner "z")");
  check_way_on(
      "host,guest,goals_host,goals_guest\neel,roe,2,0\nroe,egg,0,1\negg,eel,1,1\n", {}, "does not say",
      as(Layout::matches, {{first, "host"}, {second, "guest"}, {first_score, "3"}, {second_score, "4"}}),
      "eel > roe | egg > roe | ");
  check_way_on("team1,team2,winner\neel,roe,eel\nroe,egg,egg\negg,eel,tie\n", unknown, "numbered",
               as(Layout::matches), "eel > roe | egg > roe | ");
}

TEST_CASE("results as scores, or as H, D and A") {
  for (const std::string results : {"1-0 1/2-1/2 0-1", "1–0 ½–½ 0–1", "H D A", "10:9 2:2 9:10", "h d a"}) {
    std::string text = "home,away,winner\n";
    std::istringstream words(results);
    for (std::string result; const char* sides : {"eel,roe,", "eel,egg,", "roe,egg,"}) {
      words >> result;
      text += sides + result + '\n';
    }
    check_forms({text.c_str()}, as(Layout::matches), "eel > roe | egg > roe | ");
  }
  check_forms({"visitor,host,result\nroe,eel,H\negg,roe,A\n"},
              as(Layout::matches, {{first, "visitor"}, {second, "host"}, {winner, "result"}}),
              "eel > roe | egg > roe | ");
  check_forms({"model_a,model_b,winner\neel,roe,A\negg,roe,A\n"}, as(Layout::matches),
              "eel > roe | egg > roe | ");
  for (const char* text :
       {"home,away,winner\neel,roe,A\negg,roe,A\n", "player1,player2,winner\n2,1,1\n1,2,2\n"})
    check_refuses("d.csv", text, as(Layout::matches), "can be read in two ways");
  check_refuses("d.csv", "away,home,winner\neel,roe,2-1\n", as(Layout::matches), "either side's score");
  check_refuses("d.csv", "home,away,winner\neel,roe,02-Jan\n", as(Layout::matches), "d.csv:2: the winner");
}

TEST_CASE("tied ranks and bands") {
  check_forms({"a,b,c,d\n1,=2,=2,4\nT1,T1,T3,T3\n", "a,b,c,d\n1,2=,T-2,4\n1-2,1–2,3+,3-4\n"},
              as(Layout::ranks, {}, {"1-4"}), "a > * > d | * > {c, d} | ");
  check_forms({"T1,T2,T3\n2,1,3\nT1,T1,3\n"}, ranks, "T2 > T1 > T3 | * > T3 | ");
  check_forms({"voter,item,rank\nx,a,57\nx,b,226-250\nx,c,201-225\n"}, as(Layout::long_form), "a > c > b | ");
  check_refuses("d.csv", "taster,a,b\nT1,1,2\nT2,2,1\n", ranks, "may not be an item");
}

TEST_CASE("several columns name a voter together") {
  const Dataset data = read("d.csv", "year,jury,winner,loser\n1,1 1,a,b\n1 1,1,b,a\n2,1,a,b\n1,1 1,b,c\n",
                            {.roles = {{voter, "year"}, {voter, "jury"}}});
  CHECK(describe(data) == "a > b, b > c | b > a | a > b | ");
  CHECK(data.rows[2].voter == "2 1");
  check_refuses("d.csv", "a,b,loser\nx,y,z\n", {.roles = {{winner, "a"}, {winner, "b"}}}, "takes one column");
}

TEST_CASE("a header without rows is not taken for one voter's list") {
  for (const char* lone : {"voter,order\n", "id;ranking\n", "rank_1,rank_2,rank_3\n"})
    check_refuses("lists.csv", lone, as(Layout::lists), "the only row may be a header");
  check_forms({"voter,order\n"}, {.layout = Layout::lists, .header = false}, "voter > order | ");
  check_forms({"eel,roe\n"}, as(Layout::lists), "eel > roe | ");
}

TEST_CASE("headings that could be ranks are not taken for a voter") {
  for (const Layout layout : {Layout::ranks, Layout::ratings})
    for (const char* top : {"rank_1,rank_2,rank_3\n", "1 star,2 stars,3 stars\n", "Rank 3,Rank 1,Rank 2\n"})
      for (const char* rows : {"", "2,1,3\n3,1,2\n", "2nd,1st,3rd\n"})
        check_refuses("d.csv", std::string(top) + rows, as(layout), "it may be a header");
  check_forms({"rank_1,rank_2\n2,1\n"}, {.layout = Layout::ranks, .header = true}, "rank_2 > rank_1 | ");
  check_forms({"2nd,1st\n1st,2nd\n"}, as(Layout::ranks), "2 > 1 | 1 > 2 | ");
}

TEST_CASE("spaces separate the items of a list only in a column that was named") {
  const std::string rows = "May 1,eel roe egg\nMay 2,egg eel roe\n";
  check_way_on("start,answer\n" + rows, as(Layout::lists), "name the column of lists",
               as(Layout::lists, {}, {"answer"}), two_voters);
  check_way_on(rows + "May 3,egg eel roe\n", {.layout = Layout::lists, .header = false},
               "name the column of lists", as(Layout::lists, {}, {"2"}), two_voters + "egg > eel > roe | ");
  check_forms({"id,order\n1,sea eel;roe\n2,sea eel\n"}, as(Layout::lists, {}, {"order"}),
              "sea eel > roe |  | ");
  check_refuses("d.csv", "id,order\n1,a b = c\n", as(Layout::lists, {}, {"order"}),
                "a sign that is not read");
}

TEST_CASE("a tie in brackets is never an item") {
  for (const std::string tie : {"('b', 'c')", "[b, c]", "{b, c}", "('b',)"}) {
    check_refuses("d.csv", "rank1,rank2\na,\"" + tie + "\"\n", last, "seems to be a tie");
    check_refuses("d.csv", "id,order\n1,\"['a', " + tie + "]\"\n", as(Layout::lists), "seems to be a tie");
  }
  check_forms({"rank1,rank2\n(500) Days,Up\n"}, {}, "(500) Days > Up | ");
}

TEST_CASE("the header of matches is never read as a pair") {
  for (const char* headings : {"model_a,model_b,winner", "left,right,winner"})
    check_refuses("d.csv", std::string(headings) + "\neel,roe,tie\negg,eel,egg\n", {.layout = Layout::pairs},
                  "loser");
}

TEST_CASE("best and worst") {
  check_forms({"trial,Item1,Item2,Item3,BestItem,WorstItem\n1,roe,egg,eel,eel,egg\n2,roe,eel,egg,egg,roe\n",
               "plot_a,plot_b,plot_c,best,worst\nroe,egg,eel,C,B\nroe,eel,egg,c,a\n",
               "best,worst,option1,option2,option3,option4\noption3,option2,roe,egg,eel,\n3,1,roe,eel,egg,\n",
               "left,middle,right,best,worst\nroe,egg,eel,eel,egg\negg,eel,roe,egg,roe\n"},
              as(Layout::best_worst), two_voters);
  check_forms({"rater,x1,x2,x3,x4,best,worst\nan,a,b,c,d,b,c\nan,a,d,e,f,e,\n"}, as(Layout::best_worst),
              "b > {a, d} > c, e > {a, d, f} | ");
  check_forms({"best,worst,other\neel,egg,roe\negg,roe,eel\n"}, as(Layout::best_worst, {}, {"1-3"}),
              two_voters);
  check_refuses("d.csv", "x1,x2,best,worst\nab,cd,ab,ef\n", as(Layout::best_worst),
                "not one of the items shown");
  check_refuses("d.csv", "x1,x2,best,worst\nab,cd,ab,ab\n", as(Layout::best_worst),
                "both the best and the worst");
  for (const DatasetOptions& options : {unknown, orders})
    check_way_on("choice 1,choice 2,choice 3,best,worst\nroe,egg,eel,C,B\nroe,eel,egg,C,A\n", options,
                 "seems to pick", as(Layout::best_worst), two_voters);
}

TEST_CASE("lists") {
  check_forms(
      {"Id,Email,Your order\n1,anonymous,eel;roe;egg;\n2,anonymous,egg;eel;roe;\n",
       "Your order\neel;roe;egg;\negg;eel;roe;\n", "eel > roe > egg\negg > eel > roe\n",
       "an,eel;roe;egg\nbo,egg;eel;roe\n", "id;order\n1;\"eel;roe;egg\"\n2;\"egg;eel;roe\"\n",
       "id;order\n1;eel,roe,egg\n2;egg,eel,roe\n", "who,order\nan,\"eel, roe, egg\"\nbo,\"egg, eel, roe\"\n",
       ",order\n0,\"['eel', 'roe', 'egg']\"\n1,\"['egg', 'eel', 'roe']\"\n"},
      as(Layout::lists), two_voters);
  check_forms({"id,order\n1,\"a, raw;b|c\"\n2,b;c\n"}, as(Layout::lists), "\"a, raw\" > * | b > c | ");
  check_refuses("d.csv", "id,q1,q2\n1,a;b,x;y\n", as(Layout::lists), "which one column");
  check_way_on("Id,Your order\n1,eel;roe;egg;\n2,egg;eel;roe;\n", orders, "one cell to read",
               as(Layout::lists), two_voters);
}

TEST_CASE("surveys with several header rows, and ranks in words") {
  const std::string ids =
      R"("{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}","{""ImportId"":""d""}","{""ImportId"":""e""}")";
  for (const std::string& text : std::vector<std::string>{
           "StartDate,Progress,Q1_1,Q1_2,Q1_3\nStart Date,Progress,Fish - eel,Fish - roe,Fish - egg\n" + ids +
               "\nMay 1,100,1,2,3\nMay 2,100,2,3,1\n",
           "Respondent ID,Collector ID,Rank the fish,,\n,,eel,roe,egg\n901,55,1,2,3\n902,55,2,3,1\n",
           "Timestamp,Shoe size,eel,roe,egg\nMay 1,41,1st choice,2nd choice,3rd choice\nMay "
           "2,38,Second,Third,1 (best)\n"}) {
    check_forms({text.c_str()}, as(Layout::ranks, {}, {"3-5"}), two_voters);
    check_forms({text.c_str()}, as(Layout::ranks, {}, {"eel", "ROE", "5"}), two_voters);
    check_refuses("d.csv", text, {}, "does not say");
    check_refuses("d.csv", text, ranks, "d.csv:1");
  }
  check_forms(
      {("StartDate,Progress,Q1,Q2,Q3\nStart Date,Progress,First choice,Second choice,Third choice\n" + ids +
        "\nMay 1,100,eel,roe,egg\nMay 2,100,egg,eel,roe\n")
           .c_str(),
       "Respondent ID,First choice,Second choice,Third "
       "choice\n,Response,Response,Response\n901,eel,roe,egg\n902,egg,eel,roe\n",
       "First name,Top 3 fish [2nd],Top 3 fish [1st],Top 3 fish [3rd]\nAn,roe,eel,egg\nBo,eel,egg,roe\n"},
      {}, two_voters);
  check_forms({"eel,roe,egg\n5 - Great,3 - Fair,1 - Poor\n4 stars,1 star,5 stars\n"}, ratings, two_voters);
}

TEST_CASE("cast vote records") {
  const std::string text =
      "Ward,Rank 1,Rank 2,Rank 3\nN,eel,UNDERVOTE,roe\nN,egg,egg,Write-in\nS,overvote,roe|eel,skipped\n";
  check_refuses("d.csv", text, last, R"(d.csv:3: the row lists "egg" twice)");
  const Dataset data =
      read("d.csv", text, {.unlisted = Unlisted::last, .ignore = {"write-in"}, .repeats = Repeats::first});
  CHECK(describe(data) == "eel > roe > egg | egg > * | * > egg | ");
  CHECK(data.reading.markers == 4);
  CHECK(data.reading.repeats == 1);
  CHECK(data.reading.columns[0].use.empty());
  CHECK(data.reading.columns[1].use == "places");
}

TEST_CASE("numbers as pandas, R and people write them") {
  check_forms({"V1,V2,V3\n2,100000.0,\n1e+05,2.0,7.0\n", "2 100000\n100000   2 7\n", "2|100000\n100000|2|7\n",
               ",0,1,2\n0,2,100000,\n1,100000,2,7\n"},
              orders, "2 > 100000 | 100000 > 2 > 7 | ");
  check_forms({"1.0,1.1\n1.1,1.0\n"}, orders, "1.0 > 1.1 | 1.1 > 1.0 | ");
  check_forms({"\"a\" \"b\"\n\"1\" 2 1\n\"2\" 1 2\n"}, ranks, "b > a | a > b | ");
  check_forms({"a,b,count\n2,1,0.25\n1,2,1e+05\n1,2,0\n", "a;b;count\n2;1;0,25\n1;2;100000,0\n"}, ranks,
              "0.25x b > a | 100000x a > b | ");
  check_refuses("d.csv", "a;b;count\n2;1;1,200\n", ranks, "thousands separator");
  check_way_on("a,b,c\n2,1,0\n-99,2,1\n", ranks, "is not a rank", ignoring(ranks, {"0", "-99"}),
               "b > a | c > b | ");
  CHECK(describe(read("d.csv", "a,b,c\n1,3,2\n", {.layout = Layout::ranks, .worst_first = true})) ==
        "b > c > a | ");
}

TEST_CASE("totals and a repeated header are no voters") {
  const std::string rows = "a,b\n5,1\n4,2\n1,2\n";
  const std::string named = "who,a,b\nx,5,1\ny,4,2\nz,1,2\n", three = "a > b | a > b | b > a | ";
  check_forms({"a,b\n5,1\n4,2\na,b\n1,2\n", (named + "Total,10,5\nMean:,3.3,1.7\n").c_str(),
               (named + "Median,4,2\nSD,2.08,0.58\nStdev,1.70,0.47\n").c_str()},
              ratings, three);
  // A label alone makes no summary, and neither do the numbers alone.
  check_forms({(named + "SD,4,2\n").c_str(), (named + "Sum,5,2\n").c_str(), (named + "w,10,5\n").c_str()},
              ratings, three + "a > b | ");
  for (const std::string& text :
       {rows + "10,5\n", rows + "3.33,1.67\n", named + "Average,3.9,1.2\n", named + "SD,2,1\n"})
    check_refuses("d.csv", text, ratings, "d.csv:5: this row could be a voter, or a summary");
  check_forms({"a,b\n5,1\n4,2\n3,3\n4,2\n"}, ratings, "a > b | a > b |  | a > b | ");
  check_forms({"rank1,rank2,votes\na,b,3\nb,a,2\nTotal,,5\n"}, {}, "3x a > b | 2x b > a | ");
  check_forms({"rank1,rank2\nEsso,Total\nTotal,\n"}, unknown, "Esso > Total |  | ");
}

TEST_CASE("a column that may not be an item or a place is refused until the options say") {
  const std::string weighted = "2x eel > roe > egg | 3x egg > eel > roe | ";
  check_way_on("eel,roe,egg,weight\n1,2,3,2\n2,3,1,3\n", ranks, "could be an item, or the count",
               as(Layout::ranks, {{count, "weight"}}), weighted);
  check_way_on("Freq,eel,roe,egg\n2,9,5,1\n3,5,1,9\n", ratings, "could be an item, or the count",
               as(Layout::ratings, {{count, "Freq"}}), weighted);
  check_forms({"price,weight,size\n2,1,3\n3,2,1\n"}, ranks,
              "weight > price > size | size > weight > price | ");
  check_way_on("id,class,eel,roe,egg\n1,1,1,2,3\n2,2,2,3,1\n3,2,1,2,3\n", ranks, "another question",
               as(Layout::ranks, {}, {"3-5"}), two_voters + "eel > roe > egg | ");
  check_way_on(
      "who,film,stars,when\n1,11,5,1700000001\n1,12,4,1700000002\n2,12,3,1700000003\n2,11,1,1700000004\n", {},
      "does not say", as(Layout::long_form, {{voter, "who"}, {item, "film"}}), "11 > 12 | 12 > 11 | ");
  check_refuses("d.csv", "a,b,when\n1,2,1700000001\n2,1,1700000005\n", ratings, "another scale");
  check_refuses("d.csv", "nr,a,b\n1,5,2\n2,4,1\n3,1,2\n4,2,2\n5,3,1\n6,1,4\n", ratings, "counts the rows");
  check_way_on("x7,eel,roe,egg\nx9,egg,eel,roe\n", orders, "column 1 shares no value",
               as(Layout::orders, {{voter, "1"}}), two_voters);
  check_way_on("Timestamp,eel,roe,egg\nMay 1,1st,2nd,3rd\nMay 2,2nd,3rd,1st\n", orders, "these are ranks",
               ranks, two_voters);
  check_way_on("id,user,winner,loser\n1,an,a,b\n2,an,b,c\n", {}, "could be the voter",
               {.roles = {{voter, "user"}}}, "a > b, b > c | ");
  check_refuses("d.csv", "Timestamp,Fish [1st],Fish [2nd]\n", orders, "a header but no rows");
  check_refuses("d.csv", "eel\nroe\neel\n", orders, "one cell to read");

  std::string numbered;
  for (int row = 1; row <= 100; ++row)
    numbered += fmt::format("{},{}\n", row, row % 2 == 0 ? "50,60" : "60,50");
  check_refuses("d.csv", numbered, orders, "column 1 shares few values");
}

TEST_CASE("options that name no column, or one twice, are refused") {
  const std::string text = "eel,roe,roe\n1,2,3\n";
  check_refuses("d.csv", text, as(Layout::ranks, {}, {"eels"}), "did you mean \"eel\"?");
  check_refuses("d.csv", text, as(Layout::ranks, {}, {"2-4"}), "columns 1 to 3");
  check_refuses("d.csv", text, as(Layout::ranks, {}, {"roe"}), "columns 2 and 3 are both");
  check_refuses("d.csv", text, as(Layout::ranks, {{count, "1"}}, {"1-2"}), "asked for twice");
  check_refuses("d.csv", text, as(Layout::ranks, {{best, "1"}}), "has no role best");
}

TEST_CASE("a bad row stops only the work that needs it") {
  const std::string text = "voter,winner,loser\nan,a,b\nbo,a,b\nbo,b,c\nbo,c,a\nbo,c,b\ncy,a,\n";
  CHECK(describe(read("d.csv", text, {.voter = "an"})) == "a > b | ");
  check_refuses("d.csv", text, {.row = 3}, "d.csv:7: a comparison needs");
  for (const char* line :
       {"2 voters cannot be read", R"(d.csv:5: the comparisons of voter "bo" have a cycle: a > b > c > a)",
        "d.csv:7: a comparison needs"})
    check_refuses("d.csv", text, {}, line);
  CHECK(describe(read("d.soi", "# NUMBER ALTERNATIVES: 2\n1: 1,7\n1: 2,1\n1: 1\n", {.row = 2})) ==
        "2 > 1 | ");

  std::string many = "a,b\n";
  for (int row = 0; row < 25; ++row) many += "1,2\n1,x\n";
  check_refuses("d.csv", many, ranks, "d.csv:41: \"x\" under \"b\" is not a number\n  and 5 more");
}

}  // namespace

}  // namespace mallownet::testing
