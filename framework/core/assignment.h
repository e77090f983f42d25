#pragma once

#include <string>
#include <string_view>

namespace tilecheck {

// Where the '=' of NAME=VALUE is, or npos. The name of a placement may hold one too, as in "ipu.module=encoder=1".
inline std::size_t end_of_option_name(std::string_view text) {
  return text.starts_with("ipu.module=") ? text.rfind('=') : text.find('=');
}

// A warning. `setting` is "dim", "shape", "bound" or "option".
inline std::string describe_repeat(std::string_view setting, const std::string& name) {
  const bool takes_list = setting == "dim" || setting == "shape";
  return "the " + std::string(setting) + " '" + name + "' is given twice, and only the last counts" +
         (takes_list ? "; to check both, write " + name + "=FIRST,SECOND" : "");
}

}  // namespace tilecheck
