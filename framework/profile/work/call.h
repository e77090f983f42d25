// The recorded arguments of an operator call, as the cost rules ask for them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "report/timeline/timeline.h"

namespace tilecheck::profile {

using Dims = std::vector<std::int64_t>;

// In bytes, for the type names of any profiler. 0 for what is not a tensor's type.
std::int64_t element_size(std::string_view type);
std::int64_t element_count(std::span<const std::int64_t> dims);  // Stops at the largest value.
std::int64_t plus(std::int64_t a, std::int64_t b);               // So does this.

class Call {
 public:
  explicit Call(const Signature& signature) : signature_(signature) {}

  // The shape of an input, by position or else by keyword. Nothing if it is absent or has an open dimension.
  std::optional<Dims> input(std::size_t position, std::string_view keyword = {}) const;
  std::optional<Dims> output() const;
  std::vector<Dims> tensor_inputs() const;
  std::int64_t input_element_size() const;

  // An argument's text; `fallback` if the call left it out; nothing if its value was not recorded.
  std::optional<std::string_view> value(std::size_t position, std::string_view keyword,
                                        std::string_view fallback) const;
  // The same as `count` numbers, where one stands for all. False is 0 and True is 1.
  std::optional<Dims> numbers(std::size_t position, std::string_view keyword, std::string_view fallback,
                              std::size_t count) const;

 private:
  const Argument* find(std::size_t position, std::string_view keyword) const;

  const Signature& signature_;
};

}  // namespace tilecheck::profile
