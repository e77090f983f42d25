#include "import/xla/hlo_ops.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/format.h"
#include "core/text.h"
#include "report/nesting.h"

namespace tilecheck::hlo {
namespace {

// A computation may be called from many places, so a small file can stand for very many ops.
constexpr std::int64_t kMostInstructionsVisited = 50'000'000, kMostHloOps = 5'000'000;
constexpr std::array<std::string_view, 5> kFreeOpcodes{"parameter", "constant", "tuple", "get-tuple-element",
                                                       "bitcast"};
constexpr std::string_view kOpcodes =
    "abs add all-gather all-gather-done all-gather-start all-reduce all-reduce-done all-reduce-start all-to-all and "
    "async-done async-start bitcast-convert broadcast call cholesky clamp collective-permute collective-permute-done "
    "collective-permute-start compare concatenate conditional convert convolution copy copy-done copy-start cosine "
    "custom-call divide dot dynamic-slice dynamic-update-slice exponential fft fusion gather infeed iota log logistic "
    "maximum minimum multiply negate not or outfeed pad power recv reduce reduce-scatter reduce-window reshape reverse "
    "rng rng-bit-generator rsqrt scatter select select-and-scatter send sine slice sort sqrt subtract tanh topk "
    "transpose triangular-solve while";

bool is_free(const Instruction& instruction) { return std::ranges::count(kFreeOpcodes, instruction.opcode) > 0; }
bool multiplies(const Instruction& instruction) {
  return instruction.opcode == "dot" || instruction.opcode == "convolution";
}

// "jit(f)/block/add" gives "block/add". The function's own name would make every op differ once it is renamed.
std::string_view source_of(const Instruction& instruction) {
  const std::string_view name = between(instruction.attributes, "op_name=\"", "\"");
  if (!name.starts_with("jit(") && !name.starts_with("pjit(")) return contains(name, "/") ? name : "";
  return after(name, ")/").value_or("");
}

// The user's named scopes, without those that JAX adds for its own control flow and transformations.
std::string module_of(std::string_view source) {
  constexpr std::array<std::string_view, 6> kOwnScopes{"while", "body", "cond", "closed_call", "checkpoint", "remat"};
  std::vector<std::string_view> scopes = split(source, '/');
  scopes.pop_back();
  std::erase_if(scopes, [&](std::string_view scope) {
    return std::ranges::count(kOwnScopes, scope) > 0 || scope.starts_with("branch_") || contains(scope, "(") ||
           contains(scope, "->");
  });
  return join(scopes, ".");
}

class OpLister {
 public:
  OpLister(const Module& module, const std::string& origin) : module_(module), origin_(origin) {}

  std::vector<OpRecord> list() {
    add_computation(module_.entry, "", "", 0);
    return std::move(ops_);
  }

 private:
  void require_within_limits(int depth) const {
    if (depth >= kMaxOpNesting || visited_ > kMostInstructionsVisited || std::ssize(ops_) > kMostHloOps)
      throw InputError(
          {origin_,
           str_cat("has more than ", plural(kMostHloOps, "op"), ", or nests them more than ", kMaxOpNesting, " deep"),
           "check for a computation that calls itself"});
  }

  const std::vector<Instruction>& instructions_of(std::string_view computation, int depth) {
    const auto found = module_.computations.find(computation);
    if (found == module_.computations.end()) refuse_cut_file(origin_, "the computation " + quote(computation));
    visited_ += std::ssize(found->second) + 1;
    require_within_limits(depth);
    return found->second;
  }

  void add_computation(std::string_view computation, const std::string& parent, const std::string& branch, int depth) {
    // An op's result has the op's name. A free instruction stands for the results or parameters that it passes on.
    std::unordered_map<std::string_view, std::vector<std::string>> values;
    for (const Instruction& instruction : instructions_of(computation, depth)) {
      std::vector<std::string> inputs;
      for (const std::string_view operand : instruction.operand_names())
        if (const auto value = values.find(operand); value != values.end())
          inputs.insert(inputs.end(), value->second.begin(), value->second.end());
      visited_ += std::ssize(inputs);
      require_within_limits(depth);
      if (instruction.opcode == "parameter") inputs = {std::string(instruction.name)};
      if (is_free(instruction)) {
        values[instruction.name] = std::move(inputs);
        continue;
      }
      const std::string name = names_.take(instruction.name);
      values[instruction.name] = {name};
      ops_.push_back({.name = name,
                      .type = std::string(instruction.opcode),
                      .inputs = std::move(inputs),
                      .outputs = {name},
                      .parent = parent,
                      .branch = branch});
      describe(instruction, ops_.back(), depth);
      add_bodies(instruction, name, depth + 1);
    }
  }

  void add_bodies(const Instruction& instruction, const std::string& name, int depth) {
    std::vector<const char*> attributes{"condition", "body"};
    if (instruction.opcode == "call") attributes = {"to_apply"};
    for (const char* attribute : attributes)
      for (const std::string_view body : instruction.computations_in(attribute)) add_computation(body, name, "", depth);
    for (const char* attribute : {"branch_computations", "true_computation", "false_computation"})
      for (const std::string_view body : instruction.computations_in(attribute))
        add_computation(body, name, std::string(body), depth);
  }

  // The instruction's work: what it fuses, and then itself.
  void gather_parts(const Instruction& instruction, std::vector<const Instruction*>& parts, int depth) {
    for (const std::string_view fused : instruction.computations_in("calls"))
      for (const Instruction& part : instructions_of(fused, depth))
        if (!is_free(part)) gather_parts(part, parts, depth + 1);
    parts.push_back(&instruction);
  }

  void describe(const Instruction& instruction, OpRecord& op, int depth) {
    std::vector<const Instruction*> parts;
    gather_parts(instruction, parts, depth);
    std::set<std::string_view> seen;
    std::set<std::string> modules;
    const Instruction* main = &instruction;
    for (const Instruction* part : parts) {
      const std::string_view source = source_of(*part);
      if (!source.empty() && seen.insert(source).second) op.sources.emplace_back(source);
      if (!source.empty()) modules.insert(module_of(source));
      if (multiplies(*part) || (!multiplies(*main) && !source.empty())) main = part;
    }
    op.module = source_of(*main).empty() ? "" : module_of(source_of(*main));
    modules.erase(op.module);
    modules.erase("");
    op.other_modules.assign(modules.begin(), modules.end());
    op.location = module_.location_of(*main);
    op.dtype = element_type(multiplies(*main) ? main->shape : instruction.shape);
    op.kernel = between(instruction.attributes, "custom_call_target=\"", "\"");
    if (op.kernel.empty()) op.kernel = until(after(instruction.attributes, ", kind=").value_or(""), ",");
    op.parameters["shape"] = instruction.shape.starts_with('(') ? "tuple" : until(instruction.shape, "{");
    if (const auto trips = between(instruction.attributes, R"("known_trip_count":{"n":")", "\""); !trips.empty())
      op.parameters["trips"] = trips;
  }

  const Module& module_;
  const std::string& origin_;
  UniqueNames names_;
  std::vector<OpRecord> ops_;
  std::int64_t visited_ = 0;
};

}  // namespace

std::vector<OpRecord> ops_of(const Module& module, const std::string& origin) {
  return OpLister(module, origin).list();
}

std::vector<std::string> opcodes() {
  const std::vector<std::string_view> names = split(kOpcodes, ' ');
  return {names.begin(), names.end()};
}

}  // namespace tilecheck::hlo
