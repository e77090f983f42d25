#include "device/driver/compiler_files.h"

#include <tilecheck/device.h>

#include "core/files.h"
#include "core/text.h"
#include "report/codec.h"

namespace tilecheck::driver {
namespace {

FolderReader& folder_reader() {
  static FolderReader reader;
  return reader;
}

ReportData read_compiler_files(const Field& files) {
  const TemporaryFolder folder;
  for (const auto& [name, text] : files.members()) {
    if (name.empty() || name.starts_with('.') || name.find('/') != std::string_view::npos)
      text.fail(quote(name) + " is not a plain file name", "leave out its folder");
    write_file(folder / name, text.as_string());
  }
  try {
    return folder_reader()(folder.path()).data();
  } catch (const InputError& error) {
    const Problem& problem = error.problem();
    files.fail(str_cat(replace_all(problem.where, folder.path(), "."), ": ", problem.what), problem.fix);
  }
}

template <class Item>
void append_all(std::vector<Item>& to, std::vector<Item> more) {
  to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

// The ops and buffers are the files'. The driver adds what the files cannot know, and wins where both speak.
ReportData with_additions(ReportData read, ReportData own) {
  own.metrics.merge(read.metrics);
  own.incomplete.merge(read.incomplete);
  read.device = std::move(own.device);
  read.metrics = std::move(own.metrics);
  read.incomplete = std::move(own.incomplete);
  append_all(read.declared_metrics, std::move(own.declared_metrics));
  append_all(read.warnings, std::move(own.warnings));
  if (own.model) read.model = std::move(own.model);
  if (own.execution) read.execution = std::move(own.execution);
  if (own.compilation && read.compilation) {
    own.compilation->options.merge(read.compilation->options);
    read.compilation->options = std::move(own.compilation->options);
  }
  return read;
}

}  // namespace

FolderReaderRegistration::FolderReaderRegistration(FolderReader reader) { folder_reader() = std::move(reader); }

ReportData report_in_reply(const Field& reply) {
  ReportData own = decode_report(reply["report"]);
  const auto files = reply.find("files");
  return files ? with_additions(read_compiler_files(*files), std::move(own)) : own;
}

}  // namespace tilecheck::driver

tilecheck::Report tilecheck::report_from_driver(std::string_view reply) {
  const Tree tree = Tree::from_json(reply, "the driver's reply");
  return Report(driver::report_in_reply(tree.root()), "the driver's report");
}
