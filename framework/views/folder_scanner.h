// Finds the reports, traces and histories at and below a folder.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace tilecheck::views {

// What makes one report: a file, or the files of one folder that tell of one compilation.
struct Source {
  std::string path;  // Of the file, or of that folder.
  std::vector<std::string> files;
};

struct Found {
  std::map<std::string, std::vector<Source>> sources_by_folder;
  std::vector<std::string> histories;
  std::vector<std::string> unclaimed;  // In no known format. A rank that was lost may be among them.
};

// Changes when the file does.
std::string file_version(const std::string& path);

// Looks into a file again only when it has changed. Models are left out, as a folder of them would take long to
// compile. Links are not followed, as they could lead anywhere.
class FolderScanner {
 public:
  void scan(const std::string& folder, Found& found);

 private:
  enum class Kind : std::uint8_t { kUnclaimed, kIgnored, kReport, kPart, kHistory };
  struct Seen {
    std::string version;
    Kind kind = Kind::kUnclaimed;
  };

  static Kind look_into(const std::string& path);
  Kind kind_of(const std::string& path);

  std::map<std::string, Seen> seen_;
};

}  // namespace tilecheck::views
