#include "report/ops.h"

#include <algorithm>
#include <set>

#include "core/text.h"

namespace tilecheck {
namespace {

// The operators of ONNX's default domain, up to opset 27.
constexpr std::string_view kOnnxOpTypes =
    "Abs Acos Acosh Add AffineGrid And ArgMax ArgMin Asin Asinh Atan Atanh Attention AveragePool BatchNormalization "
    "Bernoulli BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BlackmanWindow Cast CastLike "
    "CausalConvWithState Ceil Celu "
    "CenterCropPad Clip Col2Im Compress Concat ConcatFromSequence Constant ConstantOfShape Conv ConvInteger "
    "ConvTranspose Cos Cosh CumProd CumSum DFT DeformConv DepthToSpace DequantizeLinear Det Div Dropout "
    "DynamicQuantizeLinear "
    "Einsum Elu Equal Erf Exp Expand EyeLike Flatten Floor GRU Gather GatherElements GatherND Gelu Gemm "
    "GlobalAveragePool GlobalLpPool GlobalMaxPool Greater GreaterOrEqual GridSample GroupNormalization HammingWindow "
    "HannWindow HardSigmoid HardSwish Hardmax Identity If ImageDecoder InstanceNormalization IsInf IsNaN LRN LSTM "
    "LayerNormalization LeakyRelu Less LessOrEqual LinearAttention Log LogSoftmax Loop LpNormalization LpPool MatMul "
    "MatMulInteger Max "
    "MaxPool MaxRoiPool MaxUnpool Mean MeanVarianceNormalization MelWeightMatrix Min Mish Mod Mul Multinomial Neg "
    "NegativeLogLikelihoodLoss NonMaxSuppression NonZero Not OneHot Optional OptionalGetElement OptionalHasElement Or "
    "PRelu Pad Pow QLinearConv QLinearMatMul QuantizeLinear RMSNormalization RNN RandomNormal RandomNormalLike "
    "RandomUniform RandomUniformLike Range Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax "
    "ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare RegexFullMatch Relu Reshape Resize ReverseSequence "
    "RoiAlign RotaryEmbedding Round STFT Scan Scatter ScatterElements ScatterND Selu SequenceAt SequenceConstruct "
    "SequenceEmpty SequenceErase SequenceInsert SequenceLength SequenceMap Shape Shrink Sigmoid Sign Sin Sinh Size "
    "Slice Softmax SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth Split SplitToSequence Sqrt Squeeze "
    "StringConcat StringNormalizer StringSplit Sub Sum Swish Tan Tanh TensorScatter TfIdfVectorizer ThresholdedRelu "
    "Tile TopK Transpose "
    "Trilu Unique Unsqueeze Upsample Where Xor";
// Those of ONNX Runtime's own that tilecheck loads, and that have other names.
constexpr std::string_view kOnnxRuntimeOpTypes =
    "BiasGelu BiasSplitGelu DynamicQuantizeLSTM DynamicQuantizeMatMul EmbedLayerNormalization FastGelu FusedConv "
    "FusedGemm FusedMatMul GatherBlockQuantized GroupQueryAttention ImageScaler MatMulBnb4 MatMulIntegerToFloat "
    "MatMulNBits MultiHeadAttention NhwcMaxPool QAttention QEmbedLayerNormalization QGemm QLinearAdd "
    "QLinearAveragePool QLinearConcat QLinearGlobalAveragePool QLinearLeakyRelu QLinearMul QLinearSigmoid "
    "QLinearSoftmax QLinearWhere QuickGelu SimplifiedLayerNormalization SkipLayerNormalization "
    "SkipSimplifiedLayerNormalization TransposeMatMul";

constexpr std::size_t kMostSourcesNamed = 4;

}  // namespace

bool name_matches(std::string_view glob, std::string_view name) { return glob == name || glob_matches(glob, name); }

std::vector<std::string> op_names(const std::vector<OpRecord>& ops) {
  std::vector<std::string> names;
  for (const OpRecord& op : ops) {
    names.push_back(op.name);
    for (const std::string& source : op.sources)
      if (source != op.name) names.push_back(source);
  }
  return names;
}

std::string list_sources(const std::vector<std::string>& sources) {
  if (sources.size() <= kMostSourcesNamed + 1) return join(sources, ", ");
  const std::vector first(sources.begin(), sources.begin() + kMostSourcesNamed);
  return str_cat(join(first, ", "), " and ", sources.size() - kMostSourcesNamed, " more");
}

std::string origin_note(const OpRecord& op) {
  if (!op.fallback.empty()) return op.fallback;
  const bool name_says_it = op.kernel.empty() || op.sources.empty() || op.sources == std::vector{op.name};
  return name_says_it ? "" : "for " + list_sources(op.sources);
}

MetricInfo fallback_metric(bool per_op) {
  return {
      .name = kFallbackMetric, .per_op = per_op, .description = "ops that left the device, kernel or type asked for"};
}

bool op_has_name(const OpRecord& op, std::string_view glob) {
  return name_matches(glob, op.name) ||
         std::ranges::any_of(op.sources, [&](const std::string& source) { return name_matches(glob, source); });
}

bool in_module(std::string_view module, std::string_view glob) {
  return !module.empty() && (name_matches(glob, module) || glob_matches(str_cat(glob, ".*"), module));
}

const OpRecord& find_op(const std::vector<OpRecord>& ops, std::string_view name) {
  OpSelection found;
  for (const OpRecord& op : ops)
    if (op.name == name || std::ranges::find(op.sources, name) != op.sources.end()) found.push_back(&op);
  // The parts of an op answer to its name too, but it is the whole that is meant.
  if (found.size() > 1) found = OpTree(ops).outermost(found);
  std::vector<std::string> matches;
  for (const OpRecord* op : found) matches.push_back(quote(op->name));
  if (found.empty()) throw InputError({.what = "no op is called " + quote(name), .fix = suggest(name, op_names(ops))});
  if (matches.size() > 1)
    throw InputError({.what = str_cat(quote(name), " is ambiguous: ", matches.size(), " ops have that name"),
                      .fix = "use one of " + join(matches, ", ")});
  return *found.front();
}

const std::vector<OpRecord>& ops_after(const ReportData& report, const std::optional<std::string>& pass) {
  if (!report.compilation) throw InputError({.what = "the report describes no compilation"});
  if (!pass) return report.compilation->ops;
  std::vector<std::string> names;
  for (const PassRecord& record : report.compilation->passes) {
    names.push_back(record.name);
    if (record.name != *pass) continue;
    if (record.ops) return *record.ops;
    throw InputError({.what = "the report does not hold the graph after pass " + quote(*pass),
                      .fix = "compile with the option debug.retainPassIr=true"});
  }
  throw InputError({.what = "no pass called " + quote(*pass) + " ran", .fix = suggest(*pass, names)});
}

bool is_standard_op_type(std::string_view type) { return std::ranges::count(split(kOnnxOpTypes, ' '), type) > 0; }

std::vector<std::string> known_op_types(const ReportData& report) {
  std::set<std::string> types(report.op_types.begin(), report.op_types.end());
  if (!report.only_own_op_types)
    for (const std::string_view list : {kOnnxOpTypes, kOnnxRuntimeOpTypes})
      for (const std::string_view type : split(list, ' ')) types.emplace(type);
  if (report.compilation) {
    for (const OpRecord& op : report.compilation->ops) {
      types.insert(op.type);
      if (!op.domain.empty()) types.insert(str_cat(op.domain, ".", op.type));
    }
    for (const PassRecord& pass : report.compilation->passes)
      if (pass.ops)
        for (const OpRecord& op : *pass.ops) types.insert(op.type);
  }
  return {types.begin(), types.end()};
}

void require_op_type(const ReportData& report, const std::string& glob, const std::string& where) {
  const std::vector<std::string> types = known_op_types(report);
  if (std::ranges::none_of(types, [&](const std::string& type) { return name_matches(glob, type); }))
    throw InputError({.where = where, .what = "there is no op type " + quote(glob), .fix = suggest(glob, types)});
}

OpSelection recorded_ops(const MetricRequest& request, const std::vector<OpRecord>& ops, const OpSelection& selected,
                         const std::function<bool(const OpRecord&)>& is_recorded) {
  const OpTree tree(ops);
  for (const OpRecord* op : tree.outermost(selected)) {
    const OpRecord* recorded = op;
    while (recorded != nullptr && !is_recorded(*recorded)) recorded = tree.parent_of(*recorded);
    if (recorded != nullptr && recorded != op)
      request.fail(str_cat("op ", quote(op->name), " (", op->type, ") is nested in ", quote(recorded->name), " (",
                           recorded->type, "), and the report has this figure only for the whole of that"),
                   "select that op, or only ops outside it");
  }
  OpSelection recorded = tree.with_nested(selected);
  std::erase_if(recorded, [&](const OpRecord* op) { return !is_recorded(*op); });
  return recorded;
}

}  // namespace tilecheck
