#include "device/registry.h"

#include <mutex>

#include "core/text.h"

namespace tilecheck {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::string, DeviceEntry> entries;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

void register_device(const std::string& name, const std::string& summary, DeviceFactory factory) {
  if (name.empty() || name.find_first_of(":, ") != std::string::npos || !factory)
    throw InputError({.what = "cannot register the device " + quote(name),
                      .fix = "give it a factory, and a name without colons, commas or spaces"});
  const std::scoped_lock lock(registry().mutex);
  registry().entries[name] = {name, summary, std::move(factory)};
}

std::vector<DeviceEntry> registered_devices() {
  const std::scoped_lock lock(registry().mutex);
  std::vector<DeviceEntry> entries;
  for (const auto& entry : registry().entries) entries.push_back(entry.second);
  return entries;
}

DeviceEntry require_device(const std::string& name) {
  const std::string kind = name.substr(0, name.find(':'));
  std::vector<std::string> known;
  for (const DeviceEntry& entry : registered_devices()) {
    if (entry.name == kind) return entry;
    known.push_back(entry.name);
  }
  throw InputError({.what = "unknown device " + quote(kind), .fix = suggest(kind, known)});
}

std::shared_ptr<Device> open_device(const std::string& name) {
  const std::size_t colon = name.find(':');
  return require_device(name).factory(colon == std::string::npos ? "" : name.substr(colon + 1));
}

void refuse_argument(const std::string& device, const std::string& argument) {
  if (!argument.empty())
    throw InputError(
        {.what = str_cat("the device ", device, " takes nothing after its name, but has ", quote(argument))});
}

}  // namespace tilecheck
