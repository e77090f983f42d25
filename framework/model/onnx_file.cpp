#include "model/onnx_file.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <tilecheck/error.h>

#include "core/format.h"
#include "core/text.h"
#include "model/onnx_import.h"

namespace tilecheck {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;

constexpr std::int64_t kMaxMessages = 4'000'000;
constexpr int kMaxMessageDepth = 96;
constexpr std::size_t kSmallestFileCounted = 2 * kMaxMessages;  // A message takes at least two bytes.
constexpr int kNodeMetadataField = 9;

// Protobuf spends hundreds of bytes on an empty message that takes two in the file, so they are counted first.
class MessageCounter {
 public:
  explicit MessageCounter(std::string_view bytes)
      : stream_(reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}
  std::int64_t count = 0;
  bool too_deep = false;

  // False where it stops early. The parser then says whether the file is corrupt.
  bool walk(const Descriptor& type, int depth) {
    too_deep = depth > kMaxMessageDepth;
    if (too_deep || ++count > kMaxMessages) return false;
    while (const std::uint32_t tag = stream_.ReadTag()) {
      const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
      if (field == nullptr || field->message_type() == nullptr ||
          WireFormatLite::GetTagWireType(tag) != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
        if (!WireFormatLite::SkipField(&stream_, tag)) return false;
        continue;
      }
      const auto limit = stream_.ReadLengthAndPushLimit();
      if (!walk(*field->message_type(), depth + 1)) return false;
      stream_.PopLimit(limit);
    }
    return true;
  }

 private:
  google::protobuf::io::CodedInputStream stream_;
};

void refuse_other_formats(std::string_view bytes, const std::string& origin) {
  const auto refuse = [&](const char* what, const char* fix) {
    throw InputError({.where = origin, .what = what, .fix = fix});
  };
  if (bytes.empty()) refuse("is empty", "check that the file was written whole");
  if (bytes.starts_with("version https://git-lfs")) refuse("is a Git LFS pointer, not the model", "run `git lfs pull`");
  if (bytes.starts_with("PK") || bytes.starts_with("\x80\x02"))
    refuse("is a zip archive or a PyTorch checkpoint, not ONNX", "export it with torch.onnx.export");
  if (bytes.size() >= std::size_t{1} << 31U)
    refuse("is too large: an ONNX file holds under 2 GiB", "save its weights as external data");
}

std::string metadata(const onnx::NodeProto& node, std::string_view key) {
  for (const std::string& field : newer_fields(node, kNodeMetadataField))
    if (onnx::StringStringEntryProto entry;
        field.find(key) != std::string::npos && entry.ParseFromString(field) && entry.key() == key)
      return entry.value();
  return "";
}

}  // namespace

std::string origin_of(const Model& model) { return model.path().empty() ? "the model" : model.path(); }

// Field 1, the IR version, comes first from every writer that we know.
bool looks_like_onnx(std::string_view start) { return start.starts_with('\x08'); }

void parse_onnx(const Model& model, onnx::ModelProto& proto) {
  const std::string_view bytes = model.bytes();
  const std::string origin = origin_of(model);
  refuse_other_formats(bytes, origin);
  const auto refuse_if_too_complex = [&] {
    MessageCounter counter(bytes);
    counter.walk(*onnx::ModelProto::descriptor(), 0);
    if (counter.too_deep)
      throw InputError(
          {.where = origin, .what = "its subgraphs are nested more than 30 deep", .fix = "flatten its control flow"});
    if (counter.count > kMaxMessages)
      throw InputError(
          {.where = origin,
           .what = "is too large: it has more than " + plural(kMaxMessages, "node") + ", attributes and dimensions",
           .fix = "split the model"});
  };
  if (bytes.size() >= kSmallestFileCounted) refuse_if_too_complex();
  const bool parsed = proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  if (!parsed) refuse_if_too_complex();
  if (!parsed || !proto.has_graph() || proto.ir_version() < 1 ||
      (proto.opset_import().empty() && proto.ir_version() >= 3))
    throw InputError({.where = origin,
                      .what = looks_like_onnx(bytes) ? "the ONNX file is truncated or corrupt"
                                                     : "is not an ONNX model, or is corrupt",
                      .fix = "export or download it again; other formats need a driver"});
}

std::vector<std::string> newer_fields(const google::protobuf::Message& message, int number) {
  std::vector<std::string> found;
  const auto& reflection = *message.GetReflection();
  const auto& unknown = reflection.GetUnknownFields(message);
  for (int i = 0; i < unknown.field_count(); ++i)
    if (unknown.field(i).number() == number &&
        unknown.field(i).type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      found.push_back(unknown.field(i).length_delimited());
  // A newer ONNX library knows the field.
  if (const FieldDescriptor* field = message.GetDescriptor()->FindFieldByNumber(number)) {
    if (!field->is_repeated()) found.push_back(reflection.GetString(message, field));
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i)
      found.push_back(reflection.GetRepeatedMessage(message, field, i).SerializeAsString());
  }
  return found;
}

std::string newer_field(const google::protobuf::Message& message, int number) {
  const std::vector<std::string> found = newer_fields(message, number);
  return found.empty() ? "" : found.front();
}

bool is_fixed(const onnx::TensorShapeProto::Dimension& dim) { return dim.has_dim_value() && dim.dim_value() >= 0; }

std::string declared_shape(const onnx::TensorShapeProto& shape) {
  std::vector<std::string> dims;
  for (const auto& dim : shape.dim())
    dims.push_back(is_fixed(dim) ? str_cat(dim.dim_value()) : dim.dim_param().empty() ? "?" : dim.dim_param());
  return "[" + clean_utf8(join(dims, ",")) + "]";
}

std::string module_path(const onnx::NodeProto& node) {
  // The dynamo exporter: ['', 'layer1', 'layer1.0', 'layer1.0.conv1', 'conv2d_1']
  const std::string scopes = metadata(node, "pkg.torch.onnx.name_scopes");
  if (const auto parts = split(scopes, '\''); parts.size() >= 5) return clean_utf8(parts[parts.size() - 4]);
  // The TorchScript exporter: /layer1/layer1.0/conv1/Conv
  if (!node.name().starts_with('/')) return "";
  const auto parts = split(node.name(), '/');
  std::vector<std::string_view> path;
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    if (!path.empty() && parts[i].starts_with(str_cat(path.back(), "."))) path.pop_back();
    path.push_back(parts[i]);
  }
  return clean_utf8(join(path, "."));
}

std::string source_location(const onnx::NodeProto& node) {
  // Frames read `File "model.py", line 14, in forward`, the outermost first. The last one outside torch is the user's.
  constexpr std::string_view kFile = "File \"", kLine = "\", line ";
  const std::string trace = metadata(node, "pkg.torch.onnx.stack_trace");
  std::string location;
  for (const std::string_view line : split(trace, '\n')) {
    const std::string_view frame = trim(line);
    const std::size_t file_end = frame.find(kLine);
    if (!frame.starts_with(kFile) || file_end == std::string_view::npos) continue;
    const std::string_view file = frame.substr(kFile.size(), file_end - kFile.size());
    const std::string_view rest = frame.substr(file_end + kLine.size());
    const bool is_torchs = file.find("-packages/torch/") != std::string_view::npos;
    if (!is_torchs) location = str_cat(file, ":", rest.substr(0, rest.find(',')));
  }
  const std::string_view note = node.doc_string();
  return clean_utf8(location.empty() ? trim(note.substr(0, note.find('\n'))) : location);
}

}  // namespace tilecheck
