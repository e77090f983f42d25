#include "check/sweep.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "core/problem.h"
#include "core/text.h"
#include "device/dimensions.h"

namespace tilecheck {
namespace {

constexpr std::string_view kDimPrefix = "dim.", kShapePrefix = "shape.";

using Formulas = std::map<std::string, std::vector<std::string>>;  // For each dimension, its list.

std::vector<std::string> listed_values(std::string_view text) {
  std::vector<std::string> values;
  for (const std::string_view value : split(text, ',')) values.emplace_back(trim(value));
  return values;
}

Formulas formulas_in(const OptionTexts& options) {
  Formulas formulas;
  for (const auto& [key, text] : options)
    if (key.starts_with(kDimPrefix)) formulas[key.substr(kDimPrefix.size())] = listed_values(text);
  return formulas;
}

// Adds a dimension after those that it is worked out from. In a circle, one comes first and so is refused.
void add_in_order(const std::string& name, const Formulas& formulas, std::set<std::string>& seen,
                  std::vector<std::string>& order) {
  if (!formulas.contains(name) || !seen.insert(name).second) return;
  for (const std::string& formula : formulas.at(name))
    for (const std::string& used : dimensions_used_by(formula)) add_in_order(used, formulas, seen, order);
  order.push_back(name);
}

void require_few(std::size_t variants) {
  if (variants > kMostVariants)
    throw InputError(
        {.what = str_cat("the lists of sizes make more than ", kMostVariants, " variants"), .fix = "shorten them"});
}

std::vector<ModelVariant> with_dimension(const std::vector<ModelVariant>& variants, const std::string& name,
                                         const std::vector<std::string>& values, bool is_set) {
  require_few(variants.size() * values.size());
  std::vector<ModelVariant> more;
  for (const ModelVariant& variant : variants) {
    std::set<std::int64_t> sizes;
    for (const std::string& value : values) {
      std::int64_t size = 0;
      try {
        size = work_out_dimension(value, variant.sizes);
      } catch (const InputError& error) {
        throw InputError(inside("option dim." + name, error.problem()));
      }
      // "1,024" would otherwise be two sizes.
      if (values.size() > 1 && value.size() > 1 && value.starts_with('0'))
        throw InputError({"option dim." + name, quote(join(values, ",")) + " may be one number or a list",
                          "write numbers without separators"});
      if (!sizes.insert(size).second) continue;
      ModelVariant& next = more.emplace_back(variant);
      next.sizes[name] = size;
      if (is_set) next.options[str_cat(kDimPrefix, name)] = str_cat(size);
      if (values.size() > 1) next.labels.push_back(str_cat(name, "=", size));
    }
  }
  return more;
}

// One shape may be written with commas too, and then has no 'x'.
std::vector<std::string> listed_shapes(const std::string& text) {
  const std::vector<std::string> shapes = listed_values(text);
  const auto is_shape = [](const std::string& each) { return each.find_first_of("xX") != std::string::npos; };
  return std::ranges::all_of(shapes, is_shape) ? shapes : std::vector{text};
}

std::vector<ModelVariant> variants_of_shapes(const OptionTexts& options) {
  OptionTexts plain = options;
  std::erase_if(plain, [](const auto& option) { return option.first.starts_with(kDimPrefix); });
  std::vector<ModelVariant> variants{{.options = plain}};
  for (const auto& [key, text] : plain) {
    const std::vector<std::string> shapes = key.starts_with(kShapePrefix) ? listed_shapes(text) : std::vector{text};
    if (shapes.size() == 1) continue;
    require_few(shapes.size());
    if (variants.size() == 1) variants.resize(shapes.size(), variants.front());
    if (variants.size() != shapes.size())
      throw InputError({"option " + key,
                        str_cat("lists ", shapes.size(), " shapes, and another input has ", variants.size()),
                        "give each input one shape, or lists of the same length"});
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      variants[i].options[key] = shapes[i];
      variants[i].labels.push_back(str_cat(key.substr(kShapePrefix.size()), "=", shapes[i]));
    }
  }
  return variants;
}

}  // namespace

std::set<std::string> dimensions_in_formulas(const OptionTexts& options) {
  std::set<std::string> names;
  for (const auto& [name, formulas] : formulas_in(options))
    for (const std::string& formula : formulas)
      for (std::string& used : dimensions_used_by(formula)) names.insert(std::move(used));
  return names;
}

std::vector<ModelVariant> sweep(const OptionTexts& options, const std::set<std::string>& ignored) {
  const Formulas formulas = formulas_in(options);
  std::set<std::string> seen;
  std::vector<std::string> order;
  for (const auto& entry : formulas)
    if (!ignored.contains(entry.first)) add_in_order(entry.first, formulas, seen, order);
  std::vector<ModelVariant> variants = variants_of_shapes(options);
  for (const std::string& name : order)
    variants = with_dimension(variants, name, formulas.at(name), !ignored.contains(name));
  return variants;
}

}  // namespace tilecheck
