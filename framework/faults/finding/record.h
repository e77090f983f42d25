// What finding.json holds.
#pragma once

#include <tilecheck/faults.h>

#include "faults/case.h"

namespace tilecheck::faults {

struct Record {
  Finding finding{};
  std::string gist{};
  bool only_when_optimised = false;
  bool is_cured_without_pass = false;
  bool is_finished = true;  // False while it is still being reduced.

  std::string device{}, against{}, check{};
  std::map<std::string, std::string> options{}, versions{};
  Names plugins{};
  std::optional<std::int64_t> seed{}, model_number{};
  double timeout_seconds = 0;
  Names outputs{};
};

std::string encode_record(const Record& record);
// Only what is needed to know it again and to replay it.
Record read_record(const std::string& folder);
// Those in a finding's folder, or in the folders below one. Throws InputError if there is no such folder.
std::vector<Record> records_in(const std::string& folder);

// A fault is known by its kind, its pass and its ops. An error is also known by its message, whatever its ops.
bool is_same_fault(const Record& a, const Record& b);

}  // namespace tilecheck::faults
