#include "import/xla/hlo_text.h"

#include "core/text.h"

namespace tilecheck::hlo {
namespace {

std::string_view without_percent(std::string_view name) { return name.substr(name.starts_with('%') ? 1 : 0); }

// The length of the bracketed part with which the text starts, or npos if it never closes.
std::size_t bracketed_length(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')' && --depth == 0) return i + 1;
  }
  return std::string_view::npos;
}

std::int64_t id_after(std::string_view line, std::string_view marker) {
  return parse_integer(until(after(line, marker).value_or(""), " }")).value_or(0);
}

// The numbered tables before the computations: files, places in them, and the frames of stacks.
class SourceTables {
 public:
  void read(std::string_view line, Module& module) {
    const auto id = parse_integer(until(line, " "));
    if (!id) table_ = line;
    if (id && table_ == "FileNames") files_[*id] = between(line, "\"", "\"");
    if (id && table_ == "FileLocations")
      places_[*id] = str_cat(files_[id_after(line, "file_name_id=")], ":", id_after(line, " line="));
    if (id && table_ == "StackFrames") module.frames[*id] = places_[id_after(line, "file_location_id=")];
  }

 private:
  std::string_view table_;
  std::unordered_map<std::int64_t, std::string> files_, places_;
};

}  // namespace

// An operand is "%a" or "a", after its shape or a comment if it has one. A shape's own commas give pieces that name
// no instruction, and do no harm.
std::vector<std::string_view> Instruction::operand_names() const {
  std::vector<std::string_view> names;
  if (opcode == "constant" || opcode == "parameter") return names;
  for (const std::string_view piece : split(operands, ','))
    if (const std::string_view text = trim(piece); !text.empty())
      names.push_back(without_percent(text.substr(text.find_last_of(" /") + 1)));
  return names;
}

std::vector<std::string_view> Instruction::computations_in(std::string_view attribute) const {
  const std::string_view rest = after(attributes, str_cat(", ", attribute, "=")).value_or("");
  std::vector<std::string_view> names;
  for (const std::string_view each : split(rest.starts_with('{') ? between(rest, "{", "}") : until(rest, ", "), ','))
    if (!trim(each).empty()) names.push_back(without_percent(trim(each)));
  return names;
}

std::string Module::location_of(const Instruction& instruction) const {
  const auto frame = frames.find(id_after(instruction.attributes, "stack_frame_id="));
  if (frame != frames.end()) return frame->second;
  const std::string_view file = between(instruction.attributes, "source_file=\"", "\"");
  return file.empty() ? "" : str_cat(file, ":", id_after(instruction.attributes, "source_line="));
}

std::optional<Instruction> parse_instruction(std::string_view line) {
  line = trim(line);
  if (line.starts_with("ROOT ")) line.remove_prefix(5);
  const auto right = after(line, " = ");
  if (!right) return std::nullopt;
  const std::size_t shape_length = right->starts_with('(') ? bracketed_length(*right) : right->find(' ');
  if (shape_length == std::string_view::npos) return std::nullopt;
  const std::string_view call = trim(right->substr(shape_length)), opcode = until(call, "(");
  const std::size_t operands_length = bracketed_length(call.substr(opcode.size()));
  if (opcode.empty() || operands_length == std::string_view::npos) return std::nullopt;
  return Instruction{without_percent(until(line, " ")), right->substr(0, shape_length), opcode,
                     call.substr(opcode.size() + operands_length), call.substr(opcode.size() + 1, operands_length - 2)};
}

Module parse_module(const TextFile& file) {
  Module module;
  SourceTables tables;
  std::vector<Instruction>* open = nullptr;
  for (std::size_t i = 0; i < file.lines().size(); ++i) {
    std::string_view line = trim(file.lines()[i]);
    if (line.empty() || line.starts_with("//")) continue;
    if (open != nullptr && line.starts_with('}')) {
      // A custom call's configuration can run over several lines, and end in a brace and a comma.
      if (line == "}" || line.starts_with("}, execution_thread")) open = nullptr;
    } else if (open != nullptr) {
      if (const auto instruction = parse_instruction(line)) open->push_back(*instruction);
    } else if (line.starts_with("HloModule ")) {
      if (!module.name.empty()) throw InputError({file.where(i), "starts a second module", "keep one in a file"});
      module.name = until(line.substr(10), ", ");
    } else if (line.ends_with('{')) {
      const bool is_entry = line.starts_with("ENTRY ");
      const std::string_view name = without_percent(until(line.substr(is_entry ? 6 : 0), " ("));
      open = &module.computations[name];
      if (is_entry) module.entry = name;
    } else {
      tables.read(line, module);
    }
  }
  if (open != nullptr || module.entry.empty()) refuse_cut_file(file.path(), "the whole of its ENTRY computation");
  return module;
}

std::string element_type(std::string_view shape) {
  shape.remove_prefix(std::min(shape.size(), shape.find_first_not_of('(')));
  if (!contains(shape, "[")) return "";
  std::string type(until(shape, "["));
  if (type == "pred") return "bool";
  if (type == "bf16") return "bfloat16";
  if (type.size() < 2 || type[1] < '0' || type[1] > '9') return type;
  const std::map<char, const char*> kinds{{'f', "float"}, {'s', "int"}, {'u', "uint"}, {'c', "complex"}};
  return kinds.contains(type[0]) ? kinds.at(type[0]) + type.substr(1) : type;
}

}  // namespace tilecheck::hlo
