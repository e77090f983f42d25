// Files that people give in place of a model.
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

}  // namespace
}  // namespace tilecheck
