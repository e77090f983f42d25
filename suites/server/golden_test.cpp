// Every recorded answer of VisualDL's own server. Rows may come in any order, and extra keys are allowed.
#include <cmath>

#include <tilecheck/open.h>
#include "core/files.h"
#include "core/tree.h"
#include "support/support.h"
#include "views/routes.h"

namespace tilecheck::suite {
namespace {

bool covers(const Field& got, const Field& want) {
  if (want.is_number()) return got.is_number() && std::abs(got.as_number() - want.as_number()) <= 0.011;
  if (got.kind() != want.kind()) return false;
  if (want.kind() == FieldKind::kBool) return got.as_bool() == want.as_bool();
  if (want.kind() == FieldKind::kString) return got.as_string() == want.as_string();
  if (want.kind() == FieldKind::kObject) {
    return std::ranges::all_of(want.members(), [&](const auto& member) {
      const auto own = got.find(member.first);
      return own ? covers(*own, member.second) : member.second.is_null();
    });
  }
  if (want.is_null()) return true;
  std::vector<Field> rest = got.items();
  for (const Field& row : want.items()) {
    const auto match = std::ranges::find_if(rest, [&](const Field& own) { return covers(own, row); });
    if (match == rest.end()) return false;
    rest.erase(match);
  }
  return rest.empty();
}

class VisualDl : public ::testing::TestWithParam<std::string> {};

TEST_P(VisualDl, AnswersAgree) {
  const std::string golden = "data/traces/visualdl-golden/" + GetParam() + ".json",
                    run = shared_path("data/traces/" + GetParam());
  SUITE_NEEDS_SHARED(golden);
  views::Catalog catalog({run}, [](const std::vector<std::string>& files) { return open(files); });
  const Tree calls = Tree::from_json(read_file(shared_path(golden)), golden);
  for (const Field& call : calls.root().items()) {
    const std::string route(call["route"].as_string());
    if (route == "runs") continue;  // It is the path as it was given.
    views::Parameters parameters = {{"run", run}};
    for (const auto& [key, value] : call["query"].members()) parameters.emplace(key, value.as_string());
    const RouteAnswer reply = views::answer(catalog, "profiler/" + route, parameters);
    const Tree tree = Tree::from_json(reply.json, route);
    EXPECT_TRUE(covers(tree.root(), call["response"])) << call.location() << " " << route;
    EXPECT_EQ(reply.is_gzipped, call.find("content_encoding").has_value()) << route;
  }
}

INSTANTIATE_TEST_SUITE_P(Recorded, VisualDl,
                         ::testing::Values("paddle-made-cpu", "paddle-made-2gpu", "paddle-converted-a100"));

}  // namespace
}  // namespace tilecheck::suite
