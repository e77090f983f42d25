#include "profile/work/call.h"

#include <algorithm>

#include "core/text.h"
#include "core/work.h"

namespace tilecheck::profile {
namespace {

std::optional<Dims> shape_of(const Argument* argument) {
  if (argument == nullptr || argument->shapes.size() != 1) return std::nullopt;
  const Dims& dims = argument->shapes.front();
  // Kineto gives `[]` both for a scalar tensor and for what is no tensor.
  if (dims.empty() && element_size(argument->type) == 0) return std::nullopt;
  constexpr std::int64_t kLargestDimension = std::int64_t{1} << 40;
  const auto is_usable = [](std::int64_t size) { return size >= 0 && size <= kLargestDimension; };
  return std::ranges::all_of(dims, is_usable) ? std::optional(dims) : std::nullopt;
}

}  // namespace

std::int64_t element_size(std::string_view type) {
  std::string name = to_lower(type);
  for (const std::string_view prefix : {"c10::", "torch.", "unsigned ", "signed "}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (is_one_of({"float", "float32", "fp32", "int", "int32", "uint32"})) return 4;
  if (is_one_of({"half", "float16", "fp16", "bfloat16", "bf16", "short", "short int", "int16", "uint16"})) return 2;
  if (is_one_of({"double", "float64", "fp64", "long", "long int", "long long", "int64", "uint64"})) return 8;
  return is_one_of({"bool", "char", "byte", "int8", "uint8"}) || name.starts_with("float8") ? 1 : 0;
}

std::int64_t element_count(std::span<const std::int64_t> dims) {
  std::int64_t count = 1;
  for (const std::int64_t size : dims) count = work::times(count, size);
  return count;
}

std::int64_t plus(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

const Argument* Call::find(std::size_t position, std::string_view keyword) const {
  if (position < signature_.size() && signature_[position].name.empty() && !signature_[position].is_output) {
    return &signature_[position];
  }
  const auto named = std::ranges::find(signature_, keyword, &Argument::name);
  return keyword.empty() || named == signature_.end() ? nullptr : &*named;
}

std::optional<Dims> Call::input(std::size_t position, std::string_view keyword) const {
  return shape_of(find(position, keyword));
}

std::optional<Dims> Call::output() const {
  const auto first = std::ranges::find_if(signature_, &Argument::is_output);
  return first == signature_.end() ? std::nullopt : shape_of(&*first);
}

std::vector<Dims> Call::tensor_inputs() const {
  std::vector<Dims> shapes;
  for (const Argument& argument : signature_) {
    if (auto shape = shape_of(&argument); shape && !argument.is_output) shapes.push_back(std::move(*shape));
  }
  return shapes;
}

std::int64_t Call::input_element_size() const { return signature_.empty() ? 0 : element_size(signature_.front().type); }

std::optional<std::string_view> Call::value(std::size_t position, std::string_view keyword,
                                            std::string_view fallback) const {
  const Argument* argument = find(position, keyword);
  if (argument == nullptr || argument->type == "NoneType") return fallback;
  if (argument->value.empty()) return std::nullopt;
  return argument->value == "[]" ? fallback : std::string_view(argument->value);
}

namespace {

// From "2", "True", "[1, 1]" or "(3,)".
std::optional<Dims> whole_numbers_in(std::string_view text) {
  text = trim(text);
  if (text.size() >= 2 && (text.front() == '[' || text.front() == '(')) text = trim(text.substr(1, text.size() - 2));
  if (text.ends_with(',')) text.remove_suffix(1);
  Dims numbers;
  if (text.empty()) return numbers;
  for (const std::string_view item : split(text, ',')) {
    const std::string_view word = trim(item);
    auto number = parse_integer(word.ends_with(".0") ? word.substr(0, word.size() - 2) : word);
    if (word == "True" || word == "False") number = word == "True" ? 1 : 0;
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

std::optional<Dims> Call::numbers(std::size_t position, std::string_view keyword, std::string_view fallback,
                                  std::size_t count) const {
  const auto text = value(position, keyword, fallback);
  auto values = text ? whole_numbers_in(*text) : std::nullopt;
  constexpr std::int64_t kLargestSetting = 1 << 20;
  const auto is_usable = [](std::int64_t number) { return number >= 0 && number <= kLargestSetting; };
  if (!values || !std::ranges::all_of(*values, is_usable)) return std::nullopt;
  if (values->size() == 1) return Dims(count, values->front());
  return values->size() == count ? values : std::nullopt;
}

}  // namespace tilecheck::profile
