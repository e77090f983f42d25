#include <tilecheck/model.h>

#include "core/files.h"
#include "model/python_entry.h"

namespace tilecheck {

Model Model::load(const std::string& path) {
  Model model;
  model.entry_ = python_entry(path);
  model.path_ = path.substr(0, path.size() - (model.entry_.empty() ? 0 : model.entry_.size() + 1));
  const auto file = std::make_shared<const MappedFile>(model.path_);
  model.folder_ = parent_folder(path);
  model.owner_ = file;
  model.bytes_ = file->bytes();
  return model;
}

Model Model::from_bytes(std::string bytes, std::string folder) {
  const auto owned = std::make_shared<const std::string>(std::move(bytes));
  Model model;
  model.folder_ = std::move(folder);
  model.owner_ = owned;
  model.bytes_ = *owned;
  return model;
}

void Model::save(const std::string& path) const { write_file(path, bytes_); }

}  // namespace tilecheck
