// A model as the user gave it. Our devices read ONNX; a driver receives the bytes untouched, in any format.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace tilecheck {

class Model {
 public:
  /// External weights are looked for beside the file. "FILE.py:NAME" names a function that makes the model.
  static Model load(const std::string& path);
  /// External weights are looked for in `folder`.
  static Model from_bytes(std::string bytes, std::string folder = "");

  /// Empty for a model that is only in memory.
  const std::string& path() const { return path_; }
  /// The NAME of "FILE.py:NAME", or empty.
  const std::string& entry() const { return entry_; }
  const std::string& folder() const { return folder_; }
  std::string_view bytes() const { return bytes_; }
  void save(const std::string& path) const;

 private:
  Model() = default;

  std::string path_, entry_, folder_;
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

}  // namespace tilecheck
#pragma GCC visibility pop
