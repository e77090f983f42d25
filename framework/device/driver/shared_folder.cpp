#include "device/driver/shared_folder.h"

#include <filesystem>

#include "core/base64.h"
#include "core/npy.h"
#include "core/text.h"
#include "model/external_files.h"
#include "model/onnx_import.h"

namespace tilecheck::driver {
namespace {

constexpr std::size_t kChunkBytes = 3 << 20;

}  // namespace

SharedFolder::SharedFolder(Connection& connection, const std::string& name) : connection_(connection) {
  path_ = is_remote() ? str_cat(connection.description().folder, "/", name)
                      : (std::filesystem::absolute(connection.local_folder()) / name).string();
  // A put makes the folders above its file, and the driver may want to write here before we have.
  is_remote() ? void(put(".keep", "")) : make_folders(path_);
}

std::string SharedFolder::put(const std::string& name, std::string_view bytes) {
  std::string path = str_cat(path_, "/", name);
  if (!is_remote()) {
    write_file(path, bytes);
    return path;
  }
  for (std::size_t offset = 0; offset == 0 || offset < bytes.size(); offset += kChunkBytes) {
    Request request("put");
    request.fields.field("path", path).field("offset", offset);
    request.fields.field("data", to_base64(bytes.substr(offset, kChunkBytes)));
    connection_.ask(std::move(request));
  }
  return path;
}

std::string SharedFolder::put_model(const Model& model) {
  if (!is_remote() && !model.path().empty())
    if (std::string path = std::filesystem::absolute(model.path()); is_utf8(path) && file_exists(path)) return path;
  for (const std::string& name : external_files(model))
    put("model/" + name, MappedFile(str_cat(model.folder(), "/", name)).bytes());
  const std::string unnamed = looks_like_onnx(model.bytes()) ? "model.onnx" : "model";
  return put("model/" + (model.path().empty() ? unnamed : clean_utf8(file_name(model.path()))), model.bytes());
}

Tensor SharedFolder::get_tensor(const std::string& name) {
  const std::string path = name.starts_with('/') || name.starts_with(path_) ? name : str_cat(path_, "/", name);
  if (!is_remote()) return load_npy(path);
  std::string bytes;
  for (bool more = true; more;) {
    Request request("get");
    request.fields.field("path", path).field("offset", bytes.size()).field("length", kChunkBytes);
    connection_.ask(std::move(request), [&](const Field& reply) {
      const auto chunk = from_base64(reply["data"].as_string());
      if (!chunk) reply["data"].fail("is not Base 64");
      bytes += *chunk;
      if (std::ssize(bytes) > kMaxFileBytes) reply["data"].fail(quote(path) + " is larger than 4 GiB");
      more = chunk->size() == kChunkBytes;
    });
  }
  return decode_npy(bytes, path);
}

void SharedFolder::remove() {
  if (!is_remote()) {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  } else if (connection_.is_alive()) {
    Request request("remove");
    request.fields.field("path", path_);
    connection_.ask(std::move(request));
  }
}

}  // namespace tilecheck::driver
