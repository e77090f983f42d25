#include "cli/compile_flags.h"

namespace tilecheck::cli {

std::vector<Flag> CompileFlags::after(std::vector<Flag> own) {
  own.insert(own.end(), {{"--device", &device,
                          "ipu-model (the default), cpu, none, onnxruntime[:PROVIDER] or driver:COMMAND", "DEVICE"},
                         {"--dim", &dims, "Bind an open dimension", "NAME=N"},
                         {"--shape", &shapes, "Give an input's whole shape", "INPUT=1x3x224x224"},
                         {"--target", &target, "ipu1, ipu2 (the default), ipu21 or a target file", "TARGET"},
                         {"--ipus", &ipus, "Split the model over this many IPUs", "N"},
                         {"--tiles", &tiles, "Use this many tiles of each IPU", "N"},
                         {"--precision", &precision, "fp16, or fp32 to keep the stored types", "TYPE"},
                         {"--plugin", &plugins, "Load patterns and custom ops", "LIB.so"},
                         {"--option", &options, "Set any other option", "KEY=VALUE"}});
  return own;
}

std::vector<Flag> CompileFlags::with_run_flags_after(std::vector<Flag> own) {
  own.insert(own.end(), {{"--threads", &threads, "Host threads to compute with", "N"},
                         {"--warmup", &warmup, "Untimed inferences before the timed ones", "N"},
                         {"--repeat", &repeat, "Timed inferences", "N"}});
  return after(std::move(own));
}

}  // namespace tilecheck::cli
