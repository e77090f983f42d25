// A metric with its filters, as rules and matchers write it: cycles.total[op=/layer4/*, type=Conv]
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

struct Filter {
  std::string key;
  std::string value;
};

struct Query {
  std::string metric;
  std::vector<Filter> filters{};

  std::optional<std::string> filter(std::string_view key) const;
};

bool is_metric_name(std::string_view name);

// Reads the query that starts `text`, and removes it from there. A value may be in double quotes, inside which a
// doubled quote stands for one; it must be if it holds a comma or an unbalanced bracket.
Query take_query(std::string_view& text);
Query parse_query(std::string_view text);   // The whole text.
std::string to_string(const Query& query);  // Parses back to the same query.

}  // namespace tilecheck
