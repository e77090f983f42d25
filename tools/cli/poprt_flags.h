// PopRT's flags, translated. Their spellings go no further than this.
#pragma once

#include <tilecheck/options.h>

namespace tilecheck::cli {

struct PoprtJob {
  std::string input_model, output_model, output_dir = ".";
  std::string ir_path;  // Empty unless the IR is wanted.
  bool export_popef = false, run = false, list_passes = false, help = false;
  Options options;
};

// Reads them as Python's argparse would: a flag takes the words up to the next flag, or what follows '='.
PoprtJob parse_poprt_flags(const std::vector<std::string>& arguments);
std::string poprt_help();

}  // namespace tilecheck::cli
