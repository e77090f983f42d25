#include "cli/overwrite.h"

#include <tilecheck/inputs.h>
#include <tilecheck/open.h>

#include <algorithm>
#include <filesystem>

#include "core/files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

namespace fs = std::filesystem;

// Only a file is replaced. Devices and pipes hold nothing that could be lost, and standard output is appended to.
bool is_stored(const std::string& path) {
  std::error_code ignored;
  if (path.empty() || path == "-" || path == "/dev/stdout" || path == "/dev/stderr") return false;
  return !fs::is_other(path, ignored) && !is_folder(path);
}

bool same_file(const std::string& first, const std::string& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

bool same_place(const std::string& first, const std::string& second) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(first), ignored) == fs::weakly_canonical(fs::absolute(second), ignored);
}

// What a flag's values might name. "x=in.npy" names in.npy.
std::vector<std::string> possible_paths(const Flag& flag) {
  std::vector<std::string> paths;
  if (auto* const* one = std::get_if<std::string*>(&flag.target)) paths = {**one};
  if (auto* const* several = std::get_if<std::vector<std::string>*>(&flag.target)) paths = **several;
  for (const std::string& value : std::vector(paths))
    if (const std::size_t equals = value.find('='); equals != std::string::npos)
      paths.push_back(value.substr(equals + 1));
  return paths;
}

// One of a folder's traces or tensors, or the external weights of a model.
bool is_read_with(const std::string& output, const std::string& input) {
  if (!file_exists(output)) return false;
  if (is_folder(input))
    return same_file(parent_folder(output), input) && (file_extension(output) == ".npy" || !format_of(output).empty());
  // Finding the weights takes a reading of the model, which a report that is being replaced does not call for.
  return format_of(output).empty() &&
         std::ranges::any_of(weight_files(input), [&](const std::string& file) { return same_file(output, file); });
}

}  // namespace

void refuse_overwrite(const std::string& output, const std::string& input) {
  if (!is_stored(output)) return;
  if (same_file(output, input) || same_place(output, input) || is_read_with(output, input))
    throw InputError({output, "is read by this command, so it will not be written over", "choose another name"});
}

void refuse_overwrites(const std::vector<Flag>& flags) {
  for (const Flag& flag : flags) {
    if (!flag.is_written) continue;
    const auto* list = std::get_if<std::vector<std::string>*>(&flag.target);
    for (const std::string& output : list != nullptr ? **list : std::vector{*std::get<std::string*>(flag.target)}) {
      for (const Flag& other : flags) {
        if (&other == &flag || !is_stored(output)) continue;
        for (const std::string& path : possible_paths(other)) {
          if (!other.is_written && file_exists(path)) refuse_overwrite(output, path);
          if (other.is_written && is_stored(path) && same_place(output, path))
            throw InputError({output, str_cat("both ", flag.names, " and ", other.names, " would be written here"),
                              "give each its own name"});
        }
      }
    }
  }
}

}  // namespace tilecheck::cli
