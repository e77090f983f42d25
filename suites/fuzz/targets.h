// One entry for each parser of ours. Given any bytes, it must return or throw InputError.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace tilecheck::suite {

using FuzzTarget = std::function<void(std::string_view bytes)>;

const std::map<std::string, FuzzTarget>& fuzz_targets();
// False if the bytes were refused.
bool feed(const FuzzTarget& target, std::string_view bytes);

}  // namespace tilecheck::suite
