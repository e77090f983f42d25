// Gives each series its number while results are being stored. It reads only the series of the models that it meets.
#pragma once

#include <set>

#include "history/series.h"
#include "history/store/connection.h"

namespace tilecheck::history {

class SeriesTable {
 public:
  explicit SeriesTable(Connection& connection);

  void look_up(const std::set<std::string>& models);
  // Of a model that was looked up. Throws InputError, at `source`, if the unit is not that of the series.
  std::int64_t id_of(const Subject& subject, const std::string& metric, const MetricTraits& traits,
                     const std::string& source);
  void store_changes();

 private:
  struct Entry {
    Series series;
    bool has_changed = false;
  };

  Connection& connection_;
  std::int64_t last_id_;
  std::set<std::string> models_;
  std::map<std::string, Entry> entries_;
};

}  // namespace tilecheck::history
