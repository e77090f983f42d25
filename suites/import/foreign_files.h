// Other tools' files, made from the samples and then edited.
#pragma once

#include <tilecheck/open.h>

#include "core/files.h"
#include "core/text.h"
#include "support/support.h"

namespace tilecheck::suite {

inline std::string sample_path(const std::string& name) { return source_path("suites/import/samples/" + name); }
inline std::string sample(const std::string& name) { return read_file(sample_path(name)); }

inline std::string sample_with(const std::string& name, std::string_view old_text, std::string_view new_text) {
  EXPECT_THAT(sample(name), ::testing::HasSubstr(std::string(old_text)));
  return replace_all(sample(name), old_text, new_text);
}

// The exit status of `tilecheck check`.
inline int check_status(const std::string& path, const std::string& rule) {
  return run_tilecheck({"check", path, "--expect", rule}).status;
}

class ForeignFiles : public ::testing::Test {
 protected:
  // Its name says nothing of its format.
  std::string saved(std::string_view content) {
    const std::string path = new_path();
    write_file(path, content);
    return path;
  }
  Report opened(std::string_view content) { return open(saved(content)); }
  std::string new_path() { return folder_ / str_cat("file", ++files_); }

 private:
  TemporaryFolder folder_;
  int files_ = 0;
};

}  // namespace tilecheck::suite
