#include <tilecheck/model.h>

#include "core/files.h"

namespace tilecheck {

Model Model::load(const std::string& path) {
  const auto file = std::make_shared<const MappedFile>(path);
  Model model;
  model.path_ = path;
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
