#include "device/registry.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "core/environment.h"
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

void add_entry(DeviceEntry entry) {
  const std::scoped_lock lock(registry().mutex);
  const std::string name = entry.name;
  registry().entries[name] = std::move(entry);
}

DeviceEntry entry_of(const std::string& name) {
  const std::string kind = name.substr(0, name.find(':'));
  std::vector<std::string> known;
  for (const DeviceEntry& entry : registered_devices()) {
    if (entry.name == kind) return entry;
    known.push_back(entry.name);
  }
  throw InputError({.what = "unknown device " + quote(kind), .fix = suggest(kind, known)});
}

}  // namespace

bool DeviceInfo::honours(const std::string& option_key) const {
  if (has(kOwnPasses)) return !option_key.starts_with("driver.");
  return std::ranges::any_of(options, [&](const std::string& glob) { return glob_matches(glob, option_key); });
}

DriverRegistration::DriverRegistration(const std::string& name, const std::string& summary, DriverFactory factory) {
  add_entry({name, summary, std::move(factory), true});
}

void register_device(const std::string& name, const std::string& summary, DeviceFactory factory) {
  if (name.empty() || name.find_first_of(":, ") != std::string::npos || !factory)
    throw InputError({.what = "cannot register the device " + quote(name),
                      .fix = "give it a factory, and a name without colons, commas or spaces"});
  const auto make = [factory = std::move(factory)](const std::string& argument, const std::string& /*board*/) {
    return factory(argument);
  };
  add_entry({name, summary, make});
}

std::vector<DeviceEntry> registered_devices() {
  const std::scoped_lock lock(registry().mutex);
  std::vector<DeviceEntry> entries;
  for (const auto& entry : registry().entries) entries.push_back(entry.second);
  return entries;
}

void require_device(const std::string& name) { entry_of(name); }

std::shared_ptr<Device> start_device(const std::string& name, const std::optional<std::string>& board) {
  const std::size_t colon = name.find(':');
  const std::string argument = colon == std::string::npos ? "" : name.substr(colon + 1);
  return entry_of(name).factory(argument, board.value_or(environment("TILECHECK_BOARD")));
}

// The only state that outlives a device's users. Programs that make each Session by a device's name rely on it.
std::shared_ptr<Device> open_device(const std::string& name) {
  if (!entry_of(name).is_driver) return start_device(name);
  static std::mutex mutex;
  static std::map<std::vector<std::string>, std::shared_ptr<Device>> shared;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Device>& device =
      shared[{name, str_cat(::getpid()), environment("TILECHECK_BOARD"), environment("TILECHECK_PYTHON")}];
  if (!device) device = start_device(name);
  return device;
}

void refuse_argument(const std::string& device, const std::string& argument) {
  if (!argument.empty())
    throw InputError(
        {.what = str_cat("the device ", device, " takes nothing after its name, but has ", quote(argument))});
}

}  // namespace tilecheck
