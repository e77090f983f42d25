#include "model/external_files.h"

#include <tilecheck/error.h>

#include <filesystem>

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

bool leaves(const fs::path& relative) {
  return relative.empty() || relative.is_absolute() || *relative.lexically_normal().begin() == "..";
}

}  // namespace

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
    std::error_code absent, ignored;
    const fs::path real = fs::canonical(fs::path(model.folder()) / location, absent);
    if (leaves(location) || (!absent && leaves(real.lexically_relative(fs::canonical(model.folder(), ignored)))))
      throw InputError({.where = origin_of(model),
                        .what = "its external data " + quote(location) + " is outside the model's folder",
                        .fix = "keep the data in the model's folder or below it"});
    if (!absent) present.insert(fs::path(location).lexically_normal());
  }
  return present;
}

}  // namespace tilecheck
