#include "faults/reducer.h"

#include <algorithm>

#include "faults/onnx_rules.h"
#include "kernels/interpreter.h"

namespace tilecheck::faults {
namespace {

// Edits are tried one at a time, which is too slow for a graph that cuts have left larger than this.
constexpr std::size_t kMostOpsToEdit = 100;
constexpr int kMostRounds = 6;

}  // namespace

Reducer::Reducer(Judge& judge, const Loader& loader, Specimen failing, Failure failure, Settings settings)
    : judge_(judge),
      loader_(loader),
      best_(std::move(failing)),
      failure_(std::move(failure)),
      settings_(std::move(settings)),
      is_checked_(is_valid_onnx(best_)) {}

void Reducer::shrink_graph() {
  for (int round = 0; round < kMostRounds; ++round) {
    const bool has_cut = cut_ops();
    const bool has_edited = best_.source.ops.size() <= kMostOpsToEdit && apply(structure_edits(best_.source));
    if (!has_edited && (!has_cut || best_.source.ops.size() <= kMostOpsToEdit)) return;
  }
}

void Reducer::shrink_tensors() {
  if (best_.source.ops.size() > kMostOpsToEdit) return;
  for (int round = 0; round < kMostRounds && apply(shape_edits(best_.source)); ++round) shrink_graph();
  apply(value_edits(best_.source));
}

// Tries to do without each half of the ops, then each quarter, and so on. Later ops go first, since a cut there leaves
// all that comes before it as it was.
bool Reducer::cut_ops() {
  const TrueValues values = loader_.true_values(best_.source);
  const std::size_t before = best_.source.ops.size();
  for (std::size_t run = (before + 1) / 2; run > 0;
       run = run == 1 ? 0 : (std::min(run, best_.source.ops.size()) + 1) / 2)
    for (std::size_t end = best_.source.ops.size(); end > 0; end -= std::min(end, run)) {
      std::vector<bool> kept(best_.source.ops.size(), true);
      for (std::size_t i = end - std::min(end, run); i < end; ++i) kept[i] = false;
      Case inside = keep_ops(best_.source, kept, values, SharedTensors::kStayInside);
      Case exposed = keep_ops(best_.source, kept, values, SharedTensors::kBecomeOutputs);
      const bool are_two = inside.outputs != exposed.outputs;
      if (!adopt_if_it_fails(std::move(inside)) && are_two) adopt_if_it_fails(std::move(exposed));
    }
  return best_.source.ops.size() < before;
}

bool Reducer::apply(const std::vector<Edit>& edits) {
  bool has_shrunk = false;
  for (const Edit& edit : edits)
    for (auto edited = edit(best_.source); edited && adopt_if_it_fails(*edited); edited = edit(best_.source))
      has_shrunk = true;
  return has_shrunk;
}

bool Reducer::adopt_if_it_fails(Case candidate) {
  if (candidate.ops.empty() || candidate.outputs.empty() || settings_.should_stop()) return false;
  std::optional<Specimen> specimen;
  Ruling ruling;
  try {
    specimen = loader_.load(std::move(candidate));
    // A device may do anything with a model that is not valid, or whose indices are out of range.
    if (is_checked_ && !is_valid_onnx(*specimen)) return false;
    if (failure_.kind != FaultKind::kWrong) Interpreter(*specimen->graph).run(specimen->inputs_in_order());
    ++tried_;
    ruling = judge_.rule(*specimen);
  } catch (const InputError&) {
    return false;
  }
  if (!ruling.failure) return false;
  Failure wanted = failure_;
  wanted.only_when_optimised |= settings_.may_turn_to_a_pass && ruling.failure->only_when_optimised;
  if (!ruling.failure->is_like(wanted)) return false;
  best_ = *std::move(specimen);
  failure_ = *std::move(ruling.failure);
  settings_.on_smaller();
  return true;
}

}  // namespace tilecheck::faults
