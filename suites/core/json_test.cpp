#include "core/text.h"
#include "core/tree.h"
#include "support/support.h"

namespace tilecheck {
namespace {

TEST(Json, ReadsEveryKindOfValueAndPassesOverComments) {
  const Tree tree = Tree::from_json(R"(// A target.
      {"a/*": [1, -2.5e1, true, null], /* caf)"
                                    "\xE9"
                                    R"( */ "b\u00e9": "x\"//y", "big": 18446744073709551616} // The end.)",
                                    "t.json");
  const Field root = tree.root();
  EXPECT_EQ(root["a/*"].items()[0].as_integer(), 1);
  EXPECT_EQ(root["a/*"].items()[1].as_number(), -25);
  EXPECT_TRUE(root["a/*"].items()[2].as_bool());
  EXPECT_TRUE(root["a/*"].items()[3].is_null());
  EXPECT_EQ(root["b\u00e9"].as_string(), "x\"//y");
  EXPECT_EQ(root["big"].as_number(), 0x1p64);
}

TEST(Json, RefusesWhatIsNotJson) {
  for (const char* text : {"{",         "[1,]",        "[1] [2]",    "1,2",       "[1]]",    "]",     "][",    "1],[2",
                           "{}}",       "[[1}",        R"({"a" 1})", "\"a",       "[12abc]", "[tru]", "[NaN]", "/* {}",
                           R"({"a":})", R"({"a":1,})", "[,]",        R"(["\x"])", "[1e999]", "[{]}"})
    EXPECT_THAT([&] { Tree::from_json(text, "t.json"); }, suite::Refuses("t.json: is not valid JSON")) << text;
  EXPECT_THAT([] { Tree::from_json("{\n\"a\": 1,\n\"b\": oops}", "t.json"); }, suite::Refuses("line 3"));
  EXPECT_THAT([] { Tree::from_json("{\n\"caf\xE9\": 1}", "t.json"); }, suite::Refuses("t.json:2: "));
  EXPECT_THAT([] { Tree::from_json(std::string(200'000, '['), "t.json"); }, suite::Refuses("nested more than 64"));
}

TEST(Json, TakesBareNanAsNullOnlyIfAsked) {
  const Tree tree = Tree::from_json("[NaN, -Infinity]", "t.json", NonFinite::kAsNull);
  for (const Field& item : tree.root().items()) EXPECT_TRUE(item.is_null());
  EXPECT_EQ(tree.root().items().size(), 2);
}

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1B[2J\r\x7F\u009B\t\u00e9\n"), "a\\x1B[2J\\x0D\\x7F\\x9B\t\u00e9\n");
}

}  // namespace
}  // namespace tilecheck
