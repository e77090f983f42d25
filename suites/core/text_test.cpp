#include "core/text.h"

#include "core/format.h"
#include "core/text_file.h"
#include "support/support.h"

namespace tilecheck {
namespace {

using suite::Refuses;
using ::testing::ElementsAre;
using namespace std::string_literals;

TEST(Glob, MatchesWholeTextWithStarsAndEscapes) {
  EXPECT_TRUE(glob_matches("/layer4/*", "/layer4/0/Conv"));
  EXPECT_TRUE(glob_matches("*gemm*", "sgemm"));
  EXPECT_TRUE(glob_matches("a?c", "aéc"));
  EXPECT_TRUE(glob_matches("a\\*", "a*"));
  EXPECT_FALSE(glob_matches("a\\*", "ab"));
  EXPECT_FALSE(glob_matches("ff", "ff1"));
}

TEST(Suggest, NamesTheNearestWordOrListsTheChoices) {
  EXPECT_EQ(suggest("Rleu", {"Elu", "Gelu", "Relu"}), "did you mean 'Relu'?");
  EXPECT_EQ(suggest("banana", {"cpu", "none"}), "use one of cpu, none");
}

TEST(Numbers, ParseOnlyWholeFiniteText) {
  EXPECT_EQ(parse_integer(" +12 "), 12);
  EXPECT_EQ(parse_integer("12abc"), std::nullopt);
  EXPECT_EQ(parse_number("1e3"), 1000);
  EXPECT_EQ(parse_number("nan"), std::nullopt);
}

TEST(Format, UsesTheUnitThatPeopleWould) {
  EXPECT_EQ(format_bytes(638976), "624 KiB");
  EXPECT_EQ(format_bytes(121242), "118.4 KiB");
  EXPECT_EQ(format_count(-1234567), "-1,234,567");
  EXPECT_EQ(format_seconds(0.003214), "3.21 ms");
  EXPECT_EQ(format_percent(0.412), "41.2%");
}

TEST(Text, BadBytesAndMarkupStayText) {
  EXPECT_EQ(clean_utf8("a\xFF\xC0\x80é"), "a\\xFF\\xC0\\x80é");
  EXPECT_EQ(escape_xml("<b a=\"&\">\x01"), "&lt;b a=&quot;&amp;&quot;&gt;\\x01");
  EXPECT_EQ(csv_line({"=cmd()", "-1.5", "a,\"b\""}), "'=cmd(),-1.5,\"a,\"\"b\"\"\"\n");
}

TEST(TextFile, EveryEncodingGivesTheSameText) {
  EXPECT_EQ(normalise_text("\xEF\xBB\xBF"
                           "a\r\né\r"),
            "a\né\n");
  EXPECT_EQ(normalise_text("\xFF\xFE"
                           "a\0\r\0\n\0\xE9\0"s),
            "a\né");
  EXPECT_EQ(normalise_text("a\n\xE9"), "a\n\xE9");
  EXPECT_THAT([] { parse_csv("a,b\ncaf\xE9,1\n", "n.csv"); }, suite::Refuses("n.csv:2: 'caf\\xE9,1' is not UTF-8"));
}

TEST(Csv, FindsTheSeparatorAndKeepsLineNumbers) {
  const CsvTable table = parse_csv("My title\n\nname; value\n\"a;\nb\";1,5\n;\nc;2,5", "t.csv");
  ASSERT_EQ(table.rows.size(), 4);
  EXPECT_THAT(table.rows[2].cells, ElementsAre("a;\nb", "1,5"));
  EXPECT_EQ(table.rows[3].line, 7);
  EXPECT_THAT([] { parse_csv("a,b\n\"c,d\n", "t.csv"); }, Refuses("t.csv:2: a quote is never closed"));
}

}  // namespace
}  // namespace tilecheck
