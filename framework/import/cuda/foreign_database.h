// Another program's SQLite file. Its tables are only scanned: no view, trigger or computed column of its own is run.
#pragma once

#include <functional>
#include <set>

#include "core/sqlite.h"

namespace tilecheck {

class ForeignDatabase {
 public:
  explicit ForeignDatabase(const std::string& path);

  bool has_table(const std::string& name) const { return tables_.contains(name); }

  // Hands on each row, with these columns in this order. A table that is absent has no rows. A column whose name ends
  // in '?' is null if the table lacks it; any other that it lacks is an InputError.
  void scan(const std::string& table, const std::vector<std::string_view>& columns,
            const std::function<void(const Statement& row)>& take) const;

 private:
  void require_whole() const;

  Database database_;
  std::int64_t bytes_;
  std::set<std::string> tables_;
};

}  // namespace tilecheck
