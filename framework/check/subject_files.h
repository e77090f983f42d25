// What the plan of a gate needs to know of its files before they are checked. Each is looked into once.
// A file that cannot be read gives no answer here, since checking it will say what is wrong with it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tilecheck {

class SubjectFiles {
 public:
  bool is_model(const std::string& file);
  // A report, a trace or the like, whose figures no setting can change.
  bool is_result(const std::string& file);

  // Its open dimensions, of which a result has none. Nothing if only its device can tell.
  const std::optional<std::vector<std::string>>& dimensions(const std::string& file);
  // The device that made a result or an executable. Empty for any other file.
  const std::string& device(const std::string& file);

 private:
  const std::string& format(const std::string& file);

  std::map<std::string, std::string> formats_, devices_;
  std::map<std::string, std::optional<std::vector<std::string>>> dimensions_;
};

}  // namespace tilecheck
