#include "tests/support/CommaLocale.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Repeated.h"

using namespace test;
using namespace std::string_literals;

namespace {

std::string asUtf16(const std::string& ascii) {
  std::string wide = "\xff\xfe";
  for (const char letter : ascii) wide += {letter, '\0'};
  return wide;
}

}  // namespace

TEST_CASE("points are read from tables as people save them") {
  const CommaLocale locale;
  const std::string contents = GENERATE(
      "x,y,z\n1.5,-2,3000.25\n4,5,6\n"s, "1.5 -2 3000.25\n4 5 6"s, "  1.5\t-2   3.00025D+03 \r  +4\t5 6\r"s,
      "\xef\xbb\xbfX;Y;Z\r\n1,5;-2;3000,25\r\n;;\r\n\r\n4;5;6\r\n"s, "1,5 -2 3000,25\n4 5 6\n"s,
      "1,5\t-2\t3.000,25\n4\t5\t6\n"s, "x,y,z\n\"1,5\",-2,\"3 000,25\"\n4,5,6\n"s,
      "x, y, z\n1.5, \xe2\x88\x92"
      "2, \"3,000.25\"\n4, 5, 6\n"s,
      "Survey 12, north field\nExported,2024,\n\nName,Z (m),\" y \",X [m],\n\"a, \"\"b\"\"\nc\",3000.25,-2,1.5,\nd,6,5,4,\n"s,
      "sep=;\nHöhenmodell;;\nEasting;Northing;Elevation\nm;m;m\n1,5;-2;3000,25\n4;5;6\n"s,
      "# made by a script\n# x y z\n1.5 -2 3000.25\n# a remark\n4 5 6\n"s, "//Z,X,Y\n2\n3000.25,1.5,-2\n6,4,5\n"s,
      "2\n1.5 -2 3000.25\n4 5 6\n"s, "2\nwater\nO 1.5 -2 3000.25\nH 4 5 6\n"s, ",0,1,2\n0,1.5,-2,3000.25\n1,4,5,6\n"s,
      "id,a,b,c\n1,1.5,-2,3000.25\nid,a,b,c\n2,4,5,6\n"s, "\"x\" \"y\" \"z\"\n\"1\" 1.5 -2 3000.25\n\"2\" 4 5 6\n"s,
      "x (m) y (m) z (m)\n1.5 -2 3000.25\n4 5 6\n"s, "x,y,z,note\n1.5,-2,3000.25,a b c\n4,5,6\n"s,
      "N,E,H\n-2,1.5,3000.25\n5,4,6\n"s, "Point,N,E,RL\n1,-2,1.5,3000.25\n2,5,4,6\n"s,
      "1.5 -2 3000.25\n\f\n4 5 6\n\v\n"s, "1.5 -2 3000.25\r4 5 6\r\n"s,
      "x,y,z,note\r1.5,-2,3000.25,\"a\nb\"\r4,5,6,c\r"s, asUtf16("x\ty\tz\r\n1.5\t-2\t3000.25\r\n4\t5\t6\r\n"),
      gzipped("1.5|-2|3000.25\n4|5|6\n"));
  CAPTURE(contents);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("Meßpunkte 1.CSV", contents));
  CHECK(layoutOf(*file) == Layout{ElementType::DOUBLE, {2, 1, 1}, 3});
  CHECK(valuesOf(*file) == Values{1.5, -2, 3000.25, 4, 5, 6});
}

TEST_CASE("array picks a table's colours, normals, columns or all its numbers") {
  const std::string named = "Blue,x,y,z,Red,Green,power\n3,7,8,9,1,200,0.5\n";
  const std::string bare = "7 8 9 -40 1 200 3 0 0.6 0.8\n";
  const auto [contents, array, type, expected] = GENERATE_COPY(table<std::string, const char*, ElementType, Values>({
      {named, "colors", ElementType::UINT8, {1, 200, 3}},
      {named, "Power", ElementType::DOUBLE, {0.5}},
      {named, "y, x,power", ElementType::DOUBLE, {8, 7, 0.5}},
      {named, "table", ElementType::DOUBLE, {3, 7, 8, 9, 1, 200, 0.5}},
      {bare, "", ElementType::DOUBLE, {7, 8, 9}},
      {bare, "colors", ElementType::UINT8, {1, 200, 3}},
      {bare, "normals", ElementType::DOUBLE, {0, 0.6, 0.8}},
      {bare, "4", ElementType::DOUBLE, {-40}},
  }));
  CAPTURE(contents, array);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("no extension", contents));
  file->array = array;
  CHECK(layoutOf(*file).type == type);
  CHECK(valuesOf(*file) == expected);
  file->array = "speed";
  CHECK_THAT(failureOf(*file), mentions("array: ") && mentions("\"speed\"") && mentions("\"colors\""));
}

TEST_CASE("what a table leaves open or out gets a notice") {
  const auto [contents, notice] = GENERATE(table<std::string, std::string>({
      {"x,y\n#DIV/0!,2\n3,4\n", "1 cells are empty"},
      {"x,y\nNA,NA\n3,4\n", "2 cells are empty"},
      {"name,x,y\n#ff0000,1,2\nred,3,4\n# a remark, 2 words\n#2,5,6\n", "2 rows start with #"},
      {"1,x,oops\n1,2,3\n4,5,6\n", "line 1 starts with a number"},
      {"1,2,3,BM\n1,2,3\n4,5,6\n", "line 1 starts with a number"},
      {"x,y,depth\n1,2,3\n", "as in \"x,y,depth\""},
      {"x;y\n1,234;5,678\n", "\"1,234\" are ambiguous, and that one was read as 1.234"},
      {"x,y\n\"1,234\",5\n", "read as 1234"},
      {"x,y\n1,\nNA,4\n5,6\n", "2 cells are empty"},
      {"x,y\n1,2\n3,4\n\nSource: survey\n", "from line 5 on"},
      {"a,b,c,d\n1,2,3,4\n", "the points are \"a\", \"b\", \"c\""},
  }));
  const TempFolder folder;
  CHECK_THAT(noticeOf(*fileNode(folder.write("a.csv", contents))), mentions(notice));
}

TEST_CASE("totals and pandas's column numbers are no points") {
  const std::string contents = GENERATE("name,x,y\nmean,1.5,2.5\nb,3,4\nTotal,4.5,6.5\nAverage,2.25,3.25\n",
                                        "x,y\n1.5,2.5\n3,4\nSum,6.5\n", "0,1\n1.5,2.5\n3.0,4.0\n");
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a.csv", contents));
  CHECK_THAT(noticeOf(*file), mentions("line "));
  CHECK(valuesOf(*file) == Values{1.5, 2.5, 3, 4});
}

TEST_CASE("a table as a whole names the columns that it leaves out") {
  std::string contents = "a,late,b\n";
  for (int row = 0; row < 3000; ++row) contents += row < 2500 ? "1,,2\n" : "1,5,2\n";
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a.csv", contents));
  file->array = "table";
  CHECK_THAT(noticeOf(*file), mentions("left out: \"late\""));
}

TEST_CASE("decimalMark settles an ambiguous table") {
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a.csv", "x;y\n1,234;5.678\n"));
  file->decimalMark = SoCudaFile::POINT;
  CHECK(valuesOf(*file) == Values{1234, 5.678});
  file->decimalMark = SoCudaFile::COMMA;
  CHECK(valuesOf(*file) == Values{1.234, 5678});
}

TEST_CASE("a broken table gives its name, the line and the cause") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {"x,y,z\n1,2,3\n4,five,6\n7,8,9\n", "line 3 holds \"five\" in column \"y\""},
      {"1 two 3\n4 5 6\n7 8 9\n", "line 1 holds \"two\""},
      {"1 2\n4 5 6\n7 8 9\n", "line 1 has 2 cells"},
      {"1 2 3\n4 5 6\n7 8", "line 3 has 2 cells"},
      {"1 2 3\nsome words here\n7 8 9\n", "line 2 holds"},
      {"x,y,z\n1,5,2,5,3,5\n", "ambiguous: line 1 names 3 columns, and the rows have 6"},
      {"x;y\n1,5;2\n2.5;3\n", "line 3 holds \"2.5\" in column \"x\", which is ambiguous"},
      {"x,y\n1,2\n\"3,4\n", "line 3 opens a quote"},
      {"5\n1 2 3\n4 5 6\n", "counts 5 points, and has 2"},
      {"x,y,z\n", "no rows of numbers"},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("broken.xyz", contents))), mentions("broken.xyz") && mentions(cause));
}

TEST_CASE("many short lines may follow a very wide row") {
  struct Case {
    const char* cell;
    const char* line;
    const char* notice;
  };
  const Case made = GENERATE(Case{",1", "a\n", "the text from line 2 on"}, Case{",", "#1,2\n", "rows start with #"});
  const TempFolder folder;
  const std::string contents = "1,2" + repeated(made.cell, 20'000) + '\n' + repeated(made.line, 50'000);
  CHECK_THAT(noticeOf(*fileNode(folder.write("a.csv", contents))), mentions(made.notice));
}

TEST_CASE("an open quote in a wide row is named, however many lines follow") {
  const TempFolder folder;
  const std::string contents = repeated("1,2\n", 2000) + repeated("1,", 100'000) + '"' + repeated("\n", 999);
  CHECK_THAT(failureOf(*fileNode(folder.write("a.csv", contents))), mentions("line 2001 opens a quote"));
}
