// Reads the part of a history that one question needs, and no more.
#pragma once

#include "history/store/store.h"

namespace tilecheck::history {

struct Question {
  enum class Runs : std::uint8_t {
    kLine,           // The selection's line of development, on its devices and tags.
    kUnnamedBranch,  // The same, for the runs that named no branch.
    kAll,
  };

  Selection selection{};
  Runs runs = Runs::kLine;
  // The series to read whole, among those on the selected devices and tags.
  std::function<bool(const Selection&, const Series&)> wants = selects_leading;
  std::function<bool(const StoredRun&)> wants_run{};  // If it is set, the other runs are left out.
  // Whether to add the newest night's points of the other series there. They show the gate which jobs have run since.
  bool adds_tonight = false;
};

// Series with no point in the runs are left out. Throws InputError if the selection matches nothing.
StoredHistory answer(const Store& store, const Question& question);

}  // namespace tilecheck::history
