#include "model/external_files.h"

#include <tilecheck/error.h>

#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "model/onnx_file.h"
#include "model/onnx_import.h"

namespace tilecheck {
namespace {

namespace fs = std::filesystem;

// Tensors sit in initializers, attributes, subgraphs and functions, so every message is visited.
void collect_locations(const google::protobuf::Message& message, std::set<std::string>& locations) {
  if (message.GetDescriptor() == onnx::TensorProto::descriptor()) {
    const auto& tensor = static_cast<const onnx::TensorProto&>(message);
    for (const auto& entry : tensor.external_data())
      if (entry.key() == "location" && tensor.data_location() == onnx::TensorProto::EXTERNAL)
        locations.insert(replace_all(entry.value(), "\\", "/"));
    return;
  }
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) collect_locations(reflection.GetMessage(message, field), locations);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i)
      collect_locations(reflection.GetRepeatedMessage(message, field, i), locations);
  }
}

}  // namespace

bool leaves_folder(const std::string& location) {
  const fs::path relative = location;
  return relative.empty() || relative.is_absolute() || *relative.lexically_normal().begin() == "..";
}

bool is_beside_model(const std::string& file, const std::string& folder, const std::string& model_path) {
  std::error_code ignored;
  const fs::path real = fs::canonical(file, ignored);
  return !leaves_folder(real.lexically_relative(fs::canonical(folder, ignored))) ||
         (!model_path.empty() && real.parent_path() == fs::canonical(model_path, ignored).parent_path());
}

std::set<std::string> external_files(const Model& model) {
  if (model.folder().empty() || !looks_like_onnx(model.bytes())) return {};
  onnx::ModelProto proto;
  try {
    parse_onnx(model, proto);
  } catch (const InputError&) {
    return {};  // Whoever compiles it says what is wrong with it.
  }
  std::set<std::string> locations, present;
  collect_locations(proto, locations);
  for (const std::string& location : locations) {
    const std::string file = model.folder() + "/" + location;
    const bool absent = !file_exists(file);
    if (leaves_folder(location) || (!absent && !is_beside_model(file, model.folder(), model.path())))
      throw InputError({.where = origin_of(model),
                        .what = "its external data " + quote(location) + " is outside the model's folder",
                        .fix = "keep the data in the model's folder or below it"});
    if (!absent) present.insert(fs::path(location).lexically_normal());
  }
  return present;
}

}  // namespace tilecheck
