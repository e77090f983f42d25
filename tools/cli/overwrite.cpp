#include "cli/overwrite.h"

#include <tilecheck/open.h>

#include <filesystem>

#include "core/files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

namespace fs = std::filesystem;

// Devices and pipes, such as /dev/stdout, hold nothing that could be lost.
bool is_stored(const std::string& path) {
  std::error_code ignored;
  return path != "-" && !path.empty() && !path.starts_with("/dev/") && !fs::is_other(path, ignored);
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

}  // namespace

void refuse_overwrite(const std::string& output, const std::string& input) {
  if (!is_stored(output)) return;
  const bool is_read_from_folder = same_file(parent_folder(output), input) && !format_of(output).empty();
  if (same_file(output, input) || is_read_from_folder)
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
          if (!other.is_written) refuse_overwrite(output, path);
          if (other.is_written && is_stored(path) && same_place(output, path))
            throw InputError({output, str_cat("both ", flag.names, " and ", other.names, " would be written here"),
                              "give each its own name"});
        }
      }
    }
  }
}

}  // namespace tilecheck::cli
