// Sends many rows in few statements, since each statement is a trip to the server.
#pragma once

#include "history/store/connection.h"

namespace tilecheck::history {

class Batch {
 public:
  // The statement is `start`, then the rows as "(?,?),(?,?)", then `end`.
  Batch(Connection& connection, std::string start, std::string end = "");

  void add(SqlValues row);
  void send();  // The rows that are left.

 private:
  Connection& connection_;
  std::string start_, end_;
  std::size_t columns_ = 0;
  SqlValues values_;
};

// Runs "`start` IN (...)" on all the texts.
void query_each(Connection& connection, const std::string& start, const std::vector<std::string>& texts,
                const RowVisitor& visit);

}  // namespace tilecheck::history
