#include "import/tensorrt/layers.h"

#include <algorithm>
#include <set>

#include "core/name_table.h"
#include "core/text.h"
#include "import/text/scan.h"

namespace tilecheck {
namespace {

constexpr const char* kUntypedLayer = "Layer";
// Types that a rule may want none of. Any other is known once an engine has it.
constexpr std::string_view kTensorRtTypes =
    "Reformat NoOp Shuffle Constant Myelin kgen gemm PluginV2 PluginV3 PointWiseV2 ElementWise Slice Resize "
    "CaskConvolution CaskPooling CudnnConvolution DLA";

// A fused layer is named after its parts: "a + b", "a || b" or "PWN(a, PWN(b, c))". Layers that TensorRT adds, and the
// regions that it hands to another compiler, name no part.
std::vector<std::string> sources_in_name(std::string_view name) {
  if (name.starts_with("Reformatting ") || name.starts_with('{') || name.starts_with('[')) return {};
  std::string parts(name);
  for (const std::string_view joint : {" + ", " || ", "PWN("}) parts = replace_all(parts, joint, "\n");
  const bool has_lists = contains(name, "PWN(");
  if (has_lists) parts = replace_all(parts, ", ", "\n");
  std::vector<std::string> sources;
  for (std::string_view part : split(parts, '\n')) {
    if (has_lists) part = part.substr(0, part.find_last_not_of(')') + 1);
    if (!part.empty() && !part.starts_with("(Unnamed Layer")) sources.emplace_back(part);
  }
  return sources;
}

std::vector<std::string> sources_in_metadata(std::string_view metadata) {
  std::vector<std::string> sources;
  std::set<std::string_view> seen;
  const std::string entries =
      replace_all(replace_all(replace_all(metadata, "\x1E", "\n"), "\x1F", "\n"), "][ONNX", "]\n[ONNX");
  for (const std::string_view entry : split(entries, '\n')) {
    const std::string_view name = after(entry, "[ONNX Layer: ").value_or("");
    if (name.ends_with(']') && seen.insert(name).second) sources.emplace_back(name.substr(0, name.size() - 1));
  }
  return sources;
}

// The description is one word, such as "Half", or prose, such as "Row major linear FP32". "" if it names no type.
std::string dtype_in_format(std::string_view description) {
  static const std::map<std::string, const char*> kTypes{
      {"fp32", "float32"},     {"float", "float32"},     {"fp16", "float16"}, {"half", "float16"},
      {"bf16", "bfloat16"},    {"bfloat16", "bfloat16"}, {"int8", "int8"},    {"uint8", "uint8"},
      {"int4", "int4"},        {"int32", "int32"},       {"int64", "int64"},  {"bool", "bool"},
      {"fp8", "float8e4m3fn"}, {"fp4", "float4e2m1"}};
  for (const std::string_view word : words_in(description))
    if (const auto type = kTypes.find(to_lower(word)); type != kTypes.end()) return type->second;
  return "";
}

std::string_view text_in(const Field& object, std::string_view key) {
  const auto field = object.find(key);
  return field ? field->as_string() : "";
}

class LayerReader {
 public:
  explicit LayerReader(ReportBuilder& report) : report_(report) {}

  void read(const Field& engine) {
    if (const auto bindings = engine.find("Bindings"))
      for (const Field& binding : bindings->items())
        if (binding.kind() == FieldKind::kString) bindings_.add(binding.as_string());
    const std::vector<Field> layers = engine["Layers"].items();
    if (layers.empty()) engine["Layers"].fail("is empty", "build with --profilingVerbosity=detailed");
    report_.compilation().ops.reserve(layers.size());
    tensors_.reserve(layers.size());
    bool are_typed = true;
    for (const Field& layer : layers) {
      const bool is_name = layer.kind() == FieldKind::kString;
      OpRecord op = is_name ? named_tensorrt_layer(layer.as_string()) : detailed_layer(layer);
      op.name = names_.take(op.name);
      are_typed &= op.type != kUntypedLayer;
      report_.add_op(std::move(op));
    }
    if (are_typed) {
      for (const std::string_view type : split(kTensorRtTypes, ' ')) report_.declare_op_type(std::string(type));
    } else {
      report_.data().warnings.emplace_back(
          "the layers have no types or precisions; build the engine with --profilingVerbosity=detailed");
    }
  }

 private:
  // TensorRT picks a layer's precision by its input, and may write its output in another.
  OpRecord detailed_layer(const Field& layer) {
    OpRecord op = named_tensorrt_layer(layer["Name"].as_string());
    if (const std::string_view type = text_in(layer, "LayerType"); !type.empty()) op.type = type;
    if (auto sources = sources_in_metadata(text_in(layer, "Metadata")); !sources.empty())
      op.sources = std::move(sources);
    op.kernel = text_in(layer, "TacticName");
    add_tensors(layer, "Inputs", op);
    add_tensors(layer, "Outputs", op);
    return op;
  }

  void add_tensors(const Field& layer, std::string_view key, OpRecord& op) {
    const auto list = layer.find(key);
    if (!list) return;
    const bool are_inputs = key == "Inputs";
    for (const Field& tensor : list->items()) {
      const std::string_view name = text_in(tensor, "Name");
      const std::string format(trim(
          str_cat(text_in(tensor, "Format/Datatype"), text_in(tensor, "Datatype"), " ", text_in(tensor, "Format"))));
      const std::string dtype = dtype_in_format(format);
      if (op.dtype.empty() || (are_inputs && is_index_type(op.dtype) && !dtype.empty())) op.dtype = dtype;
      op.parameters.try_emplace(are_inputs ? "inputFormat" : "outputFormat", format);
      if (name.empty()) continue;
      (are_inputs ? op.inputs : op.outputs).emplace_back(name);
      if (!tensors_.add(name).second) continue;
      const TensorRole bound_role = are_inputs ? TensorRole::kInput : TensorRole::kOutput;
      report_.compilation().tensors.push_back(
          {.name = std::string(name),
           .dtype = dtype,
           .shape = static_shape(tensor),
           .role = bindings_.contains(name) ? bound_role : TensorRole::kActivation});
    }
  }

  static bool is_index_type(std::string_view dtype) { return dtype == "int32" || dtype == "int64" || dtype == "bool"; }

  // A report has no place for a dynamic size.
  static Shape static_shape(const Field& tensor) {
    const auto dimensions = tensor.find("Dimensions");
    const std::vector<std::int64_t> sizes = dimensions ? dimensions->as_integers() : std::vector<std::int64_t>{};
    return std::ranges::any_of(sizes, [](std::int64_t size) { return size < 0; }) ? Shape{}
                                                                                  : Shape(sizes.begin(), sizes.end());
  }

  ReportBuilder& report_;
  UniqueNames names_;
  NameViews bindings_, tensors_;  // They point into the tree.
};

}  // namespace

OpRecord named_tensorrt_layer(std::string_view name) {
  return {.name = std::string(name), .type = kUntypedLayer, .sources = sources_in_name(name)};
}

void read_tensorrt_layers(const Field& engine, ReportBuilder& report) { LayerReader(report).read(engine); }

}  // namespace tilecheck
