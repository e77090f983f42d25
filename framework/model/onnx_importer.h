// The importer's state. Its methods are in six files: the model and its inputs, ordinary nodes and functions,
// sequences, If and Loop, Scan, and bounds.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "graph/op_def.h"
#include "model/findings.h"
#include "model/onnx_file.h"
#include "model/onnx_import.h"
#include "model/onnx_order.h"
#include "model/onnx_tensor.h"

namespace tilecheck {

using AttributeProtos = std::map<std::string, const onnx::AttributeProto*>;
using DomainVersions = std::map<std::string, int>;  // Of domains other than ONNX's own.

// The names that one graph, inlined branch or function call can see, and the graph that its nodes go to.
struct Scope {
  Graph& graph;
  const Scope* outer = nullptr;
  std::string prefix{};  // Of the names of its nodes and values.
  std::string path{};    // For errors: " in then_branch of op 'x' (If)".
  int opset = 0;
  const DomainVersions* versions = nullptr;
  const AttributeProtos* arguments = nullptr;  // Of the function being inlined.
  Sources callers{};                           // The calls of functions that lead here, innermost first.
  std::string module{};                        // For nodes that name none.
  std::shared_ptr<const NodeInfo> whole{};     // The op being written out.
  NameTable<Value*> values{};                  // The names are the file's.

  // Nothing if the name is not defined. A function's omitted input is defined, and null.
  std::optional<Value*> look_up(std::string_view name) const;
  Value* find(std::string_view name) const { return look_up(name).value_or(nullptr); }
  int version_of(const std::string& domain) const;
  Scope inner(Graph& target, const NodeInfo& node, const std::string& part) const;
};

// A node as read, with its inputs found.
struct NodeSource {
  const onnx::NodeProto& proto;
  NodeInfo info;
  Values inputs{};
  AttributeProtos attributes{};
};

inline constexpr std::int64_t kMostTripsUnrolled = 4096;

const onnx::GraphProto& body_of(const NodeSource& source, const std::string& name);

class Importer {
 public:
  Importer(const Model& model, const ImportOptions& options);
  Imported run();
  bool met_unsupported() const { return findings_.has_unsupported(); }  // After run().
  bool drop_dead_code();                                                // Before run(). False if there is none.

 private:
  // onnx_import.cpp
  void read_versions();
  void import_inputs(Scope& scope);
  void import_input(const onnx::ValueInfoProto& input, Scope& scope, std::set<std::string>& open);
  void import_outputs(Scope& scope);
  std::optional<TensorType> declared_type(const std::string& name) const;
  void note_empty_binding();
  // Runs a step whose findings may be thrown away, and gives them.
  Findings attempt(const std::string& path, const std::function<void()>& step);

  // onnx_nodes.cpp
  std::size_t expanded_size(const NodeProtos& nodes, int depth);
  void import_weights(const onnx::GraphProto& graph, Scope& scope);
  void import_nodes(const NodeProtos& nodes, Scope& scope);
  const onnx::FunctionProto* function_called_by(const onnx::NodeProto& proto) const;
  Values import_node(const onnx::NodeProto& proto, Scope& scope);
  Values import_op(NodeSource& source, Scope& scope, const OpDef* def);
  Values import_constant(NodeSource& source, Scope& scope);
  Values inline_function(const onnx::FunctionProto& function, NodeSource& source, Scope& scope);
  Values import_composite(NodeSource& source, Scope& scope);
  Values evaluated(Node& node, Scope& scope);
  const OpDef* definition_of(NodeSource& source);
  void read_attributes(NodeSource& source);
  Value* require_value(Scope& scope, const std::string& name, const std::string& reader);
  static Value* untyped(Scope& scope, const std::string& name);

  // onnx_sequences.cpp
  Value* import_static_op(NodeSource& source, Scope& scope);  // Null for any other op.
  Value* import_optional(NodeSource& source, Scope& scope);
  Values import_sequence_map(NodeSource& source, Scope& scope);
  Value* new_sequence(Values elements, const Node& maker, Scope& scope);
  bool has_placeholders() const { return !sequences_.empty() || no_element_.use_count() > 1; }
  const Values* sequence_of(const Value* value) const;
  void refuse_sequences(const Values& values, const std::string& reader) const;

  // onnx_control.cpp
  Values import_if(NodeSource& source, Scope& scope);
  void keep_branch_at_bound(NodeSource& source);
  Values import_loop(NodeSource& source, Scope& scope);
  bool can_unroll(const NodeSource& source, const Scope& scope, const NameList& captured);
  std::optional<Values> unroll_loop(NodeSource& source, Scope& scope);
  Values inline_graph(const onnx::GraphProto& graph, Scope scope, const Values& inputs);
  NameList capture(NodeSource& source, const Scope& scope);
  void attach_body(NodeSource& source, Scope& scope, const std::string& name, const NameList& captured,
                   const std::vector<std::optional<TensorType>>& own_inputs);
  void attach_untyped_bodies(NodeSource& source, Scope& scope);

  // onnx_scan.cpp
  Values import_scan(NodeSource& source, Scope& scope);
  Values unroll_scan(const Node& scan, const onnx::GraphProto& body, const Scope& scope, const std::string& prefix);

  // onnx_bounds.cpp
  void bound_sizes(Node& node);
  Value* bound_values(Value* value, Scope& scope);
  void check_bounds();

  const Model& model_;
  const ImportOptions& options_;
  google::protobuf::Arena arena_;
  onnx::ModelProto& proto_;
  TensorReader tensors_;
  Imported result_;
  std::map<std::string, std::int64_t> dims_;
  DomainVersions versions_;
  bool bound_a_dimension_ = false;
  std::map<std::string, const onnx::FunctionProto*> functions_;
  std::unordered_map<std::string_view, const onnx::TypeProto*> declared_types_;
  std::map<const onnx::FunctionProto*, std::size_t> function_sizes_;
  std::deque<onnx::AttributeProto> default_attributes_;
  std::map<ConstantPtr, Values> sequences_;                     // By the constant of the value that stands in for each.
  ConstantPtr no_element_ = make_constant(integer_tensor({}));  // Of the value that stands in for an empty optional.
  std::set<std::string> bounds_used_;
  Findings findings_;
  Dependencies dependencies_;
  int depth_ = 0;
  std::size_t nodes_read_ = 0;
};

// A limit was passed, so nothing more is tried.
class ImportLimitError : public InputError {
 public:
  using InputError::InputError;
};

inline bool is_onnx_domain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }
// Adds the versions that a model or function imports. Gives that of ONNX's own domain, if it is among them.
std::optional<std::int64_t> read_opsets(const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports,
                                        DomainVersions& versions);
std::string function_key(const std::string& domain, const std::string& name, const std::string& overload);

}  // namespace tilecheck
