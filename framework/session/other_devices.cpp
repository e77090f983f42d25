#include "session/other_devices.h"

#include <algorithm>

namespace tilecheck {

std::optional<Imported> try_import(const Model& model, const Options& options) {
  try {
    return import_onnx(model, {.dims = options.dims,
                               .shapes = options.shapes,
                               .tolerate_unknown_ops = true,
                               .initializers = options.initializers,
                               .bounds = options.bounds});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void refuse_empty_binding(const Model& model, const Options& options) {
  const bool binds_zero =
      std::ranges::any_of(options.dims, [](const auto& dim) { return dim.second == 0; }) ||
      std::ranges::any_of(options.shapes, [](const auto& input) { return std::ranges::count(input.second, 0) > 0; });
  if (!binds_zero) return;
  const std::optional<Imported> imported = try_import(model, options);
  if (imported && imported->empty_binding) throw CompileError(*imported->empty_binding);
}

}  // namespace tilecheck
