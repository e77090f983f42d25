#include "core/name_table.h"

#include <gtest/gtest.h>

#include <string>

namespace tilecheck {
namespace {

// Among this many names, some pairs share the 32 bits of hash that the table keeps.
TEST(NameTable, TellsApartNamesWhoseHashesCollide) {
  constexpr int kCount = 300'000;
  std::vector<std::string> names;
  for (int i = 0; i < kCount; ++i) names.push_back("t" + std::to_string(i));
  NameTable<int> table;
  for (int i = 0; i < kCount; ++i) ASSERT_TRUE(table.add(names[i], i).second) << names[i];
  for (int i = 0; i < kCount; ++i) ASSERT_EQ(table.find(names[i])->value, i);
  EXPECT_EQ(table.find("t-1"), nullptr);
}

TEST(NameTable, KeepsTheFirstValueAndTheOrderOfAdding) {
  NameTable<int> table;
  table.add("b", 1);
  table["a"] = 2;
  EXPECT_FALSE(table.add("b", 3).second);
  const NameTable<int> copy = table;
  table["b"] = 4;
  ASSERT_EQ(copy.entries().size(), 2);
  EXPECT_EQ(copy.entries().front().name, "b");
  EXPECT_EQ(copy.find("b")->value, 1);
  EXPECT_EQ(copy.find("a")->value, 2);
}

}  // namespace
}  // namespace tilecheck
