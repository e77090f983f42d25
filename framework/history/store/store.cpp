#include "history/store/store.h"

#include <filesystem>

#include "core/text.h"
#include "history/store/address.h"
#include "history/store/rows.h"
#include "history/store/writer.h"

namespace tilecheck::history {

Store::Store(const std::string& address, IfAbsent if_absent)
    : connection_(is_server_address(address) ? connect_to_postgres(address) : open_sqlite(address, if_absent)) {}

std::int64_t Store::add(const std::vector<Run>& runs, const std::vector<std::string>& histories) {
  Transaction transaction(*connection_);
  connection_->begin_writing();
  Writer writer(*connection_);
  for (const std::string& address : histories) {
    std::error_code not_files;
    if (!std::filesystem::equivalent(address, connection_->name(), not_files)) writer.merge(Store(address).read());
  }
  writer.add(runs);
  const std::int64_t added = writer.finish();
  transaction.commit();
  return added;
}

void Store::mark(const std::vector<PointMark>& marks) {
  if (marks.empty()) return;
  Transaction transaction(*connection_);
  connection_->begin_writing();
  for (const PointMark& each : marks)
    connection_->execute("UPDATE points SET marks = marks | ? WHERE run = ? AND series = ?",
                         {std::int64_t{each.mark}, each.run, each.series});
  transaction.commit();
}

void Store::drop_runs(const Ids& runs) {
  Transaction transaction(*connection_);
  connection_->begin_writing();
  for (const std::int64_t run : runs) connection_->execute("UPDATE runs SET dropped = 1 WHERE id = ?", {run});
  transaction.commit();
}

Report Store::report(const StoredRun& run) const {
  const PackedReport packed = read().report(run.report);
  return unpack_report(packed, str_cat(connection_->name(), ", run ", run.id));
}

}  // namespace tilecheck::history
