#include "faults/generator/guesses.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/elements.h"
#include "core/text.h"

namespace tilecheck::faults {
namespace {

bool is_among(std::string_view name, std::string_view names) { return std::ranges::count(split(names, ' '), name) > 0; }

Shape counting_to(int count) {
  Shape numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Shape followed_by(Shape first, const Shape& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

}  // namespace

Guesses::Guesses(const OpDef& def, TensorType main, std::size_t position, int outputs, Dice& dice)
    : def_(def), main_(std::move(main)), position_(position), outputs_(outputs), dice_(dice) {
  const int rank = main_.rank();
  axis_ = rank == 0 ? 0 : dice.between(-rank, rank - 1);
  axes_ = dice.shuffled(counting_to(std::max(rank, 1)));
  axes_.resize(dice.percent(50) ? 1 : dice.between(1, std::ssize(axes_)));
  if (dice.percent(25)) axes_ = {rank - 1};
  for (std::int64_t& axis : axes_) axis -= dice.percent(30) ? rank : 0;
  kernel_ = spatial_list(1, 3);
  groups_ = dice.one_of<std::int64_t>({1, 1, 1, 2, size_at(1)});
  channels_out_ = groups_ * dice.one_of({1, 1, 2, 3, 4});
  gates_ = dice.one_of({1, 3, 4});
}

std::int64_t Guesses::size_at(std::int64_t axis) const {
  return axis < -main_.rank() || axis >= main_.rank() ? 1 : main_.shape[axis < 0 ? axis + main_.rank() : axis];
}

Shape Guesses::spatial_list(std::int64_t least, std::int64_t most, int copies) {
  Shape numbers(static_cast<std::size_t>(copies) * std::max(main_.rank() - 2, 0));
  const bool are_equal = dice_.percent(40);
  const std::int64_t shared = dice_.between(least, most);
  for (std::int64_t& number : numbers) number = are_equal ? shared : dice_.between(least, most);
  return numbers;
}

// Some dimensions become 1, and some go. Now and then it is the main tensor that has to grow.
Shape Guesses::broadcast_shape() {
  Shape shape = main_.shape;
  const std::size_t only = dice_.percent(50) ? dice_.one_of<std::size_t>({1, shape.size() - 1}) : SIZE_MAX;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1 && dice_.percent(25)) {
      shape[i] = dice_.between(2, 3);
    } else if (only == SIZE_MAX ? dice_.percent(60) : i != only) {
      shape[i] = 1;
    }
  }
  while (!shape.empty() && shape.front() == 1 && dice_.percent(60)) shape.erase(shape.begin());
  while (shape.size() >= main_.shape.size() && shape.size() < 5 && dice_.percent(20))
    shape.insert(shape.begin(), dice_.one_of({1, 1, 2}));
  return shape;
}

Shape Guesses::regrouped_shape() {
  Shape shape{1};
  for (const std::int64_t size : dice_.percent(70) ? main_.shape : dice_.shuffled(main_.shape)) {
    const std::int64_t part = size % 2 == 0 && dice_.percent(30) ? 2 : 1;
    shape.back() *= part;
    if ((shape.back() > 1 && dice_.percent(60)) || dice_.percent(10)) shape.push_back(1);
    shape.back() *= size / part;
  }
  if (dice_.percent(30)) shape[dice_.below(shape.size())] = -1;
  if (shape[0] == size_at(0) && dice_.percent(30)) shape[0] = 0;
  return shape;
}

// The other factor of a product: a filter, a recurrent cell's weights, or a matrix.
Shape Guesses::factor_shape(std::size_t i) {
  const bool is_first = !std::exchange(has_factor_, true);
  if (def_.takes_attribute("hidden_size")) {
    if (i < 3) return {1, gates_ * channels_out_, i == 1 ? size_at(-1) : channels_out_};
    return i == 3 ? Shape{1, 2 * gates_ * channels_out_} : Shape{1, size_at(1), channels_out_};
  }
  const bool has_window = def_.takes_attribute("kernel_shape");
  if (!is_first)
    return has_window
               ? Shape{channels_out_}
               : dice_.one_of<Shape>(
                     {{channels_out_}, {}, {1}, {1, channels_out_}, {size_at(0), 1}, {size_at(0), channels_out_}});
  if (has_window && def_.weight_channel_axis == 1) return followed_by({size_at(1), channels_out_ / groups_}, kernel_);
  if (has_window) return followed_by({channels_out_, size_at(1) / groups_}, kernel_);
  const std::int64_t inner = size_at(position_ > i ? -2 : -1);
  if (def_.takes_attribute("transA") && dice_.percent(50))
    return dice_.shuffled(Shape{size_at(dice_.between(0, 1)), channels_out_});
  if (dice_.percent(10)) return {inner};
  Shape batch = dice_.percent(60) ? Shape{} : main_.shape;
  batch.resize(std::max<std::size_t>(batch.size(), 2) - 2);
  for (std::int64_t& size : batch) size = dice_.percent(25) ? 1 : size;
  return followed_by(batch, position_ > i ? Shape{channels_out_, inner} : Shape{inner, channels_out_});
}

Shape Guesses::data_shape(std::size_t i, const Parameter& parameter, const Shape& previous) {
  if (is_among(parameter.name, "min max constant_value ratio k")) return {};
  const bool is_zero_point = parameter.name.ends_with("zero_point");
  if (std::ranges::count(def_.roles.scales, i) > 0)
    return is_zero_point && def_.is(kElementwise)       ? previous
           : def_.is(kElementwise) && dice_.percent(30) ? Shape{size_at(axis_)}
                                                        : Shape{};
  if (def_.is(kMultiplies)) return factor_shape(i);
  if (i > 1 && dice_.percent(def_.is(kCommutative) ? 30 : 75)) return previous;
  if (def_.is(kElementwise) && def_.min_inputs <= 3)
    return dice_.percent(30) ? main_.shape : dice_.percent(35) ? Shape{} : broadcast_shape();
  Shape resized = main_.shape, any(dice_.between(1, 4));
  const std::int64_t axis = axis_ < 0 ? axis_ + main_.rank() : axis_;
  if (!resized.empty()) resized[axis] = dice_.between(1, 3);
  for (std::int64_t& size : any) size = dice_.one_of<std::int64_t>({1, 2, 2, 3, size_at(0), size_at(-1)});
  const Shape trailing(main_.shape.begin() + axis, main_.shape.end());
  return dice_.one_of<Shape>(
      {main_.shape, resized, resized, trailing, {size_at(1)}, {size_at(1)}, {size_at(-1)}, {}, {2}, any, any});
}

Tensor Guesses::data_input(std::size_t i, const Parameter& parameter, DataType dtype, const Shape& previous) {
  const TensorType type{dtype, data_shape(i, parameter, previous)};
  if (type.elements() > kMostGeneratedElements) return Tensor(TensorType{dtype, {}});
  std::vector<double> values = random_values(type, dice_).values();
  const bool is_scale = is_floating(dtype) && std::ranges::count(def_.roles.scales, i) > 0;
  const bool is_index = std::ranges::count(def_.roles.indices, i) > 0;
  const std::int64_t limit = std::max<std::int64_t>(def_.takes_attribute("axis") ? size_at(axis_) : 2, 1);
  const std::int64_t least = def_.index_limit && dice_.percent(30) ? -limit : 0;
  for (double& value : values) {
    if (is_scale) value = dice_.one_of({1.0, 0.5, 0.1, 0.1, 0.05, 0.03, 1.0 / 64});
    if (is_index) value = static_cast<double>(dice_.between(least, limit - 1));
    if (parameter.name.ends_with("var")) value = std::abs(value) + 0.25;
  }
  return {type, values};
}

std::optional<Tensor> Guesses::static_input(const Parameter& parameter) {
  const std::string& name = parameter.name;
  const auto list = [&](std::size_t count, const std::function<std::int64_t(std::size_t)>& number) {
    Shape numbers;
    while (numbers.size() < count) numbers.push_back(number(numbers.size()));
    return integer_tensor(numbers);
  };
  const auto each_of = [&](std::size_t count, std::initializer_list<std::int64_t> choices) {
    return list(count, [&](std::size_t) { return dice_.one_of(choices); });
  };
  const std::size_t rank = main_.shape.size();
  if (name == "axes") return integer_tensor(axes_);
  if (name == "axis") return integer_scalar(axis_);
  if (name == "shape") return integer_tensor(def_.is(kView) ? regrouped_shape() : broadcast_shape());
  if (name == "starts") return each_of(axes_.size(), {0, 0, 0, 1, 2, -1, -2});
  if (name == "ends") return each_of(axes_.size(), {INT64_MAX, INT64_MAX, INT64_MIN, 1, 2, 3, -1, 100});
  if (name == "steps") return each_of(axes_.size(), {1, 1, 2, -1, -2});
  if (name == "repeats") return each_of(rank, {1, 1, 2, 3});
  if (name == "K") return each_of(1, {1, 2, size_at(axis_)});
  if (is_among(name, "depth dft_length")) return integer_scalar(dice_.between(2, 5));
  if (name == "split") return list(outputs_, [&](std::size_t i) { return i == 0 ? size_at(axis_) - outputs_ + 1 : 1; });
  if (name == "pads") {
    const std::size_t untouched = dice_.percent(70) && rank > 2 ? 2 : 0;
    const std::int64_t least = dice_.percent(15) ? -1 : 0;
    return list(2 * rank, [&](std::size_t i) { return i % rank < untouched ? 0 : dice_.between(least, 2); });
  }
  if (name == "sizes") return list(rank, [&](std::size_t i) { return i < 2 ? main_.shape[i] : dice_.between(1, 8); });
  if (name == "scales") {
    std::vector<double> scales(rank, 1);
    for (std::size_t i = 2; i < rank; ++i) scales[i] = dice_.one_of({0.5, 1.0, 2.0, 2.0, 3.0});
    return Tensor({DataType::kFloat32, {main_.rank()}}, scales);
  }
  return parameter.is_optional ? std::nullopt : std::optional(each_of(dice_.between(1, 3), {1, 2, 3}));
}

std::optional<Attribute> Guesses::text_attribute(const std::string& name) {
  static const std::map<std::string_view, std::string_view> kChoices{
      {"approximate", "none tanh"},
      {"auto_pad", "NOTSET NOTSET NOTSET VALID SAME_UPPER SAME_LOWER"},
      {"coordinate_transformation_mode", "half_pixel asymmetric align_corners pytorch_half_pixel"},
      {"direction", "LEFT RIGHT forward reverse"},
      {"equation", "ij,jk->ik ij->ji ij,ij->i ...ij,...jk->...ik bij,jk->bki ii->i i,j->ij ...i->..."},
      {"mode", "constant reflect edge DCR CRD nearest linear cubic"},
      {"nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"},
      {"padding_mode", "zeros border reflection"},
      {"reduction", "none add mul sum mean"}};
  const auto choices = kChoices.find(name);
  if (choices == kChoices.end()) return std::nullopt;
  return std::string(dice_.one_of(split(choices->second, ' ')));
}

std::optional<Attribute> Guesses::attribute(const AttributeRule& rule) {
  const std::string& name = rule.name;
  // These ask for training, for other arithmetic, or for nothing in particular.
  if (is_among(name, "training_mode stash_type seed sorted momentum output_datatype allowzero layout"))
    return std::nullopt;
  if (name == "axis") return axis_;
  if (name == "axes") return axes_;
  if (name == "perm") return dice_.shuffled(counting_to(main_.rank()));
  if (name == "kernel_shape") return kernel_;
  if (name == "group" || name == "num_groups") return groups_;
  if (name == "hidden_size") return channels_out_;
  if (name == "strides" || name == "dilations") return spatial_list(1, 2);
  if (name == "pads" || name == "output_padding") return spatial_list(0, 1, name == "pads" ? 2 : 1);
  if (name == "to" || name == "dtype")
    return onnx_code(dice_.percent(50) ? random_type(dice_).dtype : dice_.one_of(kGeneratedTypes));
  if (name == "fmod") return std::int64_t{is_floating(main_.dtype) || dice_.percent(50) ? 1 : 0};
  if (name == "epsilon") return dice_.one_of({1e-5F, 1e-3F, 0.25F});
  if (is_among(name, "blocksize p size")) return dice_.between(1, 3);
  if (is_among(name, "k start end")) return dice_.between(-2, 2);
  if (rule.kind == AttributeKind::kInteger) return dice_.between(0, 1);
  if (rule.kind == AttributeKind::kReal || name == "alpha")
    return dice_.one_of({0.1F, 0.5F, 1.0F, 1.0F, 2.0F, 0.0F, -0.5F});
  return text_attribute(name);
}

Attributes Guesses::attributes(const std::vector<AttributeRule>& rules) {
  Attributes chosen;
  for (const AttributeRule& rule : rules) {
    const bool must_agree = is_among(rule.name, "group hidden_size fmod") || (rule.name == "axis" && dice_.percent(80));
    if (!rule.is_required && !must_agree && dice_.percent(55)) continue;
    if (auto value = attribute(rule)) chosen[rule.name] = *std::move(value);
  }
  // ONNX forbids the two together.
  if (chosen.contains("pads")) chosen.erase("auto_pad");
  return chosen;
}

}  // namespace tilecheck::faults
