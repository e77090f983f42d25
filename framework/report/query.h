// A metric with its filters, as rules and matchers write it: cycles.total[op=/layer4/*, type=Conv]
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

struct Filter {
  std::string key;
  std::string value;
  bool is_negated = false;  // As in type!=Cast. A key may be negated several times.
};

struct Query {
  std::string metric;
  std::vector<Filter> filters{};

  std::optional<std::string> filter(std::string_view key) const;    // The value of the one that is not negated.
  std::vector<std::string> exclusions(std::string_view key) const;  // Those of the negated ones.
  bool mentions(std::string_view key) const;                        // Either way.
  // Whether something passes the filters of a key, given which of their values it matches.
  bool admits(std::string_view key, const std::function<bool(const std::string& value)>& matches) const;
};

bool is_metric_name(std::string_view name);

// Reads the query that starts `text`, and removes it from there. A value may be in double quotes, inside which a
// doubled quote stands for one; it must be if it holds a comma or an unbalanced bracket.
Query take_query(std::string_view& text);
Query parse_query(std::string_view text);   // The whole text.
std::string to_string(const Query& query);  // Parses back to the same query.

}  // namespace tilecheck
