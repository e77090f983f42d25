// How a command declares itself. Only main.cpp sees the flag parser, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tilecheck::cli {

// Errors map to the last three: InputError to kBadInput, DeviceError to kDeviceFailed, and any other to kOurBug.
enum class Status { kPassed = 0, kFailed = 1, kBadInput = 2, kDeviceFailed = 3, kOurBug = 4 };

struct Flag {
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<std::int64_t>*,
                              std::optional<double>*>;
  std::string names;  // "--rules", "-o,--output", or "FILE" for a positional argument.
  Target target;      // A bool is a switch. A list takes one value for each use of a flag.
  std::string help;
  std::string value_name{};  // In the help, such as "FILE".
  bool required = false;
  std::vector<std::string> choices{};
  bool is_written = false;
  bool may_be_empty = true;
};

// Marks a flag whose text names something that the command writes. It may then name nothing that the command reads.
inline Flag written(Flag flag) {
  flag.is_written = true;
  return flag;
}

class Command {
 public:
  virtual ~Command() = default;
  // The targets point into this object.
  virtual std::vector<Flag> flags() = 0;
  virtual Status run() = 0;
  // A command with a syntax of its own returns a place for all its arguments, unparsed.
  virtual std::vector<std::string>* raw_arguments() { return nullptr; }
};

struct CommandInfo {
  std::string name;  // "check", or "history add" for a command in a group.
  std::string summary;
  std::string example;                             // Whole command lines, for --help.
  std::function<std::unique_ptr<Command>()> make;  // Empty for a group.
};

// const Registration kShow({"show", "Print or convert a report", "tilecheck show r.cbor", make_command<Show>});
struct Registration {
  explicit Registration(CommandInfo info);
};

template <class T>
std::unique_ptr<Command> make_command() {
  return std::make_unique<T>();
}

// Sorted by name, so a group comes before its commands.
const std::vector<CommandInfo>& commands();

// Results go to standard output, with control characters made harmless. If that is closed or full, the command goes
// on to write its files, and finish_printing() then throws InputError.
void print(std::string_view text);
void finish_printing();

enum class Content { kForPeople, kForPrograms };  // The second is changed only on its way to a terminal.
// To a file, atomically, or to standard output if the path is empty or "-".
void print_or_write(const std::string& path, std::string_view text, Content content = Content::kForPeople);

// Progress and warnings go to standard error.
void note(std::string_view line);
void warn(const std::string& warning);
bool errors_are_terminal();

}  // namespace tilecheck::cli
