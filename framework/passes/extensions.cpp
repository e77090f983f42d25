#include "passes/extensions.h"

#include <dlfcn.h>

#include <algorithm>
#include <numeric>

#include "core/files.h"
#include "core/text.h"
#include "model/emitter.h"

namespace tilecheck {

struct plugin::detail::Handles {
  static TensorHandle of(Value& value) { return TensorHandle(&value); }
  static OpHandle of(const Node& node) { return OpHandle(&node); }
  static Value& value_of(const TensorHandle& tensor) { return *static_cast<Value*>(tensor.handle_); }
};

namespace {

using plugin::OpHandle;
using plugin::TensorHandle;
using plugin::detail::Handles;

const Node& node_of(const void* handle) { return *static_cast<const Node*>(handle); }

// Calls a plug-in's code. What it throws, apart from our own errors, is its fault and not a bug of ours.
template <class Function>
auto guarded(const std::string& where, const Function& function) {
  try {
    return function();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError({.where = where,
                      .what = str_cat("the plug-in threw an exception: ", error.what()),
                      .fix = "correct the plug-in"});
  }
}

// One of the functions that define a custom op.
template <class Rule, class... Arguments>
auto ask(const Rule& rule, const Node& node, const Arguments&... arguments) {
  return guarded(node.describe(), [&] { return rule(Handles::of(node), arguments...); });
}

const OpDef& def_named(const std::vector<const OpDef*>& custom_ops, const std::string& type, int opset) {
  for (const OpDef* def : custom_ops)
    if (is_of_type({.type = def->name, .domain = def->domain}, type)) return *def;
  return require_op_def(type, opset);
}

class MatchRewriter final : public plugin::Rewriter {
 public:
  MatchRewriter(Graph& graph, const Match& found, std::vector<const OpDef*> custom_ops)
      : found_(found), emit_(graph, *found.nodes[0]), custom_ops_(std::move(custom_ops)) {}
  std::vector<Value*> added;

  TensorHandle operator[](const std::string& name) const override {
    if (!found_.values.contains(name)) throw InputError({.what = "the pattern has no name " + quote(name)});
    return Handles::of(found_[name]);
  }
  OpHandle root() const override { return Handles::of(*found_.nodes[0]); }
  TensorHandle add_constant(const Tensor& value) override { return Handles::of(*emit_.constant(make_constant(value))); }

  TensorHandle add_op(const std::string& type, const std::vector<TensorHandle>& inputs,
                      Attributes attributes) override {
    std::vector<Value*> values;
    for (const TensorHandle& input : inputs) values.push_back(&Handles::value_of(input));
    return Handles::of(
        *added.emplace_back(emit_.add(def_named(custom_ops_, type, emit_.opset()), values, std::move(attributes))));
  }

 private:
  const Match& found_;
  Emitter emit_;
  std::vector<const OpDef*> custom_ops_;
};

std::vector<Tensor> run_checked(const plugin::CustomOpSpec& op, const Node& node, const std::vector<Tensor>& inputs) {
  std::vector<Tensor> outputs = ask(op.kernel, node, inputs);
  for (std::size_t i = 0; i < node.outputs.size(); ++i)
    if (i >= outputs.size() || !outputs[i].defined() || outputs[i].type() != node.output(i))
      node.fail(str_cat("its kernel must give ", node.output(i), " as output ", i),
                "make the kernel agree with the shape rule");
  return outputs;
}

}  // namespace

namespace plugin {

const std::string& TensorHandle::name() const { return Handles::value_of(*this).name; }
const TensorType& TensorHandle::type() const { return Handles::value_of(*this).type; }
bool TensorHandle::is_constant() const { return Handles::value_of(*this).constant != nullptr; }
std::optional<double> TensorHandle::scalar() const { return Handles::value_of(*this).scalar(); }

const std::string& OpHandle::name() const { return node_of(handle_).name; }
const std::string& OpHandle::type() const { return node_of(handle_).type; }
std::size_t OpHandle::input_count() const { return node_of(handle_).inputs.size(); }
const Attributes& OpHandle::attributes() const { return node_of(handle_).attributes; }

TensorHandle OpHandle::input(std::size_t i) const {
  node_of(handle_).input(i);
  return Handles::of(*node_of(handle_).inputs[i]);
}

}  // namespace plugin

Extensions::Extensions(const std::vector<std::string>& libraries,
                       const std::vector<std::function<void(plugin::Registry&)>>& linked) {
  for (const std::string& path : libraries) load(path);
  for (const auto& add : linked) guarded("a linked plug-in", [&] { add(*this); });
}

// A library stays loaded for good: the functions that it registered may outlive this object.
void Extensions::load(const std::string& path) {
  const auto refuse = [&](std::string what, std::string fix) {
    throw InputError({.where = path, .what = std::move(what), .fix = std::move(fix)});
  };
  const std::string rebuild = str_cat("build it against the headers of tilecheck ", version());
  if (!file_exists(path)) refuse("the plug-in does not exist", "check the path");
  void* library = ::dlopen((path.find('/') == std::string::npos ? "./" + path : path).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) refuse(str_cat("the plug-in cannot be loaded: ", ::dlerror()), rebuild);
  const auto entry = reinterpret_cast<const char* (*)(void*)>(::dlsym(library, "tilecheck_plugin"));
  if (entry == nullptr)
    refuse("is not a tilecheck plug-in",
           "define its entry function with TILECHECK_PLUGIN; libraries for PopART cannot be used");
  if (const std::string_view built_for = entry(nullptr); built_for != version())
    refuse(str_cat("the plug-in was built for tilecheck ", built_for), rebuild);
  guarded(path, [&] { entry(static_cast<plugin::Registry*>(this)); });
}

void Extensions::add_pattern(plugin::PatternSpec pattern) {
  if (pattern.name.empty() || !pattern.rewrite) throw InputError({.what = "a pattern needs a name and a rewrite"});
  if (std::ranges::count(patterns_, pattern.name, &plugin::PatternSpec::name) > 0)
    throw InputError(
        {.what = "the pattern " + quote(pattern.name) + " is registered twice", .fix = "load each plug-in once"});
  patterns_.push_back(std::move(pattern));
}

void Extensions::add_op(plugin::CustomOpSpec op) {
  if (op.type.empty() || op.domain.empty() || op.domain == "ai.onnx" || !op.infer)
    throw InputError({.what = "a custom op needs a domain, a type and a shape rule"});
  const auto is_same = [&](const OpDef& other) { return other.domain == op.domain && other.name == op.type; };
  if (std::ranges::any_of(ops_, is_same))
    throw InputError({.what = "there is already an op of type " + quote(qualified_op_name(op.domain, op.type)),
                      .fix = "give the custom op a domain and a type of its own"});
  OpDef& def = ops_.emplace_back(OpDef{.name = op.type,
                                       .domain = op.domain,
                                       .family = "custom",
                                       .min_inputs = 0,
                                       .max_inputs = kAnyNumber,
                                       .traits = kMultiplies | kNeverFolded | kKeepsPrecision | kAnyAttributes});
  def.infer = [op](const Node& node) { return ask(op.infer, node); };
  if (op.cost)
    def.cost = [op](const Node& node) {
      const plugin::Work work = ask(op.cost, node);
      node.require(work.flops.count() >= 0 && work.macs >= 0, "its cost is negative");
      return OpCost{work.flops, work.macs};
    };
  def.space = [op](const Node& node) {
    std::vector<int> whole(node.output().shape.size());
    std::iota(whole.begin(), whole.end(), 0);
    if (op.whole_axes) whole = ask(op.whole_axes, node);
    for (int& axis : whole) axis = node.axis(axis, node.output().shape.size());
    return aligned_space(node, whole);
  };
  if (op.kernel)
    def.custom_kernel = [op](const Node& node, const std::vector<Tensor>& inputs) {
      return run_checked(op, node, inputs);
    };
}

std::vector<const OpDef*> Extensions::ops() const {
  std::vector<const OpDef*> defs;
  for (const OpDef& def : ops_) defs.push_back(&def);
  return defs;
}

Changes Extensions::apply(const plugin::PatternSpec& spec, Graph& graph) const {
  const Pattern pattern(spec.match);
  for (const std::string& type : pattern.op_types()) def_named(ops(), type, graph.opset);
  return rewrite_each(graph, pattern, [&](const Match& found) {
    MatchRewriter rewriter(graph, found, ops());
    const auto result = guarded("pattern " + quote(spec.name), [&] { return spec.rewrite(rewriter); });
    Value* replacement = result ? &Handles::value_of(*result) : nullptr;
    for (auto added = rewriter.added.rbegin(); added != rewriter.added.rend(); ++added)
      if (*added != replacement && (*added)->users.empty()) graph.remove(*(*added)->producer);
    return replacement;
  });
}

}  // namespace tilecheck
