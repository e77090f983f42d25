// Shell completion, generated from the commands' own flags.
#include <map>

#include "cli/command.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

// The words that may follow each command, and the empty one.
std::map<std::string, std::vector<std::string>> words_by_command() {
  std::map<std::string, std::vector<std::string>> words{{"", {"--help", "--version"}}};
  for (const CommandInfo& info : commands()) {
    const std::size_t space = info.name.find(' ');
    words[space == std::string::npos ? "" : info.name.substr(0, space)].push_back(info.name.substr(space + 1));
    words[info.name].emplace_back("--help");
    if (!info.make) continue;
    for (const Flag& flag : info.make()->flags())
      for (const std::string_view name : split(flag.names, ','))
        if (name.starts_with("--")) words[info.name].emplace_back(name);
  }
  return words;
}

std::string bash_script() {
  std::string cases;
  const auto words = words_by_command();
  for (auto entry = words.rbegin(); entry != words.rend(); ++entry)  // So "history add" comes before "history".
    cases += str_cat("    '", entry->first, entry->first.empty() ? "" : " ", "'*) words='", join(entry->second, " "),
                     "' ;;\n");
  return str_cat(
      "_tilecheck() {\n  local word=${COMP_WORDS[COMP_CWORD]} words\n  case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n",
      cases,
      "  esac\n"
      "  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
      "  # Flags only once a dash is typed: otherwise the shell offers files.\n"
      "  [[ $word == -* ]] || COMPREPLY=($(compgen -X '-*' -W \"$words\" -- \"$word\"))\n"
      "}\ncomplete -o default -F _tilecheck tilecheck\n");
}

class Completion : public Command {
 public:
  std::vector<Flag> flags() override { return {{"SHELL", &shell_, "The shell", "", true, {"bash", "zsh"}}}; }
  Status run() override {
    print((shell_ == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") + bash_script());
    return Status::kPassed;
  }

 private:
  std::string shell_;
};

const Registration kCompletion({"completion", "Print a script that completes commands and flags",
                                "source <(tilecheck completion bash)", make_command<Completion>});

}  // namespace
}  // namespace tilecheck::cli
