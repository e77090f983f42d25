// A file that the user named, which may be gzipped or be a pipe.
#pragma once

#include <optional>
#include <string>

#include "core/files.h"

namespace tilecheck {

class InputFile {
 public:
  // A pipe can be read only once, so it is copied.
  explicit InputFile(std::string path);

  const std::string& name() const { return name_; }
  std::string extension() const;  // In lower case, and before any ".gz".

  // At most this many bytes, inflated.
  std::string start(std::size_t bytes) const;
  // A regular file with the same bytes.
  const std::string& stored_path() const { return stored_path_; }
  // A regular file with the inflated bytes. It lasts as long as this object.
  const std::string& inflated_path();

 private:
  std::string temporary_path(const std::string& folder);

  std::string name_, stored_path_, inflated_path_;
  std::optional<TemporaryFolder> copies_;
};

}  // namespace tilecheck
