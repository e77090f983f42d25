// Files that people give in place of a model or a profile.
#include "import/importer.h"

namespace tilecheck {
namespace {

const ImporterRegistration kLfsPointer({
    .name = "lfs-pointer",
    .recognises = [](const FileStart& file) { return file.text.starts_with("version https://git-lfs"); },
    .refusal = {.what = "is a Git LFS pointer, not the file itself", .fix = "run `git lfs pull`"},
});

const ImporterRegistration kCheckpoint({
    .name = "zip",
    .recognises =
        [](const FileStart& file) {
          return file.bytes.starts_with("PK\x03\x04") || file.bytes.starts_with("\x80\x02");
        },
    .refusal = {.what = "is a zip archive or a PyTorch checkpoint, not ONNX",
                .fix = "export it with torch.onnx.export"},
});

const ImporterRegistration kNsightReport({
    .name = "nsys-rep",
    .recognises = [](const FileStart& file) { return file.bytes.starts_with("NVIDIA Tegra Profiler Report"); },
    .extensions = {".nsys-rep", ".qdrep"},
    .refusal = {.what = "is in Nsight Systems' own closed format",
                .fix = "convert it with `nsys export --type sqlite`"},
});

const ImporterRegistration kNsightComputeReport({
    .name = "ncu-rep",
    .recognises = [](const FileStart& /*file*/) { return false; },
    .extensions = {".ncu-rep"},
    .refusal = {.what = "is in Nsight Compute's own format", .fix = "convert it with `ncu --import FILE --csv`"},
});

}  // namespace
}  // namespace tilecheck
